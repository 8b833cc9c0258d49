// Replaces files by renames, all of them or none. Every file that the command writes goes through here.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { ancestors } from '../../project/paths.js';
import { reasonOf } from '../errors.js';
import { groupBy } from '../lists.js';
import { isPresent, realPathOf } from '../paths.js';
import { beginJournal, commitJournal, journalPath } from './journal.js';
import { digestAt, digestOf, Transaction, type Step } from './transaction.js';

export interface Write {
  file: string;
  text: string;
  /** The project that it lies in, whose root takes the journal. */
  root: string | undefined;
}

/** No file has changed. The message says why this one could not. */
export class WriteError extends Error {
  constructor(
    readonly file: string,
    cause: unknown,
  ) {
    super(reasonOf(cause), { cause });
  }
}

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const SET_GROUP_ID = 0o2000;

/** A replacement is a new file, and only root may give one to another user, or to a group that it is not in. */
export function canKeepOwner(target: string): boolean {
  const [user, stats] = [process.geteuid?.(), fs.statSync(target, { throwIfNoEntry: false })];
  if (!stats || user === undefined || user === 0) return true;
  const folder = fs.statSync(path.dirname(target));
  const inheritsGroup = process.platform !== 'linux' || (folder.mode & SET_GROUP_ID) !== 0;
  const groups = [...(process.getgroups?.() ?? []), ...(inheritsGroup ? [folder.gid] : [])];
  return stats.uid === user && groups.includes(stats.gid);
}

function isWritable(folder: string): boolean {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Writes a file with the mode, owner and group of `target`, ready to be renamed over it. */
function stage(staged: string, target: string, content: string | Buffer): void {
  const stats = fs.statSync(target, { throwIfNoEntry: false });
  const descriptor = fs.openSync(staged, 'wx', stats?.mode);
  try {
    fs.writeFileSync(descriptor, content);
    const own = fs.fstatSync(descriptor);
    if (stats && (own.uid !== stats.uid || own.gid !== stats.gid)) fs.fchownSync(descriptor, stats.uid, stats.gid);
    if (stats) fs.fchmodSync(descriptor, stats.mode);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function writing<Result>(file: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new WriteError(file, error);
  }
}

function stepFor({ file, text }: Write): Step {
  const target = realPathOf(file);
  const newFolder = [...ancestors(path.dirname(target))].findLast((folder) => !isPresent(folder));
  return { target, before: digestAt(target), after: digestOf(text), newFolder };
}

function replaceNow(writes: readonly Write[], verify: () => void): void {
  const planned = writes.map((write) => ({ ...write, step: writing(write.file, () => stepFor(write)) }));
  const transaction = new Transaction(
    `${process.pid}-${randomBytes(4).toString('hex')}`,
    planned.map(({ step }) => step),
  );
  const journals = [...groupBy(planned, ({ root }) => root)].flatMap(([root, own]) =>
    root !== undefined && isWritable(root) ? { journal: journalPath(root, transaction), own } : [],
  );
  const cleanUp = (): void => {
    transaction.cleanUp();
    for (const { journal } of journals) fs.rmSync(journal, { force: true });
  };
  const applied: Step[] = [];
  try {
    for (const { journal, own } of journals)
      writing(own[0]!.file, () =>
        beginJournal(
          journal,
          own.map(({ step }) => step),
        ),
      );
    for (const { file, text, step } of planned) {
      writing(file, () => {
        const { target } = step;
        fs.mkdirSync(path.dirname(target), { recursive: true });
        // The old content is staged too, so that going back needs no space on the disk. One rename needs no way back.
        if (step.before !== undefined && planned.length > 1)
          stage(transaction.stagedPath(step, 'old'), target, fs.readFileSync(target));
        stage(transaction.stagedPath(step, 'new'), target, text);
      });
    }
    verify();
    for (const { journal, own } of journals) writing(own[0]!.file, () => commitJournal(journal));
    for (const { file, step } of planned) {
      writing(file, () => transaction.apply(step));
      applied.push(step);
    }
  } catch (error) {
    // Should this fail too, the journal stays for the next run.
    for (const step of applied.reverse()) transaction.revert(step);
    cleanUp();
    throw error;
  }
  cleanUp();
}

/** Renames in the order given. `verify` may throw to call the write off at the last moment. An interrupt waits for the end. */
export async function replaceFiles(writes: readonly Write[], verify: () => void = () => undefined): Promise<void> {
  let interrupt: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals): void => void (interrupt = signal);
  for (const signal of INTERRUPTS) process.on(signal, hold);
  try {
    replaceNow(writes, verify);
  } finally {
    // Signals are delivered in the event loop's poll phase, which one turn may not reach.
    await setImmediate();
    await setImmediate();
    for (const signal of INTERRUPTS) process.off(signal, hold);
    if (interrupt) process.kill(process.pid, interrupt);
  }
}

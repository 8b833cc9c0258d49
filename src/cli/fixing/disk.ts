import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { UserError, reasonOf } from '../errors.js';
import { isPresent, landsWithin, realPathOf, shown } from '../paths.js';

/** Texts have no BOM. `before` is undefined for a new file. */
export interface Change {
  root: string;
  file: string;
  before: string | undefined;
  after: string;
}

const BOM = '\uFEFF';
const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function bomOf(file: string): string {
  return isPresent(file) && fs.readFileSync(file, 'utf8').startsWith(BOM) ? BOM : '';
}

/** Why a fix may not write this file, in a few words. */
export function refusalOf({ root, file, before }: Omit<Change, 'after'>): string | undefined {
  try {
    const real = realPathOf(file);
    if (!landsWithin(root, file)) return `${shown(file)} lies outside the project`;
    if (!isPresent(real)) return before === undefined ? undefined : `${shown(file)} was deleted after it was read`;
    if (before === undefined) return `${shown(file)} already exists`;
    const bytes = fs.readFileSync(real);
    if (!isUtf8(bytes)) return `${shown(file)} is not valid UTF-8`;
    if (new TextDecoder().decode(bytes) !== before) return `${shown(file)} changed after it was read`;
    if ((fs.statSync(real).mode & 0o222) === 0) return `${shown(file)} is read-only`;
    fs.accessSync(real, fs.constants.W_OK);
    fs.accessSync(path.dirname(real), fs.constants.W_OK);
    return undefined;
  } catch (error) {
    return `${shown(file)} cannot be written (${reasonOf(error)})`;
  }
}

/** Writes a file beside `target`, with its mode and owner, ready to be renamed over it. */
function stage(target: string, suffix: string, text: string, litter: string[]): string {
  const staged = path.join(path.dirname(target), `.mcp-lint-${process.pid}-${litter.length}.${suffix}`);
  const stats = fs.statSync(target, { throwIfNoEntry: false });
  const descriptor = fs.openSync(staged, 'wx', stats?.mode);
  litter.push(staged);
  try {
    fs.writeFileSync(descriptor, text);
    if (stats && process.getuid?.() === 0) fs.fchownSync(descriptor, stats.uid, stats.gid);
    if (stats) fs.fchmodSync(descriptor, stats.mode);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
  return staged;
}

function checkUnchanged(changes: readonly Change[]): void {
  const refusal = changes.map(refusalOf).find((reason) => reason !== undefined);
  if (refusal) throw new UserError(`No file was fixed, because ${refusal}`, 'Run it again.');
}

function replaceAll(changes: readonly Change[]): void {
  const litter: string[] = [];
  const undo: (() => void)[] = [];
  let current = '';
  try {
    checkUnchanged(changes);
    // The old text is staged too, so that going back needs no space on the disk.
    const steps = changes.map(({ file, before, after }) => {
      const [target, bom] = [realPathOf((current = file)), bomOf(file)];
      const newFolder = fs.mkdirSync(path.dirname(target), { recursive: true });
      if (newFolder !== undefined) undo.push(() => fs.rmSync(newFolder, { recursive: true }));
      const old = before === undefined ? undefined : stage(target, 'old', bom + before, litter);
      return { target, old, staged: stage(target, 'new', bom + after, litter) };
    });
    checkUnchanged(changes);
    for (const { target, old, staged } of steps) {
      fs.renameSync(staged, (current = target));
      undo.push(() => (old === undefined ? fs.rmSync(target) : fs.renameSync(old, target)));
    }
  } catch (error) {
    for (const step of undo.reverse()) step();
    if (error instanceof UserError) throw error;
    const cause = `No file was fixed, because ${shown(current)} cannot be written: ${reasonOf(error)}`;
    throw new UserError(cause, 'Mend that and run it again, or read the fixes with --diff.');
  } finally {
    for (const file of litter) fs.rmSync(file, { force: true });
  }
}

/** Makes every change or none. An interrupt waits until then. */
export async function writeChanges(changes: readonly Change[]): Promise<void> {
  let interrupt: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals): void => void (interrupt = signal);
  for (const signal of INTERRUPTS) process.on(signal, hold);
  try {
    // New files come first, so that even a power cut leaves no import of a file that is missing.
    replaceAll(changes.toSorted((a, b) => Number(a.before !== undefined) - Number(b.before !== undefined)));
  } finally {
    // Signals are delivered in the event loop's poll phase, which one turn may not reach.
    await setImmediate();
    await setImmediate();
    for (const signal of INTERRUPTS) process.off(signal, hold);
    if (interrupt) process.kill(process.pid, interrupt);
  }
}

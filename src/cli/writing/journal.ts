// The record of a write in progress, kept in the project's root for the next run to find after a kill.
import fs from 'node:fs';
import path from 'node:path';
import { fieldsOf } from '../../project/view.js';
import { landsWithin, realPathOf, relative } from '../paths.js';
import { Transaction, type Step } from './transaction.js';

/** The id of a transaction is that of its process, and a random part. */
const NAME = /^\.mcp-lint-((\d+)-[\da-f]+)\.journal$/;
/** The second line, added once every file is staged and before the first rename. */
const COMMITTED = 'committed\n';

/** A journal names its own inode, which one that came with a clone or an archive cannot. */
const identityOf = ({ ino }: fs.BigIntStats): string => String(ino);

export const journalPath = (root: string, { id }: Transaction): string => path.join(root, `.mcp-lint-${id}.journal`);

export function beginJournal(file: string, steps: readonly Step[]): void {
  fs.writeFileSync(file, '', { flag: 'wx' });
  const identity = identityOf(fs.statSync(file, { bigint: true }));
  fs.appendFileSync(file, `${JSON.stringify({ identity, steps })}\n`);
}

export const commitJournal = (file: string): void => fs.appendFileSync(file, COMMITTED, { flush: true });

export interface Journal {
  file: string;
  pid: number;
  /** Undefined where it is not one that mcp-lint wrote here. */
  transaction: Transaction | undefined;
  isCommitted: boolean;
}

/** Below the root, with no link on the way, and not among git's own files, which can run commands. */
function isProjectPath(root: string, file: unknown): boolean {
  if (typeof file !== 'string' || !path.isAbsolute(file) || realPathOf(file) !== file) return false;
  return landsWithin(root, path.dirname(file)) && !/(?:^|\/)\.git(?:\/|$)/i.test(relative(realPathOf(root), file));
}

function isStepWithin(root: string, value: unknown): value is Step {
  const { target, before = '', after, newFolder = target } = fieldsOf(value);
  return (
    typeof before === 'string' &&
    typeof after === 'string' &&
    [target, newFolder].every((it) => isProjectPath(root, it))
  );
}

function contentOf(file: string, id: string): Pick<Journal, 'transaction' | 'isCommitted'> {
  const foreign = { transaction: undefined, isCommitted: false };
  try {
    const stats = fs.lstatSync(file, { bigint: true });
    if (!stats.isFile() || Number(stats.uid) !== (process.geteuid?.() ?? 0)) return foreign;
    const text = fs.readFileSync(file, 'utf8');
    // Its writer was killed before it had done anything else.
    if (text === '') return { transaction: new Transaction(id, []), isCommitted: false };
    const { identity, steps } = fieldsOf(JSON.parse(text.split('\n', 1)[0]!));
    if (identity !== identityOf(stats) || !Array.isArray(steps)) return foreign;
    if (!steps.every((step) => isStepWithin(path.dirname(file), step))) return foreign;
    return { transaction: new Transaction(id, steps), isCommitted: text.endsWith(COMMITTED) };
  } catch {
    return foreign;
  }
}

export function journalsIn(root: string, names: readonly string[]): Journal[] {
  return names.flatMap((name) => {
    const [, id, pid] = NAME.exec(name) ?? [];
    const file = path.join(root, name);
    return id === undefined ? [] : { file, pid: Number(pid), ...contentOf(file, id) };
  });
}

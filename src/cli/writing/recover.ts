// Finishes or undoes a write whose process was killed.
import fs from 'node:fs';
import { UserError, reasonOf } from '../errors.js';
import { shown } from '../paths.js';
import { journalsIn, type Journal } from './journal.js';
import { digestAt, type Step, type Transaction } from './transaction.js';

/** A write takes moments. After this long, a process with the writer's id is another process. */
const LONGEST_WRITE_MS = 60_000;

function isInProgress({ file, pid }: Journal): boolean {
  try {
    return pid !== process.pid && Date.now() - fs.lstatSync(file).mtimeMs < LONGEST_WRITE_MS && process.kill(pid, 0);
  } catch {
    return false;
  }
}

const listed = (steps: readonly Step[]): string => steps.map(({ target }) => shown(target)).join(', ');

/** Says what it did. No file that has been edited since is replaced. */
function settle(transaction: Transaction): string {
  const { steps, renamed } = transaction;
  const pending = steps.filter((step) => !renamed.includes(step));
  const isOld = (step: Step): boolean => digestAt(step.target) === step.before;
  const isStaged = (step: Step): boolean => digestAt(transaction.stagedPath(step, 'new')) === step.after;
  if (!renamed.some(isOld) && pending.every((step) => isOld(step) && isStaged(step))) {
    for (const step of pending) transaction.apply(step);
    return `Finished writing ${listed(steps)}.`;
  }

  const changed = renamed.filter((step) => !isOld(step));
  const canRevert = (step: Step): boolean =>
    digestAt(step.target) === step.after && digestAt(transaction.stagedPath(step, 'old')) === step.before;
  if (changed.every(canRevert)) {
    for (const step of changed.toReversed()) transaction.revert(step);
    return `Its files have changed since, so the write was undone${changed.length > 0 ? ` in ${listed(changed)}` : ''}.`;
  }
  const unchanged = steps.filter((step) => !changed.includes(step));
  return `Its files have been edited since, so they were left alone. Check them: the write reached ${listed(changed)}, but not ${listed(unchanged)}.`;
}

function recoverFrom({ file, transaction, isCommitted }: Journal): string {
  if (!transaction) return `Ignored ${shown(file)}, which mcp-lint did not write here as this user. Delete it.`;
  try {
    const result = isCommitted ? settle(transaction) : 'It had changed no file yet.';
    transaction.cleanUp();
    fs.rmSync(file);
    return `An earlier run was killed while it wrote files. ${result}`;
  } catch (error) {
    const cause = `Cannot finish a write that an earlier run left half done: ${reasonOf(error)}`;
    throw new UserError(
      cause,
      `Mend that and run it again, or check the files that ${shown(file)} lists and delete it.`,
    );
  }
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    // The report says that the project cannot be read.
    return [];
  }
}

/** A sentence or two for each interrupted write in a project. */
export const recoverWrites = (root: string): string[] =>
  journalsIn(root, namesIn(root))
    .filter((journal) => !isInProgress(journal))
    .map(recoverFrom);

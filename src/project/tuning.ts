import { setFlagsFromString } from 'node:v8';
import { isMainThread } from 'node:worker_threads';

/*
 * In a run of a few seconds, V8's optimising compiler spends far more CPU time on our code than it saves. So it is told
 * to wait until a function is much hotter than usual, and not to inline. These flags are read before a job leaves the
 * main thread. One that a running job reads, such as a limit on inlining, crashes V8 if it changes meanwhile.
 * Most of what we allocate dies young, so that waking other threads to collect it costs more than they do.
 */
const PATIENCE = 24;

/** The flags that say how hot a function must be, with their usual values, by Node's major version. */
const THRESHOLDS: Readonly<Record<string, Readonly<Record<string, number>>>> = {
  20: { '--interrupt-budget': 67_584 },
  22: { '--invocation-count-for-turbofan': 3000 },
  24: { '--invocation-count-for-turbofan': 10_000, '--invocation-count-for-maglev': 400 },
};

const SWITCHED_OFF = ['turbo-inlining', 'parallel-scavenge'];

/** Editors and other runtimes may forbid a change of flags, other threads would feel it, and a user's own flags stand. */
const mayTune =
  isMainThread &&
  !['electron', 'bun', 'deno'].some((host) => host in process.versions) &&
  !process.execArgv.some((argument) => /turbo|maglev|interrupt.budget|scaveng|single.threaded|lazy/.test(argument));

const thresholds = mayTune ? THRESHOLDS[parseInt(process.versions.node)] : undefined;

/** How many times the usual wait the optimiser has, or undefined where it is left alone. */
let patience: number | undefined;

function setPatience(wanted: number | undefined): void {
  if (!thresholds || patience === wanted) return;
  patience = wanted;
  for (const [flag, usual] of Object.entries(thresholds)) setFlagsFromString(`${flag}=${usual * (wanted ?? 1)}`);
  for (const flag of SWITCHED_OFF) setFlagsFromString(wanted === undefined ? `--${flag}` : `--no-${flag}`);
}

function withPatience<Result>(wanted: number | undefined, work: () => Result): Result {
  const before = patience;
  setPatience(wanted);
  try {
    return work();
  } finally {
    setPatience(before);
  }
}

export const restrainOptimiser = (): void => setPatience(PATIENCE);

/** For the plugin, which leaves ESLint's process as it found it. */
export const withRestrainedOptimiser = <Result>(work: () => Result): Result => withPatience(PATIENCE, work);

/** For TypeScript's parser, whose few small functions do repay being optimised early. */
export const withPromptOptimiser = <Result>(work: () => Result): Result =>
  withPatience(patience === undefined ? undefined : 1, work);

/** V8 compiles a function when it is first called. For a file of which most will run, all at once takes half as long. */
export function compiledAtOnce<Result>(load: () => Result): Result {
  if (!thresholds) return load();
  setFlagsFromString('--no-lazy');
  try {
    return load();
  } finally {
    setFlagsFromString('--lazy');
  }
}

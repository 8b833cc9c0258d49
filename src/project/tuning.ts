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
  !process.execArgv.some((argument) => /turbo|maglev|interrupt.budget|scaveng|single.threaded/.test(argument));

const thresholds = mayTune ? THRESHOLDS[parseInt(process.versions.node)] : undefined;

let isRestrained = false;

function scaleThresholds(factor: number): void {
  for (const [flag, usual] of Object.entries(thresholds ?? {})) setFlagsFromString(`${flag}=${usual * factor}`);
}

/** Only the command calls this, since the process is its own. The plugin sets no flag in its host. */
export function restrainOptimiser(): void {
  if (!thresholds || isRestrained) return;
  isRestrained = true;
  scaleThresholds(PATIENCE);
  for (const flag of SWITCHED_OFF) setFlagsFromString(`--no-${flag}`);
}

/** For a parser, whose few small functions do repay being optimised early. */
export function withPromptOptimiser<Result>(work: () => Result): Result {
  if (!isRestrained) return work();
  scaleThresholds(1);
  try {
    return work();
  } finally {
    scaleThresholds(PATIENCE);
  }
}

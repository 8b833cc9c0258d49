import { setFlagsFromString } from 'node:v8';

/** Files, times the analyses that they may need, from which optimising the engine's code pays for itself. */
const LONG_RUN = 500;

/** In a run of a few seconds, V8's optimising compiler spends a third of the CPU time and saves less than that. */
export function tuneFor(files: number, isFixing: boolean): void {
  setFlagsFromString('--no-turbo-inlining');
  setFlagsFromString(files * (isFixing ? 4 : 1) >= LONG_RUN ? '--opt' : '--no-opt');
}

import { setFlagsFromString } from 'node:v8';
import { isMainThread } from 'node:worker_threads';
import { parseForModel } from '../handlers/model.js';
import type { Project } from '../project/types.js';

/*
 * In a run of a few seconds, V8's optimising compiler spends more CPU time on our code than it saves: a third of the
 * command's time, and half of the plugin's.
 */

/** Files, times the analyses that they may need, from which optimising pays for itself. */
const LONG_RUN = 500;

/** The largest function that V8 optimises, in bytes of bytecode. Unlike `--opt`, it is safe to set under any other flags. */
const SIZE_LIMIT = '--max-optimized-bytecode-size';
const USUAL_SIZE_LIMIT = 60 * 1024;

/** For the command, whose process is our own. */
export function tuneFor(files: number, isFixing: boolean): void {
  setFlagsFromString('--no-turbo-inlining');
  setFlagsFromString(`${SIZE_LIMIT}=${files * (isFixing ? 4 : 1) >= LONG_RUN ? USUAL_SIZE_LIMIT : 0}`);
}

/** Editors and other runtimes may not allow a change of flags, and another thread would feel it. */
const mayTune = (): boolean =>
  isMainThread &&
  !['electron', 'bun', 'deno'].some((host) => host in process.versions) &&
  ![...process.execArgv, process.env.NODE_OPTIONS].some((flags) => flags?.includes('optimized'));

let first: WeakRef<Project> | undefined;

/**
 * For the plugin, whose process is ESLint's. The optimiser is off during `work` alone, and only for the first view of a
 * project: a second one means an editor or `--fix`, where the same code will run again and again.
 */
export function withoutOptimiser<Result>(project: Project, work: () => Result): Result {
  if (!first) {
    first = new WeakRef(project);
    // TypeScript's parser is worth optimising, since ESLint's parser runs it too.
    parseForModel(project);
  }
  if (first.deref() !== project || project.files.length >= LONG_RUN || !mayTune()) return work();
  setFlagsFromString(`${SIZE_LIMIT}=0`);
  try {
    return work();
  } finally {
    setFlagsFromString(`${SIZE_LIMIT}=${USUAL_SIZE_LIMIT}`);
  }
}

import type { Helper } from '../kit/helper.js';

const withCore: Helper = {
  name: 'withIdleCore',
  imports: { 'node:os': ['availableParallelism'] },
  code: `
let idleCores = Math.max(1, availableParallelism() - 1);
const waitingForCore: (() => void)[] = [];

/** Runs at most one task for each core but one. Further tasks queue. @mcp-lint withIdleCore */
async function withIdleCore<Result>(task: () => Promise<Result>): Promise<Result> {
  if (idleCores > 0) idleCores--;
  else await new Promise<void>((resolve) => waitingForCore.push(resolve));
  try {
    return await task();
  } finally {
    const next = waitingForCore.shift();
    if (next) next();
    else idleCores++;
  }
}`,
};

export const runInWorker: Helper = {
  name: 'runInWorker',
  needs: [withCore],
  imports: { 'node:events': ['once'], 'node:worker_threads': ['Worker'] },
  code: `
/**
 * Runs \`task\` on another thread, so that the server keeps answering. The task is sent as text: it can use only its
 * arguments, which are copied, and the function declarations in \`uses\`.
 * @mcp-lint runInWorker
 */
function runInWorker<Args extends unknown[], Result>(
  task: (...args: Args) => Result,
  args: [...Args],
  { uses = [], signal }: { uses?: unknown[]; signal?: AbortSignal | undefined } = {},
): Promise<Result> {
  const run = \`(thread) => thread.parentPort.postMessage((\${String(task)})(...thread.workerData))\`;
  const source = \`'use strict'; \${uses.join('\\n')}; import('node:worker_threads').then(\${run});\`;
  return withIdleCore(async () => {
    signal?.throwIfAborted();
    const worker = new Worker(source, { eval: true, workerData: args, execArgv: [] });
    const [result] = (await once(worker, 'message', { signal }).finally(() => worker.terminate())) as [Result];
    return result;
  });
}`,
};

export const timeSlices: Helper = {
  name: 'timeSlices',
  code: `
/** Gives a test, cheap enough for every turn of a loop, that is true after each 10 ms of work. */
function timeSlices(): () => boolean {
  let sliceStart = 0;
  let lastReading = 0;
  let stride = 1;
  let turns = 0;
  return () => {
    if (++turns < stride) return false;
    const now = Date.now();
    // Reading the clock costs more than a quick turn, so quick turns read it less often.
    stride = now - lastReading > 1 ? 1 : Math.min(2 * stride, 1024);
    turns = 0;
    lastReading = now;
    sliceStart ||= now;
    if (now - sliceStart < 10) return false;
    sliceStart = 0;
    return true;
  };
}`,
};

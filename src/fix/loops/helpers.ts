import type { Helper } from '../kit/helper.js';

export const runInWorker: Helper = {
  name: 'runInWorker',
  imports: { 'node:events': ['once'], 'node:os': ['availableParallelism'], 'node:worker_threads': ['Worker'] },
  code: `
let idleWorkers = Math.max(1, availableParallelism() - 1);
const waitingForWorker: (() => void)[] = [];

/**
 * Runs \`task\` on another thread, so that the server keeps answering. The task is sent as text: it can use only its
 * arguments, which are copied, and the function declarations in \`uses\`.
 */
async function runInWorker<Args extends unknown[], Result>(
  task: (...args: Args) => Result,
  args: [...Args],
  { uses = [], signal }: { uses?: unknown[]; signal?: AbortSignal | undefined } = {},
): Promise<Result> {
  if (idleWorkers > 0) idleWorkers--;
  else await new Promise<void>((resolve) => waitingForWorker.push(resolve));
  let worker: Worker | undefined;
  try {
    signal?.throwIfAborted();
    const run = \`(thread) => thread.parentPort.postMessage((\${String(task)})(...thread.workerData))\`;
    const source = \`'use strict'; \${uses.join('\\n')}; import('node:worker_threads').then(\${run});\`;
    worker = new Worker(source, { eval: true, workerData: args, execArgv: [] });
    const [result] = (await once(worker, 'message', { signal })) as [Result];
    return result;
  } finally {
    await worker?.terminate();
    const next = waitingForWorker.shift();
    if (next) next();
    else idleWorkers++;
  }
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

import type { Helper } from '../kit/helper.js';

export const withDeadline: Helper = {
  name: 'withDeadline',
  code: `
/** Aborts when \`signal\` does, or after \`ms\`. On Node 20, \`AbortSignal.any\` can lose its timeout. */
function withDeadline(signal: AbortSignal | null | undefined, ms: number): AbortSignal {
  const controller = new AbortController();
  const timeout = AbortSignal.timeout(ms);
  const cancel = (): void => controller.abort(signal?.reason);
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel);
  timeout.addEventListener('abort', () => {
    signal?.removeEventListener('abort', cancel);
    controller.abort(timeout.reason);
  });
  return controller.signal;
}`,
};

export const withTimeout: Helper = {
  name: 'withTimeout',
  needs: [withDeadline],
  code: `
/** The same options, with a signal that also aborts after \`ms\`. */
function withTimeout<Options>(options: Options, ms: number): Options {
  const { signal } = (options ?? {}) as { signal?: AbortSignal };
  return { ...options, signal: withDeadline(signal, ms) };
}`,
};

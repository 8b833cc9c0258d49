// The support code that a deadline may need.
import { TIME_LIMIT_FLAG } from '../../catalog/timeouts.js';
import type { Helper } from '../kit/helper.js';

const HOST = `String(address).replace(/^\\w+:\\/\\/(?:[^/]*@)?|[/?#].*/g, '')`;

/** `AbortSignal.timeout` is a timer that keeps no process alive on any runtime, and its listener keeps it from the collector. */
export const deadline: Helper = {
  name: 'deadline',
  code: `
/**
 * Aborts when \`signal\` does, or after \`ms\` with an error that names the host.
 * @mcp-lint deadline
 */
function deadline(address: unknown, ms: number, signal?: AbortSignal | null): AbortSignal {
  const controller = new AbortController();
  const cancel = (): void => {
    controller.abort(signal?.reason);
  };
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel);
  AbortSignal.timeout(ms).addEventListener('abort', () => {
    signal?.removeEventListener('abort', cancel);
    // The rest of a URL may hold a secret.
    const host = ${HOST};
    const error = new Error(\`\${host} did not answer in \${String(ms / 1000)} s\`);
    error.name = 'TimeoutError';
    controller.abort(error);
  });
  return controller.signal;
}`,
};

export const noAnswer: Helper = {
  name: 'noAnswer',
  code: `
/**
 * The message of a timeout. It names only the host, since the rest of a URL may hold a secret.
 * @mcp-lint noAnswer
 */
function noAnswer(address: unknown, ms: number): string {
  const host = ${HOST};
  return \`\${host} did not answer in \${String(ms / 1000)} s\`;
}`,
};

/** It goes by the clock, because each library has an error of its own, and the code around it may make another. */
export const explainTimeout: Helper = {
  name: 'explainTimeout',
  code: `
/**
 * Waits for a call that ends itself after \`ms\`, and makes its error say so if it did.
 * @mcp-lint explainTimeout
 */
async function explainTimeout<T>(call: PromiseLike<T>, problem: string, ms: number): Promise<T> {
  const start = Date.now();
  try {
    return await call;
  } catch (error) {
    const elapsed = Date.now() - start;
    // The call's own clock started a moment earlier.
    if (error instanceof Error && elapsed > ms - 250) {
      const value = \`\${problem} in \${String(Math.round(elapsed / 1000))} s\`;
      Object.defineProperty(error, 'message', { value });
    }
    throw error;
  }
}`,
};

export const unlessTimed: Helper = {
  name: 'unlessTimed',
  code: `
/**
 * \`ms\`, unless the command is given a time limit of its own, which may be longer.
 * @mcp-lint unlessTimed
 */
function unlessTimed(command: string | readonly string[], ms: number): number | undefined {
  const flag = /${TIME_LIMIT_FLAG}(?:[=,\\s]|$)/;
  return flag.test(String(command)) ? undefined : ms;
}`,
};

/** It gives back the handler's own type, so that the handler's parameters keep theirs. */
export const reportTimeouts: Helper = {
  name: 'reportTimeouts',
  code: `
/**
 * Answers a missed deadline with an error result. The model does not see a thrown error.
 * @mcp-lint reportTimeouts
 */
function reportTimeouts<Handler extends (...args: never[]) => unknown>(handler: Handler): Handler {
  const missed = /did not (?:answer|finish) in [\\d.]+ s|spawnSync .+ ETIMEDOUT/;
  const reporting = async (...args: never[]): Promise<unknown> => {
    try {
      return await handler(...args);
    } catch (error) {
      if (!(error instanceof Error && missed.test(error.message))) throw error;
      const text = error.message;
      return { content: [{ type: 'text', text }], isError: true };
    }
  };
  return reporting as Handler;
}`,
};

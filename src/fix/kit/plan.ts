import type { Fix, FixPlan } from '../types.js';

/** Thrown by a fix that gives up midway. The message is the few words that the report shows. */
export class Blocked extends Error {
  constructor(reason: string) {
    // Planning gives up thousands of times, and nobody reads these stacks.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(reason);
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** The fixes of the attempts that succeed, in their order; failing all, why the last one gave up. */
export function planOf(...attempts: (() => Fix)[]): FixPlan {
  const fixes: Fix[] = [];
  let blocked = '';
  for (const attempt of attempts) {
    try {
      fixes.push(attempt());
    } catch (error) {
      if (!(error instanceof Blocked)) throw error;
      blocked = error.message;
    }
  }
  return fixes.length > 0 ? { fixes } : { blocked };
}

/** The fix of the first attempt that succeeds. Failing all, it gives up as the first did. */
export function firstOf(attempt: () => Fix, ...others: (() => Fix)[]): Fix {
  const plan = planOf(attempt);
  if ('fixes' in plan) return plan.fixes[0] as Fix;
  for (const other of others) {
    const next = planOf(other);
    if ('fixes' in next) return next.fixes[0] as Fix;
  }
  throw new Blocked(plan.blocked);
}

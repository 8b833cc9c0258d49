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

/** What some work gave, or why it gave up. */
export type Outcome<Value> = { ok: true; value: Value } | { ok: false; reason: string };

/** The only place that catches `Blocked`. */
export function attempt<Value>(work: () => Value): Outcome<Value> {
  try {
    return { ok: true, value: work() };
  } catch (error) {
    if (error instanceof Blocked) return { ok: false, reason: error.message };
    throw error;
  }
}

/** Throws `Blocked` where the work gave up. */
export function valueOrThrow<Value>(outcome: Outcome<Value>): Value {
  if (!outcome.ok) throw new Blocked(outcome.reason);
  return outcome.value;
}

/** Planning follows calls by recursion, which a long enough chain exhausts. */
function withinStack(way: () => Fix): Fix {
  try {
    return way();
  } catch (error) {
    if (!(error instanceof RangeError && error.message.includes('call stack'))) throw error;
    throw new Blocked("the project's calls are nested too deeply to tell what a fix would change");
  }
}

/** The fixes of the ways that succeed, in their order; failing all, why the last one gave up. */
export function planOf(...ways: (() => Fix)[]): FixPlan {
  const outcomes = ways.map((way) => attempt(() => withinStack(way)));
  const fixes = outcomes.flatMap((it) => (it.ok ? it.value : []));
  return fixes.length > 0 ? { fixes } : { blocked: outcomes.findLast((it) => !it.ok)!.reason };
}

/** The fix of the first way that succeeds. Failing all, it gives up as the first did. */
export function firstOf(...ways: [() => Fix, ...(() => Fix)[]]): Fix {
  let reason: string | undefined;
  for (const way of ways) {
    const outcome = attempt(way);
    if (outcome.ok) return outcome.value;
    reason ??= outcome.reason;
  }
  throw new Blocked(reason!);
}

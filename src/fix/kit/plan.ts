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

/** What some work gives, or why it gave up. */
export function attempt<Result>(work: () => Result): Result | Blocked {
  try {
    return work();
  } catch (error) {
    if (error instanceof Blocked) return error;
    throw error;
  }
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
  const results = ways.map((way) => attempt(() => withinStack(way)));
  const fixes = results.filter((it): it is Fix => !(it instanceof Blocked));
  return fixes.length > 0 ? { fixes } : { blocked: (results.at(-1) as Blocked).message };
}

/** The fix of the first way that succeeds. Failing all, it gives up as the first did. */
export function firstOf(...ways: [() => Fix, ...(() => Fix)[]]): Fix {
  const failures: Blocked[] = [];
  for (const way of ways) {
    const result = attempt(way);
    if (!(result instanceof Blocked)) return result;
    failures.push(result);
  }
  throw failures[0]!;
}

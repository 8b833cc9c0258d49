/** Bounds on the analysis. A step is one expression or statement evaluated, or as much work on a value's alternatives. */
export const LIMITS = {
  /** Steps for one handler, or one module's start-up. Past it, the rest of that one is skipped and reported. */
  steps: 2_000_000,
  /** Steps for all of them together, after which each of the rest gets only `lateSteps`. */
  projectSteps: 6_000_000,
  lateSteps: 5_000,
  /** Nested evaluations. A call below this depth is analysed afterwards on a fresh stack, and its value is unknown. */
  depth: 400,
  /** Functions and objects that one value may be. A call that has more targets is reported. */
  references: 2_000,
  /** Times that one function may be on the stack with different arguments. */
  reentries: 6,
  /** Steps spent on one function before calls that differ only in strings and numbers share one analysis. */
  exactRequestSteps: 1_500,
  exactStartupSteps: 1_000,
  /** Steps spent on one function, over all handlers, before it is tried whether its arguments matter at all. */
  probeSteps: 300,
  probes: 2,
  /** Steps spent on a function that reaches no file, process or network, over all handlers, before only its data and code tell its calls apart. */
  coarseSteps: 2_000,
  /** Registrations that make a piece of start-up code a server, which need not be built a third time. */
  serverSize: 8,
  /** A function that takes no more than this for one call is always worth analysing exactly. */
  cheapSteps: 40,
  /** Analyses of one function within one handler, or within start-up, before only new code or data earns another. */
  requestContexts: 200,
  startupContexts: 20_000,
  /** Times that a function is analysed again because another handler changed shared state that it reads. */
  rounds: 2,
} as const;

/** Work that grows with the width of values, in comparisons. One expression may spread or join thousands of objects. */
export const workDone = { comparisons: 0 };

/** How many comparisons take as long as a step, as looking up a property, and as looking into an object. */
export const COMPARISONS_PER = { step: 200, property: 100, object: 20 } as const;

export class LimitExceeded extends Error {
  override readonly name = 'LimitExceeded';
}

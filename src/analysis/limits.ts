/** Bounds on the analysis. A step is one expression or statement evaluated, or as much work on a value's alternatives. */
export const LIMITS = {
  /** Steps for one handler, or for one module's start-up. Past it, the rest of that one is skipped and reported. */
  steps: 2_000_000,
  /** Steps for all handlers together, and for all of start-up, after which each of the rest gets only `lateSteps`. */
  requestSteps: 6_000_000,
  startupSteps: 2_000_000,
  lateSteps: 20_000,
  /** Once start-up has taken this many, each costly function gets a further summary only for new code or names. */
  exactStartup: 100_000,
  /** Once one handler, or all together, have taken this many, a function that has cost `signatureSteps` goes by its signature. */
  exactRequest: 40_000,
  exactRequests: 200_000,
  signatureSteps: 200,
  /** Signatures of one function past which taints earn no summary where they reach no sink, and past which they earn none. */
  idleSignatures: 2,
  signatures: 16,
  /** Nested evaluations. A call below this depth is analysed afterwards on a fresh stack, and its value is unknown. */
  depth: 400,
  /** Functions and objects that one value may be. A call that has more targets is reported. */
  references: 2_000,
  /** Iterations of nested loops that are analysed apart. */
  iterations: 100,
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
  recursiveContexts: 24,
  /** The same for a costly function at start-up, once it has taken `exactStartupSteps`. */
  costlyStartupContexts: 6,
  /** Times that a function is analysed again because another handler changed shared state that it reads. */
  rounds: 2,
} as const;

/** How many alternatives a value keeps: of constants and taints, of plain records, and of records from one place. */
const WIDTHS = {
  usual: { alternatives: 48, records: Infinity, peers: Infinity },
  /** For the code of a large program that may name tools. */
  reduced: { alternatives: 48, records: 16, peers: 6 },
  narrow: { alternatives: 8, records: 4, peers: 2 },
} as const;

/** The widths in force. Values are joined everywhere, with no engine at hand. */
export const width: { alternatives: number; records: number; peers: number } = { ...WIDTHS.usual };

export const setWidth = (which: keyof typeof WIDTHS): void => void Object.assign(width, WIDTHS[which]);

/** Work that grows with the width of values, in comparisons. One expression may spread or join thousands of objects. */
export const workDone = { comparisons: 0 };

/** How many comparisons take as long as a step, as looking up a property, and as looking into an object. */
export const COMPARISONS_PER = { step: 200, property: 100, object: 20 } as const;

export class LimitExceeded extends Error {
  override readonly name = 'LimitExceeded';
}

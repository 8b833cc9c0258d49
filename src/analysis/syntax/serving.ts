import type { Place } from '../types.js';

/** A test, and the way that it must go. */
export interface Branch {
  readonly test: Place;
  readonly outcome: boolean;
}

/** A place where a function stops short, or answers with an error. */
export interface Stop {
  readonly node: Place;
  readonly how: 'returns' | 'fails';
  /** The HTTP status that is written there. */
  readonly status?: number;
  /** For `next(error)`: the expression that decides whether there is an error. */
  readonly reason?: Place;
}

/** A response is often a value that nothing is known of, so that what is done to it leaves no event. */
export interface ServingSyntax {
  /** The tests in its own function that decide whether a place is reached: those around it, and early exits before it. */
  branchesTo(place: Place): readonly Branch[];
  isInCatch(place: Place): boolean;
  /** The paths, one of which a request must have, or start with, for a test to hold. Undefined where any may do. */
  pathsFor(test: Place): { readonly paths: readonly string[]; readonly asksNoMore: boolean } | undefined;
  /** What a test joins with `and` and `or`, as written and without negation. */
  operandsOf(test: Place): readonly string[];
  /** Whether a function is the executor of a promise. */
  isExecutor(fn: Place): boolean;
  /** Whether a loop has no test and no way out. */
  isEndless(loop: Place): boolean;
  /** The declaration of the variable that a place is, or that a call's method is called on. */
  variableOf(place: Place): Place | undefined;
  stopsIn(fn: Place): readonly Stop[];
  /** The headers and URL parameters that a piece of code reads, and its calls, with those behind its variables. */
  readsOf(code: Place): { readonly headers: readonly string[]; readonly calls: readonly Place[] };
  /** The calls with these last names in a file, whether or not they were seen to run, each with its function or module. */
  callsNamed(file: Place, names: readonly string[]): readonly { readonly node: Place; readonly owner: Place }[];
  /** Whether a function has the name by which a store into a table knows that table. */
  namesTableOf(fn: Place, store: Place): boolean;
  /** Where an assignment fills its target only on first use: the declaration of that variable, or of its owner. */
  lazyHolderOf(target: Place): Place | undefined;
}

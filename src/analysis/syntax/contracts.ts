import type { Place } from '../types.js';

/** Code that runs because something failed: a `catch`, a promise's handler of a rejection, a listener for `error`. */
export interface Recovery {
  /** The code asked about has the error in it, beyond a command's output and status. */
  readonly quotesError: boolean;
  /** The code asked about is under a test of which error it is. */
  readonly isSelective: boolean;
}

/** What is written in an expression and its variables. */
export interface Words {
  readonly strings: readonly string[];
  /** The keys that are set to false. */
  readonly denied: readonly string[];
}

/** Where the value of an expression goes, within its file. */
export type Destination =
  /** Something takes its `error` events. */
  | { readonly kind: 'listener' }
  | { readonly kind: 'method'; readonly name: string; readonly call: Place }
  /** `method` is the callee's last name. `isNested`: it is in a record or a list that is the argument. */
  | {
      readonly kind: 'argument';
      readonly call: Place;
      readonly index: number;
      readonly method: string;
      readonly isNested: boolean;
    }
  | { readonly kind: 'returned'; readonly from: Place }
  /** Other files may get at it: it is exported, or kept in a record. */
  | { readonly kind: 'shared' }
  | { readonly kind: 'unknown' };

/** A test of whether a file is the program that was started, which is false where that was through a link. */
export interface EntryGuard {
  readonly test: Place;
  /** The comparisons that make it so. One may lie in a helper. */
  readonly comparisons: readonly Place[];
}

export interface ContractSyntax {
  /** The name of the method that a call calls, or the whole call. */
  methodNameOf(call: Place): Place;
  /** The modules that a file imports. */
  specifiersIn(module: Place): readonly string[];
  /** The recovery that an expression lies in, within the function that it runs in. */
  recoveryAt(expression: Place, fn: Place): Recovery | undefined;
  wordsIn(code: Place): Words;
  /** Whether a piece of code does this with a member of that name, of anything. */
  usesMember(code: Place, name: string, use: 'reads' | 'deletes'): boolean;
  /** Where an expression's value goes. */
  destinationsOf(expression: Place): readonly Destination[];
  /** The same for a function's parameter. */
  destinationsOfParameter(fn: Place, index: number): readonly Destination[];
  /** The calls in a module that add a listener for `error` to anything. */
  errorListenersIn(module: Place): readonly Place[];
  /** `calleeOf` gives the function of the project that a call runs. */
  entryGuardsIn(module: Place, calleeOf: (call: Place) => Place | undefined): readonly EntryGuard[];
}

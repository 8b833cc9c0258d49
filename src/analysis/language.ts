// What the core and the queries ask a front end about a piece of code, where an event does not say.

import type { ServingSyntax } from './syntax/serving.js';
import type { ContractSyntax } from './syntax/contracts.js';
import type { InputSyntax } from './syntax/inputs.js';
import type { Call, Decision, Event, Fate, Loop, ObjectValue, Place, Term } from './types.js';

export interface Language {
  /** What a call is called in the code: `fs.readFileSync`, or only the last name of a long chain. */
  calleeName(call: Place): string;
  /** What a reader would call a function: `load`, `Store.load`. Undefined for an anonymous one. */
  functionName(fn: Place): string | undefined;
  argumentsOf(call: Place): readonly Place[];
  /** The calls in a piece of code, leaving out nested functions. */
  callsIn(code: Place): readonly Place[];
  /** The variables that a function or an expression takes from the code around it. */
  freeNamesIn(code: Place): readonly string[];
  /** Whether a name or a string in the code matches. A comment does not. */
  mentions(code: Place, pattern: RegExp): boolean;
  /** Undefined where a function takes any number. */
  parameterCount(fn: Place): number | undefined;
  isAsync(fn: Place): boolean;
  /** Whether a call's value is only tested, with no wait for it. */
  isOnlyTested(call: Place): boolean;
  /** Whether a handler on a call's promise lets the code go on after a failure. */
  isSwallowed(call: Place): boolean;

  /** What a decision tested. `local` follows only constants of the same function, and is sound while the engine runs. */
  testOf(decision: Decision, reach: 'local' | 'project'): Term;
  /** What a call's callee is, where a test may choose it. */
  calleeOf(call: Event): Term | undefined;
  /** Whether it is that of a `try`. Its outcome is true in the `catch`, and false in the block. */
  isCatch(decision: Decision): boolean;

  fateOf(call: Place): Fate;
  /** The `await` for a call's promise, which may come after the promise was kept in a variable. */
  waitFor(call: Place): Place | undefined;
  useOf(expression: Place): Use;
  /** The statement that makes a call and keeps nothing of its promise, with any `then` or `catch` on it. */
  discardOf(call: Place): Place | undefined;
  /** The calls whose value an expression is a part or a filtered copy of, as `(await search()).ids` is. */
  originsOf(expression: Place): readonly Place[];
  /** The places where a piece of code suspends, leaving out nested functions. */
  waitsIn(code: Place): readonly Wait[];
  /** Whether its own function turns a failure of this call into a value. */
  catches(call: Place): boolean;

  shapeOf(loop: Place): LoopShape;
  /** What a loop waits for, where only the clock or a change by other code can end it. */
  spinOf(loop: Loop): 'clock' | 'flag' | undefined;
  /** Whether only a counter that moves in steps ends a loop. */
  isCounted(loop: Place): boolean;
  /** Whether a count, a clock, a timer or a list that runs out may end a loop, or a function's calls of itself. */
  isLimited(repeater: Loop | Call): boolean;
  /** Whether one turn of a loop leaves something for the next: a cursor, or what it has gathered. */
  advances(loop: Loop): boolean;
  /** The argument with which a function that calls itself counts down, where nothing else ends the recursion. */
  countdownOf(call: Call): number | undefined;
  /** Whether what a loop makes ends up in an expression: directly, through a variable, or by being pushed onto it. */
  feeds(loop: Place, expression: Place): boolean;
  /** The loop or the `catch` in an event's own function that runs it again when it fails. */
  retryOf(event: Event): Retry | undefined;

  /** Where a record's property is written out. */
  propertyOf(record: ObjectValue, name: string): Place | undefined;
  /** How a list or a record is written: with nothing in it, as a copy of others, or as a list of a given length. */
  formOf(object: ObjectValue): 'empty' | 'copy' | 'sized' | undefined;
  /** Whether a call runs a function that was written as an argument, or as part of a named definition. */
  callsWrapped(call: Call): boolean;

  readonly locks: Locks;
  readonly messages: MessageLoops;
  readonly inputs: InputSyntax;
  readonly contracts: ContractSyntax;
  readonly serving: ServingSyntax;
}

/** What takes an expression's value. */
export type Use = { kind: 'awaited' | 'stored' | 'discarded' | 'other' } | { kind: 'argument'; call: Place };

/** `value`: a promise that was made elsewhere. `nothing`: a constant, which lets no other request in. */
export interface Wait {
  readonly node: Place;
  readonly on: 'call' | 'value' | 'nothing';
}

export interface LoopShape {
  /** `test` runs while a condition holds, `stream` awaits each item, and `method` is a call such as `map`. */
  readonly form: 'test' | 'items' | 'stream' | 'method';
  /** The expression that it goes through. */
  readonly subject: Place | undefined;
  /** `each`: it waits in every turn. `none`: it starts async work for every item, and keeps no promise. */
  readonly waits: 'each' | 'none' | undefined;
}

export interface Retry {
  readonly node: Place;
  /** The expressions that decide which failures are tried again. */
  readonly tests: readonly Place[];
}

/** Locks that are written by hand. */
export interface Locks {
  /** Whether a function makes its callers queue: for a `mutex` one at a time, for a `semaphore` a few. */
  kindOf(fn: Place): 'mutex' | 'semaphore' | undefined;
  /** Whether a continuation joins a chain of promises, and so waits for all earlier ones. */
  joinsChain(call: Place): boolean;
  /** Where a function first waits for such a chain. */
  chainWaitIn(fn: Place): Place | undefined;
  /** Whether a call takes a lock that is looked up, as one for each file or session is. */
  isKeyed(call: Place): boolean;
}

/** Transports and dispatchers that are written by hand. */
export interface MessageLoops {
  /** The loop that reads one message after another. */
  loopAround(place: Place): Place | undefined;
  /** Whether a function takes no other message until this wait is over, though it has no loop. */
  stopsReading(wait: Place): boolean;
  /** How many runs of a function read at once: `one` keeps others out, `counted` counts them, `stream` owns its stream. */
  readersOf(fn: Place): 'one' | 'counted' | 'stream' | undefined;
  /** The places in a module's transports that wait for one answer before they deliver the next message. */
  transportWaitsIn(module: Place): readonly Bottleneck[];
  /** Where a module uses stdin, each with the function or module that runs that code. */
  stdinReadsIn(module: Place): readonly { node: Place; owner: Place }[];
  /** The classes and constructors of a module's transports that read stdin. */
  stdinTransportsIn(module: Place): readonly Place[];
}

/** A place where the next message waits for the one before it. */
export interface Bottleneck {
  node: Place;
  kind: 'loop' | 'lock';
}

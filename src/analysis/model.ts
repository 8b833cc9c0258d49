import type { Catalog } from '../catalog/catalog.js';
import type { HandlerKind } from '../catalog/registration.js';
import type { Notice, ProjectFacts } from '../project/facts.js';
import type { Call, Event, LibraryCall, LibraryWrite, Loop, Place, Summary, Value } from './types.js';

export interface Declaration {
  readonly call: LibraryCall;
  /** The call's arguments or, where it registers a list, the one definition. */
  readonly args: readonly Value[];
  /** One call registered it under several names, so its schemas and its function may belong to different tools. */
  readonly isAmbiguous: boolean;
}

export interface Handler {
  readonly kind: HandlerKind;
  /** Undefined where only running the server would tell. */
  readonly name: string | undefined;
  /** The JSON-RPC method that it answers, where it is a low-level handler. */
  readonly method: string | undefined;
  /** Where it is named or, failing that, registered. */
  readonly node: Place;
  /** The call or assignment that registered it, if one did. */
  readonly registration: Place | undefined;
  /** The library call that declares its schemas, where the catalog says how. */
  readonly declaration?: Declaration | undefined;
  /** False for a dispatcher's default branch, a completion and the like: analysed, but no tool of their own. */
  readonly listed: boolean;
  /** Whatever it returns becomes the result, without a `content` envelope. */
  readonly bare: boolean;
  /** Where the request's cancel signal is: a parameter's position and a dotted path within it. */
  readonly signal: { parameter: number; path: string } | undefined;
  /** Its framework answers for it once a time is up. */
  readonly isTimed: boolean;
  /** The registered function's summaries; several where it may be one of several functions. */
  readonly roots: readonly Summary[];
  /** What it answers with. A dispatcher written by hand sends its answer itself, and then this is undefined. */
  readonly result: Value | undefined;
}

/** How requests get to a piece of code. */
export interface Reach {
  /** Never empty. Named tools come first, in source order. */
  readonly handlers: readonly Handler[];
  /** A shortest chain of calls from the first handler. */
  readonly chain: readonly Call[];
  /** Some of its handlers may never take the branch that leads there. */
  readonly isUpperBound?: boolean;
}

/** What the rules and the fixes know of a project. */
export interface Model {
  readonly project: ProjectFacts;
  readonly catalog: Catalog;
  readonly handlers: readonly Handler[];
  /** Every summary that a request can cause. */
  readonly summaries: readonly Summary[];
  /** Their library calls. One node has an entry for each summary that reaches it. */
  readonly libraryCalls: readonly LibraryCall[];
  readonly loops: readonly Loop[];
  /** Each module's top level, and the exported functions that only outside code would call. */
  readonly startup: readonly Summary[];
  /** Every library call and write that was seen, start-up code included, by the path of its callee or target. */
  usesOf(path: string): readonly (LibraryCall | LibraryWrite)[];
  /** Every call of a project function that was seen, start-up code included. Dead code and tests are not seen. */
  callsTo(fn: Place): readonly Call[];
  /** Everything that was seen to happen at a node, start-up code included. */
  eventsAt(node: Place): readonly Event[];
  /** The handlers that reach any of these summaries, of those that `among` accepts. */
  reachOf(summaries: Iterable<Summary>, among?: (handler: Handler) => boolean): Reach | undefined;
  /** The summaries that one handler can cause. */
  summariesOf(handler: Handler): ReadonlySet<Summary>;
  /** The package that a call goes into, where the catalog does not say what happens there. */
  packageHiding(call: LibraryCall): string | undefined;
  /** The project's notices, and the handlers that were cut short by a limit. */
  readonly notices: readonly Notice[];
}

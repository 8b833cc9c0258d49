import type { Api } from '../catalog/types.js';
import type { TS } from '../project/typescript.js';
import type { Checks } from './checks.js';
import type { LibraryValue, Value } from './values.js';

/** One function, or one module's top level, as analysed for one set of arguments. Callers with like arguments share it. */
export interface Activation {
  readonly node: TS.FunctionLikeDeclaration | TS.ClassLikeDeclaration | TS.SourceFile;
  readonly args: readonly Value[];
  /** What it does, in source order. */
  readonly events: Event[];
  readonly callers: Call[];
  /** Each returned expression that can be reached. */
  readonly returns: { node: TS.Expression; value: Value }[];
  result: Value;
  /** It lies on a cycle of calls. */
  recursive: boolean;
  /** Shared state that it read has changed since, so it must be analysed again. */
  stale: boolean;
}

interface Occurrence {
  readonly activation: Activation;
  /** The innermost loop around it in the same activation. */
  readonly loop: Loop | undefined;
  /** What has been checked of the data on every path to here. */
  readonly checks: Checks;
}

/** Control enters a project function. */
export interface Call extends Occurrence {
  readonly kind: 'call';
  /** The call, `new`, tagged template or getter read. For a callback, the call that was given it. */
  readonly node: TS.Node;
  readonly callee: Activation;
  readonly args: readonly Value[];
  /**
   * `direct`: the node calls it. `inline`: a built-in calls it before returning (`map`, a promise's executor).
   * `continuation`: `then`, `catch` or `finally`. `callback`: a library calls it, perhaps later.
   * `import`: a module is loaded, which is start-up work wherever it happens.
   * `handler`: the framework calls it for a request, and awaits it. `outside`: code outside the project may call it.
   */
  readonly via: 'direct' | 'inline' | 'continuation' | 'callback' | 'import' | 'handler' | 'outside';
  /** The library call that was given the callback. */
  readonly library: LibraryCall | undefined;
}

/** A call of something outside the project: a package, a Node module or a global such as `fetch` or `Promise.all`. */
export interface LibraryCall extends Occurrence {
  readonly kind: 'library';
  readonly node: TS.Node;
  /** `callee.path` names it, and `callee.origin` is the call that made its receiver. */
  readonly callee: LibraryValue;
  readonly api: Api;
  readonly args: readonly Value[];
  /** Later calls on what it returned, or on members of that, such as `child.kill()`. */
  readonly uses: LibraryCall[];
}

/** An assignment to a member of a library value, such as `axios.defaults.timeout = 5`. */
export interface LibraryWrite extends Occurrence {
  readonly kind: 'write';
  readonly node: TS.Node;
  readonly target: LibraryValue;
  readonly value: Value;
}

/** A loop statement, or a call such as `list.map(f)`. */
export interface Loop extends Occurrence {
  readonly kind: 'loop';
  readonly node: TS.Node;
  /** What it iterates over; empty for `while` and counting loops. */
  readonly over: Value;
  /** The smaller and then the larger side of each `<` or `>` in its condition. A bare `n--` counts as `0 < n`. */
  readonly operands: Value[];
}

/** A call whose target is not known. */
export interface Unfollowed extends Occurrence {
  readonly kind: 'unfollowed';
  readonly node: TS.Node;
}

export type Event = Call | LibraryCall | LibraryWrite | Loop | Unfollowed;

/** The activations that these can cause, themselves included. */
export function causedBy(roots: Iterable<Activation>): Set<Activation> {
  const all = new Set(roots);
  const follow = (event: Event): unknown => event.kind === 'call' && event.via !== 'import' && all.add(event.callee);
  all.forEach(({ events }) => events.forEach(follow));
  return all;
}

import { nextId, NOTHING, UNKNOWN } from '../analysis/domain/values.js';
import type { Engine } from '../analysis/engine.js';
import { Memory, type CallSite } from '../analysis/state/memory.js';
import type { Scope } from '../analysis/state/scope.js';
import type {
  Atom,
  LibraryCall,
  LibraryValue,
  Native,
  ObjectValue,
  OwnObject,
  Place,
  Summary,
  Value,
} from '../analysis/types.js';
import { expand } from '../catalog/paths.js';
import { MODES, type Binding, type Handles, type PythonApi } from '../catalog/python/types.js';
import type { Api } from '../catalog/types.js';
import type { PythonProject } from './project.js';
import type { Expression, Statement } from './syntax/nodes.js';

/** What a call is given. */
export interface Arguments {
  readonly positional: readonly Value[];
  readonly keywords: ReadonlyMap<string, Value>;
  /** The items of a `*list` whose length is not known. */
  readonly rest: Value;
  /** Each `**mapping` whose keys are not all known. */
  readonly open: Value;
}

const NO_KEYWORDS: Arguments['keywords'] = new Map();

export const given = (...positional: Value[]): Arguments => ({
  positional,
  keywords: NO_KEYWORDS,
  rest: NOTHING,
  open: NOTHING,
});

/** An argument that may be given by its position or by its name. */
export const argumentAt = ({ positional, keywords }: Arguments, position: number, name = ''): Value | undefined =>
  positional[position] ?? keywords.get(name);

export interface Site extends CallSite {
  /** The callee's modes, where they are not those of its caller. */
  readonly modes?: Value;
}

/** A function that the engine makes. Unlike the core's `run`, `apply` takes keywords. */
export interface Made extends Native {
  apply(args: Arguments, site: Site): Value;
  /** For a bound method or a `partial`: the arguments that its target gets first. */
  readonly bound?: Arguments;
}

export function made(target: Value, apply: Made['apply'], bound?: Arguments): Made {
  return {
    kind: 'native',
    id: nextId(),
    target,
    apply,
    bound,
    run: (args, node, via) => apply(given(...args), { node, via }),
  };
}

export interface LoadedModule {
  readonly summary: Summary;
  readonly scope: Scope;
  readonly namespace: OwnObject;
}

/** A function that a framework was given to call. */
export interface Registered {
  readonly handles: Handles;
  readonly callee: Value;
  /** What the registration was given besides: a name, a URI, options. */
  readonly options: Arguments;
  readonly event: LibraryCall;
}

export class PythonMemory extends Memory {
  /** By file, or by folder for a package with no `__init__.py`. */
  readonly modules = new Map<string, LoadedModule>();
  readonly namespaces = new Map<string, OwnObject>();
  readonly libraries = new Map<string, readonly [LibraryValue]>();
  /** The name of the package at each root that was imported. */
  readonly packages = new Map<string, string>();
  readonly registered: Registered[] = [];
  /** What each mounted server's names start with, by the call that made that server. */
  readonly prefixes = new Map<LibraryCall | undefined, string>();
  /** How a function behaves as an attribute, where not as a plain method. */
  readonly bindings = new Map<Atom, Binding>();
  /** The function that each wrapper stands for, by `functools.wraps`. */
  readonly wrapped = new Map<Atom, Value>();
  /** The functions that a library has decorated, which may then give them arguments of its own. */
  readonly lent = new Set<Atom>();
  readonly classes: ObjectValue[] = [];
  readonly instances = new Map<ObjectValue, ObjectValue>();
  /** What servers' lifespan functions yield. */
  lifespan: Value = NOTHING;
  readonly assignedAttributes = new Set<string>();
  readonly functionNames = new Set<string>();
  /** The generators that yield with stdout pointed elsewhere. */
  readonly muting = new Set<Place>();
  /** The functions that `singledispatch` may call in place of each of these. */
  readonly overloads = new Map<Atom, Value>();
  /** The server has pointed `sys.stdout` elsewhere. */
  isStdoutReplaced = false;
}

/** The abstract interpreter for Python, as its parts see it. */
export interface Machine extends Engine {
  readonly project: PythonProject;
  readonly memory: PythonMemory;

  evaluate(node: Expression): Value;
  execute(statements: readonly Statement[]): void;
  call(callee: Value, args: Arguments, site: Site): Value;
  callMethod(receiver: Value, name: string, args: Arguments, site: Site): Value;
  /** Whether the engine knows a library's function itself. */
  isBuiltin(path: string): boolean;
  attribute(value: Value, name: string, node: Place): Value;
  /** What importing a dotted name from the file of `node` gives. */
  importModule(name: string, node: Place): Value;
  library(path: string): readonly [LibraryValue];
  /** The values that an annotation stands for. */
  expand(annotation: Place): Value;
}

/**
 * How code runs. `thread`: off the event loop. `muted`: with stdout pointed elsewhere. A frame keeps its modes as its
 * `self`, which Python has no use for, so that each mode has summaries of its own.
 */
export type Mode = 'thread' | 'muted';

/** The summaries that run in a thread. */
export const threaded = new WeakSet<Summary>();

export const modesAt = ({ frame }: Machine, site: Site): Value => site.modes ?? frame.self;

export const hasMode = (modes: Value, mode: Mode): boolean =>
  modes.some((atom) => atom.kind === 'library' && atom.path === MODES[mode]);

export function withMode(machine: Machine, modes: Value, mode: Mode, state: 'on' | 'off' = 'on'): Value {
  const others = modes.filter((atom) => atom.kind === 'library' && atom.path !== MODES[mode]);
  return state === 'on' ? [...others, ...machine.library(MODES[mode])] : others;
}

/** A call of a built-in function or of a method that the engine knows itself. */
export interface BuiltinCall {
  readonly machine: Machine;
  readonly args: Arguments;
  readonly site: Site;
  readonly node: Place;
  /** The first two positional arguments, which most need. */
  readonly first: Value;
  readonly second: Value | undefined;
}

export type Builtins<Extra = unknown> = Readonly<Record<string, (call: BuiltinCall & Extra) => Value>>;

/** One implementation under several names. */
export const alike = <Run>(names: string, run: Run): Record<string, Run> =>
  Object.fromEntries(
    names
      .split(' ')
      .flatMap(expand)
      .map((name) => [name, run]),
  );

export const builtinCall = (machine: Machine, args: Arguments, site: Site): BuiltinCall => ({
  machine,
  args,
  site,
  node: site.node,
  first: args.positional[0] ?? (args.rest.length > 0 ? args.rest : UNKNOWN),
  second: args.positional[1],
});

export const apiOf = ({ api }: { api: Api }): PythonApi => api;

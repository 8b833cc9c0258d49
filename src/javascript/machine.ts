import type { Frame } from '../analysis/state/frame.js';
import type { Scope } from '../analysis/state/scope.js';
import { Tasks } from '../analysis/state/tasks.js';
import type { Checks } from '../analysis/taint/checks.js';
import type { Latent } from '../analysis/taint/latent.js';
import type {
  Activation,
  Atom,
  Call,
  Cell,
  Closure,
  Event,
  Input,
  LibraryCall,
  LibraryValue,
  ObjectValue,
  Task,
  Typed,
  Value,
} from '../analysis/types.js';
import type { Catalog } from '../catalog/catalog.js';
import { memo } from '../project/memo.js';
import type { Notice, Project } from '../project/types.js';
import type { TS } from '../project/typescript.js';
import { outlineOf, type Outline } from '../syntax/outline.js';

/** Where and how a call is made. */
export interface Site {
  readonly node: TS.Node;
  readonly via: Call['via'];
  readonly library?: LibraryCall;
}

/** A function or a constructor about to be entered. */
export interface Invocation {
  readonly callee: Closure | ObjectValue;
  readonly node: Activation['node'];
  readonly scope: Scope;
  readonly home: ObjectValue | undefined;
  readonly self: Value;
  readonly args: readonly Value[];
  /** It fills in `self`, so no earlier analysis can stand for it. */
  readonly unique?: true;
  /** Analyses the body, in the new frame. */
  readonly run: (args: readonly Value[]) => void;
}

/** What a finished activation gives to a later caller with like arguments. */
export interface Summary {
  readonly activation: Activation;
  readonly firstId: number;
  result: Value;
  /** What it checked; undefined if nothing. */
  establishes: Checks | undefined;
  /** It never returns normally. */
  dooms: boolean;
  running: boolean;
  readonly latent: Latent;
  /** The request whose instances or closures are in its result. Another request needs its own. */
  privateTo?: { request: Request | undefined };
  /** Which of its caller's objects it changed. Others that only look alike must get their changes too. */
  changed?: number;
  /** It depends on which module a computed import loads. */
  guesses: boolean;
}

/** How much has been spent on one function. */
export interface Effort {
  contexts: number;
  steps: number;
  last?: Summary;
  failedProbes?: number;
  /** The code and the data that it has been given since it reached its limit of analyses. */
  given?: { code: Set<number>; data: Set<unknown>; walked: Set<Atom> };
  /** The code that it was given when it last registered many handlers, none of them new. */
  builtFrom?: Set<number>;
}

/** The analysis of one handler. */
export interface Request {
  /** The input that it has put in long-lived state. Any other input there is another request's. */
  readonly stored: Set<Atom>;
  /** The subjects of those among them whose checks count in every call. */
  wholes?: Set<string>;
  /** Objects and closures below this id were made before it. */
  readonly firstId: number;
  /** The names that the tool's name was compared with or looked up among. `decisive`: the name picks code to run. */
  readonly names: Map<string, { node: TS.Node; decisive: boolean }>;
  /** Variables and parameters that hold the request, in a dispatcher written by hand. */
  readonly given?: ReadonlyMap<TS.Node, Value>;
  /** The name of its tool. A dispatcher goes by it, so it always tells calls apart. */
  readonly name: string | undefined;
  /** It lists what the server offers, so every name in a list matters. */
  readonly lists: boolean;
  /** The module that computed imports are taken to load, and those that they could, with the tool's name in each. */
  readonly module: string | undefined;
  readonly modules: Map<string, string | undefined>;
}

export interface Module {
  readonly activation: Activation;
  readonly scope: Scope;
  readonly namespace: ObjectValue;
  /** CommonJS's `module`. */
  readonly holder: ObjectValue;
  readonly frame: Frame;
  /** The task that declared its names and ran its imports, and those of the statements that have run. */
  readonly loading: Task;
  readonly tasks: Map<TS.Statement, Task>;
  /** A statement throws or returns, so that the rest is never run. */
  endsEarly?: true;
}

/** Where a statement or function stood when start-up code passed it. */
export interface Surroundings {
  readonly scope: Scope;
  readonly home: ObjectValue | undefined;
}

/** A method with decorators from a library. */
export interface Decorated {
  readonly owner: ObjectValue;
  readonly name: string;
  /** The decorator's own call, such as `Tool({ name })`. */
  readonly decorator: LibraryCall;
  /** The parameter that is marked as the caller's input. */
  readonly inputAt: number | undefined;
}

/** A request adds to what a shared cell may hold, or makes less known of a shared object. */
export interface Change {
  readonly turn: number;
  readonly target: Cell | ObjectValue;
  /** The fields that change. */
  readonly before: Partial<Cell | ObjectValue>;
  readonly after: Partial<Cell | ObjectValue>;
  /** The cell that knows who has read it. */
  readonly watched: Cell;
  /** Those readers must be analysed again. */
  readonly isNews: boolean;
}

/** What the machine has learnt so far. */
export class Memory {
  readonly modules = new Map<string, Module>();
  readonly libraries = new Map<string, Value>();
  readonly inputs = new Map<string, Input>();
  readonly summaries = new Map<number, Summary>();
  /** Analyses on the probe; undefined where the arguments turned out to matter. */
  readonly blind = new Map<number, Summary | undefined>();
  /** The activations that change the probe. */
  readonly usesArguments = new Set<Activation>();
  /** What all handlers together have spent on each function. */
  readonly requestEfforts = new Map<TS.Node, Effort>();
  /** The functions that pick code by one of their arguments, with its position. */
  readonly pickers = new Map<TS.Node, number>();
  /** The activations that read shared state before it gained something to call. */
  readonly outdated = new Set<Activation>();
  /** How to analyse each activation of a request again, in place. */
  readonly reruns = new Map<Activation, { run: () => void; latent: Latent }>();
  readonly #changedTexts = new Map<string, WeakMap<Atom, Atom>>();
  readonly signatures = new Map<string, number>();
  /** Every event, in the order seen. */
  readonly events: Event[] = [];
  /** What each activation has put in shared state, or would have, had the like not been there. */
  readonly stores = new Map<Activation, { cell: Cell; owner: ObjectValue | undefined; value: Value }[]>();
  /** Each time that shared state grew, in order. */
  changes: Change[] = [];
  /** Counts the pieces of work that may change shared state, such as the analysis of one handler. */
  turn = 0;
  readonly tasks = new Tasks();
  /** The classes and types for which start-up's objects have been taken to stand. */
  readonly consulted = new Set<TS.Node>();
  /** The files in which a module or a type was looked for, whether or not they could be parsed. */
  readonly sought = new Set<string>();
  /** Exports that were read without an import: one name, or else any, of each of some files. */
  readonly glimpses: { files: readonly string[]; name?: string }[] = [];
  /** What each `AsyncLocalStorage` holds, by the call that made it. */
  readonly contexts = new Map<LibraryCall, Cell>();
  /** The functions that start-up code has run, each by its node and by its closure. */
  readonly entered = new Set<TS.Node | Atom>();
  /** The closures that start-up code made of each function. */
  readonly closures = new Map<TS.Node, Closure[]>();
  readonly classes = new Map<TS.Node, ObjectValue>();
  readonly instances = new Map<ObjectValue, ObjectValue[]>();
  /** Objects with methods, by the type that their variable or their factory's result is annotated with. */
  readonly annotated = new Map<TS.Node, Value>();
  readonly expansions = new Map<TS.Node, Value>();
  /** What each type's name refers to: a declaration in the project, or a library's path. */
  readonly typeTargets = new Map<TS.Node, TS.Node | string | undefined>();
  /** The classes that extend or implement each class or interface. */
  subtypes: Map<TS.Node | string, TS.ClassLikeDeclaration[]> | undefined;
  readonly decorated: Decorated[] = [];
  /** Functions that the settings vouch for. */
  readonly trusted = new Map<TS.Node, 'guard' | 'limiter'>();
  /** The folders of the packages that use an MCP framework. */
  readonly serverPackages = new Set<string>();
  readonly notices: Notice[] = [];
  /** Statements whose surroundings are wanted. */
  readonly watched = new Map<TS.Node, Surroundings | undefined>();
  /** The outline of each file whose names count among the two sets below. */
  readonly outlines = new Map<TS.SourceFile, Outline>();
  readonly assignedProperties = new Set<string>();
  readonly methodNames = new Set<string>();
  /** The number of registrations seen. Start-up code that registers is always analysed exactly. */
  registrations = 0;
  /** The functions that start-up code gave to a registration. */
  readonly handedOver = new Set<TS.Node>();
  /** The registrations that differ in their place or their name. */
  readonly distinctRegistrations = new Set<string>();

  constructor(readonly probe: Value) {}

  /** What each text became when it was changed in one way. Helpers tidy the same text again and again. */
  changedBy(way: string): WeakMap<Atom, Atom> {
    return memo(this.#changedTexts, way, () => new WeakMap());
  }

  /** Takes in what a file says that holds across all files. */
  learn(tree: TS.SourceFile): void {
    if (this.outlines.has(tree)) return;
    const outline = outlineOf(tree);
    this.outlines.set(tree, outline);
    for (const name of outline.assignedProperties) this.assignedProperties.add(name);
    for (const name of outline.methodNames) this.methodNames.add(name);
  }
}

/**
 * The abstract interpreter, as its parts see it. It walks the project's code with values that stand for everything an
 * expression may be, takes both sides of every branch that it cannot decide, and records what happens as events.
 */
export interface Machine {
  project: Project;
  readonly catalog: Catalog;
  readonly memory: Memory;
  frame: Frame;
  /** Undefined during start-up. */
  request: Request | undefined;
  efforts: Map<TS.Node, Effort>;
  readonly startupEfforts: Map<TS.Node, Effort>;
  steps: number;
  depth: number;
  /** Work put off until the stack is empty. */
  readonly postponed: (() => void)[];

  evaluate(node: TS.Expression): Value;
  execute(node: TS.Statement): void;
  call(callee: Value, self: Value, args: readonly Value[], site: Site): Value;
  callMethod(receiver: Value, name: string, args: readonly Value[], node: TS.Node): Value;
  construct(callee: Value, args: readonly Value[], node: TS.Node): Value;
  member(value: Value, name: string, node: TS.Node): Value;
  /** What an import of this specifier gives. */
  importValue(specifier: Value, node: TS.Node): Value;
  load(file: string): Module | undefined;
  library(path: string): readonly [LibraryValue];
  /** The values that a type stands for. */
  expand(typed: Typed): Value;
  /** Runs `work` as start-up code, even in the middle of a request. */
  atStartup<T>(work: () => T): T;
  /** Runs `work` as this request, or as start-up code. */
  during<T>(request: Request | undefined, work: () => T): T;
  /** Runs `work` in a frame and with a budget of its own. Past a limit it stops, and a notice names `subject`. */
  attempt(frame: Frame, subject: string, place: TS.Node, work: () => void): void;
}

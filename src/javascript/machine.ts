import type { Engine } from '../analysis/engine.js';
import type { Frame } from '../analysis/state/frame.js';
import { Memory, type CallSite } from '../analysis/state/memory.js';
import type { Scope } from '../analysis/state/scope.js';
import type {
  Cell,
  Closure,
  LibraryCall,
  LibraryValue,
  ObjectValue,
  OwnObject,
  Place,
  Summary,
  Task,
  Typed,
  Value,
} from '../analysis/types.js';
import type { Catalog } from '../catalog/catalog.js';
import type { Project } from '../project/types.js';
import type { TS } from '../project/typescript.js';
import { outlineOf, type Outline } from '../syntax/outline.js';

export interface Module {
  readonly summary: Summary;
  readonly scope: Scope;
  readonly namespace: OwnObject;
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

/** What the interpreter has learnt of modules, classes and types. */
export class JsMemory extends Memory {
  readonly modules = new Map<string, Module>();
  readonly libraries = new Map<string, Value>();
  /** The name of the package at each path that was imported. */
  readonly packages = new Map<string, string>();
  /** What stands for each import that does not resolve. */
  readonly missing = new Map<string, Value>();
  /** The start-up code that takes the items off each long-lived list. */
  readonly consumers = new Map<ObjectValue, Map<Place, Frame>>();
  /** The classes and types for which start-up's objects have been taken to stand. */
  readonly consulted = new Set<TS.Node>();
  /** The files in which a module or a type was looked for, whether or not they could be parsed. */
  readonly sought = new Set<string>();
  /** Those among them that an import names. The rest were only searched for a class. */
  readonly imported = new Set<string>();
  /** Exports that were read without an import: one name, or else any, of each of some files. */
  readonly exportReads: { files: readonly string[]; name?: string }[] = [];
  /** What each `AsyncLocalStorage` holds, by the call that made it. */
  readonly contexts = new Map<LibraryCall, Cell>();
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
  /** The objects whose fallbacks are being searched for a member. */
  readonly searching = new Set<ObjectValue>();
  /** The files that each computed import may load. */
  readonly candidates = new Map<string, readonly string[]>();
  /** Whether a function may lead to a registration, judged by names. */
  mayRegister: (fn: TS.Node) => boolean = () => true;
  /** The functions that start-up left out, as they only do the work of a listener or a route. */
  readonly leftOut = new Set<TS.Node>();
  readonly decorated: Decorated[] = [];
  /** Functions that the settings vouch for. */
  readonly trusted = new Map<TS.Node, 'guard' | 'limiter'>();
  /** The folders of the packages that use an MCP framework. */
  readonly serverPackages = new Set<string>();
  /** Statements whose surroundings are wanted. */
  readonly watched = new Map<TS.Node, Surroundings | undefined>();
  /** The outline of each file whose names count among the two sets below. */
  readonly outlines = new Map<TS.SourceFile, Outline>();
  readonly assignedProperties = new Set<string>();
  readonly methodNames = new Set<string>();
  /** The functions that start-up code gave to a registration. */
  readonly handedOver = new Set<TS.Node>();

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
export interface Machine extends Engine {
  project: Project;
  readonly catalog: Catalog;
  readonly memory: JsMemory;

  evaluate(node: TS.Expression): Value;
  execute(node: TS.Statement): void;
  call(callee: Value, self: Value, args: readonly Value[], site: CallSite): Value;
  callMethod(receiver: Value, name: string, args: readonly Value[], node: TS.Node): Value;
  construct(callee: Value, args: readonly Value[], node: TS.Node): Value;
  member(value: Value, name: string, node: TS.Node): Value;
  /** What an import of this specifier gives. */
  importValue(specifier: Value, node: TS.Node): Value;
  load(file: string): Module | undefined;
  library(path: string): readonly [LibraryValue];
  /** The values that a type stands for. */
  expand(typed: Typed): Value;
}

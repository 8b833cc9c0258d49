// What the engine works with. Values, variables and events refer to each other, so their types stand together.
import type { Api, SizeKind, Tag } from '../catalog/types.js';
import type { Language } from './language.js';
import type { Guards, Sanitization } from './taint/sanitizers.js';

/** A piece of code, of which the core sees only the extent and the text. Each front end gives its own syntax nodes. */
export interface Place {
  /** Its offsets in the file. `pos` may lie before the blanks and comments that lead it. */
  readonly pos: number;
  readonly end: number;
  /** Undefined for a whole file. */
  readonly parent: Place | undefined;
  getStart(): number;
  getText(): string;
  getSourceFile(): SourceFile;
}

export interface SourceFile extends Place {
  readonly fileName: string;
  readonly text: string;
  getLineStarts(): readonly number[];
  /** Both count from 0. */
  getLineAndCharacterOfPosition(position: number): { line: number; character: number };
}

/** A file as a project gives it. */
export interface ProjectFile extends SourceFile {
  readonly pathFromRoot?: string;
}

/** Everything that an expression may be. A promise is the value that it resolves to. */
export type Value = readonly Atom[];

export type Atom =
  | Unknown
  | Constant
  | Text
  | Url
  | BarrierGuard
  | ObjectValue
  | Closure
  | Native
  | LibraryValue
  | InputTaint
  | SizeTaint
  | Typed
  | Guess;

export interface Unknown {
  readonly kind: 'unknown';
  /**
   * `primitive` is surely no object, so nothing is lost by not following its methods. `setting` is a string from the
   * environment. `later` is what other code may yet assign: it keeps both sides of a branch alive, and means nothing to a rule.
   */
  readonly sort: 'any' | 'primitive' | 'setting' | 'later';
  /** Set where a setting decides it. */
  readonly byDefault?: Default;
  /** The import that it comes from, which does not resolve. */
  readonly missing?: string;
}

/** What a value is where nothing is configured: a primitive, a list of so many empty texts, or not there at all. */
export type Default = { readonly value: Primitive } | { readonly blanks: number } | 'never';

export type Primitive = string | number | boolean | null | undefined | RegExp;

export interface Constant {
  readonly kind: 'constant';
  readonly value: Primitive;
  /** What had been checked where it was chosen, as when a validator returns `true` or `null`. */
  readonly under?: Guards;
  /** The literal that spells a string. */
  readonly node?: Place;
}

/** A string put together from parts, not all of them constant. */
export interface Text {
  readonly kind: 'text';
  readonly parts: readonly Value[];
  /** All the data in its parts, at any depth. */
  readonly data: readonly Taint[];
  /** How many levels of texts lie within its parts. */
  readonly nesting: number;
  contextKey: number | undefined;
  coarseKey: number | undefined;
}

/** `new URL(href, base)`. */
export interface Url {
  readonly kind: 'url';
  href: Value;
  base: Value | undefined;
}

/** A boolean that says something of data. */
export interface BarrierGuard {
  readonly kind: 'guard';
  readonly whenTrue: Guards;
  readonly whenFalse: Guards;
  /** For a pattern's match: what its groups hold. */
  readonly groups?: Value;
}

/** An object, array, map, set, class, instance or module namespace. */
export interface ObjectValue {
  readonly kind: 'object';
  readonly id: number;
  readonly shape: 'plain' | 'array' | 'map' | 'set' | 'class' | 'module';
  /** The expression that made it. */
  readonly node: Place;
  /** Named properties; for a map, the entries with a constant key. */
  readonly properties: ReadonlyMap<string, Readonly<Cell>>;
  /** What was stored under keys that are not known. */
  readonly others: Readonly<Cell>;
  /** Where missing properties are looked up: open values spread into it, a prototype, a library base class. */
  readonly fallback: Value;
  /** An array's or set's elements, one entry for each place that adds one. */
  readonly items: readonly Value[];
  /** The items are exactly its elements, in order. */
  readonly exact: boolean;
  /** The data that decides how many elements it has. */
  readonly sizedBy: Value;
  /** It was cut to a number of elements. */
  readonly capped: boolean;
  /** For a list that is made from a setting. */
  readonly byDefault?: Default;
  /** It outlives a request. */
  readonly shared: boolean;
  /** An instance's class, or what a class extends. */
  readonly inherits: Value;
  /** What runs when a property is used: under `get name` and `set name`, or `get` and `set` for a proxy. */
  readonly traps?: ReadonlyMap<string, Value>;
  /** For a shared object: the taints that were last found under it. */
  known: { readonly version: number; readonly taints: readonly Taint[] };
  /** A proxy's target. */
  readonly proxied?: Value;
  /** A class's scope and instance methods. Its `prototype` has as properties only what was put there later. */
  readonly definition?: { scope: Variables; methods: Map<string, Closure>; prototype: ObjectValue };
}

/** An object that may be changed. Only its maker has one, and those who ask `state/heap.ts`, which tells revision. */
export interface OwnObject extends ObjectValue {
  readonly properties: Map<string, Cell>;
  readonly others: Cell;
  fallback: Value;
  items: Value[];
  exact: boolean;
  sizedBy: Value;
  capped: boolean;
  shared: boolean;
  inherits: Value;
  traps?: ReadonlyMap<string, Value>;
  definition?: ObjectValue['definition'];
}

export interface Closure {
  readonly kind: 'function';
  readonly id: number;
  readonly node: Place;
  readonly scope: Variables;
  /** The class that a method belongs to. */
  readonly home: ObjectValue | undefined;
  /** Properties assigned to the function, its `prototype` among them. */
  statics?: ObjectValue;
}

/** A function that the engine makes: a bound function, a promise's `resolve`. */
export interface Native {
  readonly kind: 'native';
  readonly id: number;
  /** What it was bound from. */
  readonly target: Value;
  run(args: readonly Value[], node: Place, via: Call['via']): Value;
}

export interface LibraryValue {
  readonly kind: 'library';
  readonly id: number;
  /** Its name in the catalog. */
  readonly path: string;
  readonly api: Api;
  /** The catalog has a row for it, or for something that it leads to. */
  readonly known: boolean;
  /** The call that returned it, or returned the value that it is a member of. */
  readonly origin: LibraryCall | undefined;
  /** It came out of `util.promisify`. */
  readonly promisified: boolean;
  members?: Map<string, Value>;
}

interface TaintView {
  readonly id: number;
  /** What it is a view of. A guard on one view holds for every view with the same subject. */
  readonly subject: string;
  readonly tags: readonly Tag[];
  /** What was checked of it before it met values from other branches. */
  readonly sanitized: Sanitization | undefined;
  /** Every view of the subject made so far, so that equal views are one atom. */
  readonly views: Map<string, Taint>;
}

/** Data that the caller of a handler chose. Handlers with a like argument share the atom, and so their analyses. */
export interface InputTaint extends TaintView {
  readonly kind: 'input';
  /** Its place among the arguments, such as `['options', 'url']`. */
  readonly path: readonly string[];
  readonly schema: Value;
  /** The input that it is a member of. */
  readonly parent?: InputTaint;
  /** It is the name by which a dispatcher picks a tool. */
  readonly selects: boolean;
  /** It is a key of its parent, and not a value. Both have one subject. */
  readonly isKey?: true;
}

/** Data of any size: a file, a page, a process's output, rows. */
export interface SizeTaint extends TaintView {
  readonly kind: 'size';
  readonly what: SizeKind;
  readonly source: LibraryCall;
}

export type Taint = InputTaint | SizeTaint;

/** A value known only by its type annotation. */
export interface Typed {
  readonly kind: 'typed';
  readonly type: Place;
}

/** A member of whichever module a computed import loads. */
export interface Guess {
  readonly kind: 'guess';
  readonly candidates: readonly string[];
  /** The specifier spells out a folder, so the candidates are more than a shot in the dark. */
  readonly narrowed: boolean;
  /** The name of the tool is part of the specifier. */
  readonly isNamed: boolean;
  readonly path: readonly string[];
}

/** A variable or a property. */
export interface Cell {
  value: Value;
  /** For a property that has been assigned since: what its object was made with. */
  first?: Value;
  /** Works the value out on first read: an import, a function declaration. */
  lazy?: () => Value;
  /** For a variable that only its own function assigns: that function's run, within which assignments replace it. */
  owner?: object;
  /** Code that has not run yet may change it, so its value never decides a branch for other functions. */
  mutable?: boolean;
  /** Its annotation, which stands in where nothing better is known. */
  type?: Place;
  /** It outlives a request. */
  shared?: boolean;
  /** The summaries that have read it since it last changed in a way that matters. */
  readers?: Summary[];
  /** For a variable: the task that gave it its first value. */
  task?: Task;
}

/** A piece of start-up that an edit may undo as a whole: a top-level statement, or a call from outside the project. */
export interface Task {
  readonly order: number;
  /** What it runs. Without this it cannot be done again. */
  readonly work: Place | { readonly given: Value; readonly repeat: (order: number) => void } | undefined;
  /** The functions that it was the first to run, each by its node and by its closure. */
  readonly entered: (Place | Atom)[];
  /** The other tasks whose variables or objects it changed. */
  readonly changed: Set<Task>;
  /** It left a trace that cannot be taken back. */
  isSealed: boolean;
  isUndone: boolean;
  /** For a statement: the path condition that it leaves. */
  condition?: PathCondition;
}

/** One function, or one module's top level, as analysed for one set of arguments. Callers with like arguments share it. */
export interface Summary {
  readonly node: Place;
  readonly language: Language;
  readonly args: readonly Value[];
  /** What it does, in source order. */
  events: Event[];
  callers: Call[];
  /** Each way in which it returns. */
  exits: Exit[];
  /** Its assignments, and its additions to lists of its own, in source order. */
  writes: Write[];
  /** Each template and `+` that has an input in it, with the values of its pieces in order. */
  texts: { node: Place; parts: readonly Value[] }[] | undefined;
  /** In a function that start-up ran: what it puts into maps and records by key, and takes out of them. */
  entries: EntryChange[] | undefined;
  /** At start-up: which way each test that a setting decides goes while nothing is configured. */
  defaults: Map<Place, boolean> | undefined;
  result: Value;
  /** It calls a function that start-up left out. */
  isPartial: boolean;
  /** It lies on a cycle of calls. */
  recursive: boolean;
  /** Shared state that it read has changed since, so it must be analysed again. */
  stale: boolean;
}

/** A `return`, or the end of a function. */
export interface Exit {
  /** The returned expression. */
  readonly node: Place | undefined;
  readonly value: Value;
  readonly condition: PathCondition;
}

/** An assignment to a variable or a named member, or an addition to a list. */
export interface Write {
  readonly node: Place;
  readonly summary: Summary;
  readonly target: Storage;
  readonly value: Value;
  readonly condition: PathCondition;
}

/** `map.set(key, value)` or `record[key] = value`, or the removal of a key, which has no value. */
export interface EntryChange {
  readonly node: Place;
  readonly summary: Summary;
  readonly holder: ObjectValue;
  readonly value: Value | undefined;
}

/** `returned`: its function hands the promise on. `dropped`: the work runs on, and nothing waits for it. */
export type Fate = 'awaited' | 'returned' | 'dropped';

export interface Occurrence {
  readonly summary: Summary;
  /** The innermost loop around it in the same summary. */
  readonly loop: Loop | undefined;
  /** What has been checked of the data on every path to here. */
  readonly guards: Guards;
  /** Which way each test went on the way here, since the function was entered. */
  readonly condition: PathCondition;
  /** What becomes of its promise, if it gives one. */
  readonly fate: Fate;
  /** Undefined in a request. */
  readonly task: Task | undefined;
}

/** Control enters a project function. */
export interface Call extends Occurrence {
  readonly kind: 'call';
  /** The call, `new`, tagged template or getter read. For a callback, the call that was given it. */
  readonly node: Place;
  readonly callee: Summary;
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
  readonly node: Place;
  /** `callee.path` names it, and `callee.origin` is the call that made its receiver. */
  readonly callee: LibraryValue;
  readonly api: Api;
  readonly args: readonly Value[];
  /** Later calls on what it returned, or on members of that, such as `child.kill()`. */
  readonly uses: LibraryCall[];
  /** The options that come from the input, where that is handed over whole. */
  chosen: Chosen | undefined;
}

/** An assignment to a member of a library value, such as `axios.defaults.timeout = 5`. */
export interface LibraryWrite extends Occurrence {
  readonly kind: 'write';
  readonly node: Place;
  readonly target: LibraryValue;
  readonly value: Value;
}

/** A loop statement, or a call such as `list.map(f)`. */
export interface Loop extends Occurrence {
  readonly kind: 'loop';
  readonly node: Place;
  /** What it iterates over; empty for `while` and counting loops. */
  readonly over: Value;
  /** The smaller and then the larger side of each `<` or `>` in its condition. A bare `n--` counts as `0 < n`. */
  readonly operands: Value[];
}

/** A call whose target is not known. */
export interface Unfollowed extends Occurrence {
  readonly kind: 'unfollowed';
  readonly node: Place;
  /** The import that does not resolve, where that is the cause. */
  readonly missing: string | undefined;
}

export type Event = Call | LibraryCall | LibraryWrite | Loop | Unfollowed;

/** The variables in sight at a place. */
export interface Variables {
  readonly parent: Variables | undefined;
  readonly variables: Map<string, Cell>;
  find(name: string): Cell | undefined;
}

/** The members of the input that a call takes as options. */
export interface Chosen {
  readonly address: { name: string; member: InputTaint }[];
  /** The inputs that stand where an address may, and are options. */
  readonly records: InputTaint[];
  /** The `*` members that a copy made key by key holds. */
  readonly copied: Value;
  readonly options: Map<string, Value>;
}

/** What had to be so for control to get somewhere. `conditions/evaluator.ts` answers questions about these. */
export type PathCondition = Constant | Decision | { readonly kind: 'or'; readonly operands: readonly PathCondition[] };

/** A test, and the way that one path took. One that the engine decides by itself is mostly left out. */
export interface Decision {
  readonly kind: 'decision';
  /** The test, the `case`, or the `catch`, which is true where something was thrown. */
  readonly node: Place;
  readonly summary: Summary;
  readonly outcome: boolean;
  /** The handler's caller has a say in it. */
  readonly isTainted: boolean;
  readonly previous: PathCondition;
  /** How many decisions lie on the path, this one included. */
  readonly depth: number;
}

/** An expression in a test, in no language's syntax. A front end gives an unnamed `symbol` for whatever else it meets. */
export type Term =
  | Constant
  | Decision
  | SymbolTerm
  | { readonly kind: 'and' | 'or'; readonly operands: readonly Term[] }
  | { readonly kind: 'not'; readonly operand: Term }
  | { readonly kind: 'typeof'; readonly operand: Term }
  | Comparison
  /** The name of any item of a list starts with `*`. */
  | { readonly kind: 'member'; readonly owner: Term; readonly name: string; readonly storage?: Storage }
  | { readonly kind: 'record'; readonly member: (name: string) => Term | undefined }
  | { readonly kind: 'choice'; readonly options: readonly Option[] };

/** A variable, or the result of a call. Symbols with one key have one value. */
export interface SymbolTerm {
  readonly kind: 'symbol';
  readonly key: string;
  /** A variable's name. */
  readonly name?: string;
  readonly call?: { readonly callee: Term; readonly args: readonly Term[] };
  /** Set where other functions assign it. */
  readonly storage?: Storage;
  /** What it stands for: an initializer, an argument, or whatever the callee returns. */
  readonly definition?: () => Term | undefined;
}

export interface Comparison {
  readonly kind: 'compare';
  /** `==` takes null and undefined for the same. */
  readonly operator: '===' | '==' | '<';
  readonly left: Term;
  readonly right: Term;
}

export interface Option {
  readonly when: Term;
  readonly value: Term;
}

/** A variable or a member that code assigns. Its reads and its writes have one key. */
export interface Storage {
  readonly key: string;
  readonly name: string;
  /** It has a value before the first assignment. */
  readonly isInitialised: boolean;
}

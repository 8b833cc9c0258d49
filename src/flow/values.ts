import type { Api, BulkKind, Tag } from '../catalog/types.js';
import type { TS } from '../project/typescript.js';
import type { Checks, Clearance } from './checks.js';
import { LIMITS } from './limits.js';
import type { Cell, Scope } from './scope.js';
import type { Call, LibraryCall } from './trace.js';

/** Everything that an expression may be. A promise is the value that it resolves to. */
export type Value = readonly Atom[];

export type Atom =
  Unknown | Constant | Text | Url | Test | ObjectValue | Closure | Native | LibraryValue | Input | Bulk | Typed | Guess;

/** `primitive` is surely no object, so nothing is lost by not following its methods. */
export interface Unknown {
  readonly kind: 'unknown';
  readonly primitive: boolean;
}

export type Primitive = string | number | boolean | null | undefined | RegExp;

export interface Constant {
  readonly kind: 'constant';
  readonly value: Primitive;
  /** What had been checked where it was chosen, as when a validator returns `true` or `null`. */
  readonly under?: Checks;
  /** The literal that spells a string. */
  readonly node?: TS.Node;
}

/** A string put together from parts, not all of them constant. */
export interface Text {
  readonly kind: 'text';
  readonly parts: readonly Value[];
  /** All the data in its parts, at any depth. */
  readonly data: readonly Data[];
  signature: number | undefined;
  coarseSignature: number | undefined;
}

/** `new URL(href, base)`. */
export interface Url {
  readonly kind: 'url';
  href: Value;
  base: Value | undefined;
}

/** A boolean that says something of data. */
export interface Test {
  readonly kind: 'test';
  readonly whenTrue: Checks;
  readonly whenFalse: Checks;
  /** For a pattern's match: what its groups hold. */
  readonly groups?: Value;
}

/** An object, array, map, set, class, instance or module namespace. */
export interface ObjectValue {
  readonly kind: 'object';
  readonly id: number;
  readonly shape: 'plain' | 'array' | 'map' | 'set' | 'class' | 'module';
  /** The expression that made it. */
  readonly node: TS.Node;
  /** Named properties; for a map, the entries with a constant key. */
  readonly properties: Map<string, Cell>;
  /** What was stored under keys that are not known. */
  readonly others: Cell;
  /** Where missing properties are looked up: open values spread into it, a prototype, a library base class. */
  fallback: Value;
  /** An array's or set's elements, one entry for each place that adds one. */
  readonly items: Value[];
  /** The items are exactly its elements, in order. */
  exact: boolean;
  /** The data that decides how many elements it has. */
  sizedBy: Value;
  /** It was cut to a number of elements. */
  capped: boolean;
  /** It outlives a request. */
  shared: boolean;
  /** An instance's class, or what a class extends. */
  inherits: Value;
  /** A class's scope and instance methods. */
  definition?: { scope: Scope; methods: Map<string, Closure> };
}

export interface Closure {
  readonly kind: 'function';
  readonly id: number;
  readonly node: TS.FunctionLikeDeclaration;
  readonly scope: Scope;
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
  readonly run: (args: readonly Value[], node: TS.Node, via: Call['via']) => Value;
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

interface Traced {
  readonly id: number;
  /** What it is a view of. A check on one view holds for every view with the same subject. */
  readonly subject: string;
  readonly tags: readonly Tag[];
  /** What was checked of it before it met values from other branches. */
  readonly cleared: Clearance | undefined;
  /** Every view of the subject made so far, so that equal views are one atom. */
  readonly views: Map<string, Data>;
}

/** Data that the caller of a handler chose. Handlers with a like argument share the atom, and so their analyses. */
export interface Input extends Traced {
  readonly kind: 'input';
  /** Its place among the arguments, such as `['options', 'url']`. */
  readonly path: readonly string[];
  readonly schema: Value;
  /** The input that it is a member of. */
  readonly parent?: Input;
  /** It is the name by which a dispatcher picks a tool. */
  readonly selects: boolean;
}

/** Data of any size: a file, a page, a process's output, rows. */
export interface Bulk extends Traced {
  readonly kind: 'bulk';
  readonly what: BulkKind;
  readonly source: LibraryCall;
}

export type Data = Input | Bulk;

/** A value known only by its type annotation. */
export interface Typed {
  readonly kind: 'typed';
  readonly type: TS.TypeNode;
}

/** A member of whichever module a computed import loads. */
export interface Guess {
  readonly kind: 'guess';
  readonly candidates: readonly string[];
  /** The specifier spells out a folder, so the candidates are more than a shot in the dark. */
  readonly narrowed: boolean;
  readonly path: readonly string[];
}

export const NOTHING: Value = [];
export const UNKNOWN: Value = [{ kind: 'unknown', primitive: false }];
export const PRIMITIVE: Value = [{ kind: 'unknown', primitive: true }];
/** A string from the environment. */
export const SETTING: Value = [{ kind: 'unknown', primitive: true }];
/** Stands for what other code may yet assign. It keeps both sides of a branch alive and means nothing to a rule. */
export const LATER: Value = [{ kind: 'unknown', primitive: true }];
export const UNDEFINED: Value = [{ kind: 'constant', value: undefined }];
export const NULL: Value = [{ kind: 'constant', value: null }];
export const TRUE: Value = [{ kind: 'constant', value: true }];
export const FALSE: Value = [{ kind: 'constant', value: false }];

/** Past this many alternatives, further constants and data add nothing that a rule could use. */
const MAX_ALTERNATIVES = 48;

let lastId = 0;
export const nextId = (): number => ++lastId;

export function constant(value: Primitive): Value {
  if (value === undefined) return UNDEFINED;
  if (value === null) return NULL;
  if (typeof value === 'boolean') return value ? TRUE : FALSE;
  return [{ kind: 'constant', value }];
}

function includes(value: Value, atom: Atom): boolean {
  if (atom.kind !== 'constant') return value.includes(atom);
  for (let index = 0; index < value.length; index++) {
    const other = value[index]!;
    if (other.kind === 'constant' && other.value === atom.value && other.under === atom.under) return true;
  }
  return false;
}

const FEW = 6;
const MAX_TWINS = 40;

/** What a record holds that could tell it from another made by the same code: its code, and the kinds of its data. */
function essenceOf(object: ObjectValue, depth = 0): string {
  let essence = '';
  const note = (value: Value): void => {
    for (const atom of value) {
      if (isData(atom) || atom.kind === 'text') {
        for (const data of isData(atom) ? [atom] : atom.data) essence += `${data.subject}${data.cleared ? '' : '!'}`;
      } else if (isFunction(atom) || (atom.kind === 'object' && atom.shared)) essence += `@${atom.id}`;
      else if (atom.kind === 'object' && depth < 2 && value.length <= FEW && essence.length < 200)
        essence += essenceOf(atom, depth + 1);
    }
  };
  for (const item of object.items.slice(0, FEW)) note(item);
  for (const cell of object.properties.values()) note(cell.value);
  return essence;
}

/** Whether a request's record, or a value from an unknown library, adds nothing to others made in the same way. */
function isRepetitive(value: Value, object: Atom): boolean {
  if (object.kind === 'library')
    return !object.known && value.some((atom) => atom.kind === 'library' && atom.path === object.path);
  if (object.kind !== 'object' || object.shared) return false;
  const twins = value.filter((atom): atom is ObjectValue => atom.kind === 'object' && atom.node === object.node);
  if (twins.length < 3 || twins.length >= MAX_TWINS) return twins.length >= MAX_TWINS;
  const essence = essenceOf(object);
  return essence === '' || twins.some((twin) => essenceOf(twin) === essence);
}

/** Either value. Returns `a` itself where `b` adds nothing. */
export function union(a: Value, b: Value): Value {
  if (a === b || b.length === 0) return a;
  if (a.length === 0) return b;
  let result = a;
  for (let index = 0; index < b.length; index++) {
    let atom = b[index]!;
    const size = result.length;
    if (size >= MAX_ALTERNATIVES && (size >= LIMITS.references || !isReference(atom))) {
      if (!isData(atom) || size >= MAX_ALTERNATIVES * 2) atom = UNKNOWN[0]!;
    }
    if (includes(result, atom) || (size >= FEW && isRepetitive(result, atom))) continue;
    if (result === a) result = a.slice();
    (result as Atom[]).push(atom);
  }
  return result;
}

export function unionOf<T>(list: Iterable<T>, valueOf: (item: T) => Value): Value {
  let result = NOTHING;
  if (Array.isArray(list) && list.length === 1) return valueOf(list[0] as T);
  for (const item of list) result = union(result, valueOf(item));
  return result;
}

export const merge = (values: Iterable<Value>): Value => unionOf(values, (value) => value);

export const isData = (atom: Atom): atom is Data => atom.kind === 'input' || atom.kind === 'bulk';

export const isReference = (atom: Atom): atom is ObjectValue | Closure | Native =>
  atom.kind === 'object' || atom.kind === 'function' || atom.kind === 'native';

export const isFunction = (atom: Atom): atom is Closure | Native => atom.kind === 'function' || atom.kind === 'native';

export const isNullish = (atom: Atom): boolean =>
  atom.kind === 'constant' && (atom.value === undefined || atom.value === null);

export function atomsOf<Kind extends Atom['kind']>(value: Value, kind: Kind): Extract<Atom, { kind: Kind }>[] {
  return value.filter((atom): atom is Extract<Atom, { kind: Kind }> => atom.kind === kind);
}

const spelt = (atom: Atom): Primitive => (atom as Constant).value;

/** The constant strings that it may be. */
export function stringsOf(value: Value): string[] {
  return value.filter((atom) => atom.kind === 'constant' && typeof atom.value === 'string').map(spelt) as string[];
}

/** The constant numbers that it may be. */
export function numbersOf(value: Value): number[] {
  return value.filter((atom) => atom.kind === 'constant' && typeof atom.value === 'number').map(spelt) as number[];
}

/** The constant that it surely is. */
export function onlyConstant(value: Value): Constant | undefined {
  const first = value[0];
  if (first?.kind !== 'constant') return undefined;
  return value.every((atom) => atom.kind === 'constant' && atom.value === first.value) ? first : undefined;
}

/** What it is where it is set at all. */
export const definedPart = (value: Value): Value => value.filter((atom) => !isNullish(atom) && atom !== LATER[0]);

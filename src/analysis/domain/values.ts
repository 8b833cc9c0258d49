import { grown, perObject } from '../../util/memo.js';
import { LIMITS, width, workDone } from '../limits.js';
import type { Atom, Closure, Constant, Native, ObjectValue, Primitive, Taint, Unknown, Value } from '../types.js';

export const NOTHING: Value = [];
export const UNKNOWN: Value = [{ kind: 'unknown', sort: 'any' }];
export const PRIMITIVE: Value = [{ kind: 'unknown', sort: 'primitive' }];
export const SETTING: Value = [{ kind: 'unknown', sort: 'setting', byDefault: { value: undefined } }];
export const LATER: Value = [{ kind: 'unknown', sort: 'later' }];
export const UNDEFINED: Value = [{ kind: 'constant', value: undefined }];
export const NULL: Value = [{ kind: 'constant', value: null }];
export const TRUE: Value = [{ kind: 'constant', value: true }];
export const FALSE: Value = [{ kind: 'constant', value: false }];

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
const MAX_PEERS = 40;

/** What a record holds that could tell it from another made by the same code: its code, and the kinds of its data. */
function essenceOf(object: ObjectValue, depth = 0): string {
  let essence = '';
  const note = (value: Value): void => {
    for (const atom of value) {
      if (isTaint(atom) || atom.kind === 'text') {
        for (const data of isTaint(atom) ? [atom] : atom.data) essence += `${data.subject}${data.sanitized ? '' : '!'}`;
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
  const peers = value.filter((atom): atom is ObjectValue => atom.kind === 'object' && atom.node === object.node);
  if (peers.length < 3 || peers.length >= MAX_PEERS) return peers.length >= MAX_PEERS;
  const essence = essenceOf(object);
  return essence === '' || peers.some((peer) => essenceOf(peer) === essence);
}

/** 2 where a value may define a tool, by a function or a name. 1 where it holds a taint or an instance. */
function weightOf(value: Value, depth: number): number {
  let weight = 0;
  for (const atom of value.slice(0, FEW)) {
    if (isFunction(atom) || atom.kind === 'guess') return 2;
    if (isTaint(atom) || (atom.kind === 'text' && atom.data.length > 0) || (atom.kind === 'library' && atom.known))
      weight = 1;
    if (atom.kind !== 'object') continue;
    const name = (atom.properties.get('name') ?? atom.properties.get('uri'))?.value;
    if (atom.shape === 'class' || atom.shape === 'module' || (name?.length === 1 && isString(name[0]!))) return 2;
    if (isInstance(atom)) weight = 1;
    if (depth === 0 || (isInstance(atom) && depth < 2)) continue;
    for (const item of atom.items.slice(0, FEW)) weight = Math.max(weight, weightOf(item, depth - 1));
    for (const cell of atom.properties.values()) weight = Math.max(weight, weightOf(cell.value, depth - 1));
    if (weight === 2) break;
  }
  return weight;
}

/** Whether a taint lies deeper in it, as in the text of a result's content. */
function holdsTaint(value: Value, depth: number): boolean {
  return value.slice(0, FEW).some((atom) => {
    if (atom.kind !== 'object') return isTaint(atom) || (atom.kind === 'text' && atom.data.length > 0);
    if (depth === 0 || atom.shared || isInstance(atom)) return false;
    const inner = [...atom.items.slice(0, FEW), ...Array.from(atom.properties.values(), (cell) => cell.value)];
    return inner.some((one) => holdsTaint(one, depth - 1));
  });
}

const weightOfObject = perObject((object: ObjectValue) => weightOf([object], 2) || Number(holdsTaint([object], 4)));

/** Whether a wide value can do without an object. Each of its members would be as wide again, and so would theirs. */
function isSurplus(value: Value, object: ObjectValue): boolean {
  const weight = weightOfObject(object);
  if (weight !== 1) return weight === 0;
  return value.filter((atom) => atom.kind === 'object' && atom.node === object.node).length >= width.peers;
}

/** Either value. Returns `a` itself where `b` adds nothing. */
export function union(a: Value, b: Value): Value {
  if (a === b || b.length === 0) return a;
  if (a.length === 0) return b;
  let result = a;
  for (let index = 0; index < b.length; index++) {
    let atom = b[index]!;
    const size = result.length;
    workDone.comparisons += size;
    if (size >= width.alternatives && (size >= LIMITS.references || !isReference(atom))) {
      if (!isTaint(atom) || size >= width.alternatives * 2) atom = UNKNOWN[0]!;
    } else if (size >= width.records && atom.kind === 'object' && !result.includes(atom) && isSurplus(result, atom))
      atom = UNKNOWN[0]!;
    if (includes(result, atom) || (size >= FEW && isRepetitive(result, atom))) continue;
    result = grown((result === a && size > 1 ? a.slice() : result) as Atom[], atom);
  }
  return result;
}

export function unionOf<T>(list: Iterable<T>, valueOf: (item: T) => Value): Value {
  let result = NOTHING;
  if (!Array.isArray(list)) for (const item of list) result = union(result, valueOf(item));
  else for (let index = 0; index < list.length; index++) result = union(result, valueOf(list[index] as T));
  return result;
}

export const merge = (values: Iterable<Value>): Value => unionOf(values, (value) => value);

export const isTaint = (atom: Atom): atom is Taint => atom.kind === 'input' || atom.kind === 'size';

export const isReference = (atom: Atom): atom is ObjectValue | Closure | Native =>
  atom.kind === 'object' || atom.kind === 'function' || atom.kind === 'native';

export const isUnknown = (atom: Atom, sort: Unknown['sort']): boolean => atom.kind === 'unknown' && atom.sort === sort;

export const isUnknownPrimitive = (atom: Atom): boolean => atom.kind === 'unknown' && atom.sort !== 'any';

export function mayBeUnknown(value: Value, sort: Unknown['sort']): boolean {
  for (let index = 0; index < value.length; index++) if (isUnknown(value[index]!, sort)) return true;
  return false;
}

/** Whether it is this constant, and says nothing of the guards under which it was chosen. */
export function isExactly(value: Value, wanted: Primitive): boolean {
  const only = value.length === 1 ? value[0] : undefined;
  return only?.kind === 'constant' && only.value === wanted && !only.under;
}

export const isFunction = (atom: Atom): atom is Closure | Native => atom.kind === 'function' || atom.kind === 'native';

export const isString = (atom: Atom): boolean =>
  atom.kind === 'text' || (atom.kind === 'constant' && typeof atom.value === 'string');

export const isStringOrUrl = (atom: Atom): boolean => atom.kind === 'url' || isString(atom);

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
export const definedPart = (value: Value): Value => (value.every(isDefined) ? value : value.filter(isDefined));

const isDefined = (atom: Atom): boolean => !isNullish(atom) && !isUnknown(atom, 'later');

/** An instance of one of the project's classes, or a class that extends another. */
export const isInstance = (atom: Atom): boolean => atom.kind === 'object' && atom.inherits.length > 0;

/** It comes from an import that does not resolve. */
export const isMissing = (atom: Atom): atom is Unknown => atom.kind === 'unknown' && atom.missing !== undefined;

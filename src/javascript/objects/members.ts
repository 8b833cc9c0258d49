import { holdsCode } from '../../analysis/domain/code.js';
import { lengthByDefault } from '../../analysis/domain/defaults.js';
import { itemsOf, settled } from '../../analysis/domain/objects.js';
import {
  atomsOf,
  constant,
  definedPart,
  isExactly,
  isFunction,
  isInstance,
  isMissing,
  isNullish,
  isUnknown,
  isUnknownPrimitive,
  LATER,
  mayBeUnknown,
  merge,
  NOTHING,
  numbersOf,
  PRIMITIVE,
  stringsOf,
  UNDEFINED,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { COMPARISONS_PER, workDone } from '../../analysis/limits.js';
import { isSelector, noteToolNames } from '../../analysis/operations/comparisons.js';
import { lengthOfText, listMember, memberOfSized, ownTaints, urlMember } from '../../analysis/operations/data.js';
import { inputMember } from '../../analysis/schemas/validated.js';
import { newObject, noteRead } from '../../analysis/state/heap.js';
import { inputsIn, tagged, withGuards } from '../../analysis/taint/taints.js';
import type { Atom, Cell, Closure, ObjectValue, Place, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { findInBody, literalName } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { perObject } from '../../util/memo.js';
import { libraryElement, libraryMember } from '../libraries/values.js';
import type { Machine } from '../machine.js';
import { memberOfInput } from './data-members.js';
import { notePick } from './keyed.js';
import { findMethod, methodsFitting, ownMethodNames, patchedPrototype } from './methods.js';
import { annotate, readVariable } from './variables.js';

const isGetter = (atom: Atom): boolean => atom.kind === 'function' && nodeOf(atom).kind === ts.SyntaxKind.GetAccessor;

export function throughGetters(machine: Machine, value: Value, self: Value, node: TS.Node): Value {
  if (!value.some(isGetter)) return value;
  return unionOf(value, (atom) => (isGetter(atom) ? machine.call([atom], self, [], { node, via: 'direct' }) : [atom]));
}

export function patchedMember(
  machine: Machine,
  prototype: ObjectValue,
  self: Value,
  name: string,
  node: TS.Node,
): Value {
  if (!machine.request) machine.memory.tasks.noteRead([prototype]);
  const getter = prototype.traps?.get(`get ${name}`);
  if (getter) return machine.call(getter, self, [], { node, via: 'direct' });
  return objectMember(machine, prototype, name, node);
}

function inherited(machine: Machine, object: ObjectValue, name: string, node: TS.Node): Value {
  if (object.shape === 'class') {
    if (name === 'name') return constant((object.node as TS.ClassDeclaration).name?.text ?? '');
    if (name === 'prototype') return object.definition ? [object.definition.prototype] : UNKNOWN;
    if (object.inherits.length > 0) return machine.member(object.inherits, name, node);
  } else if (object.inherits.length > 0) {
    const prototype = patchedPrototype(object.inherits, name);
    if (prototype) {
      const value = patchedMember(machine, prototype, [object], name, node);
      // A default gives way to whatever was copied into the instance.
      return object.fallback.length > 0 && !holdsCode(value, 0)
        ? union(value, openMember(machine, object, name, node))
        : value;
    }
    const method = findMethod(object.inherits, name);
    if (method) return [method];
    if (name === 'constructor') return object.inherits;
  }
  return openMember(machine, object, name, node);
}

function openMember(machine: Machine, object: ObjectValue, name: string, node: TS.Node): Value {
  const { fallback } = object;
  const { searching } = machine.memory;
  // Modules may re-export each other in a ring.
  if (fallback.length === 0 || searching.has(object)) return UNDEFINED;
  searching.add(object);
  const found = unionOf(fallback, (atom) => (isUnknown(atom, 'later') ? LATER : machine.member([atom], name, node)));
  searching.delete(object);
  // The members of an input that this request stored are its own too.
  const stored = object.shared ? machine.request?.stored : undefined;
  if (stored?.size && fallback.some((atom) => stored.has(atom))) for (const atom of found) stored.add(atom);
  if (object.shape !== 'module') return found;
  // A name comes from one `export *`, and from a library's only if the project has none.
  const exported = found.filter((atom) => !isNullish(atom));
  const own = unionOf(atomsOf(fallback, 'object'), (inner) =>
    inner.properties.has(name) ? machine.member([inner], name, node) : NOTHING,
  );
  return own.length > 0 ? own : exported.length > 0 ? exported : UNDEFINED;
}

const isFlagLike = (value: Value): boolean =>
  value.every((atom) => atom.kind === 'constant' && (typeof atom.value !== 'string' || atom.value === ''));

const isNameOrCode = (value: Value): boolean =>
  value.every(
    (atom) => isFunction(atom) || (atom.kind === 'constant' && typeof atom.value === 'string' && atom.value !== ''),
  );

/** What was copied key by key from the input is found again under its own name. */
function unkeyed(machine: Machine, others: Value, name: string, node: TS.Node): Value {
  return others.map((atom) =>
    atom.kind === 'input' && atom.parent && atom.path.at(-1) === '*' && atom.tags.length === 0
      ? inputMember(machine, atom.parent, name, node)
      : atom,
  );
}

const makesCalls = perObject((fn: TS.Node) => findInBody(fn, ts.isCallOrNewExpression) !== undefined);

/** A getter that only hands a value on, as a compiled export's does, need not run again in each request. */
const doesWork = (atom: Atom): boolean => atom.kind === 'function' && makesCalls(nodeOf(atom));

/** What a getter or a proxy's trap gives. Undefined where the object has none for this key. */
function trapped(machine: Machine, object: ObjectValue, name: string | undefined, node: TS.Node): Value | undefined {
  const defined = machine.request && name !== undefined ? object.traps?.get(`get ${name}`) : undefined;
  const [getter, trap] = [defined?.some(doesWork) ? defined : undefined, object.traps?.get('get')];
  const args = getter ? [] : [name === undefined ? PRIMITIVE : constant(name)];
  return (getter ?? trap) && machine.call(getter ?? trap!, [object], args, { node, via: 'direct' });
}

function objectMember(machine: Machine, object: ObjectValue, name: string, node: TS.Node): Value {
  workDone.comparisons += COMPARISONS_PER.property;
  const computed = object.traps && trapped(machine, object, name, node);
  if (computed) return computed;
  const isCollection = object.shape === 'array' || object.shape === 'set' || object.shape === 'map';
  const mayChange = isCollection || machine.memory.assignedProperties.has(name);
  const cell: Cell | undefined = object.shape === 'map' ? undefined : object.properties.get(name);
  if (object.shape === 'module' && cell) return readVariable(machine, cell);
  if (object.shared && (mayChange || !cell)) noteRead(machine, object.others);

  let value = cell
    ? settled(cell)
    : ((isCollection ? listMember(object, name) : undefined) ?? inherited(machine, object, name, node));
  if (!cell && !isCollection && object.others.value.length > 0 && !holdsCode(value, 0)) {
    value = union(value, unkeyed(machine, object.others.value, name, node));
  }
  value = throughGetters(machine, value, [object], node);
  if (mayChange && (object.shared ? !isNameOrCode(value) : isFlagLike(value))) value = union(value, LATER);
  if (object.shared) value = ownTaints(machine, value);
  // A field that nothing is seen to assign is filled in from outside, by a decorator or a container.
  if (cell?.type)
    value = annotate(machine, isExactly(value, undefined) && !mayChange ? union(value, LATER) : value, cell.type);
  return value;
}

export function staticsOf(machine: Machine, closure: Closure): ObjectValue {
  if (!closure.statics) {
    const statics = (closure.statics = newObject(machine, 'plain', closure.node));
    statics.properties.set('prototype', { value: [newObject(machine, 'plain', closure.node)] });
  }
  return closure.statics;
}

function atomMember(machine: Machine, atom: Atom, name: string, node: TS.Node): Value {
  switch (atom.kind) {
    case 'object':
      return objectMember(machine, atom, name, node);
    case 'library':
      return libraryMember(machine, atom, name, node);
    case 'input':
      return memberOfInput(machine, atom, name, node);
    case 'size':
      return memberOfSized(atom, name);
    case 'text':
      return name === 'length' ? lengthOfText(atom) : PRIMITIVE;
    case 'url':
      return urlMember(machine, atom, name);
    case 'function':
      if (name === 'name') return constant(literalName(nodeOf(atom).name) ?? '');
      return name === 'length' ? PRIMITIVE : objectMember(machine, staticsOf(machine, atom), name, node);
    case 'typed':
      return machine.member(machine.expand(atom), name, node);
    case 'guess':
      return [{ ...atom, path: [...atom.path, name] }];
    case 'constant':
      if (isNullish(atom)) return ts.isOptionalChain(node) ? [atom] : NOTHING;
      return name === 'length' && typeof atom.value === 'string' ? constant(atom.value.length) : PRIMITIVE;
    case 'guard':
      return name === 'index' || name === 'length' ? PRIMITIVE : (atom.groups ?? NOTHING);
    default:
      return isUnknownPrimitive(atom) || isMissing(atom) ? [atom] : UNKNOWN;
  }
}

export function member(machine: Machine, value: Value, name: string, node: TS.Node): Value {
  let result = NOTHING;
  for (let index = 0; index < value.length; index++)
    result = union(result, atomMember(machine, value[index]!, name, node));
  if (!machine.request) machine.memory.tasks.noteRead(result);
  if (name === 'length' || name === 'size') result = lengthByDefault(value) ?? result;
  // A definition that may yet be replaced still has its name.
  if (name === 'name' && mayBeUnknown(value, 'later') && stringsOf(result).some(Boolean))
    result = result.filter((atom) => !isUnknown(atom, 'later'));
  return result.length > 0 ? withGuards(result, machine.frame.guards) : UNKNOWN;
}

/** The names of an object's own properties, with those that a module re-exports. */
export function keysOf(object: ObjectValue, seen = new Set<ObjectValue>()): string[] {
  seen.add(object);
  const keys = [...object.properties.keys()].filter((name) => name !== '__esModule' && !ITERATORS.includes(name));
  if (object.shape !== 'module') return keys;
  const starred = atomsOf(object.fallback, 'object').flatMap((inner) => (seen.has(inner) ? [] : keysOf(inner, seen)));
  return [...new Set([...keys, ...starred.filter((name) => name !== 'default')])];
}

const holdsInput = (atom: Atom): boolean => atom.kind !== 'object' && inputsIn([atom]).length > 0;

/** Whatever any key or position may give. */
export function anyMember(machine: Machine, value: Value, node: TS.Node): Value {
  const result = unionOf(value, (atom) => {
    if (atom.kind === 'object') {
      if (atom.traps?.has('get')) return trapped(machine, atom, undefined, node)!;
      if (atom.shared) noteRead(machine, atom.others);
      const named = unionOf(keysOf(atom), (name) => objectMember(machine, atom, name, node));
      const open = atom.fallback.filter((inner) => inner.kind !== 'object' && !isUnknown(inner, 'later'));
      const methods = atom.inherits.length > 0 || open.length > 0 ? anyMember(machine, open, node) : NOTHING;
      const held = ownTaints(machine, union(union(named, itemsOf(atom)), methods));
      // A list that this request made holds no other request's input.
      return atom.shared || atom.shape !== 'array' ? held : union(held, itemsOf(atom).filter(holdsInput));
    }
    if (atom.kind === 'input') return memberOfInput(machine, atom, '*', node);
    if (atom.kind === 'size') return [tagged(atom, 'item')];
    if (atom.kind === 'library') return libraryElement(machine, atom);
    if (atom.kind === 'typed') return anyMember(machine, machine.expand(atom), node);
    if (atom.kind === 'guess') return [{ ...atom, path: [...atom.path, '*'] }];
    if (atom.kind === 'text')
      return union(
        PRIMITIVE,
        atom.data.map((data) => tagged(data, 'item')),
      );
    return isNullish(atom) || atom.kind === 'guard'
      ? NOTHING
      : atom.kind === 'constant' || isUnknownPrimitive(atom)
        ? PRIMITIVE
        : UNKNOWN;
  });
  return result.length > 0 ? withGuards(result, machine.frame.guards) : UNKNOWN;
}

/** The methods that make an object iterable are kept under the names of their symbols. */
export const ITERATORS = ['Symbol.iterator', 'Symbol.asyncIterator'];

/** The property names that a key surely is one of. */
export function namesOf(key: Value): string[] | undefined {
  if (key.length === 1 && key[0]!.kind === 'constant' && !isNullish(key[0])) return [String(key[0].value)];
  const iterator = key.length === 1 && key[0]!.kind === 'library' && ITERATORS.includes(key[0].path) && key[0].path;
  if (iterator) return [iterator];
  const known = definedPart(key);
  if (known.length === 0 || known.some((atom) => atom.kind !== 'constant')) return undefined;
  const isCounter = mayBeUnknown(key, 'later') && numbersOf(known).length > 0;
  return isCounter ? undefined : atomsOf(known, 'constant').map((atom) => String(atom.value));
}

function cellPlace(table: ObjectValue, name: string, value: Value): Place | undefined {
  const node = nodeOf(table);
  const written = ts.isObjectLiteralExpression(node) ? node.properties : [];
  return (
    written.find((property) => literalName(property.name) === name) ??
    value.find((atom) => atom.kind === 'function' || atom.kind === 'object')?.node
  );
}

/** Offers a table's keys as tool names, and gives what it holds under keys that are not known. */
export function lookUpSelector(machine: Machine, table: ObjectValue, node: TS.Node): Value {
  if (table.shared) noteRead(machine, table.others);
  for (const name of keysOf(table)) {
    const entry = table.properties.get(name);
    const value = entry ? settled(entry) : NOTHING;
    const place = cellPlace(table, name, value) ?? node;
    noteToolNames(machine, [name], place, { decisive: holdsCode(value) || value.some(isInstance) });
  }
  for (const cls of atomsOf(table.inherits, 'object'))
    noteToolNames(machine, ownMethodNames(cls), node, { decisive: false });
  const open = table.fallback.filter((atom) => atom.kind !== 'object' && !isUnknown(atom, 'later'));
  const unknownKeys = union(table.others.value, open.length > 0 ? anyMember(machine, open, node) : NOTHING);
  return union(union(unknownKeys, UNDEFINED), LATER);
}

/** `value[key]`. */
export function computedMember(machine: Machine, value: Value, key: Value, node: TS.Node): Value {
  const names = namesOf(key);
  if (names) {
    const found = unionOf(names, (name) => member(machine, value, name, node));
    notePick(machine, key, found);
    return found;
  }
  if (!isSelector(key)) return merge([anyMember(machine, value, node), methodsFitting(machine, value, key), LATER]);
  return unionOf(value, (atom) =>
    atom.kind === 'object' ? lookUpSelector(machine, atom, node) : anyMember(machine, [atom], node),
  );
}

import { noteUse } from '../../analysis/calls/insensitive.js';
import { sizeOf } from '../../analysis/domain/objects.js';
import { onlyString } from '../../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  definedPart,
  FALSE,
  LATER,
  NOTHING,
  PRIMITIVE,
  TRUE,
  UNDEFINED,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { isSelector, siftedBy } from '../../analysis/operations/comparisons.js';
import { allowsMember, hasFixedKeys } from '../../analysis/schemas/shapes.js';
import { asKey } from '../../analysis/schemas/validated.js';
import { alter, newArray, newObject, noteMutation, opened, store } from '../../analysis/state/heap.js';
import { equalityTest } from '../../analysis/taint/guards.js';
import { EXACT } from '../../analysis/taint/sanitizers.js';
import { sanitized, taintsIn } from '../../analysis/taint/taints.js';
import type { Atom, InputTaint, ObjectValue, OwnObject, Value } from '../../analysis/types.js';
import type { TS } from '../../project/typescript.js';
import { choiceTest } from '../interpreter/comparisons.js';
import type { Machine } from '../machine.js';
import { isCopyOfInput, setMember, setProperty, setterOf } from '../objects/assignment.js';
import { elementsOf, pairOf } from '../objects/iteration.js';
import { anyMember, keysOf, lookUpSelector, namesOf, staticsOf } from '../objects/members.js';
import { findMethod, patchedPrototype, writtenNamesOf } from '../objects/methods.js';
import { alike, type BuiltinCall, type Builtins } from './builtin.js';

/** A value whose properties cannot be listed. */
const isOpen = (atom: Atom): boolean =>
  atom.kind === 'unknown' ? atom.sort === 'any' : ['input', 'size', 'library', 'typed', 'guess'].includes(atom.kind);

/** What a copy of the input puts over a property. */
const sentAs = (machine: Machine, input: InputTaint, name: string, node: TS.Node): Value =>
  allowsMember(input, name) ? machine.member([input], name, node) : NOTHING;

/** `{ ...source }` into an object that is being built. */
export function spreadInto(machine: Machine, into: ObjectValue, source: Value, node: TS.Node): void {
  const objects = atomsOf(source, 'object');
  const isSure = source.length === 1;
  const target = opened(machine, into);
  for (const input of atomsOf(source, 'input')) {
    for (const [name, cell] of target.properties) cell.value = union(cell.value, sentAs(machine, input, name, node));
  }
  for (const object of objects) {
    for (const name of keysOf(object)) {
      const value = machine.member([object], name, node);
      const before = target.properties.get(name)?.value ?? UNDEFINED;
      const isAlwaysSet = isSure && (definedPart(value).length === value.length || !target.properties.has(name));
      target.properties.set(name, { value: isAlwaysSet ? value : union(before, value) });
    }
    target.others.value = union(target.others.value, object.others.value);
    if (object.shape !== 'module') target.fallback = union(target.fallback, object.fallback);
  }
  target.fallback = union(target.fallback, source.filter(isOpen));
}

/** Any key of an open value. The caller chooses those of an input: freely, or among the names in its schema. */
function anyKey(machine: Machine, atom: Atom, node: TS.Node): Value {
  if (atom.kind !== 'input') return PRIMITIVE;
  const known = hasFixedKeys(atom) ? { sanitizers: EXACT, limit: 0 } : undefined;
  return anyMember(machine, [atom], node).map((it) =>
    it.kind === 'input' && it.path.at(-1) === '*' ? sanitized(asKey(it), known) : it,
  );
}

/** Each key with its value. Whatever has no known key comes last. */
export function pairsOf(machine: Machine, value: Value, node: TS.Node): [key: Value, value: Value][] {
  return value.flatMap((atom): [Value, Value][] => {
    if (atom.kind === 'typed') return pairsOf(machine, machine.expand(atom), node);
    if (atom.kind !== 'object')
      return isOpen(atom) ? [[anyKey(machine, atom, node), anyMember(machine, [atom], node)]] : [];
    if (atom.shape === 'array') return elementsOf(machine, [atom], node).map((item) => [PRIMITIVE, item]);
    const named = keysOf(atom).map((name): [Value, Value] => [constant(name), machine.member([atom], name, node)]);
    const open =
      atom.inherits.length === 0
        ? pairsOf(
            machine,
            atom.fallback.filter(
              (inner) =>
                isOpen(inner) || (atom.shape !== 'module' && inner.kind === 'object' && inner.shape === 'module'),
            ),
            node,
          )
        : [];
    return [...named, ...open, ...atom.others.value.map((other): [Value, Value] => [PRIMITIVE, [other]])];
  });
}

function listOf(machine: Machine, value: Value, node: TS.Node, pick: (pair: [Value, Value]) => Value): Value {
  const list = newArray(machine, node, pairsOf(machine, value, node).map(pick));
  list.sizedBy = sizeOf(value);
  return [list];
}

export const ownKeys = (machine: Machine, value: Value, node: TS.Node): Value =>
  listOf(machine, value, node, ([key]) => key);

/** `key in owner`, or `map.has(key)`. */
export function hasKey(machine: Machine, owner: Value, key: Value, node: TS.Node): Value {
  if (isSelector(key)) {
    for (const table of atomsOf(owner, 'object')) lookUpSelector(machine, table, node);
    return PRIMITIVE;
  }
  const name = onlyString(key);
  if (name === undefined) {
    if (taintsIn(key).length === 0 || taintsIn(owner).length > 0) return PRIMITIVE;
    const keys = atomsOf(owner, 'object').flatMap((table) => keysOf(table));
    return equalityTest(key, siftedBy(machine, keys));
  }
  return unionOf(owner, (atom) => {
    const isSent = atom.kind === 'input' || (atom.kind === 'object' && isCopyOfInput(atom));
    const presence =
      isSent && machine.catalog.choices.has(name) && choiceTest(machine, machine.member([atom], name, node));
    if (presence) return presence;
    if (atom.kind !== 'object' || (atom.shape !== 'map' && machine.memory.assignedProperties.has(name)))
      return PRIMITIVE;
    if (atom.properties.has(name) || (findMethod(atom.inherits, name) ?? patchedPrototype(atom.inherits, name)))
      return TRUE;
    const isClosed = atom.properties.size > 0 && atom.others.value.length === 0 && atom.fallback.length === 0;
    return isClosed ? FALSE : PRIMITIVE;
  });
}

function assign({ machine, args: [target = UNKNOWN, ...sources], node }: BuiltinCall): Value {
  noteUse(machine, target);
  for (const atom of target) {
    const object = atom.kind === 'function' ? staticsOf(machine, atom) : atom;
    if (object.kind === 'library') {
      for (const { properties } of atomsOf(sources.flat(), 'object'))
        for (const [name, { value }] of properties) setMember(machine, [object], name, value, node);
    }
    if (object.kind !== 'object') continue;
    for (const source of sources) {
      const copy = newObject(machine, 'plain', node);
      spreadInto(machine, copy, source, node);
      for (const [name, { value }] of copy.properties) {
        if (setterOf(object, name) ?? object.traps?.get('set')?.length) setMember(machine, [object], name, value, node);
        else setProperty(machine, object, name, value, { certain: source.length === 1 });
      }
      if (copy.others.value.length > 0) store(machine, object, object.others, copy.others.value);
      if (copy.fallback.length === 0) continue;
      // Any property may have been overwritten.
      noteMutation(machine, object);
      const inputs = object.shared ? [] : atomsOf(copy.fallback, 'input');
      for (const [name, cell] of object.properties) {
        const sent = copy.properties.has(name) ? NOTHING : unionOf(inputs, (it) => sentAs(machine, it, name, node));
        store(machine, object, cell, union(LATER, sent));
      }
      const open = object.shared && machine.request ? UNKNOWN : copy.fallback;
      alter(machine, object, 'fallback', union(object.fallback, open));
    }
  }
  return target;
}

/** An object or a map made of `[key, value]` pairs. */
export function fromPairs(machine: Machine, shape: 'plain' | 'map', pairs: Value, node: TS.Node): Value {
  const table = newObject(machine, shape, node);
  for (const pair of elementsOf(machine, pairs, node)) {
    for (const atom of pair) {
      const [key, value] = [machine.member([atom], '0', node), machine.member([atom], '1', node)];
      const names = namesOf(key);
      for (const name of names ?? [])
        table.properties.set(name, { value: union(table.properties.get(name)?.value ?? [], value) });
      if (!names) table.others.value = union(table.others.value, value);
    }
  }
  return [table];
}

const first = ({ args: [value = UNKNOWN] }: BuiltinCall): Value => value;

export const OBJECT_BUILTINS: Builtins = {
  ...alike('Object Object.freeze Object.seal Object.preventExtensions Object.setPrototypeOf structuredClone', first),
  'Object.keys': (call) => ownKeys(call.machine, first(call), call.node),
  ...alike('Object.getOwnPropertyNames Reflect.ownKeys', (call: BuiltinCall) => {
    const { machine, node } = call;
    const [keys] = ownKeys(machine, first(call), node) as [OwnObject];
    // A request takes all names in one turn of a loop, which would bind every method under every name.
    if (machine.request && !machine.request.lists) return [keys];
    for (const name of atomsOf(first(call), 'object').flatMap(writtenNamesOf)) keys.items.push(constant(name));
    return [keys];
  }),
  'Object.values': (call) => listOf(call.machine, first(call), call.node, ([, value]) => value),
  'Object.entries': (call) =>
    listOf(call.machine, first(call), call.node, ([key, value]) => pairOf(call.machine, call.node, key, value)),
  'Object.fromEntries': (call) => fromPairs(call.machine, 'plain', first(call), call.node),
  'Object.assign': assign,
  'Object.create': (call) => [{ ...newObject(call.machine, 'plain', call.node), fallback: definedPart(first(call)) }],
  ...alike('Object.hasOwn Reflect.has Object.prototype.hasOwnProperty.call', (call: BuiltinCall) =>
    hasKey(call.machine, first(call), call.args[1] ?? UNKNOWN, call.node),
  ),
};

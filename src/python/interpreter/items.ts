// `value[key]`, slices, and what iterating gives.

import { isProbe } from '../../analysis/calls/insensitive.js';
import { holdsCode } from '../../analysis/domain/code.js';
import { onlyString } from '../../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  isInstance,
  isNullish,
  isReference,
  isUnknown,
  LATER,
  merge,
  NOTHING,
  NULL,
  numbersOf,
  onlyConstant,
  PRIMITIVE,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { LIMITS } from '../../analysis/limits.js';
import { isSelector, noteToolNames } from '../../analysis/operations/comparisons.js';
import { cutTo, unitsKept } from '../../analysis/operations/cuts.js';
import { memberOfSized, ownTaints, someRecords } from '../../analysis/operations/data.js';
import { inputMember } from '../../analysis/schemas/validated.js';
import { alter, newArray, noteRead, store } from '../../analysis/state/heap.js';
import { hasTag, inputsIn, tagged, withGuards } from '../../analysis/taint/taints.js';
import type { Atom, Constant, InputTaint, ObjectValue, Place, Value } from '../../analysis/types.js';
import { PYTHON } from '../language/index.js';
import { libraryElement, libraryItem } from '../libraries/values.js';
import { type Machine } from '../machine.js';
import { callSpecial, membersOfEnum, roleOf } from './lineage.js';
import { asFound, isCollection, setProperty } from './objects.js';

const MAX_INPUT_DEPTH = 6;

/** The keys that a value surely is one of. */
export function keysIn(key: Value): string[] | undefined {
  const isKnown = key.length > 0 && key.every((atom) => atom.kind === 'constant');
  return isKnown ? atomsOf(key, 'constant').map(({ value }) => String(value)) : undefined;
}

/** Whether an input is still what the caller sent, and so has items of its own. */
const isStructured = ({ tags, path }: InputTaint): boolean =>
  path.length < MAX_INPUT_DEPTH &&
  tags.every((tag) => tag === 'parsed' || (tag === 'converted' && tags.includes('parsed')));

function itemOfInput(machine: Machine, input: InputTaint, key: string | undefined, node: Place): Value {
  if (!isStructured(input)) return [tagged(input, 'picked')];
  const isPosition = key === undefined || /^-?\d+$/.test(key);
  return [inputMember(machine, input, isPosition ? '*' : key, node)];
}

/** Whatever a dictionary holds, or a list. */
export function valuesIn(machine: Machine, object: ObjectValue, node: Place): Value[] {
  const open = object.fallback.filter((atom) => !isUnknown(atom, 'later'));
  const all = [
    ...Array.from(object.properties.values(), ({ value }) => value),
    ...object.items,
    ...(object.others.value.length > 0 ? [object.others.value] : []),
    ...(open.length > 0 ? [itemAt(machine, open, UNKNOWN, node)] : []),
  ];
  if (object.shared) noteRead(machine, object.others);
  return all.map((value) => (object.shared ? ownTaints(machine, value) : object.capped ? someRecords(value) : value));
}

/** Offers a table's keys as the names of tools. */
export function noteKeys(machine: Machine, table: ObjectValue, node: Place): void {
  for (const [name, { value }] of table.properties) {
    const place =
      PYTHON.propertyOf(table, name) ?? value.find(isReference as (atom: Atom) => atom is ObjectValue)?.node ?? node;
    noteToolNames(machine, [name], place, { decisive: holdsCode(value) || value.some(isInstance) });
  }
}

/** What a dictionary has under a key. Empty where it surely has nothing there. */
export function entryOf(machine: Machine, table: ObjectValue, key: Value, node: Place): Value {
  const names = keysIn(key);
  const open = table.fallback.length > 0 ? itemAt(machine, table.fallback, key, node) : NOTHING;
  if (isSelector(key)) noteKeys(machine, table, node);
  else if (!names) return merge([...valuesIn(machine, table, node), table.shared ? LATER : NOTHING]);
  const found = unionOf(names ?? [], (name) => table.properties.get(name)?.value ?? NOTHING);
  const isFiled = found.length > 0 && (holdsCode(found, 1) || found.some(isInstance));
  const unfiled = isFiled ? NOTHING : union(table.others.value, found.length > 0 ? NOTHING : open);
  const value = union(found, unfiled);
  return asFound(machine, table, value.length === 0 && table.shared ? LATER : value, { mayChange: !isFiled });
}

function itemOfList(machine: Machine, list: ObjectValue, key: Value, node: Place): Value {
  const [index] = key.length === 1 ? numbersOf(key) : [];
  if (list.exact && index !== undefined)
    return asFound(machine, list, list.items.at(index) ?? UNKNOWN, { mayChange: false });
  // One line or row out of many is not the bulk of them.
  const items = merge(valuesIn(machine, list, node)).filter((atom) => atom.kind !== 'size' || !hasTag(atom, 'item'));
  return union(items, items.length > 0 ? LATER : UNKNOWN);
}

function itemOf(machine: Machine, atom: Atom, key: Value, node: Place): Value {
  const names = keysIn(key);
  switch (atom.kind) {
    case 'input':
      return unionOf(names ?? [undefined], (name) => itemOfInput(machine, atom, name, node));
    case 'size':
      return names?.some((name) => !/^-?\d+$/.test(name))
        ? unionOf(names, (name) => memberOfSized(atom, name))
        : UNKNOWN;
    case 'library':
      return libraryItem(machine, atom, names?.[0], node);
    case 'guard':
      return atom.groups?.length ? atom.groups : PRIMITIVE;
    case 'text':
      return union(
        PRIMITIVE,
        inputsIn([atom]).map((input) => tagged(input, 'picked')),
      );
    case 'object':
      if (atom.shape === 'class') return roleOf(atom) === 'enum' ? merge(membersOfEnum(atom)) : [atom];
      if (!isInstance(atom))
        return atom.shape === 'plain' ? entryOf(machine, atom, key, node) : itemOfList(machine, atom, key, node);
      return callSpecial(machine, atom, '__getitem__', [key], node) ?? UNKNOWN;
    case 'constant':
      return isNullish(atom) ? NOTHING : PRIMITIVE;
    default:
      return atom.kind === 'unknown' ? [atom] : UNKNOWN;
  }
}

export function itemAt(machine: Machine, value: Value, key: Value, node: Place): Value {
  const result = unionOf(value, (atom) => itemOf(machine, atom, key, node));
  return result.length > 0 ? withGuards(result, machine.frame.guards) : UNKNOWN;
}

/** Afterwards no item is sure to be there. */
export function noteRemoval(machine: Machine, owner: Value): void {
  for (const object of owner.filter(isCollection)) alter(machine, object, 'exact', false);
}

/** The objects that a dictionary has as keys, as it may have futures. */
const objectKeys = new WeakMap<ObjectValue, Value>();

export function setItem(machine: Machine, owner: Value, key: Value, value: Value): void {
  if (owner.some(isProbe)) machine.memory.usesArguments.add(machine.frame.summary);
  for (const object of owner.filter(isCollection)) {
    // A key that only some paths add, or an item that is replaced, is not sure.
    if (!object.shared || machine.request || object.shape !== 'plain') alter(machine, object, 'exact', false);
    const names = object.shape === 'plain' ? keysIn(key) : undefined;
    if (names) for (const name of names) setProperty(machine, object, name, value);
    else store(machine, object, object.others, value);
    if (!object.shared && key.some(isReference))
      objectKeys.set(object, union(objectKeys.get(object) ?? NOTHING, key.filter(isReference)));
  }
}

/** `value[start:end]`. */
export function sliced(
  machine: Machine,
  value: Value,
  bounds: readonly [start: Value, end: Value | undefined],
  node: Place,
): Value {
  // From a start that the caller gives, all the rest is kept.
  const isOffset = bounds[0].every((atom) => atom.kind === 'input' && !hasTag(atom, 'length'));
  const units = unitsKept(bounds[1] ? [bounds[0], bounds[1]] : [isOffset ? NULL : bounds[0]]);
  const [from, to] = bounds.map((bound) => (bound ? onlyConstant(bound) : NULL[0]) as Constant | undefined);
  const range = from && to && ([from.value ?? undefined, to.value ?? undefined] as [number?, number?]);
  return unionOf(value, (atom) => {
    if (atom.kind === 'constant' && typeof atom.value === 'string' && range)
      return constant(atom.value.slice(...range));
    if (atom.kind === 'library' || isNullish(atom)) return atom.kind === 'library' ? [atom] : NOTHING;
    if (atom.kind !== 'object') return isUnknown(atom, 'any') ? [atom] : cutTo(machine, [atom], units);
    const list = newArray(
      machine,
      node,
      range && atom.exact ? atom.items.slice(...range) : valuesIn(machine, atom, node),
      { exact: atom.exact && !!range },
    );
    list.capped = atom.capped || units < Infinity;
    list.sizedBy =
      units < Infinity ? inputsIn(bounds[1] ?? NOTHING).map((input) => tagged(input, 'ceiling')) : atom.sizedBy;
    return [list];
  });
}

function elementsIn(machine: Machine, atom: Atom, node: Place): readonly Value[] {
  if (isNullish(atom) || isUnknown(atom, 'later')) return [];
  if (atom.kind === 'size') return [[tagged(atom, 'item')]];
  if (atom.kind === 'library') return [libraryElement(machine, atom, node)];
  // Code goes through a string of symbols to look for each of them.
  const symbols = /^\W{2,32}$/.exec(onlyString([atom]) ?? '');
  if (symbols) return Array.from(symbols[0], constant);
  if (atom.kind !== 'object') return [itemOf(machine, atom, UNKNOWN, node)];
  if (atom.shape === 'class') return membersOfEnum(atom);
  if (isInstance(atom)) {
    const iterator =
      callSpecial(machine, atom, '__aiter__', [], node) ?? callSpecial(machine, atom, '__iter__', [], node) ?? UNKNOWN;
    return iterator.flatMap((it) => (isInstance(it) ? [UNKNOWN] : elementsIn(machine, it, node)));
  }
  return atom.shape === 'plain' ? entriesOf(machine, atom, node).map(([key]) => key) : valuesIn(machine, atom, node);
}

/** A dictionary's keys and values. Those whose key is not known come last. */
export function entriesOf(machine: Machine, table: ObjectValue, node: Place): [key: Value, value: Value][] {
  const keys = [...table.properties.keys()].map(constant);
  return valuesIn(machine, table, node).map((value, index) => [keys[index] ?? objectKeys.get(table) ?? UNKNOWN, value]);
}

/** What iterating over a value gives: one entry for each element that can be told apart. */
export const elementsOf = (machine: Machine, value: Value, node: Place): Value[] =>
  value.flatMap((atom) => elementsIn(machine, atom, node)).map((element) => withGuards(element, machine.frame.guards));

const FEW_TURNS = 6;

/** The turns of a loop to analyse. What may define a tool, or holds code, gets its own, and the other elements share one. */
export function turnsOver(machine: Machine, value: Value, node: Place): Value[] {
  const { frame, request } = machine;
  const elements = elementsOf(machine, value, node);
  const wantsNames = (request?.lists ?? true) && elements.length * frame.unrolled <= LIMITS.iterations;
  const isApart = (element: Value): boolean =>
    wantsNames ||
    holdsCode(element) ||
    element.some(
      (atom) => atom.kind === 'object' && (isInstance(atom) || atom.shape === 'module' || elements.length <= FEW_TURNS),
    );
  const plain = merge(elements.filter((element) => !isApart(element)));
  const turns = [...elements.filter(isApart), ...(plain.length > 0 ? [plain] : [])];
  frame.unrolled *= turns.length || 1;
  return turns.length > 0 ? turns : [UNKNOWN];
}

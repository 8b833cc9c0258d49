import { holdsCode } from '../../analysis/domain/code.js';
import { exactList, settled } from '../../analysis/domain/objects.js';
import { HOLE, onlyString } from '../../analysis/domain/text.js';
import {
  constant,
  isInstance,
  isNullish,
  isReference,
  isUnknown,
  merge,
  NOTHING,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { LIMITS, width } from '../../analysis/limits.js';
import { ownTaints, someRecords } from '../../analysis/operations/data.js';
import { newArray, noteRead } from '../../analysis/state/heap.js';
import { taintsIn, withGuards } from '../../analysis/taint/taints.js';
import type { Atom, ObjectValue, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { isOrdering } from '../../syntax/expressions.js';
import { findInBody } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { perObject } from '../../util/memo.js';
import type { Machine } from '../machine.js';
import { anyMember, ITERATORS } from './members.js';
import { findMethod } from './methods.js';

export const pairOf = (machine: Machine, node: TS.Node, key: Value, value: Value): Value => [
  newArray(machine, node, [key, value], { exact: true }),
];

/** A map's keys and values. Entries whose key is not known come last, as one. */
export function pairsOfMap(machine: Machine, map: ObjectValue): [key: Value, value: Value][] {
  if (map.shared) noteRead(machine, map.others);
  const pairs = [...map.properties].map(([name, cell]): [Value, Value] => [
    name.startsWith(HOLE) ? UNKNOWN : constant(name),
    settled(cell),
  ]);
  for (const atom of ownTaints(machine, map.others.value)) if (isReference(atom)) pairs.push([UNKNOWN, [atom]]);
  const rest = ownTaints(machine, map.others.value).filter((atom) => !isReference(atom));
  return rest.length > 0 ? [...pairs, [UNKNOWN, rest]] : pairs;
}

const iteratorOf = (object: ObjectValue): string | undefined =>
  ITERATORS.findLast((it) => object.properties.has(it) || findMethod(object.inherits, it));

export const isIterable = (atom: Atom): boolean =>
  atom.kind === 'object' && (atom.shape === 'set' || atom.shape === 'map' || iteratorOf(atom) !== undefined);

/** What an object of the project's gives through an iterator of its own. */
function iterated(machine: Machine, object: ObjectValue, node: TS.Node): readonly Value[] {
  const name = iteratorOf(object);
  if (name === undefined) return [UNKNOWN];
  return machine.callMethod([object], name, [], node).flatMap((iterator) => {
    // A type may stand for the object itself.
    if (iterator.kind === 'typed') return [];
    if (iterator.kind !== 'object' || iterator.shape !== 'plain') return elementsIn(machine, iterator, node);
    return [machine.member(machine.callMethod([iterator], 'next', [], node), 'value', node)];
  });
}

function elementsIn(machine: Machine, atom: Atom, node: TS.Node): readonly Value[] {
  if (isNullish(atom) || isUnknown(atom, 'later')) return [];
  if (atom.kind === 'typed') return elementsOf(machine, machine.expand(atom), node);
  if (atom.kind !== 'object') return [anyMember(machine, [atom], node)];
  if (atom.shape === 'map') return pairsOfMap(machine, atom).map(([key, item]) => pairOf(machine, node, key, item));
  if (atom.shape !== 'array' && atom.shape !== 'set') return iterated(machine, atom, node);
  if (atom.shared) noteRead(machine, atom.others);
  const all = atom.others.value.length > 0 ? [...atom.items, atom.others.value] : atom.items;
  const own = atom.shared ? all.map((item) => ownTaints(machine, item)) : all;
  return atom.capped ? own.map(someRecords) : own;
}

/** What iterating over a value gives: one entry for each element that can be told apart. */
export function elementsOf(machine: Machine, value: Value, node: TS.Node): Value[] {
  const elements: Value[] = [];
  for (const atom of value) elementsIn(machine, atom, node).forEach((element) => elements.push(element));
  return (value.length > 1 ? distinct(elements) : elements).map((element) => withGuards(element, machine.frame.guards));
}

/** After `list = list.filter(…)` a property may be either list. Their elements would double each time that it runs. */
function distinct(elements: readonly Value[]): Value[] {
  const seen = new Set<Atom | Value>();
  return elements.filter((element) => seen.size < seen.add(element.length === 1 ? element[0]! : element).size);
}

const MAX_ITERATIONS_ON_RECORDS = 6;

/** Whether it may define a tool or lead to one: it is code, a name, or a record or pair that has either. */
function isDefinition(value: Value, { wantsNames }: { wantsNames: boolean }, depth = 0): boolean {
  return value.some((atom) => {
    if (atom.kind === 'constant') return wantsNames && typeof atom.value === 'string' && value.length <= 2;
    if (atom.kind !== 'object') return isReference(atom);
    if (atom.shape === 'class' || atom.shape === 'module' || atom.inherits.length > 0) return true;
    if (depth >= 2) return false;
    for (const cell of atom.properties.values())
      if (isDefinition(cell.value, { wantsNames: wantsNames || atom.shared }, depth + 1)) return true;
    return atom.items.some((item) => isDefinition(item, { wantsNames }, depth + 1));
  });
}

/** Definitions that have met in one element, as those of an injected list do, are each a tool of their own. */
function apart(machine: Machine, element: Value): Value[] {
  if (element.length === 1 || (machine.request && !machine.request.lists)) return [element];
  const known = unionOf(element, (atom) => (atom.kind === 'typed' ? machine.expand(atom) : [atom]));
  const definitions = known.filter(
    (atom) => atom.kind === 'object' && (atom.inherits.length > 0 || holdsCode([atom], 1)),
  );
  return definitions.length > 1 ? definitions.map((definition) => [definition]) : [element];
}

/** A key with its value. Code that copies entries one by one must keep each value under its own key. */
const isEntry = (element: Value): boolean => onlyString(exactList(element)?.items[0]) !== undefined;

/** An outcome of `Promise.allSettled`, whose value may be a list of definitions. */
const isSettled = (element: Value): boolean =>
  element.some((atom) => atom.kind === 'object' && atom.properties.has('status') && atom.properties.has('reason'));

const MAX_VALIDATORS = 24;

const namesField = ({ properties }: ObjectValue): boolean =>
  [...properties.values()].some(({ value }) => onlyString(value) !== undefined);

/** The turns to analyse. Each definition gets its own, and the other elements share one. */
export function iterationsOf(machine: Machine, value: Value, node: TS.Node): Value[] {
  const all = distinctIterationsOf(machine, value, node);
  const { frame } = machine;
  // Nested loops multiply, so past a limit only code and taints still get an iteration of its own.
  const isPlain = (element: Value): boolean =>
    !holdsCode(element) && !element.some(isInstance) && taintsIn(element).length === 0;
  const isNested = frame.unrolled > 1 && all.length * frame.unrolled > LIMITS.iterations;
  const isTable = all.length > width.records && machine.request?.lists === false;
  const plain = isNested || isTable ? all.filter(isPlain) : [];
  const iterations = plain.length > 1 ? [...all.filter((element) => !isPlain(element)), merge(plain)] : all;
  frame.unrolled *= iterations.length;
  return iterations;
}

function distinctIterationsOf(machine: Machine, value: Value, node: TS.Node): Value[] {
  const elements = elementsOf(machine, value, node).flatMap((element) => apart(machine, element));
  if (elements.length <= 1) return elements.length === 0 ? [UNKNOWN] : elements;
  const wantsNames = machine.request?.lists ?? true;
  const isFew = elements.length <= MAX_ITERATIONS_ON_RECORDS;
  const own: Value[] = [];
  const shapes = new Set<TS.Node>();
  let rest = NOTHING;
  for (const element of elements) {
    const holdsData = (): boolean => element.some((atom) => atom.kind === 'object' && taintsIn([atom]).length > 0);
    const [first] = element;
    if (
      machine.request &&
      first?.kind === 'object' &&
      first.inherits.length > 0 &&
      !first.properties.has('name') &&
      !holdsCode([first], 1)
    ) {
      // A few instances of one class may each be set up for another field, as validators are.
      if (!shapes.has(nodeOf(first)) || holdsData() || (elements.length <= MAX_VALIDATORS && namesField(first)))
        own.push(element);
      shapes.add(nodeOf(first));
    } else if (
      isDefinition(element, { wantsNames: wantsNames || (isFew && first?.kind === 'object') }) ||
      isEntry(element) ||
      (wantsNames && isSettled(element)) ||
      (isFew && holdsData())
    )
      own.push(element);
    else {
      // Of records that the same code made and that hold nothing of note, one stands for all.
      const isNew = (atom: Atom): boolean =>
        atom.kind !== 'object' ||
        taintsIn([atom]).length > 0 ||
        (!shapes.has(nodeOf(atom)) && Boolean(shapes.add(nodeOf(atom))));
      rest = union(rest, element.filter(isNew));
    }
  }
  return rest.length > 0 ? [...own, rest] : own;
}

/** Whether code that takes one piece at a time compares a count with something other than zero, and so may stop. */
export const keepsCount: (body: TS.Node) => boolean = perObject((body) => {
  const isTrivial = (side: TS.Expression): boolean => ts.isNumericLiteral(side) && Number(side.text) <= 1;
  const counts = (node: TS.Node): boolean => isOrdering(node) && !isTrivial(node.left) && !isTrivial(node.right);
  return (
    findInBody(body, (node) => ts.isIfStatement(node) && findInBody(node.expression, counts) !== undefined) !==
    undefined
  );
});

import { ts, type TS } from '../project/typescript.js';
import { record } from './activate.js';
import { Verdict } from './checks.js';
import { cleared, hasTag, mapData, tagged, withChecks } from './data.js';
import { newArray, noteRead, settled } from './heap.js';
import type { Machine } from './machine.js';
import { anyMember } from './members.js';
import { findInBody, perObject } from './syntax.js';
import type { Loop } from './trace.js';
import {
  constant,
  isNullish,
  isReference,
  LATER,
  merge,
  unionOf,
  UNKNOWN,
  type ObjectValue,
  type Value,
} from './values.js';
import { ownData } from './variables.js';

export const pairOf = (machine: Machine, node: TS.Node, key: Value, value: Value): Value => [
  newArray(machine, node, [key, value], true),
];

/** A map's keys and values. Entries whose key is not known come last, as one. */
export function pairsOfMap(machine: Machine, map: ObjectValue): [key: Value, value: Value][] {
  if (map.shared) noteRead(machine, map.others);
  const pairs = [...map.properties].map(([name, cell]): [Value, Value] => [constant(name), settled(cell)]);
  for (const atom of ownData(machine, map.others.value)) if (isReference(atom)) pairs.push([UNKNOWN, [atom]]);
  const rest = ownData(machine, map.others.value).filter((atom) => !isReference(atom));
  return rest.length > 0 ? [...pairs, [UNKNOWN, rest]] : pairs;
}

/** What iterating over a value gives: one entry for each element that can be told apart. */
export function elementsOf(machine: Machine, value: Value, node: TS.Node): Value[] {
  const elements = value.flatMap((atom): Value[] => {
    if (isNullish(atom) || atom === LATER[0]) return [];
    if (atom.kind === 'typed') return elementsOf(machine, machine.expand(atom), node);
    if (atom.kind !== 'object') return [anyMember(machine, [atom], node)];
    if (atom.shape === 'map') return pairsOfMap(machine, atom).map(([key, item]) => pairOf(machine, node, key, item));
    if (atom.shape !== 'array' && atom.shape !== 'set') return [UNKNOWN];
    if (atom.shared) noteRead(machine, atom.others);
    const all = atom.others.value.length > 0 ? [...atom.items, atom.others.value] : atom.items;
    return atom.shared ? all.map((item) => ownData(machine, item)) : all;
  });
  return elements.map((element) => withChecks(element, machine.frame.checks));
}

/** The list that it surely is, with every element known. */
export function exactList(value: Value): ObjectValue | undefined {
  const [only] = value;
  return value.length === 1 && only?.kind === 'object' && only.shape === 'array' && only.exact ? only : undefined;
}

/** The data that decides how many elements it has. */
export function sizeOf(value: Value): Value {
  return unionOf(value, (atom) =>
    atom.kind === 'input' ? [tagged(atom, 'length')] : atom.kind === 'object' ? atom.sizedBy : [],
  );
}

const SHORT_BODY = 400;
const MAX_TURNS_IN_REQUEST = 12;

/** The turns to analyse. Definitions and names each get their own; a request's other elements share one. */
export function turnsOf(machine: Machine, value: Value, node: TS.Node): Value[] {
  const elements = elementsOf(machine, value, node);
  if (elements.length === 0) return [UNKNOWN];
  if (!machine.request) return elements;
  const isCheap = node.end - node.pos < SHORT_BODY;
  const isDefinition = (element: Value): boolean =>
    element.some(
      (atom) => (atom.kind === 'object' && (atom.shared || atom.shape === 'array')) || atom.kind === 'function',
    );
  if (isCheap && elements.length <= MAX_TURNS_IN_REQUEST) return elements;
  if (machine.request.lists) return elements;
  const [own, rest] = [elements.filter(isDefinition), elements.filter((element) => !isDefinition(element))];
  return rest.length > 0 ? [...own, merge(rest)] : own;
}

/** Records a loop, and runs `work` inside it. */
export function inLoop<T>(machine: Machine, node: TS.Node, over: Value, work: (loop: Loop) => T): T {
  const { frame } = machine;
  const outer = frame.loop;
  frame.loop = record<Loop>(machine, { kind: 'loop', node, over, operands: [] });
  const result = work(frame.loop);
  frame.loop = outer;
  return result;
}

export const isOrdering = (node: TS.Node): node is TS.BinaryExpression =>
  ts.isBinaryExpression(node) &&
  [
    ts.SyntaxKind.LessThanToken,
    ts.SyntaxKind.LessThanEqualsToken,
    ts.SyntaxKind.GreaterThanToken,
    ts.SyntaxKind.GreaterThanEqualsToken,
  ].includes(node.operatorToken.kind);

/** Whether code that takes one piece at a time compares a count with something other than zero, and so may stop. */
export const keepsCount: (body: TS.Node) => boolean = perObject((body) => {
  const isTrivial = (side: TS.Expression): boolean => ts.isNumericLiteral(side) && Number(side.text) <= 1;
  const counts = (node: TS.Node): boolean => isOrdering(node) && !isTrivial(node.left) && !isTrivial(node.right);
  return (
    findInBody(body, (node) => ts.isIfStatement(node) && findInBody(node.expression, counts) !== undefined) !==
    undefined
  );
});

/** The value as it is once only some of the items are taken. */
export const someItems = (value: Value): Value =>
  mapData(value, (data) =>
    data.kind === 'bulk' && hasTag(data, 'item') ? cleared(data, { verdicts: Verdict.short, limit: 0 }) : data,
  );

import {
  constant,
  merge,
  NULL,
  numbersOf,
  onlyConstant,
  PRIMITIVE,
  union,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { choose } from '../../analysis/operations/branches.js';
import { newArray, newObject } from '../../analysis/state/heap.js';
import type { Value } from '../../analysis/types.js';
import { represented, textOf } from '../builtins/formats.js';
import { apiOf, type Machine } from '../machine.js';
import { is, ownNodesOf, type Expression, type Of } from '../syntax/nodes.js';
import { assign } from './assignment.js';
import { evaluateCall } from './calls.js';
import { compare, condition, logical, negation } from './conditions.js';
import { noteYield } from './contexts.js';
import { newClosure } from './functions.js';
import { elementsOf, itemAt, keysIn, sliced } from './items.js';
import { comprehend } from './loops.js';
import { joinedLists, joinedTables, operate } from './operators.js';
import { readName } from './variables.js';

function literalOf(node: Of<'Constant'>): Value {
  const { value } = node;
  if (typeof value === 'string') return [{ kind: 'constant', value, node }];
  if (typeof value === 'bigint') return constant(Number(value));
  return value === null || typeof value === 'number' || typeof value === 'boolean' ? constant(value) : PRIMITIVE;
}

function collectionOf(machine: Machine, node: Of<'List' | 'Tuple' | 'Set'>): Value {
  const list = newArray(machine, node, [], { exact: true });
  for (const element of node.elts) {
    if (!is(element, 'Starred')) list.items.push(machine.evaluate(element));
    else {
      const spread = joinedLists(machine, [machine.evaluate(element.value)], element);
      list.items.push(...spread.items);
      list.exact &&= spread.exact;
      list.sizedBy = union(list.sizedBy, spread.sizedBy);
    }
  }
  return [list];
}

function dictionaryOf(machine: Machine, node: Of<'Dict'>): Value {
  let table = newObject(machine, 'plain', node);
  node.values.forEach((written, index) => {
    const key = node.keys[index];
    const names = key && keysIn(machine.evaluate(key));
    const value = machine.evaluate(written);
    if (!key) table = joinedTables(machine, [[table], value], node);
    else if (names) for (const name of names) table.properties.set(name, { value });
    else table.others.value = union(table.others.value, value);
  });
  return [table];
}

function subscriptOf(machine: Machine, node: Of<'Subscript'>): Value {
  const value = machine.evaluate(node.value);
  const { slice } = node;
  if (value.some((atom) => atom.kind === 'library' && (apiOf(atom).typing ?? apiOf(atom).schemaType)))
    return [{ kind: 'typed', type: node }];
  if (!is(slice, 'Slice')) return itemAt(machine, value, machine.evaluate(slice), node);
  return sliced(
    machine,
    value,
    [slice.lower ? machine.evaluate(slice.lower) : NULL, slice.upper && machine.evaluate(slice.upper)],
    node,
  );
}

function unaryOf(machine: Machine, { op, operand }: Of<'UnaryOp'>): Value {
  const value = machine.evaluate(operand);
  if (op.nodeType === 'Not') return negation(value);
  const [number] = onlyConstant(value) ? numbersOf(value) : [];
  return op.nodeType === 'USub' && number !== undefined ? constant(-number) : PRIMITIVE;
}

export function evaluate(machine: Machine, node: Expression): Value {
  const { frame } = machine;
  switch (node.nodeType) {
    case 'Name':
      return readName(machine, node.id, node);
    case 'Constant':
      return literalOf(node);
    case 'Attribute':
      return machine.attribute(machine.evaluate(node.value), node.attr, node);
    case 'Call':
      return evaluateCall(machine, node);
    case 'Await':
    case 'Starred':
      return machine.evaluate(node.value);
    case 'JoinedStr':
      return textOf(
        machine,
        node,
        node.values.map((part) => machine.evaluate(part)),
      );
    case 'FormattedValue':
      return node.conversion === REPR ? represented(machine.evaluate(node.value)) : machine.evaluate(node.value);
    case 'Subscript':
      return subscriptOf(machine, node);
    case 'Compare':
      return compare(machine, node);
    case 'BoolOp':
      return logical(machine, node);
    case 'UnaryOp':
      return unaryOf(machine, node);
    case 'BinOp':
      return operate(machine, node.op.nodeType, machine.evaluate(node.left), machine.evaluate(node.right), node);
    case 'IfExp':
      return choose(
        machine,
        node.test,
        condition(machine, node.test),
        () => machine.evaluate(node.body),
        () => machine.evaluate(node.orelse),
      );
    case 'List':
    case 'Tuple':
    case 'Set':
      return collectionOf(machine, node);
    case 'Dict':
      return dictionaryOf(machine, node);
    case 'ListComp':
    case 'SetComp':
    case 'DictComp':
    case 'GeneratorExp':
      return comprehend(machine, node);
    case 'Lambda':
      return [newClosure(machine, node)];
    case 'NamedExpr': {
      const value = machine.evaluate(node.value);
      assign(machine, node.target, value);
      return value;
    }
    case 'Yield':
    case 'YieldFrom': {
      const value = node.value ? machine.evaluate(node.value) : NULL;
      noteYield(machine);
      frame.yielded = union(frame.yielded, is(node, 'Yield') ? value : merge(elementsOf(machine, value, node)));
      return UNKNOWN;
    }
    default:
      // A template string keeps its values apart from its text.
      for (const inner of ownNodesOf(node)) if (is(inner, 'Interpolation')) machine.evaluate(inner.value);
      return UNKNOWN;
  }
}

/** The conversion `!r`. */
const REPR = 'r'.charCodeAt(0);

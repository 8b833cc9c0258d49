import { isProbe } from '../../analysis/calls/insensitive.js';
import { exactList, sizeOf } from '../../analysis/domain/objects.js';
import { concat } from '../../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  isString,
  isTaint,
  merge,
  NOTHING,
  onlyConstant,
  PRIMITIVE,
  union,
} from '../../analysis/domain/values.js';
import { changed } from '../../analysis/operations/cuts.js';
import { builtFrom } from '../../analysis/operations/growth.js';
import { newArray, newObject } from '../../analysis/state/heap.js';
import { truthOf } from '../../analysis/taint/guards.js';
import { NO_GUARDS } from '../../analysis/taint/sanitizers.js';
import { inputsIn, isNumeric, tagged, withGuards } from '../../analysis/taint/taints.js';
import type { Atom, ObjectValue, OwnObject, Place, Value } from '../../analysis/types.js';
import { percentFormat, textOf } from '../builtins/formats.js';
import { joinedPath } from '../builtins/paths.js';
import { apiOf, type Machine } from '../machine.js';
import { noteFaults } from './checks.js';
import { subsetTest } from './conditions.js';
import { elementsOf, itemAt } from './items.js';
import { classesIn } from './lineage.js';
import { isCollection } from './objects.js';

const ARITHMETIC: Readonly<Partial<Record<string, (a: number, b: number) => number>>> = {
  Add: (a, b) => a + b,
  Sub: (a, b) => a - b,
  Mult: (a, b) => a * b,
  Div: (a, b) => a / b,
  FloorDiv: (a, b) => Math.floor(a / b),
  Pow: (a, b) => a ** b,
  LShift: (a, b) => a * 2 ** b,
};

const isNumber = (atom: Atom): boolean =>
  atom.kind === 'constant' ? typeof atom.value === 'number' : isTaint(atom) && isNumeric(atom);

const isList = (atom: Atom): atom is ObjectValue =>
  atom.kind === 'object' && atom.shape !== 'plain' && isCollection(atom);

function arithmetic(operator: string, left: Value, right: Value): Value {
  const [a, b] = [onlyConstant(left)?.value, onlyConstant(right)?.value];
  const result = typeof a === 'number' && typeof b === 'number' ? ARITHMETIC[operator]?.(a, b) : undefined;
  if (result !== undefined) return constant(result);
  // A remainder is below its divisor, and what is taken away makes nothing larger.
  const counted = operator === 'Mod' ? right : /^(?:Sub|Div|FloorDiv)$/.test(operator) ? left : union(left, right);
  const numbers = counted.filter(isTaint).map((data) => (isNumeric(data) ? data : tagged(data, 'number')));
  return numbers.length > 0 ? numbers : PRIMITIVE;
}

/** A list of the elements of several, in order. */
export function joinedLists(machine: Machine, parts: readonly Value[], node: Place): OwnObject {
  const list = newArray(
    machine,
    node,
    parts.flatMap((part) => elementsOf(machine, part, node)),
    { exact: parts.every((part) => exactList(part)) },
  );
  return {
    ...list,
    sizedBy: sizeOf(merge(parts)),
    byDefault: parts.length === 1 ? atomsOf(parts[0]!, 'object')[0]?.byDefault : undefined,
  };
}

/** A dictionary with the entries of several. The later ones win. */
export function joinedTables(machine: Machine, parts: readonly Value[], node: Place): OwnObject {
  const table = newObject(machine, 'plain', node);
  for (const part of parts) {
    // What has keys that are not known may replace any entry so far.
    const open = part.flatMap((atom) =>
      atom.kind === 'object' ? atom.fallback : atom.kind === 'constant' ? [] : [atom],
    );
    if (open.length > 0)
      for (const [name, cell] of table.properties)
        cell.value = union(cell.value, itemAt(machine, open, constant(name), node));
    for (const atom of part) {
      if (part.length > 1 || (atom.kind === 'object' && !atom.exact)) table.exact = false;
      if (atom.kind !== 'object') table.fallback = union(table.fallback, atom.kind === 'constant' ? NOTHING : [atom]);
      else {
        for (const [name, { value }] of atom.properties)
          table.properties.set(name, {
            value: part.length > 1 || !atom.exact ? union(table.properties.get(name)?.value ?? NOTHING, value) : value,
          });
        table.others.value = union(
          table.others.value,
          union(atom.others.value, merge(atom.items.map((pair) => exactList(pair)?.items[1] ?? pair))),
        );
        table.fallback = union(table.fallback, atom.fallback);
      }
    }
  }
  return table;
}

/** The items of one set that another lacks. */
export function difference(machine: Machine, left: Value, right: Value, node: Place): Value {
  const rest = { ...joinedLists(machine, [left], node), exact: false };
  noteFaults(machine, rest, truthOf(subsetTest(machine, left, right, node)).whenTrue);
  return [rest];
}

/** The items that two sets share. Each has passed for being in the one that the caller does not choose. */
export function intersection(machine: Machine, left: Value, right: Value, node: Place): Value {
  const [chosen, fixed] = inputsIn(right).length > 0 ? [right, left] : [left, right];
  const { whenTrue = NO_GUARDS } = truthOf(subsetTest(machine, chosen, fixed, node));
  const shared = joinedLists(machine, [chosen], node);
  return [{ ...shared, exact: false, items: shared.items.map((item) => withGuards(item, whenTrue)) }];
}

export function operate(machine: Machine, operator: string, left: Value, right: Value, node: Place): Value {
  const operands = [...left, ...right];
  const isNumerical = operands.some(isNumber) && !operands.some((atom) => isString(atom) || isList(atom));
  if (
    operator === 'BitOr' &&
    operands.some(
      (atom) =>
        atom.kind === 'typed' || (atom.kind === 'library' && apiOf(atom).schemaType) || classesIn([atom]).length > 0,
    )
  )
    return [{ kind: 'typed', type: node }];
  if (isNumerical) return arithmetic(operator, left, right);
  // A document's keys are not its bulk.
  const isOfSets = operands.some(isCollection) && !operands.some((atom) => atom.kind === 'size');
  switch (operator) {
    case 'Add':
      return operands.some(isList) ? [joinedLists(machine, [left, right], node)] : textOf(machine, node, [left, right]);
    case 'Div':
      return operands.some((atom) => isString(atom) || atom.kind === 'input')
        ? joinedPath(machine, [left, right], node)
        : PRIMITIVE;
    case 'Mod':
      return left.some(isString) ? percentFormat(machine, left, right, node) : PRIMITIVE;
    case 'Mult': {
      const [piece, count] = left.some(isNumber) ? [right, left] : [left, right];
      if (count.some(isProbe)) machine.memory.usesArguments.add(machine.frame.summary);
      const growth = count.some(isProbe) ? NOTHING : builtFrom(machine, node, count, piece);
      if (piece.some(isList)) return [{ ...joinedLists(machine, [piece], node), exact: false, sizedBy: growth }];
      return piece.some(isString)
        ? concat([changed(piece, (data) => data), growth.length > 0 ? growth : PRIMITIVE])
        : PRIMITIVE;
    }
    case 'BitOr':
      if (operands.some(isList)) return [joinedLists(machine, [left, right], node)];
      return operands.some(isCollection) ? [joinedTables(machine, [left, right], node)] : PRIMITIVE;
    case 'Sub':
      return isOfSets ? difference(machine, left, right, node) : PRIMITIVE;
    case 'BitAnd':
      return isOfSets ? intersection(machine, left, right, node) : PRIMITIVE;
    default:
      return left.some(isList) ? [{ ...joinedLists(machine, [left], node), exact: false }] : PRIMITIVE;
  }
}

import { exactList } from '../../analysis/domain/objects.js';
import { constant, isReference, UNDEFINED, union, UNKNOWN } from '../../analysis/domain/values.js';
import { recordEntry, recordWrite } from '../../analysis/events.js';
import { newArray, newObject } from '../../analysis/state/heap.js';
import type { Atom, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { isOperation, literalName, unwrap } from '../../syntax/nodes.js';
import { spreadInto } from '../builtins/objects.js';
import { storageOf } from '../language/terms.js';
import type { Machine } from '../machine.js';
import { setMember } from '../objects/assignment.js';
import { elementsOf, isIterable } from '../objects/iteration.js';
import { computedMember, namesOf } from '../objects/members.js';
import { initialise, writeVariable } from '../objects/variables.js';

const isUndefined = (atom: Atom): boolean => atom.kind === 'constant' && atom.value === undefined;

/** The value, or its default where it may be undefined. */
export function orDefault(machine: Machine, value: Value, initializer: TS.Expression | undefined): Value {
  const isSurelySet = (atom: Atom): boolean =>
    atom.kind === 'constant'
      ? atom.value !== undefined
      : isReference(atom) || atom.kind === 'text' || atom.kind === 'url';
  if (!initializer || (value.length > 0 && value.every(isSurelySet))) return value;
  return union(
    value.filter((atom) => !isUndefined(atom)),
    machine.evaluate(initializer),
  );
}

export function keyOf(machine: Machine, name: TS.PropertyName): Value {
  return ts.isComputedPropertyName(name) ? machine.evaluate(name.expression) : constant(literalName(name));
}

/** One element of a pattern, in a declaration or in an assignment. */
interface Part {
  node: TS.Node;
  key?: TS.PropertyName;
  rest: boolean;
  initializer?: TS.Expression;
  take: (value: Value) => void;
}

const isIndexless = (atom: Atom): boolean => atom.kind === 'object' && atom.shape !== 'array';

/** The value with a list in place of each set, map or other iterable, whose elements have no index. */
function indexed(machine: Machine, value: Value, node: TS.Node, count: number): Value {
  return value.map((atom) => {
    if (atom.kind !== 'object' || !isIndexless(atom) || !isIterable(atom)) return atom;
    const elements = elementsOf(machine, [atom], node);
    // Each part of a pattern would otherwise get the elements of the others too.
    const isInOrder = atom.exact && atom.others.value.length === 0 && elements.length >= count;
    // A generator gives all that it yields as one element.
    const isMixed = count > 1 && atom.shape === 'plain' && elements.some((element) => element.length > 1);
    return newArray(machine, node, isMixed && !isInOrder ? [UNKNOWN] : elements, { exact: isInOrder });
  });
}

function destructure(
  machine: Machine,
  whole: Value,
  parts: readonly (Part | undefined)[],
  { isList }: { isList: boolean },
): void {
  const first = isList && whole.some(isIndexless) ? parts.find(Boolean) : undefined;
  const value = first ? indexed(machine, whole, first.node.parent, parts.length) : whole;
  const taken: string[] = [];
  for (let index = 0; index < parts.length; index++) {
    const part = parts[index];
    if (!part) continue;
    const { node, key, rest, initializer, take } = part;
    if (rest && isList) {
      const exact = exactList(value);
      take([
        newArray(machine, node, exact?.items.slice(index) ?? elementsOf(machine, value, node), {
          exact: exact !== undefined,
        }),
      ]);
    } else if (rest) {
      const remainder = newObject(machine, 'plain', node);
      spreadInto(machine, remainder, value, node);
      for (const name of taken) {
        if (remainder.fallback.length > 0) remainder.properties.set(name, { value: UNDEFINED });
        else remainder.properties.delete(name);
      }
      take([remainder]);
    } else {
      const name = key ? keyOf(machine, key) : constant(index);
      if (parts.at(-1)?.rest) taken.push(...(namesOf(name) ?? []));
      take(orDefault(machine, computedMember(machine, value, name, node), initializer));
    }
  }
}

/** Gives the variables of a declaration their first values. */
export function bind(machine: Machine, name: TS.BindingName, bound: Value): void {
  const value = machine.request?.given?.get(name) ?? bound;
  if (ts.isIdentifier(name)) return initialise(machine, name.text, value);
  const isList = ts.isArrayBindingPattern(name);
  const parts = name.elements.map((element): Part | undefined => {
    if (!ts.isBindingElement(element)) return undefined;
    const key = isList ? undefined : (element.propertyName ?? (element.name as TS.Identifier));
    const take = (inner: Value): void => bind(machine, element.name, inner);
    return { node: element, key, rest: element.dotDotDotToken !== undefined, initializer: element.initializer, take };
  });
  destructure(machine, value, parts, { isList });
}

function partOf(machine: Machine, node: TS.Expression | TS.ObjectLiteralElementLike): Part | undefined {
  if (ts.isOmittedExpression(node) || ts.isFunctionLike(node)) return undefined;
  const rest = ts.isSpreadElement(node) || ts.isSpreadAssignment(node);
  const named = ts.isShorthandPropertyAssignment(node) || ts.isPropertyAssignment(node) ? node : undefined;
  let target = rest
    ? node.expression
    : !named
      ? (node as TS.Expression)
      : 'initializer' in named
        ? named.initializer
        : named.name;
  let initializer = ts.isShorthandPropertyAssignment(node) ? node.objectAssignmentInitializer : undefined;
  if (isOperation(target, ts.SyntaxKind.EqualsToken)) [target, initializer] = [target.left, target.right];
  return { node, key: named?.name, rest, initializer, take: (value) => assign(machine, target, value) };
}

export function assign(machine: Machine, expression: TS.Expression, value: Value): void {
  const target = unwrap(expression);
  const storage = storageOf(target);
  if (storage) recordWrite(machine, target, storage, value);
  if (ts.isIdentifier(target)) {
    const cell = machine.frame.scope.find(target.text);
    if (cell) writeVariable(machine, cell, value);
  } else if (ts.isPropertyAccessExpression(target)) {
    setMember(machine, machine.evaluate(target.expression), target.name.text, value, target);
  } else if (ts.isElementAccessExpression(target)) {
    const owner = machine.evaluate(target.expression);
    const names = namesOf(machine.evaluate(target.argumentExpression));
    if (!names) recordEntry(machine, target, owner, value);
    for (const name of names ?? [undefined]) setMember(machine, owner, name, value, target);
  } else if (ts.isArrayLiteralExpression(target)) {
    destructure(
      machine,
      value,
      target.elements.map((element) => partOf(machine, element)),
      { isList: true },
    );
  } else if (ts.isObjectLiteralExpression(target)) {
    destructure(
      machine,
      value,
      target.properties.map((property) => partOf(machine, property)),
      { isList: false },
    );
  }
}

import { exactList, sizeOf } from '../../analysis/domain/objects.js';
import { constant, merge, UNDEFINED, union, UNKNOWN } from '../../analysis/domain/values.js';
import { newArray, newObject } from '../../analysis/state/heap.js';
import type { Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { literalName } from '../../syntax/nodes.js';
import { grown } from '../../util/memo.js';
import { spreadInto } from '../builtins/objects.js';
import type { Machine } from '../machine.js';
import { addTrap } from '../objects/assignment.js';
import { elementsOf } from '../objects/iteration.js';
import { namesOf } from '../objects/members.js';
import { newClosure } from '../objects/variables.js';
import { keyOf } from './bindings.js';

export function evaluateObject(machine: Machine, node: TS.ObjectLiteralExpression): Value {
  const object = newObject(machine, 'plain', node);
  for (const property of node.properties) {
    if (ts.isSpreadAssignment(property)) {
      spreadInto(machine, object, machine.evaluate(property.expression), property);
      continue;
    }
    const written = literalName(property.name);
    if (written !== undefined && ts.isPropertyAssignment(property)) {
      object.properties.set(written, { value: machine.evaluate(property.initializer) });
      continue;
    }
    const names = written === undefined ? namesOf(keyOf(machine, property.name)) : [written];
    const value = ts.isPropertyAssignment(property)
      ? machine.evaluate(property.initializer)
      : ts.isShorthandPropertyAssignment(property)
        ? machine.evaluate(property.name)
        : [newClosure(machine, property, machine.frame.scope, undefined)];
    if (ts.isSetAccessor(property)) for (const name of names ?? []) addTrap(machine, object, `set ${name}`, value);
    else if (names) for (const name of names) object.properties.set(name, { value });
    else object.others.value = union(object.others.value, value);
  }
  return [object];
}

export function evaluateArray(machine: Machine, node: TS.ArrayLiteralExpression): Value {
  const array = newArray(machine, node, [], { exact: true });
  for (const element of node.elements) {
    if (!ts.isSpreadElement(element)) {
      array.items = grown(array.items, ts.isOmittedExpression(element) ? UNDEFINED : machine.evaluate(element));
      continue;
    }
    const spread = machine.evaluate(element.expression);
    for (const item of elementsOf(machine, spread, element)) array.items.push(item);
    array.exact &&= exactList(spread) !== undefined;
    array.sizedBy = union(array.sizedBy, sizeOf(spread));
    array.capped ||= spread.some((atom) => atom.kind === 'object' && atom.capped);
  }
  return [array];
}

/** Arguments of unknown number fill this many positions. */
const OPEN_POSITIONS = 3;

export function evaluateArguments(machine: Machine, nodes: readonly TS.Expression[] = [], callee = ''): Value[] {
  // Events keep these lists, and one that is built by `push` takes several times the room.
  if (!nodes.some(ts.isSpreadElement)) return nodes.map((node) => machine.evaluate(node));
  const args: Value[] = [];
  for (const node of nodes) {
    if (!ts.isSpreadElement(node)) {
      args.push(machine.evaluate(node));
      continue;
    }
    const spread = machine.evaluate(node.expression);
    const elements = elementsOf(machine, spread, node);
    // Where positions mean nothing, each element stays apart.
    if (exactList(spread) || /^(?:push|unshift|assign|concat)$/.test(callee))
      for (const one of elements) args.push(one);
    else args.push(...Array<Value>(OPEN_POSITIONS).fill(elements.length > 0 ? merge(elements) : UNKNOWN));
  }
  return args;
}

/** A template's constant pieces, and the values between them. */
export function templateParts(machine: Machine, node: TS.TemplateLiteral): { strings: Value[]; values: Value[] } {
  if (!ts.isTemplateExpression(node)) return { strings: [constant(node.text)], values: [] };
  return {
    strings: [node.head, ...node.templateSpans.map((span) => span.literal)].map(({ text }) => constant(text)),
    values: node.templateSpans.map((span) => machine.evaluate(span.expression)),
  };
}

export function interleave({ strings, values }: { strings: Value[]; values: Value[] }): Value[] {
  const parts = [strings[0]!];
  values.forEach((value, index) => parts.push(value, strings[index + 1]!));
  return parts;
}

/** A regular expression from the linted code; unknown where this version of Node cannot compile it. */
export function evaluatePattern({ text }: TS.RegularExpressionLiteral): Value {
  const end = text.lastIndexOf('/');
  try {
    return constant(new RegExp(text.slice(1, end), text.slice(end + 1)));
  } catch {
    return UNKNOWN;
  }
}

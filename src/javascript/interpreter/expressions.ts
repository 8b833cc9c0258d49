import {
  atomsOf,
  constant,
  FALSE,
  merge,
  NOTHING,
  NULL,
  PRIMITIVE,
  TRUE,
  UNDEFINED,
  union,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { concatAt, recordEntry } from '../../analysis/events.js';
import { choose } from '../../analysis/operations/branches.js';
import { someItems } from '../../analysis/operations/data.js';
import { newArray } from '../../analysis/state/heap.js';
import { hasTag, mapTaints, sizeTaintsIn, tagged, taintsIn } from '../../analysis/taint/taints.js';
import type { Taint, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { testsEquality } from '../../syntax/expressions.js';
import { literalName, unwrap } from '../../syntax/nodes.js';
import { perObject } from '../../util/memo.js';
import { copiedInto, withdraw } from '../libraries/input-options.js';
import { libraryMember } from '../libraries/values.js';
import type { Machine } from '../machine.js';
import { isCopyOfInput, setProperty } from '../objects/assignment.js';
import { elementsOf } from '../objects/iteration.js';
import { computedMember, namesOf } from '../objects/members.js';
import { noteReset } from '../objects/singletons.js';
import { annotate, newClosure, readVariable } from '../objects/variables.js';
import { noteAnnotated } from './annotations.js';
import { evaluateCall, evaluateNew, evaluateTaggedTemplate } from './call-expressions.js';
import { defineClass, superMember } from './classes.js';
import { typeOf } from './comparisons.js';
import { condition } from './conditions.js';
import { evaluateArray, evaluateObject, evaluatePattern, interleave, templateParts } from './literals.js';
import { autoImported } from './modules.js';
import { evaluateBinary, evaluateUnary } from './operators.js';

function globalValue(machine: Machine, node: TS.Identifier): Value {
  switch (node.text) {
    case 'undefined':
      return UNDEFINED;
    case 'Infinity':
      return constant(Infinity);
    case 'NaN':
    case '__dirname':
    case '__filename':
      return PRIMITIVE;
    case 'arguments':
      return [newArray(machine, node, machine.frame.summary.args, { exact: true })];
    default:
      return autoImported(machine, node.text, node) ?? globalNamed(machine, node);
  }
}

/** A bare name also finds what the project has put on the global object. */
function globalNamed(machine: Machine, node: TS.Identifier): Value {
  const { text: name } = node;
  const path = machine.catalog.globalPath(name);
  if (path !== undefined) return machine.library(path);
  const owner = ['globalThis', 'global'].map((it) => machine.library(it)[0]).find((it) => it.members?.has(name));
  return owner ? libraryMember(machine, owner, name, node) : machine.library(name);
}

function evaluateElement(machine: Machine, node: TS.ElementAccessExpression): Value {
  const [owner, key] = [machine.evaluate(node.expression), machine.evaluate(node.argumentExpression)];
  const value = computedMember(machine, owner, key, node);
  if (namesOf(key)) return value;
  // An index takes every item only in a loop that runs to the length.
  const lengths = sizeTaintsIn(merge(machine.frame.loop?.operands ?? []));
  return lengths.some((taint) => hasTag(taint, 'length') && !taint.sanitized) ? value : someItems(value);
}

function evaluateYield(machine: Machine, node: TS.YieldExpression): Value {
  const value = node.expression ? machine.evaluate(node.expression) : UNDEFINED;
  const { frame } = machine;
  frame.yielded = union(frame.yielded, node.asteriskToken ? merge(elementsOf(machine, value, node)) : value);
  // Compilers spell `await` this way.
  return value;
}

function evaluateConditional(machine: Machine, node: TS.ConditionalExpression): Value {
  let converted = NOTHING;
  // In `typeof port === 'string' ? Number(port) : port`, what is no string is a number already.
  const alike = (data: Taint): Taint =>
    taintsIn(converted).some((it) => it.subject === data.subject && hasTag(it, 'number'))
      ? tagged(data, 'number')
      : data;
  const test = unwrap(node.condition);
  const asksType =
    ts.isBinaryExpression(test) &&
    ts.isTypeOfExpression(test.left) &&
    testsEquality(test) &&
    literalName(test.right) === 'string';
  return choose(
    machine,
    node.condition,
    condition(machine, node.condition),
    () => (converted = machine.evaluate(node.whenTrue)),
    () => (asksType ? mapTaints(machine.evaluate(node.whenFalse), alike) : machine.evaluate(node.whenFalse)),
  );
}

/** It matters where it takes a key out of the input, a copy of it or a table of start-up's, or resets a singleton. */
function evaluateDelete(machine: Machine, { expression }: TS.DeleteExpression): Value {
  const target = unwrap(expression);
  if (!machine.request && ts.isElementAccessExpression(target))
    recordEntry(machine, target, machine.evaluate(target.expression));
  const isNamed = ts.isPropertyAccessExpression(target);
  if (!isNamed && !(machine.request && ts.isElementAccessExpression(target))) return PRIMITIVE;
  const holder = unwrap(target.expression);
  if (!ts.isIdentifier(holder) && holder.kind !== ts.SyntaxKind.ThisKeyword) return PRIMITIVE;
  const owners = machine.evaluate(holder);
  const inputs = atomsOf(owners, 'input');
  for (const object of atomsOf(owners, 'object')) {
    // Only the function that made a copy keeps apart the paths that delete from those that do not.
    const isOwn = isNamed && owners.length === 1 && object.id > machine.frame.firstId;
    const cell = isNamed ? object.properties.get(target.name.text) : undefined;
    inputs.push(...copiedInto(object).flatMap(({ parent }) => parent ?? []));
    if (!isCopyOfInput(object)) {
      if (cell) noteReset(machine, cell, UNDEFINED);
    } else if (isOwn) setProperty(machine, object, target.name.text, UNDEFINED, { certain: true });
    else inputs.push(...atomsOf(object.fallback, 'input'));
  }
  if (inputs.length === 0) return PRIMITIVE;
  const names = isNamed ? [target.name.text] : (namesOf(machine.evaluate(target.argumentExpression)) ?? []);
  for (const name of names.filter((it) => machine.catalog.choices.has(it)))
    for (const input of inputs) withdraw(machine, input, name, { isCopy: !owners.includes(input) });
  return PRIMITIVE;
}

const patternOf = perObject(evaluatePattern);

export function evaluate(machine: Machine, node: TS.Expression): Value {
  const { SyntaxKind } = ts;
  switch (node.kind) {
    case SyntaxKind.Identifier: {
      const cell = machine.frame.scope.find((node as TS.Identifier).text);
      return cell ? readVariable(machine, cell) : globalValue(machine, node as TS.Identifier);
    }
    case SyntaxKind.PropertyAccessExpression: {
      const { expression, name } = node as TS.PropertyAccessExpression;
      if (expression.kind === SyntaxKind.SuperKeyword) return superMember(machine, name.text, node);
      return machine.member(machine.evaluate(expression), name.text, node);
    }
    case SyntaxKind.CallExpression:
      return evaluateCall(machine, node as TS.CallExpression);
    case SyntaxKind.StringLiteral:
    case SyntaxKind.NoSubstitutionTemplateLiteral:
      return [{ kind: 'constant', value: (node as TS.StringLiteralLike).text, node }];
    case SyntaxKind.NumericLiteral:
      return constant(Number((node as TS.NumericLiteral).text));
    case SyntaxKind.TrueKeyword:
      return TRUE;
    case SyntaxKind.FalseKeyword:
      return FALSE;
    case SyntaxKind.NullKeyword:
      return NULL;
    case SyntaxKind.ThisKeyword:
      return machine.frame.scope.find('this')?.value ?? UNKNOWN;
    case SyntaxKind.BinaryExpression:
      return evaluateBinary(machine, node as TS.BinaryExpression);
    case SyntaxKind.PrefixUnaryExpression:
    case SyntaxKind.PostfixUnaryExpression:
      return evaluateUnary(machine, node as TS.PrefixUnaryExpression);
    case SyntaxKind.ObjectLiteralExpression:
      return evaluateObject(machine, node as TS.ObjectLiteralExpression);
    case SyntaxKind.ArrayLiteralExpression:
      return evaluateArray(machine, node as TS.ArrayLiteralExpression);
    case SyntaxKind.TemplateExpression:
      return concatAt(machine, node, interleave(templateParts(machine, node as TS.TemplateExpression)));
    case SyntaxKind.ArrowFunction:
    case SyntaxKind.FunctionExpression:
      return [newClosure(machine, node as TS.ArrowFunction, machine.frame.scope, machine.frame.home)];
    case SyntaxKind.AwaitExpression:
    case SyntaxKind.ParenthesizedExpression:
    case SyntaxKind.NonNullExpression:
    case SyntaxKind.ExpressionWithTypeArguments:
      return machine.evaluate((node as TS.AwaitExpression).expression);
    case SyntaxKind.AsExpression:
    case SyntaxKind.SatisfiesExpression:
    case SyntaxKind.TypeAssertionExpression: {
      const { expression, type } = node as TS.AsExpression;
      const value = machine.evaluate(expression);
      noteAnnotated(machine, type, value);
      return annotate(machine, value, type);
    }
    case SyntaxKind.ConditionalExpression:
      return evaluateConditional(machine, node as TS.ConditionalExpression);
    case SyntaxKind.ElementAccessExpression:
      return evaluateElement(machine, node as TS.ElementAccessExpression);
    case SyntaxKind.NewExpression:
      return evaluateNew(machine, node as TS.NewExpression);
    case SyntaxKind.TaggedTemplateExpression:
      return evaluateTaggedTemplate(machine, node as TS.TaggedTemplateExpression);
    case SyntaxKind.TypeOfExpression:
      return typeOf(machine.evaluate((node as TS.TypeOfExpression).expression));
    case SyntaxKind.VoidExpression:
      machine.evaluate((node as TS.VoidExpression).expression);
      return UNDEFINED;
    case SyntaxKind.YieldExpression:
      return evaluateYield(machine, node as TS.YieldExpression);
    case SyntaxKind.ClassExpression:
      return [defineClass(machine, node as TS.ClassExpression)];
    case SyntaxKind.RegularExpressionLiteral:
      return patternOf(node as TS.RegularExpressionLiteral);
    case SyntaxKind.DeleteExpression:
      return evaluateDelete(machine, node as TS.DeleteExpression);
    default:
      return PRIMITIVE;
  }
}

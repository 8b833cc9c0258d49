import { compared } from '../../analysis/domain/defaults.js';
import { onlyString } from '../../analysis/domain/text.js';
import { atomsOf, FALSE, isStringOrUrl, isTaint, PRIMITIVE, TRUE, unionOf } from '../../analysis/domain/values.js';
import { concatAt } from '../../analysis/events.js';
import { equals, lessThan, not } from '../../analysis/operations/comparisons.js';
import { numberTest, stringTest } from '../../analysis/taint/guards.js';
import { inputsIn, isNumeric } from '../../analysis/taint/taints.js';
import type { Atom, Primitive, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { loopCondition } from '../../syntax/expressions.js';
import { isAssignmentOperator, unwrap } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { arithmetic } from '../builtins/numbers.js';
import { hasKey } from '../builtins/objects.js';
import type { Machine } from '../machine.js';
import { isCopyOfInput } from '../objects/assignment.js';
import { accumulated } from '../objects/growth.js';
import { asSingleton } from '../objects/singletons.js';
import { assign } from './bindings.js';
import { choiceTest, typeOf } from './comparisons.js';
import { logical } from './conditions.js';

const isNumber = (atom: Atom): boolean =>
  (atom.kind === 'constant' && typeof atom.value === 'number') || (isTaint(atom) && isNumeric(atom));

function add(machine: Machine, left: Value, right: Value, node: TS.Expression): Value {
  const atoms = [...left, ...right];
  return atoms.some(isNumber) && !atoms.some(isStringOrUrl)
    ? arithmetic('+', left, right)
    : concatAt(machine, node, [left, right]);
}

function descendsFrom(classes: Value, ancestor: Atom): boolean {
  return classes.some((atom) => atom === ancestor || (atom.kind === 'object' && descendsFrom(atom.inherits, ancestor)));
}

function instanceOf(value: Value, [cls, ...others]: Value): Value {
  if (cls?.kind !== 'object' || others.length > 0) return PRIMITIVE;
  return unionOf(value, (atom) =>
    atom.kind !== 'object' ? PRIMITIVE : descendsFrom(atom.inherits, cls) ? TRUE : FALSE,
  );
}

/** Tells the loop whose condition this is what is compared. */
function noteOperands(machine: Machine, node: TS.Node, left: Value, right: Value): void {
  const { loop } = machine.frame;
  const test = loop && loopCondition(nodeOf(loop));
  if (test && test.pos <= node.pos && node.end <= test.end) loop?.operands.push(left, right);
}

/** Whether it is `options.url` of a copy of the input. Code that cleans a copy asks for a type to learn what was sent. */
function isInCopy(machine: Machine, node: TS.Expression): boolean {
  const owner = ts.isPropertyAccessExpression(node) && ts.isIdentifier(node.expression) ? node.expression : undefined;
  return owner !== undefined && atomsOf(machine.evaluate(owner), 'object').some(isCopyOfInput);
}

function equality(machine: Machine, node: TS.BinaryExpression, { loose }: { loose: boolean }): Value {
  const subject = unwrap(node.left);
  if (ts.isTypeOfExpression(subject)) {
    const [operand, right] = [machine.evaluate(subject.expression), machine.evaluate(node.right)];
    const type = onlyString(right) ?? '';
    if (type === 'number' && inputsIn(operand).length > 0) return numberTest(operand);
    const presence =
      (type === 'undefined' || (/^(?:string|boolean)$/.test(type) && isInCopy(machine, subject.expression))) &&
      choiceTest(machine, operand);
    if (presence) return type === 'undefined' ? not(presence) : presence;
    return equals(machine, typeOf(operand), right, node, { loose });
  }
  const callee = ts.isCallExpression(subject) && subject.arguments.length === 1 ? subject.expression : subject;
  if (
    callee !== subject &&
    ts.isPropertyAccessExpression(callee) &&
    callee.name.text === 'indexOf' &&
    node.right.getText() === '0'
  ) {
    const [text, start] = [callee.expression, (subject as TS.CallExpression).arguments[0]!].map((part) =>
      machine.evaluate(part),
    );
    return stringTest(text!, 'startsWith', start!);
  }
  const [left, right] = [machine.evaluate(node.left), machine.evaluate(node.right)];
  const isSame = (a: Primitive, b: Primitive): boolean => (loose ? (a ?? null) === (b ?? null) : a === b);
  return compared(equals(machine, left, right, node, { loose }), [left, right], isSame);
}

function ordered(machine: Machine, small: Value, large: Value, { orEqual }: { orEqual: boolean }): Value {
  const isLess = (a: Primitive, b: Primitive): boolean => Number(a) < Number(b) || (orEqual && a === b);
  return compared(lessThan(machine, small, large, { orEqual }), [small, large], isLess);
}

function compute(machine: Machine, operator: string, left: Value, right: Value, node: TS.Expression): Value {
  switch (operator) {
    case ',':
      return right;
    case '+':
      return add(machine, left, right, node);
    case '<':
    case '<=':
      noteOperands(machine, node, left, right);
      return ordered(machine, left, right, { orEqual: operator === '<=' });
    case '>':
    case '>=':
      noteOperands(machine, node, right, left);
      return ordered(machine, right, left, { orEqual: operator === '>=' });
    case 'in':
      return hasKey(machine, right, left, node);
    case 'instanceof':
      return instanceOf(left, right);
    default:
      return arithmetic(operator, left, right);
  }
}

/** The request, for the variable that a dispatcher reads it into: `let request; try { request = JSON.parse(line) }`. */
function givenTo({ request }: Machine, target: TS.Expression): Value | undefined {
  const declaration = request?.given && ts.isIdentifier(target) ? declarationOf(target) : undefined;
  return declaration && request?.given?.get(ts.getNameOfDeclaration(declaration) ?? target);
}

export function evaluateBinary(machine: Machine, node: TS.BinaryExpression): Value {
  const { kind } = node.operatorToken;
  const token = ts.tokenToString(kind) ?? '';
  const assigns = isAssignmentOperator(kind);
  const operator = assigns ? token.slice(0, -1) : token;
  const stored = (computed: Value): Value => {
    if (!assigns) return computed;
    const value = givenTo(machine, node.left) ?? asSingleton(machine, node, accumulated(machine, node, computed));
    assign(machine, node.left, value);
    return value;
  };
  switch (operator) {
    case '':
      return stored(machine.evaluate(node.right));
    case '&&':
    case '||':
    case '??':
      return logical(machine, node, operator, () => stored(machine.evaluate(node.right)));
    case '==':
    case '===':
      return equality(machine, node, { loose: operator === '==' });
    case '!=':
    case '!==':
      return not(equality(machine, node, { loose: operator === '!=' }));
    default:
      return stored(compute(machine, operator, machine.evaluate(node.left), machine.evaluate(node.right), node));
  }
}

export function evaluateUnary(machine: Machine, node: TS.PrefixUnaryExpression | TS.PostfixUnaryExpression): Value {
  const operand = machine.evaluate(node.operand);
  switch (node.operator) {
    case ts.SyntaxKind.ExclamationToken:
      return not(operand);
    case ts.SyntaxKind.MinusToken:
      return arithmetic('*', operand, [{ kind: 'constant', value: -1 }]);
    case ts.SyntaxKind.PlusToken:
      return arithmetic('*', operand, [{ kind: 'constant', value: 1 }]);
    case ts.SyntaxKind.TildeToken:
      return operand.some((atom) => atom.kind === 'guard') ? operand : arithmetic('~', operand, PRIMITIVE);
    default: {
      const value = arithmetic('+', operand, PRIMITIVE);
      assign(machine, node.operand, value);
      return value;
    }
  }
}

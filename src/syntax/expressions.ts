import { ts, type TS } from '../project/typescript.js';
import { declarationOf } from './declarations.js';
import { findInBody, isAssignmentOperator, isFunctionNode, literalName, unwrap } from './nodes.js';

/** Every node at or under `root` that passes the test, leaving out nested functions. */
export function findAllInBody<Found extends TS.Node>(root: TS.Node, test: (node: TS.Node) => node is Found): Found[];
export function findAllInBody(root: TS.Node, test: (node: TS.Node) => boolean): TS.Node[];
export function findAllInBody(root: TS.Node, test: (node: TS.Node) => boolean): TS.Node[] {
  const found: TS.Node[] = [];
  findInBody(root, (node) => {
    if (test(node)) found.push(node);
    return false;
  });
  return found;
}

/** The name of a variable, the last name of `a.b.c`, or a literal's text; otherwise empty. */
export const lastNameOf = (node: TS.Node): string =>
  literalName(ts.isPropertyAccessExpression(node) ? node.name : node) ?? '';

/** `this.a.b`, however it is spaced, cast or guarded with `?.`; undefined for anything but a variable or its members. */
export function referenceOf(expression: TS.Expression): string | undefined {
  const node = unwrap(expression);
  if (ts.isIdentifier(node)) return node.text;
  if (node.kind === ts.SyntaxKind.ThisKeyword) return 'this';
  const isNamed = ts.isPropertyAccessExpression(node);
  if (!isNamed && !ts.isElementAccessExpression(node)) return undefined;
  const [owner, name] = [referenceOf(node.expression), literalName(isNamed ? node.name : node.argumentExpression)];
  return owner === undefined || name === undefined ? undefined : `${owner}.${name}`;
}

export type MethodCall = TS.CallExpression & { expression: TS.PropertyAccessExpression };

/** Whether it is `owner.name(…)`, with one of these names. */
export const callsMethod = (node: TS.Node, ...names: string[]): node is MethodCall =>
  ts.isCallExpression(node) &&
  ts.isPropertyAccessExpression(node.expression) &&
  names.includes(node.expression.name.text);

/** Whether it calls or constructs this global, such as `Promise` or `Promise.resolve`. */
export const callsGlobal = (node: TS.Node, name: string): boolean =>
  ts.isCallOrNewExpression(node) && referenceOf(node.expression) === name;

/** The name that `new Promise((resolve) => …)` gives to its first parameter. */
export function resolverOf(node: TS.Node): string | undefined {
  const [executor] = ts.isNewExpression(node) && callsGlobal(node, 'Promise') ? (node.arguments ?? []) : [];
  return executor && ts.isFunctionLike(executor) ? literalName(executor.parameters[0]?.name) : undefined;
}

/** What a variable is first set to. */
export function initializerOf(node: TS.Node): TS.Expression | undefined {
  const declaration = ts.isIdentifier(node) ? declarationOf(node) : undefined;
  return declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
}

/** The value of a constant that is written out. */
export function literalOf(
  expression: TS.Expression,
): { value: string | number | boolean | null | undefined } | undefined {
  const node = unwrap(expression);
  if (ts.isNumericLiteral(node)) return { value: Number(node.text) };
  if (ts.isStringLiteralLike(node)) return { value: node.text };
  if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.MinusToken)
    return ts.isNumericLiteral(node.operand) ? { value: -Number(node.operand.text) } : undefined;
  const { TrueKeyword, FalseKeyword, NullKeyword } = ts.SyntaxKind;
  if (node.kind === TrueKeyword || node.kind === FalseKeyword) return { value: node.kind === TrueKeyword };
  if (node.kind === NullKeyword) return { value: null };
  return ts.isIdentifier(node) && node.text === 'undefined' ? { value: undefined } : undefined;
}

export const isNegation = (node: TS.Node): node is TS.PrefixUnaryExpression =>
  ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.ExclamationToken;

/** True for `==` and `===`, false for `!=` and `!==`, and undefined for any other operator. */
export function testsEquality({ operatorToken: { kind } }: TS.BinaryExpression): boolean | undefined {
  const { EqualsEqualsToken, EqualsEqualsEqualsToken, ExclamationEqualsToken, ExclamationEqualsEqualsToken } =
    ts.SyntaxKind;
  if (kind === EqualsEqualsToken || kind === EqualsEqualsEqualsToken) return true;
  return kind === ExclamationEqualsToken || kind === ExclamationEqualsEqualsToken ? false : undefined;
}

/** Whether it is `<`, `<=`, `>` or `>=`. */
export function isOrdering(node: TS.Node): node is TS.BinaryExpression {
  const { LessThanToken, LessThanEqualsToken, GreaterThanToken, GreaterThanEqualsToken } = ts.SyntaxKind;
  return (
    ts.isBinaryExpression(node) &&
    [LessThanToken, LessThanEqualsToken, GreaterThanToken, GreaterThanEqualsToken].includes(node.operatorToken.kind)
  );
}

/** What an assignment, a `++` or a `--` changes. */
export function targetOf(node: TS.Node): TS.Expression | undefined {
  if (ts.isBinaryExpression(node)) return isAssignmentOperator(node.operatorToken.kind) ? node.left : undefined;
  const isStep =
    (ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node)) &&
    (node.operator === ts.SyntaxKind.PlusPlusToken || node.operator === ts.SyntaxKind.MinusMinusToken);
  return isStep ? node.operand : undefined;
}

/** 1 for `n++`, `n += x` and `n = n + 2`, -1 for their opposites, and 0 for anything else. */
export function directionOf(node: TS.Node): 1 | -1 | 0 {
  const { PlusPlusToken, PlusEqualsToken, MinusEqualsToken, EqualsToken, PlusToken, MinusToken } = ts.SyntaxKind;
  if (!targetOf(node)) return 0;
  if (!ts.isBinaryExpression(node)) return (node as TS.PostfixUnaryExpression).operator === PlusPlusToken ? 1 : -1;
  const value = unwrap(node.right);
  const isSpelledOut =
    node.operatorToken.kind === EqualsToken &&
    ts.isBinaryExpression(value) &&
    ts.isNumericLiteral(value.right) &&
    referenceOf(value.left) === referenceOf(node.left);
  const { kind } = (isSpelledOut ? value : node).operatorToken;
  return kind === PlusEqualsToken || kind === PlusToken ? 1 : kind === MinusEqualsToken || kind === MinusToken ? -1 : 0;
}

/** The first node at or under `root` that passes the test, nested functions included. */
export function findDeep(root: TS.Node, test: (node: TS.Node) => boolean): TS.Node | undefined {
  return test(root) ? root : ts.forEachChild(root, (child) => findDeep(child, test));
}

export function loopCondition(node: TS.Node): TS.Expression | undefined {
  if (ts.isForStatement(node)) return node.condition;
  return ts.isWhileStatement(node) || ts.isDoStatement(node) ? node.expression : undefined;
}

/** The node and those around it, up to its function or file. */
export function* outwardFrom(node: TS.Node): Generator<TS.Node> {
  for (let inner = node; inner.parent; inner = inner.parent) {
    yield inner;
    if (isFunctionNode(inner.parent)) return;
  }
}

/** Whether every path through a statement comes to one that `isEnd` accepts. */
export function alwaysEnds(statement: TS.Node | undefined, isEnd: (statement: TS.Node) => boolean): boolean {
  if (!statement) return false;
  const ends = (inner: TS.Node | undefined): boolean => alwaysEnds(inner, isEnd);
  if (ts.isBlock(statement)) return statement.statements.some(ends);
  if (ts.isIfStatement(statement)) return ends(statement.thenStatement) && ends(statement.elseStatement);
  if (!ts.isTryStatement(statement)) return isEnd(statement);
  const { tryBlock, catchClause, finallyBlock } = statement;
  return ends(finallyBlock) || (ends(tryBlock) && (!catchClause || ends(catchClause.block)));
}

export const isJump = (node: TS.Node): boolean => ts.isReturnStatement(node) || ts.isThrowStatement(node);

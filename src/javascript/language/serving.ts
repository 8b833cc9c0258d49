// How code that handles an HTTP request reads it and turns it away.

import type { Branch, ServingSyntax, Stop } from '../../analysis/syntax/serving.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import {
  alwaysEnds,
  callsGlobal,
  callsMethod,
  findAllInBody,
  findDeep,
  initializerOf,
  isJump,
  isNegation,
  lastNameOf,
  literalOf,
  loopCondition,
  outwardFrom,
  testsEquality,
} from '../../syntax/expressions.js';
import { isLazyAssignment } from '../../syntax/lazy.js';
import {
  consumerOf,
  enclosingFunction,
  findInBody,
  isFunctionNode,
  isOperation,
  literalName,
  unwrap,
} from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';

const isEnd = (statement: TS.Node): boolean =>
  isJump(statement) || (ts.isExpressionStatement(statement) && callsGlobal(statement.expression, 'process.exit'));

function earlyExitOf(statement: TS.Node): Branch[] {
  if (!ts.isIfStatement(statement)) return [];
  const { expression: test, thenStatement, elseStatement } = statement;
  if (alwaysEnds(thenStatement, isEnd)) return [{ test, outcome: false }];
  return alwaysEnds(elseStatement, isEnd) ? [{ test, outcome: true }] : [];
}

function branchesAt(node: TS.Node): Branch[] {
  const { parent } = node;
  if (ts.isIfStatement(parent) && node !== parent.expression)
    return [{ test: parent.expression, outcome: node === parent.thenStatement }];
  if (ts.isConditionalExpression(parent) && node !== parent.condition)
    return [{ test: parent.condition, outcome: node === parent.whenTrue }];
  const isAnd = isOperation(parent, ts.SyntaxKind.AmpersandAmpersandToken);
  if (isAnd || isOperation(parent, ts.SyntaxKind.BarBarToken))
    return node === parent.right ? [{ test: parent.left, outcome: isAnd }] : [];
  if (!ts.isBlock(parent) && !ts.isSourceFile(parent) && !ts.isCaseOrDefaultClause(parent)) return [];
  const exits = parent.statements.flatMap((statement) => (statement.end <= node.pos ? earlyExitOf(statement) : []));
  return ts.isCaseClause(parent) ? [...exits, { test: parent.expression, outcome: true }] : exits;
}

/** A number that is handed over or stored, as in `res.status(403)` and `{ status: 403 }`, and not only compared. */
function errorStatusAt(node: TS.Node): number | undefined {
  if (!ts.isNumericLiteral(node) && !ts.isIdentifier(node)) return undefined;
  const user = consumerOf(node);
  const isGiven =
    ts.isCallOrNewExpression(user) ||
    ts.isConditionalExpression(user) ||
    isOperation(user, ts.SyntaxKind.EqualsToken) ||
    (ts.isPropertyAssignment(user) && /^(?:status(?:Code)?|code)$/.test(literalName(user.name) ?? ''));
  const status = isGiven ? literalOf(initializerOf(node) ?? node)?.value : undefined;
  return typeof status === 'number' && status >= 400 && status <= 503 ? status : undefined;
}

/** Whether it calls a middleware's last parameter, which lets the request go on unless it is given an error. */
function callsNext(node: TS.Node, fn: TS.Node): node is TS.CallExpression {
  const next = isFunctionNode(fn) && fn.parameters.length > 1 ? fn.parameters.at(-1) : undefined;
  return (
    next !== undefined &&
    ts.isCallExpression(node) &&
    ts.isIdentifier(node.expression) &&
    declarationOf(node.expression) === next
  );
}

function stopsIn(fn: TS.Node): Stop[] {
  const stops: Stop[] = [];
  findAllInBody(fn, (node) => {
    const status = errorStatusAt(node);
    const isError = ts.isNewExpression(node) && /(?:Error|Exception)$/.test(lastNameOf(node.expression));
    if (status !== undefined || isError || ts.isThrowStatement(node) || callsMethod(node, 'destroy'))
      stops.push({ node, how: 'fails', status });
    else if (ts.isReturnStatement(node)) stops.push({ node, how: 'returns' });
    else if (callsNext(node, fn)) stops.push({ node, how: 'returns', reason: node.arguments[0] });
    return false;
  });
  return stops;
}

const isParameter = (node: TS.Expression): boolean =>
  ts.isIdentifier(node) && declarationOf(node)?.kind === ts.SyntaxKind.Parameter;

/** A request's headers, or the parts of its URL that may hold a secret as they do. */
function isHeaders(expression: TS.Expression): boolean {
  const holds = (node: TS.Expression): boolean =>
    /^(?:headers|searchParams)$/.test(lastNameOf(node)) ||
    (ts.isPropertyAccessExpression(node) &&
      /^(?:query|params|cookies)$/.test(node.name.text) &&
      isParameter(node.expression));
  const node = unwrap(expression);
  return holds(node) || holds(unwrap(initializerOf(node) ?? node));
}

function keyOf(expression: TS.Expression | undefined): string | undefined {
  const value = expression && literalOf(initializerOf(unwrap(expression)) ?? expression)?.value;
  return typeof value === 'string' ? value : undefined;
}

/** The header that this very node reads. */
function headerAt(node: TS.Node): string | undefined {
  if (ts.isElementAccessExpression(node))
    return isHeaders(node.expression) ? keyOf(node.argumentExpression) : undefined;
  if (callsMethod(node, 'get', 'has', 'header')) {
    const { expression: owner, name } = node.expression;
    const isRequest = name.text === 'header' || isHeaders(owner) || isParameter(unwrap(owner));
    return isRequest && node.arguments.length === 1 ? keyOf(node.arguments[0]) : undefined;
  }
  if (ts.isBindingElement(node)) {
    const whole = node.parent.parent;
    const isFromHeaders = ts.isBindingElement(whole)
      ? literalName(whole.propertyName) === 'headers'
      : whole.initializer && isHeaders(whole.initializer);
    return isFromHeaders ? literalName(node.propertyName ?? node.name) : undefined;
  }
  if (!ts.isPropertyAccessExpression(node) || callsMethod(node.parent, node.name.text)) return undefined;
  if (isHeaders(node.expression)) return node.name.text;
  // Express and Fastify parse the Host header.
  return /^host(?:name)?$/.test(node.name.text) && isParameter(unwrap(node.expression)) ? 'host' : undefined;
}

/** A request's URL is often parsed against its Host header, which has no say in these parts. */
const isPartOfPath = (name: TS.Node): boolean => /^(?:pathname|search|searchParams)$/.test(literalName(name) ?? '');

function readsOf(code: TS.Node): ReturnType<ServingSyntax['readsOf']> {
  const headers: string[] = [];
  const calls: TS.Node[] = [];
  const followed = new Set<TS.Node>();
  const follow = (declaration: TS.Node | undefined): void => {
    if (!declaration || followed.has(declaration) || !enclosingFunction(declaration)) return;
    followed.add(declaration);
    if (ts.isVariableDeclaration(declaration) && declaration.initializer) visit(declaration.initializer);
    if (!ts.isBindingElement(declaration) || isPartOfPath(declaration.propertyName ?? declaration.name)) return;
    const header = headerAt(declaration);
    if (header === undefined) follow(declaration.parent.parent);
    else headers.push(header);
  };
  const visit = (node: TS.Node): void => {
    const header = headerAt(node);
    if (header !== undefined) return void headers.push(header);
    if (ts.isCallExpression(node)) calls.push(node);
    if (ts.isIdentifier(node)) follow(declarationOf(node));
    else if (!ts.isPropertyAccessExpression(node)) ts.forEachChild(node, visit);
    else if (!isPartOfPath(node.name)) visit(node.expression);
  };
  visit(code);
  return { headers, calls };
}

function isRequestPath(expression: TS.Expression): boolean {
  const node = unwrap(initializerOf(expression) ?? expression);
  const binding = ts.isIdentifier(node) ? declarationOf(node) : undefined;
  const name = binding && ts.isBindingElement(binding) ? literalName(binding.propertyName ?? binding.name) : undefined;
  return /^(?:url|originalUrl|path|pathname)$/.test(
    ts.isPropertyAccessExpression(node) ? node.name.text : (name ?? ''),
  );
}

function pathsFor(test: TS.Node): ReturnType<ServingSyntax['pathsFor']> {
  const node = unwrap(test as TS.Expression);
  if (isOperation(node, ts.SyntaxKind.AmpersandAmpersandToken)) {
    const found = pathsFor(node.left) ?? pathsFor(node.right);
    return found && { ...found, asksNoMore: false };
  }
  if (isOperation(node, ts.SyntaxKind.BarBarToken)) {
    const [left, right] = [pathsFor(node.left), pathsFor(node.right)];
    return left && right && { paths: [...left.paths, ...right.paths], asksNoMore: left.asksNoMore && right.asksNoMore };
  }
  const [subject, written] = callsMethod(node, 'startsWith')
    ? [node.expression.expression, node.arguments[0]]
    : ts.isBinaryExpression(node) && testsEquality(node)
      ? [node.left, node.right]
      : [];
  const path = subject && isRequestPath(subject) ? keyOf(written) : undefined;
  return path?.startsWith('/') ? { paths: [path], asksNoMore: true } : undefined;
}

function operandsOf(test: TS.Node): string[] {
  const node = unwrap(test as TS.Expression);
  if (isNegation(node)) return operandsOf(node.operand);
  return isOperation(node, ts.SyntaxKind.AmpersandAmpersandToken) || isOperation(node, ts.SyntaxKind.BarBarToken)
    ? [node.left, node.right].flatMap(operandsOf)
    : [node.getText()];
}

function isEndless(loop: TS.Node): boolean {
  const test = loopCondition(loop);
  const leaves = (node: TS.Node): boolean => isJump(node) || ts.isBreakStatement(node) || ts.isYieldExpression(node);
  return (test ? literalOf(test)?.value === true : ts.isForStatement(loop)) && !findInBody(loop, leaves);
}

function variableOf(place: TS.Node): TS.Node | undefined {
  const isMethodCall = ts.isCallExpression(place) && ts.isPropertyAccessExpression(place.expression);
  const node = isMethodCall ? unwrap(place.expression.expression) : place;
  return ts.isIdentifier(node) ? declarationOf(node) : undefined;
}

function lazyHolderOf(target: TS.Node): TS.Node | undefined {
  const assignment = consumerOf(target);
  if (!ts.isBinaryExpression(assignment) || !isLazyAssignment(assignment)) return undefined;
  let root = unwrap(assignment.left);
  while (ts.isPropertyAccessExpression(root)) root = unwrap(root.expression);
  if (!ts.isIdentifier(root)) return undefined;
  return declarationOf(root) ?? (/^global(?:This)?$/.test(root.text) ? root.getSourceFile() : undefined);
}

function namesTableOf(fn: TS.Node, store: TS.Node): boolean {
  const access = ts.isCallExpression(store) ? unwrap(store.expression) : store;
  const isAccess = ts.isPropertyAccessExpression(access) || ts.isElementAccessExpression(access);
  const name = isAccess ? lastNameOf(unwrap(access.expression)) : '';
  return name === '' || findDeep(fn, (node) => literalName(node) === name) !== undefined;
}

export const serving: ServingSyntax = {
  branchesTo: (place: TS.Node) => [...outwardFrom(place)].flatMap(branchesAt),
  isInCatch: (place: TS.Node) => [...outwardFrom(place)].some(ts.isCatchClause),
  pathsFor,
  operandsOf,
  isExecutor: (fn: TS.Node) => isFunctionNode(fn) && callsGlobal(consumerOf(fn), 'Promise'),
  isEndless,
  variableOf,
  stopsIn,
  readsOf,
  callsNamed: (file: TS.SourceFile, names) =>
    names
      .flatMap((name) => outlineOf(file).calls.get(name) ?? [])
      .map((node) => ({ node, owner: enclosingFunction(node) ?? file })),
  namesTableOf,
  lazyHolderOf,
};

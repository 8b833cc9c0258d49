// Where an `await` can stand, and how it is written.
import { ts, type TS } from '../../../project/typescript.js';
import {
  consumerOf,
  enclosingFunction,
  isAssignmentOperator,
  isAsync,
  isFunctionNode,
  literalName,
} from '../../../syntax/nodes.js';
import type { Draft } from '../../kit/draft.js';
import { braced } from '../../kit/style.js';
import type { Fn } from './callbacks.js';
import { isCompiledBody } from './promises.js';

/** The function, or the file, in which an `await` at this node would be. */
export const frameOf = (node: TS.Node): Fn | TS.SourceFile => enclosingFunction(node) ?? node.getSourceFile();

export const canAwait = (frame: TS.Node): boolean => isAsync(frame) || ts.isSourceFile(frame) || isCompiledBody(frame);

/** Compiled for an old target, an async function is a generator. */
export const awaitKeywordAt = (node: TS.Node): string => (isCompiledBody(frameOf(node)) ? 'yield' : 'await');

/** What keeps the code at a node from ever awaiting, in a few words. */
export function obstacleAt(node: TS.Node): string | undefined {
  for (let outer = node.parent; !ts.isSourceFile(outer); outer = outer.parent) {
    if (ts.isParameter(outer)) return "a parameter's default";
    if (ts.isConstructorDeclaration(outer)) return 'a constructor';
    if (ts.isAccessor(outer)) return ts.isGetAccessor(outer) ? 'a getter' : 'a setter';
    if (ts.isPropertyDeclaration(outer)) return 'a class field';
    if (ts.isClassStaticBlockDeclaration(outer)) return 'a static block';
    if (ts.isModuleBlock(outer) || ts.isEnumMember(outer) || ts.isDecorator(outer)) return 'a declaration';
    if (!isFunctionNode(outer)) continue;
    if (outer.asteriskToken && !canAwait(outer)) return 'a generator';
    return outer.type && ts.isTypePredicateNode(outer.type) ? 'a type guard' : undefined;
  }
  return undefined;
}

export function isWaitedFor(node: TS.Node): boolean {
  const user = consumerOf(node);
  return ts.isAwaitExpression(user) || (ts.isYieldExpression(user) && isCompiledBody(frameOf(user)));
}

/** Whether a function gives the node's value as its own result, with no `catch` or `finally` in between. */
export function isHandedOn(node: TS.Node): boolean {
  const [user, frame] = [consumerOf(node), frameOf(node)];
  if (user !== node.parent || !(user === frame || ts.isReturnStatement(user))) return false;
  return !ts.findAncestor(node, (outer) => (outer === frame ? 'quit' : ts.isTryStatement(outer)));
}

/** `!await x` and `await x + 1` parse as meant, but make a reader stop. */
function isOperand(node: TS.Node): boolean {
  const { parent } = node;
  if (ts.isConditionalExpression(parent)) return parent.condition === node;
  if (ts.isBinaryExpression(parent)) return !isAssignmentOperator(parent.operatorToken.kind);
  return [
    ts.isPrefixUnaryExpression,
    ts.isTypeOfExpression,
    ts.isSpreadElement,
    ts.isSpreadAssignment,
    ts.isAsExpression,
  ].some((test) => test(parent));
}

/** Awaits a node, in the way of its function. */
export function wait(draft: Draft, node: TS.Node): void {
  if (isWaitedFor(node)) return;
  const frame = frameOf(node);
  if (!isCompiledBody(frame) && isOperand(node)) draft.wrap(node, '(await ', ')');
  else if (!isCompiledBody(frame)) draft.await(node);
  else if (ts.isExpressionStatement(node.parent) || ts.isVariableDeclaration(node.parent)) draft.wrap(node, 'yield ');
  else draft.wrap(node, '(yield ', ')');
}

/** Awaits a call of whose result one field is wanted: `const { stdout } = await …`, or `(await …).stdout`. */
export function takeField(draft: Draft, call: TS.Node, field: string): void {
  const { parent } = call;
  const name = ts.isVariableDeclaration(parent) && !parent.type ? literalName(parent.name) : undefined;
  if (name === undefined) return draft.wrap(call, `(${awaitKeywordAt(call)} `, `).${field}`);
  const pattern = braced([name === field ? field : `${field}: ${name}`], draft.styleAt(call));
  draft.replace((parent as TS.VariableDeclaration).name, pattern);
  draft.wrap(call, `${awaitKeywordAt(call)} `);
}

// What the form of a loop or a recursion says of how it ends.

import { causedBy } from '../../analysis/call-graph.js';
import type { LoopShape } from '../../analysis/language.js';
import { contains } from '../../analysis/places.js';
import type { Call, Event, Loop } from '../../analysis/types.js';
import { STATE_QUERY } from '../../catalog/heuristics.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import {
  callsGlobal,
  callsMethod,
  directionOf,
  findAllInBody,
  findDeep,
  isJump,
  isOrdering,
  lastNameOf,
  loopCondition,
  referenceOf,
  targetOf,
} from '../../syntax/expressions.js';
import { findInBody, isAsync, isOperation, unwrap } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { nodeOf } from '../../syntax/places.js';
import { perObject } from '../../util/memo.js';
import { keepsCount } from '../objects/iteration.js';

export const leavesLoop = (node: TS.Node): boolean => ts.isBreakStatement(node) || isJump(node);

/** The conditions that decide when it ends. */
function exitTests(node: TS.IterationStatement): TS.Expression[] {
  const test = loopCondition(node);
  const own = test && unwrap(test).kind !== ts.SyntaxKind.TrueKeyword && !ts.isNumericLiteral(test) ? [test] : [];
  if (own.length > 0) return own;
  const breaking = findAllInBody(node.statement, ts.isIfStatement).filter((inner) => findInBody(inner, leavesLoop));
  return breaking.map(({ expression }) => expression);
}

const eventsUnder = ({ summary }: Event, root: TS.Node): Event[] =>
  summary.events.filter((event) => contains(root, event.node) && event.kind !== 'loop');

export function readsClock(loop: Event, root: TS.Node): boolean {
  const events = eventsUnder(loop, root);
  const inner = [...causedBy(events.flatMap((event) => (event.kind === 'call' ? event.callee : [])))];
  const reached = [...events, ...(inner.length <= 2 ? inner.flatMap((one) => one.events) : [])];
  return reached.some((event) => event.kind === 'library' && event.api.clock);
}

/** The expressions that give a variable its values within the loop. */
function sourcesOf(loop: TS.Node, variable: TS.Identifier): TS.Node[] {
  const declaration = declarationOf(variable);
  const updates = findAllInBody(loop, (node) => {
    const target = targetOf(node);
    return target !== undefined && referenceOf(target) === variable.text;
  });
  const isInBody = declaration && contains((loop as TS.IterationStatement).statement, declaration);
  return isInBody ? [...updates, declaration] : updates;
}

export const variablesIn = (root: TS.Node): TS.Identifier[] =>
  findAllInBody(root, ts.isIdentifier).filter(
    (node) => !(ts.isPropertyAccessExpression(node.parent) && node.parent.name === node),
  );

const readsMember = (node: TS.Node, ...names: string[]): boolean =>
  ts.isPropertyAccessExpression(node) && names.includes(node.name.text);

export const drains = (node: TS.Node): boolean => readsMember(node, 'length', 'size', 'shift', 'pop', 'next', 'exec');

/** `list.length < n`, in a loop that fills the list. */
const waitsToFill = (node: TS.Node): boolean =>
  isOrdering(node) && node.operatorToken.getText().startsWith('<') && readsMember(node.left, 'length', 'size');

export function spinOf(loop: Loop): 'clock' | 'flag' | undefined {
  const node = nodeOf(loop) as TS.IterationStatement;
  const isSteered = ts.isForStatement(node) && node.incrementor && node.condition;
  if (isSteered && outlineOf(node.getSourceFile()).assignedInLoop.has(node)) return undefined;
  const tests = exitTests(node);
  if (tests.length === 0) return undefined;
  const sources = tests.flatMap(variablesIn).flatMap((variable) => sourcesOf(node, variable));
  // A variable that the loop advances, or a list that it drains, ends it by itself.
  if (sources.some((source) => !readsClock(loop, source)) || tests.some((test) => findInBody(test, drains)))
    return undefined;
  if ([...tests, ...sources].some((place) => readsClock(loop, place))) {
    const sleeps = [...causedBy([loop.summary])].some(({ events }) =>
      events.some((event) => event.kind === 'library' && event.api.blocks === 'sleep'),
    );
    return sleeps ? undefined : 'clock';
  }
  const isPoll = (call: TS.Node): boolean =>
    callsGlobal(call, 'Promise.resolve') ||
    callsGlobal(call, 'Atomics.load') ||
    (ts.isCallExpression(call) && call.arguments.length === 0 && STATE_QUERY.test(lastNameOf(call.expression))) ||
    loop.summary.events.some(
      (event) => event.node === call && event.kind === 'library' && event.api.blocks === 'metadata',
    );
  const changesState = (inner: TS.Node): boolean => {
    const target = targetOf(inner);
    return target
      ? !ts.isIdentifier(target)
      : ts.isDeleteExpression(inner) || ((ts.isCallExpression(inner) || ts.isNewExpression(inner)) && !isPoll(inner));
  };
  return findInBody(node, changesState) ? undefined : 'flag';
}

export const isArrayMaker = (node: TS.Node): boolean =>
  callsGlobal(node, 'Array') ||
  callsGlobal(node, 'Array.from') ||
  (ts.isCallExpression(node) &&
    ts.isPropertyAccessExpression(node.expression) &&
    isArrayMaker(unwrap(node.expression.expression)));

/** Whether what a loop makes ends up in an expression: directly, through a variable, or by being pushed onto it. */
export function feeds(node: TS.Node, expression: TS.Node, depth = 0): boolean {
  const isFed = (inner: TS.Node): boolean => {
    const declaration = ts.isIdentifier(inner) && depth < 2 ? declarationOf(inner) : undefined;
    if (!declaration || !ts.isVariableDeclaration(declaration)) return false;
    const isIt = (owner: TS.Expression): boolean => referenceOf(owner) === lastNameOf(inner);
    const fills = (other: TS.Node): boolean =>
      callsMethod(other, 'push', 'add', 'set', 'unshift') && isIt(other.expression.expression);
    const assigns = (other: TS.Node): boolean =>
      ts.isElementAccessExpression(other) && isIt(other.expression) && targetOf(other.parent) === other;
    return (
      findDeep(node, (other) => fills(other) || assigns(other)) !== undefined ||
      (declaration.initializer !== undefined && feeds(node, declaration.initializer, depth + 1))
    );
  };
  return contains(expression, node) || findInBody(expression, isFed) !== undefined;
}

export function isCounted(node: TS.IterationStatement): boolean {
  const test = loopCondition(node);
  if (!test || findInBody(test, (inner) => isOperation(inner, ts.SyntaxKind.AmpersandAmpersandToken))) return false;
  // Halving or doubling takes a few dozen turns at most.
  const updates = variablesIn(test).flatMap((variable) => sourcesOf(node, variable));
  const grows =
    updates.length > 0 ? updates.every((update) => directionOf(update) !== 0) : findInBody(test, waitsToFill);
  const breaks = findInBody(
    node.statement,
    (inner) =>
      ts.isBreakStatement(inner) &&
      ts.findAncestor(inner, (outer) => ts.isIterationStatement(outer, false) || ts.isSwitchStatement(outer)) === node,
  );
  const returnsAtEnd = keepsCount(node.statement) && findInBody(node.statement, ts.isReturnStatement);
  return Boolean(grows) && !breaks && !returnsAtEnd;
}

export function countdownOf(call: Call): number | undefined {
  const node = nodeOf(call);
  if (!ts.isCallExpression(node)) return undefined;
  const position = node.arguments.findIndex(
    (argument) => isOperation(argument, ts.SyntaxKind.MinusToken) && ts.isIdentifier(argument.left),
  );
  const walksData = node.arguments.some((argument) =>
    findInBody(argument, (inner) => ts.isPropertyAccessExpression(inner) || ts.isElementAccessExpression(inner)),
  );
  return position >= 0 && !walksData ? position : undefined;
}

export const shapeOf: (node: TS.Node) => LoopShape = perObject((node) => {
  if (!ts.isIterationStatement(node, false)) {
    const [callback] = callsMethod(node, 'forEach') ? node.arguments : [];
    const waits = callback && isAsync(unwrap(callback)) ? 'none' : undefined;
    return { form: 'method', subject: ts.isCallExpression(node) ? node.expression : undefined, waits };
  }
  const waits = findInBody(node.statement, ts.isAwaitExpression) ? 'each' : undefined;
  if (!ts.isForOfStatement(node) && !ts.isForInStatement(node)) return { form: 'test', subject: undefined, waits };
  return {
    form: ts.isForOfStatement(node) && node.awaitModifier ? 'stream' : 'items',
    subject: node.expression,
    waits,
  };
});

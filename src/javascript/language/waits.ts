// What becomes of promises, and of the errors that they reject with.

import type { Use, Wait } from '../../analysis/language.js';
import { contains } from '../../analysis/places.js';
import type { Fate } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import {
  alwaysEnds,
  callsGlobal,
  callsMethod,
  findAllInBody,
  findDeep,
  outwardFrom,
  referenceOf,
  testsEquality,
} from '../../syntax/expressions.js';
import { consumerOf, enclosingFunction, findInBody, isFunctionNode, isOperation, unwrap } from '../../syntax/nodes.js';
import { perObject } from '../../util/memo.js';

/** What becomes of a promise: the `await` that waits for it, or that its function hands it back or lets it run on. */
type Outcome = TS.AwaitExpression | 'returned' | 'dropped';

function outcomeOfVariable(declaration: TS.VariableDeclaration): Outcome {
  const { name } = declaration;
  let outcome: Outcome = 'dropped';
  findInBody(enclosingFunction(declaration) ?? declaration.getSourceFile(), (node) => {
    const isUse = ts.isIdentifier(node) && node.pos >= declaration.end && node.text === name.getText();
    if (isUse && declarationOf(node) === declaration) outcome = outcomeOf(node);
    return outcome !== 'dropped';
  });
  return outcome;
}

const outcomeOf: (node: TS.Node) => Outcome = perObject((node) => {
  const consumer = consumerOf(node);
  if (ts.isAwaitExpression(consumer)) return consumer;
  if (ts.isReturnStatement(consumer) || isFunctionNode(consumer)) return 'returned';
  if (ts.isVariableDeclaration(consumer)) return outcomeOfVariable(consumer);
  if (ts.isConditionalExpression(consumer) && contains(consumer.condition, node)) return 'dropped';
  return ts.isExpression(consumer) && !ts.isVoidExpression(consumer) ? outcomeOf(consumer) : 'dropped';
});

export function fateOf(node: TS.Node): Fate {
  const outcome = node.parent ? outcomeOf(node) : 'dropped';
  return typeof outcome === 'object' ? 'awaited' : outcome;
}

export function waitFor(node: TS.Node): TS.Node | undefined {
  const outcome = node.parent && outcomeOf(node);
  return typeof outcome === 'object' ? outcome : undefined;
}

/** Whether nothing is asked of an expression but whether it is truthy, which a promise always is. */
export const isOnlyTested: (node: TS.Node) => boolean = perObject((node) => {
  const consumer = consumerOf(node);
  if (ts.isIfStatement(consumer) || ts.isWhileStatement(consumer) || callsGlobal(consumer, 'Boolean')) return true;
  if (ts.isPrefixUnaryExpression(consumer)) return consumer.operator === ts.SyntaxKind.ExclamationToken;
  if (ts.isConditionalExpression(consumer)) return contains(consumer.condition, node);
  if (isOperation(consumer, ts.SyntaxKind.AmpersandAmpersandToken))
    return contains(consumer.left, node) || isOnlyTested(consumer);
  if (isOperation(consumer, ts.SyntaxKind.BarBarToken)) return isOnlyTested(consumer);
  if (ts.isBinaryExpression(consumer)) return testsEquality(consumer) === true;
  if (!ts.isVariableDeclaration(consumer) || !ts.isIdentifier(consumer.name)) return false;
  const { name } = consumer;
  const body = enclosingFunction(consumer);
  const isOtherUse = (inner: TS.Node): boolean => {
    if (!ts.isIdentifier(inner) || inner.text !== name.text || inner === name) return false;
    return inner.pos < consumer.end || !isOnlyTested(inner);
  };
  return body !== undefined && !findDeep(body, isOtherUse);
});

/** Whether `call().catch(…)` stands as a statement, and the code after it runs though the call has failed. */
export function isSwallowed(node: TS.Node): boolean {
  const access = consumerOf(node);
  if (!ts.isPropertyAccessExpression(access) || access.name.text !== 'catch') return false;
  const { parent: call } = access;
  const consumer = consumerOf(call);
  if (!ts.isAwaitExpression(consumer)) return useOf(call).kind === 'discarded';
  const handler = ts.isCallExpression(call) ? call.arguments[0] : undefined;
  if (!handler || useOf(consumer).kind !== 'discarded') return false;
  // Any other call in the handler may throw, and an assignment may be tested afterwards.
  const isLog = (callee: TS.Expression): boolean => referenceOf(callee)?.startsWith('console.') === true;
  const mayStop = (inner: TS.Node): boolean =>
    ts.isThrowStatement(inner) ||
    isOperation(inner, ts.SyntaxKind.EqualsToken) ||
    (ts.isCallExpression(inner) && !isLog(inner.expression));
  return isFunctionNode(handler) ? !findDeep(handler, mayStop) : isLog(handler);
}

export function useOf(node: TS.Node): Use {
  if (!node.parent) return { kind: 'other' };
  const consumer = consumerOf(node);
  if (ts.isAwaitExpression(consumer)) return { kind: 'awaited' };
  if (ts.isVariableDeclaration(consumer)) return { kind: 'stored' };
  if (ts.isExpressionStatement(consumer) || ts.isVoidExpression(consumer)) return { kind: 'discarded' };
  const taker = ts.isArrayLiteralExpression(consumer) ? consumerOf(consumer) : consumer;
  return ts.isCallExpression(taker) ? { kind: 'argument', call: taker } : { kind: 'other' };
}

export function discardOf(node: TS.Node): TS.Node | undefined {
  if (!node.parent) return undefined;
  const consumer = consumerOf(node);
  if (ts.isExpressionStatement(consumer) || ts.isVoidExpression(consumer)) return consumer;
  const isChained = ts.isPropertyAccessExpression(consumer) && callsMethod(consumer.parent, 'then', 'catch', 'finally');
  return isChained ? discardOf(consumer.parent) : undefined;
}

function awaitedBy(node: TS.AwaitExpression | TS.YieldExpression | TS.ForOfStatement): Wait['on'] {
  if (ts.isForOfStatement(node) || !node.expression) return 'value';
  const operand = unwrap(node.expression);
  if (ts.isElementAccessExpression(operand) || !['undefined', undefined].includes(referenceOf(operand))) return 'value';
  if (ts.isPropertyAccessExpression(operand)) return 'value';
  return ts.isCallExpression(operand) && !callsGlobal(operand, 'Promise.resolve') ? 'call' : 'nothing';
}

const isWait = (node: TS.Node): node is TS.AwaitExpression | TS.YieldExpression | TS.ForOfStatement =>
  ts.isAwaitExpression(node) || ts.isYieldExpression(node) || (ts.isForOfStatement(node) && !!node.awaitModifier);

export const waitsIn: (code: TS.Node) => Wait[] = perObject((code) =>
  findAllInBody(code, isWait).map((node) => ({ node, on: awaitedBy(node) })),
);

/** Whether its own function turns a failure of this call into a value. */
export function isCaught(node: TS.Node): boolean {
  const answers = ({ block }: TS.CatchClause): boolean =>
    !alwaysEnds(block, ts.isThrowStatement) || findInBody(block, ts.isReturnStatement) !== undefined;
  const fate = fateOf(node);
  return (
    [...outwardFrom(node)].some((inner) => {
      const { parent } = inner;
      if (ts.isPropertyAccessExpression(parent) && parent.expression === inner)
        return (
          parent.name.text === 'catch' ||
          (parent.name.text === 'then' && ts.isCallExpression(parent.parent) && parent.parent.arguments.length > 1)
        );
      if (callsGlobal(parent, 'Promise.allSettled')) return true;
      // `try { return work(); }` catches nothing that `work` rejects with.
      return (
        ts.isTryStatement(parent) &&
        inner === parent.tryBlock &&
        fate !== 'returned' &&
        parent.catchClause !== undefined &&
        answers(parent.catchClause)
      );
    }) || fate === 'dropped'
  );
}

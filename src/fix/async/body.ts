import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { byKind, FUNCTION_KINDS } from '../../syntax/by-kind.js';
import { isAssignmentOperator } from '../../syntax/nodes.js';

/** What a function's own code does, leaving out the functions nested in it. Each list is in source order. */
export interface Actions {
  calls: TS.CallExpression[];
  /** Each assignment, `delete`, `++` and `--`, with what it changes. */
  assignments: { node: TS.Node; target: TS.Expression }[];
  /** Each `await`, `yield` and `for await`. */
  waits: (TS.AwaitExpression | TS.YieldExpression | TS.ForOfStatement)[];
  returned: TS.Expression[];
}

export const isWaitNode = (node: TS.Node): node is TS.AwaitExpression | TS.YieldExpression =>
  ts.isAwaitExpression(node) || ts.isYieldExpression(node);

const actionAt = byKind({
  nothing: [...FUNCTION_KINDS, 'Identifier', 'StringLiteral', 'TypeReference', 'TypeLiteral'],
  call: ['CallExpression'],
  binary: ['BinaryExpression'],
  unary: ['PrefixUnaryExpression', 'PostfixUnaryExpression'],
  delete: ['DeleteExpression'],
  wait: ['AwaitExpression', 'YieldExpression'],
  loop: ['ForOfStatement'],
  return: ['ReturnStatement'],
});

export const actionsIn: (fn: TS.Node) => Actions = perObject((fn) => {
  const { body } = fn as TS.FunctionLikeDeclaration;
  const actions: Actions = { calls: [], assignments: [], waits: [], returned: body && !ts.isBlock(body) ? [body] : [] };
  const visit = (node: TS.Node): void => {
    switch (actionAt(node)) {
      case undefined:
        break;
      case 'nothing':
        return;
      case 'call':
        actions.calls.push(node as TS.CallExpression);
        break;
      case 'binary': {
        const { left, operatorToken } = node as TS.BinaryExpression;
        if (isAssignmentOperator(operatorToken.kind)) actions.assignments.push({ node, target: left });
        break;
      }
      case 'unary': {
        const { operand, operator } = node as TS.PrefixUnaryExpression;
        const isStep = operator === ts.SyntaxKind.PlusPlusToken || operator === ts.SyntaxKind.MinusMinusToken;
        if (isStep) actions.assignments.push({ node, target: operand });
        break;
      }
      case 'delete':
        actions.assignments.push({ node, target: (node as TS.DeleteExpression).expression });
        break;
      case 'wait':
        actions.waits.push(node as TS.AwaitExpression);
        break;
      case 'loop':
        if ((node as TS.ForOfStatement).awaitModifier) actions.waits.push(node as TS.ForOfStatement);
        break;
      case 'return': {
        const { expression } = node as TS.ReturnStatement;
        if (expression) actions.returned.push(expression);
      }
    }
    ts.forEachChild(node, visit);
  };
  ts.forEachChild(fn, visit);
  return actions;
});

import { ts, type TS } from '../project/typescript.js';
import { perObject } from '../util/memo.js';
import { isFunctionNode, isOperation, unwrap } from './nodes.js';

const operatorOf = ({ operatorToken }: TS.BinaryExpression): string => ts.tokenToString(operatorToken.kind) ?? '';

export function takesNothing(node: TS.Expression): boolean {
  if (ts.isAwaitExpression(node)) return takesNothing(node.expression);
  return ts.isCallOrNewExpression(node) && !node.arguments?.length;
}

/** Whether a condition comes out as `outcome` because `target` is not set. `isSole`: and for no other reason. */
function asksIfUnset(
  condition: TS.Expression,
  target: string,
  { outcome, isSole }: { outcome: boolean; isSole: boolean },
): boolean {
  const node = unwrap(condition);
  if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.ExclamationToken)
    return asksIfUnset(node.operand, target, { outcome: !outcome, isSole });
  if (!ts.isBinaryExpression(node)) return !outcome && node.getText() === target;
  const operator = operatorOf(node);
  if (operator === '&&' || operator === '||') {
    const asks = (operand: TS.Expression): boolean => asksIfUnset(operand, target, { outcome, isSole });
    const isEitherEnough = outcome === (operator === '||');
    return isSole && isEitherEnough ? asks(node.left) && asks(node.right) : asks(node.left) || asks(node.right);
  }
  const isAgainstNothing = node.left.getText() === target && /^(?:null|undefined|void 0)$/.test(node.right.getText());
  return isAgainstNothing && operator.startsWith(outcome ? '==' : '!=');
}

const returns = (statement: TS.Statement | undefined): boolean =>
  !!statement && (ts.isBlock(statement) ? returns(statement.statements.at(-1)) : ts.isReturnStatement(statement));

/** Whether it fills a variable or a property on first use, as the getter of a singleton does. */
export const isLazyAssignment: (node: TS.BinaryExpression) => boolean = perObject((assignment) => {
  const { left, right } = assignment;
  if (ts.isElementAccessExpression(left)) return false;
  if (operatorOf(assignment) !== '=') return /^(?:\?\?|\|\|)=$/.test(operatorOf(assignment));
  const target = unwrap(left).getText();
  // One that is also made anew when its arguments change, as in `!client || client.url !== url`, differs each time.
  const isSole = !takesNothing(right);
  const fallsBack = (node: TS.Node): node is TS.BinaryExpression =>
    (isOperation(node, ts.SyntaxKind.QuestionQuestionToken) || isOperation(node, ts.SyntaxKind.BarBarToken)) &&
    node.left.getText() === target;
  const leavesIfSet = (node: TS.Statement): boolean =>
    ts.isIfStatement(node) &&
    returns(node.thenStatement) &&
    asksIfUnset(node.expression, target, { outcome: false, isSole });
  const isGuarded = (node: TS.Node): boolean | 'quit' => {
    const { parent } = node;
    if (!parent || isFunctionNode(node)) return 'quit';
    if (ts.isIfStatement(parent))
      return asksIfUnset(parent.expression, target, { outcome: node === parent.thenStatement, isSole });
    return ts.isBlock(parent)
      ? parent.statements.some((it) => it.end <= node.pos && leavesIfSet(it))
      : fallsBack(parent);
  };
  return fallsBack(unwrap(right)) || ts.findAncestor(assignment, isGuarded) !== undefined;
});

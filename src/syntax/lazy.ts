import { perObject } from '../project/memo.js';
import { ts, type TS } from '../project/typescript.js';
import { isFunctionNode, isOperation, unwrap } from './nodes.js';

const operatorOf = ({ operatorToken }: TS.BinaryExpression): string => ts.tokenToString(operatorToken.kind) ?? '';

/** Whether a condition, or one of its operands, comes out as `outcome` for the reason that `target` is not set. */
function asksIfUnset(condition: TS.Expression, target: string, outcome: boolean): boolean {
  const node = unwrap(condition);
  if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.ExclamationToken)
    return asksIfUnset(node.operand, target, !outcome);
  if (!ts.isBinaryExpression(node)) return !outcome && node.getText() === target;
  const operator = operatorOf(node);
  if (operator === '&&' || operator === '||')
    return [node.left, node.right].some((operand) => asksIfUnset(operand, target, outcome));
  const isAgainstNothing = node.left.getText() === target && /^(?:null|undefined|void 0)$/.test(node.right.getText());
  return isAgainstNothing && operator.startsWith(outcome ? '==' : '!=');
}

const returns = (statement: TS.Statement | undefined): boolean =>
  !!statement && (ts.isBlock(statement) ? returns(statement.statements.at(-1)) : ts.isReturnStatement(statement));

/** Whether it fills a variable or a property on first use, as the getter of a singleton does. */
export const isLazyAssignment: (node: TS.BinaryExpression) => boolean = perObject((assignment) => {
  const { left, right } = assignment;
  if (operatorOf(assignment) !== '=') return /^(?:\?\?|\|\|)=$/.test(operatorOf(assignment));
  const target = unwrap(left).getText();
  const fallsBack = (node: TS.Node): node is TS.BinaryExpression =>
    (isOperation(node, ts.SyntaxKind.QuestionQuestionToken) || isOperation(node, ts.SyntaxKind.BarBarToken)) &&
    node.left.getText() === target;
  const leavesIfSet = (node: TS.Statement): boolean =>
    ts.isIfStatement(node) && returns(node.thenStatement) && asksIfUnset(node.expression, target, false);
  const isGuarded = (node: TS.Node): boolean | 'quit' => {
    const { parent } = node;
    if (!parent || isFunctionNode(node)) return 'quit';
    if (ts.isIfStatement(parent)) return asksIfUnset(parent.expression, target, node === parent.thenStatement);
    return ts.isBlock(parent)
      ? parent.statements.some((it) => it.end <= node.pos && leavesIfSet(it))
      : fallsBack(parent);
  };
  return fallsBack(unwrap(right)) || ts.findAncestor(assignment, isGuarded) !== undefined;
});

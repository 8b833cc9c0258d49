// Follows an expression back through variables, members and copies, to the calls that gave its value.

import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { callsMethod } from '../../syntax/expressions.js';
import { isOperation, unwrap } from '../../syntax/nodes.js';

const MAX_STEPS = 12;

/** These keep about as many items as they are given. `slice` is not among them. */
const COPYING = ['map', 'filter', 'flatMap', 'sort', 'toSorted', 'reverse', 'toReversed', 'json'];

export function originsOf(expression: TS.Node, steps = 0): TS.Node[] {
  if (steps > MAX_STEPS) return [];
  const node = unwrap(expression as TS.Expression);
  const back = (inner: TS.Node | undefined): TS.Node[] => (inner ? originsOf(inner, steps + 1) : []);
  if (ts.isAwaitExpression(node) || ts.isPropertyAccessExpression(node)) return back(node.expression);
  if (isOperation(node, ts.SyntaxKind.QuestionQuestionToken) || isOperation(node, ts.SyntaxKind.BarBarToken))
    return back(node.left);
  if (ts.isCallExpression(node)) return callsMethod(node, ...COPYING) ? back(node.expression) : [node];
  const declaration = ts.isIdentifier(node) ? declarationOf(node) : undefined;
  const variable =
    declaration && ts.isBindingElement(declaration) ? ts.walkUpBindingElementsAndPatterns(declaration) : declaration;
  return variable && ts.isVariableDeclaration(variable) ? back(variable.initializer) : [];
}

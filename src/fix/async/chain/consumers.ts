import type { JsModel } from '../../../handlers/model.js';
import { ts, type TS } from '../../../project/typescript.js';
import { enclosingFunction, isOperation } from '../../../syntax/nodes.js';
import { outermost } from '../../references/mentions.js';

const isLiteral = (node: TS.Node): boolean =>
  ts.isObjectLiteralExpression(node) || ts.isArrayLiteralExpression(node) || outermost(node) !== node;

/** What takes a value, past any object and array literals that it stands in. */
export const takerOf = (value: TS.Node): TS.Node =>
  ts.findAncestor(value.parent, (it) => !ts.isObjectLiteralElement(it) && !isLiteral(it))!;

/** Whether it is given to a framework as a handler, alone or in a definition. */
export function isRegistered(model: JsModel, value: TS.Node, fn: TS.Node): boolean {
  // A definition may hold other functions too, such as a test of access, for which nothing waits.
  if (!model.callsTo(fn).some(({ via }) => via === 'handler')) return false;
  const taker = takerOf(value);
  const events = enclosingFunction(taker) === enclosingFunction(value) ? model.eventsAt(taker) : [];
  return events.some((event) => event.kind === 'library' && event.api.registers !== undefined);
}

/** Whether the expression around it may have its value: `a ?? f`, `test ? f : g`. */
export function isPassedOn(value: TS.Node): boolean {
  const user = value.parent;
  if (ts.isConditionalExpression(user)) return user.condition !== value;
  const { QuestionQuestionToken, BarBarToken, AmpersandAmpersandToken } = ts.SyntaxKind;
  if (isOperation(user, AmpersandAmpersandToken)) return user.right === value;
  return isOperation(user, QuestionQuestionToken) || isOperation(user, BarBarToken);
}

export function isOnlyTested(value: TS.Node): boolean {
  const user = value.parent;
  if (ts.isBinaryExpression(user)) return user.left === value || /^(?:[=!]==?|in)$/.test(user.operatorToken.getText());
  return [ts.isIfStatement, ts.isConditionalExpression, ts.isTypeOfExpression, ts.isPrefixUnaryExpression].some(
    (test) => test(user),
  );
}

import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { consumerOf, enclosingFunction, isWritten } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { referencesTo } from '../kit/names.js';

const LOOKS_UP = /\.(?:indexOf|lastIndexOf|includes|has|delete)$/;
const isObjectName = (node: TS.Node): boolean => ts.isIdentifier(node) && node.text !== 'undefined';

/** Whether a value goes on to be changed, compared or looked up, for which a copy of an object does not do. */
export function needsIdentity(model: JsModel, node: TS.Node, seen = new Set<TS.Node>()): boolean {
  if (seen.has(node)) return false;
  seen.add(node);
  const user = consumerOf(node);
  const any = (nodes: readonly TS.Node[]): boolean => nodes.some((it) => needsIdentity(model, it, seen));
  if (ts.isVariableDeclaration(user)) return ts.isIdentifier(user.name) && any(referencesTo(user.name));
  if (ts.isReturnStatement(user)) return any(model.callsTo(enclosingFunction(user)!).map((call) => nodeOf(call)));
  if (ts.isPropertyAccessExpression(user)) return isWritten(user);
  if (ts.isCallExpression(user)) return LOOKS_UP.test(user.expression.getText());
  const compares = ts.isBinaryExpression(user) && /^[=!]==?$/.test(user.operatorToken.getText());
  return compares && isObjectName(user.left) && isObjectName(user.right);
}

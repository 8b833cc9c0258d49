import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { isWritten, unwrap } from '../../syntax/nodes.js';
import type { Draft } from '../kit/draft.js';
import { referencesTo } from '../kit/names.js';

const GIVES_NUMBER = /^(?:Number(?:\.parse\w+)?|parseInt|parseFloat|Math\.\w+)$/;

function isSurelyNumber(model: JsModel, expression: TS.Expression, depth = 0): boolean {
  const node = unwrap(expression);
  const isNumber = (inner: TS.Expression): boolean => depth < 8 && isSurelyNumber(model, inner, depth + 1);
  if (ts.isCallExpression(node)) return GIVES_NUMBER.test(node.expression.getText());
  if (ts.isConditionalExpression(node)) return isNumber(node.whenTrue) && isNumber(node.whenFalse);
  if (ts.isBinaryExpression(node))
    return /^(?:[-*/%]|\*\*)$/.test(node.operatorToken.getText()) || (isNumber(node.left) && isNumber(node.right));
  const declaration = ts.isIdentifier(node) && !referencesTo(node).some(isWritten) ? declarationOf(node) : undefined;
  if (!declaration) return ts.isNumericLiteral(node);
  if (ts.isVariableDeclaration(declaration)) return !!declaration.initializer && isNumber(declaration.initializer);
  if (!ts.isParameter(declaration)) return false;
  const index = declaration.parent.parameters.indexOf(declaration);
  return model
    .callsTo(declaration.parent)
    .every(({ args }) => args[index]?.every((it) => it.kind === 'constant' && typeof it.value === 'number'));
}

/** A blocking wait takes `'500'` from the environment, or null from a file of settings. A timer refuses both. */
export const needsNumber = (draft: Draft, model: JsModel, ms: TS.Expression): boolean =>
  !draft.styleAt(ms).typed && !isSurelyNumber(model, ms);

// The constants that cannot change, which every request may therefore share.
import { MATCHING_METHOD, PRIMITIVE_METHOD, purityOf, READING_METHOD } from '../../catalog/purity.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import {
  consumerOf,
  isAssignmentOperator,
  isFunctionNode,
  isWritten,
  literalName,
  unwrap,
} from '../../syntax/nodes.js';
import { takerOf } from '../async/chain/consumers.js';
import { propertyIn } from '../kit/options.js';
import { perPair } from '../kit/per-pair.js';
import { declarationBehind, isNeverAssigned, mentionsOf, pathOf, valueOf } from '../references/definitions.js';
import { isAccess, memberName, outermost } from '../references/mentions.js';

const MAX_DEPTH = 12;

/** Whether the value is a primitive, whatever it took to work it out. */
export function isPrimitive(model: JsModel, expression: TS.Expression, depth = 0): boolean {
  const node = unwrap(expression);
  const is = (it: TS.Expression): boolean => depth < MAX_DEPTH && isPrimitive(model, it, depth + 1);
  // Only these flags give a pattern state.
  if (ts.isRegularExpressionLiteral(node)) return !/\/\w*[gy]\w*$/.test(node.text);
  if (ts.isLiteralExpression(node) || ts.isTemplateExpression(node) || /^(?:true|false|null)$/.test(node.getText()))
    return true;
  if (ts.isPrefixUnaryExpression(node) || ts.isTypeOfExpression(node)) return true;
  if (ts.isConditionalExpression(node)) return is(node.whenTrue) && is(node.whenFalse);
  if (ts.isBinaryExpression(node)) {
    const picks =
      /^(?:\?\?|\|\||&&|,)$/.test(node.operatorToken.getText()) || isAssignmentOperator(node.operatorToken.kind);
    return !picks || (is(node.left) && is(node.right));
  }
  if (ts.isCallExpression(node)) {
    const [callee, path = ''] = [unwrap(node.expression), pathOf(model, node.expression)];
    if (purityOf(path) === 'primitive' || path === 'process.cwd') return true;
    return isAccess(callee) && PRIMITIVE_METHOD.test(memberName(callee) ?? '') && is(callee.expression);
  }
  if (
    isAccess(node) &&
    (ts.isMetaProperty(node.expression) || /^process\.(?:env|argv)$/.test(pathOf(model, node.expression) ?? ''))
  )
    return ts.isElementAccessExpression(node) || /^(?!resolve$)/.test(node.name.text);
  const declaration = declarationBehind(model, node);
  const value = declaration && valueOf(model.project, declaration);
  return value ? is(value) : purityOf(pathOf(model, node) ?? '') === 'primitive';
}

/** The members of a record, list, set or map that is written out in full, each with its key if it has one. */
function membersOf(model: JsModel, expression: TS.Expression): [string | undefined, TS.Expression][] | undefined {
  const node = unwrap(expression);
  if (ts.isArrayLiteralExpression(node)) return node.elements.map((it) => [undefined, it]);
  if (ts.isObjectLiteralExpression(node)) {
    const members = node.properties.map((it): [string | undefined, TS.Expression] | undefined =>
      ts.isPropertyAssignment(it) || ts.isShorthandPropertyAssignment(it)
        ? [literalName(it.name), ts.isPropertyAssignment(it) ? it.initializer : it.name]
        : undefined,
    );
    return members.every((it) => it !== undefined) ? members : undefined;
  }
  const path = ts.isCallOrNewExpression(node) ? pathOf(model, node.expression) : undefined;
  const [first] = path === undefined ? [] : ((node as TS.NewExpression).arguments ?? []);
  if (path === 'url.URL') return [['searchParams', node]];
  const method = ts.isCallExpression(node) && isAccess(node.expression) ? node.expression : undefined;
  const isWords =
    method &&
    /^(?:split|slice)$/.test(memberName(method) ?? '') &&
    (isPrimitive(model, method.expression) || pathOf(model, method.expression) === 'process.argv');
  if (isWords) return [];
  return first && (path === 'Set' || path === 'Object.freeze') ? membersOf(model, first) : undefined;
}

/** Whether a use of one of these values neither changes it nor lets anything that could keep a part of it. */
function onlyReads(model: JsModel, node: TS.Node, values: readonly TS.Expression[]): boolean {
  const use = outermost(node);
  if (isWritten(use)) return false;
  const { expression: matcher } = use.parent as Partial<TS.CallExpression>;
  const isMatched =
    ts.isCallExpression(use.parent) && matcher && isAccess(matcher) && MATCHING_METHOD.test(memberName(matcher) ?? '');
  if (
    isMatched &&
    values.every((it) => ts.isRegularExpressionLiteral(it) && !/y\w*$/.test(it.text.slice(it.text.lastIndexOf('/'))))
  )
    return true;
  const objects = values.filter((it) => !isPrimitive(model, it)).map((it) => membersOf(model, it));
  if (objects.length === 0 || ts.isTypeQueryNode(use.parent)) return true;
  if (!objects.every((it) => it !== undefined)) return false;
  const [members, user] = [objects.flat(), use.parent];
  const isFlat = members.every(([, value]) => isPrimitive(model, value));
  if (isAccess(user) && user.expression === use) {
    const [name, call] = [memberName(user), consumerOf(user)];
    if (ts.isCallExpression(call) && unwrap(call.expression) === user) {
      // A third parameter would be the collection itself.
      const takesWhole = call.arguments.some((it) => ts.isFunctionLike(it) && it.parameters.length > 2);
      return isFlat && READING_METHOD.test(name ?? '') && !takesWhole;
    }
    const chosen = members.filter(([key]) => key === undefined || name === undefined || key === name);
    return onlyReads(
      model,
      user,
      chosen.map(([, value]) => value),
    );
  }
  const isUnpacked = ts.isVariableDeclaration(user) && !ts.isIdentifier(user.name);
  if (isUnpacked || ts.isSpreadElement(user) || ts.isSpreadAssignment(user) || ts.isForOfStatement(user)) return isFlat;
  const taker = takerOf(use);
  const path = (ts.isCallOrNewExpression(taker) && pathOf(model, taker.expression)) || '';
  const { request, file, process, schema } = model.catalog.api(path);
  const copies = path === 'url.URL' || (/^(?:Object\.(?:keys|values|entries)|Set)$/.test(path) && isFlat);
  return copies || purityOf(path) === 'primitive' || (request ?? file ?? process ?? schema) !== undefined;
}

/** Whether a variable holds a primitive, or plain data that all its uses only read. */
export const cannotChange = perPair((model: JsModel, declaration: TS.Declaration): boolean => {
  const { project } = model;
  if (ts.isEnumDeclaration(declaration)) return true;
  if (ts.isBindingElement(declaration)) {
    const { initializer } = declaration.parent.parent;
    const isSetting = initializer !== undefined && pathOf(model, initializer) === 'process.env';
    const hasPlainDefault = !declaration.initializer || isPrimitive(model, declaration.initializer);
    return isSetting && hasPlainDefault && !declaration.dotDotDotToken && isNeverAssigned(project, declaration);
  }
  const value = valueOf(project, declaration);
  if (!value || isPrimitive(model, value)) return value !== undefined;
  const { nodes, isPublic, looseNames } = mentionsOf(
    project,
    (declaration as TS.VariableDeclaration).name as TS.Identifier,
  );
  return !isPublic && looseNames.size === 0 && [...nodes].every((it) => onlyReads(model, it, [value]));
});

/** The function that `logger.info` calls, where `logger` is a record that is used for nothing but such calls. */
export function functionOfRecord(model: JsModel, callee: TS.Node): TS.FunctionLikeDeclaration | undefined {
  const declaration = isAccess(callee) ? declarationBehind(model, callee.expression) : undefined;
  const record = declaration && valueOf(model.project, declaration);
  if (!record || !ts.isObjectLiteralExpression(record) || !record.properties.every(({ name }) => literalName(name)))
    return undefined;
  const { nodes, isPublic, looseNames } = mentionsOf(
    model.project,
    (declaration as TS.VariableDeclaration).name as TS.Identifier,
  );
  const isCalled = ({ parent }: TS.Node): boolean =>
    ts.isPropertyAccessExpression(parent) && ts.isCallExpression(parent.parent) && parent.parent.expression === parent;
  const member = propertyIn(record, memberName(callee as TS.PropertyAccessExpression) ?? '');
  const fn = member && ts.isPropertyAssignment(member) ? unwrap(member.initializer) : member;
  // With `this`, one method could replace another.
  const isSealed =
    !isPublic && looseNames.size === 0 && [...nodes].every(isCalled) && !/\bthis\b/.test(record.getText());
  return fn && isFunctionNode(fn) && !ts.isAccessor(fn) && isSealed ? fn : undefined;
}

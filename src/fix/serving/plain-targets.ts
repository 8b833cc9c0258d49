// Proves that an assignment only stores a value: no setter and no proxy sees it.

import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { modulesOf } from '../../queries/dispatchers.js';
import { declarationOf } from '../../syntax/declarations.js';
import { findDeep, referenceOf } from '../../syntax/expressions.js';
import { consumerOf, isFunctionNode, isOperation, literalName, unwrap } from '../../syntax/nodes.js';
import { perObject } from '../../util/memo.js';
import { declarationBehind, mentionsOf, valueOf } from '../references/definitions.js';

const READERS = /^(?:Object\.(?:keys|values|entries)|JSON\.stringify)$/;

/** A function that is given an object may define a setter on it. */
function isHandedOver(use: TS.Node): boolean {
  const call = consumerOf(use);
  return ts.isCallOrNewExpression(call) && !READERS.test(referenceOf(call.expression) ?? '');
}

function isPlainLiteral(expression: TS.Expression | undefined): boolean {
  const node = expression && unwrap(expression);
  if (!node || !ts.isObjectLiteralExpression(node)) return node !== undefined && ts.isArrayLiteralExpression(node);
  return node.properties.every((it) => !ts.isAccessor(it) && literalName(it.name) !== '__proto__');
}

/** Any method may be called on a proxy of its instance, and any prototype may be given a setter. */
const mayTrapInstances = perObject((model: JsModel) =>
  [...modulesOf(model).keys()].some((module) =>
    /\bProxy[(.<]|definePropert(?:y|ies)\((?!exports\b)/.test(module.getSourceFile().text),
  ),
);

/** The class of a `this`, where it has nothing that sees an assignment. */
function plainClassOf(model: JsModel, self: TS.Node): TS.ClassLikeDeclaration | undefined {
  if (self.kind !== ts.SyntaxKind.ThisKeyword) return undefined;
  const isMember = (it: TS.Node): boolean => ts.isClassElement(it) || (isFunctionNode(it) && !ts.isArrowFunction(it));
  const owner = ts.findAncestor(self, isMember)?.parent;
  if (!owner || !ts.isClassLike(owner) || mayTrapInstances(model)) return undefined;
  const mayTrap = (it: TS.Node): boolean =>
    ts.isSetAccessor(it) ||
    ts.isDecorator(it) ||
    (ts.isHeritageClause(it) && it.token === ts.SyntaxKind.ExtendsKeyword) ||
    (it.kind === ts.SyntaxKind.ThisKeyword && isHandedOver(it));
  return findDeep(owner, mayTrap) ? undefined : owner;
}

/** A field that its class only ever sets to a record or a list that is written out. */
function isPlainField(model: JsModel, { expression, name }: TS.PropertyAccessExpression): boolean {
  const owner = plainClassOf(model, unwrap(expression));
  const field = owner?.members.find((it) => it.name?.getText() === name.text);
  if (!owner || !field || !ts.isPropertyDeclaration(field) || !isPlainLiteral(field.initializer)) return false;
  const mayTrap = (it: TS.Node): boolean => {
    if (!ts.isPropertyAccessExpression(it) || it.name.text !== name.text) return false;
    const user = consumerOf(it);
    return isOperation(user, ts.SyntaxKind.EqualsToken) ? !isPlainLiteral(user.right) : isHandedOver(it);
  };
  return !findDeep(owner, mayTrap);
}

export function isPlainTarget(model: JsModel, expression: TS.Expression): boolean {
  const target = unwrap(expression);
  if (ts.isIdentifier(target)) return declarationOf(target) !== undefined;
  if (!ts.isPropertyAccessExpression(target) && !ts.isElementAccessExpression(target)) return false;
  const owner = unwrap(target.expression);
  if (ts.isPropertyAccessExpression(owner)) return isPlainField(model, owner);
  if (!ts.isIdentifier(owner)) return plainClassOf(model, owner) !== undefined;
  const declaration = declarationBehind(model, owner);
  const name = ts.getNameOfDeclaration(declaration);
  if (!declaration || !name || !ts.isIdentifier(name)) return false;
  return (
    isPlainLiteral(valueOf(model.project, declaration)) &&
    ![...mentionsOf(model.project, name).nodes].some(isHandedOver)
  );
}

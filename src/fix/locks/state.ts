// The shared variables and fields that a function reads and writes in its own code.
import { CHANGING_METHOD } from '../../catalog/purity.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf, wholeOf } from '../../syntax/declarations.js';
import { isVariableName } from '../../syntax/mentions.js';
import { consumerOf, enclosingFunction, isFunctionNode, isOperation, isWritten, unwrap } from '../../syntax/nodes.js';
import { asNode } from '../../syntax/places.js';
import { memo, perObject } from '../../util/memo.js';
import { referencesTo } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { declarationBehind } from '../references/definitions.js';
import { isAccess, memberName, outermost } from '../references/mentions.js';
import { Use, type Access, type Resource } from './types.js';

const SIZE = /^(?:length|size)$/;

const resourcesIn = perObject<JsModel, Map<TS.Node | string, Resource>>(() => new Map());

/** Whether each run of the code at a place has a variable of its own: it declares it, or a request made it. */
function isLocal(model: JsModel, declaration: TS.Node, place: TS.Node): boolean {
  const fn = enclosingFunction(declaration);
  return (
    fn !== undefined && (fn === enclosingFunction(place) || model.callsTo(fn).some(({ task }) => task === undefined))
  );
}

/** Whether some instance of a class outlives a request: start-up makes it, or a request stores it. */
const hasSharedInstance = perPair((model: JsModel, type: TS.ClassLikeDeclaration): boolean => {
  const made = [type, ...type.members.filter(ts.isConstructorDeclaration)].flatMap((it) => model.callsTo(it));
  return (
    made.length === 0 ||
    made.some(({ task, node }) => task !== undefined || ts.isBinaryExpression(consumerOf(asNode(node))))
  );
});

/** Whether the object that an expression gives is one that other requests use too. */
function isShared(model: JsModel, expression: TS.Expression, depth = 0): boolean {
  const node = unwrap(expression);
  if (isAccess(node)) return isShared(model, node.expression, depth);
  if (ts.isCallExpression(node))
    return (
      isAccess(node.expression) &&
      /^(?:get|find)$/.test(memberName(node.expression) ?? '') &&
      isShared(model, node.expression, depth)
    );
  if (node.kind === ts.SyntaxKind.ThisKeyword) {
    const type = ts.findAncestor(node, ts.isClassLike);
    return !type || hasSharedInstance(model, type);
  }
  const declaration = ts.isIdentifier(node) && depth < 4 ? declarationBehind(model, node) : undefined;
  if (!declaration) return ts.isIdentifier(node) && node.text === 'process';
  const whole = wholeOf(declaration);
  if (!isLocal(model, whole, node)) return true;
  if (!ts.isParameter(whole))
    return ts.isVariableDeclaration(whole) && !!whole.initializer && isShared(model, whole.initializer, depth + 1);
  const index = whole.parent.parameters.indexOf(whole);
  return model.callsTo(whole.parent).some(({ args }) => args[index]?.some((it) => it.kind === 'object' && it.shared));
}

/** A field goes by its name alone, so that it is one resource however its object is reached. */
function resourceAt(model: JsModel, node: TS.Expression): Resource | undefined {
  const variable = ts.isIdentifier(node) ? declarationBehind(model, node) : undefined;
  const isVariable = variable && (ts.isVariableDeclaration(variable) || ts.isBindingElement(variable));
  const field =
    ts.isPropertyAccessExpression(node) && !SIZE.test(node.name.text) && isShared(model, node.expression)
      ? node.name.text
      : undefined;
  const key = isVariable && !isLocal(model, variable, node) ? variable : field;
  if (key === undefined) return undefined;
  const family = typeof key === 'string' ? key.replace(/^#/, '') : key.name.getText();
  return memo(resourcesIn(model), key, () => ({ kind: 'state', family, isFixed: true }));
}

/** What the code around a variable or a field does with it, and the node at whose end that is done. */
function usesAt(node: TS.Node): [TS.Node, number][] {
  const value = outermost(node);
  const user = value.parent;
  if (isWritten(value)) {
    if (isOperation(user, ts.SyntaxKind.EqualsToken)) return [[user, Use.Write]];
    // `total += load()` reads before the call and writes after it.
    const isParted = ts.isBinaryExpression(user) && /\(/.test(user.right.getText());
    return isParted
      ? [
          [value, Use.Read],
          [user, Use.Write],
        ]
      : [[user, Use.Update]];
  }
  if (!isAccess(user) || user.expression !== value) return [[value, Use.Read]];
  const call = consumerOf(user);
  if (ts.isCallExpression(call) && unwrap(call.expression) === user) {
    // What a method gives is taken for a part of its object, as in `page.find(id).text = title`.
    if (isAccess(call.parent) && isWritten(call.parent)) return [[call.parent.parent, Use.Write]];
    const method = memberName(user) ?? '';
    return CHANGING_METHOD.test(method) ? [[call, method === 'set' ? Use.Write : Use.Update]] : [[value, Use.Read]];
  }
  // A named field is a resource of its own, and an entry under a computed key is a part of this one.
  return ts.isElementAccessExpression(user) || SIZE.test(memberName(user) ?? '') ? usesAt(user) : [];
}

/** The `id` of `cache.get(id)` and the like, where that is a variable that keeps its value. */
function keyAt({ parent }: TS.Node): string | undefined {
  const isEntry =
    isAccess(parent) &&
    /^(?:has|get|set|add|delete)$/.test(memberName(parent) ?? '') &&
    ts.isCallExpression(parent.parent);
  const [key] = isEntry ? parent.parent.arguments : [];
  const isSteady = key && ts.isIdentifier(key) && !referencesTo(key).some(isWritten) && !isWritten(key);
  return isSteady ? key.text : undefined;
}

export const stateAccessesIn = perPair((model: JsModel, fn: TS.Node): Access[] => {
  const accesses: Access[] = [];
  const visit = (node: TS.Node): void => {
    if (isFunctionNode(node) || ts.isTypeNode(node) || ts.isClassLike(node)) return;
    const isName = ts.isIdentifier(node) && isVariableName(node) && declarationOf(node) !== node.parent;
    const isCallee = ts.isCallExpression(node.parent) && node.parent.expression === node;
    const resource = !isCallee && (isName || ts.isPropertyAccessExpression(node)) ? resourceAt(model, node) : undefined;
    for (const [place, use] of resource ? usesAt(node) : [])
      accesses.push({ node: place, resource: resource!, use, key: keyAt(node) });
    ts.forEachChild(node, visit);
  };
  if (isFunctionNode(fn) && fn.body) visit(fn.body);
  return accesses;
});

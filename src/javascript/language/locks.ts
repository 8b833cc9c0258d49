// Locks and limiters that are written by hand.

import type { Locks } from '../../analysis/language.js';
import { contains } from '../../analysis/places.js';
import { QUEUE } from '../../catalog/heuristics.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import {
  callsGlobal,
  callsMethod,
  findDeep,
  initializerOf,
  isNegation,
  lastNameOf,
  referenceOf,
  resolverOf,
  type MethodCall,
} from '../../syntax/expressions.js';
import { enclosingFunction, findInBody, isFunctionNode, isOperation, unwrap } from '../../syntax/nodes.js';
import { perObject } from '../../util/memo.js';

/** Whether a variable or field outlives the function at `place`, which gives it a new value from `position` on. */
function isRenewed(target: TS.Expression, place: TS.Node, position: number): boolean {
  const fn = enclosingFunction(place);
  const scope = ts.findAncestor(place, (node) => node === fn || ts.isIterationStatement(node, false));
  const declaration = ts.isIdentifier(target) ? declarationOf(target) : undefined;
  if (!scope || !(declaration ? !contains(scope, declaration) : ts.isPropertyAccessExpression(target))) return false;
  const renews = (node: TS.Node): boolean =>
    isOperation(node, ts.SyntaxKind.EqualsToken) && node.end >= position && node.left.getText() === target.getText();
  return findInBody(scope, renews) !== undefined;
}

/** `tail = tail.then(work)`, or `const previous = tail; tail = …; await previous`. */
export const joinsChain: (node: TS.Node) => boolean = perObject((node) => {
  const isContinuation = (one: TS.Node): one is MethodCall => callsMethod(one, 'then', 'catch', 'finally');
  if (!isContinuation(node) && !ts.isAwaitExpression(node)) return false;
  let head = unwrap(ts.isAwaitExpression(node) ? node.expression : node);
  while (isContinuation(head)) head = unwrap(head.expression.expression);
  const original = initializerOf(head);
  if (original && enclosingFunction(original) === enclosingFunction(node) && isRenewed(original, node, original.end))
    return true;
  return !ts.isAwaitExpression(node) && isRenewed(head, node, node.end);
});

/** Whether the function may put its caller on a waiting list, or keeps it waiting while a count is too high. */
const parksCaller: (fn: TS.Node) => boolean = perObject((fn) => {
  const parks = (node: TS.Node): boolean => {
    if (ts.isWhileStatement(node))
      return QUEUE.occupancy.test(node.expression.getText()) && findInBody(node, ts.isAwaitExpression) !== undefined;
    if (!callsMethod(node, 'push', 'unshift', 'enqueue', 'add')) return false;
    const promise = ts.findAncestor(node, (outer) => callsGlobal(outer, 'Promise'));
    const name = (promise && resolverOf(promise)) ?? 'resolve';
    const mentions = (argument: TS.Node): boolean =>
      findDeep(initializerOf(argument) ?? argument, (inner) => ts.isIdentifier(inner) && inner.text === name) !==
      undefined;
    return node.arguments.some(mentions);
  };
  return /\b(?:Promise|while)\b/.test(fn.getText()) && findDeep(fn, parks) !== undefined;
});

const hasChain: (fn: TS.Node) => boolean = perObject(
  (fn) => /\.then\(|\bPromise\b/.test(fn.getText()) && findInBody(fn, joinsChain) !== undefined,
);

/** Whether the function sets a flag that it also tests, so that one run keeps others out. */
export const hasBusyFlag: (fn: TS.Node) => boolean = perObject((fn) => {
  const [raised, tested] = [new Set<string | undefined>(), new Set<string | undefined>()];
  const noteTested = (condition: TS.Expression): void => {
    const node = unwrap(condition);
    if (isNegation(node)) noteTested(node.operand);
    else if (ts.isBinaryExpression(node)) [node.left, node.right].forEach(noteTested);
    else tested.add(referenceOf(node));
  };
  findDeep(fn, (node) => {
    if (ts.isIfStatement(node) || ts.isWhileStatement(node)) noteTested(node.expression);
    else if (isOperation(node, ts.SyntaxKind.EqualsToken) && node.right.kind === ts.SyntaxKind.TrueKeyword)
      raised.add(referenceOf(node.left));
    return false;
  });
  return [...raised].some((flag) => flag !== undefined && tested.has(flag));
});

/** A lock that is looked up, as one for each file or session is, holds up only its own. */
function isKeyed(node: TS.Node): boolean {
  let root = ts.isCallExpression(node) ? unwrap(node.expression) : node;
  while (ts.isPropertyAccessExpression(root)) root = unwrap(root.expression);
  if (!ts.isIdentifier(root)) return root.kind !== ts.SyntaxKind.ThisKeyword;
  const isLookUp = (inner: TS.Node): boolean =>
    ts.isElementAccessExpression(inner) ||
    (ts.isCallExpression(inner) && QUEUE.lookUp.test(lastNameOf(inner.expression)));
  const initializer = initializerOf(root);
  return initializer !== undefined && !isFunctionNode(initializer) && findInBody(initializer, isLookUp) !== undefined;
}

const chainWaitIn: (fn: TS.Node) => TS.Node | undefined = perObject((fn) =>
  findInBody(fn, (node) => ts.isAwaitExpression(node) && joinsChain(node)),
);

function kindOf(fn: TS.Node): 'mutex' | 'semaphore' | undefined {
  if (ts.isSourceFile(fn) || !(parksCaller(fn) || hasChain(fn))) return undefined;
  return hasChain(fn) || hasBusyFlag(fn) ? 'mutex' : 'semaphore';
}

export const LOCKS: Locks = { kindOf, joinsChain, chainWaitIn, isKeyed };

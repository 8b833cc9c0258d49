import { inputsIn } from '../flow/data.js';
import { declarationOf } from '../flow/declarations.js';
import { peek } from '../flow/heap.js';
import { originsOf } from '../flow/library-values.js';
import { contains, enclosingFunction, findInBody, isOperation, perObject, unwrap } from '../flow/syntax.js';
import type { Event, LibraryCall } from '../flow/trace.js';
import { atomsOf, definedPart, NOTHING, numbersOf, onlyConstant } from '../flow/values.js';
import { ts, type TS } from '../project/typescript.js';
import { methodOf } from './calls.js';
import { findDeep } from './waiting.js';

/** The call that made a library's limiter. */
export const makerOf = (call: LibraryCall): LibraryCall => originsOf(call.callee).at(-1) ?? call;

/** How much a library's limiter lets run at once; undefined where that is set elsewhere. */
export function capacityOf(call: LibraryCall): number | undefined {
  const { option, default: fallback } = call.api.limits ?? {};
  const [first = NOTHING] = makerOf(call).args;
  if (/Mutex|Lock/i.test(call.callee.path)) return 1;
  const objects = atomsOf(first, 'object');
  const given = definedPart(objects.length > 0 ? peek(objects, option ?? 'concurrency') : first);
  return given.length === 0 ? fallback : onlyConstant(given) && numbersOf(given)[0];
}

function initializerOf(node: TS.Node): TS.Expression | undefined {
  const declaration = ts.isIdentifier(node) ? declarationOf(node) : undefined;
  return declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
}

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
  const isContinuation = (one: TS.Node): one is TS.CallExpression & { expression: TS.PropertyAccessExpression } =>
    ts.isCallExpression(one) &&
    ts.isPropertyAccessExpression(one.expression) &&
    /^(?:then|catch|finally)$/.test(one.expression.name.text);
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
      return (
        /active|running|flight|slot|busy|lock|concurren|token|permit/i.test(node.expression.getText()) &&
        findInBody(node, ts.isAwaitExpression) !== undefined
      );
    if (!ts.isCallExpression(node) || !/\.(?:push|unshift|enqueue|add)$/.test(node.expression.getText())) return false;
    const executor = ts.findAncestor(
      node,
      (outer) => ts.isNewExpression(outer) && outer.expression.getText() === 'Promise',
    );
    const [resolve] =
      ((executor as TS.NewExpression | undefined)?.arguments?.[0] as TS.ArrowFunction | undefined)?.parameters ?? [];
    const name = resolve?.name.getText() ?? 'resolve';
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

/** Whether the function makes callers take turns, one or a few at a time. */
export const isLimiter = (fn: TS.Node): boolean => !ts.isSourceFile(fn) && (parksCaller(fn) || hasChain(fn));

/** Whether the function sets a flag that it also tests, so that one run keeps others out. */
export function hasBusyFlag(fn: TS.Node): boolean {
  const text = fn.getText();
  return [...text.matchAll(/([\w.#$]+) = true\b/g)].some(([, flag = '']) =>
    [`if (${flag}`, `if (!${flag}`, `while (${flag}`, `|| ${flag}`].some((test) => text.includes(test)),
  );
}

/** A lock that is looked up, as one for each file or session is, holds up only its own. */
function isKeyed(node: TS.Node): boolean {
  let root = ts.isCallExpression(node) ? unwrap(node.expression) : node;
  while (ts.isPropertyAccessExpression(root)) root = unwrap(root.expression);
  return !ts.isIdentifier(root)
    ? root.kind !== ts.SyntaxKind.ThisKeyword
    : /\.get\(|\[|\bget\w*\(/.test(initializerOf(root)?.getText().split('=>')[0] ?? '');
}

/** Whether this call takes a lock that lets one caller in at a time. */
export function takesLock(event: Event): boolean {
  if (event.kind === 'library') {
    const isTaking = event.api.limits && event.callee.origin && !/release|unlock|clear|^on/i.test(methodOf(event));
    return (
      Boolean(isTaking) &&
      capacityOf(event) === 1 &&
      inputsIn(event.args[0] ?? NOTHING).length === 0 &&
      !isKeyed(event.node)
    );
  }
  if (event.kind !== 'call') return false;
  if (event.via === 'continuation') return joinsChain(event.node);
  const fn = event.callee.node;
  if (event.via !== 'direct' || !isLimiter(fn) || isKeyed(event.node)) return false;
  return hasChain(fn) || hasBusyFlag(fn);
}

import { SUPPORT } from '../../catalog/libraries/support.js';
import type { Event } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { consumerOf, isAsync, isCompiledAwait, unwrap } from '../../syntax/nodes.js';
import { perPair } from '../kit/per-pair.js';
import { actionsIn } from './body.js';
import { calleesAt } from './concurrent.js';
import { dottedName, isAccess, memberName, outermost } from './mentions.js';

export const CONTINUATION = /^(?:then|catch|finally)$/;
const IMMEDIATE = /^(?:Promise\.|JSON\.|console\.|process\.|Math\.)/;

const turnsIn = perObject((model: Model) => {
  const nodesOf = (name: string): TS.Node[] => model.usesOf(`${SUPPORT}.${name}`).map(({ node }) => node);
  return new Set([...nodesOf('takeTurn'), ...nodesOf('inTurn').map(({ parent }) => parent)]);
});

/** Whether it is `inTurn(f)(…)` or `takeTurn()`, as an earlier fix wrote them. */
export const takesTurn = (model: Model, node: TS.Node): boolean => turnsIn(model).has(node);

export const blocks = (model: Model, node: TS.Node): boolean =>
  ts.isCallLikeExpression(node) && model.eventsAt(node).some((it) => it.kind === 'library' && it.api.blocks);

/** The call at the start of a chain of `then`, `catch` and `finally`. */
function sourceOfPromise(expression: TS.Expression): TS.Expression {
  const node = unwrap(expression);
  const callee = ts.isCallExpression(node) ? node.expression : undefined;
  return callee && isAccess(callee) && CONTINUATION.test(memberName(callee) ?? '')
    ? sourceOfPromise(callee.expression)
    : node;
}

function isSlow(event: Event): boolean {
  if (event.kind !== 'library') return event.kind === 'unfollowed';
  const { clock, passes, file, schema } = event.api;
  return !(event.api.blocks ?? clock ?? schema ?? (passes && !file)) && !IMMEDIATE.test(event.callee.path);
}

/** Whether waiting for this value lets other requests in, and ends the turn. An async function may well not. */
export function letsOthersIn(model: Model, expression: TS.Expression): boolean {
  const source = sourceOfPromise(expression);
  if (ts.isCallExpression(source) && source.expression.kind === ts.SyntaxKind.ImportKeyword) return true;
  const events = model.eventsAt(source);
  const isOwn = events.some((event) => event.kind === 'call' && event.via === 'direct');
  return !isOwn && events.some(isSlow) && !takesTurn(model, source);
}

/** The project's functions for whose end an `await` waits; undefined where it waits for something else. */
export function awaitedFunctions(
  model: Model,
  wait: TS.AwaitExpression | TS.YieldExpression,
): readonly TS.Node[] | undefined {
  const source = wait.expression && sourceOfPromise(wait.expression);
  if (!source || takesTurn(model, source) || !ts.isExpression(source) || ts.isLiteralExpression(source)) return [];
  const callees = ts.isCallExpression(source) ? calleesAt(model, source) : [];
  return callees.length > 0 ? callees : undefined;
}

/** Whether a value is surely a promise of something outside the project. */
export function isPending(model: Model, expression: TS.Expression): boolean {
  const source = sourceOfPromise(expression);
  const isAsyncApi = (event: Event): boolean =>
    event.kind === 'library' &&
    !event.api.blocks &&
    (event.callee.promisified ||
      !!(event.api.request ?? event.api.vendor) ||
      /^Promise$|\.promises\./.test(event.callee.path));
  return !takesTurn(model, source) && model.eventsAt(source).some(isAsyncApi);
}

/** Answers a question about a function and those that it calls. A cycle adds nothing to the answer. */
function transitive(
  ask: (model: Model, fn: TS.Node, of: (callee: TS.Node) => boolean) => boolean,
): (model: Model, fn: TS.Node) => boolean {
  const answers = perObject<Model, Map<TS.Node, boolean>>(() => new Map());
  return (model, fn) => {
    const known = answers(model);
    const seen = new Set<TS.Node>();
    const of = (next: TS.Node): boolean =>
      known.get(next) ?? (!seen.has(next) && !!seen.add(next) && ask(model, next, of));
    const answer = of(fn);
    for (const it of answer ? [fn] : seen) known.set(it, answer);
    return answer;
  };
}

/** Whether a function gives a promise, being async or not. */
export const givesPromise = transitive((model, fn, of) => {
  const { type } = fn as TS.FunctionLikeDeclaration;
  if (isAsync(fn) || type) return isAsync(fn) || /^Promise</.test(type!.getText());
  return actionsIn(fn).returned.some((returned) => {
    const source = sourceOfPromise(returned);
    const callee = ts.isCallOrNewExpression(source) ? source.expression.getText() : '';
    const direct = model
      .eventsAt(source)
      .flatMap((it) => (it.kind === 'call' && it.via === 'direct' ? it.callee.node : []));
    // A wrapper gives whatever it is handed, and is awaited with the rest.
    const isPassedOn = direct.length > 0 && direct.every(of);
    return (
      source !== unwrap(returned) ||
      /^(?:Promise\b|(?:\w+\.)?__awaiter$)/.test(callee) ||
      isPending(model, source) ||
      isPassedOn
    );
  });
});

/** Whether a call gives a promise, of a library or of the project. */
export function isPromise(model: Model, call: TS.Expression): boolean {
  const isOwn = (it: Event): boolean =>
    it.kind === 'call' && it.via === 'direct' && givesPromise(model, it.callee.node);
  const isBuiltIn = ts.isCallOrNewExpression(call) && /^Promise(?:\.(?!with)|$)/.test(dottedName(call.expression));
  return isBuiltIn || sourceOfPromise(call) !== call || isPending(model, call) || model.eventsAt(call).some(isOwn);
}

/** Whether a function gives a promise on some path, as `known ? 'skipped' : store(name)` does. */
export const mayGivePromise = perPair((model: Model, fn: TS.Node): boolean => {
  const mayBePromise = (expression: TS.Expression, isBranch: boolean): boolean => {
    const node = unwrap(expression);
    if (ts.isConditionalExpression(node))
      return mayBePromise(node.whenTrue, true) || mayBePromise(node.whenFalse, true);
    return ts.isBinaryExpression(node) ? mayBePromise(node.right, true) : isBranch && isPromise(model, node);
  };
  return givesPromise(model, fn) || actionsIn(fn).returned.some((it) => mayBePromise(it, false));
});

/** Whether any path through a function may wait for something other than a turn. */
export const mayWait = transitive((model, fn, of) => {
  const { waits, returned } = actionsIn(fn);
  const passesOn = (it: TS.Expression): boolean =>
    isPending(model, it) || calleesAt(model, sourceOfPromise(it)).some(of);
  return (
    waits.some((it) => ts.isForOfStatement(it) || (awaitedFunctions(model, it)?.some(of) ?? true)) ||
    returned.some(passesOn)
  );
});

/** A promise is awaited or returned, `joined` with others that are, `kept` for later, or dropped. */
export type Fate = 'awaited' | 'joined' | 'kept' | 'dropped';

export function fateOf(call: TS.Node): Fate {
  const value = outermost(call);
  const user = value.parent;
  if (
    ts.isAwaitExpression(user) ||
    ts.isYieldExpression(user) ||
    ts.isReturnStatement(user) ||
    ts.isArrowFunction(user)
  ) {
    return 'awaited';
  }
  if (isAccess(user) && CONTINUATION.test(memberName(user) ?? '')) return fateOf(consumerOf(user));
  if (
    ts.isConditionalExpression(user) ||
    (ts.isBinaryExpression(user) && /^(?:\?\?|\|\||&&)$/.test(user.operatorToken.getText()))
  )
    return fateOf(user);
  const taker = ts.isArrayLiteralExpression(user) ? consumerOf(user) : user;
  const joins = ts.isCallExpression(taker) && /^Promise\.(?:all|allSettled)$/.test(taker.expression.getText());
  if (joins) return fateOf(taker) === 'awaited' ? 'joined' : fateOf(taker);
  return ts.isExpressionStatement(user) || ts.isVoidExpression(user) ? 'dropped' : 'kept';
}

export const isCompiledBody = (fn: TS.Node): boolean =>
  (fn as TS.FunctionLikeDeclaration).asteriskToken !== undefined && isCompiledAwait(fn);

/** Whether it awaits any of several functions, some of which really wait. Such code was written with waits in mind. */
export function isWrapperCall(model: Model, node: TS.Node): boolean {
  const callees = calleesAt(model, node);
  return callees.length > 1 && fateOf(node) === 'awaited' && callees.some((it) => mayWait(model, it));
}

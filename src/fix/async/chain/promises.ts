// Which values and functions give a promise already.
import type { Event } from '../../../analysis/types.js';
import type { JsModel } from '../../../handlers/model.js';
import { ts, type TS } from '../../../project/typescript.js';
import { isAsync, isCompiledAwait, unwrap } from '../../../syntax/nodes.js';
import { nodeOf } from '../../../syntax/places.js';
import { perObject } from '../../../util/memo.js';
import { actionsIn } from '../../references/body.js';
import { dottedName, isAccess, memberName } from '../../references/mentions.js';

export const CONTINUATION = /^(?:then|catch|finally)$/;

/** The call at the start of a chain of `then`, `catch` and `finally`. */
function sourceOfPromise(expression: TS.Expression): TS.Expression {
  const node = unwrap(expression);
  const callee = ts.isCallExpression(node) ? node.expression : undefined;
  return callee && isAccess(callee) && CONTINUATION.test(memberName(callee) ?? '')
    ? sourceOfPromise(callee.expression)
    : node;
}

/** Whether a value is surely a promise of something outside the project. */
function isPending(model: JsModel, expression: TS.Expression): boolean {
  const source = sourceOfPromise(expression);
  const isAsyncApi = (event: Event): boolean =>
    event.kind === 'library' &&
    !event.api.blocks &&
    (event.callee.promisified ||
      !!(event.api.request ?? event.api.vendor) ||
      /^Promise$|\.promises\./.test(event.callee.path));
  return model.eventsAt(source).some(isAsyncApi);
}

/** Answers a question about a function and those that it calls. A cycle adds nothing to the answer. */
function transitive(
  ask: (model: JsModel, fn: TS.Node, of: (callee: TS.Node) => boolean) => boolean,
): (model: JsModel, fn: TS.Node) => boolean {
  const answers = perObject<JsModel, Map<TS.Node, boolean>>(() => new Map());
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
      .flatMap((it) => (it.kind === 'call' && it.via === 'direct' ? nodeOf(it.callee) : []));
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
export function isPromise(model: JsModel, call: TS.Expression): boolean {
  const isOwn = (it: Event): boolean =>
    it.kind === 'call' && it.via === 'direct' && givesPromise(model, nodeOf(it.callee));
  const isBuiltIn = ts.isCallOrNewExpression(call) && /^Promise(?:\.(?!with)|$)/.test(dottedName(call.expression));
  return isBuiltIn || sourceOfPromise(call) !== call || isPending(model, call) || model.eventsAt(call).some(isOwn);
}

export const isCompiledBody = (fn: TS.Node): boolean =>
  (fn as TS.FunctionLikeDeclaration).asteriskToken !== undefined && isCompiledAwait(fn);

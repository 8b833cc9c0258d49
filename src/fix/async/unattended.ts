import { consumerOf, contains, literalName, unwrap } from '../../flow/syntax.js';
import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { referencesTo } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { calleesAt } from './concurrent.js';
import { dottedName, isAccess, memberName } from './mentions.js';
import type { Step } from './steps.js';
import { ascentOf, reach } from './stretches.js';
import { givesPromise, isPending } from './waits.js';

const LISTENS = /^(?:on|once|addListener|addEventListener|pipe)$/;

/** Whether a use of a variable listens to it, or to a stream of it, or clears its timer. */
function attends(reference: TS.Node): boolean {
  const user = consumerOf(reference);
  if (isAccess(user)) return LISTENS.test(memberName(user) ?? '') || attends(user);
  const name = ts.isCallExpression(user) && user.expression !== reference ? literalName(unwrap(user.expression)) : '';
  return /^(?:clearTimeout|once|pipeline|finished)$/.test(name ?? '');
}

/** As in `setTimeout(() => process.exit(0))`, which counts on the lines after it to run first. */
const schedulesExit = (node: TS.Node): boolean =>
  ts.isCallExpression(node) &&
  /^(?:setTimeout|setImmediate|queueMicrotask|process\.nextTick)$/.test(dottedName(node.expression)) &&
  /\bprocess\.exit\b/.test(node.arguments[0]?.getText() ?? '');

/** Whether something that starts at a node is looked after only once `wait` is over. */
function isLeftDuring(model: Model, start: TS.Node, wait: TS.Node): boolean {
  const isPromise =
    isPending(model, start as TS.Expression) || calleesAt(model, start).some((fn) => givesPromise(model, fn));
  const user = consumerOf(start);
  if (ts.isArrayLiteralExpression(user)) return isPromise && contains(user, wait);
  if (ts.isCallExpression(user)) return isPromise && /\.push$/.test(user.expression.getText());
  if (!ts.isVariableDeclaration(user) || !ts.isIdentifier(user.name)) return false;
  const later = referencesTo(user.name).filter(({ end }) => end > wait.getStart());
  return isPromise ? later.length > 0 : later.some(attends);
}

const unattendedWithin = perPair((model: Model, level: Step): string | undefined => {
  const calls = reach(model, level, 'previous').filter(({ node }) => ts.isCallOrNewExpression(node));
  const exit = calls.find(({ node }) => schedulesExit(node));
  if (exit) return `the exit that is scheduled at ${describePlace(exit.node)} may now come first`;
  const start = calls.find(({ node }) => node !== level.node && isLeftDuring(model, node, level.node));
  return (
    start &&
    `what starts at ${describePlace(start.node)} may end or fail during the wait, before anything attends to it`
  );
});

/**
 * Synchronous code may start a promise, a child or a timer, and attend to it some lines later. With a wait in between,
 * its event is missed, and a rejection or an `error` that nothing handles ends the process.
 */
export function unattendedAt(model: Model, step: Step): string | undefined {
  for (const level of ascentOf(model, step, 'previous').near) {
    const caveat = unattendedWithin(model, level);
    if (caveat !== undefined) return caveat;
  }
  return undefined;
}

import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import {
  consumerOf,
  contains,
  enclosingFunction,
  isAssignmentOperator,
  isFunctionNode,
  literalName,
  unwrap,
} from '../../syntax/nodes.js';
import { referencesTo, walk } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { actionsIn } from './body.js';
import { calleesAt, isConcurrent } from './concurrent.js';
import { emitterAround, givesEmitter, LISTENS } from './emitters.js';
import { dottedName, isAccess, memberName } from './mentions.js';
import type { Step } from './steps.js';
import { ascentOf, reach } from './stretches.js';
import { givesPromise, isPending } from './waits.js';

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

/** The mentions, from `wait` on, of the variables or the field in which a declaration or an assignment keeps a value. */
function mentionsFrom(keeper: TS.Node, wait: TS.Node): TS.Node[] {
  const isLater = ({ end }: TS.Node): boolean => end > wait.getStart();
  if (ts.isVariableDeclaration(keeper) || ts.isBindingElement(keeper)) {
    const { name } = keeper;
    if (ts.isIdentifier(name)) return referencesTo(name).filter(isLater);
    return name.elements.flatMap((it) => mentionsFrom(it, wait));
  }
  if (!ts.isBinaryExpression(keeper) || !isAssignmentOperator(keeper.operatorToken.kind)) return [];
  const target = keeper.left.getText();
  const mentions: TS.Node[] = [];
  walk(enclosingFunction(wait) ?? wait.getSourceFile(), (it) => {
    if (it.kind === keeper.left.kind && isLater(it) && it.getText() === target) mentions.push(it);
  });
  return mentions;
}

/** These need no event, and are as good after the child has ended. */
const isIdle = (reference: TS.Node): boolean => {
  const user = consumerOf(reference);
  return isAccess(user) && /^(?:pid|ref|unref)$/.test(memberName(user) ?? '');
};

/** Whether a child or a stream, or anything that is made of it, is used once `wait` is over. */
function isUsedAfter(start: TS.Node, wait: TS.Node): boolean {
  for (let value = start; !isIdle(value); value = value.parent) {
    const user = value.parent;
    if (ts.isStatement(user) || ts.isAwaitExpression(user) || isFunctionNode(user)) return false;
    if (contains(user, wait) && !ts.isVariableDeclarationList(user)) return true;
    if (!mentionsFrom(user, wait).every(isIdle)) return true;
  }
  return false;
}

/** Whether something that starts at a node is looked after only once `wait` is over. */
function isLeftDuring(model: Model, start: TS.Node, wait: TS.Node): boolean {
  if (givesEmitter(model, start) && isUsedAfter(start, wait)) return true;
  const isPromise =
    isPending(model, start as TS.Expression) || calleesAt(model, start).some((fn) => givesPromise(model, fn));
  const user = consumerOf(start);
  if (ts.isArrayLiteralExpression(user)) return isPromise && contains(user, wait);
  if (ts.isCallExpression(user)) return isPromise && /\.push$/.test(user.expression.getText());
  const later = mentionsFrom(user, wait);
  return isPromise ? later.length > 0 : later.some(attends);
}

const leftAt = (start: TS.Node): string =>
  `what starts at ${describePlace(start)} may end or fail during the wait, before anything attends to it`;

const unattendedWithin = perPair((model: Model, level: Step): string | undefined => {
  const calls = reach(model, level, 'previous').filter(({ node }) => ts.isCallOrNewExpression(node));
  const exit = calls.find(({ node }) => schedulesExit(node));
  if (exit) return `the exit that is scheduled at ${describePlace(exit.node)} may now come first`;
  const start = calls.find(({ node }) => node !== level.node && isLeftDuring(model, node, level.node));
  return start && leftAt(start.node);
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
  const start = emitterAround(model, step);
  return start && leftAt(start);
}

const startsWithin = perPair((model: Model, frame: TS.Node) =>
  actionsIn(frame).calls.filter((it) => givesEmitter(model, it)),
);

/** The same for a new wait in code that no request runs: at start-up, or in a script. */
export function unattendedOutside(model: Model, wait: TS.Node): string | undefined {
  const frame = enclosingFunction(wait) ?? wait.getSourceFile();
  if (isConcurrent(model, frame)) return undefined;
  const start = startsWithin(model, frame).find((it) => it.end <= wait.pos && isUsedAfter(it, wait));
  return start && leftAt(start);
}

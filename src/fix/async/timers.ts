import { causedBy } from '../../flow/trace.js';
import type { Activation } from '../../flow/types.js';
import { numbersOf } from '../../flow/values.js';
import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { enclosingFunction, isFunctionNode } from '../../syntax/nodes.js';
import { referencesTo } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { actionsIn } from './body.js';
import { calleesAt, callersOf, isImmediate, isTick } from './concurrent.js';
import { dottedName, isAccess, memberName, outermost } from './mentions.js';
import type { Operation } from './operations.js';
import { CONTINUATION } from './waits.js';

/** Whether it is the executor of a promise that a timer may settle. */
function isTimedExecutor(fn: TS.Node | undefined): boolean {
  if (!fn || !ts.isNewExpression(fn.parent) || dottedName(fn.parent.expression) !== 'Promise') return false;
  return actionsIn(fn).calls.some(({ expression }) => dottedName(expression) === 'setTimeout');
}

/** Whether something stops waiting for a promise once another settles, or time is up. */
function isRaced(model: Model, promise: TS.Node, seen = new Set<TS.Node>()): boolean {
  if (seen.has(promise)) return false;
  seen.add(promise);
  const value = outermost(promise);
  const user = value.parent;
  const through = (name: TS.BindingName | undefined): boolean =>
    !!name && ts.isIdentifier(name) && referencesTo(name).some((it) => it !== name && isRaced(model, it, seen));
  if (ts.isVariableDeclaration(user)) return through(user.name);
  if (ts.isArrayLiteralExpression(user) || ts.isSpreadElement(user) || ts.isConditionalExpression(user)) {
    return isRaced(model, user, seen);
  }
  if (isAccess(user) && CONTINUATION.test(memberName(user) ?? '')) {
    return isTimedExecutor(enclosingFunction(user)) || isRaced(model, user.parent, seen);
  }
  if (ts.isAwaitExpression(user)) return isTimedExecutor(enclosingFunction(user));
  const index = ts.isCallExpression(user) ? user.arguments.indexOf(value as TS.Expression) : -1;
  if (index < 0) return false;
  const callee = dottedName((user as TS.CallExpression).expression);
  if (callee.startsWith('Promise.')) return /race|any/.test(callee) || isRaced(model, user, seen);
  return (
    model.eventsAt(user).some((it) => it.kind === 'library' && it.api.timesOut) ||
    calleesAt(model, user).some((fn) => isFunctionNode(fn) && through(fn.parameters[index]?.name))
  );
}

/** A server whose command outlasted such a period would have been blocked for good. */
const LONG_PERIOD_MS = 60_000;

const stopsInterval = ({ events }: Activation): boolean =>
  events.some((it) => it.kind === 'library' && it.callee.path === 'timers.clearInterval');

const timersOver = perPair((model: Model, fn: TS.Node) => {
  const calls = callersOf(model, fn);
  const waiting = new Set(calls.filter((it) => isImmediate(it) || it.via === 'continuation').map(({ node }) => node));
  const interval = calls.filter(isTick).find(({ library }) => {
    const periods = numbersOf(library!.args[1] ?? []);
    return periods.length === 0 || periods.some((it) => it < LONG_PERIOD_MS);
  });
  return {
    callers: [...waiting].flatMap((it) => enclosingFunction(it) ?? []),
    race: [...waiting].find((it) => isRaced(model, it)),
    interval: interval?.node,
    stopped: calls.find((it) => isTick(it) && [...causedBy([it.callee])].some(stopsInterval))?.node,
  };
});

/** The timers over a function and over each that waits for it. */
function* timersAbove(model: Model, node: TS.Node): Generator<ReturnType<typeof timersOver>> {
  const functions = new Set<TS.Node>([enclosingFunction(node) ?? []].flat());
  for (const fn of functions) {
    const timers = timersOver(model, fn);
    yield timers;
    for (const caller of timers.callers) functions.add(caller);
  }
}

/** A poll that stops itself counts on its last tick to be the last. Those that began during a wait would go on. */
export function repeatedAt(model: Model, wait: TS.Node): string | undefined {
  if (model.usesOf('timers.clearInterval').length === 0) return undefined;
  for (const { stopped } of timersAbove(model, wait)) {
    if (stopped) return `the interval at ${describePlace(stopped)} may tick again before it has cleared itself`;
  }
  return undefined;
}

/** No timer fires while code blocks: a deadline loses to a slow call, and the ticks of an interval cannot pile up. */
export function overtakenAt(model: Model, operation: Operation): string | undefined {
  const isSlow = model.eventsAt(operation.node).some((it) => it.kind === 'library' && !it.api.file);
  for (const { race, interval } of timersAbove(model, operation.node)) {
    if (race && (isSlow || operation.needsTurn)) {
      return `the call at ${describePlace(race)} is in a race, which a timer may now win`;
    }
    if (interval && isSlow && operation.needsTurn) {
      return `the ticks of the interval at ${describePlace(interval)} may pile up, and hold up other requests`;
    }
  }
  return undefined;
}

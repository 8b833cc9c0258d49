import { causedBy } from '../../flow/trace.js';
import type { Activation, Event } from '../../flow/types.js';
import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { consumerOf, enclosingFunction } from '../../syntax/nodes.js';
import { perPair } from '../kit/per-pair.js';
import { mayWrite } from '../timeout/risk.js';
import { callersOf } from './concurrent.js';
import { guessedUseOf } from './library-files.js';
import { isAccess } from './mentions.js';
import { resourceAt, sitesIn } from './sites.js';
import { stateOf } from './state.js';
import type { Step } from './steps.js';
import { stretchOf } from './stretches.js';

/** What an unknown library is awaited for may be a write. */
function isChange(event: Event): boolean {
  if (event.kind !== 'library') return event.kind === 'unfollowed' && ts.isAwaitExpression(consumerOf(event.node));
  if (event.api.file) return event.api.file.writes;
  const isUnknownWork = !event.callee.known && ts.isAwaitExpression(consumerOf(event.node));
  return isUnknownWork || mayWrite(event) || guessedUseOf(event) === 'writes';
}

/** Whether a request that runs a function may change anything, in the process or outside it. */
export const isPartOfUpdate = perPair((model: Model, fn: TS.Node): boolean => {
  const above = new Set(callersOf(model, fn).map(({ callee }) => callee));
  for (const { callers } of above) {
    for (const { via, activation } of callers)
      if (via !== 'handler' && !ts.isSourceFile(activation.node)) above.add(activation);
  }
  const changes = ({ node, events }: Activation): boolean =>
    events.some(isChange) || [...stateOf(model).writesIn(node).values()].some((keys) => keys.length > 0);
  return [...causedBy(above)].some(changes);
});

const writesAt = (model: Model, node: TS.Node): boolean =>
  sitesIn(model).blocking.has(node) && !!resourceAt(model, node)?.writes;

const isLetGo = (call: TS.Node): boolean =>
  ts.isExpressionStatement(consumerOf(call)) || ts.isVoidExpression(consumerOf(call));

/** Whether a failure to send would end the process, or skip a change that follows at once. */
function isCostlySend(model: Model, { node, graph }: Step): boolean {
  const user = consumerOf(node);
  if (isLetGo(node) || isDroppedAbove(model, node)) return true;
  if (!ts.isAwaitExpression(user)) return false;
  const { after } = stretchOf(model, graph.at(user)!);
  return [...after.keys.values()].includes(true) || [...after.nodes].some((it) => writesAt(model, it));
}

/** As a logger is: the function gives the promise, and a caller lets go of it. */
function isDroppedAbove(model: Model, call: TS.Node): boolean {
  const fn = enclosingFunction(call);
  const isCaught = isAccess(consumerOf(call)) || ts.findAncestor(call, ts.isTryStatement) !== undefined;
  return !!fn && !isCaught && callersOf(model, fn).some(({ via, node }) => via === 'direct' && isLetGo(node));
}

/**
 * No request ends while code blocks. With a wait at this step it can, by a cancellation or at the end of stdin, and
 * code that learns of that would give up an update that it always finished.
 */
export function abortedAt(model: Model, step: Step): string | undefined {
  const { before, after } = stretchOf(model, step);
  const heeding =
    after.heeding.find((it) => it.heeds === 'check' || (it.heeds === 'send' && isCostlySend(model, it))) ??
    before.heeding.find((it) => it.heeds === 'listener');
  if (!heeding) return undefined;
  // A process that ends takes the writes of other requests with it.
  const endsOthers = heeding.heeds === 'send' && [...sitesIn(model).blocking.keys()].some((it) => writesAt(model, it));
  if (!endsOthers && !isPartOfUpdate(model, step.graph.fn)) return undefined;
  return heeding.heeds === 'send'
    ? `the message at ${describePlace(heeding.node)} fails if stdin ends during the wait, and updates are then lost`
    : `the signal that is checked at ${describePlace(heeding.node)} may now abort in the middle of an update`;
}

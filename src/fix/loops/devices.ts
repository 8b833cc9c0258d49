import { LOGS } from '../../catalog/names.js';
import { lastMemberOf, rootOf } from '../../catalog/paths.js';
import type { LibraryCall } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { consumerOf } from '../../syntax/nodes.js';
import { describeCall } from '../async/candidates.js';
import { isImmediate } from '../async/concurrent.js';
import { stepAt, type Step } from '../async/steps.js';
import { ascentOf, reach } from '../async/stretches.js';

/** The calls of unknown libraries on one side of a step that nothing waits for, and that are no logging. */
function callsBeside(model: Model, step: Step, side: 'previous' | 'next'): LibraryCall[] {
  const steps = [...ascentOf(model, step, side).near].flatMap((level) => reach(model, level, side));
  const lists = new Set(steps.filter(({ isAction }) => isAction).map(({ node }) => model.eventsAt(node)));
  const calls: LibraryCall[] = [];
  for (const events of lists) {
    for (const event of events) {
      if (event.kind === 'call' && isImmediate(event)) lists.add(event.callee.events);
      if (event.kind !== 'library' || event.callee.known || LOGS.test(lastMemberOf(event.callee.path))) continue;
      if (!ts.isAwaitExpression(consumerOf(event.node))) calls.push(event);
    }
  }
  return calls;
}

/** Code sleeps between an order to a keyboard, a pin or a port and the next, and has the device to itself meanwhile. */
export function interruptedAt(model: Model, pause: TS.Node): string | undefined {
  const step = stepAt(model, pause);
  if (!step) return undefined;
  const orders = callsBeside(model, step, 'previous').filter(({ node }) => ts.isExpressionStatement(consumerOf(node)));
  const later = new Set(callsBeside(model, step, 'next').map(({ callee }) => rootOf(callee.path)));
  const order = orders.find(({ callee }) => later.has(rootOf(callee.path)));
  return order && `another request may use the library between ${describeCall(order.node)} and what follows the wait`;
}

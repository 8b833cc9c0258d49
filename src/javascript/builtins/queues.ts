// Work that a request puts in a long-lived list is its own, whoever takes it off.

import { atomsOf, UNKNOWN } from '../../analysis/domain/values.js';
import type { Frame } from '../../analysis/state/frame.js';
import type { ObjectValue, Place, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { callsMethod } from '../../syntax/expressions.js';
import { outlineOf } from '../../syntax/outline.js';
import { nodeOf } from '../../syntax/places.js';
import { memo } from '../../util/memo.js';
import { functionsIn } from '../libraries/given.js';
import type { Machine } from '../machine.js';

/** Whether the function goes on after start-up: in a loop with no list to end it, or whenever a timer calls it. */
const runsOn = ({ loop, summary }: Frame): boolean => loop?.over.length === 0 || summary.callers[0]?.via === 'callback';

/** Whether a function takes items only to drop them: from the middle of a list, or to make room for those that it adds. */
function onlyPrunes({ summary }: Frame): boolean {
  const fn = nodeOf(summary);
  const calls = outlineOf(fn.getSourceFile()).actions.get(fn)?.calls ?? [];
  const takes = calls.filter((call) => ['shift', 'pop', 'splice'].some((name) => callsMethod(call, name)));
  const adds = calls.some((call) => callsMethod(call, 'push', 'unshift'));
  const prunes = ({ parent, arguments: [start] }: TS.CallExpression): boolean =>
    ts.isExpressionStatement(parent) && (adds || (start !== undefined && !ts.isNumericLiteral(start)));
  return takes.length > 0 && takes.every(prunes);
}

/** Remembers the start-up code that takes items off a list. */
export function noteConsumer({ request, frame, memory }: Machine, lists: Value): void {
  if (request || onlyPrunes(frame)) return;
  let consumer: Frame | undefined = frame;
  while (consumer && !runsOn(consumer)) consumer = consumer.parent;
  if (consumer?.callee?.kind !== 'function') return;
  for (const list of atomsOf(lists, 'object')) {
    // A list that the consumer made itself is gone when it returns.
    if (list.id > consumer.firstId) continue;
    memory.tasks.noteChangeOf(list);
    memo(memory.consumers, list, () => new Map<Place, Frame>()).set(consumer.summary.node, consumer);
  }
}

/** Runs a job that is a function, and the consumers that start-up left waiting. */
export function runQueued(machine: Machine, list: ObjectValue, item: Value, node: TS.Node): void {
  const { request, memory } = machine;
  if (!request || !list.shared) return;
  const jobs = atomsOf(functionsIn(item, 1), 'function').filter((job) => job.id > request.firstId);
  machine.call(jobs, UNKNOWN, [UNKNOWN, UNKNOWN], { node, via: 'callback' });
  for (const { callee, self, summary } of memory.consumers.get(list)?.values() ?? [])
    machine.call([callee!], self, summary.args, { node, via: 'callback' });
}

import { decisionsOf } from '../analysis/conditions/paths.js';
import { atomsOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { contains } from '../analysis/places.js';
import { countIn, turnsOf } from '../analysis/taint/counts.js';
import type { Call, InputTaint, Loop } from '../analysis/types.js';
import { letsOthersRun } from './yielding.js';

/** Why a loop holds the event loop: it waits for the clock or a flag, or an argument sets its count. */
export type Busy = { kind: 'clock' | 'flag' } | { kind: 'count'; input: InputTaint };

/** `Array.from({ length: n }, …)`, or a pass over `Array(n)`. */
function generated(loop: Loop): Busy | undefined {
  const lists = atomsOf(loop.over, 'object').filter(
    (list) => contains(loop.node, list.node) && loop.summary.language.formOf(list) === 'sized',
  );
  const input = countIn(
    lists.flatMap((list) => list.sizedBy),
    loop,
  );
  const callbacks = loop.summary.events.flatMap((event) =>
    event.kind === 'call' && event.loop === loop ? event.callee : [],
  );
  return input && !callbacks.some((callback) => letsOthersRun(callback, callback.node))
    ? { kind: 'count', input }
    : undefined;
}

export function busyLoop(loop: Loop): Busy | undefined {
  const { node, summary } = loop;
  const { language } = summary;
  if (language.shapeOf(node).form !== 'test')
    return loop.over.some((atom) => atom.kind === 'object' && atom.sizedBy.length > 0) ? generated(loop) : undefined;
  const input = turnsOf(loop);
  const count: Busy | undefined = input && { kind: 'count', input };
  const spin = count ? undefined : language.spinOf(loop);
  const busy = count ?? (spin && { kind: spin });
  return busy && !letsOthersRun(summary, node) ? busy : undefined;
}

/** The argument that sets how deep a function calls itself, where it counts down with no yield and nothing else ends it. */
export function busyRecursion(call: Call): InputTaint | undefined {
  const { summary, callee, loop, condition } = call;
  const { language } = summary;
  if (callee.node !== summary.node || loop) return undefined;
  const isRetry = decisionsOf(condition).some((decision) => decision.outcome && language.isCatch(decision));
  const position = isRetry ? undefined : language.countdownOf(call);
  const input = position === undefined ? undefined : countIn(call.args[position] ?? [], call);
  return input && !letsOthersRun(summary, summary.node) ? input : undefined;
}

/** The first such call in each function: `fib(n - 1) + fib(n - 2)` is one fault. */
export function busyRecursionsOf(model: Model): Call[] {
  const calls = model.summaries
    .flatMap(({ events }) => events.filter((event) => event.kind === 'call'))
    .filter(busyRecursion);
  return calls.filter(
    (call) => !calls.some((other) => other.callee.node === call.callee.node && other.node.pos < call.node.pos),
  );
}

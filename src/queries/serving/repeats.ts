// Timeouts that are set again and again, and so keep a process alive as an interval does.

import { causedBy } from '../../analysis/call-graph.js';
import { Evaluator } from '../../analysis/conditions/evaluator.js';
import { ALWAYS, decisionsOf } from '../../analysis/conditions/paths.js';
import { onlyConstant } from '../../analysis/domain/values.js';
import type { Model } from '../../analysis/model.js';
import { contains } from '../../analysis/places.js';
import type { Decision, Event, LibraryCall, Loop, Write } from '../../analysis/types.js';
import { perObject } from '../../util/memo.js';
import { startupSummariesOf } from '../dispatchers.js';
import { storageIn } from '../flags.js';
import { callbacksOf } from './triggers.js';

const writesIn: (model: Model) => readonly Write[] = perObject((model) =>
  [...startupSummariesOf(model), ...model.summaries].flatMap(({ writes }) => writes),
);

/** Whether it tests a flag that is set, and that no code which runs sets the other way. */
function alwaysHolds(model: Model, decision: Decision): boolean {
  const keys = new Set<string | undefined>();
  new Evaluator((term) => void keys.add(storageIn(term)?.key)).mayHold({ ...decision, previous: ALWAYS });
  const writes = writesIn(model).filter(({ target }) => keys.has(target.key));
  const keepsIt = ({ target, value }: Write): boolean => {
    const known = onlyConstant(value);
    const evaluator = new Evaluator((term) => (storageIn(term)?.key === target.key ? known : undefined));
    return known !== undefined && !evaluator.mayHold({ ...decision, outcome: !decision.outcome, previous: ALWAYS });
  };
  return writes.length > 0 && writes.every(keepsIt);
}

const isUnconditional = (model: Model, { condition, summary }: Event): boolean =>
  decisionsOf(condition).every((it) => (summary.language.isCatch(it) ? !it.outcome : alwaysHolds(model, it)));

/** Whether a timer's callback always sets it again. */
export function rearms(model: Model, timer: LibraryCall): boolean {
  const { node } = timer.summary;
  const callsBack = (event: Event): boolean =>
    event.kind === 'call' && event.callee.node === node && isUnconditional(model, event);
  return (
    callbacksOf(timer).some(({ callee }) => callee.node === node || callee.events.some(callsBack)) &&
    isUnconditional(model, timer)
  );
}

/** Whether a loop never ends, and has no other promise that could stay pending with nothing to wake it. */
function runsForever({ node, summary }: Loop, { summary: executor }: LibraryCall): boolean {
  const { language } = summary;
  if (!language.serving.isEndless(node) || language.waitsIn(node).some(({ on }) => on === 'value')) return false;
  const own = summary.events.filter((it) => contains(node, it.node));
  const under = [...causedBy(own.flatMap((it) => (it.kind === 'call' ? it.callee : [])))];
  const mayStop = (event: Event): boolean =>
    event.kind === 'library'
      ? !!(event.api.exits ?? event.api.signals)
      : event.kind === 'unfollowed' && event.fate === 'awaited';
  return (
    !under.some((it) => it.node !== executor.node && language.serving.isExecutor(it.node)) &&
    ![...own, ...under.flatMap(({ events }) => events)].some(mayStop)
  );
}

/** Whether a timer is the pause that an endless loop makes in every turn. */
export function pacesLoop(timer: LibraryCall): boolean {
  const { node, language, callers } = timer.summary;
  if (!language.serving.isExecutor(node)) return false;
  // The promise is made in the loop, or by a function that the loop calls.
  const waits = callers.flatMap((made) => (made.fate === 'dropped' ? [] : made.loop ? made : made.summary.callers));
  return waits.some(
    ({ loop, fate, node: wait }) =>
      loop &&
      fate === 'awaited' &&
      !language.serving.branchesTo(wait).some(({ test }) => contains(loop.node, test)) &&
      runsForever(loop, timer),
  );
}

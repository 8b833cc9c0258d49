// Code that asks again after each pause, until the other side gives the answer that it wants.
import { causedBy } from '../analysis/call-graph.js';
import { atomsOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { contains } from '../analysis/places.js';
import type { Call, Event, LibraryCall, Loop } from '../analysis/types.js';
import { isWaitedFor } from './background.js';
import { deadlineOf, isCutShort } from './deadlines.js';
import { optionOf } from './options.js';
import { awaitedUnder } from './waiting.js';

const isLibraryCall = (event: Event): event is LibraryCall => event.kind === 'library';

export const asks = ({ api }: LibraryCall): boolean => Boolean(api.request ?? api.vendor ?? api.process ?? api.query);

/** A timer that nothing but a promise waits for. One that aborts a request is no pause. */
export function isPause(event: Event): boolean {
  const under = event.kind === 'call' ? [...causedBy([event.callee])].flatMap(({ events }) => events) : [event];
  const calls = under.filter(isLibraryCall);
  return (
    !calls.some(asks) &&
    calls.some(({ api, callee }) => api.sleeps ?? /^timers\..*(?:setTimeout|wait)$/.test(callee.path))
  );
}

/** Whether the request's signal was made before the first turn, and so may end them all. */
function sharesSignal(request: LibraryCall, turn: readonly Event[]): boolean {
  const name = deadlineOf(request)?.signal;
  const inner = causedBy(turn.flatMap((event) => (event.kind === 'call' ? event.callee : [])));
  const signal = name === undefined ? [] : optionOf(request, name);
  return atomsOf(signal, 'library').some(
    ({ origin }) => origin && !turn.includes(origin) && !inner.has(origin.summary),
  );
}

/** The request that a loop, or a function that calls itself, repeats with no limit on the tries or the time. */
export function endlessPollOf(model: Model, repeater: Loop | Call): LibraryCall | undefined {
  const { node, summary } = repeater;
  const { language } = summary;
  const isLoop = repeater.kind === 'loop';
  if (isLoop ? language.shapeOf(node).form !== 'test' : repeater.callee.node !== summary.node) return undefined;
  const turn = summary.events.filter(
    (it) => it.kind !== 'loop' && (isLoop ? contains(node, it.node) : it.node !== node),
  );
  const waited = turn.filter(({ fate }) => fate !== 'dropped');
  const calls = awaitedUnder(waited).filter(isLibraryCall);
  const request = calls.find(asks);
  if (!request || !waited.some(isPause) || language.isLimited(repeater)) return undefined;
  const isExcused =
    (isLoop && language.advances(repeater)) ||
    // A helper that is called for its own sake may throw once the time is up.
    turn.some((it) => it.kind === 'call' && it.fate === 'dropped' && checksClock(it)) ||
    // What it races against may be the end of the whole wait.
    calls.some(({ callee }) => callee.path === 'Promise.race') ||
    sharesSignal(request, turn) ||
    isCutShort(model, repeater);
  return isExcused || !isWaitedFor(model, repeater) ? undefined : request;
}

const checksClock = ({ callee }: Call): boolean =>
  callee.events.some((it) => it.kind === 'library' && it.api.clock) &&
  callee.exits.every(({ condition }) => condition.kind !== 'constant');

/** Every loop, and every call of a function by itself. */
export const repeatersOf = (model: Model): (Loop | Call)[] => [
  ...model.loops,
  ...model.summaries.flatMap(({ events, node }) =>
    events.filter((it): it is Call => it.kind === 'call' && it.callee.node === node),
  ),
];

// Long work that a request waits for, and that its cancel signal does not stop.
import { causedBy, withCallers } from '../analysis/call-graph.js';
import { itemsOf } from '../analysis/domain/objects.js';
import { atomsOf, isUnknown, merge, NOTHING, numbersOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { contains } from '../analysis/places.js';
import type { Event, LibraryCall, Loop, Summary, Value } from '../analysis/types.js';
import { perObject } from '../util/memo.js';
import { isWaitedFor } from './background.js';
import { methodOf } from './calls.js';
import { deadlineOf, isCancelSignal, triggersOf, usesOf } from './deadlines.js';
import { optionOf } from './options.js';
import { asks, isPause } from './polls.js';
import { isAwaitedProcess } from './processes.js';
import { awaitedUnder } from './waiting.js';

/** Work is long where its own code allows it more than a plain read gets. */
const LONG_MS = 30_000;

/** Where the end of a poll is not known, a pause this long shows that it expects slow work. */
const SLOW_POLL_MS = 1000;

const MAX_NESTING = 2;

/** Whether a value may be the request's signal, or is made from it. One that cannot be followed may be. */
function mayCancel(signal: Value, depth = 0): boolean {
  return signal.some((atom) => {
    if (atom.kind === 'object') return depth < MAX_NESTING && mayCancel(itemsOf(atom), depth + 1);
    if (atom.kind !== 'library') return isUnknown(atom, 'any') || atom.kind === 'typed';
    if (isCancelSignal(atom)) return true;
    const given = merge(atom.origin?.args ?? []).filter(({ kind }) => kind === 'library' || kind === 'object');
    return depth < MAX_NESTING && mayCancel(given, depth + 1);
  });
}

const isListening = (event: Event): boolean =>
  event.kind === 'library' && isCancelSignal(event.callee) && methodOf(event) === 'addEventListener';

/** The functions that listen for a cancel, or call one that does. What the listener then stops is not followed. */
const listenersIn = perObject((model: Model): ReadonlySet<Summary> => {
  const own = model.libraryCalls.filter(isListening).map(({ summary }) => summary);
  return new Set([...own, ...own.flatMap(({ callers }) => callers.map(({ summary }) => summary))]);
});

/** Other requests may wait for the same promise, and one's cancel must not fail theirs. */
function outlivesRequest(event: Event): boolean {
  const calls = [...withCallers([event.summary])].flatMap(({ callers }) => callers);
  const steps = calls.filter(({ via }) => via === 'direct' || via === 'inline' || via === 'continuation');
  return [event, ...steps].some(
    (step) =>
      // A child that is put away is no promise.
      !(step.kind === 'library' && step.api.process?.streams) && step.summary.language.inputs.isKept(step.node),
  );
}

function isCancellable(model: Model, event: Event): boolean {
  const listeners = listenersIn(model);
  return (
    isWaitedFor(model, event) &&
    !event.summary.language.inputs.isCleanUp(event.node) &&
    !outlivesRequest(event) &&
    (listeners.size === 0 || ![...withCallers([event.summary])].some((it) => listeners.has(it)))
  );
}

const delayOf = ({ callee, args }: LibraryCall): number[] =>
  callee.path.startsWith('timers.') || callee.path === 'AbortSignal.timeout' ? args.flatMap(numbersOf) : [];

/** The times after which a timer calls one of these methods on what a call made. Another tool's timer is no deadline. */
function timesOfStops(model: Model, call: LibraryCall, stops: readonly string[]): number[] {
  const isNear = ({ summary }: LibraryCall): boolean =>
    withCallers([call.summary]).has(summary) || causedBy([call.summary]).has(summary);
  return usesOf(model, call)
    .filter((use) => stops.includes(methodOf(use)))
    .flatMap((use) => triggersOf(use.summary).filter(isNear).flatMap(delayOf));
}

/** The longest time that the code is seen to allow a call. Work with no deadline at all is another rule's finding. */
function allowedMs(model: Model, call: LibraryCall): number {
  const { options = [], signal, stops = [] } = deadlineOf(call) ?? {};
  const makers = atomsOf(signal ? optionOf(call, signal) : NOTHING, 'library').flatMap(({ origin }) => origin ?? []);
  const times = [
    ...options.flatMap((name) => numbersOf(optionOf(call, name))),
    ...timesOfStops(model, call, stops),
    ...makers.flatMap((maker) => [...maker.args.flatMap(numbersOf), ...timesOfStops(model, maker, ['abort'])]),
  ];
  return Math.max(0, ...times.filter(Number.isFinite));
}

/** How long a command or a request may run on after a cancel; undefined where that is short, or the signal stops it. */
export function uncancelledMsOf(model: Model, call: LibraryCall): number | undefined {
  const { request, process, blocks } = call.api;
  const deadline = (request ?? process) && !blocks && !request?.navigates ? deadlineOf(call) : undefined;
  if (!deadline?.signal || deadline.signalMayBeMissing || mayCancel(optionOf(call, deadline.signal))) return undefined;
  const ms = allowedMs(model, call);
  if (ms <= LONG_MS || (process && !isAwaitedProcess(model, call))) return undefined;
  return isCancellable(model, call) ? ms : undefined;
}

const isGivenSignal = (event: Event): boolean =>
  (event.kind === 'library' && isCancelSignal(event.callee)) ||
  ((event.kind === 'library' || event.kind === 'call') &&
    merge(event.args).some(
      (atom) =>
        (atom.kind === 'library' && mayCancel([atom])) ||
        (atom.kind === 'object' &&
          [...atom.properties.values()].some(({ value }) => mayCancel(atomsOf(value, 'library')))),
    ));

/** Whether a loop asks again after each pause for a long time, and never looks at the signal. */
export function isUncancelledPoll(model: Model, loop: Loop): boolean {
  const { node, summary, operands } = loop;
  const { language } = summary;
  const turn = summary.events.filter((it) => it.loop === loop && it.kind !== 'loop' && it.fate !== 'dropped');
  if (turn.length < 2 || language.shapeOf(node).form !== 'test') return false;
  const under = awaitedUnder(turn);
  const calls = under.filter((it) => it.kind === 'library');
  const pauses = turn.filter(isPause);
  if (pauses.length === 0 || !calls.some(asks) || !language.isLimited(loop)) return false;
  const inPauses = awaitedUnder(pauses).flatMap((it) => (it.kind === 'call' ? it.callee.events : [it]));
  const pauseMs = Math.max(0, ...inPauses.flatMap((it) => (it.kind === 'library' ? delayOf(it) : [])));
  const bound = Math.max(0, ...numbersOf(merge(operands)));
  const own = summary.events.filter((it) => contains(node, it.node));
  const goesByClock = own.some((it) => it.kind === 'library' && it.api.clock);
  const isLong = !goesByClock ? bound * pauseMs > LONG_MS : bound > 0 ? bound > LONG_MS : pauseMs >= SLOW_POLL_MS;
  return (
    isLong &&
    !language.mentions(node, /^(?:aborted|throwIfAborted)$/) &&
    ![...under, ...own].some(isGivenSignal) &&
    isCancellable(model, loop)
  );
}

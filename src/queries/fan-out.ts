import { describeCallee } from '../analysis/describe.js';
import { peek, sizeOf } from '../analysis/domain/objects.js';
import { atomsOf, definedPart, merge, NOTHING, numbersOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { contains } from '../analysis/places.js';
import { limitsOf } from '../analysis/taint/counts.js';
import { inputsIn, isUnbounded, taintsIn } from '../analysis/taint/taints.js';
import type { Event, InputTaint, LibraryCall, Loop, Place, Summary, Value } from '../analysis/types.js';
import { AGENTS } from '../catalog/agents.js';
import { PAGING, QUEUE } from '../catalog/heuristics.js';
import { lastMemberOf } from '../catalog/paths.js';
import { agentOptions, agentsOf } from './agents.js';
import { capacityOf, makerOf } from './locks.js';
import { awaitedUnder } from './waiting.js';

/** Work that starts for every item of the caller's list at once. */
export interface FanOut {
  /** The `Promise.all` or its kin. */
  event: Event;
  input: InputTaint;
  /** What each item does. */
  work: LibraryCall;
  /** The `map` or the loop that starts it. */
  starter: Place;
}

const combines = ({ api, callee }: LibraryCall): boolean =>
  api.combines ?? /^Promise\.(?:all|allSettled|any|race)$/.test(callee.path);

function isWork(model: Model, call: LibraryCall): boolean {
  const { api } = call;
  if (api.blocks ?? api.probes) return false;
  if (!api.request) return Boolean(api.vendor ?? api.process ?? api.file);
  // An agent with a fixed number of sockets makes the rest wait.
  return agentOptions(agentsOf(model, call), AGENTS.connectionLimits).length === 0;
}

/** The first request, process or file operation under these events, unless something before it makes it wait its turn. */
function unlimitedWorkIn(model: Model, start: readonly Event[]): LibraryCall | undefined {
  const seen = new Set<Event | Summary>();
  const waitsItsTurn = (event: Event): boolean => {
    // A limiter that is made for one item limits nothing.
    if (event.kind === 'library' && event.api.limits)
      return capacityOf(event) !== Infinity && !seen.has(makerOf(event));
    const { language } = event.summary;
    if (event.kind === 'call' && language.locks.kindOf(event.callee.node)) return true;
    return event.kind !== 'loop' && QUEUE.paces.test(lastMemberOf(describeCallee(event)));
  };
  const search = (events: readonly Event[]): LibraryCall | 'limited' | undefined => {
    for (const event of events) {
      seen.add(event);
      // What an item starts and leaves, such as telemetry, is not its work.
      const isLeft = events !== start && event.fate === 'dropped';
      if (!isLeft && waitsItsTurn(event)) return 'limited';
      if (event.kind === 'library' && isWork(model, event)) return event;
      if (event.kind !== 'call' || event.via === 'import' || isLeft || seen.has(event.callee)) continue;
      const { api } = event.library ?? {};
      // Any other library that is handed the work may be a queue.
      if (event.via === 'callback' && !(api?.retries ?? api?.limits ?? api?.fansOut ?? api?.combines ?? api?.callbacks))
        continue;
      seen.add(event.callee);
      const found = search(event.callee.events);
      if (found) return found;
    }
    return undefined;
  };
  const found = search(start);
  return found === 'limited' ? undefined : found;
}

const openInput = (size: Value, { guards }: Event): InputTaint | undefined =>
  taintsIn(size).find((data): data is InputTaint => isUnbounded(data, guards));

function eventsIn(loop: Loop): Event[] {
  const isInside = ({ loop: around }: Event): boolean => around !== undefined && (around === loop || isInside(around));
  return loop.summary.events.filter(isInside);
}

/** A list that is filled item by item and used inside another loop is one batch of many. */
function isBatch(loop: Loop, combiner: Event): boolean {
  const { language } = loop.summary;
  const isFilled = atomsOf(loop.over, 'object').some((it) => it.sizedBy.length > 0 && language.formOf(it) === 'empty');
  const isRepeated = combiner.loop !== undefined || combiner.summary.callers.some((call) => call.loop);
  // A loop that waits for something as it goes is a pool, or takes one item at a time.
  return language.shapeOf(loop.node).waits === 'each' || (isFilled && isRepeated);
}

/** The argument that says how many items a service gives, where a loop goes through its reply. */
function pageSizeOf(loop: Loop): InputTaint | undefined {
  const { node, summary, over } = loop;
  const { subject } = summary.language.shapeOf(node);
  if (!subject || atomsOf(over, 'object').some(({ capped }) => capped)) return undefined;
  const origins = summary.language.originsOf(subject);
  const calls = summary.events.filter((event) => 'args' in event && origins.includes(event.node));
  const requests = awaitedUnder(calls).filter(
    (it): it is LibraryCall => it.kind === 'library' && !!(it.api.request ?? it.api.vendor),
  );
  return requests
    .flatMap(({ args, guards }) => inputsIn(merge(args)).filter((input) => isUnbounded(input, guards)))
    .find((input) => isUnbounded(input, loop.guards) && PAGING.pageSize.test(input.path.at(-1) ?? ''));
}

function ofLoop(model: Model, loop: Loop, event: Event): FanOut | undefined {
  const ends = limitsOf(loop);
  const input = ends.every((end) => openInput(end, loop))
    ? (openInput(merge([sizeOf(loop.over), ...ends]), loop) ?? pageSizeOf(loop))
    : undefined;
  const work = input && unlimitedWorkIn(model, eventsIn(loop));
  return work && { event, input, work, starter: loop.node };
}

function ofCombiner(model: Model, call: LibraryCall): FanOut | undefined {
  const { language } = call.summary;
  const [argument] = language.argumentsOf(call.node);
  const lists = atomsOf(call.args[0] ?? NOTHING, 'object');
  const own = call.summary.events.filter(
    (event): event is Loop => event.kind === 'loop' && argument !== undefined && language.feeds(event.node, argument),
  );
  const subject = openInput(sizeOf(lists), call)?.subject;
  const elsewhere = lists
    .flatMap(({ node }) => (subject && !contains(call.summary.node, node) ? model.eventsAt(node) : []))
    .filter((event) => event.kind === 'loop');
  for (const loop of [...own, ...elsewhere]) {
    const fanOut = isBatch(loop, call) ? undefined : ofLoop(model, loop, call);
    if (fanOut && (own.includes(loop) || fanOut.input.subject === subject)) return fanOut;
  }
  return undefined;
}

function ofMapper(model: Model, call: LibraryCall): FanOut | undefined {
  const [list = NOTHING, , options = NOTHING] = call.args;
  const limit = definedPart(peek(options, call.api.fansOut!.option));
  const input = numbersOf(limit).includes(Infinity) || limit.length === 0 ? openInput(sizeOf(list), call) : undefined;
  const work =
    input &&
    unlimitedWorkIn(
      model,
      call.summary.events.filter((event) => event.kind === 'call' && event.library === call),
    );
  return work && { event: call, input, work, starter: call.node };
}

/** `list.forEach(async …)` starts everything at once too, and waits for none of it. */
const startsAll = ({ node, summary }: Loop): boolean => summary.language.shapeOf(node).waits === 'none';

export function fanOutsOf(model: Model): FanOut[] {
  const calls = model.libraryCalls.flatMap(
    (call) => (call.api.fansOut ? ofMapper(model, call) : combines(call) ? ofCombiner(model, call) : undefined) ?? [],
  );
  const isOwn = (loop: Loop): boolean =>
    startsAll(loop) && !calls.some(({ starter }) => starter === loop.node) && !isBatch(loop, loop);
  return [...calls, ...model.loops.flatMap((loop) => (isOwn(loop) ? ofLoop(model, loop, loop) : undefined) ?? [])];
}

import { decisionsBeyond } from '../analysis/conditions/paths.js';
import { itemsOf } from '../analysis/domain/objects.js';
import { atomsOf, definedPart, NOTHING, numbersOf, unionOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { contains } from '../analysis/places.js';
import type { Event, LibraryCall, Summary, Value } from '../analysis/types.js';
import { DEADLINE, EXPLAIN_TIMEOUT, REPORT_TIMEOUTS } from '../catalog/libraries/deadline-support.js';
import { TIMEOUT_FACTS } from '../catalog/timeouts.js';
import { perObject } from '../util/memo.js';
import { methodOf } from './calls.js';
import { isPartOfQuery } from './database-queries.js';
import { deadlineOf, isTimedSignal, missingDeadline, triggersOf, usesOf } from './deadlines.js';
import { optionOf } from './options.js';
import { awaitedUnder } from './waiting.js';
import { callsThrough, makerOf, timedCallsAt, workOf } from './work.js';

/** How a deadline that is there falls short. */
export type Weakness =
  { cause: 'tooLong'; ms: number; maximum: number } | { cause: 'headersOnly' | 'clearedEarly' | 'escapes' };

const signalOf = (call: LibraryCall): Value => {
  const name = deadlineOf(call)?.signal;
  return name === undefined ? NOTHING : optionOf(call, name);
};

/** The `AbortSignal.timeout`, `deadline` and `setTimeout` calls that abort a signal. */
function timersOf(model: Model, signal: Value): LibraryCall[] {
  return atomsOf(signal, 'library').flatMap(({ origin }) => {
    const path = origin?.callee.path;
    if (!origin || path === 'AbortSignal.timeout' || path === DEADLINE) return origin ?? [];
    if (path === 'AbortSignal.any')
      return timersOf(model, unionOf(atomsOf(origin.args[0] ?? NOTHING, 'object'), itemsOf));
    const aborts = origin.uses.filter((use) => methodOf(use) === 'abort');
    return aborts.flatMap((use) => triggersOf(use.summary)).filter(({ callee }) => callee.path === 'timers.setTimeout');
  });
}

/** The shortest of a request's deadlines; undefined where one of them is set elsewhere. */
function millisecondsOf(model: Model, call: LibraryCall): number | undefined {
  const signal = signalOf(call);
  const timers = timersOf(model, signal).map(
    ({ callee, args }) => args.at(callee.path === DEADLINE ? 1 : -1) ?? NOTHING,
  );
  const options = (deadlineOf(call)?.options ?? []).map((name) => optionOf(call, name));
  const values = definedPart([...timers, ...options].flat());
  const numbers = numbersOf(values);
  const isKnown =
    numbers.length > 0 && numbers.length === values.length && (timers.length > 0 || !isTimedSignal(model, signal));
  return isKnown ? Math.min(...numbers) : undefined;
}

/** Whether the function stops its timer once the headers are in, and the body is read after that. */
function isClearedEarly(model: Model, call: LibraryCall): boolean {
  const timers = new Set(timersOf(model, signalOf(call)));
  const reads = usesOf(model, call).filter(({ api }) => api.yields);
  const clears = call.summary.events.filter(
    (event) =>
      event.kind === 'library' &&
      event.callee.path === 'timers.clearTimeout' &&
      atomsOf(event.args[0] ?? NOTHING, 'library').some(({ origin }) => origin && timers.has(origin)) &&
      !decisionsBeyond(event.condition, call.condition).some(({ outcome }) => outcome),
  );
  const [clear] = clears;
  if (!clear || timers.size > 1 || reads.length === 0) return false;
  const isCovered = ({ node, fate }: Event): boolean =>
    call.node.pos <= node.pos && node.end <= clear.node.pos && fate === 'awaited';
  // A helper that is called in time reads the body in time.
  const helpers = call.summary.events.filter((event) => event.kind === 'call' && isCovered(event));
  const readers = new Set(awaitedUnder(helpers).flatMap((event) => (event.kind === 'call' ? event.callee.node : [])));
  return !reads.some(
    (read) => (contains(call.summary.node, read.node) && isCovered(read)) || readers.has(read.summary.node),
  );
}

/** Whether the body is read by a method of the call's own promise, with no `await` between the two. */
const isReadInChain = ({ node, uses }: LibraryCall): boolean =>
  uses.some((use) => use.api.yields && use.node.pos === node.pos && contains(use.node, node));

const isCaught = ({ node, summary }: Event): boolean => summary.language.catches(node);

/** The summaries whose failure a low-level `tools/call` handler passes on to its framework. */
const uncaughtIn: (model: Model) => ReadonlySet<Summary> = perObject((model) => {
  const all = new Set(
    model.handlers.flatMap(({ method, result, roots }) => (method === 'tools/call' && result ? roots : [])),
  );
  for (const { events } of all) {
    for (const event of events)
      if (event.kind === 'call' && event.via !== 'import' && event.via !== 'callback' && !isCaught(event))
        all.add(event.callee);
  }
  return all;
});

/**
 * The longest deadline that a request may have. Cutting a write or a transfer short does more harm than outlasting the
 * client, so those, and the reads that share a wrapper or a client with them, may take as long as the fix gives them.
 */
function maximumFor(model: Model, call: LibraryCall): number {
  const { timeoutMs, longTimeoutMs, maxTimeoutMs } = model.project.settings.limits;
  const maker = makerOf(call);
  const sharing = [...timedCallsAt(model, call.node), ...(maker ? callsThrough(model, maker) : [])];
  return workOf(model, sharing) === 'read' ? maxTimeoutMs : Math.max(maxTimeoutMs, timeoutMs, longTimeoutMs);
}

/** Whether its timeout is worded by the fix, and the handler has the fix's wrapper that answers with it. */
function isReported(model: Model, call: LibraryCall): boolean {
  const option = TIMEOUT_FACTS[call.api.request?.client.name ?? '']?.messageOption;
  const isWorded =
    model.usesOf(EXPLAIN_TIMEOUT).some(({ node }) => contains(node, call.node)) ||
    timersOf(model, signalOf(call)).some(({ callee }) => callee.path === DEADLINE) ||
    (option !== undefined && optionOf(call, option).length > 0);
  return isWorded && model.usesOf(REPORT_TIMEOUTS).length > 0;
}

export function weaknessOf(model: Model, call: LibraryCall): Weakness | undefined {
  const { request } = call.api;
  if (!request || request.navigates || missingDeadline(model, call)) return undefined;
  const { deadline } = request.client;
  const ms = millisecondsOf(model, call);
  const { timeoutMs, maxTimeoutMs } = model.project.settings.limits;
  // What the settings prescribe for a read is never too long.
  if (ms !== undefined && ms > maxTimeoutMs && ms !== timeoutMs) {
    const maximum = maximumFor(model, call);
    if (ms > maximum) return { cause: 'tooLong', ms, maximum };
  }
  const hasOption = (name: string | undefined): boolean => name !== undefined && optionOf(call, name).length > 0;
  const isTimed = isTimedSignal(model, signalOf(call));
  if (
    deadline.headersOnly &&
    !isTimed &&
    hasOption(deadline.options?.[0]) &&
    !hasOption(deadline.total) &&
    !(deadline.coversChainedRead && isReadInChain(call)) &&
    request.method !== 'HEAD'
  )
    return { cause: 'headersOnly' };
  if (isClearedEarly(model, call)) return { cause: 'clearedEarly' };
  const escapes = uncaughtIn(model).has(call.summary) && !isCaught(call) && !isReported(model, call);
  return escapes ? { cause: 'escapes' } : undefined;
}

/** Whether it is a query or a vendor's call that can be given a deadline. SQLite's cannot. */
export const isServiceCall = (model: Model, call: LibraryCall): boolean =>
  (call.api.query ?? call.api.vendor) !== undefined &&
  Object.keys(deadlineOf(call) ?? {}).length > 0 &&
  !isPartOfQuery(model, call);

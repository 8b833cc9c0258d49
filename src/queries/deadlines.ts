import { causedBy, withCallers } from '../analysis/call-graph.js';
import { originsOf, peekPath } from '../analysis/domain/objects.js';
import { onlyString, spellings } from '../analysis/domain/text.js';
import { atomsOf, definedPart, isUnknown, merge } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import type { Atom, Event, LibraryCall, LibraryWrite, Summary, Value } from '../analysis/types.js';
import { AGENTS } from '../catalog/agents.js';
import { REQUEST_CONTEXT } from '../catalog/frameworks/sdk.js';
import { parentOf } from '../catalog/paths.js';
import type { Deadline } from '../catalog/types.js';
import { append, perObject } from '../util/memo.js';
import { agentOptions, agentsOf, usesDispatcher } from './agents.js';
import { lineageOf, methodOf } from './calls.js';
import { configurationsOf, optionOf, ownOptionOf, spelledOption } from './options.js';

export const deadlineOf = ({ api }: LibraryCall): Deadline | undefined =>
  api.request?.client.deadline ?? api.process?.deadline ?? api.query?.deadline ?? api.vendor?.deadline;

/** By a list of events, since the model gives the same list for the same node. */
const usesAmong = perObject((events: readonly Event[]): readonly LibraryCall[] => {
  const uses = new Set(events.flatMap((event) => (event.kind === 'library' ? event.uses : [])));
  for (const use of uses) for (const next of use.uses) uses.add(next);
  return [...uses];
});

/** The later calls on what a call returned, and on what those returned. A shared analysis may have seen them elsewhere. */
export const usesOf = (model: Model, call: LibraryCall): readonly LibraryCall[] =>
  usesAmong(call.uses.length > 1 ? [call] : model.eventsAt(call.node));

const MAX_CALLBACK_DEPTH = 4;

/** The library calls whose callbacks lead to this summary. */
export function triggersOf(summary: Summary, depth = 0): LibraryCall[] {
  if (depth >= MAX_CALLBACK_DEPTH) return [];
  return [...new Set(summary.callers.map((call) => call.library ?? call.summary))].flatMap((source) =>
    'kind' in source ? [source] : triggersOf(source, depth + 1),
  );
}

/** Whether this library call runs its callback when time is up. */
function isTimer(model: Model, call: LibraryCall): boolean {
  if (/^timers\.(?:promises\.)?set(?:Timeout|Interval)$/.test(call.callee.path) || methodOf(call) === 'setTimeout')
    return true;
  const event = onlyString(call.args[0]);
  return (
    event === 'timeout' ||
    (event === 'abort' && call.callee.origin !== undefined && isTimedSource(model, call.callee.origin))
  );
}

const runsOnTimer = (model: Model, { summary }: Event): boolean =>
  triggersOf(summary).some((call) => isTimer(model, call));

const judging = new Set<LibraryCall>();

function isTimedSource(model: Model, origin: LibraryCall): boolean {
  const { path } = origin.callee;
  if (path === 'AbortSignal.any') {
    return atomsOf(origin.args[0] ?? [], 'object').some((list) =>
      isTimedSignal(model, merge([...list.items, list.others.value])),
    );
  }
  if (path !== 'AbortController') return true;
  if (judging.has(origin)) return false;
  judging.add(origin);
  const isHandedOver = (timer: Event): boolean =>
    timer.kind === 'library' && atomsOf(timer.args[0] ?? [], 'library').some((one) => one.origin?.node === origin.node);
  const timed =
    usesOf(model, origin).some((use) => methodOf(use) === 'abort' && runsOnTimer(model, use)) ||
    model.usesOf('timers.setTimeout').some(isHandedOver);
  judging.delete(origin);
  return timed;
}

export const isCancelSignal = (atom: Atom): boolean => atom.kind === 'library' && atom.path.startsWith(REQUEST_CONTEXT);

/** Whether a signal may abort by itself. One that cannot be followed is given the benefit of the doubt. */
export function isTimedSignal(model: Model, signal: Value): boolean {
  return signal.some((atom) => {
    if (atom.kind === 'library') return atom.origin ? isTimedSource(model, atom.origin) : !isCancelSignal(atom);
    return atom.kind === 'unknown' && !isUnknown(atom, 'later');
  });
}

const isOff = (atom: Atom): boolean => atom.kind === 'constant' && (!atom.value || atom.value === Infinity);

const setsTimer = perObject((summary: Summary) =>
  [...causedBy([summary])].some(({ events }) =>
    events.some((event) => event.kind === 'library' && /(?:setT|\.t)imeout$/.test(event.callee.path)),
  ),
);

const isRace = (event: Event): boolean =>
  event.kind === 'library' &&
  (event.api.timesOut ?? (event.callee.path === 'Promise.race' && setsTimer(event.summary)));

/** Whether every path to this call waits for it in a race, so that the handler answers even if the work goes on. */
function isRaced(model: Model, event: Event, depth = 0): boolean {
  const { events, callers, language } = event.summary;
  const use = language.useOf(event.node);
  const races = (other: Event): boolean => isRace(other) || (other.kind === 'call' && other.callee.events.some(isRace));
  if (use.kind === 'argument' && events.some((other) => other.node === use.call && races(other))) return true;
  // A promise that is kept in a variable, or made by a callback, is raced a little later.
  if (use.kind !== 'awaited' && (use.kind === 'stored' || depth > 0) && events.some(isRace)) return true;
  const live = callers.filter((call) => model.reachOf([call.summary]));
  return depth < 3 && live.length > 0 && live.every((call) => isRaced(model, call, depth + 1));
}

/** Whether a race or the framework answers for every handler that waits here, once the time is up. */
export const isCutShort = (model: Model, event: Event): boolean =>
  isRaced(model, event) ||
  (model.handlers.some(({ isTimed }) => isTimed) && !model.reachOf([event.summary], ({ isTimed }) => !isTimed));

const hasTimedDispatcher = (model: Model, call: LibraryCall): boolean =>
  usesDispatcher(call) &&
  agentOptions(agentsOf(model, call), [AGENTS.deadlineOption]).some((atom) => !isOff(atom) && atom.kind !== 'library');

/** A default that is set on one instance leaves the others alone. */
function appliesTo(call: LibraryCall, use: LibraryCall | LibraryWrite): boolean {
  const owner = (use.kind === 'write' ? use.target : use.callee).origin;
  const lineage = originsOf(call.callee);
  return !owner || lineage.length === 0 || lineage.some(({ node }) => node === owner.node);
}

/** What a setter of defaults is given: a time, or options that may hold one. */
const timeIn = (given: Value, { options = [], ofDriver = [] }: Deadline): Value =>
  given.flatMap((atom) =>
    atom.kind === 'object' ? [...options, ...ofDriver].flatMap((name) => definedPart(peekPath([atom], name))) : atom,
  );

/** Whether a function that sees the options of every call, or one that it calls, writes one of these. */
function setsOption(hook: Event, names: readonly (string | undefined)[]): boolean {
  const callbacks = hook.summary.events.flatMap((it) => (it.kind === 'call' && it.library === hook ? it.callee : []));
  const givesCopy = ({ result, language }: Summary): boolean =>
    atomsOf(result, 'object').some(
      (object) => language.formOf(object) === 'copy' && names.some((name) => name && language.propertyOf(object, name)),
    );
  return [...causedBy(callbacks)].some(
    (it) => it.writes.some(({ target }) => names.includes(target.name)) || givesCopy(it),
  );
}

/** The strings that a call is given, directly or as options. */
const textsOf = perObject(({ args }: LibraryCall): string[] => {
  const options = atomsOf(merge(args), 'object').flatMap(({ properties }) => [...properties.values()]);
  return [...args, ...options.map(({ value }) => value)].flatMap((value) => spellings(value));
});

function isSetInText(model: Model, call: LibraryCall, { inText }: Deadline): boolean {
  if (!inText) return false;
  const calls = [...configurationsOf(call).map((it) => it.call), ...model.usesOf(call.callee.path)];
  return calls.some((it) => it.kind === 'library' && textsOf(it).some((text) => inText.test(text)));
}

const UNDER_TIMEOUT = /(?:^|&&|;)\s*(?:sudo\s+)?timeout\s/;

/** For a library with no deadline of its own: a timer that closes the client, or a command under `timeout`. */
function isEndedByOtherMeans(model: Model, call: LibraryCall, { clientStops, stopOption }: Deadline): boolean {
  if (!clientStops) return false;
  if (stopOption !== undefined && optionOf(call, stopOption).length > 0) return true;
  if (call.api.process && spellings(call.args[0] ?? []).some((text) => UNDER_TIMEOUT.test(text))) return true;
  return clientStops
    .flatMap((method) => model.usesOf(`${parentOf(call.callee.path)}.${method}`))
    .some((use) => runsOnTimer(model, use) && isArmedWith(model, use, call));
}

/** Whether the timer is set on the way to the call, unlike one that closes idle clients. */
function isArmedWith(model: Model, stop: Event, call: LibraryCall): boolean {
  const near = withCallers([call.summary]);
  return triggersOf(stop.summary).some((timer) => isTimer(model, timer) && near.has(timer.summary));
}

/** Why a call may wait without end. `option` is the one at fault. */
export type MissingDeadline = { cause: 'none' | 'cancelOnly' } | { cause: 'ignored' | 'off'; option: string };

/** Undefined where the call has a deadline, or may have one. */
export function missingDeadline(model: Model, call: LibraryCall): MissingDeadline | undefined {
  const deadline = deadlineOf(call);
  if (!deadline) return undefined;
  const options = (deadline.options ?? [])
    .map((name) => ({ name, value: (deadline.perCall ? ownOptionOf : optionOf)(call, name) }))
    .filter(({ value }) => value.length > 0);
  if (options.some(({ value }) => !value.every(isOff))) return undefined;
  const signal = deadline.signal ? optionOf(call, deadline.signal) : [];
  if (isTimedSignal(model, signal) || isSetInText(model, call, deadline)) return undefined;
  if (deadline.ofDriver?.some((name) => !spelledOption(call, name).every(isOff))) return undefined;

  const hooks = deadline.hooks?.flatMap((path) => model.usesOf(path)).filter((use) => appliesTo(call, use));
  if (hooks?.some((hook) => setsOption(hook, [...(deadline.options ?? []), deadline.signal]))) return undefined;

  const globals = (deadline.globals ?? [])
    .flatMap((path) => model.usesOf(path))
    .filter((use) => appliesTo(call, use))
    .map((use) => (use.kind === 'write' ? use.value : timeIn(use.args[0] ?? [], deadline)))
    .filter((value) => value.length > 0);
  const isGloballyOff = globals.length > 0 && globals.every((value) => value.every(isOff));
  const [off] = options;
  if (!off && !isGloballyOff && (globals.length > 0 || deadline.defaultMs !== undefined)) return undefined;

  const uses = usesOf(model, call);
  const stoppers = uses.filter((use) => deadline.stops?.includes(methodOf(use)));
  const setsOne = (use: LibraryCall): boolean | undefined =>
    methodOf(use) === deadline.signalMethod
      ? isTimedSignal(model, use.args[0] ?? [])
      : deadline.methods?.includes(methodOf(use));
  if ([...uses, ...lineageOf(call)].some(setsOne) || stoppers.some((use) => runsOnTimer(model, use))) return undefined;
  if (
    uses.some((use) => onlyString(use.args[0]) === 'timeout') ||
    hasTimedDispatcher(model, call) ||
    // No timer fires while the loop is blocked.
    (!call.api.blocks && isCutShort(model, call))
  )
    return undefined;
  if (isSettledByTimer(model, call) || isEndedByOtherMeans(model, call, deadline)) return undefined;

  if (off ?? isGloballyOff) return { cause: 'off', option: off?.name ?? 'timeout' };
  const ignored = deadline.ignored?.find((name) =>
    optionOf(call, name).some(
      (atom) => !isUnknown(atom, 'later') && !isOff(atom) && (atom.kind !== 'unknown' || atom.sort !== 'any'),
    ),
  );
  if (ignored !== undefined) return { cause: 'ignored', option: ignored };
  return { cause: signal.some(isCancelSignal) ? 'cancelOnly' : 'none' };
}

/** The places that settle the promises which this call's listeners settle, or in whose executor it is made. */
export function settlersAround(model: Model, call: LibraryCall): LibraryCall[] {
  const listeners = new Set([call, ...usesOf(model, call)]);
  const executors = call.summary.callers.flatMap((caller) =>
    caller.via === 'inline' ? caller.summary.events.filter(({ node }) => node === caller.node) : [],
  );
  const settledByListener = [...listeners].flatMap((listener) => promisesByCause(model).get(listener) ?? []);
  const promises = [...executors, ...settledByListener].filter(
    (event): event is LibraryCall => event.kind === 'library' && event.callee.path === 'Promise',
  );
  return [...new Set(promises)].flatMap((promise) => promise.uses);
}

/** For each call whose callback settles a promise, that promise. */
const promisesByCause = perObject((model: Model) => {
  const promises = new Map<LibraryCall, LibraryCall[]>();
  for (const settler of model.libraryCalls) {
    const promise = settler.callee.path.startsWith('Promise().') ? settler.callee.origin : undefined;
    if (promise) for (const cause of causesOf(settler)) append(promises, cause, promise);
  }
  return promises;
});

/** What makes this `resolve` or `reject` run: the call that was given it, or given a callback that leads to it. */
export function causesOf(settler: LibraryCall): LibraryCall[] {
  const direct = settler.summary.events.filter(
    (event): event is LibraryCall => event.kind === 'library' && event !== settler && event.node === settler.node,
  );
  return direct.length > 0 ? direct : triggersOf(settler.summary);
}

function isSettledByTimer(model: Model, call: LibraryCall): boolean {
  return settlersAround(model, call).some((settler) => causesOf(settler).some((cause) => isTimer(model, cause)));
}

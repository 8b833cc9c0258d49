// Tables of sessions, and what takes a session out of one.

import { causedBy } from '../../analysis/call-graph.js';
import { definedPart, isUnknown, merge } from '../../analysis/domain/values.js';
import type { Model } from '../../analysis/model.js';
import { contains } from '../../analysis/places.js';
import type { Call, EntryChange, Event, LibraryCall, Place, Summary, Value } from '../../analysis/types.js';
import { SERVING_WORDS } from '../../catalog/libraries/serving.js';
import { rootOf } from '../../catalog/paths.js';
import { methodOf } from '../calls.js';
import { startupSummariesOf } from '../dispatchers.js';
import { hasSessions, isMount, makersWithin, routesOf } from './routes.js';
import { callbacksOf, giverOf, hookOf, isReached, isTimer, runsOf, startupCallsOf, type Step } from './triggers.js';

export interface SessionTable {
  /** Where a session goes in. */
  readonly store: EntryChange;
  readonly leaves: 'onRequest' | 'never';
}

const entriesIn = (summaries: Iterable<Summary>): EntryChange[] =>
  [...summaries].flatMap(({ entries }) => entries ?? []);

/** A hook is analysed while its transport is still being made, so that the variable for that is not yet known. */
const mayBeSession = (value: Value): boolean =>
  value.some((atom) => ['object', 'typed', 'library'].includes(atom.kind) || isUnknown(atom, 'any')) ||
  definedPart(value).length === 0;

/** Where the sessions of a transport are put into tables that outlast the request. */
function storesOf(model: Model, endpoint: LibraryCall): EntryChange[] {
  const routes = routesOf(model);
  const lasts = ({ holder }: EntryChange): boolean => !routes.isLocal(holder.node);
  const inRoutes = entriesIn(new Set(routes.to(endpoint).flatMap(({ code }) => [...code])));
  const sure = inRoutes.filter((it) => it.value && makersWithin(it.value).includes(endpoint) && lasts(it));
  // The function nearest to the hook that stores anything. Those further down belong to a logger or the like.
  const inHooks = [...causedBy(callbacksOf(endpoint).map(({ callee }) => callee))]
    .map((summary) => entriesIn([summary]).filter((it) => it.value && mayBeSession(it.value) && lasts(it)))
    .find((stores) => stores.length > 0);
  return sure.length > 0 ? sure : (inHooks ?? []);
}

/** Whether a step runs without the client's asking for it, and not only as the process ends or after a failure. */
function happensUnasked(first: Step): boolean {
  const judge = ({ node, summary }: Step, call: Call | undefined): boolean | undefined => {
    const giver = call && giverOf(call);
    if (isTimer(giver)) return true;
    if (giver?.api.endpoint || (call && hookOf(call)) || rootOf(giver?.callee.path ?? '') === 'process') return false;
    if (isMount(giver) && giver.api.mounts !== 'plugin') return methodOf(giver) !== 'delete';
    const { language } = summary;
    const isDelete = language.serving
      .branchesTo(node)
      .some((it) => it.outcome && language.mentions(it.test, /^DELETE$/));
    return isDelete || language.serving.isInCatch(node) ? false : undefined;
  };
  return isReached(first, judge, { atStart: false });
}

/** What comes back out of a table is often not known, and then closing it leaves no event. */
function mayCloseSessions(
  model: Model,
  timer: LibraryCall,
  endpoint: LibraryCall,
  stores: readonly EntryChange[],
): boolean {
  const { language } = timer.summary;
  const code = [...causedBy(callbacksOf(timer).map(({ callee }) => callee))];
  const isOther = (event: Event): boolean =>
    event.kind === 'call' || (event.kind === 'library' && rootOf(event.callee.path) !== rootOf(endpoint.callee.path));
  const closes = ({ node }: Summary): boolean =>
    language.serving.callsNamed(node.getSourceFile(), ['close']).some((call) => {
      const events = call.owner === node && model.eventsAt(call.node);
      return events && (events.length === 0 || !events.every(isOther));
    });
  const hasTable = ({ node, args, events }: Summary): boolean => {
    const values = merge([...args, ...events.flatMap((event) => (event.kind === 'loop' ? [event.over] : []))]);
    return stores.some((store) => values.includes(store.holder) || language.serving.namesTableOf(node, store.node));
  };
  const isForEachSession = routesOf(model)
    .to(endpoint)
    .some((route) => route.code.has(timer.summary));
  return code.some(({ isPartial }) => isPartial) || (code.some(closes) && (isForEachSession || code.some(hasTable)));
}

/** Whether a loop that waits in each turn, as one over a timer's ticks does, gets at the table. */
function isSweptInLoop(model: Model, stores: readonly EntryChange[]): boolean {
  const sweeps = ({ kind, node, summary: { language, events } }: Event): boolean => {
    const shape = kind === 'loop' ? language.shapeOf(node) : undefined;
    if (shape?.form !== 'stream' && (shape?.form !== 'test' || !shape.waits)) return false;
    const callees = events.flatMap((it) => (it.kind === 'call' && contains(node, it.node) ? it.callee : []));
    const code = [node, ...Array.from(causedBy(callees), (it) => it.node)];
    return code.some((place) => stores.some((store) => language.serving.namesTableOf(place, store.node)));
  };
  return [...startupSummariesOf(model)].some(({ events }) => events.some(sweeps));
}

/** Whether something other than its client may end a session. */
function mayExpire(
  model: Model,
  endpoint: LibraryCall,
  stores: readonly EntryChange[],
  removals: readonly Step[],
): boolean {
  const { serving } = endpoint.summary.language;
  // One variable may hold either kind of transport, and it is the stateless one that is closed with its response.
  const isOfStateless = (event: Event): boolean =>
    event.kind === 'library' &&
    event.callee.origin?.api.endpoint?.kind === 'streamable' &&
    hasSessions(event.callee.origin) === false;
  const closes = endpoint.uses.filter(
    (use) => methodOf(use) === 'close' && !model.eventsAt(use.node).some(isOfStateless),
  );
  if ([...removals, ...closes].some(happensUnasked) || isSweptInLoop(model, stores)) return true;

  if (startupCallsOf(model).some((call) => isTimer(call) && mayCloseSessions(model, call, endpoint, stores)))
    return true;

  const files = new Set(
    [endpoint, ...stores, ...stores.map(({ holder }) => holder)].map(({ node }) => node.getSourceFile()),
  );
  const isUnseen = ({ owner }: { owner: Place }): boolean =>
    !runsOf(model, owner).some((run) => startupSummariesOf(model).has(run));
  // A timer that settles a promise is a pause or a deadline.
  const maySweep = ({ node, owner }: { node: Place; owner: Place }): boolean => {
    if (stores.some((store) => serving.namesTableOf(node, store.node))) return true;
    const runs = model.eventsAt(node).filter((it) => it.kind === 'library');
    const isFollowed = runs.length > 0 && runs.every((timer) => callbacksOf(timer).length > 0);
    const getsAtTable = (timer: LibraryCall): boolean =>
      [...causedBy(callbacksOf(timer).map(({ callee }) => callee))].some((it) =>
        stores.some((store) => serving.namesTableOf(it.node, store.node)),
      );
    return !serving.isExecutor(owner) && (!isFollowed || runs.some(getsAtTable));
  };
  const timers = [...files].flatMap((file) => serving.callsNamed(file, SERVING_WORDS.timers));
  return timers.some((timer) => isUnseen(timer) && maySweep(timer));
}

/** The tables in which a session stays after its client has gone. */
export function lastingSessionsIn(model: Model): SessionTable[] {
  const routes = routesOf(model);
  return routes.endpoints.flatMap((endpoint): SessionTable | [] => {
    const isSse = endpoint.api.endpoint?.kind === 'sse';
    if (!(isSse || hasSessions(endpoint)) || routes.to(endpoint).length === 0) return [];
    const stores = storesOf(model, endpoint);
    if (stores.length === 0) return [];
    const removals = entriesIn(startupSummariesOf(model)).filter(
      ({ holder, value }) => !value && stores.some((store) => store.holder.node === holder.node),
    );
    // An SSE transport closes with its connection, so that any removal will do.
    if ((isSse && removals.length > 0) || mayExpire(model, endpoint, stores, removals)) return [];
    return { store: stores[0]!, leaves: removals.length > 0 ? 'onRequest' : 'never' };
  });
}

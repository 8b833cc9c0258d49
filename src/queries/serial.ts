import { isFunction } from '../analysis/domain/values.js';
import type { Bottleneck } from '../analysis/language.js';
import type { Handler, Model } from '../analysis/model.js';
import { contains } from '../analysis/places.js';
import type { Event, Place, Summary } from '../analysis/types.js';
import { perObject } from '../util/memo.js';
import { dispatcherRunsOf, handWrittenTools, modulesOf, startupSummariesOf } from './dispatchers.js';
import { takesLock } from './locks.js';
import { awaitedUnder, isSlow, takesTime } from './waiting.js';

/** Whether several runs of the function share the work, each taking one message at a time. */
function isWorker({ node, callers, language }: Summary): boolean {
  const readers = language.messages.readersOf(node);
  const isStartedInLoop = (summary: Summary): boolean =>
    summary.callers.some(({ loop, via }) => loop && via === 'inline');
  if (readers) return readers === 'counted';
  return callers.some(({ loop, summary }) => loop !== undefined || isStartedInLoop(summary));
}

/** The first place where the summary waits for a lock. */
const lockWaitIn: (summary: Summary) => Place | undefined = perObject(
  ({ events, node, language }) =>
    events.find((event) => event.fate === 'awaited' && takesLock(event))?.node ?? language.locks.chainWaitIn(node),
);

/** The lock that is held while this call runs. */
export function lockAround(call: Event): Place | undefined {
  const { summary, node } = call;
  const isGiven =
    call.kind === 'call' && (call.via === 'continuation' ? takesLock(call) : call.library && takesLock(call.library));
  const wait = lockWaitIn(summary);
  const lock = isGiven ? node : wait && wait.end <= node.pos && call.fate !== 'dropped' ? wait : undefined;
  if (!lock) return undefined;
  // A helper that is handed the work is only the means.
  const isHelper = summary.args.some((value) => value.some(isFunction)) && summary.callers[0]?.via === 'direct';
  const taking = isHelper ? summary.callers[0]!.node : lock;
  const awaited = summary.language.waitFor(taking);
  return awaited && contains(awaited, taking) ? awaited : taking;
}

/** The calls that hand one message to a dispatcher whose tools take time. */
function dispatchesOf(model: Model): Event[] {
  const slow = handWrittenTools(model).filter(({ roots }) => roots.some(isSlow));
  const isInline = ({ roots }: Handler): boolean => roots.some(({ callers }) => callers.length === 0);
  // Where the dispatcher is a loop's own body, the tool's work is what the loop waits for.
  const inline = slow
    .filter(isInline)
    .flatMap(({ roots }) =>
      roots.flatMap(
        ({ events }) =>
          events.find(
            (event) => event.kind !== 'loop' && event.fate === 'awaited' && awaitedUnder([event]).some(takesTime),
          ) ?? [],
      ),
    );
  const byHand = dispatcherRunsOf(
    model,
    slow.filter((handler) => !isInline(handler)),
  ).flatMap(({ callers }) => callers);
  const byLibrary = [...startupSummariesOf(model)].flatMap(({ events }) =>
    events.filter((event) => event.kind === 'library' && event.api.dispatches),
  );
  return [...inline.sort((a, b) => a.node.pos - b.node.pos), ...byHand, ...byLibrary];
}

/** Follows each dispatch back towards the code that reads messages, for as long as its promise is waited for. */
function aroundDispatchers(model: Model): Bottleneck[] {
  const found = new Map<Place, Bottleneck>();
  const calls = new Set(dispatchesOf(model));
  const concurrent = new Set<Place>();
  for (const call of calls) {
    const { language } = call.summary;
    const wait = language.waitFor(call.node);
    const lock = lockAround(call);
    const loop = language.messages.loopAround(wait ?? call.node);
    if (lock) found.set(lock, { node: lock, kind: 'lock' });
    else if (call.fate === 'dropped') concurrent.add(loop ?? call.node);
    else if (wait && (loop ?? language.messages.stopsReading(wait))) {
      if (!found.has(loop ?? wait) && !isWorker(call.summary)) found.set(loop ?? wait, { node: wait, kind: 'loop' });
    } else for (const caller of call.summary.callers) if (caller.via !== 'import') calls.add(caller);
  }
  // A loop that starts some messages without waiting keeps in order only those that need it, such as `initialize`.
  return [...found].flatMap(([place, bottleneck]) => (concurrent.has(place) ? [] : bottleneck));
}

/** The places where every message, a ping included, waits for the request before it. */
export const bottlenecksOf = (model: Model): Bottleneck[] => [
  ...aroundDispatchers(model),
  ...[...modulesOf(model).values()].flatMap(({ node, language }) => language.messages.transportWaitsIn(node)),
];

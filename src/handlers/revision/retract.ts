import { NOTHING } from '../../analysis/domain/values.js';
import type { Memory } from '../../analysis/state/memory.js';
import type { Event, LibraryCall, Summary } from '../../analysis/types.js';
import { forget } from '../../util/memo.js';

export function keepIf<Item>(list: Item[], keeps: (item: Item) => boolean): void {
  let length = 0;
  for (const item of list) if (keeps(item)) list[length++] = item;
  list.length = length;
}

/** A call is judged with the calls that it is chained to, so one that comes or goes bears on them all. */
export function forgetChains(events: Iterable<Event>): void {
  const chained = new Set<LibraryCall>();
  for (const event of events) if (event.kind === 'library' && event.callee.origin) chained.add(event.callee.origin);
  for (const { callee, uses } of chained) {
    if (callee.origin) chained.add(callee.origin);
    for (const use of uses) chained.add(use);
  }
  forget(chained);
}

/** Takes events out of every list that has them. */
export function dropEvents({ events }: Memory, isGone: (event: Event) => boolean): void {
  const gone = new Set<Event>();
  const lists = new Map<Event[], object>();
  keepIf(events, (event) => !isGone(event) || !gone.add(event));
  for (const event of gone) {
    lists.set(event.summary.events, event.summary);
    if (event.kind === 'call') lists.set(event.callee.callers, event.callee);
    else if (event.kind === 'library' && event.callee.origin) lists.set(event.callee.origin.uses, event.callee.origin);
  }
  for (const list of lists.keys()) keepIf(list, (event) => !gone.has(event));
  forget(lists.values());
  forgetChains(gone);
}

/** Takes summaries out of what the machine has learnt, as if they had never been analysed. */
export function retract(gone: ReadonlySet<Summary>, memory: Memory): void {
  if (gone.size === 0) return;
  dropEvents(memory, ({ summary }) => gone.has(summary));
  for (const summary of gone) {
    for (const facts of [memory.reruns, memory.stores, memory.usesArguments]) facts.delete(summary);
    const cost = memory.requestCosts.get(summary.node);
    cost?.bySignature?.forEach((cached, signature, all) => gone.has(cached.summary) && all.delete(signature));
    if (cost?.last && gone.has(cost.last.summary)) memory.requestCosts.delete(summary.node);
    // Shared state may still name it, which should not keep all that it caused alive.
    summary.exits.length = summary.writes.length = 0;
    Object.assign(summary, { result: NOTHING, stale: true });
  }
  for (const cache of [memory.cache, memory.insensitive]) {
    cache.forEach((cached, key) => cached && gone.has(cached.summary) && cache.delete(key));
  }
}

/**
 * Gives a function that puts back what functions have cost so far. That decides how their calls are shared, so one
 * revision would otherwise make the next one leave other values in shared state.
 */
export function saveCosts({ requestCosts }: Memory): () => void {
  const saved = Array.from(requestCosts.values(), (cost) => [cost, { ...cost }] as const);
  return () => saved.forEach(([cost, before]) => Object.assign(cost, before));
}

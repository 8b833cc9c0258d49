import type { Event, Summary } from './types.js';

/** The summaries that these can cause, themselves included. */
export function causedBy(roots: Iterable<Summary>): Set<Summary> {
  const all = new Set(roots);
  const follow = (event: Event): unknown => event.kind === 'call' && event.via !== 'import' && all.add(event.callee);
  all.forEach(({ events }) => events.forEach(follow));
  return all;
}

/** These summaries and all that lead to them. */
export function withCallers(summaries: Iterable<Summary>): Set<Summary> {
  const all = new Set(summaries);
  for (const { callers } of all) for (const call of callers) if (call.via !== 'import') all.add(call.summary);
  return all;
}

/** Some events, and all that they cause. */
export const eventsUnder = (events: readonly Event[]): Event[] => [
  ...events,
  ...[...causedBy(events.flatMap((it) => (it.kind === 'call' ? it.callee : [])))].flatMap((summary) => summary.events),
];

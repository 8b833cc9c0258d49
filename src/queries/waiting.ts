import type { Event, Summary } from '../analysis/types.js';

const isWaitedFor = ({ fate }: Event): boolean => fate !== 'dropped';

/** Whether it waits for the disk, the network, a process or a timer, or for something that could not be followed. */
export function takesTime(event: Event): boolean {
  if (event.kind !== 'library') return event.kind === 'unfollowed' && event.fate === 'awaited';
  const { api, callee } = event;
  if (api.blocks ?? api.prints ?? api.schema) return false;
  const isWork = api.request ?? api.vendor ?? api.process ?? api.query ?? api.file ?? callee.path === 'Promise';
  return Boolean(isWork) || (event.fate === 'awaited' && !api.passes && !callee.path.startsWith('Promise.'));
}

/** The events that must end before the promise of one of these events, or of their callees, settles. */
export function awaitedUnder(events: readonly Event[]): Event[] {
  const found = [...events];
  const seen = new Set<Summary>();
  for (const event of found) {
    if (event.kind !== 'call' || event.via === 'import' || seen.has(event.callee)) continue;
    seen.add(event.callee);
    for (const inner of event.callee.events) if (inner.kind !== 'loop' && isWaitedFor(inner)) found.push(inner);
  }
  return found;
}

/** Whether the summary's promise waits for anything slow. */
export const isSlow = ({ events }: Summary): boolean => awaitedUnder(events.filter(isWaitedFor)).some(takesTime);

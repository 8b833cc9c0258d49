import type { Event, Activation } from './types.js';

/** The activations that these can cause, themselves included. */
export function causedBy(roots: Iterable<Activation>): Set<Activation> {
  const all = new Set(roots);
  const follow = (event: Event): unknown => event.kind === 'call' && event.via !== 'import' && all.add(event.callee);
  all.forEach(({ events }) => events.forEach(follow));
  return all;
}

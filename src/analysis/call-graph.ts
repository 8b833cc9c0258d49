import type { Activation, Event } from './types.js';

/** The activations that these can cause, themselves included. */
export function causedBy(roots: Iterable<Activation>): Set<Activation> {
  const all = new Set(roots);
  const follow = (event: Event): unknown => event.kind === 'call' && event.via !== 'import' && all.add(event.callee);
  all.forEach(({ events }) => events.forEach(follow));
  return all;
}

/** These activations and all that lead to them. */
export function withCallers(activations: Iterable<Activation>): Set<Activation> {
  const all = new Set(activations);
  for (const { callers } of all) for (const call of callers) if (call.via !== 'import') all.add(call.activation);
  return all;
}

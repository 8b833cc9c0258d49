import type { Event } from '../flow/trace.js';
import type { Handler, Model, Reach } from '../handlers/types.js';
import type { TS } from '../project/typescript.js';

/** A place in the code, with every way in which requests get there. */
export interface Site<E extends Event> {
  readonly node: TS.Node;
  readonly events: readonly [E, ...E[]];
  readonly reach: Reach;
}

export function byNode<E extends Event>(events: Iterable<E>): Map<TS.Node, [E, ...E[]]> {
  const groups = new Map<TS.Node, [E, ...E[]]>();
  for (const event of events) groups.get(event.node)?.push(event) ?? groups.set(event.node, [event]);
  return groups;
}

/** Groups events by their node. `among` picks the handlers that count for a group. */
export function sitesOf<E extends Event>(
  model: Model,
  events: Iterable<E>,
  among?: (handler: Handler, group: readonly E[]) => boolean,
): Site<E>[] {
  return [...byNode(events)].flatMap(([node, group]) => {
    const reach = model.reachOf(
      group.map((event) => event.activation),
      among && ((handler) => among(handler, group)),
    );
    return reach ? [{ node, events: group, reach }] : [];
  });
}

import type { Model, Reach } from '../analysis/model.js';
import { isConditional, upperBoundOf } from '../analysis/reach.js';
import type { Event, Place } from '../analysis/types.js';
import { append } from '../util/memo.js';

/** A place in the code, with every way in which requests get there. */
export interface Site<E extends Event> {
  readonly node: Place;
  /** The first is the one that the chain leads to. */
  readonly events: readonly [E, ...E[]];
  readonly reach: Reach;
}

export function byNode<E extends Event>(events: Iterable<E>): Map<Place, [E, ...E[]]> {
  const groups = new Map<Place, [E, ...E[]]>();
  for (const event of events) append(groups, event.node, event);
  return groups;
}

/** Groups events by their node. */
export function sitesOf<E extends Event>(model: Model, events: Iterable<E>): Site<E>[] {
  return [...byNode(events)].flatMap(([node, group]): Site<E>[] => {
    const reach = model.reachOf(group.map((event) => event.summary));
    if (!reach) return [];
    const ends = reach.chain.length > 0 ? [reach.chain.at(-1)!.callee] : reach.handlers[0]!.roots;
    const first = group.find(({ summary }) => ends.includes(summary)) ?? group[0];
    const bounded = group.some(isConditional) ? upperBoundOf(reach) : reach;
    return [{ node, events: [first, ...group.filter((event) => event !== first)], reach: bounded }];
  });
}

/** The places where `faultOf` finds something, each with the fault of the event that its chain leads to, and those of all events. */
export function faultSitesOf<E extends Event, Fault>(
  model: Model,
  events: Iterable<E>,
  faultOf: (event: E) => Fault | undefined,
): (Site<E> & { fault: Fault; faults: ReadonlyMap<E, Fault> })[] {
  const faults = new Map<E, Fault>();
  for (const event of events) {
    const fault = faultOf(event);
    if (fault !== undefined) faults.set(event, fault);
  }
  return sitesOf(model, faults.keys()).map((site) => ({ ...site, fault: faults.get(site.events[0])!, faults }));
}

/** The last of those that share a node. */
export const onePerNode = <T extends { node: Place }>(all: readonly T[]): T[] => [
  ...new Map(all.map((one) => [one.node, one])).values(),
];

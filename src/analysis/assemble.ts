// Makes the model that rules read out of what an engine has seen.

import type { ProjectFacts } from '../project/facts.js';
import { append, perObject } from '../util/memo.js';
import { causedBy } from './call-graph.js';
import type { Engine } from './engine.js';
import type { Handler, Model } from './model.js';
import { compareNodes } from './places.js';
import { Reachability } from './reach.js';
import type { Call, Event, Place } from './types.js';

const NONE: readonly never[] = [];

/** Looks events up by a key. The index is made on first use. */
function indexOf<Key, Found extends Event>(
  events: readonly Event[],
  keyOf: (event: Event) => Key | undefined,
): (key: Key) => readonly Found[] {
  let index: Map<Key, Found[]> | undefined;
  return (wanted) => {
    if (!index) {
      index = new Map();
      for (const event of events) {
        const key = keyOf(event);
        if (key !== undefined) append(index, key, event as Found);
      }
    }
    return index.get(wanted) ?? NONE;
  };
}

/** What only a front end can say. */
type Parts<Project> = Pick<Model, 'startup' | 'packageHiding' | 'notices'> & {
  project: Project;
  handlers: readonly Handler[];
};

export function assemble<Project extends ProjectFacts>(
  { catalog, memory: { events } }: Engine,
  parts: Parts<Project>,
): Model & { project: Project } {
  const handlers = parts.handlers.toSorted((a, b) => compareNodes(a.node, b.node));
  const caused = causedBy(handlers.flatMap(({ roots }) => roots));
  const reachability = new Reachability(handlers, caused);
  const summaries = [...caused];
  const live = summaries.flatMap((summary) => summary.events);
  const callsTo = indexOf<Place, Call>(events, (event) => (event.kind === 'call' ? event.callee.node : undefined));
  const distinct = new Map(
    parts.notices.map((notice) => [`${notice.file}:${notice.position}:${notice.message}`, notice]),
  );
  return {
    ...parts,
    catalog,
    handlers,
    summaries,
    libraryCalls: live.filter((event) => event.kind === 'library'),
    loops: live.filter((event) => event.kind === 'loop'),
    usesOf: indexOf(events, (event) =>
      event.kind === 'library' ? event.callee.path : event.kind === 'write' ? event.target.path : undefined,
    ),
    // In source order, so that a fix does not depend on which handler was analysed last.
    callsTo: perObject((fn: Place) => callsTo(fn).toSorted((a, b) => compareNodes(a.node, b.node))),
    eventsAt: indexOf(events, (event) => event.node),
    reachOf: (among, accepts) => reachability.of(among, accepts),
    summariesOf: perObject((handler: Handler) => causedBy(handler.roots)),
    notices: [...distinct.values()],
  };
}

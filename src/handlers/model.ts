import { causedBy } from '../analysis/call-graph.js';
import type { Handler, Model } from '../analysis/model.js';
import { compareNodes } from '../analysis/places.js';
import { Reachability } from '../analysis/reach.js';
import type { Call, Event, Place } from '../analysis/types.js';
import { Catalog, libraryOfSettings } from '../catalog/catalog.js';
import { Interpreter } from '../javascript/interpreter/interpreter.js';
import { packageHidingIn } from '../javascript/libraries/packages.js';
import type { Machine } from '../javascript/machine.js';
import type { Settings } from '../project/facts.js';
import type { Project } from '../project/types.js';
import { append, perObject } from '../util/memo.js';
import { findHandlers, settle } from './find.js';
import { noticesOfLeftOut } from './left-out.js';
import { analysisOf } from './revision/index.js';
import { mayServeMcp } from './sources.js';

/** The model with the syntax trees behind it, which the fixes edit. */
export interface JsModel extends Model {
  readonly project: Project;
}

let builtIn: Catalog | undefined;

export function catalogFor(settings: Settings): Catalog {
  const isPlain = [settings.blocking, settings.requests, settings.plain].every((list) => list.length === 0);
  return isPlain ? (builtIn ??= new Catalog()) : new Catalog([libraryOfSettings(settings)]);
}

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

/** Whether a file that does not parse may be part of a server, and was not only read in a search. */
const concernsServer = ({ project, memory }: Machine, file: string): boolean =>
  memory.imported.has(file) ||
  mayServeMcp.test(project.text(file) ?? '') ||
  project.importsOf(file).some((it) => memory.modules.has(it));

/** A model of a project that is being edited is good only until the next one is built. */
export function buildModel(project: Project): JsModel {
  const analysis = analysisOf(project, () => findHandlers(new Interpreter(project, catalogFor(project.settings))));
  const { machine, entryPoints } = analysis;
  const unfollowed = settle(analysis);
  const handlers = analysis.runs.toSorted((a, b) => compareNodes(a.node, b.node));
  const caused = causedBy(handlers.flatMap(({ roots }) => roots));
  const reachability = new Reachability(handlers, caused);
  const summaries = [...caused];
  const live = summaries.flatMap((summary) => summary.events);
  const { events, notices } = machine.memory;
  const callsTo = indexOf<Place, Call>(events, (event) => (event.kind === 'call' ? event.callee.node : undefined));
  const distinctNotices = new Map(
    [...notices, ...unfollowed, ...noticesOfLeftOut(machine)].map((notice) => [
      `${notice.file}:${notice.position}:${notice.message}`,
      notice,
    ]),
  );
  return {
    project,
    catalog: machine.catalog,
    handlers,
    summaries,
    startup: [...Array.from(machine.memory.modules.values(), ({ summary }) => summary), ...entryPoints.discovered],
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
    packageHiding: packageHidingIn(machine),
    notices: [
      ...project.notices().filter((notice) => notice.kind !== 'syntax' || concernsServer(machine, notice.file)),
      ...distinctNotices.values(),
    ],
  };
}

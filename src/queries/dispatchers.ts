import { causedBy } from '../analysis/call-graph.js';
import type { Handler, Model } from '../analysis/model.js';
import { isModule } from '../analysis/places.js';
import type { Place, Summary } from '../analysis/types.js';
import { perObject } from '../util/memo.js';

/** Everything that runs without a request. */
export const startupSummariesOf: (model: Model) => ReadonlySet<Summary> = perObject((model) => causedBy(model.startup));

/** The top level of each module that was loaded. */
export const modulesOf: (model: Model) => ReadonlyMap<Place, Summary> = perObject(
  (model) => new Map(model.startup.toReversed().map((summary) => [summary.node, summary])),
);

/** The tools that a dispatcher written by hand serves, with no framework to read its messages. */
export const handWrittenTools = (model: Model): Handler[] =>
  model.handlers.filter(({ method, result }) => method === 'tools/call' && !result);

/** Each analysis of a function, or of a module's top level, that start-up code led to. */
export function startupRunsOf(model: Model, owner: Place): Summary[] {
  const runs = isModule(owner) ? [modulesOf(model).get(owner)] : model.callsTo(owner).map(({ callee }) => callee);
  return [...new Set(runs)].filter((run): run is Summary => run !== undefined && startupSummariesOf(model).has(run));
}

/** The start-up code's own runs of the dispatchers of these handlers, whose callers are the code that reads messages. */
export function dispatcherRunsOf(model: Model, handlers: readonly Handler[]): Summary[] {
  const owners = new Set(handlers.flatMap(({ roots }) => roots.map((root) => root.node)));
  return [...owners].flatMap((owner) => startupRunsOf(model, owner));
}

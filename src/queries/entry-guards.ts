import type { Model } from '../analysis/model.js';
import { fileOf, isModule } from '../analysis/places.js';
import type { EntryGuard } from '../analysis/syntax/contracts.js';
import type { Event, Place, Summary } from '../analysis/types.js';
import { packageAt } from './calls.js';
import { modulesOf } from './dispatchers.js';

/** The one function of the project that a call runs. */
export function calleeAt(model: Model, call: Place): Place | undefined {
  const callees = model
    .eventsAt(call)
    .flatMap((it) => (it.kind === 'call' && it.via === 'direct' ? it.callee.node : []));
  return new Set(callees).size === 1 ? callees[0] : undefined;
}

/** What these events start by themselves: the library calls that begin to serve, and the project's functions. */
function startedBy(
  first: readonly Event[],
  runs: (event: Event) => boolean,
): { servers: string[]; functions: Place[] } {
  const events = new Set(first.filter(runs));
  for (const event of events)
    if (event.kind === 'call' && ['direct', 'inline', 'continuation'].includes(event.via))
      for (const inner of event.callee.events) if (runs(inner)) events.add(inner);
  const servers = [...events].flatMap((it) =>
    it.kind === 'library' && (it.api.attaches ?? it.api.servesStdio ?? it.api.keepsAlive === 'listener')
      ? it.callee.path
      : [],
  );
  return { servers, functions: [...events].flatMap((it) => (it.kind === 'call' ? it.callee.node : [])) };
}

/** Leaves out a guard where other start-up code may start the same through a link. */
function decisiveAmong(guards: readonly EntryGuard[], module: Summary): EntryGuard[] {
  if (guards.length === 0) return [];
  const isBehind = ({ node }: Event, some: readonly EntryGuard[]): boolean =>
    module.language.serving.branchesTo(node).some(({ test }) => some.some((guard) => guard.test === test));
  const rest = startedBy(module.events, (event) => !isBehind(event, guards));
  const own = [module, ...module.events.flatMap((it) => (it.kind === 'call' && it.via === 'direct' ? it.callee : []))];
  return guards.filter((guard) => {
    const guarded = own.flatMap(({ events }) => events).filter((event) => isBehind(event, [guard]));
    const { servers, functions } = startedBy(guarded, () => true);
    return servers.length > 0
      ? !servers.every((path) => rest.servers.includes(path))
      : functions.length === 0 || !functions.every((fn) => rest.functions.includes(fn));
  });
}

/** The guards that keep a package's commands from starting through the links that npm makes for them. */
export function fragileGuardsOf(model: Model): EntryGuard[] {
  return [...modulesOf(model)].flatMap(([module, summary]) =>
    isModule(module) && packageAt(model, module).commands.includes(fileOf(module))
      ? decisiveAmong(
          summary.language.contracts.entryGuardsIn(module, (call) => calleeAt(model, call)),
          summary,
        )
      : [],
  );
}

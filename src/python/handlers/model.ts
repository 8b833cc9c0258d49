import { assemble } from '../../analysis/assemble.js';
import { causedBy } from '../../analysis/call-graph.js';
import { refresh } from '../../analysis/calls/refresh.js';
import { listingOf, LISTS, selectionsOf } from '../../analysis/dispatch.js';
import { idOf } from '../../analysis/domain/code.js';
import { atomsOf, merge, stringsOf } from '../../analysis/domain/values.js';
import { RecordedLibraryCall } from '../../analysis/events.js';
import type { Model } from '../../analysis/model.js';
import { fileOf } from '../../analysis/places.js';
import type { Place } from '../../analysis/types.js';
import { rootOf } from '../../catalog/paths.js';
import { ANY_SERVER } from '../../catalog/python/frameworks.js';
import { pythonCatalogFor } from '../../catalog/python/index.js';
import type { Notice } from '../../project/facts.js';
import { isNamedBy } from '../interpreter/functions.js';
import { PythonInterpreter } from '../interpreter/interpreter.js';
import { classesIn } from '../interpreter/lineage.js';
import { given, threaded, type Machine, type PythonMemory, type Registered } from '../machine.js';
import type { PythonProject } from '../project.js';
import type { Callable } from '../syntax/nodes.js';
import { placementOf } from './frameworks.js';
import { analyse, nameOfHandler, newRun, unwrapped, type Run } from './run.js';
import { Startup } from './startup.js';

export interface PythonModel extends Model {
  readonly project: PythonProject;
  readonly handlers: readonly Run[];
  readonly memory: PythonMemory;
}

/** A server that is built twice registers everything again. */
function withoutRepeats(machine: Machine, all: readonly Registered[]): Registered[] {
  const keyOf = (it: Registered): string => {
    const { fn } = unwrapped(machine, it.callee);
    return [
      idOf(it.event.node),
      it.handles.method,
      nameOfHandler(machine, it),
      fn && idOf(fn.node),
      stringsOf(merge(it.options.positional)),
    ].join();
  };
  return [...new Map(all.toReversed().map((it) => [keyOf(it), it])).values()].reverse();
}

function namedBySettings(machine: Machine): Registered[] {
  const { handlers } = machine.project.settings;
  const functions =
    handlers.length === 0
      ? []
      : [...machine.memory.modules.values()].flatMap(({ scope }) =>
          [...scope.variables.values()].flatMap(({ value }) => value),
        );
  const methods = classesIn(functions).flatMap(({ properties }) =>
    [...properties.values()].flatMap(({ value }) => value),
  );
  return atomsOf([...functions, ...methods], 'function')
    .filter(({ node }) => isNamedBy(node as Callable, handlers))
    .map((fn) => ({
      handles: { kind: 'tool' },
      callee: [fn],
      options: given(),
      event: new RecordedLibraryCall(machine, machine.library(`${ANY_SERVER}.tool`)[0], [], fn.node),
    }));
}

/** A low-level handler is analysed once to learn the names that it knows, and then once for each. */
function dispatch(machine: Machine, registered: Registered, others: readonly Run[]): Run[] {
  const { method, property, key } = LISTS[registered.handles.method!]!;
  const listers = others.filter((run) => run.method === method);
  const own = listers.filter((run) => run.registered.event.callee.origin === registered.event.callee.origin);
  const listing = listingOf(own.length > 0 ? own : listers, property, key);
  const general = newRun(machine, registered);
  const named = selectionsOf(listing, general.request?.names).map((selection) =>
    newRun(machine, registered, selection),
  );
  general.listed &&= !named.some(({ listed }) => listed) && (general.kind === 'tool' || listing.entries.size === 0);
  return [...named, general];
}

function runAll(machine: Machine, registrations: readonly Registered[]): Run[] {
  const isDispatcher = ({ handles }: Registered): boolean => Object.hasOwn(LISTS, handles.method ?? '');
  const direct = registrations.filter((it) => !isDispatcher(it)).map((it) => newRun(machine, it));
  const runs = [...direct, ...registrations.filter(isDispatcher).flatMap((it) => dispatch(machine, it, direct))];
  // One tool may open a connection that another has already been seen to use.
  const outdated = refresh(machine);
  for (const run of runs) if (run.entry && outdated.has(run.entry)) analyse(machine, run);
  const seen = new Set<string>();
  for (const run of runs.filter(({ listed, name }) => listed && name !== undefined))
    run.listed =
      seen.size <
      seen.add(
        `${run.kind} ${run.name} ${machine.project.packageOf(fileOf(run.node)).folder} ${idOf(run.definition ?? run.node)}`,
      ).size;
  return runs;
}

const noticeAt = (node: Place, message: string): Notice => ({
  file: fileOf(node),
  position: node.pos,
  kind: 'skipped',
  message,
});

function noticesOf(machine: Machine, runs: readonly Run[]): Notice[] {
  const lost = runs
    .filter(({ listed, roots }) => listed && roots.length === 0)
    .map(({ kind, name, node }) =>
      noticeAt(
        node,
        `The handler of ${name === undefined ? `a ${kind}` : `the ${kind} "${name}"`} could not be followed, so it was not checked. Name it under "handlers" in mcp-lint.json.`,
      ),
    );
  // A call that would block on the loop is marked as one that is waited for.
  const wouldBlock = ({ roots }: Run): boolean =>
    roots.some((root) => threaded.has(root)) &&
    [...causedBy(roots)].some(({ events }) => events.some((it) => it.kind === 'library' && it.callee.promisified));
  const doubtful = runs.filter((run) => placementOf(machine, run.registered) === 'unknown' && wouldBlock(run));
  const message = `The version of fastmcp is not known, so ${doubtful.length === 1 ? 'this `def` handler was' : `${doubtful.length} \`def\` handlers were`} not checked for blocking calls. FastMCP 2 runs those on the event loop, and 3 in a thread. Pin the major version, or commit a lock file.`;
  return [...lost, ...doubtful.slice(0, 1).map(({ node }) => noticeAt(node, message))];
}

export function buildPythonModel(project: PythonProject): PythonModel {
  const machine = new PythonInterpreter(project, pythonCatalogFor(project.settings));
  const { memory, catalog } = machine;
  const { discovered } = new Startup(machine).run();
  const [first] = memory.modules.values();
  let runs: Run[] = [];
  if (first) {
    machine.frame = machine.outerFrame(first.summary.node);
    runs = runAll(machine, withoutRepeats(machine, [...memory.registered, ...namedBySettings(machine)]));
  }
  const model = assemble(machine, {
    project,
    handlers: runs,
    startup: [...Array.from(memory.modules.values(), ({ summary }) => summary), ...discovered],
    packageHiding({ callee: { path } }) {
      const name = memory.packages.get(rootOf(path));
      return name !== undefined && catalog.hides(rootOf(path), name) ? name : undefined;
    },
    notices: [...project.notices(), ...memory.notices, ...noticesOf(machine, runs)],
  });
  return { ...model, handlers: model.handlers as Run[], memory };
}

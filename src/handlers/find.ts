import { causedBy } from '../analysis/call-graph.js';
import { codeIn, idOf } from '../analysis/domain/code.js';
import { nextId, UNDEFINED, UNKNOWN } from '../analysis/domain/values.js';
import type { Event, Summary } from '../analysis/types.js';
import type { Machine } from '../javascript/machine.js';
import type { Notice } from '../project/facts.js';
import type { TS } from '../project/typescript.js';
import { isFunctionNode } from '../syntax/nodes.js';
import { nodeOf } from '../syntax/places.js';
import { runAll } from './dispatch.js';
import { selfOf, type EntryPoints } from './entry-points.js';
import { registeredByHand, type Dispatch } from './hand-written.js';
import { registeredByConvention, registeredBySettings, registeredIn, type Registered } from './registrations.js';
import { catchUp, newRun, type Run, type Variant } from './run.js';
import { functionsNamed, type Source } from './sources.js';
import { startOf, startUp, type Start } from './startup.js';

/** The project's handlers, each as analysed, with all that is needed to analyse some of them again. */
export interface AnalysisResult {
  readonly machine: Machine;
  readonly start: Start;
  readonly entryPoints: EntryPoints;
  /** What start-up registered, repeats included. */
  readonly found: readonly Registered[];
  /** What handlers registered in turn, round by round. */
  readonly late: readonly Registered[][];
  /** What has a lower id was made at start-up. */
  readonly firstRequestId: number;
  readonly runs: readonly Run[];
}

function namedBySettings(machine: Machine, sources: readonly Source[]): Registered[] {
  return machine.project.settings.handlers.flatMap((name) =>
    functionsNamed(sources, name).flatMap((fn) => {
      const [self, closure] = [selfOf(machine, fn), machine.memory.closures.get(fn)?.at(-1)];
      return closure ? registeredBySettings(machine, name.name, [closure], self, fn) : [];
    }),
  );
}

/** The handlers that these events pass to a function that the settings name. */
export function passedToRegistrars(
  machine: Machine,
  sources: readonly Source[],
  events: readonly Event[],
): Registered[] {
  return machine.project.settings.registrars.flatMap(({ nameArgument, handlerArgument, ...name }) => {
    const registrars = new Set<unknown>(functionsNamed(sources, name));
    return events.flatMap((event) => {
      if (event.kind !== 'call' || event.via === 'outside' || !registrars.has(event.callee.node)) return [];
      const [toolName, callee] = [nameArgument, handlerArgument].map((place) => event.args.at(place) ?? UNKNOWN);
      return registeredBySettings(machine, toolName!, callee!, UNDEFINED, nodeOf(event)).map((one) => ({
        ...one,
        event,
      }));
    });
  });
}

/** Does work that reads the project as a whole, as start-up code. */
export function reading(machine: Machine, { sources }: Start, work: () => Registered[]): Registered[] {
  const { project } = machine;
  const file = sources[0]?.file ?? project.files.find((one) => project.source(one));
  const tree = file && project.source(file);
  let found: Registered[] = [];
  if (tree)
    machine.atStartup(() => machine.attempt(machine.outerFrame(tree), 'The project', tree, () => (found = work())));
  return found;
}

function collect(machine: Machine, { suspects, dispatches }: Start): Registered[] {
  const { project, memory } = machine;
  const folderOf = ({ node }: Dispatch | Registered): string => project.packageOf(node.getSourceFile().fileName).folder;
  const conventional = registeredByConvention(machine);
  const framed = [...registeredIn(machine, [...memory.events]), ...conventional];
  const served = new Set(framed.map(folderOf));
  const written = dispatches.flatMap((inFile) =>
    registeredByHand(machine, inFile, { framed: served.has(folderOf(inFile[0]!)) }),
  );
  return [
    ...framed,
    ...written,
    ...namedBySettings(machine, suspects),
    ...passedToRegistrars(machine, suspects, memory.events),
  ];
}

/** A server that is built once for each transport registers everything again. */
export function withoutRepeats(registrations: readonly Registered[]): Registered[] {
  const groups = new Map<string, { first: Registered; code?: Set<number> }>();
  const sharpFirst = registrations.toSorted((a, b) => Number(a.isAmbiguous ?? false) - Number(b.isAmbiguous ?? false));
  return sharpFirst.filter((registered) => {
    const { kind, name, method, node, callee, isAmbiguous } = registered;
    const key = [kind, name, method, idOf(node)].join();
    const group = groups.get(key);
    if (!group) return groups.set(key, { first: registered });
    if (isAmbiguous) return false;
    const { size } = (group.code ??= codeIn(group.first.callee, new Set()));
    return codeIn(callee, group.code).size > size;
  });
}

/** Lists each tool once, and gives a notice for each that could not be followed. */
export function settle({ machine, runs }: AnalysisResult): Notice[] {
  const notices: Notice[] = [];
  const seen = new Set<string>();
  const named = new Set(
    runs.flatMap(({ name, registered }) =>
      name === undefined ? [] : registered.callee.flatMap((atom) => (atom.kind === 'function' ? atom.node : [])),
    ),
  );
  for (const run of runs) {
    const { kind, name, node, registered, roots, request } = run;
    const key = [
      kind,
      name,
      name === undefined ? idOf(node) : machine.project.packageOf(node.getSourceFile().fileName).folder,
    ].join();
    const isEcho =
      name === undefined &&
      run.variant.module === undefined &&
      registered.callee.some((atom) => atom.kind === 'function' && named.has(atom.node));
    run.listed &&= !seen.has(key) && !isEcho;
    if (run.listed) seen.add(key);
    if (!run.listed || roots.length > 0 || request?.modules.size) continue;
    const subject = name === undefined ? `a ${kind}` : `the ${kind} "${name}"`;
    const message = `The handler of ${subject} could not be followed, so it was not checked. Name it under "handlers" in mcp-lint.json.`;
    notices.push({ file: node.getSourceFile().fileName, position: node.getStart(), kind: 'skipped', message });
  }
  return notices;
}

function discoverInHandlers(entryPoints: EntryPoints, runs: readonly Run[]): void {
  const live = causedBy(runs.flatMap(({ roots }) => roots));
  const registers = (event: Event): boolean => event.kind === 'library' && event.api.registers !== undefined;
  const leading = new Set([...live].filter(({ events }) => events.some(registers)));
  for (const { callers } of leading) for (const { summary } of callers) if (live.has(summary)) leading.add(summary);
  const callees = runs.flatMap(({ roots, registered }) =>
    roots.some((root) => leading.has(root)) ? registered.callee : [],
  );
  const nodesOf = (summaries: Iterable<Summary>): TS.Node[] => Array.from(summaries, (it) => nodeOf(it));
  entryPoints.discoverInHandlers(new Set(nodesOf(live)), new Set([...nodesOf(leading), ...callees]));
}

/** Runs the start-up code, and then every handler that it registered. */
export function findHandlers(machine: Machine): AnalysisResult {
  const { memory, project } = machine;
  const start = startOf(machine);
  const { suspects, dispatches } = start;
  const { guards, limiters } = project.settings;
  for (const name of guards) for (const fn of functionsNamed(suspects, name)) memory.trusted.set(fn, 'guard');
  for (const name of limiters) for (const fn of functionsNamed(suspects, name)) memory.trusted.set(fn, 'limiter');
  for (const { unit } of dispatches.flat()) if (!isFunctionNode(unit)) memory.watched.set(unit, undefined);
  const entryPoints = startUp(machine, start);
  const found = reading(machine, start, () => collect(machine, start));
  const registrations = withoutRepeats(found);
  const firstRequestId = nextId();
  const runOf = (registered: Registered, variant: Variant): Run => {
    memory.epoch++;
    return newRun(machine, registered, variant);
  };
  const runs = runAll({ project, runOf }, registrations);
  catchUp(machine, runs);

  // A handler may register further handlers.
  const late: Registered[][] = [];
  for (let latest = runs; latest.length > 0;) {
    const seen = memory.events.length;
    discoverInHandlers(entryPoints, runs);
    const discovered = new Set(reading(machine, start, () => registeredIn(machine, memory.events.slice(seen))));
    const added = withoutRepeats([...registrations, ...discovered]).filter((registered) => discovered.has(registered));
    registrations.push(...added);
    late.push(added);
    latest = runAll({ project, runOf }, added);
    runs.push(...latest);
    catchUp(machine, runs);
  }
  return { machine, start, entryPoints, found, late, firstRequestId, runs };
}

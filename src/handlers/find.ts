import { codeIn, idOf } from '../flow/code.js';
import { outerFrame } from '../flow/frame.js';
import type { Machine } from '../flow/machine.js';
import { causedBy } from '../flow/trace.js';
import type { Activation, Event } from '../flow/types.js';
import { nextId, UNDEFINED, UNKNOWN } from '../flow/values.js';
import type { Notice } from '../project/types.js';
import type { TS } from '../project/typescript.js';
import { isFunctionNode } from '../syntax/nodes.js';
import { runAll } from './dispatch.js';
import { registeredByHand, type Dispatch } from './hand-written.js';
import { findRegistrations, registeredBySettings, registeredIn, type Registered } from './registrations.js';
import { catchUp, type Run } from './run.js';
import { distinctNamesOf, functionsNamed, namesInSettings, type Source } from './sources.js';
import { startOf, startUp, type Start } from './startup.js';
import { selfOf, type Sweeper } from './sweep.js';

/** The project's handlers, each as analysed, with all that is needed to analyse some of them again. */
export interface Survey {
  readonly machine: Machine;
  readonly start: Start;
  readonly startup: readonly Activation[];
  /** The names that decided which code was run at start-up, and which functions the settings mean. */
  readonly wiring: ReadonlySet<string>;
  /** What has a lower id was made at start-up. */
  readonly firstRequestId: number;
  readonly runs: readonly Run[];
}

function fromSettings(machine: Machine, sources: readonly Source[]): Registered[] {
  const { settings } = machine.project;
  const named = settings.handlers.flatMap((name) =>
    functionsNamed(sources, name).flatMap((fn) => {
      const [self, closure] = [selfOf(machine, fn), machine.memory.closures.get(fn)?.at(-1)];
      return closure ? registeredBySettings(machine, name.name, [closure], self, fn) : [];
    }),
  );
  const passed = settings.registrars.flatMap(({ nameArgument, handlerArgument, ...name }) => {
    const registrars = new Set<unknown>(functionsNamed(sources, name));
    return machine.memory.events.flatMap((event) => {
      if (event.kind !== 'call' || event.via === 'outside' || !registrars.has(event.callee.node)) return [];
      return registeredBySettings(
        machine,
        event.args.at(nameArgument) ?? UNKNOWN,
        event.args.at(handlerArgument) ?? UNKNOWN,
        UNDEFINED,
        event.node,
      );
    });
  });
  return [...named, ...passed];
}

function collect(machine: Machine, sources: readonly Source[], dispatches: readonly Dispatch[][]): Registered[] {
  const folderOf = ({ node }: Dispatch | Registered): string =>
    machine.project.packageOf(node.getSourceFile().fileName).folder;
  const framed = findRegistrations(machine);
  const served = new Set(framed.map(folderOf));
  const written = dispatches.flatMap((inFile) => registeredByHand(machine, inFile, served.has(folderOf(inFile[0]!))));
  return [...framed, ...written, ...fromSettings(machine, sources)];
}

/** A server that is built once for each transport registers everything again. */
function withoutRepeats(registrations: readonly Registered[]): Registered[] {
  const groups = new Map<string, { first: Registered; code?: Set<number> }>();
  const sharpFirst = registrations.toSorted((a, b) => Number(a.isBlurred ?? false) - Number(b.isBlurred ?? false));
  return sharpFirst.filter((registered) => {
    const { kind, name, method, node, callee, isBlurred } = registered;
    const key = [kind, name, method, idOf(node)].join();
    const group = groups.get(key);
    if (!group) return groups.set(key, { first: registered });
    if (isBlurred) return false;
    const { size } = (group.code ??= codeIn(group.first.callee, new Set()));
    return codeIn(callee, group.code).size > size;
  });
}

/** Lists each tool once, and gives a notice for each that could not be followed. */
export function settle({ machine, runs }: Survey): Notice[] {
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

function sweepHandlers(sweeper: Sweeper, runs: readonly Run[]): void {
  const live = causedBy(runs.flatMap(({ roots }) => roots));
  const registers = (event: Event): boolean => event.kind === 'library' && event.api.registers !== undefined;
  const leading = new Set([...live].filter(({ events }) => events.some(registers)));
  for (const { callers } of leading)
    for (const { activation } of callers) if (live.has(activation)) leading.add(activation);
  const callees = runs.flatMap(({ roots, registered }) =>
    roots.some((root) => leading.has(root)) ? registered.callee : [],
  );
  const nodesOf = (activations: Iterable<Activation>): TS.Node[] => Array.from(activations, ({ node }) => node);
  sweeper.sweepHandlers(new Set(nodesOf(live)), new Set([...nodesOf(leading), ...callees]));
}

/** Runs the start-up code, and then every handler that it registered. */
export function findHandlers(machine: Machine): Survey {
  const { memory, project } = machine;
  const start = startOf(machine);
  const { suspects, dispatches } = start;
  const { guards, limiters } = project.settings;
  for (const name of guards) for (const fn of functionsNamed(suspects, name)) memory.trusted.set(fn, 'guard');
  for (const name of limiters) for (const fn of functionsNamed(suspects, name)) memory.trusted.set(fn, 'limiter');
  for (const { unit } of dispatches.flat()) if (!isFunctionNode(unit)) memory.watched.set(unit, undefined);
  const sweeper = startUp(machine, start);
  const read = (work: () => Registered[]): Registered[] => {
    const file = start.sources[0]?.file ?? project.files.find((one) => project.source(one));
    const tree = file && project.source(file);
    let found: Registered[] = [];
    if (tree) machine.attempt(outerFrame(tree), 'The project', tree, () => (found = work()));
    return found;
  };
  const registrations = withoutRepeats(read(() => collect(machine, suspects, dispatches)));
  const firstRequestId = nextId();
  const runs = runAll(machine, registrations);
  catchUp(machine, runs);

  // A handler may register further handlers.
  for (let latest = runs; latest.length > 0;) {
    const seen = memory.events.length;
    sweepHandlers(sweeper, runs);
    const found = new Set(read(() => registeredIn(machine, memory.events.slice(seen))));
    const added = withoutRepeats([...registrations, ...found]).filter((registered) => found.has(registered));
    registrations.push(...added);
    latest = runAll(machine, added);
    runs.push(...latest);
    catchUp(machine, runs);
  }

  const wiring = new Set([...distinctNamesOf(machine.catalog), ...sweeper.names, ...namesInSettings(project.settings)]);
  const startup = [...Array.from(memory.modules.values(), (module) => module.activation), ...sweeper.swept];
  return { machine, start, startup, wiring, firstRequestId, runs };
}

import { ALWAYS } from '../../analysis/conditions/paths.js';
import { NOTHING } from '../../analysis/domain/values.js';
import { leave } from '../../analysis/events.js';
import type { Event, Task, Value } from '../../analysis/types.js';
import { declareModule, executeTask, exportsOf } from '../../javascript/interpreter/modules.js';
import { subtypesOf } from '../../javascript/interpreter/type-names.js';
import type { Machine, Module } from '../../javascript/machine.js';
import { ts, type TS } from '../../project/typescript.js';
import { asNode, nodeOf } from '../../syntax/places.js';
import { forget } from '../../util/memo.js';
import type { DirtySet } from './dirty-set.js';
import { dropEvents, forgetChains, keepIf } from './retract.js';
import { isSameList } from './same.js';

/** A piece of start-up that is to be done, and its place among the others. */
interface Job {
  readonly order: number;
  readonly run: () => void;
}

/** Looks types up anew. False if one that has been consulted now stands for other classes. */
function subtypesHold(machine: Machine): boolean {
  const { memory } = machine;
  const before = memory.subtypes;
  memory.typeTargets.clear();
  memory.subtypes = undefined;
  return (
    !before || [...memory.consulted].every((type) => isSameList(before.get(type) ?? [], subtypesOf(machine, type)))
  );
}

/** Makes the machine forget what these tasks made. False if handlers have relied on that without naming it. */
function undo(machine: Machine, { tasks, isStale, isEdited }: DirtySet): boolean {
  const { memory, startupCosts } = machine;
  const { instances, annotated, consulted } = memory;
  const lists = [...Array.from(instances, ([cls, made]) => [nodeOf(cls), [cls, ...made]] as const), ...annotated];
  if (lists.some(([type, atoms]) => consulted.has(type) && atoms.some(isStale))) return false;
  for (const [fn, closures] of memory.closures) if (closures.some(isStale)) memory.requestCosts.delete(fn);
  for (const made of [instances, annotated, memory.closures] as Map<object, Value>[]) {
    for (const [key, atoms] of made) {
      const staying = atoms.filter((atom) => !isStale(atom));
      if (staying.length === 0 && atoms.length > 0) made.delete(key);
      else made.set(key, staying);
    }
  }
  for (const [node, cls] of memory.classes) if (isStale(cls)) memory.classes.delete(node);
  for (const type of memory.expansions.keys()) if (isEdited(type)) memory.expansions.delete(type);
  if (!subtypesHold(machine)) return false;
  memory.distinctRegistrations.clear();

  for (const task of tasks) {
    for (const entered of task.entered.splice(0)) startupCosts.delete(entered as TS.Node);
    task.isUndone = true;
    memory.tasks.all.delete(task);
  }
  memory.entered.clear();
  for (const task of memory.tasks.all) for (const entered of task.entered) memory.entered.add(entered);
  return true;
}

/** Declares the changed names anew, and binds every import and export again. */
function relink(machine: Machine, source: TS.SourceFile, module: Module, names: ReadonlySet<string>): (() => void)[] {
  const { scope, namespace, frame, loading } = module;
  for (const name of names) scope.variables.delete(name);
  namespace.properties.clear();
  namespace.fallback = NOTHING;
  const inModule = (work: () => void) => (): void =>
    machine.memory.tasks.within(loading, () => machine.attempt(frame, 'This file', source, work));
  let links: (() => void)[] = [];
  inModule(() => (links = declareModule(machine, source, module).map(({ link }) => inModule(link))))();
  return links;
}

/** An order after one and before another. Tasks that ran in the usual way are at least 1 apart. */
const between = (previous: number | undefined, { order }: Task): number =>
  previous === undefined ? order - 0.5 : order > previous ? (previous + order) / 2 : previous + 0.5;

/** The statements of a module that are new or undone. A new one takes its place between its neighbours. */
function jobsIn(machine: Machine, source: TS.SourceFile, module: Module): Job[] {
  const { frame, tasks, loading } = module;
  const known = source.statements.map((statement) => tasks.get(statement));
  const present = new Set<TS.Statement>(source.statements);
  for (const statement of tasks.keys()) if (!present.has(statement)) tasks.delete(statement);
  let previous: number | undefined;
  let latest = ALWAYS;
  return source.statements.flatMap((statement, index) => {
    const task = known[index];
    const condition = (latest = task?.condition ?? latest);
    const order = task?.order ?? between(previous, known.slice(index).find(Boolean) ?? loading);
    previous = task ? machine.memory.tasks.endOf(task) : order;
    if (task && !task.isUndone) return [];
    const work = (): void => {
      Object.assign(frame, { alive: true, neverReturns: false, condition });
      executeTask(machine, module, statement, order);
      leave(machine);
    };
    return { order, run: () => machine.attempt(frame, 'This file', source, work) };
  });
}

/** Puts a module's latest events where a new analysis would have them. */
function reorder(events: Event[], latest: ReadonlySet<Event>): void {
  const added = events.filter((event) => latest.has(event));
  keepIf(events, (event) => !latest.has(event));
  const orderOf = ({ task }: Event): number => task?.order ?? Infinity;
  for (const event of added) {
    const index = events.findIndex((other) => orderOf(other) > orderOf(event));
    events.splice(index < 0 ? events.length : index, 0, event);
  }
}

const isLink = ({ node }: Event): boolean =>
  ts.isImportDeclaration(asNode(node)) || ts.isExportDeclaration(asNode(node));

/**
 * Undoes the dirty pieces of start-up, and runs them again together with new statements. Gives the new tasks, or
 * undefined where they do anything to the rest.
 */
export function restart(machine: Machine, dirty: DirtySet): Set<Task> | undefined {
  const { memory } = machine;
  const { names } = dirty.invalidation;
  if (names.size + dirty.tasks.size === 0) return new Set();
  const modules = [...names.keys()].flatMap((source) => {
    const module = memory.modules.get(source.fileName);
    return module ? { source, module, exports: exportsOf(module)[0] } : [];
  });
  if (modules.some(({ module }) => module.endsEarly) || !undo(machine, dirty)) return undefined;
  const relinked = new Set(modules.map(({ module }) => module.summary));
  dropEvents(memory, (event) => event.task?.isUndone === true || (relinked.has(event.summary) && isLink(event)));

  const [before, seen] = [new Set(memory.tasks.all), memory.events.length];
  const links = modules.flatMap(({ source, module }) => relink(machine, source, module, names.get(source)!));
  const entries = [...dirty.tasks].flatMap(({ work, order }) =>
    work && 'repeat' in work ? { order, run: () => work.repeat(order) } : [],
  );
  const jobs = [...modules.flatMap(({ source, module }) => jobsIn(machine, source, module)), ...entries];
  for (const link of links) link();
  for (const { run } of jobs.sort((a, b) => a.order - b.order)) run();

  const latest = new Set(memory.events.slice(seen));
  for (const { events } of relinked) reorder(events, latest);
  forget(relinked);
  forgetChains(latest);
  const added = new Set([...memory.tasks.all].filter((task) => !before.has(task)));
  const keepsToItself = ({ isSealed, changed }: Task): boolean =>
    !isSealed && [...changed].every((maker) => added.has(maker));
  const isAlike = modules.every(({ module, exports }) => !module.endsEarly && exportsOf(module)[0] === exports);
  return isAlike && [...added].every(keepsToItself) ? added : undefined;
}

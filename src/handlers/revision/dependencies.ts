import { importsRunBy } from '../../javascript/interpreter/modules.js';
import type { Machine } from '../../javascript/machine.js';
import { ts, type TS } from '../../project/typescript.js';
import { isFunctionNode } from '../../syntax/nodes.js';
import { outlineOf, type Outline } from '../../syntax/outline.js';
import { idleClosuresOf, leadingTo } from '../entry-points.js';
import { subclassesIn, type Registered } from '../registrations.js';
import { functionsNamed } from '../sources.js';
import { mayBeCalled, type Start } from '../startup.js';
import { isSameList, isSameSet } from './same.js';

/** The names in an outline that bear on every file. */
const SHARED_NAMES = ['assignedProperties', 'methodNames'] as const;

/** What an outline says that holds beyond the edited code, and that no name leads to. */
function outerFactsOf(
  { reassigned, usesThis, classes, types }: Outline,
  isEdited: (node: TS.Node) => boolean,
): unknown[] {
  return [
    ...[...reassigned].filter(([declaration]) => !isEdited(declaration)).flat(),
    ...[...usesThis].filter((fn) => !isEdited(fn)),
    ...classes.filter(({ heritageClauses }) => heritageClauses),
    ...[...types.values()].filter(({ parent }) => !ts.isSourceFile(parent)),
  ];
}

/** Takes in the files' present outlines. False if they say something new of code that was not edited. */
export function outlinesHold({ memory, project }: Machine, isEdited: (node: TS.Node) => boolean): boolean {
  const { outlines } = memory;
  let isChanged = false;
  for (const [tree, before] of outlines) {
    if (project.source(tree.fileName) !== tree) return false;
    const outline = outlineOf(tree);
    if (outline === before) continue;
    if (!isSameList(outerFactsOf(before, isEdited), outerFactsOf(outline, isEdited))) return false;
    outlines.set(tree, outline);
    isChanged ||= SHARED_NAMES.some((names) => !isSameSet(before[names], outline[names]));
  }
  const holds = (names: (typeof SHARED_NAMES)[number]): boolean =>
    isSameSet(memory[names], new Set([...outlines.values()].flatMap((outline) => [...outline[names]])));
  return !isChanged || SHARED_NAMES.every(holds);
}

/** The modules in the order in which their imports would have them run. One that nothing imports any more moves to the end. */
function loadOrderOf({ memory, project }: Machine): string[] {
  const [order, seen] = [new Set<string>(), new Set<string>()];
  const pending = [...memory.modules.keys()].reverse().map((file) => ({ file, isLinked: false }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { file, isLinked } = next;
    if (isLinked) order.add(file);
    const source = !seen.has(file) && seen.add(file) && project.source(file);
    if (!source) continue;
    pending.push({ file, isLinked: true });
    for (const { file } of importsRunBy(project, source).reverse()) if (file) pending.push({ file, isLinked: false });
  }
  return [...order];
}

/** All that decided which code was run at start-up. With the same dependencies, a new analysis would choose the same. */
export function dependenciesOf(machine: Machine, start: Start, found: readonly Registered[]): unknown[] {
  const { memory, project } = machine;
  const { serverPackages, suspects, dispatches, wanted, sites, entries, sources } = start;
  const { guards, limiters } = project.settings;
  const leads = leadingTo(
    [...sites.values()].flat(),
    entries.map(({ tree }) => tree),
  );
  return [
    ...loadOrderOf(machine),
    ...Array.from(memory.modules.values(), ({ summary }) => summary.callers.length > 0),
    ...subclassesIn(machine).map(({ cls }) => cls.node),
    ...serverPackages,
    ...new Set(found.map(({ node }) => project.packageOf(node.getSourceFile().fileName).folder)),
    ...[...entries, ...sources].map(({ tree }) => tree),
    ...[...sites].flatMap(([file, nodes]) => (nodes.length > 0 ? file : [])),
    ...wanted,
    ...[...guards, ...limiters].flatMap((name) => functionsNamed(suspects, name)),
    ...dispatches
      .flat()
      .flatMap(({ method, unit, bindings }) => [
        method,
        unit,
        isFunctionNode(unit) && unit.parameters.length,
        ...bindings.keys(),
      ]),
    ...[...leads].flatMap(([fn, calls]) => [
      fn,
      calls.length || mayBeCalled(machine, fn),
      memory.entered.has(fn),
      idleClosuresOf(machine, fn).length > 0,
    ]),
  ];
}

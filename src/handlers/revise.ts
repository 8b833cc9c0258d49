import type { Machine } from '../flow/machine.js';
import { footprintOf } from '../flow/revision/footprint.js';
import { replay } from '../flow/revision/replay.js';
import { outdatedBy, retract } from '../flow/revision/retract.js';
import { causedBy } from '../flow/trace.js';
import type { Activation } from '../flow/types.js';
import { forget, memo } from '../project/memo.js';
import type { Graft } from '../project/types.js';
import { ts, type TS } from '../project/typescript.js';
import { enclosingFunction } from '../syntax/nodes.js';
import { outlineOf, type Outline } from '../syntax/outline.js';
import type { Survey } from './find.js';
import { analyse, catchUp, type Run } from './run.js';
import { startOf, type Start } from './startup.js';

const isSameList = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((item, index) => item === b[index]);

const isSameSet = <Item>(a: ReadonlySet<Item>, b: ReadonlySet<Item>): boolean =>
  a.size === b.size && [...a].every((item) => b.has(item));

/** The outermost function around an edit that only requests run. Undefined if start-up code runs the edit itself. */
function ownerOf({ block }: Graft, { memory }: Machine): TS.Node | undefined {
  let owner: TS.Node | undefined;
  for (let fn = enclosingFunction(block); fn && !memory.entered.has(fn); fn = enclosingFunction(fn)) owner = fn;
  return owner;
}

/** Whether the statements hold a name that led to a handler, a type, or a function that start-up code ran. */
function mayWire(statements: readonly TS.Node[], { wiring, machine }: Survey): boolean {
  const visit = (node: TS.Node): boolean | undefined => {
    if (ts.isMemberName(node)) return wiring.has(node.text);
    if (ts.isClassLike(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node)) return true;
    return machine.memory.entered.has(node) || ts.forEachChild(node, visit);
  };
  return statements.some(visit);
}

/** What an outline says that holds beyond the edited functions. */
function outerFactsOf(outline: Outline, isEdited: (node: TS.Node) => boolean): unknown[] {
  return [
    ...outline.specifiers,
    ...[...outline.reassigned].filter(([declaration]) => !isEdited(declaration)).flat(),
    ...[...outline.usesThis].filter((fn) => !isEdited(fn)),
  ];
}

const factsOf = ({ serverPackages, dispatches, sites, entries, sources }: Start): unknown[] => [
  ...serverPackages,
  ...dispatches.flat().flatMap(({ method, node, unit, bindings }) => [method, node, unit, ...bindings.keys()]),
  ...[...sites.values()].flat(),
  ...[...entries, ...sources].map(({ tree }) => tree),
];

/** Whether start-up would go just as it did, and so register the same handlers. */
function startsAlike({ machine, start }: Survey, isEdited: (node: TS.Node) => boolean): boolean {
  const { memory, project } = machine;
  const before = new Map(memory.outlines);
  for (const tree of before.keys()) memory.outlines.set(tree, outlineOf(tree));
  const isAlike = ([tree, outline]: [TS.SourceFile, Outline]): boolean =>
    project.source(tree.fileName) === tree &&
    (outline === before.get(tree) ||
      isSameList(outerFactsOf(before.get(tree)!, isEdited), outerFactsOf(outline, isEdited)));
  const hasSame = (names: 'assignedProperties' | 'methodNames'): boolean =>
    isSameSet(memory[names], new Set([...memory.outlines.values()].flatMap((outline) => [...outline[names]])));
  return (
    [...memory.outlines].every(isAlike) &&
    hasSame('assignedProperties') &&
    hasSame('methodNames') &&
    isSameList(factsOf(start), factsOf(startOf(machine)))
  );
}

/** Whether a run has found the same tools as before. A helper that was not run again has not named its own. */
function findsSame(old: Run, fresh: Run, isEdited: (node: TS.Node) => boolean): boolean {
  const [before, after] = [old.request!, fresh.request!];
  if (!isSameList([...before.modules].flat(), [...after.modules].flat())) return false;
  if (old.variant.name !== undefined) return true;
  return [...before.names.keys(), ...after.names.keys()].every((name) => {
    const [was, is] = [before.names.get(name), after.names.get(name)];
    return is ? is.node === was?.node && is.decisive === was.decisive : !was!.decisive && !isEdited(was!.node);
  });
}

const activationsOf = (runs: readonly Run[]): Set<Activation> => causedBy(runs.flatMap(({ entry }) => entry ?? []));

/** Runs again the handlers that reach the edit. Undefined if that changes anything for the others. */
function rerun(survey: Survey, isEdited: (node: TS.Node) => boolean): Run[] | undefined {
  const { machine, firstRequestId } = survey;
  const { memory } = machine;
  const outdated = outdatedBy(isEdited, memory, firstRequestId);
  const old = survey.runs.filter(({ entry }) => entry && outdated.has(entry));
  if (old.some(({ request }) => request?.lists)) return undefined;
  const before = activationsOf(old);
  const footprint = footprintOf(before, memory, firstRequestId);
  const beneath = causedBy(outdated);
  retract(outdated, memory);

  const fresh = old.map((run) => ({ ...run }));
  const jobs = fresh.map((run) => ({ turn: run.turn, work: () => analyse(machine, run) }));
  replay(
    machine,
    jobs.sort(({ turn: a }, { turn: b }) => a.from - b.from || a.to - b.to),
  );
  const replacements = new Map(old.map((run, index) => [run, fresh[index]!]));
  const runs = survey.runs.map((run) => replacements.get(run) ?? run);
  catchUp(machine, runs);
  if (memory.notices.length > 0) return undefined;
  if (!old.every((run, index) => findsSame(run, fresh[index]!, isEdited))) return undefined;
  if (!isSameSet(footprint, footprintOf(activationsOf(fresh), memory, firstRequestId))) return undefined;

  const live = activationsOf(runs);
  retract(new Set([...beneath].filter((activation) => !live.has(activation))), memory);
  // What was worked out from an activation's callers may have changed, however far up.
  forget(beneath);
  return runs;
}

/**
 * Brings a survey up to date with edits inside functions that only requests run. It gives undefined wherever an edit may
 * reach further than the handlers that call those functions, and the old survey is then spent.
 */
export function revise(survey: Survey, grafts: readonly Graft[]): Survey | undefined {
  const { machine } = survey;
  const owners = new Set(grafts.map((graft) => ownerOf(graft, machine)));
  const isWiring = ({ removed, added }: Graft): boolean => mayWire([...removed, ...added], survey);
  // A notice has a position, which an edit may have moved.
  if (owners.has(undefined) || grafts.some(isWiring) || machine.memory.notices.length > 0) return undefined;
  const verdicts = new Map<TS.Node, boolean>();
  const isEdited = (node: TS.Node): boolean =>
    memo(verdicts, node, () => owners.has(node) || (node.parent !== undefined && isEdited(node.parent)));
  const runs = startsAlike(survey, isEdited) && rerun(survey, isEdited);
  return runs ? { ...survey, runs } : undefined;
}

import { causedBy } from '../../analysis/call-graph.js';
import type { Summary, Task } from '../../analysis/types.js';
import type { TS } from '../../project/typescript.js';
import { forget } from '../../util/memo.js';
import { runAll } from '../dispatch.js';
import { passedToRegistrars, reading, withoutRepeats, type AnalysisResult } from '../find.js';
import { registeredIn, type Registered } from '../registrations.js';
import { catchUp, type Run } from '../run.js';
import { startOf } from '../startup.js';
import { dependenciesOf, outlinesHold } from './dependencies.js';
import { DirtySet } from './dirty-set.js';
import { footprintOf } from './footprint.js';
import { Replay } from './replay.js';
import { Reruns } from './reruns.js';
import { restart } from './restart.js';
import { forgetChains, retract, saveCosts } from './retract.js';
import { isSameList, isSameSet } from './same.js';

const summariesOf = (runs: readonly Run[]): Set<Summary> => causedBy(runs.flatMap(({ entry }) => entry ?? []));

/** What start-up registers once these tasks have replaced the undone ones. Undefined if that cannot be told. */
function registeredAfter(
  analysis: AnalysisResult,
  tasks: ReadonlySet<Task>,
  dirty: DirtySet,
): readonly Registered[] | undefined {
  const { machine, start, found, late } = analysis;
  if (tasks.size + dirty.tasks.size === 0) return found;
  const isUndone = ({ event }: Registered): boolean => event?.task?.isUndone === true;
  const kept = found.filter((registered) => !isUndone(registered));
  const isStale = ({ callee, self, schema }: Registered): boolean => [callee, self, schema].flat().some(dirty.isStale);
  if (late.flat().some(isUndone) || [...kept, ...late.flat()].some(isStale)) return undefined;
  const events = machine.memory.events.filter(({ task }) => task && tasks.has(task));
  const added = reading(machine, start, () => [
    ...registeredIn(machine, events),
    ...passedToRegistrars(machine, start.suspects, events),
  ]);
  const orderOf = ({ event }: Registered): number => event?.task?.order ?? Number.MAX_SAFE_INTEGER;
  if (added.some((registered) => orderOf(registered) > analysis.firstRequestId)) return undefined;
  return [...kept, ...added].sort((a, b) => orderOf(a) - orderOf(b));
}

/** Runs again the dirty part of start-up, and the handlers that it concerns. Undefined if others would feel that. */
function repair(analysis: AnalysisResult, dirty: DirtySet): Pick<AnalysisResult, 'found' | 'runs'> | undefined {
  const { machine } = analysis;
  const { memory } = machine;
  const isOutdated = ({ entry, registered }: Run): boolean =>
    dirty.summaries.has(entry!) || dirty.tasks.has(registered.event?.task as Task);
  const outdated = new Set(analysis.runs.filter(isOutdated));
  const left = footprintOf(summariesOf([...outdated]), memory, dirty.tasks, dirty.isStale);
  if (!left) return undefined;
  const beneath = causedBy([...dirty.summaries, ...Array.from(outdated, ({ entry }) => entry!)]);
  retract(dirty.summaries, memory);

  const replay = Replay.rewind(machine);
  const tasks = restart(machine, dirty);
  const found = tasks && registeredAfter(analysis, tasks, dirty);
  if (!found) return undefined;
  const restoreCosts = saveCosts(memory);
  const reruns = new Reruns(machine, replay, dirty, analysis.runs);
  const runs = [withoutRepeats(found), ...analysis.late].flatMap((batch) =>
    runAll({ project: machine.project, runOf: reruns.runOf }, batch),
  );
  replay.finish();
  catchUp(machine, runs);
  restoreCosts();
  if (reruns.isUnsure || memory.notices.length > 0) return undefined;

  const staying = new Set(runs);
  const dropped = summariesOf(analysis.runs.filter((run) => !staying.has(run) && !outdated.has(run)));
  const [leftToo, leaves] = [dropped, summariesOf(reruns.fresh)].map((summaries) =>
    footprintOf(summaries, memory, tasks, dirty.isStale),
  );
  if (!leftToo || !leaves || !isSameSet(new Set([...left, ...leftToo]), leaves)) return undefined;

  const live = summariesOf(runs);
  const isDead = (summary: Summary): boolean => !live.has(summary) && !summary.callers[0]?.task;
  retract(new Set([...beneath, ...dropped].filter(isDead)), memory);
  // What was worked out from a summary's callers may have changed, however far up.
  const fresh = [...summariesOf(reruns.fresh)];
  forget([...beneath, ...dropped, ...fresh]);
  forgetChains(fresh.flatMap(({ events }) => events));
  return { found, runs };
}

/**
 * Brings a analysis up to date with the nodes that edits took out or put in. It gives undefined wherever they may reach
 * further than can be followed, and the old analysis is then spent.
 */
export function revise(
  analysis: AnalysisResult,
  dependencies: readonly unknown[],
  changed: readonly TS.Node[],
): AnalysisResult | undefined {
  const { machine } = analysis;
  const { memory } = machine;
  // A notice has a position, which an edit may have moved.
  if (memory.notices.length > 0) return undefined;
  for (const budget of Object.values(machine.budgets)) budget.reset();
  const dirty = DirtySet.after(machine, changed);
  if (!dirty.isReparable || !outlinesHold(machine, dirty.isEdited)) return undefined;
  const start = startOf(machine);
  const repaired = repair({ ...analysis, start }, dirty);
  if (!repaired) return undefined;
  const isAlike = isSameList(dependencies, dependenciesOf(machine, start, repaired.found));
  return isAlike ? { ...analysis, ...repaired, start } : undefined;
}

import { append } from '../../util/memo.js';
import { withCallers } from '../call-graph.js';
import { NOTHING } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { LIMITS } from '../limits.js';
import { taintsIn } from '../taint/taints.js';
import type { Place, Summary, Value } from '../types.js';

/** What a caller could do something new with: the code, library values and sources of data in a result. */
function substanceOf(value: Value, found = new Set<unknown>(), depth = 0): Set<unknown> {
  for (const atom of value) {
    if (atom.kind === 'function') found.add(atom.node);
    else if (atom.kind === 'library' && atom.known) found.add(atom.path);
    else if (atom.kind === 'object' && atom.inherits.length > 0) found.add(atom.node);
    else if (atom.kind === 'object' && depth < 2) {
      for (const inner of [...atom.items, ...[...atom.properties.values()].map((cell) => cell.value)])
        substanceOf(inner, found, depth + 1);
    }
  }
  if (depth === 0) for (const data of taintsIn(value)) if (data.kind === 'size') found.add(data.source.node);
  return found;
}

/** The summaries whose callers shared them only because a member of the input, which is read now, was not. */
function wronglyShared({ memory }: Engine, lateReaders: ReadonlyMap<string, Summary[]>): Summary[] {
  return [...lateReaders].flatMap(([subject, readers]) =>
    [...withCallers(readers)].filter((summary) => {
      const deferred = memory.reruns.get(summary)?.deferred;
      deferred?.readLate(subject);
      return deferred?.hasWaived(subject);
    }),
  );
}

/**
 * One tool may open a connection that another has already been seen to use. This analyses such readers again, and their
 * callers where that gives them something new. It returns the outermost summaries that it could not redo.
 */
export function refresh(engine: Engine): Set<Summary> {
  const { outdated, reruns } = engine.memory;
  const rounds = new Map<Summary | Place, number>();
  // In a large program, a few summaries of each function show what it has gained.
  const isLarge = engine.budgets.requests.spent > LIMITS.exactRequests * 2;
  const outermost = new Set<Summary>();
  const lateReaders = new Map<string, Summary[]>();
  for (const summary of outdated) {
    outdated.delete(summary);
    const rerun = reruns.get(summary);
    if (!rerun) outermost.add(summary);
    const counted = isLarge ? summary.node : summary;
    rounds.set(counted, (rounds.get(counted) ?? 0) + 1);
    if (!rerun || rounds.get(counted)! > LIMITS.rounds) continue;

    const before = substanceOf(summary.result);
    const { size } = before;
    summary.events.length = summary.exits.length = summary.writes.length = 0;
    summary.texts = undefined;
    Object.assign(summary, { result: NOTHING, stale: false });
    const read = rerun.deferred.reads();
    rerun.run();
    for (const subject of rerun.deferred.reads()) if (!read.has(subject)) append(lateReaders, subject, summary);
    if (substanceOf(summary.result, before).size > size) for (const call of summary.callers) outdated.add(call.summary);
  }
  for (const summary of withCallers(wronglyShared(engine, lateReaders))) {
    summary.stale = true;
    if (!reruns.has(summary)) outermost.add(summary);
  }
  return outermost;
}

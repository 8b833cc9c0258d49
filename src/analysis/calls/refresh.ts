import { append } from '../../util/memo.js';
import { withCallers } from '../call-graph.js';
import { NOTHING } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { LIMITS } from '../limits.js';
import { dataIn } from '../taint/taints.js';
import type { Activation, Value } from '../types.js';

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
  if (depth === 0) for (const data of dataIn(value)) if (data.kind === 'bulk') found.add(data.source.node);
  return found;
}

/** The activations whose callers shared them only because a member of the input, which is read now, was not. */
function wronglyShared({ memory }: Engine, lateReaders: ReadonlyMap<string, Activation[]>): Activation[] {
  return [...lateReaders].flatMap(([subject, readers]) =>
    [...withCallers(readers)].filter((activation) => {
      const latent = memory.reruns.get(activation)?.latent;
      latent?.readLate(subject);
      return latent?.hasWaived(subject);
    }),
  );
}

/**
 * One tool may open a connection that another has already been seen to use. This analyses such readers again, and their
 * callers where that gives them something new. It returns the outermost activations that it could not redo.
 */
export function refresh(engine: Engine): Set<Activation> {
  const { outdated, reruns } = engine.memory;
  const rounds = new Map<Activation, number>();
  const outermost = new Set<Activation>();
  const lateReaders = new Map<string, Activation[]>();
  for (const activation of outdated) {
    outdated.delete(activation);
    const rerun = reruns.get(activation);
    if (!rerun) outermost.add(activation);
    rounds.set(activation, (rounds.get(activation) ?? 0) + 1);
    if (!rerun || rounds.get(activation)! > LIMITS.rounds) continue;

    const before = substanceOf(activation.result);
    const { size } = before;
    activation.events.length = activation.exits.length = activation.writes.length = 0;
    activation.texts = undefined;
    Object.assign(activation, { result: NOTHING, stale: false });
    const read = rerun.latent.reads();
    rerun.run();
    for (const subject of rerun.latent.reads()) if (!read.has(subject)) append(lateReaders, subject, activation);
    if (substanceOf(activation.result, before).size > size)
      for (const call of activation.callers) outdated.add(call.activation);
  }
  for (const activation of withCallers(wronglyShared(engine, lateReaders))) {
    activation.stale = true;
    if (!reruns.has(activation)) outermost.add(activation);
  }
  return outermost;
}

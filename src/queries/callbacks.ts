// Who makes a function that is called through a variable or a list, and who puts it there.
import type { Model } from '../analysis/model.js';
import { contains, isModule } from '../analysis/places.js';
import type { Atom, Call, Place, Summary } from '../analysis/types.js';
import { lastMemberOf } from '../catalog/paths.js';
import { append, perObject } from '../util/memo.js';
import { startupSummariesOf } from './dispatchers.js';

const functionsIn = (atom: Atom): Atom[] =>
  atom.kind === 'object' && atom.shape === 'plain' && atom.inherits.length === 0
    ? [...atom.properties.values()].flatMap(({ value, first }) => first ?? value)
    : [atom];

const indexOf = perObject((model: Model) => {
  const runs = new Map<Place, Summary[]>();
  const givers = new Map<Place, Call[]>();
  for (const summary of new Set([...model.summaries, ...startupSummariesOf(model)])) {
    append(runs, summary.node, summary);
    for (const event of summary.events) {
      if (event.kind !== 'call' || event.via !== 'direct') continue;
      for (const atom of event.args.flat().flatMap(functionsIn))
        if (atom.kind === 'function') append(givers, atom.node, event);
    }
  }
  return { runs, givers };
});

/** Whether a call names something other than its function, as a call of a hook does. */
export function isIndirect({ node, via, summary, callee }: Call): boolean {
  if (via !== 'direct' && via !== 'inline') return false;
  const name = callee.language.functionName(callee.node);
  return name === undefined || lastMemberOf(name) !== lastMemberOf(summary.language.calleeName(node));
}

/** The runs of the function in which a call's callee is written. None where that is a module, or holds the call too. */
export function makersOf(model: Model, { node, callee }: Call): readonly Summary[] {
  for (let outer = callee.node.parent; outer && !isModule(outer) && !contains(outer, node); outer = outer.parent) {
    const runs = indexOf(model).runs.get(outer);
    if (runs && callee.language.parameterCount(outer) !== undefined) return runs;
  }
  return [];
}

/** The calls that are handed a call's callee, by itself or as an option. */
export const giversOf = (model: Model, { callee }: Call): readonly Call[] =>
  indexOf(model).givers.get(callee.node) ?? [];

// The arguments of a call, and functions that have some of theirs already.

import { exactList } from '../../analysis/domain/objects.js';
import { isNullish, LATER, merge, NOTHING, union } from '../../analysis/domain/values.js';
import type { Atom, Cell, Value } from '../../analysis/types.js';
import { made, type Arguments, type Machine, type Made, type Site } from '../machine.js';
import { is, type Of } from '../syntax/nodes.js';
import { elementsOf } from './items.js';

const isFlag = (atom: Atom): boolean =>
  isNullish(atom) || (atom.kind === 'constant' && typeof atom.value === 'boolean');

/** Evaluates a call's arguments, and spreads those whose parts are known. */
export function argumentsOf(machine: Machine, node: Of<'Call'>): Arguments {
  const positional: Value[] = [];
  const keywords = new Map<string, Value>();
  let [rest, open] = [NOTHING, NOTHING];
  for (const argument of node.args) {
    const isSpread = is(argument, 'Starred');
    const value = machine.evaluate(isSpread ? argument.value : argument);
    const items = isSpread ? exactList(value)?.items : [value];
    if (items && rest.length === 0) positional.push(...items);
    else rest = union(rest, merge(items ?? elementsOf(machine, value, argument)));
  }
  for (const { arg, value: written } of node.keywords) {
    const value = machine.evaluate(written);
    if (arg) keywords.set(arg, value);
    else {
      for (const atom of value) {
        if (atom.kind !== 'object') {
          if (atom.kind !== 'constant') open = union(open, [atom]);
          continue;
        }
        // A key that only some paths add leaves a default to the others.
        const unsure = atom.exact && atom.others.value.length === 0 ? NOTHING : LATER;
        for (const [name, { value: own }] of atom.properties)
          keywords.set(name, merge([keywords.get(name) ?? NOTHING, own, own.every(isFlag) ? unsure : NOTHING]));
        const unnamed =
          atom.others.value.length > 0 ? [{ ...atom, properties: new Map<string, Cell>() }] : atom.fallback;
        open = union(open, unnamed);
      }
    }
  }
  return { positional, keywords, rest, open };
}

/** A function with some of its arguments given already. */
export function bind(machine: Machine, target: Value, bound: Arguments): Made {
  const apply = (args: Arguments, site: Site): Value =>
    machine.call(
      target,
      {
        positional: [...bound.positional, ...args.positional],
        keywords: bound.keywords.size === 0 ? args.keywords : new Map([...bound.keywords, ...args.keywords]),
        rest: union(bound.rest, args.rest),
        open: union(bound.open, args.open),
      },
      site,
    );
  return made(merge([target, ...bound.positional, ...bound.keywords.values()]), apply, bound);
}

/** A method of a string, a path or a collection that is handed on uncalled, as to `to_thread`. */
export const methodValue = (machine: Machine, receiver: Value, name: string): Value => [
  made(receiver, (args, site) => machine.callMethod(receiver, name, args, site)),
];

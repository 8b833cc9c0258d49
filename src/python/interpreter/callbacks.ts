// Functions that other code is given to call.

import { isFunction, isMissing, NOTHING, union, UNKNOWN } from '../../analysis/domain/values.js';
import { record } from '../../analysis/events.js';
import { inLoop } from '../../analysis/operations/loops.js';
import type { Atom, Unfollowed, Value } from '../../analysis/types.js';
import { given, modesAt, withMode, type Arguments, type Machine, type Site } from '../machine.js';
import { is } from '../syntax/nodes.js';
import { turnsOver } from './items.js';

/** Runs the functions that unknown code is given. Whether that does so on the loop is not known, so they count as off it. */
export function runCallbacks(machine: Machine, { positional, keywords }: Arguments, site: Site): Value {
  // What a library has decorated and start-up hands on is one of a program's commands, which need not be the one that runs.
  const isWanted = (atom: Atom): boolean => isFunction(atom) && (!!machine.request || !machine.memory.lent.has(atom));
  const callbacks = [...positional, ...keywords.values()].flat().filter(isWanted);
  if (callbacks.length === 0) return NOTHING;
  const isCoroutine = callbacks.every((atom) => atom.kind === 'function' && is(atom.node, 'AsyncFunctionDef'));
  const modes = isCoroutine ? modesAt(machine, site) : withMode(machine, modesAt(machine, site), 'thread');
  return machine
    .call(callbacks, given(), { ...site, via: 'callback', modes })
    .filter((atom) => atom.kind !== 'constant');
}

/** `sorted`, `max` and their kin call their `key` for each item. */
export function runKey(machine: Machine, list: Value | undefined, { keywords }: Arguments, site: Site): void {
  const key = keywords.get('key')?.filter((atom) => isFunction(atom) || atom.kind === 'library');
  if (list && key?.length) mapped(machine, key, list, site);
}

/** What a function gives for each item of a list. */
export const mapped = (machine: Machine, fn: Value, list: Value, site: Site): Value[] =>
  inLoop(machine, site.node, list, () =>
    turnsOver(machine, list, site.node).map((item) => machine.call(fn, given(item), { ...site, via: 'inline' })),
  );

/** A call whose target is not known. `from` is what is known of it, or of its receiver. */
export function callUnknown(
  machine: Machine,
  from: Value,
  args: Arguments,
  site: Site,
  { isWorthSaying = true } = {},
): Value {
  const lost = from.find(isMissing);
  if (isWorthSaying || lost)
    record<Unfollowed>(machine, { kind: 'unfollowed', node: site.node, missing: lost?.missing });
  return union(lost ? [lost] : UNKNOWN, runCallbacks(machine, args, site));
}

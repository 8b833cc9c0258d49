// Context managers.

import { itemsOf } from '../../analysis/domain/objects.js';
import { atomsOf, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { branch } from '../../analysis/state/frame.js';
import { forked } from '../../analysis/taint/sanitizers.js';
import type { ObjectValue, Place, Value } from '../../analysis/types.js';
import { enterLibrary } from '../libraries/values.js';
import { apiOf, withMode, type Machine } from '../machine.js';
import { isCallable, type Of } from '../syntax/nodes.js';
import { assign } from './assignment.js';
import { callSpecial } from './classes.js';

/** Calls `__enter__` or `__exit__`, in the form that the instance has. */
const callHook = (machine: Machine, owner: ObjectValue, hook: string, args: Value[], node: Place): Value | undefined =>
  callSpecial(machine, owner, `__a${hook}__`, args, node) ?? callSpecial(machine, owner, `__${hook}__`, args, node);

/** What `with` binds: the result of `__enter__`, or what a generator yields. */
export function entered(machine: Machine, manager: Value, node: Place): Value {
  return unionOf(manager, (atom) => {
    if (atom.kind === 'library') return enterLibrary(machine, atom, node);
    if (atom.kind !== 'object') return [atom];
    if (atom.shape === 'array' && isCallable(atom.node)) return itemsOf(atom);
    return callHook(machine, atom, 'enter', [], node) ?? [atom];
  });
}

export function executeWith(machine: Machine, { items, body }: Of<'With' | 'AsyncWith'>): void {
  const { frame } = machine;
  const { self: modes, guards } = frame;
  const opened: [ObjectValue, Place][] = [];
  let swallows = false;
  for (const { context_expr: node, optional_vars: target } of items) {
    const manager = machine.evaluate(node);
    const makers = atomsOf(manager, 'library').flatMap(({ origin }) => (origin ? apiOf(origin) : []));
    if (makers.some(({ mutes }) => mutes)) frame.self = withMode(machine, modes, 'muted');
    swallows ||= makers.some((api) => api.swallows);
    for (const object of atomsOf(manager, 'object')) opened.unshift([object, node]);
    const value = entered(machine, manager, node);
    if (target) assign(machine, target, value);
  }
  if (!swallows) machine.execute(body);
  else
    branch(frame, [
      { guards, run: () => machine.execute(body) },
      { guards: forked(guards), run: () => undefined },
    ]);
  // They run however the block is left.
  const { alive } = frame;
  frame.alive = true;
  for (const [object, node] of opened) callHook(machine, object, 'exit', [UNKNOWN, UNKNOWN, UNKNOWN], node);
  frame.alive = alive;
  frame.self = modes;
}

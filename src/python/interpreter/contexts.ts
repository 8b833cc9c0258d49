// Context managers.

import { itemsOf } from '../../analysis/domain/objects.js';
import { NOTHING, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import type { Atom, ObjectValue, Place, Value } from '../../analysis/types.js';
import { leavePool } from '../libraries/threads.js';
import { enterLibrary } from '../libraries/values.js';
import { apiOf, hasMode, withMode, type Machine } from '../machine.js';
import { isCallable } from '../syntax/nodes.js';
import { callSpecial } from './lineage.js';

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

/** Notes a generator that has pointed stdout elsewhere as it yields. As a context manager, it mutes its block. */
export function noteYield({ frame, memory }: Machine): void {
  const hasRedirected = hasMode(frame.self, 'muted') && !hasMode(frame.parent?.self ?? NOTHING, 'muted');
  if (hasRedirected || memory.isStdoutReplaced) memory.muting.add(frame.summary.node);
}

/** Runs what follows as a context manager has it run, until the `with` around it ends. */
export function takeModes(machine: Machine, manager: Value): void {
  const { frame, memory } = machine;
  const mutes = (atom: Atom): boolean | undefined =>
    atom.kind === 'library'
      ? atom.origin && apiOf(atom.origin).mutes
      : atom.kind === 'object' && memory.muting.has(atom.node);
  if (manager.some(mutes)) frame.self = withMode(machine, frame.self, 'muted');
}

export function exited(machine: Machine, manager: Atom, node: Place, block: Place): void {
  if (manager.kind === 'object') callHook(machine, manager, 'exit', [UNKNOWN, UNKNOWN, UNKNOWN], node);
  else if (manager.kind === 'library' && apiOf(manager).isPool) leavePool(machine, node, block);
}

// Context managers.

import { itemsOf } from '../../analysis/domain/objects.js';
import { unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import type { ObjectValue, Place, Value } from '../../analysis/types.js';
import { enterLibrary } from '../libraries/values.js';
import { type Machine } from '../machine.js';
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

export const exited = (machine: Machine, manager: ObjectValue, node: Place): void =>
  void callHook(machine, manager, 'exit', [UNKNOWN, UNKNOWN, UNKNOWN], node);

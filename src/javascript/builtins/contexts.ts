import { LATER, NOTHING, UNDEFINED, union, UNKNOWN } from '../../analysis/domain/values.js';
import { ownTaints } from '../../analysis/operations/data.js';
import { accumulate, noteRead } from '../../analysis/state/heap.js';
import type { Cell, LibraryCall, Value } from '../../analysis/types.js';
import { memo } from '../../util/memo.js';
import type { Machine } from '../machine.js';
import type { BuiltinCall, Builtins } from './builtin.js';

const cellOf = ({ memory }: Machine, storage: LibraryCall): Cell =>
  memo(memory.contexts, storage, () => ({ value: NOTHING, mutable: true }));

function enter({ machine, callee, args: [store = UNDEFINED] }: BuiltinCall): Value {
  if (callee.origin) accumulate(machine, cellOf(machine, callee.origin), store);
  return UNDEFINED;
}

function run(call: BuiltinCall): Value {
  const [, work = UNKNOWN, ...args] = call.args;
  enter(call);
  return call.machine.call(work, UNDEFINED, args, { node: call.node, via: 'callback' });
}

function getStore({ machine, callee }: BuiltinCall): Value {
  const cell = callee.origin && cellOf(machine, callee.origin);
  if (cell) noteRead(machine, cell);
  return cell?.value.length ? union(ownTaints(machine, cell.value), LATER) : UNKNOWN;
}

const STORAGE = 'async_hooks.AsyncLocalStorage()';

/** Servers hand a request's clients to their tools through `AsyncLocalStorage`. */
export const CONTEXT_BUILTINS: Builtins = {
  [`${STORAGE}.run`]: run,
  [`${STORAGE}.enterWith`]: enter,
  [`${STORAGE}.getStore`]: getStore,
};

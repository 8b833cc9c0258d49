import {
  isFunction,
  merge,
  nextId,
  NOTHING,
  PRIMITIVE,
  UNDEFINED,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { newLibraryValue, recordLibraryCall } from '../../analysis/operations/libraries.js';
import { branch, type Frame } from '../../analysis/state/frame.js';
import { newArray, newRecord } from '../../analysis/state/heap.js';
import { forked } from '../../analysis/taint/sanitizers.js';
import type { Value } from '../../analysis/types.js';
import type { TS } from '../../project/typescript.js';
import { asNode } from '../../syntax/places.js';
import type { Machine } from '../machine.js';
import { elementsOf } from '../objects/iteration.js';
import { alike, native, type BuiltinCall, type Builtins } from './builtin.js';

/** `promise.then(…)`, `.catch(…)` or `.finally(…)`. */
export function continuation(
  machine: Machine,
  value: Value,
  name: string,
  args: readonly Value[],
  node: TS.Node,
): Value {
  const run = (callback: Value | undefined, given: Value): Value =>
    machine.call(callback ?? NOTHING, UNDEFINED, [given], { node, via: 'continuation' });
  const { frame } = machine;
  if (name === 'finally') {
    run(args[0], UNDEFINED);
    return value;
  }
  const [onValue, onError] = name === 'then' ? args : [undefined, args[0]];
  const result = onValue ? run(onValue, value) : NOTHING;
  const { guards } = frame;
  // The handler of an error establishes nothing for the code that follows.
  const recovered = onError ? branch(frame, [{ guards: forked(guards), run: () => run(onError, UNKNOWN) }]) : NOTHING;
  frame.guards = guards;
  return union(result.length > 0 ? result : onValue?.some(isFunction) ? UNKNOWN : value, recovered);
}

function newPromise({ machine, callee, args, node }: BuiltinCall): Value {
  const promise = recordLibraryCall(machine, callee, args, node);
  const id = nextId();
  let resolved = NOTHING;
  const settler = (name: 'resolve' | 'reject'): Value => {
    const method = newLibraryValue(machine, `Promise().${name}`, promise);
    return native([method], ([value = UNDEFINED], place) => {
      recordLibraryCall(machine, method, [], asNode(place));
      if (name === 'resolve') resolved = union(resolved, value);
      // Whatever settles this promise must run again for another.
      for (let frame: Frame | undefined = machine.frame; frame && frame.firstId > id; frame = frame.parent)
        frame.impure = true;
      return UNDEFINED;
    });
  };
  machine.call(args[0] ?? UNKNOWN, UNDEFINED, [settler('resolve'), settler('reject')], { node, via: 'inline' });
  return resolved.length > 0 ? resolved : UNKNOWN;
}

function combined(pick: (call: BuiltinCall, list: Value) => Value): (call: BuiltinCall) => Value {
  return (call) => {
    recordLibraryCall(call.machine, call.callee, call.args, call.node);
    return pick(call, call.args[0] ?? UNKNOWN);
  };
}

function settledList({ machine, node }: BuiltinCall, list: Value): Value {
  const outcomes = elementsOf(machine, list, node).map((value) =>
    newRecord(machine, node, { status: PRIMITIVE, value, reason: UNKNOWN }),
  );
  return [newArray(machine, node, outcomes)];
}

function promisify({ machine, args: [fn = UNKNOWN] }: BuiltinCall): Value {
  return unionOf(fn, (atom) => {
    if (atom.kind === 'library') return [{ ...atom, id: nextId(), promisified: true, members: undefined }];
    if (!isFunction(atom)) return [atom];
    return native([atom], (args, node) => {
      let resolved = NOTHING;
      const done = native(NOTHING, ([, value = UNDEFINED]) => (resolved = union(resolved, value)));
      machine.call([atom], UNDEFINED, [...args, done], { node, via: 'inline' });
      return union(resolved, UNKNOWN);
    });
  });
}

export const PROMISE_BUILTINS: Builtins = {
  Promise: newPromise,
  'Promise.resolve': ({ args }) => args[0] ?? UNDEFINED,
  'Promise.reject': () => UNKNOWN,
  'Promise.all': combined((_call, list) => list),
  'Promise.allSettled': combined(settledList),
  ...alike(
    'Promise.race Promise.any',
    combined(({ machine, node }, list) => merge(elementsOf(machine, list, node))),
  ),
  'util.promisify': promisify,
};

import { ts, type TS } from '../../project/typescript.js';
import { findInBody } from '../../syntax/nodes.js';
import { addTrap, setMember } from '../assignment.js';
import { newArray, newObject, peek } from '../heap.js';
import type { Machine } from '../machine.js';
import { onlyString } from '../text.js';
import type { Native, ObjectValue, Value } from '../types.js';
import { atomsOf, isFunction, merge, nextId, NOTHING, UNDEFINED, UNKNOWN } from '../values.js';
import type { BuiltinCall, Builtins } from './builtin.js';

/** A getter that runs once, as start-up code, when the property is first read. Compilers make exports this way. */
export function defineExport(
  machine: Machine,
  object: ObjectValue,
  name: string,
  getter: () => Value,
  node: TS.Node,
): void {
  const { tasks } = machine.memory;
  const read = (): Value => machine.call(getter(), [object], [], { node, via: 'import' });
  tasks.noteChangeOf(object);
  // Its result outlives the task that happens to read it first.
  object.properties.set(name, { value: [], lazy: () => machine.atStartup(() => tasks.within(tasks.add(), read)) });
}

function defineProperty({
  machine,
  args: [target = UNKNOWN, key = UNKNOWN, descriptor = UNKNOWN],
  node,
}: BuiltinCall): Value {
  const name = onlyString(key);
  const [getter, setter] = [peek(descriptor, 'get').filter(isFunction), peek(descriptor, 'set').filter(isFunction)];
  if (name === undefined || getter.length + setter.length === 0) {
    setMember(machine, target, name, peek(descriptor, 'value'), node);
    return target;
  }
  const doesWork = atomsOf(getter, 'function').some((fn) => findInBody(fn.node.body!, ts.isCallExpression));
  for (const object of atomsOf(target, 'object')) {
    if (getter.length > 0) defineExport(machine, object, name, () => getter, node);
    if (doesWork) addTrap(machine, object, `get ${name}`, getter);
    if (setter.length > 0) addTrap(machine, object, `set ${name}`, setter);
  }
  return target;
}

/** A proxy is its target and, beside that, whatever its traps do and give in a request. */
function proxy({ machine, args: [target = UNKNOWN, handler = UNKNOWN], node }: BuiltinCall): Value {
  const trapOf = (name: string, given: (args: readonly Value[], place: TS.Node) => Value[]): Native[] => {
    const trap = machine.member(handler, name, node).filter(isFunction);
    const run: Native['run'] = (args, place, via) =>
      machine.request ? machine.call(trap, handler, [target, ...given(args, place)], { node: place, via }) : NOTHING;
    return trap.length > 0 ? [{ kind: 'native', id: nextId(), target: trap, run }] : [];
  };
  const traps = new Map(['get', 'set'].map((name) => [name, trapOf(name, (args) => [...args, target])]));
  const applies = trapOf('apply', (args, place) => [UNDEFINED, [newArray(machine, place, args, true)]]);
  const hasTraps = [...traps.values()].some((trap) => trap.length > 0);
  // What it inherits keeps it from being taken for any other empty object.
  const stand = hasTraps ? [{ ...newObject(machine, 'plain', node), traps, inherits: handler }] : NOTHING;
  return merge([target, stand, applies]);
}

export const ACCESSOR_BUILTINS: Builtins = { 'Object.defineProperty': defineProperty, Proxy: proxy };

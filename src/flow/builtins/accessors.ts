import type { TS } from '../../project/typescript.js';
import { addTrap, setMember, setProperty } from '../assignment.js';
import { newArray, newObject, peek } from '../heap.js';
import { recordLibraryCall } from '../library-calls.js';
import type { Machine } from '../machine.js';
import { onlyString } from '../text.js';
import type { Atom, Native, ObjectValue, Value } from '../types.js';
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

function defineProperty({ machine, callee, args, node }: BuiltinCall): Value {
  const [target = UNKNOWN, key = UNKNOWN, descriptor = UNKNOWN] = args;
  const name = onlyString(key);
  const [getter, setter] = [peek(descriptor, 'get').filter(isFunction), peek(descriptor, 'set').filter(isFunction)];
  const isAccessor = getter.length + setter.length > 0;
  // A fix must know of every accessor, also of one that is not seen to run.
  if (isAccessor) recordLibraryCall(machine, callee, args, node);
  if (name === undefined || !isAccessor) {
    const value = peek(descriptor, 'value');
    // Defining is not assigning: it runs no setter and no trap.
    const hasTraps = (atom: Atom): atom is ObjectValue => atom.kind === 'object' && atom.traps !== undefined;
    if (name !== undefined)
      for (const object of target.filter(hasTraps)) setProperty(machine, object, name, value, target.length === 1);
    const others = target.filter((atom) => !hasTraps(atom));
    setMember(machine, others, name, value, node);
    return target;
  }
  for (const object of atomsOf(target, 'object')) {
    if (getter.length > 0) {
      defineExport(machine, object, name, () => getter, node);
      addTrap(machine, object, `get ${name}`, getter);
    }
    if (setter.length > 0) addTrap(machine, object, `set ${name}`, setter);
  }
  return target;
}

/** A proxy is its target and, beside that, whatever its traps do and give in a request. */
function proxy({ machine, callee, args: given, node }: BuiltinCall): Value {
  const [target = UNKNOWN, handler = UNKNOWN] = given;
  recordLibraryCall(machine, callee, given, node);
  const trapOf = (
    name: string,
    argumentsOf: (args: readonly Value[], place: TS.Node) => Value[],
    atStartup: Value = NOTHING,
  ): Native[] => {
    const trap = machine.member(handler, name, node).filter(isFunction);
    const run: Native['run'] = (args, place, via) =>
      machine.request
        ? machine.call(trap, handler, [target, ...argumentsOf(args, place)], { node: place, via })
        : machine.call(atStartup, UNDEFINED, args, { node: place, via });
    return trap.length > 0 ? [{ kind: 'native', id: nextId(), target: merge([trap, atStartup]), run }] : [];
  };
  const traps = new Map(['get', 'set'].map((name) => [name, trapOf(name, (args) => [...args, target])]));
  const hasTraps = [...traps.values()].some((trap) => trap.length > 0);
  const hidden = hasTraps ? NOTHING : target.filter((atom) => isFunction(atom) || atom.kind === 'library');
  const applies = trapOf('apply', (args, place) => [UNDEFINED, [newArray(machine, place, args, true)]], hidden);
  // What it inherits keeps it from being taken for any other empty object.
  const stand = { ...newObject(machine, 'plain', node), inherits: handler };
  if (hasTraps) return merge([[{ ...stand, traps, proxied: target }], target, applies]);
  if (applies.length === 0) return target;
  // A call goes to the trap alone, and all else to the target.
  return merge([[{ ...stand, fallback: hidden }], target.filter((atom) => !hidden.includes(atom)), applies]);
}

export const ACCESSOR_BUILTINS: Builtins = { 'Object.defineProperty': defineProperty, Proxy: proxy };

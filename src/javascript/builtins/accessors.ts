import { holdsCode } from '../../analysis/domain/code.js';
import { peek, settled } from '../../analysis/domain/objects.js';
import { onlyString } from '../../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  isFunction,
  LATER,
  merge,
  nextId,
  NOTHING,
  UNDEFINED,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { recordLibraryCall } from '../../analysis/operations/libraries.js';
import { newArray, newObject, newRecord, opened } from '../../analysis/state/heap.js';
import type { Atom, Native, ObjectValue, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { asNode, nodeOf } from '../../syntax/places.js';
import { callLibrary } from '../libraries/calls.js';
import type { Machine } from '../machine.js';
import { addTrap, setMember, setProperty } from '../objects/assignment.js';
import { keysOf } from '../objects/members.js';
import { writtenNamesOf, writtenOn } from '../objects/methods.js';
import { alike, type BuiltinCall, type Builtins } from './builtin.js';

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
  // Its result outlives the task that happens to read it first.
  opened(machine, object).properties.set(name, {
    value: [],
    lazy: () => machine.atStartup(() => tasks.within(tasks.add(), read)),
  });
}

/** The descriptor of a property, which takes its accessors along and runs none. */
function descriptorOf(machine: Machine, object: ObjectValue, name: string, node: TS.Node): Value {
  const written = writtenOn(object);
  const [method, setter] = [written?.get(name), written?.get(`set ${name}`)];
  const cell = object.properties.get(name);
  const trap = object.traps?.get(`get ${name}`);
  const held = trap ? NOTHING : cell ? settled(cell) : method ? [method] : NOTHING;
  const get = trap ?? held.filter((atom) => atom.kind === 'function' && ts.isGetAccessor(nodeOf(atom)));
  const set = object.traps?.get(`set ${name}`) ?? (setter ? [setter] : NOTHING);
  if (get.length + set.length === 0 && !holdsCode(held, 0)) return UNKNOWN;
  const parts = Object.entries(get.length + set.length > 0 ? { get, set } : { value: held });
  return newRecord(machine, node, Object.fromEntries(parts.filter(([, part]) => part.length > 0)), LATER);
}

/** A compiled module's re-export asks for descriptors too, and is followed better without them. */
const isDescribed = (atom: Atom): atom is ObjectValue =>
  atom.kind === 'object' && atom.shape === 'plain' && !atom.properties.has('__esModule');

function ownDescriptor({ machine, callee, args, node }: BuiltinCall): Value {
  const [source = UNKNOWN, key] = args;
  const name = onlyString(key);
  if (name === undefined || !source.every(isDescribed)) return callLibrary(machine, callee, args, node);
  return unionOf(source, (object) => descriptorOf(machine, object, name, node));
}

function ownDescriptors({ machine, callee, args, node }: BuiltinCall): Value {
  const [source = UNKNOWN] = args;
  if (!source.every(isDescribed)) return callLibrary(machine, callee, args, node);
  return unionOf(source, (object) => {
    const names = [...keysOf(object), ...writtenNamesOf(object)];
    return newRecord(
      machine,
      node,
      Object.fromEntries(names.map((it) => [it, descriptorOf(machine, object, it, node)])),
    );
  });
}

function defineProperties(call: BuiltinCall): Value {
  const { machine, node } = call;
  const [target = UNKNOWN, descriptors = UNKNOWN] = call.args;
  if (!descriptors.every(isDescribed)) return union(target, callLibrary(machine, call.callee, call.args, node));
  const [callee] = machine.library('Object.defineProperty');
  for (const name of descriptors.flatMap((object) => keysOf(object)))
    defineProperty({ ...call, callee, args: [target, constant(name), peek(descriptors, name)] });
  return target;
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
      for (const object of target.filter(hasTraps))
        setProperty(machine, object, name, value, { certain: target.length === 1 });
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
        ? machine.call(trap, handler, [target, ...argumentsOf(args, asNode(place))], { node: place, via })
        : machine.call(atStartup, UNDEFINED, args, { node: place, via });
    return trap.length > 0 ? [{ kind: 'native', id: nextId(), target: merge([trap, atStartup]), run }] : [];
  };
  const traps = new Map(['get', 'set'].map((name) => [name, trapOf(name, (args) => [...args, target])]));
  const hasTraps = [...traps.values()].some((trap) => trap.length > 0);
  const hidden = hasTraps ? NOTHING : target.filter((atom) => isFunction(atom) || atom.kind === 'library');
  const applies = trapOf(
    'apply',
    (args, place) => [UNDEFINED, [newArray(machine, place, args, { exact: true })]],
    hidden,
  );
  // What it inherits keeps it from being taken for any other empty object.
  const stand = { ...newObject(machine, 'plain', node), inherits: handler };
  if (hasTraps) return merge([[{ ...stand, traps, proxied: target }], target, applies]);
  if (applies.length === 0) return target;
  // A call goes to the trap alone, and all else to the target.
  return merge([[{ ...stand, fallback: hidden }], target.filter((atom) => !hidden.includes(atom)), applies]);
}

export const ACCESSOR_BUILTINS: Builtins = {
  'Object.defineProperty': defineProperty,
  'Object.defineProperties': defineProperties,
  ...alike('Object.getOwnPropertyDescriptor Reflect.getOwnPropertyDescriptor', ownDescriptor),
  'Object.getOwnPropertyDescriptors': ownDescriptors,
  Proxy: proxy,
};

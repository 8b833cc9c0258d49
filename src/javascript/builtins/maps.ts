import { holdsCode } from '../../analysis/domain/code.js';
import { settled } from '../../analysis/domain/objects.js';
import { HOLE } from '../../analysis/domain/text.js';
import {
  atomsOf,
  isInstance,
  isReference,
  isUnknown,
  LATER,
  merge,
  NOTHING,
  PRIMITIVE,
  UNDEFINED,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { recordEntry } from '../../analysis/events.js';
import { isSelector } from '../../analysis/operations/comparisons.js';
import { ownTaints } from '../../analysis/operations/data.js';
import { inLoop } from '../../analysis/operations/loops.js';
import { newArray, noteMutation } from '../../analysis/state/heap.js';
import type { ObjectValue, Value } from '../../analysis/types.js';
import { pairOf, pairsOfMap } from '../objects/iteration.js';
import { notePick, storedUnder, storeEntry } from '../objects/keyed.js';
import { lookUpSelector, namesOf } from '../objects/members.js';
import { alike, type MethodCall, type Methods } from './builtin.js';
import { hasKey } from './objects.js';

const mapsOf = ({ receiver }: MethodCall): ObjectValue[] => atomsOf(receiver, 'object');

/** The names under which a key is kept. An object that is the key has a name that no string could have. */
function slotsOf(key: Value): string[] | undefined {
  const [only] = key;
  return key.length === 1 && only && isReference(only) ? [`${HOLE}${only.id}`] : namesOf(key);
}

function get(call: MethodCall): Value {
  const { machine, args, node } = call;
  const [key = UNKNOWN] = args;
  const names = slotsOf(key);
  return unionOf(mapsOf(call), (map) => {
    if (isSelector(key)) return lookUpSelector(machine, map, node);
    const stored = storedUnder(machine, map, names);
    const cells = names ? names.map((name) => map.properties.get(name)) : [...map.properties.values()];
    const named = unionOf(cells, (cell) => (cell ? settled(cell) : NOTHING));
    notePick(machine, key, named.length > 0 ? named : stored);
    // A registry keeps what start-up put in it; a cache may have lost it.
    if (names && cells.every(Boolean) && (holdsCode(named) || named.some(isInstance)))
      return union(named, machine.request ? NOTHING : LATER);
    const found = ownTaints(machine, union(named, stored));
    return merge([found, UNDEFINED, map.properties.size === 0 && found.length === 0 ? UNKNOWN : LATER]);
  });
}

function set(call: MethodCall): Value {
  const { machine, receiver, args } = call;
  const [key = UNKNOWN, value = UNDEFINED] = args;
  for (const map of mapsOf(call)) {
    const names = slotsOf(key);
    if (!names) recordEntry(machine, call.node, [map], value);
    if (!names || (map.shared && machine.request)) {
      // An object that one request makes stands for those of all others, so it is no key of its own.
      // A variable that other code assigns may hold more keys than are known yet.
      const firstId = machine.request?.firstId ?? 0;
      const isFixed = !key.some((atom) => isUnknown(atom, 'later') || (isReference(atom) && atom.id > firstId));
      storeEntry(machine, map, isFixed ? names : undefined, value);
      continue;
    }
    const { properties } = noteMutation(machine, map);
    for (const name of names) properties.set(name, { value: union(properties.get(name)?.value ?? NOTHING, value) });
  }
  return receiver;
}

const pairs = (call: MethodCall): [Value, Value][] => mapsOf(call).flatMap((map) => pairsOfMap(call.machine, map));

const listing =
  (pick: (pair: [Value, Value], call: MethodCall) => Value) =>
  (call: MethodCall): Value => [
    newArray(
      call.machine,
      call.node,
      pairs(call).map((pair) => pick(pair, call)),
    ),
  ];

function forEach(call: MethodCall): Value {
  const { machine, receiver, args, node } = call;
  const known = pairs(call);
  inLoop(machine, node, receiver, () => {
    for (const [key, value] of known.length > 0 ? known : [[UNKNOWN, UNKNOWN] as const])
      machine.call(args[0] ?? NOTHING, UNDEFINED, [value, key], { node, via: 'inline' });
  });
  return UNDEFINED;
}

export const MAP_METHODS: Methods = {
  get,
  set,
  forEach,
  has: ({ machine, receiver, args, node }) => hasKey(machine, receiver, args[0] ?? UNKNOWN, node),
  keys: listing(([key]) => key),
  values: listing(([, value]) => value),
  ...alike(
    'entries Symbol.iterator',
    listing(([key, value], { machine, node }) => pairOf(machine, node, key, value)),
  ),
  ...alike('delete clear', ({ machine, receiver, node }: MethodCall) => {
    recordEntry(machine, node, receiver);
    return PRIMITIVE;
  }),
};

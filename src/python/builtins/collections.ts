// The methods of lists, sets and dictionaries.

import { sizeOf } from '../../analysis/domain/objects.js';
import {
  constant,
  isFunction,
  isUnknown,
  LATER,
  merge,
  NOTHING,
  NULL,
  PRIMITIVE,
  union,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { record } from '../../analysis/events.js';
import { growthOf } from '../../analysis/operations/growth.js';
import { contains } from '../../analysis/places.js';
import { addItem, alter, newArray, newRecord, noteMutation } from '../../analysis/state/heap.js';
import { withGuards } from '../../analysis/taint/taints.js';
import type { ObjectValue, Place, Unfollowed, Value } from '../../analysis/types.js';
import { runKey } from '../interpreter/callbacks.js';
import { subsetTest } from '../interpreter/conditions.js';
import {
  elementsOf,
  entriesOf,
  entryOf,
  itemAt,
  keysIn,
  noteRemoval,
  setItem,
  valuesIn,
} from '../interpreter/items.js';
import { difference, intersection, joinedLists, joinedTables } from '../interpreter/operators.js';
import { alike, type BuiltinCall, type Builtins, type Machine } from '../machine.js';

type CollectionCall = BuiltinCall & { self: ObjectValue };

/** Notes that a list has as many items as the loops around this place have turns. */
function noteGrowth(machine: Machine, list: ObjectValue, added: Value, node: Place): void {
  if (list.shared) return;
  let size = union(added, growthOf(machine, list.node, node));
  for (let { loop } = machine.frame; loop && !contains(loop.node, list.node); loop = loop.loop)
    size = union(
      size,
      sizeOf(loop.over).filter((it) => it.kind === 'input'),
    );
  if (size.length > 0) noteMutation(machine, list).sizedBy = union(list.sizedBy, size);
}

/** Whether it is or has a function that the running request has made. */
const holdsJob = (value: Value, firstId: number, depth = 0): boolean =>
  value.some((atom) => {
    if (atom.kind !== 'object') return isFunction(atom) && atom.id > firstId;
    const parts = [...atom.items, ...Array.from(atom.properties.values(), (cell) => cell.value)];
    return depth === 0 && parts.some((part) => holdsJob(part, firstId, 1));
  });

function add(machine: Machine, list: ObjectValue, item: Value, node: Place): void {
  // Whoever takes a job from a shared queue was analysed before the job was there.
  if (list.shared && machine.request && holdsJob(item, machine.request.firstId))
    record<Unfollowed>(machine, { kind: 'unfollowed', node, missing: undefined });
  addItem(machine, list, item);
  noteGrowth(machine, list, NOTHING, node);
}

export function extend(machine: Machine, list: ObjectValue, more: Value, node: Place): void {
  for (const element of elementsOf(machine, more, node)) addItem(machine, list, element);
  noteGrowth(machine, list, sizeOf(more), node);
}

function update({ machine, self, args, node }: CollectionCall): Value {
  if (self.shape !== 'plain') extend(machine, self, merge(args.positional), node);
  else {
    const added = joinedTables(
      machine,
      [[self], ...args.positional, newRecord(machine, node, Object.fromEntries(args.keywords), args.open)],
      node,
    );
    for (const [name, { value }] of added.properties)
      if (value !== self.properties.get(name)?.value) setItem(machine, [self], constant(name), value);
    if (added.others.value !== self.others.value) setItem(machine, [self], UNKNOWN, added.others.value);
    if (added.fallback.length > self.fallback.length)
      alter(machine, noteMutation(machine, self), 'fallback', union(self.fallback, added.fallback));
  }
  return NULL;
}

/** What `get` and `pop` give: the entry, and the default unless the entry is surely there. */
function lookUp({ machine, self, first, second = NULL, node }: CollectionCall): Value {
  if (self.shape !== 'plain') return union(itemAt(machine, [self], UNKNOWN, node), LATER);
  const isThere = self.exact && keysIn(first)?.every((name) => self.properties.has(name)) === true;
  return withGuards(union(entryOf(machine, self, first, node), isThere ? NOTHING : second), machine.frame.guards);
}

const listOf = (machine: Machine, node: Place, self: ObjectValue, items: readonly Value[]): Value => {
  const isWhole = self.others.value.length + self.fallback.length === 0;
  return [{ ...newArray(machine, node, items, { exact: isWhole && !self.shared }), sizedBy: self.sizedBy }];
};

const METHODS: Builtins<{ self: ObjectValue }> = {
  ...alike(
    'append add appendleft put put_nowait set',
    ({ machine, self, first, node }: CollectionCall) => (add(machine, self, first, node), NULL),
  ),
  insert: ({ machine, self, second = UNKNOWN, node }) => (add(machine, self, second, node), NULL),
  ...alike('extend update', update),
  get: lookUp,
  ...alike('pop popleft popitem get_nowait', (call: CollectionCall) => {
    const value = lookUp(call);
    noteRemoval(call.machine, [call.self]);
    return value;
  }),
  setdefault(call) {
    const { machine, self, first, second = NULL } = call;
    setItem(
      machine,
      [self],
      first,
      union(
        lookUp(call).filter((atom) => !isUnknown(atom, 'later')),
        second,
      ),
    );
    return lookUp(call);
  },
  keys: ({ machine, self, node }) => [joinedTables(machine, [[self]], node)],
  values: ({ machine, self, node }) => listOf(machine, node, self, valuesIn(machine, self, node)),
  items: ({ machine, self, node }) =>
    listOf(
      machine,
      node,
      self,
      entriesOf(machine, self, node).map((pair) => [newArray(machine, node, pair, { exact: true })]),
    ),
  ...alike('copy union', ({ machine, self, args, node }: CollectionCall) => [
    (self.shape === 'plain' ? joinedTables : joinedLists)(machine, [[self], ...args.positional], node),
  ]),
  ...alike('remove discard clear reverse', ({ machine, self }: CollectionCall) => (noteRemoval(machine, [self]), NULL)),
  sort: ({ machine, self, args, site }) => (runKey(machine, [self], args, site), noteRemoval(machine, [self]), NULL),
  difference: ({ machine, self, first, node }) => difference(machine, [self], first, node),
  intersection: ({ machine, self, first, node }) => intersection(machine, [self], first, node),
  issubset: ({ machine, self, first, node }) => subsetTest(machine, [self], first, node),
  issuperset: ({ machine, self, first, node }) => subsetTest(machine, first, [self], node),
  ...alike('index count isdisjoint', () => PRIMITIVE),
  ...alike('model_dump dict', ({ self }: CollectionCall) => [self]),
};

export const isCollectionMethod = (name: string): boolean => Object.hasOwn(METHODS, name);

export function collectionMethod(call: BuiltinCall, self: ObjectValue, name: string): Value {
  const own = self.properties.get(name)?.value;
  // A library's record, or a `SimpleNamespace`, may hold a function.
  if (own && !isCollectionMethod(name)) return call.machine.call(own, call.args, call.site);
  return isCollectionMethod(name) ? METHODS[name]!({ ...call, self }) : UNKNOWN;
}

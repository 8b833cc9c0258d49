import { noteUse } from '../../analysis/calls/insensitive.js';
import { exactList, sizeOf } from '../../analysis/domain/objects.js';
import { concat, onlyString } from '../../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  FALSE,
  LATER,
  merge,
  NOTHING,
  onlyConstant,
  PRIMITIVE,
  stringsOf,
  TRUE,
  UNDEFINED,
  union,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { recordWrite } from '../../analysis/events.js';
import { isSelector, noteToolNames, siftedBy } from '../../analysis/operations/comparisons.js';
import { unitsKept } from '../../analysis/operations/cuts.js';
import { someItems } from '../../analysis/operations/data.js';
import { growthOf } from '../../analysis/operations/growth.js';
import { addItem, alter, newArray, noteMutation } from '../../analysis/state/heap.js';
import { limitsOf } from '../../analysis/taint/counts.js';
import { equalityTest, opaqueTest, parentTest } from '../../analysis/taint/guards.js';
import { withOtherScheme } from '../../analysis/taint/schemes.js';
import { withStatementKind } from '../../analysis/taint/statements.js';
import { hasTag, isGrown, tagged, taintsIn } from '../../analysis/taint/taints.js';
import type { OwnObject, Taint, Value } from '../../analysis/types.js';
import { callsMethod } from '../../syntax/expressions.js';
import { storageOf } from '../language/terms.js';
import { elementsOf } from '../objects/iteration.js';
import { alike, type MethodCall, type Methods } from './builtin.js';
import { noteConsumer, runQueued } from './queues.js';

/** A new list that is as long as the receiver, or shorter. */
export function derived({ machine, receiver, node }: MethodCall, items: readonly Value[]): OwnObject {
  const list = newArray(machine, node, items);
  list.sizedBy = sizeOf(receiver);
  list.capped = receiver.some((atom) => atom.kind === 'object' && atom.capped);
  return list;
}

export const withoutItems = (value: Value): Value =>
  value.filter((atom) => atom.kind !== 'size' || !hasTag(atom, 'item'));

export function flattened({ machine, node }: MethodCall, values: readonly Value[]): Value[] {
  return values.flatMap((value) => {
    const lists = value.filter((atom) => atom.kind === 'object' && atom.shape === 'array');
    const rest = value.filter((atom) => !lists.includes(atom));
    return [...elementsOf(machine, lists, node), ...(rest.length > 0 ? [rest] : [])];
  });
}

/** The length of what a library made from an argument, such as a report that quotes it, is not that argument's. */
const isDocumentLength = (data: Taint): boolean => hasTag(data, 'length') && hasTag(data, 'converted');

function add({ machine, receiver, name, args, node }: MethodCall): Value {
  const { loop } = machine.frame;
  const storage = callsMethod(node, 'push') && storageOf(node.expression.expression);
  if (storage) recordWrite(machine, node, storage, receiver);
  noteUse(machine, receiver);
  for (const list of atomsOf(receiver, 'object')) {
    for (const item of name === 'splice' ? args.slice(2) : args) {
      addItem(machine, list, item);
      runQueued(machine, list, item, node);
    }
    if (!loop || list.shared || list.node.pos > loop.node.pos) continue;
    noteMutation(machine, list).sizedBy = merge([
      list.sizedBy,
      sizeOf(loop.over).filter((atom) => !isGrown(atom)),
      list.sizedBy.some(isGrown) ? NOTHING : growthOf(machine, list.node, node),
      taintsIn(merge(limitsOf(loop))).filter((data) => data.kind === 'input' && !isDocumentLength(data)),
    ]);
  }
  return name === 'add' || name === 'fill' ? receiver : PRIMITIVE;
}

function slice(call: MethodCall): Value {
  const { machine, receiver, args, node } = call;
  const exact = exactList(receiver);
  const bounds = args.map((argument) => onlyConstant(argument)?.value);
  if (exact && bounds.every((bound) => typeof bound === 'number'))
    return [newArray(machine, node, exact.items.slice(...bounds), { exact: true })];
  const elements = elementsOf(machine, receiver, node);
  if (unitsKept(args) === Infinity) return [derived(call, elements)];
  const list = derived(call, elements.map(someItems));
  list.capped = true;
  list.sizedBy = taintsIn(args[1] ?? NOTHING).flatMap((data) =>
    data.kind === 'input' && !hasTag(data, 'length') ? tagged(data, 'ceiling') : [],
  );
  return [list];
}

function join({ machine, receiver, args: [separator = constant(',')], node }: MethodCall): Value {
  const isCapped = receiver.some((atom) => atom.kind === 'object' && atom.capped);
  const elements = elementsOf(machine, receiver, node).map((element) => (isCapped ? someItems(element) : element));
  const parts = exactList(receiver) ? elements : [...elements, union(PRIMITIVE, sizeOf(receiver).filter(isGrown))];
  return concat(parts.flatMap((part, index) => (index === 0 ? [part] : [separator, part])));
}

function includes({ machine, receiver, args: [sought = UNKNOWN], name, node }: MethodCall): Value {
  const elements = elementsOf(machine, receiver, node);
  if (isSelector(sought)) {
    noteToolNames(machine, elements.flatMap(stringsOf), node, { decisive: false });
    return PRIMITIVE;
  }
  const text = onlyString(sought);
  if (text === '..' && taintsIn(merge(elements)).length > 0) return parentTest(merge(elements));
  const isFixed =
    receiver.every((atom) => atom.kind === 'object' && atom.exact) &&
    elements.length > 0 &&
    elements.every(onlyConstant);
  if (text !== undefined && isFixed && receiver.length === 1 && name !== 'indexOf')
    return elements.some((element) => onlyString(element) === text) ? TRUE : FALSE;
  const subjects = taintsIn(sought).map((data) => data.subject);
  // A set of what has been seen so far allows nothing.
  const isSeen =
    taintsIn(merge(elements)).length > 0 ||
    (elements.length === 0 && receiver.every((atom) => atom.kind === 'object' && !atom.shared));
  if (subjects.length === 0 || isSeen) return opaqueTest(sought);
  const texts = elements.flatMap(stringsOf);
  const outcome = withStatementKind(equalityTest(sought, siftedBy(machine, texts)), sought, texts);
  return withOtherScheme(outcome, sought, texts, machine.frame.guards);
}

/** After this, nothing is known of which element stands where. */
function disorder({ machine, receiver }: MethodCall): Value {
  for (const list of atomsOf(receiver, 'object')) {
    if (list.exact) machine.memory.tasks.noteChangeOf(list);
    alter(machine, list, 'exact', false);
  }
  return PRIMITIVE;
}

function one(call: MethodCall): Value {
  const { machine, receiver, node } = call;
  disorder(call);
  if (call.name !== 'at') noteConsumer(machine, receiver);
  const elements = withoutItems(merge(elementsOf(machine, receiver, node)));
  return union(elements, elements.length > 0 ? LATER : UNKNOWN);
}

export const copy = (call: MethodCall): Value => [derived(call, elementsOf(call.machine, call.receiver, call.node))];

/** The methods of arrays and sets that take no callback. */
export const LIST_METHODS: Methods = {
  ...alike('push unshift add fill', add),
  ...alike('pop shift at', one),
  ...alike('includes indexOf has', includes),
  ...alike('reverse toReversed values Symbol.iterator Symbol.asyncIterator', copy),
  ...alike('delete clear', disorder),
  slice,
  join,
  splice: (call) => (
    add(call),
    noteConsumer(call.machine, call.receiver),
    slice({ ...call, args: [constant(0), call.args[1] ?? UNDEFINED] })
  ),
  flat: (call) => [derived(call, flattened(call, elementsOf(call.machine, call.receiver, call.node)))],
  concat: (call) => [
    derived(call, [...elementsOf(call.machine, call.receiver, call.node), ...flattened(call, call.args)]),
  ],
  keys: (call) =>
    call.receiver.some((atom) => atom.kind === 'object' && atom.shape === 'set')
      ? copy(call)
      : [derived(call, [PRIMITIVE])],
  entries: (call) => [
    derived(
      call,
      elementsOf(call.machine, call.receiver, call.node).map((element) => [
        newArray(call.machine, call.node, [PRIMITIVE, element], { exact: true }),
      ]),
    ),
  ],
  next: ({ machine, receiver, node }) => [
    {
      ...newArray(machine, node, []),
      shape: 'plain',
      fallback: UNKNOWN,
      properties: new Map([['value', { value: union(merge(elementsOf(machine, receiver, node)), LATER) }]]),
    },
  ],
};

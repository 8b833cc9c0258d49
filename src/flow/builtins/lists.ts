import type { TS } from '../../project/typescript.js';
import { noteUse } from '../blind.js';
import { both, either, NO_CHECKS, Verdict, type Checks } from '../checks.js';
import { booleanOf, isSelector, offerNames } from '../comparisons.js';
import { cleared, dataIn, hasTag, mapData, withChecks } from '../data.js';
import { Fork } from '../frame.js';
import { equalityTest, opaqueTest, parentTest, truthOf, type Truth } from '../guards.js';
import { addItem, newArray, noteMutation, peek } from '../heap.js';
import { elementsOf, exactList, inLoop, isFilled, keepsCount, sizeOf, someItems, turnsOf } from '../iteration.js';
import { functionsIn } from '../library-calls.js';
import type { Machine } from '../machine.js';
import { literalName, perObject } from '../syntax.js';
import { concat, onlyString } from '../text.js';
import {
  atomsOf,
  constant,
  FALSE,
  isReference,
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
  type ObjectValue,
  type Value,
} from '../values.js';
import { alike, type MethodCall, type Methods } from './builtin.js';
import { isLine, unitsKept } from './strings.js';

/** A new list that is as long as the receiver, or shorter. */
function derived({ machine, receiver, node }: MethodCall, items: readonly Value[]): ObjectValue {
  const list = newArray(machine, node, items);
  list.sizedBy = sizeOf(receiver);
  list.capped = receiver.some((atom) => atom.kind === 'object' && atom.capped);
  return list;
}

/** Calls the callback for each element, until `isDone` says so. */
function visit(
  call: MethodCall,
  isDone: (result: Value) => boolean = () => false,
): { element: Value; result: Value }[] {
  const { machine, receiver, args, node } = call;
  const [callback = NOTHING] = args;
  const stops = call.name === 'forEach' && atomsOf(callback, 'function').some((fn) => keepsCount(fn.node));
  return inLoop(machine, node, receiver, () => {
    const visited = [];
    const skip = new Fork(machine.frame);
    if (!isFilled(receiver)) skip.save();
    skip.restart();
    for (const element of turnsOf(machine, receiver, node)) {
      const given = callback.some(isReference)
        ? [stops ? someItems(element) : element, PRIMITIVE, receiver]
        : [element];
      const result = machine.call(callback, args[1] ?? UNDEFINED, given.slice(0, arityOf(callback)), {
        node,
        via: 'inline',
      });
      visited.push({ element, result: result.length > 0 ? result : UNKNOWN });
      if (isDone(result)) break;
    }
    skip.join();
    return visited;
  });
}

/** Arguments that a callback does not name would only keep its calls apart. */
function arityOf(callback: Value): number {
  return Math.max(
    1,
    ...atomsOf(callback, 'function').map(({ node }) =>
      node.parameters.some((one) => one.dotDotDotToken) ? 3 : node.parameters.length,
    ),
  );
}

const isSurelyTrue = (result: Value): boolean => result.length > 0 && !truthOf(result).whenFalse;

function matching(call: MethodCall, first: boolean): { elements: Value[]; truth: Truth } {
  const elements: Value[] = [];
  let whenTrue: Checks | undefined;
  let whenFalse: Checks | undefined = NO_CHECKS;
  for (const { element, result } of visit(call, first ? isSurelyTrue : undefined)) {
    const truth = truthOf(result);
    if (truth.whenTrue) {
      elements.push(withChecks(element, truth.whenTrue));
      whenTrue = whenTrue ? either(whenTrue, truth.whenTrue) : truth.whenTrue;
    }
    whenFalse = whenFalse && truth.whenFalse && both(whenFalse, truth.whenFalse);
  }
  // A list that requests fill may hold anything by then, or nothing.
  const isSettled = call.receiver.every(
    (atom) =>
      atom.kind === 'object' && atom.items.length > 0 && atom.others.value.length === 0 && (atom.exact || atom.shared),
  );
  return {
    elements,
    truth: isSettled ? { whenTrue, whenFalse } : { whenTrue: whenTrue ?? NO_CHECKS, whenFalse: whenFalse ?? NO_CHECKS },
  };
}

const withoutItems = (value: Value): Value => value.filter((atom) => atom.kind !== 'bulk' || !hasTag(atom, 'item'));

/** For `tools.find((tool) => tool.name === name)` with a known name, the list without the tools that are named otherwise. */
function narrowed({ machine, receiver, args: [callback = NOTHING], node }: MethodCall): Value {
  const name = machine.request?.name;
  const [fn] = atomsOf(callback, 'function');
  const property = fn && comparedProperty(fn.node);
  if (name === undefined || !fn || !property || receiver.some((atom) => atom.kind !== 'object')) return receiver;
  if (onlyString(machine.frame.within(fn.scope, () => machine.evaluate(property.other))) !== name) return receiver;
  const mayMatch = (element: Value): boolean => (onlyString(peek(element, property.name)) ?? name) === name;
  const matches = elementsOf(machine, receiver, node).filter(mayMatch);
  return matches.length > 0 ? [newArray(machine, node, matches, true)] : receiver;
}

/** The two sides of `(item) => item.name === other`, where `other` is a plain name or a chain of them. */
const comparedProperty = perObject((fn: TS.FunctionLikeDeclaration) => {
  const [, parameter, name] = /^(\w+)\.(\w+) ===? [\w.]+$/.exec(fn.body?.getText() ?? '') ?? [];
  const isOwn = name !== undefined && literalName(fn.parameters[0]?.name) === parameter;
  return isOwn ? { name, other: (fn.body as TS.BinaryExpression).right } : undefined;
});

function find(call: MethodCall): Value {
  const { elements, truth } = matching({ ...call, receiver: narrowed(call) }, true);
  const found = withoutItems(merge(elements));
  if (
    truth.whenTrue?.subjects.size &&
    found.every(
      (atom) => atom.kind === 'constant' || atom.kind === 'unknown' || (atom.kind === 'text' && atom.data.length === 0),
    )
  )
    return booleanOf(truth);
  return merge([
    found,
    truth.whenFalse ? UNDEFINED : NOTHING,
    truth.whenTrue && found.length === 0 ? UNKNOWN : NOTHING,
  ]);
}

function every(call: MethodCall): Value {
  const truths = visit(call).map(({ result }) => truthOf(result));
  const whenTrue = truths.reduce((all, truth) => both(all, truth.whenTrue ?? NO_CHECKS), NO_CHECKS);
  return booleanOf({ whenTrue, whenFalse: truths.find((truth) => truth.whenFalse)?.whenFalse ?? NO_CHECKS });
}

function filter(call: MethodCall): Value {
  const keepsAll = (call.args[0] ?? NOTHING).every((atom) => atom.kind === 'library');
  // The lines that match a search are no longer the text.
  const picked = (element: Value): Value =>
    keepsAll
      ? element
      : mapData(element, (data) => (isLine(data) ? cleared(data, { verdicts: Verdict.short, limit: 0 }) : data));
  return [derived(call, matching(call, false).elements.map(picked))];
}

function flattened({ machine, node }: MethodCall, values: readonly Value[]): Value[] {
  return values.flatMap((value) => {
    const lists = value.filter((atom) => atom.kind === 'object' && atom.shape === 'array');
    const rest = value.filter((atom) => !lists.includes(atom));
    return [...elementsOf(machine, lists, node), ...(rest.length > 0 ? [rest] : [])];
  });
}

function reduce({ machine, receiver, args: [callback = NOTHING, initial], node }: MethodCall): Value {
  return inLoop(machine, node, receiver, () => {
    const turns = turnsOf(machine, receiver, node);
    const isUnrolled = turns.length > 1 || exactList(receiver) !== undefined;
    let total = initial ?? turns[0] ?? UNKNOWN;
    for (const element of turns) {
      const next = machine.call(callback, UNDEFINED, [isUnrolled ? total : union(total, LATER), element, PRIMITIVE], {
        node,
        via: 'inline',
      });
      total = isUnrolled && next.length > 0 ? next : merge([total, next, LATER]);
    }
    return total;
  });
}

/** Work that a request puts in a long-lived queue is its own, whoever drains the queue. */
function runQueued(machine: Machine, list: ObjectValue, item: Value, node: MethodCall['node']): void {
  const { request } = machine;
  if (!request || !list.shared) return;
  const jobs = atomsOf(functionsIn(item, 1), 'function').filter((job) => job.id > request.firstId);
  machine.call(jobs, UNKNOWN, [UNKNOWN, UNKNOWN], { node, via: 'callback' });
}

function add({ machine, receiver, name, args, node }: MethodCall): Value {
  const { loop } = machine.frame;
  noteUse(machine, receiver);
  for (const list of atomsOf(receiver, 'object')) {
    for (const item of name === 'splice' ? args.slice(2) : args) {
      runQueued(machine, list, item, node);
      addItem(machine, list, item);
    }
    if (!loop || list.shared || list.node.pos > loop.node.pos) continue;
    noteMutation(machine, list);
    list.sizedBy = merge([
      list.sizedBy,
      sizeOf(loop.over),
      dataIn(merge(loop.operands)).filter((data) => data.kind === 'input'),
    ]);
  }
  return name === 'add' || name === 'fill' ? receiver : PRIMITIVE;
}

function slice(call: MethodCall): Value {
  const { machine, receiver, args, node } = call;
  const exact = exactList(receiver);
  const bounds = args.map((argument) => onlyConstant(argument)?.value);
  if (exact && bounds.every((bound) => typeof bound === 'number'))
    return [newArray(machine, node, exact.items.slice(...bounds), true)];
  const elements = elementsOf(machine, receiver, node);
  if (unitsKept(args) === Infinity) return [derived(call, elements)];
  const list = derived(call, elements.map(someItems));
  list.capped = true;
  list.sizedBy = dataIn(args[1] ?? NOTHING).filter((data) => data.kind === 'input' && !hasTag(data, 'length'));
  return [list];
}

function join({ machine, receiver, args: [separator = constant(',')], node }: MethodCall): Value {
  const isCapped = receiver.some((atom) => atom.kind === 'object' && atom.capped);
  const elements = elementsOf(machine, receiver, node).map((element) => (isCapped ? someItems(element) : element));
  const parts = exactList(receiver) ? elements : [...elements, PRIMITIVE];
  return concat(parts.flatMap((part, index) => (index === 0 ? [part] : [separator, part])));
}

function includes({ machine, receiver, args: [sought = UNKNOWN], name, node }: MethodCall): Value {
  const elements = elementsOf(machine, receiver, node);
  if (isSelector(sought)) {
    offerNames(machine, elements.flatMap(stringsOf), node, false);
    return PRIMITIVE;
  }
  const text = onlyString(sought);
  if (text === '..' && dataIn(merge(elements)).length > 0) return parentTest(merge(elements));
  const isFixed =
    receiver.every((atom) => atom.kind === 'object' && atom.exact) &&
    elements.length > 0 &&
    elements.every(onlyConstant);
  if (text !== undefined && isFixed && receiver.length === 1 && name !== 'indexOf')
    return elements.some((element) => onlyString(element) === text) ? TRUE : FALSE;
  const subjects = dataIn(sought).map((data) => data.subject);
  // A set of what has been seen so far allows nothing.
  const isSeen =
    dataIn(merge(elements)).length > 0 ||
    (elements.length === 0 && receiver.every((atom) => atom.kind === 'object' && !atom.shared));
  return subjects.length > 0 && !isSeen ? equalityTest(sought) : opaqueTest(sought);
}

function one({ machine, receiver, node }: MethodCall): Value {
  for (const list of atomsOf(receiver, 'object')) list.exact = false;
  const elements = withoutItems(merge(elementsOf(machine, receiver, node)));
  return union(elements, elements.length > 0 ? LATER : UNKNOWN);
}

const copy = (call: MethodCall): Value => [derived(call, elementsOf(call.machine, call.receiver, call.node))];

function sort(call: MethodCall): Value {
  const { machine, receiver, args, node } = call;
  const element = merge(elementsOf(machine, receiver, node));
  if (args[0])
    inLoop(machine, node, receiver, () =>
      machine.call(args[0]!, UNDEFINED, [union(element, UNKNOWN), union(element, UNKNOWN)], { node, via: 'inline' }),
    );
  return copy(call);
}

/** Methods that take a callback, which make any receiver a list. */
export const VISITING_METHODS: Methods = {
  forEach: (call) => (visit(call), UNDEFINED),
  map: (call) => [
    derived(
      call,
      visit(call).map(({ result }) => result),
    ),
  ],
  flatMap: (call) => [
    derived(
      call,
      flattened(
        call,
        visit(call).map(({ result }) => result),
      ),
    ),
  ],
  filter,
  every,
  some: (call) => booleanOf(matching(call, true).truth),
  ...alike('find findLast', find),
  ...alike('findIndex findLastIndex', (call: MethodCall) => (visit(call), PRIMITIVE)),
  ...alike('reduce reduceRight', reduce),
  ...alike('sort toSorted', sort),
};

/** The other methods of arrays and sets. */
export const LIST_METHODS: Methods = {
  ...alike('push unshift add fill', add),
  ...alike('pop shift at', one),
  ...alike('includes indexOf has', includes),
  ...alike('reverse toReversed values', copy),
  ...alike('delete clear', ({ receiver }: MethodCall) => {
    for (const list of atomsOf(receiver, 'object')) list.exact = false;
    return PRIMITIVE;
  }),
  slice,
  join,
  splice: (call) => (add(call), slice({ ...call, args: [constant(0), call.args[1] ?? UNDEFINED] })),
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
        newArray(call.machine, call.node, [PRIMITIVE, element], true),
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

import { exactList, peekPath } from '../../analysis/domain/objects.js';
import { onlyString } from '../../analysis/domain/text.js';
import {
  atomsOf,
  definedPart,
  isReference,
  LATER,
  merge,
  NOTHING,
  PRIMITIVE,
  stringsOf,
  UNDEFINED,
  union,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { booleanOf, isSelector, noteToolNames } from '../../analysis/operations/comparisons.js';
import { itemsTaken } from '../../analysis/operations/data.js';
import { inLoop, isFilled } from '../../analysis/operations/loops.js';
import { Fork } from '../../analysis/state/frame.js';
import { newArray } from '../../analysis/state/heap.js';
import { truthOf, type Truth } from '../../analysis/taint/guards.js';
import { both, either, NO_GUARDS, Sanitizer, type Guards } from '../../analysis/taint/sanitizers.js';
import { mapTaints, sanitized, withGuards } from '../../analysis/taint/taints.js';
import type { Atom, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { findInBody, isAsync, literalName } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { perObject } from '../../util/memo.js';
import { withdraw } from '../libraries/input-options.js';
import { elementsOf, iterationsOf, keepsCount } from '../objects/iteration.js';
import { alike, type MethodCall, type Methods } from './builtin.js';
import { copy, derived, flattened, withoutItems } from './lists.js';
import { isLine } from './strings.js';

/** Calls the callback for each element, until `isDone` says so. */
function visit(
  call: MethodCall,
  isDone: (result: Value) => boolean = () => false,
): { element: Value; result: Value }[] {
  const { machine, receiver, args, node } = call;
  const [callback = NOTHING] = args;
  const arity = arityOf(callback);
  // `some`, `every`, `filter` and `find` wait for no answer.
  const testsPromises = !/map$/i.test(call.name) && atomsOf(callback, 'function').some((fn) => isAsync(nodeOf(fn)));
  const stops = (): boolean =>
    call.name === 'forEach' && atomsOf(callback, 'function').some((fn) => keepsCount(nodeOf(fn)));
  return inLoop(machine, node, receiver, () => {
    const visited = [];
    const skip = new Fork(machine.frame);
    if (!isFilled(receiver)) skip.save();
    skip.restart();
    for (const element of iterationsOf(machine, receiver, node)) {
      const given = callback.some(isReference) ? [itemsTaken(element, stops), PRIMITIVE, receiver] : [element];
      const result = machine.call(callback, args[1] ?? UNDEFINED, given.slice(0, arity), {
        node,
        via: 'inline',
      });
      visited.push({ element, result: result.length > 0 && !testsPromises ? result : UNKNOWN });
      if (!testsPromises && isDone(result)) break;
    }
    skip.join();
    return visited;
  });
}

/** Arguments that a callback does not name would only keep its calls apart. */
function arityOf(callback: Value): number {
  return callback.reduce((most, atom) => {
    const parameters = atom.kind === 'function' ? nodeOf(atom).parameters : [];
    return Math.max(most, parameters.at(-1)?.dotDotDotToken ? 3 : parameters.length);
  }, 1);
}

const isSurelyTrue = (result: Value): boolean => result.length > 0 && !truthOf(result).whenFalse;

function matching(call: MethodCall, { first }: { first: boolean }): { elements: Value[]; truth: Truth } {
  const elements: Value[] = [];
  let whenTrue: Guards | undefined;
  let whenFalse: Guards | undefined = NO_GUARDS;
  for (const { element, result } of visit(call, first ? isSurelyTrue : undefined)) {
    const truth = truthOf(result);
    if (truth.whenTrue) {
      elements.push(withGuards(element, truth.whenTrue));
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
    truth: isSettled ? { whenTrue, whenFalse } : { whenTrue: whenTrue ?? NO_GUARDS, whenFalse: whenFalse ?? NO_GUARDS },
  };
}

/** For `tools.find((tool) => tool.name === name)` in a dispatcher, the list without the tools that are named otherwise. */
function narrowed({ machine, receiver, args: [callback = NOTHING], node }: MethodCall): Value {
  const [fn] = atomsOf(callback, 'function');
  const property = fn && comparedProperty(nodeOf(fn));
  if (!machine.request || !fn || !property || !receiver.some(isReference)) return receiver;
  const { name } = machine.request;
  const sought = machine.frame.within(fn.scope, () => machine.evaluate(property.other));
  if (name === undefined ? !isSelector(sought) : onlyString(sought) !== name) return receiver;
  const mayMatch = (atom: Atom): boolean => {
    const [own, ...others] = definedPart(peekPath([atom], property.path));
    if (own?.kind !== 'constant' || others.length > 0) return own !== undefined;
    if (name === undefined) noteToolNames(machine, stringsOf([own]), own.node ?? node, { decisive: true });
    return own.value === name;
  };
  const matches = [...new Set(elementsOf(machine, receiver, node).flat())].filter(mayMatch);
  return [
    newArray(
      machine,
      node,
      matches.map((atom) => [atom]),
      { exact: true },
    ),
  ];
}

/** The two sides of `(item) => item.name === other`, where `other` is a plain name or a chain of them. */
const comparedProperty = perObject((fn: TS.FunctionLikeDeclaration) => {
  const [, parameter, path] = /^(\w+)\.([\w.]+) ===? [\w.]+$/.exec(fn.body?.getText() ?? '') ?? [];
  const isOwn = path !== undefined && literalName(fn.parameters[0]?.name) === parameter;
  return isOwn ? { path, other: (fn.body as TS.BinaryExpression).right } : undefined;
});

function find(call: MethodCall): Value {
  const { elements, truth } = matching({ ...call, receiver: narrowed(call) }, { first: true });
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
  const whenTrue = truths.reduce((all, truth) => both(all, truth.whenTrue ?? NO_GUARDS), NO_GUARDS);
  return booleanOf({ whenTrue, whenFalse: truths.find((truth) => truth.whenFalse)?.whenFalse ?? NO_GUARDS });
}

/** Whether it is `([key]) => …`, and looks at the key. */
const testsKey = perObject(({ parameters: [entry], body }: TS.FunctionLikeDeclaration): boolean => {
  const first = entry && ts.isArrayBindingPattern(entry.name) ? entry.name.elements[0] : undefined;
  const key = first && ts.isBindingElement(first) ? literalName(first.name) : undefined;
  return !!key && !!body && findInBody(body, (node) => ts.isIdentifier(node) && node.text === key) !== undefined;
});

/** A copy of some of the input's entries is not known to have any one option. */
function noteEntries({ machine, args: [callback] }: MethodCall, elements: readonly Value[]): void {
  const fn = callback?.[0];
  if (fn?.kind !== 'function' || !testsKey(nodeOf(fn))) return;
  for (const { parent } of atomsOf(
    elements.flatMap((pair) => exactList(pair)?.items[0] ?? []),
    'input',
  ))
    if (parent) withdraw(machine, parent, '*', { isCopy: true });
}

function filter(call: MethodCall): Value {
  const keepsAll = (call.args[0] ?? NOTHING).every((atom) => atom.kind === 'library');
  // The lines that match a search are no longer the text.
  const picked = (element: Value): Value =>
    keepsAll
      ? element
      : mapTaints(element, (data) =>
          isLine(data) ? sanitized(data, { sanitizers: Sanitizer.short, limit: 0 }) : data,
        );
  const { elements } = matching(call, { first: false });
  noteEntries(call, elements);
  return [derived(call, elements.map(picked))];
}

function reduce({ machine, receiver, args: [callback = NOTHING, initial], node }: MethodCall): Value {
  return inLoop(machine, node, receiver, () => {
    const iterations = iterationsOf(machine, receiver, node);
    const isUnrolled = iterations.length > 1 || exactList(receiver) !== undefined;
    let total = initial ?? iterations[0] ?? UNKNOWN;
    for (const element of iterations) {
      const next = machine.call(callback, UNDEFINED, [isUnrolled ? total : union(total, LATER), element, PRIMITIVE], {
        node,
        via: 'inline',
      });
      total = isUnrolled && next.length > 0 ? next : merge([total, next, LATER]);
    }
    return total;
  });
}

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
  some: (call) => booleanOf(matching(call, { first: true }).truth),
  ...alike('find findLast', find),
  ...alike('findIndex findLastIndex', (call: MethodCall) => (visit(call), PRIMITIVE)),
  ...alike('reduce reduceRight', reduce),
  ...alike('sort toSorted', sort),
};

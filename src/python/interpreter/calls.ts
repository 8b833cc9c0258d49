import {
  isFunction,
  isInstance,
  isNullish,
  LATER,
  mayBeUnknown,
  NOTHING,
  onlyConstant,
  PRIMITIVE,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { eachOf } from '../../analysis/operations/branches.js';
import type { Atom, Value } from '../../analysis/types.js';
import { collectionMethod } from '../builtins/collections.js';
import { dataMethod, isPathMethod } from '../builtins/data.js';
import { builtinOf } from '../builtins/functions.js';
import { PYTHON } from '../language/index.js';
import { callLibrary } from '../libraries/calls.js';
import { apiOf, builtinCall, type Arguments, type Machine, type Made, type Site } from '../machine.js';
import { is, type Of } from '../syntax/nodes.js';
import { argumentsOf } from './arguments.js';
import { callUnknown, runKey } from './callbacks.js';
import { callSuper, instantiate } from './classes.js';
import { callClosure } from './functions.js';
import { classCellOf } from './lineage.js';
import { isCollection } from './objects.js';

const isCallee = (atom: Atom): boolean =>
  isFunction(atom) ||
  atom.kind === 'library' ||
  (atom.kind === 'object' && (atom.shape === 'class' || isInstance(atom)));

/** `str.strip(text)` is `text.strip()`. */
const STRING = 'builtins.str.';

export function call(machine: Machine, callee: Value, args: Arguments, site: Site): Value {
  const { overloads } = machine.memory;
  const targets = callee.filter(isCallee);
  if (overloads.size > 0) targets.push(...unionOf(callee, (atom) => overloads.get(atom) ?? NOTHING));
  if (targets.length === 0) return callee.every(isNullish) ? UNKNOWN : callUnknown(machine, callee, args, site);
  return eachOf(machine, targets, (atom) => {
    if (atom.kind === 'function') return callClosure(machine, atom, args, site);
    if (atom.kind === 'native') return (atom as Made).apply(args, site);
    if (atom.kind === 'library') {
      const [receiver, ...positional] = atom.path.startsWith(STRING) ? args.positional : [];
      if (receiver) return callMethod(machine, receiver, atom.path.slice(STRING.length), { ...args, positional }, site);
      const builtin = builtinOf(atom.path);
      if (!builtin) return callLibrary(machine, atom, args, site);
      runKey(machine, args.positional[0], args, site);
      return builtin(builtinCall(machine, args, site));
    }
    if (atom.kind !== 'object') return NOTHING;
    if (atom.shape === 'class') return instantiate(machine, atom, args, site);
    return classCellOf(atom.inherits, '__call__')
      ? call(machine, machine.attribute([atom], '__call__', site.node), args, site)
      : call(machine, atom.fallback.length > 0 ? atom.fallback : UNKNOWN, args, site);
  });
}

/** Whether a value's methods are attributes that can be looked up, and not those of a string or a collection. */
const hasAttributes = (atom: Atom): boolean =>
  atom.kind === 'object' ? !isCollection(atom) : atom.kind === 'library' || isFunction(atom);

/** A folder's entry is a path. So is what a library gave, where it is asked what only a path can do. */
function withPaths(machine: Machine, receiver: Value, name: string): Value {
  const isPath = (atom: Atom): boolean =>
    atom.kind === 'library' && (apiOf(atom).isPath ?? (!atom.known && isPathMethod(machine, name)));
  return receiver.some(isPath)
    ? union(
        receiver.filter((atom) => !isPath(atom)),
        PRIMITIVE,
      )
    : receiver;
}

export function callMethod(machine: Machine, value: Value, name: string, args: Arguments, site: Site): Value {
  const receiver = withPaths(machine, value, name);
  const owners = receiver.filter(hasAttributes);
  const collections = receiver.filter(isCollection);
  // An unknown alternative says nothing new beside one that has the method.
  const isSurplus = (atom: Atom): boolean =>
    atom.kind === 'unknown' &&
    ((owners.length > 0 && receiver === value) || (collections.length > 0 && atom.sort === 'later'));
  const data = receiver.filter(
    (atom) => atom.kind !== 'object' && !hasAttributes(atom) && !isNullish(atom) && !isSurplus(atom),
  );
  const ways: (() => Value)[] = collections.map(
    (one) => () => collectionMethod(builtinCall(machine, args, site), one, name),
  );
  if (owners.length > 0) {
    const member = is(site.node, 'Call') ? site.node.func : site.node;
    ways.push(() => call(machine, machine.attribute(owners, name, member), args, site));
  }
  if (data.length > 0) {
    const isLost = mayBeUnknown(data, 'any') || data.every((atom) => atom.kind === 'unknown' || atom.kind === 'input');
    // Other methods of an unknown value are mostly those of plain data.
    const isWorthSaying =
      isLost && collections.length === 0 && (machine.memory.functionNames.has(name) || is(site.node.parent, 'Await'));
    ways.push(
      () =>
        dataMethod(builtinCall(machine, args, site), data, name) ??
        callUnknown(machine, data, args, site, { isWorthSaying }),
    );
  }
  const result = ways.length > 0 ? eachOf(machine, ways, (way) => way()) : NOTHING;
  // The alternative that was left out may give another answer.
  if (onlyConstant(result) && receiver.some(isSurplus)) return union(result, LATER);
  return result.length > 0 ? result : UNKNOWN;
}

/** A coroutine that is handed to another starts only when that one awaits it, as after it has taken a semaphore. */
function putOffCoroutines({ frame: { summary } }: Machine, node: Of<'Call'>): void {
  const { events } = summary;
  const [last, before] = [events.at(-1), events.at(-2)];
  if (last?.kind !== 'call' || last.node !== node || !PYTHON.isAsync(last.callee.node) || before?.node.parent !== node)
    return;
  const isCoroutine =
    before.kind === 'call' ? PYTHON.isAsync(before.callee.node) : before.kind === 'library' && !before.api.blocks;
  if (isCoroutine && before.node !== node.func) events.splice(-2, 2, last, before);
}

export function evaluateCall(machine: Machine, node: Of<'Call'>): Value {
  const result = resultOfCall(machine, node);
  putOffCoroutines(machine, node);
  return result;
}

function resultOfCall(machine: Machine, node: Of<'Call'>): Value {
  const { func } = node;
  const site: Site = { node, via: 'direct' };
  if (!is(func, 'Attribute')) return call(machine, machine.evaluate(func), argumentsOf(machine, node), site);
  const owner = func.value;
  if (is(owner, 'Call') && is(owner.func, 'Name') && owner.func.id === 'super')
    return callSuper(machine, func.attr, argumentsOf(machine, node), site);
  return callMethod(machine, machine.evaluate(owner), func.attr, argumentsOf(machine, node), site);
}

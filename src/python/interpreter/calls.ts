import { exactList } from '../../analysis/domain/objects.js';
import {
  isFunction,
  isInstance,
  isMissing,
  isNullish,
  LATER,
  mayBeUnknown,
  merge,
  NOTHING,
  onlyConstant,
  PRIMITIVE,
  union,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { record } from '../../analysis/events.js';
import { eachOf } from '../../analysis/operations/branches.js';
import { inLoop } from '../../analysis/operations/loops.js';
import type { Atom, Cell, Unfollowed, Value } from '../../analysis/types.js';
import { collectionMethod } from '../builtins/collections.js';
import { dataMethod, isPathMethod } from '../builtins/data.js';
import { builtinOf } from '../builtins/functions.js';
import { callLibrary } from '../libraries/calls.js';
import {
  apiOf,
  builtinCall,
  given,
  made,
  modesAt,
  withMode,
  type Arguments,
  type Machine,
  type Made,
  type Site,
} from '../machine.js';
import { is, type Of } from '../syntax/nodes.js';
import { isCollection } from './attributes.js';
import { callSuper, classCellOf, instantiate } from './classes.js';
import { callClosure } from './functions.js';
import { elementsOf, turnsOver } from './items.js';

const isFlag = (atom: Atom): boolean =>
  isNullish(atom) || (atom.kind === 'constant' && typeof atom.value === 'boolean');

/** Evaluates a call's arguments, and spreads those whose parts are known. */
export function argumentsOf(machine: Machine, node: Of<'Call'>): Arguments {
  const positional: Value[] = [];
  const keywords = new Map<string, Value>();
  let [rest, open] = [NOTHING, NOTHING];
  for (const argument of node.args) {
    const isSpread = is(argument, 'Starred');
    const value = machine.evaluate(isSpread ? argument.value : argument);
    const items = isSpread ? exactList(value)?.items : [value];
    if (items && rest.length === 0) positional.push(...items);
    else rest = union(rest, merge(items ?? elementsOf(machine, value, argument)));
  }
  for (const { arg, value: written } of node.keywords) {
    const value = machine.evaluate(written);
    if (arg) keywords.set(arg, value);
    else {
      for (const atom of value) {
        if (atom.kind !== 'object') {
          if (atom.kind !== 'constant') open = union(open, [atom]);
          continue;
        }
        // A key that only some paths add leaves a default to the others.
        const unsure = atom.exact && atom.others.value.length === 0 ? NOTHING : LATER;
        for (const [name, { value: own }] of atom.properties)
          keywords.set(name, merge([keywords.get(name) ?? NOTHING, own, own.every(isFlag) ? unsure : NOTHING]));
        const unnamed =
          atom.others.value.length > 0 ? [{ ...atom, properties: new Map<string, Cell>() }] : atom.fallback;
        open = union(open, unnamed);
      }
    }
  }
  return { positional, keywords, rest, open };
}

/** A function with some of its arguments given already. */
export function bind(machine: Machine, target: Value, bound: Arguments): Made {
  const apply = (args: Arguments, site: Site): Value =>
    machine.call(
      target,
      {
        positional: [...bound.positional, ...args.positional],
        keywords: bound.keywords.size === 0 ? args.keywords : new Map([...bound.keywords, ...args.keywords]),
        rest: union(bound.rest, args.rest),
        open: union(bound.open, args.open),
      },
      site,
    );
  return made(merge([target, ...bound.positional, ...bound.keywords.values()]), apply, bound);
}

/** Runs the functions that unknown code is given. Whether that does so on the loop is not known, so they count as off it. */
export function runCallbacks(machine: Machine, { positional, keywords }: Arguments, site: Site): Value {
  // What a library has decorated and start-up hands on is one of a program's commands, which need not be the one that runs.
  const isWanted = (atom: Atom): boolean => isFunction(atom) && (!!machine.request || !machine.memory.lent.has(atom));
  const callbacks = [...positional, ...keywords.values()].flat().filter(isWanted);
  if (callbacks.length === 0) return NOTHING;
  const isCoroutine = callbacks.every((atom) => atom.kind === 'function' && is(atom.node, 'AsyncFunctionDef'));
  const modes = isCoroutine ? modesAt(machine, site) : withMode(machine, modesAt(machine, site), 'thread');
  return machine
    .call(callbacks, given(), { ...site, via: 'callback', modes })
    .filter((atom) => atom.kind !== 'constant');
}

/** `sorted`, `max` and their kin call their `key` for each item. */
export function runKey(machine: Machine, list: Value | undefined, { keywords }: Arguments, site: Site): void {
  const key = keywords.get('key')?.filter((atom) => isFunction(atom) || atom.kind === 'library');
  if (list && key?.length) mapped(machine, key, list, site);
}

/** What a function gives for each item of a list. */
export const mapped = (machine: Machine, fn: Value, list: Value, site: Site): Value[] =>
  inLoop(machine, site.node, list, () =>
    turnsOver(machine, list, site.node).map((item) => machine.call(fn, given(item), { ...site, via: 'inline' })),
  );

/** A call whose target is not known. `from` is what is known of it, or of its receiver. */
export function callUnknown(
  machine: Machine,
  from: Value,
  args: Arguments,
  site: Site,
  { isWorthSaying = true } = {},
): Value {
  const lost = from.find(isMissing);
  if (isWorthSaying || lost)
    record<Unfollowed>(machine, { kind: 'unfollowed', node: site.node, missing: lost?.missing });
  return union(lost ? [lost] : UNKNOWN, runCallbacks(machine, args, site));
}

const isCallee = (atom: Atom): boolean =>
  isFunction(atom) ||
  atom.kind === 'library' ||
  (atom.kind === 'object' && (atom.shape === 'class' || isInstance(atom)));

export function call(machine: Machine, callee: Value, args: Arguments, site: Site): Value {
  const targets = callee.filter(isCallee);
  if (targets.length === 0) return callee.every(isNullish) ? UNKNOWN : callUnknown(machine, callee, args, site);
  return eachOf(machine, targets, (atom) => {
    if (atom.kind === 'function') return callClosure(machine, atom, args, site);
    if (atom.kind === 'native') return (atom as Made).apply(args, site);
    if (atom.kind === 'library') {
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

function callMethod(machine: Machine, value: Value, name: string, args: Arguments, site: Site): Value {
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

export function evaluateCall(machine: Machine, node: Of<'Call'>): Value {
  const { func } = node;
  const site: Site = { node, via: 'direct' };
  if (!is(func, 'Attribute')) return call(machine, machine.evaluate(func), argumentsOf(machine, node), site);
  const owner = func.value;
  if (is(owner, 'Call') && is(owner.func, 'Name') && owner.func.id === 'super')
    return callSuper(machine, func.attr, argumentsOf(machine, node), site);
  return callMethod(machine, machine.evaluate(owner), func.attr, argumentsOf(machine, node), site);
}

/** A method of a string, a path or a collection that is handed on uncalled, as to `to_thread`. */
export const methodValue = (machine: Machine, receiver: Value, name: string): Value => [
  made(receiver, (args, site) => callMethod(machine, receiver, name, args, site)),
];

import { exactList } from '../../analysis/domain/objects.js';
import {
  isFunction,
  merge,
  nextId,
  NOTHING,
  PRIMITIVE,
  UNDEFINED,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { patternMatch, patternOf } from '../../analysis/taint/guards.js';
import { hasTag, taintsIn } from '../../analysis/taint/taints.js';
import type { Atom, Value } from '../../analysis/types.js';
import type { TS } from '../../project/typescript.js';
import { append } from '../../util/memo.js';
import { parseWith } from '../libraries/calls.js';
import type { Machine } from '../machine.js';
import { elementsOf } from '../objects/iteration.js';
import { alike, native, type MethodCall, type Methods } from './builtin.js';
import { withDefault } from './defaults.js';
import { LIST_METHODS } from './lists.js';
import { MAP_METHODS } from './maps.js';
import { hasKey } from './objects.js';
import { folded, search, SIZED_METHODS, STRING_METHODS } from './strings.js';
import { VISITING_METHODS } from './visits.js';

const FUNCTION_METHODS: Methods = {
  call: ({ machine, receiver, args: [self = UNDEFINED, ...args], node }) =>
    machine.call(receiver, self, args, { node, via: 'direct' }),
  apply: ({ machine, receiver, args: [self = UNDEFINED, list = UNDEFINED], node }) => {
    const open = union(merge(elementsOf(machine, list, node)), UNKNOWN);
    return machine.call(receiver, self, exactList(list)?.items ?? [open, open], { node, via: 'direct' });
  },
  bind: ({ machine, receiver, args: [self = UNDEFINED, ...bound] }) =>
    unionOf(receiver, (atom) => {
      if (atom.kind === 'library' && bound.length === 0) return [{ ...atom, id: nextId() }];
      return native([atom, ...self, ...bound.flat()], (args, node, via) =>
        machine.call([atom], self, [...bound, ...args], { node, via }),
      );
    }),
};

/** Methods that mean the same on a receiver of which nothing is known. */
const COMMON_METHODS: Methods = {
  ...alike('test exec', ({ receiver, args }: MethodCall) => patternMatch(args[0] ?? UNKNOWN, patternOf(receiver))),
  has: search,
  hasOwnProperty: ({ machine, receiver, args, node }: MethodCall) =>
    hasKey(machine, receiver, args[0] ?? UNKNOWN, node),
};

const LIST_ONLY = new Set([
  ...'join push unshift pop shift at flat reverse toReversed splice entries values'.split(' '),
  'Symbol.iterator',
  'Symbol.asyncIterator',
]);
const own = (table: Methods, name: string): Methods[string] | undefined =>
  Object.hasOwn(table, name) ? table[name] : undefined;

/** Whether a value with no such method of its own would have one by this name from the language. */
export const isBuiltinMethod = (name: string): boolean => BUILTIN_METHODS.has(name);

const BUILTIN_METHODS = new Set([
  ...LIST_ONLY,
  ...['then', 'catch', 'finally', 'hasOwnProperty'],
  ...Object.keys({ ...STRING_METHODS, ...VISITING_METHODS, ...FUNCTION_METHODS }),
]);

function tableOf(atom: Atom, name: string, args: readonly Value[]): Methods | undefined {
  const takesCallback =
    own(VISITING_METHODS, name) &&
    (name.endsWith('ort') || args[0]?.some((one) => isFunction(one) || one.kind === 'library'));
  if (atom.kind === 'object') {
    if (atom.shape === 'map') return MAP_METHODS;
    if (atom.shape === 'array' || atom.shape === 'set')
      return own(VISITING_METHODS, name) ? VISITING_METHODS : LIST_METHODS;
    return name === 'hasOwnProperty' ? COMMON_METHODS : undefined;
  }
  if (own(FUNCTION_METHODS, name))
    return isFunction(atom) || atom.kind === 'library' || atom.kind === 'guess' ? FUNCTION_METHODS : undefined;
  if (takesCallback) return VISITING_METHODS;
  if (atom.kind === 'size' && own(SIZED_METHODS, name)) return SIZED_METHODS;
  // Rows are a list, whatever else a slice may be of.
  if (
    LIST_ONLY.has(name) ||
    (name === 'slice' && atom.kind === 'size' && (atom.what === 'rows' || hasTag(atom, 'parsed')))
  )
    return LIST_METHODS;
  if (own(STRING_METHODS, name)) return STRING_METHODS;
  const isPlainData = taintsIn(args[0] ?? NOTHING).length > 0 || atom.kind === 'constant';
  return own(COMMON_METHODS, name) && isPlainData ? COMMON_METHODS : undefined;
}

/** Calls a method that the language gives to these values; undefined where it gives them none of that name. */
export function builtinMethod(
  machine: Machine,
  receiver: Value,
  name: string,
  args: readonly Value[],
  node: TS.Node,
): Value | undefined {
  const call: MethodCall = { machine, receiver, name, args, node };
  const constantResult = receiver[0]?.kind === 'constant' ? folded(call) : undefined;
  if (constantResult) return constantResult;

  const only = receiver.length === 1 ? tableOf(receiver[0]!, name, args) : undefined;
  if (only && own(only, name)) return withDefault(call, only[name]!(call));
  const groups = new Map<Methods, Atom[]>();
  for (const atom of receiver) {
    const table = tableOf(atom, name, args);
    if (table && own(table, name)) append(groups, table, atom);
  }
  // Beside a real list or map, a vague alternative is only more of the same.
  const strings = groups.get(STRING_METHODS);
  if (strings && groups.size > 1 && taintsIn(strings).length === 0) groups.delete(STRING_METHODS);
  if (groups.size > 1) groups.delete(COMMON_METHODS);
  if (groups.size > 0)
    return withDefault(
      call,
      unionOf(groups, ([table, atoms]) => table[name]!({ ...call, receiver: atoms })),
    );
  if (name === 'toString') return PRIMITIVE;
  // A parsed address stands for the test that is made of it.
  if (receiver.some((atom) => atom.kind === 'guard')) return receiver.filter((atom) => atom.kind === 'guard');
  // A schema that could not be followed still gives back what it parsed.
  return args[0]?.some((atom) => atom.kind === 'input') ? parseWith(machine, NOTHING, name, args[0], node) : undefined;
}

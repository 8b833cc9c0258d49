import { exactList, peek, sizeOf } from '../../analysis/domain/objects.js';
import { concat, onlyString } from '../../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  definedPart,
  FALSE,
  isFunction,
  isTaint,
  merge,
  NOTHING,
  PRIMITIVE,
  TRUE,
  UNDEFINED,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { booleanOf } from '../../analysis/operations/comparisons.js';
import { builtFrom } from '../../analysis/operations/growth.js';
import { recordLibraryCall } from '../../analysis/operations/libraries.js';
import { newArray, newObject } from '../../analysis/state/heap.js';
import { truthOf } from '../../analysis/taint/guards.js';
import { Sanitizer } from '../../analysis/taint/sanitizers.js';
import { hasTag, inputsIn, isNumeric, mapTaints, newInput, tagged, taintsIn } from '../../analysis/taint/taints.js';
import type { Value } from '../../analysis/types.js';
import { elementsOf } from '../objects/iteration.js';
import { ACCESSOR_BUILTINS } from './accessors.js';
import { alike, type BuiltinCall, type Builtins } from './builtin.js';
import { CONTEXT_BUILTINS } from './contexts.js';
import { CONVERTER_BUILTINS } from './converters.js';
import { defaultAfter } from './defaults.js';
import { JSON_BUILTINS } from './json.js';
import { NUMBER_BUILTINS } from './numbers.js';
import { fromPairs, OBJECT_BUILTINS } from './objects.js';
import { PROMISE_BUILTINS } from './promises.js';

const first = ({ args: [value = UNDEFINED] }: BuiltinCall): Value => value;

function arrayFrom(call: BuiltinCall): Value {
  const { machine, args, node } = call;
  const source = first(call);
  const records = atomsOf(source, 'object').filter((object) => object.shape === 'plain');
  const list = newArray(machine, node, elementsOf(machine, source, node));
  const length = peek(records, 'length');
  list.sizedBy = merge([sizeOf(source), taintsIn(length), builtFrom(machine, node, length)]);
  return args[1] ? machine.callMethod([list], 'map', [args[1]], node) : [list];
}

function newSet(call: BuiltinCall): Value {
  const { machine, args, node } = call;
  const items = elementsOf(machine, first(call), node);
  const exact = args.length === 0 || exactList(first(call)) !== undefined;
  const byDefault = defaultAfter('values', first(call));
  return [{ ...newObject(machine, 'set', node), items: [...items], exact, sizedBy: sizeOf(first(call)), byDefault }];
}

function isArray(call: BuiltinCall): Value {
  return unionOf(first(call), (atom) => {
    if (atom.kind === 'object') return atom.shape === 'array' ? TRUE : FALSE;
    return atom.kind === 'constant' || atom.kind === 'text' || isFunction(atom) ? FALSE : PRIMITIVE;
  });
}

function newUrl({ args: [href = UNKNOWN, base] }: BuiltinCall): Value {
  return [{ kind: 'url', href, base: base && definedPart(base).length > 0 ? base : undefined }];
}

/** `url.format` keeps each part in its place, so what filled a path is still past the host. */
function formatUrl(call: BuiltinCall): Value {
  return unionOf(first(call), (atom) => {
    if (atom.kind !== 'object') return [atom];
    const host = definedPart(union(peek([atom], 'host'), peek([atom], 'hostname')));
    const path = [constant('/'), union(PRIMITIVE, taintsIn([atom]))];
    const spread = atom.fallback.filter((inner) => inner.kind === 'url' || inner.kind === 'input');
    return union(spread, concat(host.length > 0 ? [constant('//'), host, ...path] : path));
  });
}

function newPattern({ machine, callee, args, node }: BuiltinCall): Value {
  const [source = UNDEFINED, flags] = args;
  if (inputsIn(source).length > 0) recordLibraryCall(machine, callee, args, node);
  const text = onlyString(source);
  try {
    return text === undefined ? UNKNOWN : constant(new RegExp(text, onlyString(flags)));
  } catch {
    return UNKNOWN;
  }
}

function encode(call: BuiltinCall): Value {
  const encoded = mapTaints(first(call), (data) => tagged(data, 'encoded'));
  return unionOf(encoded, (atom) =>
    isTaint(atom) ? [atom] : atom.kind === 'text' ? union(PRIMITIVE, atom.data) : PRIMITIVE,
  );
}

/** A check for `..` or `/` that was made before decoding says nothing of what comes out. */
function decode(call: BuiltinCall): Value {
  const data = taintsIn(first(call)).map((one) => {
    const sanitizers = one.sanitized?.sanitizers ?? 0;
    const isUndone = sanitizers & (Sanitizer.descending | Sanitizer.contained) && !(sanitizers & Sanitizer.plain);
    if (one.kind !== 'input' || !isUndone || hasTag(one, 'normalised')) return tagged(one, 'converted');
    if (!one.views.has('decoded')) one.views.set('decoded', newInput(`${one.subject} decoded`, one.path, NOTHING));
    return one.views.get('decoded')!;
  });
  return union(PRIMITIVE, data);
}

function format({ args: [template = UNKNOWN, ...values] }: BuiltinCall): Value {
  const pieces = onlyString(template)
    ?.split(/%[sdifjoO]/)
    .map(constant) ?? [template];
  const parts = values.flatMap((value, index) => [
    union(PRIMITIVE, taintsIn(value)),
    pieces[index + 1] ?? constant(' '),
  ]);
  return concat([pieces[0]!, ...parts]);
}

/** Listeners run inside `emit`, so they are part of whatever emits. */
function emit(call: BuiltinCall): Value {
  const { machine, callee, args, node } = call;
  const event = onlyString(args[0]);
  const listeners = (callee.origin?.uses ?? []).filter(
    (use) => /\.(?:on|once|addListener)$/.test(use.callee.path) && onlyString(use.args[0]) === event,
  );
  if (event !== undefined)
    machine.call(merge(listeners.map((use) => use.args[1] ?? NOTHING)), UNKNOWN, args.slice(1), {
      node,
      via: 'callback',
    });
  return PRIMITIVE;
}

function recorded({ machine, callee, args, node }: BuiltinCall): Value {
  recordLibraryCall(machine, callee, args, node);
  return UNDEFINED;
}

const BUILTINS: Builtins = {
  ...CONTEXT_BUILTINS,
  ...CONVERTER_BUILTINS,
  ...NUMBER_BUILTINS,
  ...OBJECT_BUILTINS,
  ...ACCESSOR_BUILTINS,
  ...PROMISE_BUILTINS,
  ...JSON_BUILTINS,
  String: (call) =>
    unionOf(first(call), (atom) =>
      isTaint(atom) || atom.kind === 'text' || atom.kind === 'url' || atom.kind === 'unknown'
        ? [atom]
        : concat([[atom]]),
    ),
  Boolean: (call) => booleanOf(truthOf(first(call))),
  Symbol: () => PRIMITIVE,
  Array: ({ machine, args, node }) => [
    {
      ...newArray(machine, node, [UNKNOWN]),
      sizedBy: union(
        taintsIn(merge(args)).map((data) => (isNumeric(data) ? data : tagged(data, 'number'))),
        args.length === 1 ? builtFrom(machine, node, args[0]) : NOTHING,
      ),
    },
  ],
  'Array.of': ({ machine, args, node }) => [newArray(machine, node, args, { exact: true })],
  'Array.isArray': isArray,
  ...alike('Array.from Array.fromAsync', arrayFrom),
  ...alike('Set WeakSet', newSet),
  ...alike('Map WeakMap', (call: BuiltinCall) => fromPairs(call.machine, 'map', first(call), call.node)),
  ...alike('url.URL url.URL.parse url.parse', newUrl),
  'url.format': formatUrl,
  RegExp: newPattern,
  encodeURIComponent: encode,
  decodeURIComponent: decode,
  'util.format': format,
  ...alike('Error TypeError RangeError SyntaxError', ({ machine, node }: BuiltinCall) => [
    { ...newObject(machine, 'plain', node), fallback: UNKNOWN },
  ]),
  ...alike('log info debug warn error trace dir table', recorded, 'console.'),
  require: (call) => call.machine.importValue(first(call), call.node),
  'module.createRequire': ({ machine }) => machine.library('require'),
  'Reflect.apply': ({ machine, args: [fn = UNKNOWN, ...rest], node }) => machine.callMethod(fn, 'apply', rest, node),
  'events.EventEmitter().emit': emit,
};

/** How one of the language's own functions behaves, by its path. */
export const builtinOf = (path: string): Builtins[string] | undefined =>
  Object.hasOwn(BUILTINS, path) ? BUILTINS[path] : undefined;

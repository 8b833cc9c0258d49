import { concat, mapConstants, onlyString, spellings } from '../../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  definedPart,
  isString,
  isTaint,
  isUnknownPrimitive,
  merge,
  numbersOf,
  onlyConstant,
  PRIMITIVE,
  stringsOf,
  UNDEFINED,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { newArray } from '../../analysis/state/heap.js';
import { equalityTest, limitOf, opaqueTest, patternMatch, patternOf, stringTest } from '../../analysis/taint/guards.js';
import {
  sanitizersOfAbsence,
  sanitizersOfEscape,
  sanitizersOfRemoval,
  tagsOfReplacement,
} from '../../analysis/taint/patterns.js';
import { EXACT, Sanitizer } from '../../analysis/taint/sanitizers.js';
import { hasTag, inputsIn, isNumeric, mapTaints, sanitized, tagged, taintsIn } from '../../analysis/taint/taints.js';
import { wireBytes } from '../../analysis/taint/wire.js';
import type { Atom, SizeTaint, Taint, Value } from '../../analysis/types.js';
import { SIZE } from '../../catalog/heuristics.js';
import { nodeOf } from '../../syntax/places.js';
import { escapePattern } from '../../syntax/words.js';
import { recordLibraryCall } from '../libraries/calls.js';
import { builtFrom } from '../objects/growth.js';
import { keepsCount } from '../objects/iteration.js';
import { alike, type MethodCall, type Methods } from './builtin.js';
import { withTestedPrefix } from './tested-prefixes.js';

/** Changes the data in a string. What held no data becomes an unknown string. */
function changed(receiver: Value, change: (data: Taint) => Taint, done?: WeakMap<Atom, Atom>): Value {
  const kept = receiver.map((atom) =>
    isTaint(atom) || atom.kind === 'text' || atom.kind === 'url' || isUnknownPrimitive(atom) ? atom : PRIMITIVE[0]!,
  );
  return mapTaints(kept.length > 1 ? [...new Set(kept)] : kept, change, done);
}

function converted({ machine, receiver, args }: MethodCall): Value {
  const encodes = /^(?:base64|base64url|hex)$/.test(onlyString(args[0]) ?? '');
  return changed(
    receiver,
    (data) => tagged(data, encodes && data.kind === 'input' ? 'encoded' : 'converted'),
    machine.memory.changedBy(`converted ${encodes}`),
  );
}

/** How many units `slice(start, end)` keeps at most: 0 where that is set elsewhere, Infinity where nothing limits it. */
export function unitsKept([start = UNDEFINED, end]: readonly Value[], { isLength = false } = {}): number {
  const [from] = numbersOf(start);
  if (!end || definedPart(end).length === 0) {
    if (from !== undefined && start.length === 1) return from < 0 ? -from : Infinity;
    // A start that is worked out, as `length - n` or `-n` is, keeps the tail.
    return definedPart(start).length === 0 || start.some((atom) => atom.kind === 'guard') ? Infinity : 0;
  }
  if (numbersOf(end).some((number) => number < 0) && onlyConstant(end)) return Infinity;
  if (end.every((atom) => atom.kind === 'size' && !atom.sanitized)) return Infinity;
  const limit = limitOf(end);
  return isLength || limit === Infinity ? limit : Math.max(0, limit - (from ?? 0));
}

function slice({ machine, receiver, name, args }: MethodCall): Value {
  const units = unitsKept(args, { isLength: name === 'substr' });
  return changed(
    receiver,
    (data) => {
      if (units === Infinity) return data.kind === 'size' ? data : tagged(data, 'picked');
      const limit = data.kind === 'size' ? wireBytes(data, units) : 0;
      return sanitized(data.kind === 'size' ? data : tagged(data, 'picked'), { sanitizers: Sanitizer.short, limit });
    },
    machine.memory.changedBy(`cut to ${units}`),
  );
}

function replace({
  machine,
  receiver,
  name,
  args: [search = UNKNOWN, replacement = UNKNOWN],
  node,
}: MethodCall): Value {
  const inserted = union(
    replacement,
    machine.call(replacement, UNDEFINED, [UNKNOWN, UNKNOWN, UNKNOWN], { node, via: 'inline' }),
  );
  const pattern = patternOf(search);
  const isGlobal = name === 'replaceAll' || pattern?.global === true;
  const text = onlyString(replacement);
  const sought = isGlobal ? onlyString(search) : undefined;
  const found = sought ? new RegExp(escapePattern(sought), 'g') : pattern;
  const sanitizersFor = (data: Taint): number => {
    if (data.kind === 'size' || !found || text === undefined) return 0;
    if (/^[\w -]*$/.test(text)) return sanitizersOfRemoval(found, { isNormalised: hasTag(data, 'normalised') });
    return found.global ? sanitizersOfEscape(found, text) : 0;
  };
  const escapes = found?.global && text !== undefined && isTame(found) ? sanitizersOfEscape(found, text) : 0;
  // The quotes that a line already has are escaped with its data.
  const line = escapes ? mapConstants(receiver, (part) => part.replace(found!, text!)) : receiver;
  const own = changed(line, (data) => {
    const sanitizers = sanitizersFor(data);
    const isAgain = (escapes & (data.sanitized?.sanitizers ?? 0)) !== 0 && data.kind === 'input';
    const view = tagged(isAgain ? tagged(data, 'requoted') : data, 'converted');
    const gained = found?.global && data.kind === 'input' ? tagsOfReplacement(found, text, data.tags) : [];
    return sanitized(gained.reduce(tagged, view), sanitizers ? { sanitizers, limit: 0 } : undefined);
  });
  // `replace(/\/?$/, '/')` makes sure of a separator at the end.
  if (/^[/\\]$/.test(text ?? '') && /[?*]\$$/.test(pattern?.source ?? '')) return concat([own, replacement]);
  const added = taintsIn(inserted);
  // Where the placeholder stood is not known, so it is taken to lie past the host.
  return added.length > 0 ? concat([own, constant('/'), added]) : own;
}

/** One character can do no harm, but a test of the first says how the string starts. */
function charAt({ receiver, args: [index = UNKNOWN] }: MethodCall): Value {
  const inputs = onlyConstant(index)?.value === 0 ? atomsOf(receiver, 'input') : [];
  if (inputs.length === 0) return PRIMITIVE;
  return inputs.map((input) => sanitized(tagged(input, 'initial'), { sanitizers: EXACT, limit: 0 }));
}

function split({ machine, receiver, args, node }: MethodCall): Value {
  const separator = onlyString(args[0]) ?? patternOf(args[0] ?? UNKNOWN)?.source ?? '';
  // One segment of a path names no other folder, though several put together again may.
  const isLast =
    separator.includes('/') && /^\.(?:pop|at)\(/.test(node.getSourceFile().text.slice(node.end, node.end + 5));
  const pieces = taintsIn(receiver).map((data) =>
    tagged(data.kind === 'size' ? tagged(data, 'lines') : isLast ? tagged(data, 'basename') : data, 'item'),
  );
  // A line with words of the server's own was not meant to get further words from its data.
  const isBuilt =
    /^(?: |\\s|\[(?: |\\[st])+\])[+*]?$/.test(separator) && spellings(receiver).every((it) => /\w/.test(it));
  const words = pieces.map((data) => (isBuilt && data.kind === 'input' ? tagged(data, 'word') : data));
  const pattern = patternOf(args[0] ?? UNKNOWN);
  const isPlain =
    pattern && words.length > 0 && !pattern.source.includes('(') && sanitizersOfAbsence(pattern) & Sanitizer.plain;
  const items = isPlain
    ? words.map((data) => (data.kind === 'input' ? sanitized(data, { sanitizers: Sanitizer.plain, limit: 0 }) : data))
    : words;
  const list = newArray(machine, node, [union(PRIMITIVE, items)]);
  list.sizedBy = taintsIn(receiver).flatMap((data) =>
    data.kind === 'input' && args.length < 2 ? tagged(data, 'length') : [],
  );
  list.capped = args.length > 1;
  return [list];
}

export function search(call: MethodCall): Value {
  const { receiver, name, args } = call;
  const operand = name === 'endsWith' ? withTestedPrefix(call, args[0] ?? UNKNOWN) : (args[0] ?? UNKNOWN);
  if (taintsIn(receiver).length > 0)
    return stringTest(receiver, name === 'startsWith' || name === 'endsWith' ? name : 'includes', operand);
  // What is searched for data, and is not a string in the code, is a list from elsewhere.
  const isList = (name === 'includes' || name === 'indexOf' || name === 'has') && stringsOf(receiver).length === 0;
  return isList ? equalityTest(operand) : opaqueTest(operand);
}

/** `$('body')` or `document.querySelector('main')` is about as large as the page; a title or a link is not. */
export function selectedFrom(taint: SizeTaint, [selector = UNKNOWN]: readonly Value[]): Value {
  return stringsOf(selector).some((text) => SIZE.wholePage.test(text)) ? [tagged(taint, 'converted')] : UNKNOWN;
}

function listen({ machine, receiver, args: [event, listener = UNKNOWN], node }: MethodCall): Value {
  const streams = atomsOf(receiver, 'size');
  if (!/^(?:data|line)$/.test(onlyString(event) ?? '')) return streams;
  for (const callback of listener) {
    const stops = callback.kind === 'function' && keepsCount(nodeOf(callback));
    if (!stops) machine.call([callback], UNKNOWN, [streams], { node, via: 'callback' });
  }
  return streams;
}

/** `text.match(string)` compiles the string. An object of any other kind may have a method of the same name. */
function noteImplicitPattern({ machine, receiver, args: [pattern = UNKNOWN], node }: MethodCall): void {
  const source = pattern.filter((atom) => atom.kind === 'input' || atom.kind === 'text');
  if (inputsIn(source).length === 0) return;
  if (receiver.some((atom) => isString(atom) || isTaint(atom) || isUnknownPrimitive(atom)))
    recordLibraryCall(machine, machine.library('RegExp')[0], [source], node);
}

const withGrowth = (text: Value, growth: Value): Value => (growth.length > 0 ? concat([text, growth]) : text);

/** Methods of strings and numbers, and of data that may be either. */
export const STRING_METHODS: Methods = {
  ...alike(
    'toString valueOf trim trimStart trimEnd toLowerCase toUpperCase toLocaleLowerCase toLocaleUpperCase normalize toWellFormed toFixed toJSON',
    converted,
  ),
  ...alike('slice substring substr subarray', slice),
  ...alike('replace replaceAll', replace),
  ...alike('startsWith endsWith includes indexOf lastIndexOf', search),
  ...alike('charCodeAt codePointAt localeCompare toLocaleString toISOString getTime', () => PRIMITIVE),
  ...alike('match search', (call: MethodCall) => {
    noteImplicitPattern(call);
    return patternMatch(call.receiver, patternOf(call.args[0] ?? UNKNOWN));
  }),
  charAt,
  split,
  concat: ({ receiver, args }) => concat([receiver, ...args]),
  repeat: ({ machine, receiver, args, node }) =>
    withGrowth(
      changed(receiver, (data) => data),
      builtFrom(machine, node, args[0], receiver),
    ),
  ...alike('padStart padEnd', (call: MethodCall) =>
    withGrowth(converted(call), builtFrom(call.machine, call.node, call.args[0])),
  ),
  matchAll: (call) => (noteImplicitPattern(call), UNKNOWN),
};

/** Methods of a file, page or stream that give the same content in another form. */
export const SIZED_METHODS: Methods = {
  ...alike(
    'text html json buffer arrayBuffer parse serialize toArray getReader read pipe pipeThrough setEncoding root',
    ({ receiver }: MethodCall) => atomsOf(receiver, 'size').flatMap((taint) => (isNumeric(taint) ? [] : taint)),
  ),
  ...alike('querySelector getElementById', ({ receiver, args }: MethodCall) =>
    unionOf(atomsOf(receiver, 'size'), (taint) => selectedFrom(taint, args)),
  ),
  ...alike('on once addListener', listen),
};

const FOLDED =
  /^(?:to(?:Lower|Upper)Case|toString|trim\w*|s(?:lice|ubstring|tartsWith|plit)|endsWith|includes|indexOf|charAt|replace(?:All)?)$/;
const MAX_FOLDED_LENGTH = 200;

/** A pattern that takes time in proportion to the text, at worst squared. */
const isTame = ({ source }: RegExp): boolean =>
  !/\)[*+{]|\\\d/.test(source) && (source.match(/[*+{]/g) ?? []).length <= 1;

/** The value of a string method whose receiver and arguments are all constant. */
export function folded({ machine, receiver, name, args, node }: MethodCall): Value | undefined {
  const texts = stringsOf(receiver);
  const [sought = UNKNOWN] = args;
  if (args.length === 1 && sought.length > 1 && texts.length === 1 && stringsOf(sought).length === sought.length) {
    return unionOf(sought, (one) => folded({ machine, receiver, name, args: [[one]], node }) ?? PRIMITIVE);
  }
  const operands = args.map((argument) => onlyConstant(argument));
  if (!FOLDED.test(name) || texts.length !== receiver.length || texts.some((text) => text.length > MAX_FOLDED_LENGTH))
    return undefined;
  if (
    operands.some(
      (operand) =>
        !operand || (operand.value instanceof RegExp && (!isTame(operand.value) || !/^(?:replace|split)$/.test(name))),
    )
  )
    return undefined;
  const method = (
    String.prototype as unknown as Record<string, (...given: unknown[]) => string | number | boolean | string[]>
  )[name];
  if (!method) return undefined;
  return merge(
    texts.map((text) => {
      const result = method.apply(
        text,
        operands.map((operand) => operand?.value),
      );
      return Array.isArray(result)
        ? [newArray(machine, node, result.map(constant), { exact: true })]
        : constant(result);
    }),
  );
}

/** Whether this is one line or piece of a text that was split. */
export const isLine = (data: Taint): boolean => data.kind === 'size' && hasTag(data, 'lines');

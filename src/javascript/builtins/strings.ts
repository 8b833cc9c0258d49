import { concat, onlyString } from '../../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  isString,
  isTaint,
  isUnknownPrimitive,
  merge,
  onlyConstant,
  PRIMITIVE,
  stringsOf,
  UNDEFINED,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { changed, cutTo, isTame, unitsKept } from '../../analysis/operations/cuts.js';
import { builtFrom } from '../../analysis/operations/growth.js';
import { recordLibraryCall } from '../../analysis/operations/libraries.js';
import { piecesOf, replacedIn } from '../../analysis/operations/texts.js';
import { newArray } from '../../analysis/state/heap.js';
import { equalityTest, opaqueTest, patternMatch, patternOf, stringTest } from '../../analysis/taint/guards.js';
import { EXACT } from '../../analysis/taint/sanitizers.js';
import { hasTag, inputsIn, isNumeric, sanitized, tagged, taintsIn } from '../../analysis/taint/taints.js';
import type { SizeTaint, Taint, Value } from '../../analysis/types.js';
import { SIZE } from '../../catalog/heuristics.js';
import { nodeOf } from '../../syntax/places.js';
import { escapePattern } from '../../util/words.js';
import { keepsCount } from '../objects/iteration.js';
import { alike, type MethodCall, type Methods } from './builtin.js';
import { withTestedPrefix } from './tested-prefixes.js';

function converted({ machine, receiver, args }: MethodCall): Value {
  const encodes = /^(?:base64|base64url|hex)$/.test(onlyString(args[0]) ?? '');
  return changed(
    receiver,
    (data) => tagged(data, encodes && data.kind === 'input' ? 'encoded' : 'converted'),
    machine.memory.changedBy(`converted ${encodes}`),
  );
}

const slice = ({ machine, receiver, name, args }: MethodCall): Value =>
  cutTo(machine, receiver, unitsKept(args, { isLength: name === 'substr' }));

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
  const sought = isGlobal ? onlyString(search) : undefined;
  return replacedIn(receiver, sought ? new RegExp(escapePattern(sought), 'g') : pattern, replacement, inserted);
}

/** One character can do no harm, but a test of the first says how the string starts. */
function charAt({ receiver, args: [index = UNKNOWN] }: MethodCall): Value {
  const inputs = onlyConstant(index)?.value === 0 ? atomsOf(receiver, 'input') : [];
  if (inputs.length === 0) return PRIMITIVE;
  return inputs.map((input) => sanitized(tagged(input, 'initial'), { sanitizers: EXACT, limit: 0 }));
}

function split({ machine, receiver, args, node }: MethodCall): Value {
  const isLast = /^\.(?:pop|at)\(/.test(node.getSourceFile().text.slice(node.end, node.end + 5));
  return piecesOf(machine, receiver, node, {
    separator: onlyString(args[0]) ?? patternOf(args[0] ?? UNKNOWN),
    isLast,
    isCapped: args.length > 1,
  });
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

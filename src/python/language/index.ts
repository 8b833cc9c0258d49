// What the core and the queries may ask about Python code.

import type { Language } from '../../analysis/language.js';
import type { Call, ObjectValue, Place } from '../../analysis/types.js';
import { bindingsOf, freeNamesIn, initializerOf, scopeOf } from '../syntax/names.js';
import {
  is,
  isCallable,
  isDefinition,
  keywordOf,
  lastNameOf,
  nodesUnder,
  ownNodesOf,
  parametersOf,
  stringIn,
} from '../syntax/nodes.js';
import { advances, countdownOf, feeds, isCounted, isLimited, keepsCount, shapeOf, spinOf } from './loops.js';
import { termOf } from './terms.js';
import { catches, discardOf, fateOf, isOnlyTested, offloadedBy, useOf, waitsIn } from './waits.js';

const MAX_CALLEE_LENGTH = 40;

function calleeName(node: Place): string {
  const callee = offloadedBy(node) ?? (is(node, 'Call') ? node.func : node);
  const text = callee.getText();
  return /^[\p{L}\p{N}_.]+$/u.test(text) && text.length <= MAX_CALLEE_LENGTH ? text : lastNameOf(callee) || 'the call';
}

function functionName(fn: Place): string | undefined {
  if (!isDefinition(fn)) return undefined;
  return is(fn.parent, 'ClassDef') ? `${fn.parent.name}.${fn.name}` : fn.name;
}

const MAX_ORIGINS = 4;

function originsOf(expression: Place, depth = 0): Place[] {
  if (depth > MAX_ORIGINS) return [];
  if (is(expression, 'Call'))
    return [expression, ...[expression.func, ...expression.args.slice(0, 1)].flatMap((it) => originsOf(it, depth + 1))];
  const inner = is(expression, 'Name')
    ? initializerOf(expression)
    : is(expression, 'Attribute', 'Subscript', 'Await')
      ? expression.value
      : undefined;
  return inner ? originsOf(inner, depth + Number(is(expression, 'Name'))) : [];
}

function propertyOf({ node }: ObjectValue, name: string): Place | undefined {
  if (is(node, 'Call')) return keywordOf(node, name);
  return is(node, 'Dict') ? node.values[node.keys.findLastIndex((key) => stringIn(key) === name)] : undefined;
}

function formOfObject({ node }: ObjectValue): ReturnType<Language['formOf']> {
  if (is(node, 'List')) return node.elts.length === 0 ? 'empty' : undefined;
  return is(node, 'Dict') && node.keys.includes(null) ? 'copy' : undefined;
}

/** Whether a decorator's wrapper calls the function that it was given. */
function callsWrapped({ node, callee }: Call): boolean {
  const name = is(node, 'Call') ? (offloadedBy(node) ?? node.func) : undefined;
  return (
    is(name, 'Name') &&
    isDefinition(callee.node) &&
    name.id !== callee.node.name &&
    is(bindingsOf(scopeOf(name.id, name)).own.get(name.id)?.[0], 'Arg')
  );
}

const none = (): never[] => [];
const nothing = (): undefined => undefined;
const never = (): boolean => false;

function unasked(): never {
  throw new Error('Only the rules that read no Python ask this.');
}

export const PYTHON: Language = {
  calleeName,
  functionName,
  argumentsOf: (call) =>
    is(call, 'Call') ? call.args.slice(offloadedBy(call) ? call.args.indexOf(offloadedBy(call)!) + 1 : 0) : [],
  callsIn: (code) => ownNodesOf(code).filter((node) => is(node, 'Call')),
  freeNamesIn,
  mentions: (code, pattern) => nodesUnder(code).some((node) => pattern.test(stringIn(node) ?? lastNameOf(node))),
  parameterCount: (fn) => (isCallable(fn) && !fn.args.vararg && !fn.args.kwarg ? parametersOf(fn).length : undefined),
  isAsync: (fn) => is(fn, 'AsyncFunctionDef'),
  isOnlyTested,
  isSwallowed: never,
  testOf: ({ node, summary }, reach) => termOf(node, summary, reach),
  calleeOf: nothing,
  isCatch: ({ node }) => is(node, 'ExceptHandler'),
  fateOf,
  waitFor: (call) => (is(call.parent, 'Await') ? call.parent : undefined),
  useOf,
  discardOf,
  originsOf: (expression) => originsOf(expression),
  waitsIn,
  catches,
  shapeOf,
  spinOf,
  isCounted,
  isLimited,
  keepsCount,
  advances,
  countdownOf,
  feeds,
  propertyOf,
  formOf: formOfObject,
  callsWrapped,
  // Python's servers take their locks, their retries and their transports from libraries.
  retryOf: nothing,
  locks: { kindOf: nothing, joinsChain: never, chainWaitIn: nothing, isKeyed: never },
  messages: {
    loopAround: nothing,
    stopsReading: never,
    readersOf: nothing,
    transportWaitsIn: none,
    stdinReadsIn: none,
    stdinTransportsIn: none,
  },
  get serving() {
    return unasked();
  },
  get contracts() {
    return unasked();
  },
  get inputs() {
    return unasked();
  },
};

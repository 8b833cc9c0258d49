// The methods and attributes of strings, paths, addresses, matches and data of any size.

import { dependsOnSetting } from '../../analysis/domain/defaults.js';
import { sizeOf } from '../../analysis/domain/objects.js';
import { onlyString } from '../../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  isMissing,
  isNullish,
  isUnknown,
  mayBeUnknown,
  merge,
  NOTHING,
  NULL,
  PRIMITIVE,
  stringsOf,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { changed, cutTo, unitsKept } from '../../analysis/operations/cuts.js';
import { memberOfSized } from '../../analysis/operations/data.js';
import { piecesOf, replacedIn } from '../../analysis/operations/texts.js';
import { newArray } from '../../analysis/state/heap.js';
import { opaqueTest, patternTest, stringTest, test } from '../../analysis/taint/guards.js';
import { Sanitizer } from '../../analysis/taint/sanitizers.js';
import { inputsIn, tagged, taintsIn } from '../../analysis/taint/taints.js';
import type { Atom, LibraryValue, Place, SizeTaint, Value } from '../../analysis/types.js';
import { SIZE } from '../../catalog/heuristics.js';
import { CONTENT, PATH } from '../../catalog/python/standard.js';
import { escapePattern } from '../../util/words.js';
import { methodValue } from '../interpreter/arguments.js';
import { elementsOf, itemAt } from '../interpreter/items.js';
import { alike, apiOf, type BuiltinCall, type Builtins, type Machine } from '../machine.js';
import { is } from '../syntax/nodes.js';
import { HOLES, joined, namedFormat, textOf } from './formats.js';
import { isUrlPart, partOfUrl, PATH_METHODS, pathAttribute, urlOf } from './paths.js';
import { PATTERN_METHODS, patternsIn } from './patterns.js';

type DataCall = BuiltinCall & { receiver: Value };

const MAX_FOLDED_LENGTH = 200;

const title = (text: string): string =>
  text.replace(/[a-z]+/gi, (word) => word[0]!.toUpperCase() + word.slice(1).toLowerCase());

/** What the methods that names are made with give for constants. */
const FOLDED: Readonly<
  Record<string, (text: string, first?: string, second?: string) => string | boolean | string[] | undefined>
> = {
  lower: (text) => text.toLowerCase(),
  upper: (text) => text.toUpperCase(),
  title,
  strip: (text, first) =>
    first === undefined
      ? text.trim()
      : text.replace(new RegExp(`^[${escapePattern(first)}]+|[${escapePattern(first)}]+$`, 'g'), ''),
  rstrip: (text, first) =>
    first === undefined ? text.trimEnd() : text.replace(new RegExp(`[${escapePattern(first)}]+$`), ''),
  replace: (text, first = '', second = '') => text.replaceAll(first, () => second),
  removeprefix: (text, first = '') => (text.startsWith(first) ? text.slice(first.length) : text),
  startswith: (text, first = '') => text.startsWith(first),
  endswith: (text, first = '') => text.endsWith(first),
  split: (text, first, second) => (first && second === undefined ? text.split(first) : undefined),
};

function folded({ machine, args, node }: BuiltinCall, atom: Atom, name: string): Value | undefined {
  const [text, operands] = [onlyString([atom]), args.positional.map(onlyString)];
  if (
    text === undefined ||
    text.length > MAX_FOLDED_LENGTH ||
    operands.includes(undefined) ||
    !Object.hasOwn(FOLDED, name)
  )
    return undefined;
  const result = FOLDED[name]!(text, ...operands);
  if (result === undefined) return undefined;
  return Array.isArray(result) ? [newArray(machine, node, result.map(constant), { exact: true })] : constant(result);
}

const converted = ({ machine, receiver }: DataCall): Value =>
  changed(receiver, (data) => tagged(data, 'converted'), machine.memory.changedBy('converted'));

function split({ machine, receiver, args, node }: DataCall): Value {
  const isLast = is(node.parent, 'Subscript') && node.parent.slice.getText() === '-1';
  const pieces = piecesOf(machine, receiver, node, {
    separator: onlyString(args.positional[0]) ?? ' ',
    isLast,
    isCapped: args.positional.length > 1,
  });
  // A list from a setting that is not set has nothing in it.
  const isUnset = receiver.some(dependsOnSetting) && stringsOf(receiver).every((text) => text === '');
  return isUnset ? atomsOf(pieces, 'object').map((list) => ({ ...list, byDefault: { blanks: 0 } })) : pieces;
}

function affixTest(method: 'startsWith' | 'endsWith'): (call: DataCall) => Value {
  return ({ machine, receiver, first, node }) => {
    const affixes = unionOf(first, (atom) =>
      atom.kind === 'object' ? merge(elementsOf(machine, [atom], node)) : [atom],
    );
    return taintsIn(receiver).length > 0 ? stringTest(receiver, method, affixes) : opaqueTest(affixes);
  };
}

const matchTest =
  (pattern: RegExp) =>
  ({ receiver }: DataCall): Value =>
    patternTest(receiver, pattern);

const STRING_METHODS: Builtins<{ receiver: Value }> = {
  ...alike(
    'lower upper casefold title capitalize strip lstrip rstrip encode decode expandtabs zfill ljust rjust center removeprefix removesuffix translate get_secret_value',
    converted,
  ),
  ...alike('split rsplit splitlines partition rpartition', split),
  startswith: affixTest('startsWith'),
  endswith: affixTest('endsWith'),
  ...alike('isdigit isdecimal isnumeric', matchTest(/^\d+$/)),
  ...alike('isalnum isalpha isidentifier', matchTest(/^\w+$/)),
  ...alike(
    'find rfind index rindex count isspace isupper islower isascii isoformat strftime hexdigest hex total_seconds',
    ({ receiver }: DataCall) => opaqueTest(receiver).map((it) => (it.kind === 'guard' ? PRIMITIVE[0]! : it)),
  ),
  replace({ receiver, first, second = UNKNOWN }) {
    const sought = onlyString(first);
    return replacedIn(receiver, sought ? new RegExp(escapePattern(sought), 'g') : undefined, second);
  },
  ...alike('format format_map', (call: DataCall) => namedFormat(call, call.receiver, HOLES.brace)),
  ...alike('substitute safe_substitute', (call: DataCall) => namedFormat(call, call.receiver, HOLES.dollar)),
  join: (call) => joined(call, call.receiver),
  ...alike('group groups groupdict', ({ receiver }: DataCall) =>
    union(
      PRIMITIVE,
      atomsOf(receiver, 'guard').flatMap(({ groups = NOTHING }) => groups),
    ),
  ),
  // A future or a task is the value that it gives.
  ...alike('result copy geturl _replace unicode_string model_dump dict', ({ receiver }: DataCall) => receiver),
  get: ({ machine, receiver, first, second = NULL, node }) => union(itemAt(machine, receiver, first, node), second),
  pop: ({ machine, receiver, first, second = NOTHING, node }) => union(itemAt(machine, receiver, first, node), second),
  ...alike('values keys', ({ receiver }: DataCall) => receiver),
  items: ({ machine, receiver, node }) => {
    const any = merge(elementsOf(machine, receiver, node));
    return [
      {
        ...newArray(machine, node, [
          [newArray(machine, node, [inputsIn(any).length > 0 ? any : UNKNOWN, any], { exact: true })],
        ]),
        sizedBy: sizeOf(receiver),
      },
    ];
  },
};

export const isStringMethod = (name: string): boolean => Object.hasOwn(STRING_METHODS, name);

function sizedMethod({ machine, first, args }: BuiltinCall, data: SizeTaint, name: string): Value | undefined {
  if (name === 'read' && args.positional.length > 0) return cutTo(machine, [data], unitsKept([NULL, first]));
  if (CONTENT.selectors.has(name)) return stringsOf(first).some((text) => SIZE.wholePage.test(text)) ? [data] : UNKNOWN;
  if (CONTENT.searches.has(name))
    return stringsOf(first).some((it) => CONTENT.prose.test(it)) && !args.keywords.has('limit') ? [data] : UNKNOWN;
  if (name === 'readlines') return [tagged(data, 'lines')];
  return CONTENT.methods.has(name) ? [data] : undefined;
}

export const isPathMethod = ({ catalog }: Machine, name: string): boolean =>
  apiOf({ api: catalog.api(`${PATH}.${name}`) }).isDistinctive === true;

/** A method that only a path has. Those that other things have too count only where the receiver is surely a text. */
function pathCall(machine: Machine, receiver: Value, name: string): LibraryValue | undefined {
  const path = `${PATH}.${name}`;
  if (!machine.catalog.isKnown(path) || receiver.some((atom) => atom.kind === 'size')) return undefined;
  const [method] = machine.library(path);
  return apiOf(method).isDistinctive || !receiver.every((atom) => isUnknown(atom, 'any') || isUnknown(atom, 'later'))
    ? method
    : undefined;
}

/** Undefined where the receiver is not known to have the method. */
export function dataMethod(call: BuiltinCall, value: Value, name: string): Value | undefined {
  const { machine, args, site } = call;
  const [pattern] = patternsIn(value);
  // A pattern that is not known stands out by what is done with it.
  if (
    Object.hasOwn(PATTERN_METHODS, name) &&
    (pattern ?? (name !== 'split' && value.every((atom) => atom === PRIMITIVE[0])))
  )
    return unionOf(patternsIn(value), (one) => PATTERN_METHODS[name]!(call, one, args.positional));
  // Strings and dates have a `replace` too.
  const isOther = name === 'replace' && (args.positional.length !== 1 || args.keywords.size > 0);
  const method = isOther ? undefined : pathCall(machine, value, name);
  if (method) {
    // A pattern that the caller starts is a path from the folder, and may climb out of it.
    const isClimbing = apiOf(method).takesPattern && call.first.some((atom) => atom.kind === 'input');
    const path = isClimbing ? textOf(machine, call.node, [value, constant('/'), call.first]) : value;
    return machine.call([method], { ...args, positional: [path, ...args.positional] }, site);
  }
  let known = NOTHING;
  const receiver = value.filter((atom) => {
    const result = atom.kind === 'size' ? sizedMethod(call, atom, name) : folded(call, atom, name);
    known = union(known, result ?? NOTHING);
    return !result;
  });
  if (receiver.length === 0) return known;
  const run = [STRING_METHODS, PATH_METHODS].find((table) => Object.hasOwn(table, name))?.[name];
  // A service that could not be followed may have a `get` of its own.
  const isService = receiver.some(isMissing) || (is(site.node.parent, 'Await') && mayBeUnknown(receiver, 'any'));
  return run && !isService ? union(known, run({ ...call, receiver })) : known.length > 0 ? known : undefined;
}

export function dataAttribute(machine: Machine, atom: Atom, name: string, node: Place): Value {
  if (isNullish(atom)) return NOTHING;
  if (atom.kind === 'url') return partOfUrl(machine, atom, name);
  if (atom.kind === 'size') {
    if (CONTENT.methods.has(name)) return methodValue(machine, [atom], name);
    return CONTENT.attributes.has(name) ? [atom] : memberOfSized(atom, name);
  }
  // An enum's member is its value.
  if (name === 'value' && atom.kind !== 'unknown') return [atom];
  if (atom.kind === 'input' && ADDRESS_TESTS.test(name))
    return test([atom], () => [Sanitizer.denylist, Sanitizer.denylist]);
  if (atom.kind === 'input' && isUrlPart(name)) return partOfUrl(machine, urlOf([atom]), name);
  if (pathCall(machine, [atom], name)) return methodValue(machine, [atom], name);
  if (isUnknown(atom, 'any') || isUnknown(atom, 'later')) return [atom];
  return (
    pathAttribute(machine, [atom], name, node) ??
    (atom.kind === 'input' ? itemAt(machine, [atom], constant(name), node) : PRIMITIVE)
  );
}

/** What `ipaddress` says of an address. It resolves no name. */
const ADDRESS_TESTS = /^is_(?:private|global|loopback|link_local|reserved|multicast|unspecified)$/;

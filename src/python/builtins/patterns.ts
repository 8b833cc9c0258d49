// Python's regular expressions, in the syntax that the core judges.

import { onlyString } from '../../analysis/domain/text.js';
import {
  constant,
  definedPart,
  isFunction,
  isUnknown,
  NOTHING,
  PRIMITIVE,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { changed } from '../../analysis/operations/cuts.js';
import { piecesOf, replacedIn } from '../../analysis/operations/texts.js';
import { newArray } from '../../analysis/state/heap.js';
import { patternMatch, patternOf } from '../../analysis/taint/guards.js';
import { tagged } from '../../analysis/taint/taints.js';
import type { Place, Value } from '../../analysis/types.js';
import { alike, given, type BuiltinCall, type Builtins } from '../machine.js';
import { is, lastNameOf, ownNodesOf } from '../syntax/nodes.js';

const FLAGS: Readonly<Record<string, string>> = {
  I: 'i',
  IGNORECASE: 'i',
  M: 'm',
  MULTILINE: 'm',
  S: 's',
  DOTALL: 's',
};

function translated(source: string, flags: string): RegExp | undefined {
  const [inline = '', letters = ''] = /^\(\?([ims]+)\)/.exec(source) ?? [];
  const body = source
    .slice(inline.length)
    .replace(/\(\?P<|\\./g, (it) => ({ '(?P<': '(?<', '\\A': '^', '\\Z': '$', '\\z': '$' })[it] ?? it);
  try {
    return new RegExp(body, [...new Set(flags + letters)].join(''));
  } catch {
    return undefined;
  }
}

/** A pattern as a constant, where its source is known and means the same in JavaScript. */
export function compiled(pattern: Value, flags = ''): Value {
  return unionOf(pattern, (atom) => {
    if (isUnknown(atom, 'later')) return NOTHING;
    const source = onlyString([atom]);
    const known = patternOf([atom]) ?? (source === undefined ? undefined : translated(source, flags));
    return known ? constant(known) : PRIMITIVE;
  });
}

/** Each pattern that a value may be; undefined for one that is not known. */
export function patternsIn(value: Value): (RegExp | undefined)[] {
  const patterns = new Set(definedPart(value).map((atom) => patternOf([atom])));
  return patterns.size > 0 ? [...patterns] : [undefined];
}

/** Undefined where a flag, such as `VERBOSE`, changes how the source reads. */
function flagsAt(node: Place): string | undefined {
  const written = is(node, 'Call') ? [...node.args.slice(1), ...node.keywords].flatMap((it) => ownNodesOf(it)) : [];
  const names = written.flatMap((it) => (is(it, 'Attribute') && lastNameOf(it.value) === 're' ? it.attr : []));
  return names.some((name) => /^(?:X|VERBOSE)$/.test(name))
    ? undefined
    : names.map((name) => FLAGS[name] ?? '').join('');
}

function anchored(pattern: RegExp | undefined, end: '' | '$'): RegExp | undefined {
  if (!pattern) return undefined;
  const { source, flags } = pattern;
  const body = source.replace(/\\.|\[[^\]]*\]|\([^()]*\)/g, '').includes('|') ? `(?:${source})` : source;
  return new RegExp(`${body.startsWith('^') ? '' : '^'}${body}${body.endsWith('$') ? '' : end}`, flags);
}

type PatternMethod = (call: BuiltinCall, pattern: RegExp | undefined, operands: readonly Value[]) => Value;

/** The methods of a pattern. The module's functions take the pattern first. */
export const PATTERN_METHODS: Readonly<Record<string, PatternMethod>> = {
  search: (_, pattern, [text = UNKNOWN]) => patternMatch(text, pattern),
  match: (_, pattern, [text = UNKNOWN]) => patternMatch(text, anchored(pattern, '')),
  fullmatch: (_, pattern, [text = UNKNOWN]) => patternMatch(text, anchored(pattern, '$')),
  sub({ machine, site }, pattern, [replacement = UNKNOWN, text = UNKNOWN]) {
    const added = replacement.some(isFunction)
      ? machine.call(replacement, given(UNKNOWN), { ...site, via: 'inline' })
      : replacement;
    return replacedIn(text, pattern && new RegExp(pattern.source, `${pattern.flags}g`), added);
  },
  split: ({ machine, node }, pattern, [text = UNKNOWN]) =>
    piecesOf(machine, text, node, { separator: pattern, isLast: false, isCapped: false }),
  ...alike('findall finditer', ({ machine, node }: BuiltinCall) => [newArray(machine, node, [UNKNOWN])]),
};

function patternIn({ first, node }: BuiltinCall): Value {
  const flags = flagsAt(node);
  return flags === undefined ? PRIMITIVE : compiled(first, flags);
}

export const PATTERN_FUNCTIONS: Builtins = {
  're.compile': patternIn,
  're.escape': ({ first }) => changed(first, (data) => tagged(data, 'converted')),
  ...Object.fromEntries(
    Object.entries(PATTERN_METHODS).map(([name, run]) => [
      `re.${name}`,
      (call: BuiltinCall) =>
        unionOf(patternsIn(patternIn(call)), (one) => run(call, one, call.args.positional.slice(1))),
    ]),
  ),
};

import type { Tag } from '../../catalog/types.js';
import { truthByDefault } from '../domain/defaults.js';
import { HOLE, spellings } from '../domain/text.js';
import { hostChoosers } from '../domain/url.js';
import { FALSE, numbersOf, PRIMITIVE, TRUE } from '../domain/values.js';
import type { Atom, Taint, Value } from '../types.js';
import {
  REPLACED,
  sanitizersOfAbsence,
  sanitizersOfGroups,
  sanitizersOfHostMatch,
  sanitizersOfMatch,
  seeksQuantifier,
} from './patterns.js';
import {
  ABSENT,
  both,
  BY_DEFAULT,
  eitherOfSeveral,
  EXACT,
  forked,
  guarded,
  lacking,
  lastBranch,
  NO_GUARDS,
  restricted,
  Sanitizer,
  type Guards,
} from './sanitizers.js';
import { kindsIn, withStatementKind } from './statements.js';
import { hasTag, inputsIn, isNumeric, isUnbounded, passed, sanitized, tagged, taintsIn } from './taints.js';
import { wireBytes } from './wire.js';

/** The sanitizers on one piece of data where a test succeeds, and where it fails. */
type Judge = (data: Taint) => readonly [whenTrue: number, whenFalse: number];

const isHost = (data: Taint): boolean => hasTag(data, 'host') || hasTag(data, 'origin');

const WHOLE = new Set<Tag>([
  ...(['converted', 'normalised', 'resolved', 'real', 'relinked', 'requoted', 'number'] as const),
  ...(['escaped', 'wildcards', 'templated', ...Object.values(REPLACED)] as const),
]);

/** Whether it is still the whole of what the caller sent. */
const isWhole = (data: Taint): boolean => data.tags.every((tag) => WHOLE.has(tag));

/** That a list made from some of the caller's items is empty says nothing of how many they sent. */
const isPartialCount = (data: Taint): boolean => data.kind === 'input' && isNumeric(data) && hasTag(data, 'picked');

function testedData(value: Value): readonly Taint[] {
  if (value.length === 1 && value[0]!.kind !== 'object' && value[0]!.kind !== 'url') return taintsIn(value);
  const direct = value.filter((atom) => atom.kind !== 'object');
  return direct.some((atom) => atom.kind === 'url') ? hostChoosers(direct, NO_GUARDS) : taintsIn(direct);
}

/** Ranges are compared in too many ways to read, so any test of what DNS gave counts, but for its presence and its form. */
const judgesAddress = (data: Taint, judge: Judge): boolean =>
  hasTag(data, 'address') &&
  (hasTag(data, 'length') ? isPartialCount(data) : judge !== judgePresence && judge !== judgeAddressForm);

/** The boolean that a test of this value gives. */
export function test(value: Value, judge: Judge, limit: (data: Taint) => number = () => 0): Value {
  const tested = testedData(value);
  if (tested.length === 0) return PRIMITIVE;
  let whenTrue = forked(NO_GUARDS);
  let whenFalse = forked(NO_GUARDS);
  for (const data of tested) {
    const lookedUp = judgesAddress(data, judge)
      ? Sanitizer.host
      : isHost(data) || hasTag(data, 'address')
        ? (data.sanitized?.sanitizers ?? 0) & Sanitizer.host
        : 0;
    const [ifTrue, ifFalse] = judge(data);
    if (ifTrue | lookedUp) whenTrue = both(whenTrue, guarded([data.subject], ifTrue | lookedUp, limit(data)));
    if (ifFalse | lookedUp) whenFalse = both(whenFalse, guarded([data.subject], ifFalse | lookedUp, limit(data)));
  }
  return [{ kind: 'guard', whenTrue, whenFalse }];
}

/** A boolean that depends on the data in some way that shows nothing. */
export const opaqueTest = (value: Value): Value => test(value, () => [0, 0]);

/** The value equals, or is among, values that the caller does not choose. `otherwise`: what a key that is none has shown. */
export function equalityTest(value: Value, otherwise = 0): Value {
  return test(value, (data) => {
    if (data.kind === 'size' || isPartialCount(data)) return [0, 0];
    if (isHost(data)) return [Sanitizer.host, Sanitizer.denylist];
    if (hasTag(data, 'scheme')) return [Sanitizer.scheme, 0];
    if (hasTag(data, 'relative')) return [Sanitizer.contained, 0];
    if (hasTag(data, 'length')) return [Sanitizer.short, 0];
    // A resolved path that is the folder itself lies inside it, whatever it was made from.
    if (hasTag(data, 'normalised') && hasTag(data, 'picked') && !hasTag(data, 'basename'))
      return [Sanitizer.contained, 0];
    if (otherwise && isWhole(data) && data.path.at(-1) === '*') return [EXACT, otherwise];
    return [isWhole(data) ? EXACT : hasTag(data, 'item') ? Sanitizer.piece : 0, 0];
  });
}

/** Where no `..` is found in it. Folding a path under a folder has removed every `..`, and then that shows nothing. */
function withoutParent(data: Taint, value: Value): number {
  if (hasTag(data, 'relative')) return Sanitizer.contained;
  return hasTag(data, 'normalised') && !value.includes(data) ? 0 : Sanitizer.descending;
}

/** A segment of a path is `..`. */
export const parentTest = (segments: Value): Value => test(segments, (data) => [0, withoutParent(data, segments)]);

function judgePresence(data: Taint): ReturnType<Judge> {
  const isText = data.kind === 'size' && data.what !== 'output' && data.tags.every((tag) => tag === 'converted');
  const absent =
    isText || hasTag(data, 'length') ? Sanitizer.short : data.kind === 'input' && isWhole(data) ? ABSENT : 0;
  return [0, isPartialCount(data) ? 0 : absent];
}

export const truthinessTest = (data: Taint): Value => test([data], judgePresence);

/**
 * Whether it is written as an address. A host that is needs no resolving, and the code that asks goes on to judge it.
 * What DNS gave always is, so only the side that is never taken is safe.
 */
export function judgeAddressForm(data: Taint): ReturnType<Judge> {
  return hasTag(data, 'address') ? [0, Sanitizer.host] : [Sanitizer.host, 0];
}

/** The first character of a string is a dash. Undefined for any other data. */
export function dashTest(data: Taint): Value | undefined {
  const isIndexed = data.kind === 'input' && data.path.at(-1) === '0';
  const whole = hasTag(data, 'initial') ? data : isIndexed ? data.parent : undefined;
  return whole && test([whole], () => [0, Sanitizer.notOption]);
}

/** The largest that a limit may be; 0 where it is not a constant, and Infinity where it is none. */
export function limitOf(bound: Value): number {
  const numbers = numbersOf(bound);
  const largest = Math.max(0, ...numbers);
  if (largest >= Number.MAX_SAFE_INTEGER) return Infinity;
  return numbers.length === bound.length ? largest : 0;
}

/** `value <= bound`. */
export function boundTest(value: Value, bound: Value, guards: Guards): Value {
  if (value.every((atom) => atom.kind === 'unknown' || atom.kind === 'constant')) return PRIMITIVE;
  const limit = limitOf(bound);
  const isOpen = taintsIn(bound).some((data) => isUnbounded(data, guards));
  const judge: Judge = (data) => {
    const isSmall =
      passed(data, NO_GUARDS, Sanitizer.bounded) || (numbersOf(bound).length === bound.length && limit <= 1);
    if (limit === Infinity || (isPartialCount(data) && isSmall)) return [0, 0];
    if (data.kind === 'size') return [isNumeric(data) ? Sanitizer.short : 0, 0];
    return [isOpen ? 0 : hasTag(data, 'length') ? Sanitizer.short : Sanitizer.bounded, 0];
  };
  return test(value, judge, (data) => (data.kind === 'size' && limit < Infinity ? wireBytes(data, limit) : 0));
}

function judgePrefix(data: Taint, prefixes: readonly string[], value: Value): ReturnType<Judge> {
  const all = (pattern: RegExp): boolean => prefixes.every((prefix) => pattern.test(prefix));
  if (hasTag(data, 'relative')) return [0, all(/^\.\./) ? Sanitizer.contained | Sanitizer.fenced : 0];
  if (hasTag(data, 'scheme')) return [Sanitizer.scheme, 0];
  if (isHost(data)) return [Sanitizer.prefix, Sanitizer.denylist];
  const unrooted = all(/^\/$/) ? Sanitizer.unrooted : 0;
  const namesFolder = !unrooted && all(/^(?:[\0/]|[.~]\/\w|[\w-]+\/)/);
  if (hasTag(data, 'normalised')) {
    if (all(/^\.\./)) return [0, withoutParent(data, value)];
    // `root.endsWith(sep) ? root : root + sep` spells the separator on one side only. The root has no siblings.
    const isClosed = prefixes.some((prefix) => /[/\\]$|^[a-z]:$/i.test(prefix));
    return [
      isClosed
        ? Sanitizer.contained | (namesFolder ? Sanitizer.fenced : 0)
        : Sanitizer.prefix | (namesFolder ? Sanitizer.sibling : 0),
      unrooted,
    ];
  }
  if (all(/^-/))
    return [0, prefixes.some((it) => /^--?$/.test(it)) && !hasTag(data, 'picked') ? Sanitizer.notOption : 0];
  // What `if (!path) return path` lets past unresolved is empty, and starts with nothing.
  if (!isWhole(data) || passed(data, NO_GUARDS, Sanitizer.absent)) return [0, 0];
  const prefix = Sanitizer.prefix | (namesFolder ? Sanitizer.folder : 0);
  if (all(/^(?:\w+:\/\/[^/]+|\0)\//)) return [Sanitizer.host | prefix, 0];
  if (all(/^\//)) return [Sanitizer.rooted | prefix, unrooted];
  return [all(/^[a-z]+:?\/*$/) && !namesFolder ? Sanitizer.scheme : prefix, 0];
}

function judgeSuffix(data: Taint, suffixes: readonly string[]): ReturnType<Judge> {
  if (!isHost(data)) return [0, 0];
  const atLabel = suffixes.every((suffix) => suffix.startsWith('.'));
  return [atLabel ? Sanitizer.host : Sanitizer.suffix, Sanitizer.denylist];
}

function judgeSubstring(data: Taint, parts: readonly string[], value: Value): ReturnType<Judge> {
  if (parts.every((part) => /^\.\.\/?$/.test(part))) return [0, withoutParent(data, value)];
  if (isWhole(data) && parts.every((part) => part === '/')) return [0, Sanitizer.contained];
  if (isWhole(data) && parts.every((part) => part === ' ')) return [0, Sanitizer.unspaced];
  // A list of characters that is tried in one turn refuses each of them.
  const characters = parts.filter((part) => part.length === 1 || part === '$(').join('');
  if (isWhole(data) && lacking(characters))
    return [0, lacking(characters) | (parts.includes('..') ? Sanitizer.descending : 0)];
  const namesHost = parts.some((part) => part === HOLE || /\w\.\w|localhost/.test(part));
  return namesHost ? [Sanitizer.substring, Sanitizer.denylist] : [0, 0];
}

const STRING_JUDGES = { startsWith: judgePrefix, endsWith: judgeSuffix, includes: judgeSubstring };

export function stringTest(value: Value, method: keyof typeof STRING_JUDGES, operand: Value): Value {
  const inOperand = taintsIn(operand).map(({ subject }) => subject);
  // A folder that another argument names still holds the path that is resolved against it.
  const isJudged = (data: Taint): boolean =>
    inOperand.length === 0 || (hasTag(data, 'normalised') && !inOperand.includes(data.subject));
  const outcome = test(value, (data) =>
    data.kind === 'input' && isJudged(data) ? STRING_JUDGES[method](data, spellings(operand), value) : [0, 0],
  );
  return method === 'startsWith' && outcome !== PRIMITIVE
    ? withStatementKind(outcome, value, spellings(operand))
    : outcome;
}

export function patternOf(value: Value): RegExp | undefined {
  const [atom] = value;
  return value.length === 1 && atom?.kind === 'constant' && atom.value instanceof RegExp ? atom.value : undefined;
}

export function patternTest(value: Value, pattern: RegExp | undefined): Value {
  const outcome = test(value, (data) => {
    if (data.kind === 'size') return [0, 0];
    // A pattern that cannot be read is the operator's, as a list from elsewhere is.
    if (!pattern) return hasTag(data, 'host') ? [Sanitizer.host, Sanitizer.denylist] : [Sanitizer.pattern, 0];
    if (isHost(data)) return [sanitizersOfHostMatch(pattern), Sanitizer.denylist];
    if (hasTag(data, 'scheme')) return [Sanitizer.scheme, 0];
    if (hasTag(data, 'relative')) return [0, pattern.source.includes('\\.\\.') ? Sanitizer.contained : 0];
    if (hasTag(data, 'item')) return [sanitizersOfMatch(pattern) & Sanitizer.plain ? Sanitizer.piece : 0, 0];
    const vetted = seeksQuantifier(pattern) ? Sanitizer.vetted : 0;
    return isWhole(data) ? [sanitizersOfMatch(pattern), sanitizersOfAbsence(pattern) | vetted] : [0, 0];
  });
  return pattern && outcome !== PRIMITIVE ? withStatementKind(outcome, value, kindsIn(pattern)) : outcome;
}

/** The value is a number, which no shell, path or URL can misread. */
export const numberTest = (value: Value): Value =>
  test(value, (data) => [data.tags.length === 0 ? Sanitizer.plain | Sanitizer.word | Sanitizer.contained : 0, 0]);

/** What holds on each side of a condition; undefined for a side that cannot be taken. */
export interface Truth {
  readonly whenTrue: Guards | undefined;
  readonly whenFalse: Guards | undefined;
  /** Where a setting decides: the side that is taken unless something is configured. */
  readonly byDefault?: boolean;
}

const orElse = (known: Guards | undefined, added: Guards): Guards => (known ? eitherOfSeveral(known, added) : added);

/** An outcome that also comes about in another way does not show that an argument is missing. */
function withoutAbsence(guards: Guards): Guards {
  if (guards.subjects.size === 0) return guards;
  return restricted(guards, (subject) => !(guards.subjects.get(subject)!.sanitizers & Sanitizer.absent));
}

type Answer = boolean | Value | undefined;

/** A test of `first ?? second` speaks for whichever argument the value is, so those of different inputs become one. */
function answersByAtom(value: Value, ask: (atom: Atom) => Answer): { atom: Atom; answer: Answer }[] {
  if (value.length === 1) return [{ atom: value[0]!, answer: ask(value[0]!) }];
  const answers: { atom: Atom; answer: Answer }[] = [];
  for (const atom of value) {
    const answer = ask(atom);
    const added = atom.kind === 'input' && typeof answer === 'object' ? answer[0] : undefined;
    const peer =
      added && answers.find(({ atom: other }) => other.kind === 'input' && other.subject !== (atom as Taint).subject);
    const known = typeof peer?.answer === 'object' ? peer.answer[0] : undefined;
    if (peer && known?.kind === 'guard' && added?.kind === 'guard') {
      peer.answer = [
        {
          kind: 'guard',
          whenTrue: both(known.whenTrue, added.whenTrue),
          whenFalse: both(known.whenFalse, added.whenFalse),
        },
      ];
    } else answers.push({ atom, answer });
  }
  return answers;
}

/** Splits a value by a question that each atom answers with yes, no, a test, or undefined for "either". */
export function decide(value: Value, ask: (atom: Atom) => Answer): Truth {
  let whenTrue: Guards | undefined;
  let whenFalse: Guards | undefined;
  let [isTrueAnyway, isFalseAnyway] = [false, false];
  for (const { atom, answer } of answersByAtom(value, ask)) {
    const outcome = typeof answer === 'object' ? answer[0] : undefined;
    const under = (atom.kind === 'constant' && atom.under) || NO_GUARDS;
    // As the left of `isOff || test`, a flag that is true by default does not yield to the test.
    const ifTrue = atom.kind === 'unknown' && truthByDefault([atom]) ? BY_DEFAULT : under;
    if (answer !== false) whenTrue = orElse(whenTrue, outcome?.kind === 'guard' ? outcome.whenTrue : ifTrue);
    if (answer !== true) whenFalse = orElse(whenFalse, outcome?.kind === 'guard' ? outcome.whenFalse : under);
    if (outcome?.kind === 'guard' || under !== NO_GUARDS) continue;
    isTrueAnyway ||= answer !== false;
    isFalseAnyway ||= answer !== true;
  }
  if (whenTrue && isTrueAnyway) whenTrue = withoutAbsence(whenTrue);
  if (whenFalse && isFalseAnyway) whenFalse = withoutAbsence(whenFalse);
  if (value.length === 0) return { whenTrue: NO_GUARDS, whenFalse: NO_GUARDS };
  if (!whenTrue || !whenFalse || whenTrue === whenFalse) return { whenTrue, whenFalse };
  if (lastBranch(whenTrue) === NO_GUARDS && lastBranch(whenFalse) === NO_GUARDS) return EITHER;
  return { whenTrue: forked(whenTrue), whenFalse: forked(whenFalse) };
}

function isTruthy(atom: Atom): boolean | Value | undefined {
  switch (atom.kind) {
    case 'constant':
      return Boolean(atom.value);
    case 'object':
    case 'function':
    case 'native':
    case 'url':
      return true;
    case 'guard':
      return [atom];
    case 'input':
    case 'size':
      return truthinessTest(atom);
    default:
      return undefined;
  }
}

const ALWAYS: Truth = { whenTrue: NO_GUARDS, whenFalse: undefined };
const NEVER: Truth = { whenTrue: undefined, whenFalse: NO_GUARDS };
const EITHER: Truth = { whenTrue: NO_GUARDS, whenFalse: NO_GUARDS };

export function truthOf(value: Value): Truth {
  if (value === TRUE || value === FALSE) return value === TRUE ? ALWAYS : NEVER;
  const truth = value.every((atom) => atom.kind === 'unknown') ? EITHER : decide(value, isTruthy);
  const byDefault = truth.whenTrue && truth.whenTrue === truth.whenFalse ? truthByDefault(value) : undefined;
  return byDefault === undefined ? truth : { ...EITHER, byDefault };
}

/** `pattern.exec(value)`: a test, whose groups are pieces of the input that has passed it. */
export function patternMatch(value: Value, pattern: RegExp | undefined): Value {
  const sanitization = { sanitizers: pattern ? sanitizersOfGroups(pattern) : EXACT, limit: 0 };
  const groups = inputsIn(value).map((input) => sanitized(tagged(input, 'picked'), sanitization));
  return patternTest(value, pattern).map((atom) => (atom.kind === 'guard' ? { ...atom, groups } : atom));
}

/** The subject of the fact that a member was deleted. It has one of its own, since a value read earlier is still tainted. */
export const withdrawal = (member: string, { isCopy }: { isCopy: boolean }): string =>
  `${member} ${isCopy ? 'uncopied' : 'withdrawn'}`;

/** Whether this path knows that the member with this subject was not sent, or is false or empty. */
export const isAbsent = ({ subjects }: Guards, member: string, known = subjects.get(member)): boolean =>
  ((known?.sanitizers ?? 0) & Sanitizer.absent) !== 0 &&
  !subjects.has(withdrawal(member, { isCopy: false })) &&
  !subjects.has(withdrawal(member, { isCopy: true }));

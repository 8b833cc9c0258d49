// What a regular expression establishes of the strings that it tests or rewrites. A whole pattern is never run.
import { RegExpParser, type AST } from '@eslint-community/regexpp';
import type { Tag } from '../../catalog/types.js';
import { lacking, Sanitizer, SHELL_CHARACTERS } from './sanitizers.js';

/** A part of a pattern that matches one character. */
type Unit = AST.Character | AST.CharacterSet | AST.CharacterClass | AST.ExpressionCharacterClass;

/** The characters that matter to a shell, a path or an address. */
const SPECIAL = [...';&|`$<>()\'"\n/\\@#?:.'];

const parser = new RegExpParser();

const treeOf = ({ source, flags }: RegExp): AST.Pattern =>
  parser.parsePattern(source, 0, source.length, { unicode: flags.includes('u'), unicodeSets: flags.includes('v') });

/** A node and all in it that consumes characters, which a lookaround does not. */
function partsOf(node: AST.Node): AST.Node[] {
  if (node.type === 'Assertion') return [];
  if (node.type === 'Quantifier') return [node, ...partsOf(node.element)];
  const inner = node.type === 'Alternative' ? node.elements : 'alternatives' in node ? node.alternatives : [];
  return [node, ...inner.flatMap(partsOf)];
}

const isUnit = (node: AST.Node): node is Unit => /^(?:Expression)?Character(?:Set|Class)?$/.test(node.type);

/** A wildcard or a negation, which lets in what its author did not think of. */
const isOpen = (node: AST.Node): boolean =>
  node.type === 'Backreference' || ('negate' in node && node.negate) || ('kind' in node && node.kind === 'any');

const matches = (unit: Unit, character: string, { flags }: RegExp): boolean =>
  unit.type === 'Character'
    ? unit.value === character.charCodeAt(0)
    : new RegExp(unit.raw, flags.replace(/[gy]/g, '')).test(character);

function specialsIn(parts: readonly AST.Node[], pattern: RegExp): string {
  return SPECIAL.filter((character) => parts.some((it) => isUnit(it) && matches(it, character, pattern))).join('');
}

/** The special characters that some parts can match; undefined where one is open. */
const alphabetOf = (parts: readonly AST.Node[], pattern: RegExp): string | undefined =>
  parts.some(isOpen) ? undefined : specialsIn(parts, pattern);

function sanitizersOfAlphabet(alphabet: string | undefined): number {
  if (alphabet === undefined) return 0;
  const plain = /[;&|`$<>()'"\n]/.test(alphabet) ? 0 : Sanitizer.plain;
  const word = /[/\\@#?:]/.test(alphabet) ? 0 : Sanitizer.word | Sanitizer.contained;
  const absent = lacking(SHELL_CHARACTERS) & ~lacking(alphabet);
  const rootless = alphabet.includes('/') ? 0 : Sanitizer.contained;
  return plain | word | absent | rootless | (alphabet.includes('.') ? 0 : Sanitizer.descending);
}

const isAnchored = ({ alternatives }: AST.Pattern): boolean =>
  alternatives.every(({ elements }) => elements[0]?.raw === '^' && elements.at(-1)?.raw === '$');

/** Whether all that it matches starts the string, and with something other than a dash. */
function startsWithoutDash({ elements: [start, first] }: AST.Alternative, pattern: RegExp): boolean {
  if (start?.raw !== '^' || !first) return false;
  if (first.type === 'Assertion') return /^\(\?!\\?-\)$/.test(first.raw);
  const mayBeDash = (it: AST.Node): boolean => isUnit(it) && matches(it, '-', pattern);
  return (first.type !== 'Quantifier' || first.min > 0) && !partsOf(first).some(mayBeDash);
}

/** What the strings that a part of a pattern matches may do with some characters. */
interface Edges {
  isEmpty: boolean;
  starts: boolean;
  ends: boolean;
  /** Two of them stand side by side. */
  doubles: boolean;
}

const EMPTY: Edges = { isEmpty: true, starts: false, ends: false, doubles: false };

function edgesOf(node: AST.Node, isOne: (unit: Unit) => boolean): Edges {
  if (node.type === 'Assertion') return EMPTY;
  if (isUnit(node)) return { isEmpty: false, starts: isOne(node), ends: isOne(node), doubles: false };
  if (node.type === 'Quantifier') {
    const { isEmpty, starts, ends, doubles } = edgesOf(node.element, isOne);
    return { isEmpty: isEmpty || node.min === 0, starts, ends, doubles: doubles || (node.max > 1 && starts && ends) };
  }
  if (node.type === 'Alternative') {
    return node.elements
      .map((element) => edgesOf(element, isOne))
      .reduce(
        (a, b) => ({
          isEmpty: a.isEmpty && b.isEmpty,
          starts: a.starts || (a.isEmpty && b.starts),
          ends: b.ends || (b.isEmpty && a.ends),
          doubles: a.doubles || b.doubles || (a.ends && b.starts),
        }),
        EMPTY,
      );
  }
  // A backreference may be anything.
  const options = 'alternatives' in node ? node.alternatives.map((it) => edgesOf(it, isOne)) : undefined;
  const may = (key: keyof Edges): boolean => options?.some((it) => it[key]) ?? true;
  return { isEmpty: may('isEmpty'), starts: may('starts'), ends: may('ends'), doubles: may('doubles') };
}

/** What the order of an anchored pattern's parts shows of a path, though it may have dots and slashes in it. */
function sanitizersOfOrder(tree: AST.Pattern, pattern: RegExp): number {
  const edges = (...characters: string[]): Edges =>
    edgesOf(tree, (unit) => characters.some((character) => matches(unit, character, pattern)));
  const mayNameDrive = specialsIn(partsOf(tree), pattern).includes(':');
  return (
    (edges('.').doubles ? 0 : Sanitizer.descending) | (mayNameDrive || edges('/', '\\').starts ? 0 : Sanitizer.unrooted)
  );
}

const NAMED_HOST = /[a-z\d)]\\\.\(?(?:\?:)?[a-z]{2}|localhost/i;

/** What a match shows of a host name. */
export function sanitizersOfHostMatch(pattern: RegExp): number {
  const { source } = pattern;
  const startsAtLabel = /^(?:\^|\\\.|\((?:\?:)?(?:\^\|\\\.|\\\.\|\^)\))/.test(source) && !/\.[*+](?!\\\.)/.test(source);
  return startsAtLabel && source.endsWith('$') && NAMED_HOST.test(source) ? Sanitizer.host : Sanitizer.pattern;
}

/** What a match shows of a string. */
export function sanitizersOfMatch(pattern: RegExp): number {
  const { source, multiline } = pattern;
  const tree = treeOf(pattern);
  const [, scheme = '', authority, end] = /^(\^[^:]*:\\\/\\\/)((?:\[[^\]]*\]|\\[^/]|[^\\])*)(\\\/)?/.exec(source) ?? [];
  if (authority !== undefined) {
    const isClosed = end !== undefined || authority.endsWith('$');
    const host = partsOf(tree).filter(({ start }) => start >= scheme.length && start < (scheme + authority).length);
    const fixesHost = isClosed && NAMED_HOST.test(authority) && !host.some(isOpen);
    return fixesHost ? Sanitizer.host : NAMED_HOST.test(authority) ? Sanitizer.prefix : Sanitizer.scheme;
  }
  const rooted = source.startsWith('^\\/') ? Sanitizer.rooted : 0;
  const alphabet = !multiline && isAnchored(tree) ? alphabetOf(partsOf(tree), pattern) : undefined;
  const notOption =
    !multiline && tree.alternatives.every((it) => startsWithoutDash(it, pattern)) ? Sanitizer.notOption : 0;
  const hasSpace = partsOf(tree).some((it) => isUnit(it) && matches(it, ' ', pattern));
  const unspaced = !multiline && isAnchored(tree) && !hasSpace ? Sanitizer.unspaced : 0;
  // A negation lets much in, but not what it names.
  const refused =
    !multiline && isAnchored(tree) ? lacking(SHELL_CHARACTERS) & ~lacking(specialsIn(partsOf(tree), pattern)) : 0;
  const ordered = !multiline && isAnchored(tree) ? sanitizersOfOrder(tree, pattern) : 0;
  return rooted | notOption | unspaced | refused | ordered | Sanitizer.pattern | sanitizersOfAlphabet(alphabet);
}

/** The alternatives of a pattern, with a group around them all taken off. */
function optionsOf({ alternatives }: AST.Pattern | AST.Group | AST.CapturingGroup): AST.Alternative[] {
  const [only, ...others] = alternatives.flatMap(({ elements }) => elements);
  const isGroup = others.length === 0 && (only?.type === 'Group' || only?.type === 'CapturingGroup');
  return isGroup ? optionsOf(only) : alternatives;
}

/** The one character that is enough for an alternative to match. */
function soleUnitOf({ elements }: AST.Alternative): Unit | [] {
  const [needed, ...others] = elements.filter((it) => it.type !== 'Quantifier' || it.min > 0);
  const unit = needed?.type === 'Quantifier' && needed.min === 1 ? needed.element : needed;
  return unit && others.length === 0 && isUnit(unit) ? unit : [];
}

/** What is known of a string in which the pattern finds nothing, or from which it has removed all that it finds. */
export function sanitizersOfAbsence(pattern: RegExp): number {
  const options = optionsOf(treeOf(pattern));
  const units = options.flatMap(soleUnitOf);
  const refused = specialsIn(units, pattern);
  // A negation refuses all but a list.
  const listed = units.some(isOpen) ? sanitizersOfAlphabet(SPECIAL.filter((it) => !refused.includes(it)).join('')) : 0;
  const has = (form: RegExp): boolean => options.some(({ raw }) => form.test(raw));
  return (
    listed |
    (units.some((unit) => matches(unit, ' ', pattern)) ? Sanitizer.unspaced : 0) |
    lacking(refused + (has(/^\\\$\\\($/) ? '$' : '')) |
    (refused.includes('/') ? Sanitizer.contained : 0) |
    (has(/\\\.\\\.|\\\.\{2/) || refused.includes('.') ? Sanitizer.descending : 0) |
    (has(/^\^(?:\\s\*)?\\?-(?:\+|-\?)?$/) ? Sanitizer.notOption : 0) |
    (has(/^\^(?:\\\/|\[[\\/]+\])\+?$/) ? Sanitizer.unrooted : 0)
  );
}

/** What is known of a string once a pattern's matches are gone. One pass over `....//` leaves `../`. */
export function sanitizersOfRemoval(pattern: RegExp, { isNormalised }: { isNormalised: boolean }): number {
  const sanitizers = sanitizersOfAbsence(pattern);
  // A normalised path has `..` only at its start.
  if (isNormalised && /^\^\(.*\)[+*]$/.test(pattern.source)) return sanitizers & Sanitizer.descending;
  if (!pattern.global)
    return pattern.source.endsWith('+') ? sanitizers & (Sanitizer.unrooted | Sanitizer.notOption) : 0;
  return /\\\.\\\.[[(\\]/.test(pattern.source) ? sanitizers & ~Sanitizer.descending : sanitizers;
}

/** What is known of a string once each match of a global pattern has become `replacement`, which escapes it. */
export function sanitizersOfEscape(pattern: RegExp, replacement: string): number {
  const found = sanitizersOfAbsence(pattern) & lacking(SHELL_CHARACTERS);
  if (/^'(?:\\'|"'")?'$/.test(replacement)) return found & lacking("'");
  // Between single quotes a backslash escapes nothing.
  return /^\\(?:\$[&1$]|[^])$/.test(replacement) ? found & ~lacking("'") : 0;
}

/** What is known of anything that the pattern's groups capture. */
export function sanitizersOfGroups(pattern: RegExp): number {
  const all = partsOf(treeOf(pattern));
  const groups = all.filter(({ type }) => type === 'CapturingGroup');
  const parts = groups.length > 0 ? groups.flatMap(partsOf) : all;
  const alphabet = alphabetOf(parts, pattern);
  // Whoever wrote `[^/]+` was cutting a name out of an address.
  const isName = alphabet === undefined && !specialsIn(parts, pattern).includes('/');
  const isShort = parts.every((it) => it.type !== 'Quantifier' || it.max < 10);
  return (
    (isName ? Sanitizer.contained : sanitizersOfAlphabet(alphabet)) |
    (isShort ? Sanitizer.bounded | Sanitizer.short : 0)
  );
}

/** The tag of data in which each of these characters has been replaced. */
export const REPLACED = {
  "'": 'single-quotes',
  '"': 'double-quotes',
  '`': 'backticks',
  '\\': 'backslashes',
  '(': 'ungrouped',
  ']': 'brackets',
} as const satisfies Record<string, Tag>;

/**
 * The tags that data with `tags` gains once every match of a pattern is replaced. `replacement` is undefined where it
 * is worked out, which is taken to be done well.
 */
export function tagsOfReplacement(pattern: RegExp, replacement: string | undefined, tags: readonly Tag[]): Tag[] {
  // A shell uses its own escape up, and hands the quote on.
  if (/^'(?:\\'|"'")'$/.test(replacement ?? '')) return [];
  const units = optionsOf(treeOf(pattern)).flatMap(soleUnitOf);
  const replaced = Object.entries(REPLACED).filter(
    ([character, tag]) =>
      units.some((unit) => matches(unit, character, pattern)) && !(tag === 'backslashes' && tags.includes('escaped')),
  );
  const keeps = (quote: string): boolean =>
    /['"]/.test(quote) && replacement !== undefined && (replacement.includes(quote) || /\$[&1]/.test(replacement));
  return [
    ...replaced.map(([, tag]) => tag),
    ...(replaced.some(([character]) => keeps(character)) ? (['escaped'] as const) : []),
    ...(/^\.[*+]|\][*+]|\\[sw][*+]|^\|$/.test(replacement ?? '') ? (['wildcards'] as const) : []),
  ];
}

/** Whether it looks for a quantifier, as a check of another pattern for backtracking does. */
export const seeksQuantifier = ({ source }: RegExp): boolean =>
  /\\[()]/.test(source) && /\[[^\]]*[*+]{2}|\\[*+]/.test(source);

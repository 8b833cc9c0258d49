import { lacking, SHELL_CHARACTERS, Verdict } from './checks.js';

/** The characters that a pattern can match, roughly; undefined where it has a wildcard or a negated class. */
function alphabetOf(source: string): string | undefined {
  let alphabet = '';
  let inClass = false;
  for (let index = 0; index < source.length; index++) {
    const character = source[index]!;
    if (character === '\\') {
      const escaped = source[++index] ?? '';
      if ('SWD'.includes(escaped)) return undefined;
      alphabet += escaped === 's' ? ' \n' : escaped === 'n' ? '\n' : escaped;
    } else if (inClass) {
      inClass = character !== ']';
      if (character === '-' && /^[ -/]-[^\]]/.test(source.slice(index - 1))) return undefined;
      if (inClass) alphabet += character;
    } else if (character === '[') {
      if (source[index + 1] === '^') return undefined;
      inClass = true;
    } else if (character === '.') return undefined;
    else if (character === '(' && source[index + 1] === '?') index += 2;
    else if (!'^$()|*+?{},'.includes(character)) alphabet += character;
  }
  return alphabet;
}

function verdictsOfAlphabet(alphabet: string | undefined): number {
  if (alphabet === undefined) return 0;
  const plain = /[;&|`$<>()'"\n]/.test(alphabet) ? 0 : Verdict.plain;
  const word = /[/\\@#?:]/.test(alphabet) ? 0 : Verdict.word | Verdict.contained;
  const absent = lacking(SHELL_CHARACTERS) & ~lacking(alphabet);
  const rootless = alphabet.includes('/') ? 0 : Verdict.contained;
  return plain | word | absent | rootless | (alphabet.includes('.') ? 0 : Verdict.descending);
}

/** The pattern with each group and class emptied, so that what is left of `|` divides the whole. */
function topLevel(source: string): string {
  let rest = source.replace(/\\./g, 'x').replace(/\[[^\]]*\]/g, 'x');
  for (let before = ''; before !== rest;) [before, rest] = [rest, rest.replace(/\([^()]*\)/g, 'x')];
  return rest;
}

const isAnchored = ({ source, multiline }: RegExp): boolean =>
  !multiline &&
  topLevel(source)
    .split('|')
    .every((option) => option.startsWith('^') && option.endsWith('$'));

const NAMED_HOST = /[a-z\d)]\\\.\(?(?:\?:)?[a-z]{2}|localhost/i;

/** What a match shows of a host name. */
export function verdictsOfHostMatch(pattern: RegExp): number {
  const { source } = pattern;
  const startsAtLabel = /^(?:\^|\\\.|\((?:\?:)?(?:\^\|\\\.|\\\.\|\^)\))/.test(source) && !/\.[*+](?!\\\.)/.test(source);
  return startsAtLabel && source.endsWith('$') && NAMED_HOST.test(source) ? Verdict.host : Verdict.pattern;
}

/** What a match shows of a string. The pattern is read, never run. */
export function verdictsOfMatch(pattern: RegExp): number {
  const { source } = pattern;
  const [, authority, end] = /^\^[^:]*:\\\/\\\/((?:\[[^\]]*\]|\\[^/]|[^\\])*)(\\\/)?/.exec(source) ?? [];
  if (authority !== undefined) {
    const isClosed = end !== undefined || authority.endsWith('$');
    const fixesHost =
      isClosed && NAMED_HOST.test(authority) && alphabetOf(authority.replace(/\([^)]*$/, '')) !== undefined;
    return fixesHost ? Verdict.host : NAMED_HOST.test(authority) ? Verdict.prefix : Verdict.scheme;
  }
  const rooted = source.startsWith('^\\/') ? Verdict.rooted : 0;
  return rooted | Verdict.pattern | (isAnchored(pattern) ? verdictsOfAlphabet(alphabetOf(source)) : 0);
}

/** What is known of a string in which the pattern finds nothing, or from which it has removed all that it finds. */
export function verdictsOfAbsence({ source }: RegExp): number {
  if (/^\\W\+?$/.test(source)) return verdictsOfAlphabet('');
  if (/^\\D\+?$/.test(source)) return verdictsOfAlphabet('0');
  const allowed = /^\[\^(.*)\]\+?$/.exec(source)?.[1];
  if (allowed !== undefined) return verdictsOfAlphabet(alphabetOf(`[${allowed}]`));
  const options = optionsOf(source);
  const refused = options
    .map((option) => /^\[(?!\^)(.*)\]\+?$/.exec(option)?.[1] ?? /^\\?(.)$/.exec(option)?.[1] ?? '')
    .join('');
  const breaks = /\\[ns]|\\(?:x|u00)00-|\\0-/.test(source) ? '\n' : '';
  const substitutes = options.includes('\\$\\(') ? '$' : '';
  const climbs = options.some((option) => /\\\.\\\.|\\\.\{2/.test(option));
  return (
    lacking(refused + breaks + substitutes) |
    (refused.includes('/') ? Verdict.contained : 0) |
    (climbs || refused.includes('.') ? Verdict.descending : 0) |
    (options.some((option) => /^\^(?:\\\/|\[[\\/]+\])\+?$/.test(option)) ? Verdict.unrooted : 0)
  );
}

/** The alternatives of a pattern, with a group around them all taken off. */
function optionsOf(source: string): string[] {
  const inner = /^\((?:\?:)?(.*)\)$/.exec(source)?.[1] ?? source;
  return inner.match(/(?:\\.|\[(?:\\.|[^\]\\])*\]|[^|])+/g) ?? [];
}

/** What is known of a string once a pattern's matches are gone. One pass over `....//` leaves `../`. */
export function verdictsOfRemoval(pattern: RegExp, isNormalised: boolean): number {
  const verdicts = verdictsOfAbsence(pattern);
  // A normalised path has `..` only at its start.
  if (isNormalised && /^\^\(.*\)[+*]$/.test(pattern.source)) return verdicts & Verdict.descending;
  if (!pattern.global) return pattern.source.endsWith('+') ? verdicts & Verdict.unrooted : 0;
  return /\\\.\\\.[[(\\]/.test(pattern.source) ? verdicts & ~Verdict.descending : verdicts;
}

/** What is known of a string once each match of a global pattern has become `replacement`, which escapes it. */
export function verdictsOfEscape(pattern: RegExp, replacement: string): number {
  const found = verdictsOfAbsence(pattern) & lacking(SHELL_CHARACTERS);
  if (/^'(?:\\'|"'")?'$/.test(replacement)) return found & lacking("'");
  // Between single quotes a backslash escapes nothing.
  return /^\\(?:\$[&1$]|[^])$/.test(replacement) ? found & ~lacking("'") : 0;
}

/** What is known of anything that the pattern's groups capture. */
export function verdictsOfGroups({ source }: RegExp): number {
  const groups =
    source
      .replace(/\\[()]/g, '_')
      .match(/\((?:\?<\w+>|(?!\?))[^]*?\)/g)
      ?.join('')
      .replace(/\?<\w+>/g, '') ?? source;
  const alphabet = alphabetOf(groups);
  // Whoever wrote `[^/]+` was cutting a name out of an address.
  const verdicts =
    alphabet === undefined && /^(?:\(\[\^[^\]]*\/[^\]]*\][+*]\??\))+$/.test(groups)
      ? Verdict.contained
      : verdictsOfAlphabet(alphabet);
  return verdicts | (/[+*]|,\}|\d\d\}/.test(groups) ? 0 : Verdict.bounded | Verdict.short);
}

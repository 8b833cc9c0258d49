// Where a handler's arguments stand in a text that something else will parse, and whether they can leave that place.
import { isProbe } from '../analysis/calls/insensitive.js';
import { itemsOf } from '../analysis/domain/objects.js';
import { HOLE } from '../analysis/domain/text.js';
import { atomsOf, NOTHING, stringsOf, unionOf } from '../analysis/domain/values.js';
import { REPLACED } from '../analysis/taint/patterns.js';
import { lacking, Sanitizer } from '../analysis/taint/sanitizers.js';
import { hasTag, isNumeric, passed, sanitizationOf } from '../analysis/taint/taints.js';
import type { Atom, InputTaint, LibraryCall, Value } from '../analysis/types.js';
import type { SourceLanguage } from '../catalog/inputs.js';
import type { ArgumentPath } from '../catalog/registration.js';
import { BEGINNING, past, type Cursor } from './source-syntax.js';

/** An argument at its place in a text. */
export interface Paste extends Cursor {
  readonly input: InputTaint;
  /** The fixed text that follows it. */
  readonly after: string;
}

/** The strings that a call is given at these places. */
export const textAt = ({ args }: LibraryCall, places: readonly ArgumentPath[]): Value =>
  unionOf(places, ([position, name]) => {
    const argument = args.at(position) ?? NOTHING;
    return name === undefined
      ? argument.filter((atom) => atom.kind !== 'object')
      : unionOf(atomsOf(argument, 'object'), (object) => object.properties.get(name)?.value ?? NOTHING);
  });

/** `JSON.stringify` is recorded as an opening quote and the data, though the string that it gives is closed. */
function withoutJsonQuotes(parts: readonly Value[]): Value[] {
  const isSerialised = (part: Value = NOTHING): boolean =>
    part.length > 0 && part.every((it) => (it.kind === 'input' || it.kind === 'size') && hasTag(it, 'json'));
  return parts.map((part, index) =>
    isSerialised(parts[index + 1])
      ? part.map((it) => (it.kind === 'constant' ? { ...it, value: String(it.value).replace(/"$/, '') } : it))
      : part,
  );
}

export function pastesIn(text: Value, language: SourceLanguage | undefined, start = BEGINNING): Paste[] {
  const pastes: Paste[] = [];
  const visited = new Map<Atom, Cursor>();
  const readAtom = (atom: Atom, at: Cursor, after: string): Cursor => {
    if (atom.kind === 'constant') return past(String(atom.value), at, language);
    if (atom.kind === 'input' && !isProbe(atom)) pastes.push({ ...at, input: atom, after });
    if (atom.kind !== 'text' && (atom.kind !== 'object' || atom.shape !== 'array')) return past(HOLE, at, language);
    const known = visited.get(atom);
    if (known) return known;
    visited.set(atom, at);
    const parts = atom.kind === 'text' ? withoutJsonQuotes(atom.parts) : [itemsOf(atom)];
    const following = (index: number): string => (parts[index + 1] ? (stringsOf(parts[index + 1]!)[0] ?? HOLE) : after);
    const end = parts.reduce((cursor, part, index) => read(part, cursor, following(index)), at);
    visited.set(atom, end);
    return end;
  };
  // Of several readings, one that adds something says most about what comes next.
  const read = (value: Value, at: Cursor, after: string): Cursor =>
    value.map((atom) => readAtom(atom, at, after)).find(({ before }) => before !== at.before) ?? at;
  read(text, start, '');
  // Code that puts a backslash or a second quote beside a piece of an argument is escaping it by hand.
  const isEscaping = ({ input, before, after }: Paste): boolean =>
    /(?<!\\)\\$/.test(before) || (hasTag(input, 'item') && /^(?:\\['"`]|''|""|``)$/.test(after));
  const escaped = new Set(pastes.filter(isEscaping).map(({ input }) => input.subject));
  // Code that quotes a value on one branch leaves it bare on another because it is no string there.
  const isNoString = ({ input, closer, before }: Paste): boolean =>
    closer === '' &&
    pastes.some(
      (it) =>
        it.input.subject === input.subject && it.closer !== '' && before.endsWith(it.before.replace(/[EN]?['"]$/, '')),
    );
  return pastes.filter((paste) => !escaped.has(paste.input.subject) && !isNoString(paste));
}

/** Whether nothing in it means anything to a parser. */
export const isInert = ({ guards }: LibraryCall, input: InputTaint): boolean =>
  isNumeric(input) ||
  (['encoded', 'scheme', 'templated'] as const).some((tag) => hasTag(input, tag)) ||
  passed(input, guards, Sanitizer.plain);

/** `quote`: it ends the string around it. `backslash`: it undoes the escape of that quote. `bare`: it is in no string. */
export type Breakout = 'quote' | 'backslash' | 'bare';

/** How an argument can come to be read as code; undefined where it cannot. */
export function breakoutOf(
  call: LibraryCall,
  { input, closer, before }: Paste,
  { hasBackslashEscapes }: { hasBackslashEscapes: boolean },
): Breakout | undefined {
  if (isInert(call, input)) return undefined;
  const sanitizers = sanitizationOf(input, call.guards)?.sanitizers ?? 0;
  const lacks = (characters: string): boolean => (lacking(characters) & ~sanitizers) === 0;
  const quote = (["'", '"', '`'] as const).find((it) => closer.startsWith(it));
  const isJson = hasTag(input, 'json') && !hasTag(input, 'parsed');
  if (isJson && quote !== "'" && quote !== '`') return undefined;
  if (quote) {
    if (!hasTag(input, REPLACED[quote])) return lacks(quote) ? undefined : 'quote';
    const isUndone = hasTag(input, 'escaped') && !hasTag(input, 'backslashes') && !isJson && quote !== '`';
    return isUndone && hasBackslashEscapes ? 'backslash' : undefined;
  }
  // T-SQL quotes a name in brackets.
  if (before.endsWith('[') && hasTag(input, 'brackets')) return undefined;
  const isEscaped = Object.values(REPLACED).some((tag) => hasTag(input, tag)) || lacks("'") || lacks('"');
  // Past a slash, the engine has lost the order of the parts, and so the quotes around this one.
  if (isEscaped && (closer !== '' || before.endsWith('/'))) return undefined;
  return lacks(`'";`) && sanitizers & Sanitizer.unspaced ? undefined : 'bare';
}

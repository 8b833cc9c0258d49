import { memo } from '../../util/memo.js';
import { newText, taintsIn } from '../taint/taints.js';
import type { Atom, Value } from '../types.js';
import { constant, onlyConstant, stringsOf, unionOf } from './values.js';

const MAX_FOLDED = 8;
const MAX_FOLDED_LENGTH = 4000;
const MAX_INLINED_PARTS = 24;
const MAX_NESTING = 12;

function fold(parts: readonly Value[]): string[] | undefined {
  let strings = [''];
  for (const part of parts) {
    if (part.length === 0 || strings.length * part.length > MAX_FOLDED) return undefined;
    const next: string[] = [];
    for (const atom of part) {
      if (atom.kind !== 'constant') return undefined;
      for (const start of strings) next.push(start + String(atom.value));
    }
    strings = next;
  }
  return strings.every((text) => text.length <= MAX_FOLDED_LENGTH) ? strings : undefined;
}

/** The levels of texts in a value, counting its own. */
function nestingOf(value: Value): number {
  let nesting = 0;
  for (let index = 0; index < value.length; index++) {
    const atom = value[index]!;
    if (atom.kind === 'text' && atom.nesting >= nesting) nesting = atom.nesting + 1;
  }
  return nesting;
}

/** The string made of these parts. */
export function concat(parts: readonly Value[]): Value {
  const folded = fold(parts);
  if (folded) return unionOf(folded, constant);
  const flat: Value[] = [];
  for (const part of parts) {
    const only = part.length === 1 ? part[0] : undefined;
    if (only?.kind === 'constant' && only.value === '') continue;
    const previous = only?.kind === 'constant' && flat.at(-1)?.length === 1 ? flat.at(-1)?.[0] : undefined;
    if (only?.kind === 'constant' && previous?.kind === 'constant')
      flat[flat.length - 1] = constant(`${String(previous.value)}${String(only.value)}`);
    else if (only?.kind === 'text' && only.parts.length < MAX_INLINED_PARTS) flat.push(...only.parts);
    // A report built by hundreds of conditional appends keeps its data and loses its order.
    else if (nestingOf(part) > MAX_NESTING) flat.push(constant('/'), taintsIn(part));
    else flat.push(part);
  }
  return [newText(flat, Math.max(0, ...flat.map(nestingOf)))];
}

/** Changes the constant parts of the texts in a value. */
export function mapConstants(value: Value, change: (part: string) => string, done = new Map<Atom, Atom>()): Value {
  return value.map((atom) => {
    if (atom.kind === 'constant' && typeof atom.value === 'string') return constant(change(atom.value))[0]!;
    if (atom.kind !== 'text') return atom;
    const changedParts = (): Value[] => atom.parts.map((part) => mapConstants(part, change, done));
    return memo(done, atom, () => newText(changedParts(), atom.nesting));
  });
}

/** Marks the place of a part that is not a constant, in what `spellings` gives. */
export const HOLE = '\0';

const MAX_SPELLINGS = 16;

function joined(starts: readonly string[], ends: readonly string[]): string[] {
  const texts: string[] = [];
  for (const start of starts) for (const end of ends) if (texts.push(start + end) >= MAX_SPELLINGS) return texts;
  return texts;
}

/** The ways in which a string may read, with `HOLE` for each part that is not known and not in `known`. */
export function spellings(value: Value, known = new Map<Atom, string[]>()): string[] {
  const all = value.flatMap((atom) => {
    if (atom.kind === 'constant') return [String(atom.value)];
    if (atom.kind !== 'text') return known.get(atom) ?? [HOLE];
    let texts = known.get(atom);
    if (texts) return texts;
    texts = [''];
    for (const part of atom.parts) {
      const ends = part.length === 0 ? [HOLE] : spellings(part, known);
      texts = joined(texts, ends);
    }
    known.set(atom, texts);
    return texts;
  });
  return [...new Set(all)].slice(0, MAX_SPELLINGS);
}

/** The string that it surely is. */
export function onlyString(value: Value | undefined): string | undefined {
  return value && onlyConstant(value) ? stringsOf(value)[0] : undefined;
}

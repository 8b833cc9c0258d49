// Changes to a text as a whole, and how much of it a slice keeps.

import {
  definedPart,
  isTaint,
  isUnknownPrimitive,
  numbersOf,
  onlyConstant,
  PRIMITIVE,
  UNDEFINED,
} from '../domain/values.js';
import type { Engine } from '../engine.js';
import { limitOf } from '../taint/guards.js';
import { Sanitizer } from '../taint/sanitizers.js';
import { mapTaints, sanitized, tagged } from '../taint/taints.js';
import { wireBytes } from '../taint/wire.js';
import type { Atom, Taint, Value } from '../types.js';

/** Changes the data in a string. What held no data becomes an unknown string. */
export function changed(receiver: Value, change: (data: Taint) => Taint, done?: WeakMap<Atom, Atom>): Value {
  const kept = receiver.map((atom) =>
    isTaint(atom) || atom.kind === 'text' || atom.kind === 'url' || isUnknownPrimitive(atom) ? atom : PRIMITIVE[0]!,
  );
  return mapTaints(kept.length > 1 ? [...new Set(kept)] : kept, change, done);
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

/** A pattern that takes time in proportion to the text, at worst squared. */
export const isTame = ({ source }: RegExp): boolean =>
  !/\)[*+{]|\\\d/.test(source) && (source.match(/[*+{]/g) ?? []).length <= 1;

/** A text of which this many units are kept, as `unitsKept` counts them. */
export function cutTo({ memory }: Engine, text: Value, units: number): Value {
  return changed(
    text,
    (data) => {
      if (units === Infinity) return data.kind === 'size' ? data : tagged(data, 'picked');
      const limit = data.kind === 'size' ? wireBytes(data, units) : 0;
      return sanitized(data.kind === 'size' ? data : tagged(data, 'picked'), { sanitizers: Sanitizer.short, limit });
    },
    memory.changedBy(`cut to ${units}`),
  );
}

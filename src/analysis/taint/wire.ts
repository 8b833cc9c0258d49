import { peek } from '../domain/objects.js';
import { stringsOf } from '../domain/values.js';
import type { SizeTaint } from '../types.js';
import { hasTag } from './taints.js';

/** The most bytes that JSON spends on one UTF-16 unit: a control character takes six, and anything serialised three. */
const WORST_TEXT = 6;
const WORST_SERIALISED = 3;

function isText(data: SizeTaint): boolean {
  if (hasTag(data, 'converted') || data.source.api.asText) return true;
  const encodings = data.source.args.slice(1).flatMap((value) => stringsOf([...value, ...peek(value, 'encoding')]));
  return encodings.some((encoding) => /^utf-?8$/i.test(encoding));
}

/** The most bytes on the wire that this many characters, bytes or items of the data can take. */
export function wireBytes(data: SizeTaint, count: number): number {
  if (hasTag(data, 'number') || hasTag(data, 'lines')) return count;
  if (hasTag(data, 'json')) return count * WORST_SERIALISED;
  return isText(data) ? count * WORST_TEXT : count;
}

/** The most bytes that a cut of this data may have counted for one character, whatever was done to it since. */
export const widestUnitOf = (data: SizeTaint): number => (isText(data) ? WORST_TEXT : wireBytes(data, 1));

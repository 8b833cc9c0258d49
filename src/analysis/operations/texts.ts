// Replacing within a text, and splitting it.

import { concat, mapConstants, onlyString, spellings } from '../domain/text.js';
import { constant, PRIMITIVE, union } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { newArray } from '../state/heap.js';
import { sanitizersOfAbsence, sanitizersOfEscape, sanitizersOfRemoval, tagsOfReplacement } from '../taint/patterns.js';
import { Sanitizer } from '../taint/sanitizers.js';
import { hasTag, sanitized, tagged, taintsIn } from '../taint/taints.js';
import type { Place, Taint, Value } from '../types.js';
import { changed, isTame } from './cuts.js';

/** A text in which `found` has given way to `replacement`. `inserted` is all that may have been put in. */
export function replacedIn(
  receiver: Value,
  found: RegExp | undefined,
  replacement: Value,
  inserted = replacement,
): Value {
  const text = onlyString(replacement);
  const sanitizersFor = (data: Taint): number => {
    if (data.kind === 'size' || !found || text === undefined) return 0;
    if (/^[\w -]*$/.test(text)) return sanitizersOfRemoval(found, { isNormalised: hasTag(data, 'normalised') });
    return found.global ? sanitizersOfEscape(found, text) : 0;
  };
  const escapes = found?.global && text !== undefined && isTame(found) ? sanitizersOfEscape(found, text) : 0;
  // The quotes that a line already has are escaped with its data.
  const line = escapes ? mapConstants(receiver, (part) => part.replace(found!, text!)) : receiver;
  const own = changed(line, (data) => {
    const sanitizers = sanitizersFor(data);
    const isAgain = (escapes & (data.sanitized?.sanitizers ?? 0)) !== 0 && data.kind === 'input';
    const view = tagged(isAgain ? tagged(data, 'requoted') : data, 'converted');
    const gained = found?.global && data.kind === 'input' ? tagsOfReplacement(found, text, data.tags) : [];
    return sanitized(gained.reduce(tagged, view), sanitizers ? { sanitizers, limit: 0 } : undefined);
  });
  // `replace(/\/?$/, '/')` makes sure of a separator at the end.
  if (/^[/\\]$/.test(text ?? '') && /[?*]\$$/.test(found?.source ?? '')) return concat([own, replacement]);
  const added = taintsIn(inserted);
  // Where the placeholder stood is not known, so it is taken to lie past the host.
  return added.length > 0 ? concat([own, constant('/'), added]) : own;
}

interface Split {
  separator: string | RegExp | undefined;
  /** Only the last piece is used. */
  isLast: boolean;
  /** There are at most so many pieces. */
  isCapped: boolean;
}

/** The list of a text's pieces. */
export function piecesOf(
  engine: Engine,
  receiver: Value,
  node: Place,
  { separator: by = '', isLast, isCapped }: Split,
): Value {
  const separator = typeof by === 'string' ? by : by.source;
  // One segment of a path names no other folder, though several put together again may.
  const isName = isLast && separator.includes('/');
  const pieces = taintsIn(receiver).map((data) =>
    tagged(data.kind === 'size' ? tagged(data, 'lines') : isName ? tagged(data, 'basename') : data, 'item'),
  );
  // A line with words of the server's own was not meant to get further words from its data.
  const isBuilt =
    /^(?: |\\s|\[(?: |\\[st])+\])[+*]?$/.test(separator) && spellings(receiver).every((it) => /\w/.test(it));
  const words = pieces.map((data) => (isBuilt && data.kind === 'input' ? tagged(data, 'word') : data));
  // What a text is split on is in none of its pieces.
  const isPlain =
    typeof by !== 'string' && words.length > 0 && !separator.includes('(') && sanitizersOfAbsence(by) & Sanitizer.plain;
  const items = isPlain
    ? words.map((data) => (data.kind === 'input' ? sanitized(data, { sanitizers: Sanitizer.plain, limit: 0 }) : data))
    : words;
  const list = newArray(engine, node, [union(PRIMITIVE, items)]);
  list.sizedBy = taintsIn(receiver).flatMap((data) =>
    data.kind === 'input' && !isCapped ? tagged(data, 'length') : [],
  );
  list.capped = isCapped;
  return [list];
}

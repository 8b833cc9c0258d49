import type { Place } from './types.js';

export const fileOf = (place: Place): string => place.getSourceFile().fileName;

export const isModule = (place: Place): boolean => place.parent === undefined;

export const contains = (outer: Place, inner: Place): boolean =>
  outer.pos <= inner.pos && inner.end <= outer.end && outer.getSourceFile() === inner.getSourceFile();

/** Orders nodes by file, then by position. */
export function compareNodes(a: Place, b: Place): number {
  if (a === b) return 0;
  const first = a.getSourceFile().fileName;
  const second = b.getSourceFile().fileName;
  return first === second ? a.pos - b.pos : first < second ? -1 : 1;
}

import { childOf } from './paths.js';
import type { View } from './view.js';

/** Past this many entries a folder is no set of documents that an author keeps. */
const MAX_ENTRIES = 5000;

/** The bytes of a file, or of the largest in a folder. Undefined where there is none, hidden files aside. */
export function largestFileAt(view: View, start: string): number | undefined {
  let largest: number | undefined;
  const paths = [start];
  for (const path of paths) {
    const extent = view.extent(path);
    if (typeof extent === 'number') largest = Math.max(largest ?? 0, extent);
    else for (const name of extent ?? []) paths.push(childOf(path, name));
    if (paths.length > MAX_ENTRIES) return Infinity;
  }
  return largest;
}

import { readdirSync } from 'node:fs';
import { statOf } from './disk.js';
import { childOf } from './paths.js';

/** Past this many entries a folder is no set of documents that an author keeps. */
const MAX_ENTRIES = 5000;

/** The bytes of a file, or of the largest in a folder. Undefined where there is none, hidden files aside. */
export function largestFileAt(start: string): number | undefined {
  let largest: number | undefined;
  const paths = [start];
  for (const path of paths) {
    const stats = statOf(path);
    if (stats?.isFile()) largest = Math.max(largest ?? 0, stats.size);
    if (!stats?.isDirectory()) continue;
    try {
      for (const name of readdirSync(path)) if (!name.startsWith('.')) paths.push(childOf(path, name));
    } catch {
      return Infinity;
    }
    if (paths.length > MAX_ENTRIES) return Infinity;
  }
  return largest;
}

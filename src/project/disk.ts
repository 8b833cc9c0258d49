import { readdirSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs';
import { memo } from './memo.js';
import { childOf, normalizePath } from './paths.js';
import { readContent, sameContent, unreadable, type Content } from './text.js';

export interface Entry {
  isFolder: boolean;
  /** Where a symbolic link leads. */
  target?: string;
}

export interface Listing {
  entries: ReadonlyMap<string, Entry>;
  problem?: string;
}

interface Observed<Value> {
  value: Value;
  stats: Stats | undefined;
  /** Changed so shortly before it was read that a further change might get the same timestamp. */
  recent: boolean;
}

const FILE: Entry = { isFolder: false };
const FOLDER: Entry = { isFolder: true };

/** Remembers what was read from the file system, and finds out cheaply whether any of it has changed. */
export class Disk {
  readonly #files = new Map<string, Observed<Content | undefined>>();
  readonly #folders = new Map<string, Observed<Listing | undefined>>();

  get size(): number {
    return this.#files.size + this.#folders.size;
  }

  read(file: string): Content | undefined {
    return memo(this.#files, file, () => observe(file, readContent, unreadable)).value;
  }

  list(folder: string): Listing | undefined {
    return memo(this.#folders, folder, () => observe(folder, readListing, unlistable)).value;
  }

  /** Reads again whatever may have changed, and says whether anything did. */
  refresh(): boolean {
    const filesChanged = refreshAll(this.#files, (file) => observe(file, readContent, unreadable), sameContent);
    const foldersChanged = refreshAll(this.#folders, (folder) => observe(folder, readListing, unlistable), sameListing);
    return filesChanged || foldersChanged;
  }
}

function refreshAll<Value>(
  cache: Map<string, Observed<Value | undefined>>,
  readAgain: (path: string) => Observed<Value | undefined>,
  same: (a: Value | undefined, b: Value | undefined) => boolean,
): boolean {
  let changed = false;
  for (const [path, before] of cache) {
    if (!before.recent && sameStats(before.stats, statOf(path))) continue;
    const after = readAgain(path);
    if (same(before.value, after.value)) after.value = before.value;
    else changed = true;
    if (after.value === undefined) cache.delete(path);
    else cache.set(path, after);
  }
  return changed;
}

function observe<Value>(
  path: string,
  read: (path: string, stats: Stats) => Value,
  failed: (error: unknown) => Value,
): Observed<Value | undefined> {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    // Whole seconds betray a file system with coarse timestamps.
    const recent = stats !== undefined && Math.abs(Date.now() - stats.ctimeMs) < (stats.ctimeMs % 1000 ? 50 : 2000);
    return { stats, recent, value: stats && read(path, stats) };
  } catch (error) {
    return { stats: statOf(path), recent: false, value: failed(error) };
  }
}

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function sameStats(a: Stats | undefined, b: Stats | undefined): boolean {
  return a?.ctimeMs === b?.ctimeMs && a?.mtimeMs === b?.mtimeMs && a?.size === b?.size && a?.ino === b?.ino;
}

function readListing(folder: string): Listing {
  const entries = new Map<string, Entry>();
  for (const dirent of readdirSync(folder, { withFileTypes: true })) entries.set(dirent.name, entryOf(folder, dirent));
  return { entries };
}

function entryOf(folder: string, dirent: Dirent): Entry {
  if (!dirent.isSymbolicLink()) return dirent.isDirectory() ? FOLDER : FILE;
  const link = childOf(folder, dirent.name);
  const stats = statOf(link);
  return stats ? { isFolder: stats.isDirectory(), target: normalizePath(realpathSync(link)) } : FILE;
}

function unlistable(error: unknown): Listing {
  return { entries: new Map(), ...unreadable(error) };
}

function sameListing(a: Listing | undefined, b: Listing | undefined): boolean {
  if (!a || !b) return a === b;
  if (a.problem !== b.problem || a.entries.size !== b.entries.size) return false;
  return [...a.entries].every(([name, { isFolder, target }]) => {
    const other = b.entries.get(name);
    return other?.isFolder === isFolder && other.target === target;
  });
}

import { readdirSync, readFileSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { memo } from '../util/memo.js';
import { trackedPathsIn } from './git-index.js';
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

/** A file's bytes, or the names in a folder that are not hidden. */
export type Extent = number | readonly string[];

interface Observed<Value> {
  value: Value;
  stats: Stats | undefined;
  /** Changed so shortly before it was read that a further change might get the same timestamp. */
  recent: boolean;
}

/** Other files, such as logs and editors' swap files, may come and go unnoticed. */
const RELEVANT_FILE =
  /\.(?:[cm]?[jt]sx?|jsonc?|ya?ml|git|gitignore|py)$|^(?:pyproject\.toml|requirements\.txt|pyvenv\.cfg|(?:uv|poetry|pdm)\.lock)$/;

const FILE: Entry = { isFolder: false };
const FOLDER: Entry = { isFolder: true };

/** Remembers what was read from the file system, and finds out cheaply whether any of it has changed. */
export class Disk {
  readonly files = new Watched<Content>(readContent, unreadable, sameContent);
  readonly folders = new Watched<Listing>(readListing, unlistable, sameListing);
  /** Single paths, for folders that are not worth listing. */
  readonly entries = new Watched<Entry>(
    (_path, stats) => (stats.isDirectory() ? FOLDER : FILE),
    () => undefined,
    Object.is,
  );
  /** For files of any kind whose size alone matters. */
  readonly extents = new Watched<Extent>(readExtent, unmeasurable, isDeepStrictEqual);
  /** The paths in each of git's indexes. */
  readonly indexes = new Watched<readonly string[]>(readIndex, () => undefined, isDeepStrictEqual);
  readonly #all = [this.files, this.folders, this.entries, this.extents, this.indexes];

  get size(): number {
    return this.files.size + this.folders.size + this.extents.size;
  }

  /** Reads again whatever may have changed, and gives the paths where something did. */
  refresh(): string[] {
    return this.#all.flatMap((watched) => watched.refresh());
  }

  /** Called when nobody relies any longer on a path's absence. */
  forgetMissing(): void {
    for (const watched of this.#all) watched.forgetMissing();
  }
}

/** One kind of fact about paths. It is undefined for a path that does not exist. */
class Watched<Value> {
  readonly #observed = new Map<string, Observed<Value | undefined>>();

  constructor(
    private readonly read: (path: string, stats: Stats) => Value,
    private readonly failed: (error: unknown) => Value | undefined,
    private readonly same: (a: Value | undefined, b: Value | undefined) => boolean,
  ) {}

  get size(): number {
    return this.#observed.size;
  }

  get(path: string): Value | undefined {
    return memo(this.#observed, path, () => this.#observe(path)).value;
  }

  refresh(): string[] {
    const changed: string[] = [];
    for (const [path, before] of this.#observed) {
      if (!before.recent && sameStats(before.stats, statOf(path))) continue;
      const after = this.#observe(path);
      if (this.same(before.value, after.value)) after.value = before.value;
      else changed.push(path);
      this.#observed.set(path, after);
    }
    return changed;
  }

  forgetMissing(): void {
    for (const [path, { value }] of this.#observed) if (value === undefined) this.#observed.delete(path);
  }

  #observe(path: string): Observed<Value | undefined> {
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      // Whole seconds betray a file system with coarse timestamps.
      const recent = stats !== undefined && Math.abs(Date.now() - stats.ctimeMs) < (stats.ctimeMs % 1000 ? 50 : 2000);
      return { stats, recent, value: stats && this.read(path, stats) };
    } catch (error) {
      return { stats: statOf(path), recent: false, value: this.failed(error) };
    }
  }
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function sameStats(a: Stats | undefined, b: Stats | undefined): boolean {
  return a?.ctimeMs === b?.ctimeMs && a?.mtimeMs === b?.mtimeMs && a?.size === b?.size && a?.ino === b?.ino;
}

const readIndex = (path: string, stats: Stats): string[] => (stats.isFile() ? trackedPathsIn(readFileSync(path)) : []);

const readExtent = (path: string, stats: Stats): Extent =>
  stats.isDirectory() ? readdirSync(path).filter((name) => !name.startsWith('.')) : stats.size;

/** A folder that cannot be listed may hold anything, and a looping link nothing. */
const unmeasurable = (error: unknown): Extent | undefined =>
  (error as NodeJS.ErrnoException).syscall === 'scandir' ? Infinity : undefined;

function readListing(folder: string): Listing {
  const entries = new Map<string, Entry>();
  for (const dirent of readdirSync(folder, { withFileTypes: true })) {
    const entry = entryOf(folder, dirent);
    if (entry.isFolder || RELEVANT_FILE.test(dirent.name)) entries.set(dirent.name, entry);
  }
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

import { memo, perObject } from '../util/memo.js';
import { parseData, type Data } from './data.js';
import type { Disk, Entry, Extent, Listing } from './disk.js';
import { ancestors, childOf, folderOf, isWithin, nameOf, pathBelow } from './paths.js';
import type { Content, FileText } from './text.js';

const parsesOf = perObject<FileText, Map<string, Data>>(() => new Map());

/** The disk with unsaved text laid over it. Whatever it has answered once, it answers for good. */
export class View {
  readonly #contents = new Map<string, Content | undefined>();
  readonly #listings = new Map<string, Listing>();
  readonly #extents = new Map<string, Extent | undefined>();
  readonly #data = new Map<string, Data>();

  constructor(
    private readonly disk: Disk,
    /** Folders in here are listed whole. Elsewhere single names are looked up, so that unrelated changes go unseen. */
    private readonly root?: string,
    readonly unsaved: ReadonlyMap<string, Content> = new Map(),
  ) {}

  read(file: string): Content | undefined {
    return memo(this.#contents, file, () => this.unsaved.get(file) ?? this.disk.files.get(file));
  }

  /** Undefined if the file is missing, unreadable, binary or too large. */
  content(file: string): FileText | undefined {
    const content = this.read(file);
    return content && 'text' in content ? content : undefined;
  }

  text(file: string): string | undefined {
    return this.isFile(file) ? this.content(file)?.text : undefined;
  }

  /** What a JSON or YAML file holds; undefined if it is missing or broken. */
  data(file: string): unknown {
    return this.parsed(file).value;
  }

  parsed(file: string): Data {
    return memo(this.#data, file, () => {
      const content = this.isFile(file) ? this.content(file) : undefined;
      return content ? memo(parsesOf(content), file, () => parseData(file, content.text)) : {};
    });
  }

  trackedPaths(index: string): readonly string[] {
    return this.disk.indexes.get(index) ?? [];
  }

  list(folder: string): Listing {
    return memo(this.#listings, folder, () => {
      const saved = this.disk.folders.get(folder) ?? { entries: new Map<string, Entry>() };
      const added: [string, Entry][] = [];
      for (const file of this.unsaved.keys()) {
        if (!isWithin(folder, file)) continue;
        const [name = '', deeper] = pathBelow(folder, file).split('/', 2);
        if (!saved.entries.has(name)) added.push([name, { isFolder: deeper !== undefined }]);
      }
      return added.length === 0 ? saved : { entries: new Map([...saved.entries, ...added]) };
    });
  }

  extent(path: string): Extent | undefined {
    return memo(this.#extents, path, () => this.disk.extents.get(path));
  }

  isInProject(folder: string): boolean {
    return this.root !== undefined && isWithin(this.root, folder);
  }

  entry(path: string): Entry | undefined {
    const folder = folderOf(path);
    return this.isInProject(folder) ? this.list(folder).entries.get(nameOf(path)) : this.disk.entries.get(path);
  }

  isFile(path: string): boolean {
    return this.entry(path)?.isFolder === false;
  }

  has(folder: string, name: string): boolean {
    if (this.isInProject(folder)) return this.list(folder).entries.has(name);
    return this.entry(childOf(folder, name)) !== undefined;
  }

  /** The folder above this one, unless this is the top of a git repository or of the disk. */
  above(folder: string): string | undefined {
    return folderOf(folder) === folder || this.has(folder, '.git') ? undefined : folderOf(folder);
  }

  /** The folder and those above it, as far as the top of its git repository. */
  *upToRepository(start: string): Generator<string> {
    for (const folder of ancestors(start)) {
      yield folder;
      if (this.has(folder, '.git')) return;
    }
  }

  findUp(start: string, name: string): string | undefined {
    for (const folder of this.upToRepository(start)) if (this.has(folder, name)) return childOf(folder, name);
    return undefined;
  }
}

/** The members of a value from a data file; none if it is not an object. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}

/** The strings in a value that should be a string or a list of them. */
export function stringsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}

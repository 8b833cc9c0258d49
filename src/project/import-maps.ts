// Deno's import maps, in a deno.json or in a file of their own.
import { memo } from '../util/memo.js';
import { denoConfigIn } from './package-json.js';
import { childOf, folderOf, isWithin, resolvePath } from './paths.js';
import { RELATIVE } from './specifiers.js';
import { fieldsOf, stringsOf, type View } from './view.js';

/** A map that no deno.json names is given on the command line, and has one of these names by custom. */
const LOOSE_MAPS = ['import_map.json', 'import-map.json', 'importmap.json'];

/** Targets by specifier. A target is an absolute path, or names a package. */
type ImportMap = ReadonlyMap<string, string>;

/** The files in which a folder may have an import map, the one that prevails first. */
export function importMapFilesIn(view: View, folder: string): string[] {
  const config = denoConfigIn(view, folder);
  const named = config ? stringsOf(fieldsOf(view.data(config)).importMap).map((it) => resolvePath(folder, it)) : [];
  const loose = LOOSE_MAPS.filter((name) => view.has(folder, name)).map((name) => childOf(folder, name));
  return [...stringsOf(config), ...(named.length > 0 ? named : loose)];
}

export class ImportMaps {
  readonly #files = new Map<string, readonly string[]>();
  readonly #maps = new Map<string, readonly ImportMap[]>();

  constructor(private readonly view: View) {}

  /** The maps that hold for a folder's files, the one that prevails first. A workspace's members inherit its map. */
  around(folder: string): readonly ImportMap[] {
    return memo(this.#maps, folder, () => this.#filesAround(folder).flatMap((file) => this.#mapsIn(file, folder)));
  }

  targetOf(specifier: string, folder: string): string | undefined {
    for (const map of this.around(folder)) {
      // Deno lets the entry for a package cover its subpaths too.
      for (let end = specifier.length; end > 0; end = specifier.lastIndexOf('/', end - 1)) {
        const [key, rest] = [specifier.slice(0, end), specifier.slice(end)];
        const target = (rest === '' ? undefined : map.get(`${key}/`)) ?? map.get(key);
        if (target !== undefined) return target.replace(/\/?(?:[?&].*)?$/, '') + rest;
      }
    }
    return undefined;
  }

  #filesAround(folder: string): readonly string[] {
    return memo(this.#files, folder, () => {
      const above = this.view.above(folder);
      return [...importMapFilesIn(this.view, folder), ...(above ? this.#filesAround(above) : [])];
    });
  }

  #mapsIn(file: string, folder: string): ImportMap[] {
    const { imports, scopes } = fieldsOf(this.view.data(file));
    const absolute = (path: string): string => resolvePath(folderOf(file), path);
    const scoped = Object.entries(fieldsOf(scopes))
      .filter(([scope]) => isWithin(absolute(scope), folder))
      .sort(([a], [b]) => absolute(b).length - absolute(a).length)
      .map(([, entries]) => entries);
    const entriesOf = (map: unknown): [string, string][] =>
      Object.entries(fieldsOf(map)).flatMap(([key, value]) =>
        stringsOf(value).map((target): [string, string] => [key, RELATIVE.test(target) ? absolute(target) : target]),
      );
    return [...scoped, imports].map((map) => new Map(entriesOf(map)));
  }
}

// Which packages a package depends on, and at which versions, through catalogs and aliases.
import { memo } from '../util/memo.js';
import type { ImportMaps } from './import-maps.js';
import { readPackageJson } from './package-json.js';
import { childOf } from './paths.js';
import { registryImportOf, splitSpecifier } from './specifiers.js';
import { fieldsOf, stringsOf, type View } from './view.js';

const DEPENDENCY_LISTS = ['dependencies', 'devDependencies', 'peerDependencies', 'optionalDependencies'];

/** Where pnpm, Yarn, Bun and Deno keep their catalogs. Bun's may also lie under `workspaces`. */
export const CATALOG_FILES = ['pnpm-workspace.yaml', '.yarnrc.yml', 'package.json', 'deno.json', 'deno.jsonc'];

export class Dependencies {
  readonly #declared = new Map<string, ReadonlyMap<string, string>>();

  constructor(
    private readonly view: View,
    private readonly importMaps: ImportMaps,
  ) {}

  /** The ranges in a folder's package.json, by the names that its code imports. Catalogs are looked up. */
  declaredIn(folder: string): ReadonlyMap<string, string> {
    return memo(this.#declared, folder, () => {
      const json = readPackageJson(this.view, folder);
      const written = DEPENDENCY_LISTS.flatMap((list) => Object.entries(fieldsOf(json[list])));
      return new Map(written.map(([name, range]) => [name, this.#rangeOf(name, stringsOf(range)[0] ?? '', folder)]));
    });
  }

  /** The range under which a folder's code gets a name: that of the nearest package.json which lists it. */
  nearestRange(name: string, folder: string): string | undefined {
    for (const above of this.view.upToRepository(folder)) {
      const range = this.declaredIn(above).get(name);
      if (range !== undefined) return range;
    }
    return undefined;
  }

  /** With `"nf": "npm:node-fetch@3"`, `nf/a` as `npm:node-fetch@3/a`. */
  aliasTarget(specifier: string, folder: string): string | undefined {
    const { name, subpath } = splitSpecifier(specifier);
    const range = this.nearestRange(name, folder) ?? '';
    return registryImportOf(range) && range + subpath.slice(1);
  }

  /** Every range of a package, by each name of each dependency. `specifiers` are what its code imports. */
  of(folder: string, specifiers: readonly string[]): Map<string, string> {
    // Deno also takes packages from the package.json above it.
    const owner = [...this.view.upToRepository(folder)].find((it) => this.view.has(it, 'package.json'));
    const declared = this.declaredIn(owner ?? folder);
    const mapped = this.importMaps.around(folder).flatMap((map) => [...map.values()]);
    const ranges = new Map(declared);
    for (const target of [...declared.values(), ...mapped, ...specifiers]) {
      const { name, range } = registryImportOf(target) ?? {};
      if (name !== undefined && range !== undefined && /^(?:\*?$|npm:|jsr:)/.test(ranges.get(name) ?? ''))
        ranges.set(name, range);
    }
    return ranges;
  }

  #rangeOf(name: string, written: string, folder: string): string {
    const catalog = /^catalog:\s*(.*)/.exec(written)?.[1];
    const range = catalog === undefined ? written : (this.#inCatalog(name, catalog || 'default', folder) ?? written);
    // `jsr:^1` is the package of the same name.
    return range.replace(/^jsr:(?!@)/, `jsr:${name}@`);
  }

  #inCatalog(name: string, catalogName: string, folder: string): string | undefined {
    for (const above of this.view.upToRepository(folder)) {
      const files = CATALOG_FILES.map((file) => fieldsOf(this.view.data(childOf(above, file))));
      for (const { catalog, catalogs } of files.flatMap((file) => [file, fieldsOf(file.workspaces)])) {
        const range = fieldsOf(fieldsOf(catalogs)[catalogName] ?? (catalogName === 'default' && catalog))[name];
        // YAML reads `17` as a number.
        if (typeof range === 'string' || typeof range === 'number') return String(range);
      }
    }
    return undefined;
  }
}

// What each package of a project depends on, and which of its files are its entries.
import { memo } from '../util/memo.js';
import type { Package } from './facts.js';
import { commandsOf, exportsOf, readManifest, targetsOf } from './package-json.js';
import { CODE_FILE, folderOf, resolvePath, withoutExtension } from './paths.js';
import type { Resolver } from './resolve.js';
import { specifiersIn } from './searches.js';
import { stringsOf, type View } from './view.js';

export class Packages {
  readonly #byFolder = new Map<string, Package>();
  readonly #byFile = new Map<string, Package>();
  #prefixed: Map<string, string[]> | undefined;

  constructor(
    private readonly view: View,
    private readonly resolver: Resolver,
    private readonly files: readonly string[],
  ) {}

  of(file: string): Package {
    return memo(this.#byFile, file, () => {
      const folder = this.resolver.packageFolder(folderOf(file));
      return memo(this.#byFolder, folder, () => this.#read(folder));
    });
  }

  #read(folder: string): Package {
    const { resolver } = this;
    const json = readManifest(this.view, folder);
    const findEntries = (): string[] =>
      Object.entries(exportsOf(json)).flatMap(([subpath, targets]) => {
        if (targetsOf(targets).length === 0) return [];
        if (!subpath.includes('*')) return resolver.exported(folder, subpath) ?? [];
        return targetsOf(targets).flatMap((target) => this.#filesBehind(resolvePath(folder, target)));
      });
    const findCommands = (): string[] =>
      commandsOf(json).flatMap((bin) => resolver.moduleAt(resolvePath(folder, bin)) ?? []);
    const prefixed = this.#prefixedSpecifiersIn(folder);
    let entries: string[] | undefined;
    let commands: string[] | undefined;
    return {
      folder,
      name: stringsOf(json.name)[0],
      dependencies: resolver.dependencies.of(folder, prefixed),
      isDeno: resolver.importMaps.around(folder).length > 0 || prefixed.some((it) => !it.startsWith('http')),
      // These take the package's tsconfig to find, and most packages of a large repository are never asked.
      get entries() {
        return (entries ??= [...new Set(findEntries())]);
      },
      get commands() {
        return (commands ??= [...new Set(findCommands())]);
      },
    };
  }

  /** Deno's code may name a version in each import. */
  #prefixedSpecifiersIn(folder: string): readonly string[] {
    if (!this.#prefixed) {
      this.#prefixed = new Map();
      for (const file of this.files) {
        for (const specifier of specifiersIn(this.view.content(file))) {
          if (!/^(?:npm|jsr|https?):/.test(specifier)) continue;
          memo(this.#prefixed, this.resolver.packageFolder(folderOf(file)), () => []).push(specifier);
        }
      }
    }
    return this.#prefixed.get(folder) ?? [];
  }

  /** The source files behind a path with one `*`. */
  #filesBehind(pattern: string): string[] {
    if (!CODE_FILE.test(pattern) && !pattern.endsWith('*')) return [];
    return [withoutExtension(pattern), ...this.resolver.sourcePaths(pattern)].reduce<string[]>((found, stem) => {
      const [prefix = '', suffix = ''] = stem.split('*');
      if (found.length > 0) return found;
      return this.files.filter((file) => file.startsWith(prefix) && withoutExtension(file).endsWith(suffix));
    }, []);
  }
}

import { memo } from './memo.js';
import { ancestors, childOf, folderOf, resolvePath } from './paths.js';
import type { Compilation } from './types.js';
import { fieldsOf, stringsOf, type View } from './view.js';

/** What a tsconfig says about where modules are, with its bases merged in. Folders are absolute. */
export interface Tsconfig extends Compilation {
  baseUrl?: string;
  outDir?: string;
  rootDir?: string;
  paths?: { folder: string; patterns: Record<string, unknown> };
}

const CONFIG_FILE = /^[jt]sconfig(?:\..+)?\.json$/;

export class Tsconfigs {
  readonly #byFolder = new Map<string, Tsconfig[]>();

  constructor(
    private readonly view: View,
    private readonly findPackage: (name: string) => string | undefined = () => undefined,
  ) {}

  /** The configurations in a folder, the main one first, and those that they refer to. */
  in(folder: string): Tsconfig[] {
    return memo(this.#byFolder, folder, () => {
      const names = this.view.isInProject(folder)
        ? [...this.view.list(folder).entries.keys()].filter((name) => CONFIG_FILE.test(name))
        : ['tsconfig.json', 'jsconfig.json'].filter((name) => this.view.has(folder, name));
      const own = names.sort((a, b) => a.length - b.length || (a < b ? 1 : -1)).map((name) => childOf(folder, name));
      // A reference to a folder is another project, whose files find their configuration there.
      const referenced = own
        .flatMap((file) => Object.values(fieldsOf(fieldsOf(this.view.data(file)).references)))
        .flatMap((reference) => stringsOf(fieldsOf(reference).path))
        .map((path) => resolvePath(folder, path))
        .filter((file) => this.view.isFile(file) && !this.view.has(folderOf(file), 'package.json'));
      return [...new Set([...own, ...referenced])].map((file) => this.at(file));
    });
  }

  /** The configurations that may govern a folder's files, nearest first. */
  around(folder: string): Tsconfig[] {
    return [...this.view.upToRepository(folder)].flatMap((ancestor) => this.in(ancestor));
  }

  at(file: string): Tsconfig {
    return this.#read(file, folderOf(file), new Set());
  }

  #read(file: string, configDir: string, seen: Set<string>): Tsconfig {
    if (seen.has(file)) return { options: {}, isWhole: true };
    seen.add(file);
    const folder = folderOf(file);
    const json = fieldsOf(this.view.data(file));
    const config: Tsconfig = { options: {}, isWhole: this.view.data(file) !== undefined };
    for (const name of stringsOf(json.extends)) {
      const place = this.#findBase(name, folder);
      const base = place === undefined ? undefined : this.#read(place, configDir, seen);
      const merged = {
        options: { ...config.options, ...base?.options },
        isWhole: config.isWhole && base?.isWhole === true,
      };
      Object.assign(config, base, merged);
    }
    const options = fieldsOf(json.compilerOptions);
    config.options = { ...config.options, ...options };
    const expand = (path: string): string => path.replace('${configDir}', () => configDir);
    for (const key of ['baseUrl', 'outDir', 'rootDir'] as const) {
      const value = options[key];
      if (typeof value === 'string') config[key] = resolvePath(folder, expand(value));
    }
    if (options.paths) {
      const patterns = Object.entries(fieldsOf(options.paths)).map(
        ([key, to]) => [key, stringsOf(to).map(expand)] as const,
      );
      config.paths = { folder, patterns: Object.fromEntries(patterns) };
    }
    return config;
  }

  #findBase(specifier: string, folder: string): string | undefined {
    const { name, subpath } = splitSpecifier(specifier);
    const member = this.findPackage(name);
    const places = /^(?:[./]|\w:)/.test(specifier)
      ? [resolvePath(folder, specifier)]
      : member
        ? [resolvePath(member, subpath)]
        : [...ancestors(folder)]
            .filter((ancestor) => this.view.has(ancestor, 'node_modules'))
            .map((ancestor) => resolvePath(ancestor, `node_modules/${specifier}`));
    return places
      .flatMap((place) => [place, `${place}.json`, `${place}/tsconfig.json`])
      .find((file) => this.view.isFile(file));
  }
}

/** `@scope/name/a/b` as the package's name and `./a/b`. */
export function splitSpecifier(specifier: string): { name: string; subpath: string } {
  const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
  return { name, subpath: `.${specifier.slice(name.length)}` };
}

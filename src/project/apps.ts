// Finds the folders that a framework or a bundler builds, with the aliases and auto-imports that it gives them.
import { memo, perObject } from '../util/memo.js';
import { configIn, settingsAt } from './config-code.js';
import type { Dependencies } from './dependencies.js';
import { parse, type Parsed } from './parse.js';
import { childOf, nameOf, resolvePath, withoutExtension } from './paths.js';
import type { FileText } from './text.js';
import { TOOLCHAINS, type Toolchain } from './toolchains.js';
import { fieldsOf, stringsOf, type View } from './view.js';

export interface App {
  /** Prefixes of specifiers, each with the absolute path that takes its place. */
  aliases: readonly (readonly [prefix: string, path: string])[];
  /** Absolute. Undefined where the toolchain has no auto-imports. */
  autoImportGlobs: readonly string[] | undefined;
  layers: readonly string[];
}

const EXTENSIONS = ['.ts', '.js', '.mts', '.mjs', '.cts', '.cjs'];
const CONFIG_FILES = new Set(
  TOOLCHAINS.flatMap(({ configs }) => configs).flatMap((name) => EXTENSIONS.map((extension) => name + extension)),
);

export const isToolchainConfig = (file: string): boolean => CONFIG_FILES.has(nameOf(file));

export function toolchainConfigsIn(view: View, folder: string): string[] {
  const names = view.isInProject(folder)
    ? [...view.list(folder).entries.keys()].filter((name) => CONFIG_FILES.has(name))
    : [...CONFIG_FILES].filter((name) => view.has(folder, name));
  return names.map((name) => childOf(folder, name));
}

const parsesOf = perObject<FileText, Map<string, Parsed>>(() => new Map());

/** A tree that is apart from the model's, which an edit changes in place. */
export function parseAside(view: View, file: string): Parsed | undefined {
  const content = view.read(file);
  return content && 'text' in content ? memo(parsesOf(content), file, () => parse(file, content.text)) : undefined;
}

export class Apps {
  readonly #in = new Map<string, readonly App[]>();
  readonly #around = new Map<string, readonly App[]>();

  constructor(
    private readonly view: View,
    private readonly dependencies: Dependencies,
  ) {}

  /** The apps that a folder is part of, nearest first, and then their layers. */
  around(folder: string): readonly App[] {
    return memo(this.#around, folder, () => {
      const above = this.view.above(folder);
      const apps = new Set([...this.#appsIn(folder), ...(above ? this.around(above) : [])]);
      for (const { layers } of apps) for (const app of layers.flatMap((it) => this.#appsIn(it))) apps.add(app);
      return [...apps];
    });
  }

  /** The paths that aliases give for a specifier, the likeliest first. */
  aliasTargets(specifier: string, folder: string): string[] {
    return this.around(folder).flatMap(({ aliases }) =>
      aliases
        .filter(([prefix]) => `${specifier}/`.startsWith(childOf(prefix, '')))
        .map(([prefix, path]) => childOf(path, specifier.slice(prefix.length)).replace(/\/$/, '')),
    );
  }

  #appsIn(folder: string): readonly App[] {
    return memo(this.#in, folder, () => {
      const files = toolchainConfigsIn(this.view, folder);
      const declared = this.dependencies.declaredIn(folder);
      if (files.length === 0 && declared.size === 0) return [];
      const named = (name: string): string[] => files.filter((file) => withoutExtension(nameOf(file)) === name);
      return TOOLCHAINS.flatMap((toolchain) => {
        const { configs, alsoReads = [], packages = [] } = toolchain;
        const isUsed = configs.flatMap(named).length > 0 || packages.some((name) => declared.has(name));
        return isUsed ? this.#read(toolchain, folder, [...configs, ...alsoReads].flatMap(named)) : [];
      });
    });
  }

  #read({ folders = {}, aliases = {}, autoImports, layers }: Toolchain, folder: string, files: readonly string[]): App {
    const { view } = this;
    const trees = files.flatMap((file) => parseAside(view, file)?.tree ?? []);
    const config = trees.map(configIn);
    const written = (key: string): string[] => settingsAt(config, key).flatMap(stringsOf);

    const places = new Map<string, string>();
    const absolute = (path: string): string =>
      resolvePath(
        folder,
        path.replace(/^\{(\w+)\}/, (all, name: string) => places.get(name) ?? all),
      );
    for (const [name, { setting, defaults }] of Object.entries(folders)) {
      const paths = [...written(setting).slice(0, 1), ...defaults].map(absolute);
      places.set(name, paths.find((path) => path === folder || view.entry(path)?.isFolder) ?? paths[0]!);
    }
    // A configuration's own paths may start with an alias or, in Vite, with `/` for the project's folder.
    const pathsOf = (path: string): string[] => {
      const expanded = absolute(path.replace(/^[^/]+/, (top) => (Object.hasOwn(aliases, top) ? aliases[top]! : top)));
      return path.startsWith('/') ? [expanded, absolute(`.${path}`)] : [expanded];
    };

    const isOn = autoImports && !(autoImports.switch && settingsAt(config, autoImports.switch).includes(false));
    const inFolder = (path: string): string[] =>
      view.entry(path)?.isFolder ? [...view.list(path).entries.keys()].map((name) => childOf(path, name)) : [];
    return {
      aliases: [...settingsAt(config, 'alias').flatMap(aliasesIn), ...Object.entries(aliases)].flatMap(
        ([prefix, path]) => pathsOf(path).map((it) => [prefix, it] as const),
      ),
      autoImportGlobs: isOn ? [...written(autoImports.setting), ...autoImports.globs].flatMap(pathsOf) : undefined,
      layers: layers ? [...inFolder(absolute(layers.folder)), ...written(layers.setting).flatMap(pathsOf)] : [],
    };
  }
}

/** The entries of `{ '@': path }` or `[{ find: '@', replacement: path }]`, less any wildcard at their ends. */
function aliasesIn(setting: unknown): [prefix: string, path: string][] {
  const entries = Array.isArray(setting)
    ? setting.map(fieldsOf).map(({ find, replacement }) => [find, replacement])
    : Object.entries(fieldsOf(setting));
  const bare = (text: string): string => text.replace(/(?<=.)\/?(?:\*|\$1?)?$/, '');
  return entries.flatMap(([prefix, paths]) =>
    typeof prefix === 'string' ? stringsOf(paths).map((path): [string, string] => [bare(prefix), bare(path)]) : [],
  );
}

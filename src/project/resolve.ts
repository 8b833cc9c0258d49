import { isBuiltin } from 'node:module';
import { memo } from '../util/memo.js';
import { Apps } from './apps.js';
import { BUILD_FOLDER, SOURCE_FOLDERS } from './conventions.js';
import { Dependencies } from './dependencies.js';
import type { Layout } from './discover.js';
import { ImportMaps } from './import-maps.js';
import { exportsOf, matchPatterns, readManifest, readPackageJson } from './package-json.js';
import {
  ancestors,
  childOf,
  CODE_FILE,
  DECLARATION_FILE,
  folderOf,
  isWithin,
  nameOf,
  pathBelow,
  resolvePath,
  withoutExtension,
} from './paths.js';
import { membersOf, startsPackage } from './root.js';
import { moduleOfFile, registryImportOf, RELATIVE, splitSpecifier } from './specifiers.js';
import { AUTO_IMPORTS_MODULE } from './toolchains.js';
import { Tsconfigs, type Tsconfig } from './tsconfig.js';
import { fieldsOf, stringsOf, type View } from './view.js';

const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs'];
const INDEXES = EXTENSIONS.map((extension) => `index${extension}`);
const CONFIGURATION = /\.jsonc?$|\.config\./;

/** Finds the source file behind an import, whether or not the project is installed or built. */
export class Resolver {
  readonly tsconfigs: Tsconfigs;
  readonly dependencies: Dependencies;
  readonly apps: Apps;
  readonly importMaps: ImportMaps;
  /** By folder, then by specifier. */
  readonly #resolved = new Map<string, Map<string, string | undefined>>();
  readonly #libraryNames = new Map<string, readonly string[]>();
  readonly #packageFolders = new Map<string, string>();
  readonly #configuredFolders = new Map<string, string>();
  #memberFolders: string[] | undefined;
  #members: Map<unknown, string> | undefined;

  constructor(
    private readonly view: View,
    private readonly root: string,
    private readonly layout: Layout,
  ) {
    this.tsconfigs = new Tsconfigs(view, (name) => this.member(name));
    this.importMaps = new ImportMaps(view);
    this.dependencies = new Dependencies(view, this.importMaps);
    this.apps = new Apps(view, this.dependencies);
  }

  resolve(specifier: string, importer: string): string | undefined {
    const isRelative = RELATIVE.test(specifier);
    const folder = isRelative ? folderOf(importer) : this.#configuredFolder(folderOf(importer));
    const known = memo(this.#resolved, folder, () => new Map<string, string | undefined>());
    return memo(known, specifier, () => {
      const file = isRelative ? this.#relative(specifier, folder) : this.#bare(specifier, folder);
      return file && this.#canonical(file);
    });
  }

  /** The nearest folder that may have a configuration. A bare specifier leads to the same file from all below it. */
  #configuredFolder(folder: string): string {
    return memo(this.#configuredFolders, folder, () => {
      const { view } = this;
      const above = view.above(folder);
      if (!above || !view.isInProject(above) || this.importMaps.around(folder).length > 0) return folder;
      const isConfigured = [...view.list(folder).entries.keys()].some((name) => CONFIGURATION.test(name));
      return isConfigured ? folder : this.#configuredFolder(above);
    });
  }

  /** See `Project.libraryNamesOf`. */
  libraryNamesOf(specifier: string, importer: string): readonly string[] {
    const folder = folderOf(importer);
    return memo(this.#libraryNames, `${folder}\0${specifier}`, () => {
      const isGlobal = (): boolean => this.apps.around(folder).some(({ autoImportGlobs }) => autoImportGlobs);
      if (specifier === AUTO_IMPORTS_MODULE && isGlobal()) return ['globalThis'];
      const installed = [specifier, ...this.#pathTargets(specifier, folder)].flatMap(
        // The project itself may lie in a node_modules.
        (path) => /.*\/node_modules\/(?!@types\/)(.+)/.exec(path.replace(this.root, ''))?.[1] ?? [],
      );
      return [...installed.map(moduleOfFile), ...this.#renamed(specifier, folder)];
    });
  }

  /** The starts of the specifiers that a package.json or an import map gives to any of these packages. */
  aliasesOf(packages: readonly string[]): string[] {
    const aliases = this.layout.packages.flatMap((folder) =>
      [
        ...[...this.dependencies.declaredIn(folder)].flatMap(([name, range]) => (registryImportOf(range) ? name : [])),
        ...Object.keys(fieldsOf(readPackageJson(this.view, folder).imports)),
        ...this.importMaps.around(folder).flatMap((map) => [...map.keys()]),
      ].filter((key) => {
        const names = this.#renamed(key.replace(/\/$/, '/*'), folder);
        return names.some((name) => packages.includes(splitSpecifier(name).name));
      }),
    );
    return [...new Set(aliases.map((key) => key.replace(/\/?(?:\*.*)?$/, '')))];
  }

  /** The specifier as each of its aliases rewrites it, the last of them first. */
  #renamed(specifier: string, folder: string): string[] {
    const isLibrary = (target: string): boolean => !RELATIVE.test(target);
    const mapped = [this.importMaps.targetOf(specifier, folder) ?? [], this.#subpathTargets(specifier, folder)].flat();
    const target = mapped.find(isLibrary) ?? specifier;
    const names = [this.dependencies.aliasTarget(target, folder) ?? target, target, specifier];
    return [...new Set(names.map((name) => registryImportOf(name)?.specifier ?? name))];
  }

  packageFolder(folder: string): string {
    return memo(this.#packageFolders, folder, () => {
      if (folder === this.root || startsPackage(this.view, folder)) return folder;
      return folderOf(folder) === folder ? this.root : this.packageFolder(folderOf(folder));
    });
  }

  /** The module at a path, or the source that it is or will be built from. */
  moduleAt(path: string): string | undefined {
    const file = this.probe(path);
    if (file && this.layout.kinds.get(file) === 'source') return file;
    return firstOf(this.sourcePaths(path), (source) => this.probe(source)) ?? file;
  }

  /** Where the source of a built file may lie, without its extension. Empty for a path outside any output folder. */
  sourcePaths(path: string): string[] {
    const folder = this.packageFolder(folderOf(path));
    if (!isWithin(folder, path)) return [];
    const stem = withoutExtension(path);
    const sourceFolders = [...SOURCE_FOLDERS.map((name) => childOf(folder, name)), folder];
    const configured = this.tsconfigs.in(folder).flatMap(({ outDir, rootDir }) => {
      if (!outDir || !isWithin(outDir, stem)) return [];
      return [...stringsOf(rootDir), ...sourceFolders].map((source) => resolvePath(source, pathBelow(outDir, stem)));
    });
    const [output = '', ...below] = pathBelow(folder, stem).split('/');
    if (!BUILD_FOLDER.test(output) && !/^(?:lib|esm?|cjs)$/.test(output)) return configured;
    // Output often has a level for the module format, as in dist/esm.
    const tails = /^(?:esm?|[cm]js|commonjs|node|types|lib)$/.test(below[0] ?? '') ? [below, below.slice(1)] : [below];
    const guessed = tails.flatMap((tail) => sourceFolders.map((source) => resolvePath(source, tail.join('/'))));
    return [...configured, ...guessed.filter((source) => source !== folder)];
  }

  /** The source behind a subpath of a package, such as `.` or `./tools`. */
  exported(folder: string, subpath: string): string | undefined {
    const targets = matchPatterns(exportsOf(readManifest(this.view, folder)), subpath);
    const found = targets.flatMap((target) => this.moduleAt(resolvePath(folder, target)) ?? []);
    // A bundler may name its output freely, and then the subpath is the best clue.
    const guessed = ['.', ...SOURCE_FOLDERS].flatMap(
      (source) => this.moduleAt(resolvePath(folder, `${source}/${subpath === '.' ? 'index' : subpath}`)) ?? [],
    );
    return [...found, ...guessed].find((file) => this.layout.kinds.get(file) === 'source') ?? found[0] ?? guessed[0];
  }

  #relative(specifier: string, folder: string): string | undefined {
    const path = resolvePath(folder, specifier.replace(/\?.*$/, ''));
    const namesFolder = /(?:^|\/)\.{0,2}$/.test(specifier);
    const moduleAt = (place: string): string | undefined =>
      this.moduleAt(namesFolder ? childOf(place, 'index') : place) ??
      (this.view.entry(place)?.isFolder && startsPackage(this.view, place) ? this.exported(place, '.') : undefined);
    return moduleAt(path) ?? firstOf(this.#inOtherRootDirs(path, folder), moduleAt);
  }

  /** A tsconfig's `rootDirs` are merged into one folder. */
  #inOtherRootDirs(path: string, folder: string): string[] {
    return this.tsconfigs.around(folder).flatMap(({ rootDirs = [] }) => {
      const [own] = rootDirs.filter((root) => isWithin(root, path)).sort((a, b) => b.length - a.length);
      return own === undefined ? [] : rootDirs.map((root) => resolvePath(root, pathBelow(own, path)));
    });
  }

  #bare(specifier: string, folder: string): string | undefined {
    const own = this.packageFolder(folder);
    const follow = (target: string): string | undefined =>
      RELATIVE.test(target) ? this.#relative(target, own) : this.#inPackage(target, own);
    const mapped = this.importMaps.targetOf(specifier, folder);
    if (mapped !== undefined) return follow(mapped);
    if (isBuiltin(specifier)) return undefined;
    for (const tsconfig of this.tsconfigs.around(folder)) {
      const { baseUrl } = tsconfig;
      const file = firstOf(pathTargetsIn(tsconfig, specifier), follow);
      const found = file ?? (baseUrl && this.probe(resolvePath(baseUrl, specifier)));
      if (found) return found;
    }
    const file = specifier.startsWith('#')
      ? firstOf(this.#subpathTargets(specifier, folder), follow)
      : this.#inPackage(specifier, own);
    // A bundler may build only the project's web pages, so its stand-in for a dependency is not believed.
    if (file ?? this.dependencies.nearestRange(splitSpecifier(specifier).name, own) !== undefined) return file;
    return firstOf(this.apps.aliasTargets(specifier, folder), follow);
  }

  #pathTargets(specifier: string, folder: string): string[] {
    if (RELATIVE.test(specifier) || isBuiltin(specifier)) return [];
    return this.tsconfigs.around(folder).flatMap((tsconfig) => pathTargetsIn(tsconfig, specifier));
  }

  #subpathTargets(specifier: string, folder: string): string[] {
    if (!specifier.startsWith('#')) return [];
    return matchPatterns(fieldsOf(readPackageJson(this.view, this.packageFolder(folder)).imports), specifier);
  }

  #inPackage(specifier: string, own: string): string | undefined {
    // Deno takes a workspace's member in place of the package of its name on JSR.
    const { name, subpath } = splitSpecifier(specifier.replace(/^jsr:\/?(@[^@/]+\/[^@/]+)(?:@[^/]*)?/, '$1'));
    const json = readManifest(this.view, own);
    const range = this.dependencies.declaredIn(own).get(name) ?? '';
    const linked = /^(?:file:|link:|portal:|workspace:(?=\.))(.+)/.exec(range)?.[1];
    if (linked) return this.exported(resolvePath(own, linked), subpath);
    // A server is often named after the library that it wraps.
    if (name === json.name && (range || !json.exports)) return undefined;
    const alias = /^workspace:(.+)@/.exec(range)?.[1];
    const folder = name === json.name ? own : this.member(alias ?? name);
    return folder && this.exported(folder, subpath);
  }

  /** The packages that are members of a workspace. */
  memberFolders(): readonly string[] {
    const { packages } = this.layout;
    return (this.#memberFolders ??= packages.flatMap((root) => {
      const isMember = membersOf(this.view, root);
      return isMember
        ? packages.filter((folder) => folder !== root && isWithin(root, folder) && isMember(folder)).sort()
        : [];
    }));
  }

  member(name: string): string | undefined {
    this.#members ??= new Map(this.memberFolders().map((folder) => [readManifest(this.view, folder).name, folder]));
    return this.#members.get(name);
  }

  /** The module at a path, with any extension or as an index. No configuration is read. */
  probe(path: string): string | undefined {
    if (this.layout.kinds.get(path) === 'source') return path;
    const [folder, name] = [folderOf(path), nameOf(path)];
    const typeScript = name.replace(/\.([cm]?)jsx?$/, '.$1ts');
    const stem = withoutExtension(name);
    const file = this.#firstCodeIn(folder, [typeScript, `${typeScript}x`, name, ...EXTENSIONS.map((it) => stem + it)]);
    return file ?? (this.view.entry(path)?.isFolder ? this.#firstCodeIn(path, INDEXES) : undefined);
  }

  #firstCodeIn(folder: string, names: readonly string[]): string | undefined {
    const { view } = this;
    const entries = view.isInProject(folder) ? view.list(folder).entries : undefined;
    const isFile = (name: string): boolean =>
      entries ? entries.get(name)?.isFolder === false : view.isFile(childOf(folder, name));
    const found = names.find((name) => isFile(name) && CODE_FILE.test(name) && !DECLARATION_FILE.test(name));
    return found && childOf(folder, found);
  }

  /** The path under which the project lists a file, or undefined for a dependency's file. */
  #canonical(file: string): string | undefined {
    if (this.layout.kinds.get(file) === 'source') return file;
    for (const path of ancestors(file)) {
      if (isWithin(path, this.root)) break;
      const target = this.view.entry(path)?.target;
      if (target && isWithin(this.root, target)) return this.#canonical(target + file.slice(path.length));
      if (path.endsWith('/node_modules')) return undefined;
    }
    return file;
  }
}

function pathTargetsIn({ paths, baseUrl }: Tsconfig, specifier: string): string[] {
  if (!paths) return [];
  return matchPatterns(paths.patterns, specifier).map((target) => resolvePath(baseUrl ?? paths.folder, target));
}

function firstOf(paths: readonly string[], find: (path: string) => string | undefined): string | undefined {
  for (const path of paths) {
    const found = find(path);
    if (found) return found;
  }
  return undefined;
}

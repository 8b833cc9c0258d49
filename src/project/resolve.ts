import { isBuiltin } from 'node:module';
import { memo } from '../util/memo.js';
import { BUILD_FOLDER, SOURCE_FOLDERS } from './conventions.js';
import type { Layout } from './discover.js';
import { dependenciesOf, exportsOf, matchPatterns, readPackageJson } from './package-json.js';
import {
  ancestors,
  childOf,
  CODE_FILE,
  DECLARATION_FILE,
  folderOf,
  isWithin,
  pathBelow,
  resolvePath,
  withoutExtension,
} from './paths.js';
import { isPackage, membersOf } from './root.js';
import { splitSpecifier, Tsconfigs } from './tsconfig.js';
import { fieldsOf, stringsOf, type View } from './view.js';

const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs'];
const RELATIVE = /^(?:\.\.?(?:[/\\]|$)|\/|[a-z]:[/\\])/i;

/** Finds the source file behind an import, whether or not the project is installed or built. */
export class Resolver {
  readonly #resolved = new Map<string, string | undefined>();
  readonly #packageFolders = new Map<string, string>();
  readonly tsconfigs: Tsconfigs;
  #members: Map<unknown, string> | undefined;

  constructor(
    private readonly view: View,
    private readonly root: string,
    private readonly layout: Layout,
  ) {
    this.tsconfigs = new Tsconfigs(view, (name) => this.#member(name));
  }

  resolve(specifier: string, importer: string): string | undefined {
    const folder = folderOf(importer);
    return memo(this.#resolved, `${folder}\0${specifier}`, () => {
      if (isBuiltin(specifier)) return undefined;
      const file = RELATIVE.test(specifier) ? this.#relative(specifier, folder) : this.#bare(specifier, folder);
      return file && this.#canonical(file);
    });
  }

  packageFolder(folder: string): string {
    return memo(this.#packageFolders, folder, () => {
      if (folder === this.root || isPackage(this.view, folder)) return folder;
      return folderOf(folder) === folder ? this.root : this.packageFolder(folderOf(folder));
    });
  }

  /** The module at a path, or the source that it is or will be built from. */
  moduleAt(path: string): string | undefined {
    const file = this.#probe(path);
    if (file && this.layout.kinds.get(file) === 'source') return file;
    return firstOf(this.sourcePaths(path), (source) => this.#probe(source)) ?? file;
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
    const targets = matchPatterns(exportsOf(readPackageJson(this.view, folder)), subpath);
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
    const file = this.moduleAt(namesFolder ? childOf(path, 'index') : path);
    return file ?? (this.view.has(path, 'package.json') ? this.exported(path, '.') : undefined);
  }

  #bare(specifier: string, folder: string): string | undefined {
    for (const { paths, baseUrl } of this.tsconfigs.around(folder)) {
      const mapped = paths ? matchPatterns(paths.patterns, specifier) : [];
      const places = mapped.map((target) => resolvePath(baseUrl ?? paths?.folder ?? folder, target));
      const file = firstOf(places, (place) => this.#relative(place, folder));
      const found = file ?? (baseUrl && this.#probe(resolvePath(baseUrl, specifier)));
      if (found) return found;
    }
    const own = this.packageFolder(folder);
    if (!specifier.startsWith('#')) return this.#inPackage(specifier, own);
    return firstOf(matchPatterns(fieldsOf(readPackageJson(this.view, own).imports), specifier), (target) =>
      RELATIVE.test(target) ? this.#relative(target, own) : this.#inPackage(target, own),
    );
  }

  #inPackage(specifier: string, own: string): string | undefined {
    const { name, subpath } = splitSpecifier(specifier);
    const json = readPackageJson(this.view, own);
    const range = stringsOf(dependenciesOf(json).get(name))[0] ?? '';
    const linked = /^(?:file:|link:|portal:|workspace:(?=\.))(.+)/.exec(range)?.[1];
    if (linked) return this.exported(resolvePath(own, linked), subpath);
    // A server is often named after the library that it wraps.
    if (name === json.name && (range || !json.exports)) return undefined;
    const alias = /^workspace:(.+)@/.exec(range)?.[1];
    const folder = name === json.name ? own : this.#member(alias ?? name);
    return folder && this.exported(folder, subpath);
  }

  #member(name: string): string | undefined {
    if (!this.#members) {
      const { packages } = this.layout;
      const members = packages.flatMap((root) => {
        const isMember = membersOf(this.view, root);
        const found = packages.filter((folder) => folder !== root && isWithin(root, folder) && isMember(folder));
        return found.sort();
      });
      this.#members = new Map(members.map((folder) => [readPackageJson(this.view, folder).name, folder]));
    }
    return this.#members.get(name);
  }

  #probe(path: string): string | undefined {
    const isCode = (file: string): boolean =>
      CODE_FILE.test(file) && !DECLARATION_FILE.test(file) && this.view.isFile(file);
    if (this.layout.kinds.get(path) === 'source') return path;
    const typeScript = path.replace(/\.([cm]?)jsx?$/, '.$1ts');
    const stem = withoutExtension(path);
    const file = [typeScript, `${typeScript}x`, path, ...EXTENSIONS.map((extension) => stem + extension)].find(isCode);
    if (file || !this.view.entry(path)?.isFolder) return file;
    return EXTENSIONS.map((extension) => `${path}/index${extension}`).find(isCode);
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

function firstOf(paths: readonly string[], find: (path: string) => string | undefined): string | undefined {
  for (const path of paths) {
    const found = find(path);
    if (found) return found;
  }
  return undefined;
}

// Gives TypeScript's reader of tsconfig.json our view of the files, in which a workspace package counts as installed.
import { memo } from '../util/memo.js';
import { treeOf } from './parse.js';
import { folderOf, resolvePath } from './paths.js';
import { splitSpecifier } from './specifiers.js';
import { tsconfigsIn, type FindPackage } from './tsconfig-files.js';
import type { Compilation } from './types.js';
import { ts, type TS } from './typescript.js';
import type { View } from './view.js';

/** What a tsconfig says about where modules are, with its bases merged in. Paths are absolute. */
export interface Tsconfig {
  baseUrl?: string;
  outDir?: string;
  rootDir?: string;
  rootDirs?: readonly string[];
  paths?: { folder: string; patterns: Record<string, unknown> };
  references: readonly string[];
}

const INSTALLED = /^(.*)\/node_modules\/(.+)$/;

/** The errors that leave options out: a base that cannot be read, that is not found, or that leads back to itself. */
const LOST_BASE = new Set([5083, 6053, 18000]);

function hostOf(view: View, findPackage: FindPackage): TS.ParseConfigHost {
  const locate = (path: string): string | undefined => {
    const [, folder, specifier] = INSTALLED.exec(path) ?? [];
    if (folder === undefined || specifier === undefined) return path;
    const { name, subpath } = splitSpecifier(specifier);
    const member = findPackage(name);
    if (member) return resolvePath(member, subpath);
    return view.has(folder || '/', 'node_modules') ? path : undefined;
  };
  return {
    useCaseSensitiveFileNames: true,
    // Only the options are wanted, and listing a project's files is what makes the reader slow.
    readDirectory: () => [],
    realpath: (path) => locate(path) ?? path,
    fileExists(path) {
      const file = locate(path);
      return file !== undefined && view.isFile(file);
    },
    readFile(path) {
      const file = locate(path);
      return file === undefined ? undefined : view.text(file);
    },
  };
}

export class Tsconfigs {
  readonly #byFolder = new Map<string, Tsconfig[]>();
  readonly #around = new Map<string, Tsconfig[]>();
  readonly #compilations = new Map<string, Compilation>();
  readonly #bases = new Map<string, TS.ExtendedConfigCacheEntry>();
  readonly #host: TS.ParseConfigHost;

  constructor(
    private readonly view: View,
    findPackage: FindPackage,
  ) {
    this.#host = hostOf(view, findPackage);
  }

  /** The configurations in a folder, the main one first, and those that they refer to. */
  in(folder: string): Tsconfig[] {
    return memo(this.#byFolder, folder, () => {
      const files = tsconfigsIn(this.view, folder);
      const own = files.map((file) => this.#locationsIn(file));
      // A reference to a folder is another project, whose files find their configuration there.
      const referenced = [...new Set(own.flatMap(({ references }) => references))].filter(
        (file) => !files.includes(file) && this.view.isFile(file) && !this.view.has(folderOf(file), 'package.json'),
      );
      return [...own, ...referenced.map((file) => this.#locationsIn(file))];
    });
  }

  /** The configurations that may govern a folder's files, nearest first. */
  around(folder: string): readonly Tsconfig[] {
    return memo(this.#around, folder, () => {
      const above = this.view.above(folder);
      return [...this.in(folder), ...(above ? this.around(above) : [])];
    });
  }

  compilationOf(file: string): Compilation {
    // The cache of bases forgets their errors, so it would hide a base that is missing further up.
    return memo(this.#compilations, file, () => this.#read(file, undefined));
  }

  #locationsIn(file: string): Tsconfig {
    const { options, references } = this.#read(file, this.#bases);
    // The reader adds `pathsBasePath`: the folder of the configuration that wrote `paths`, which may be a base.
    const { baseUrl, outDir, rootDir, rootDirs, paths, pathsBasePath } = options;
    const folder = typeof pathsBasePath === 'string' ? pathsBasePath : folderOf(file);
    return { baseUrl, outDir, rootDir, rootDirs, paths: paths && { folder, patterns: paths }, references };
  }

  #read(file: string, bases: Map<string, TS.ExtendedConfigCacheEntry> | undefined): Compilation {
    const host = this.#host;
    try {
      const read = ts.readConfigFile(file, (path) => host.readFile(path));
      const json = { ...(read.config as object), include: [] };
      const parsed = ts.parseJsonConfigFileContent(json, host, folderOf(file), {}, file, [], [], bases);
      // A base with a syntax error is left out too. Those errors have a file, and a code below the options' 5000.
      const lostBase = parsed.errors.some(({ code, file: base }) => LOST_BASE.has(code) || (base && code < 5000));
      return {
        options: parsed.options,
        references: (parsed.projectReferences ?? []).map(({ path }) => path),
        isWhole: !read.error && !lostBase,
      };
    } catch {
      // The reader throws on a `null` in a list, and on deep nesting. Only the end of a file clears the parser's state.
      treeOf({ file: 'empty.ts', text: '' });
      return { options: {}, references: [], isWhole: false };
    }
  }
}

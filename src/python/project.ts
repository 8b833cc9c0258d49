// A project's Python files, and where their imports lead.
import { relative } from 'node:path/posix';
import { isInCatalog, isKnownModule } from '../catalog/python/index.js';
import { PYTHON_MANIFESTS } from '../project/conventions.js';
import type { Notice, Package, ProjectFacts, Settings } from '../project/facts.js';
import { skipped } from '../project/parse.js';
import { ancestors, childOf, folderOf, isWithin, nameOf, pathBelow } from '../project/paths.js';
import type { Snapshot } from '../project/snapshot.js';
import type { FileText } from '../project/text.js';
import { memo, perObject } from '../util/memo.js';
import { PYTHON_DIALECT } from './dialect.js';
import { readPackage } from './packages.js';
import type { Module } from './syntax/nodes.js';
import { parsePython } from './syntax/parse.js';

const IMPORT = /^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import[ \t]*(\([^)]*\)|.*)|import[ \t]+(.*))/gm;

/** The dotted names that a text seems to import. `from a import b` gives `a` and `a.b`. */
function importsIn(text: string): string[] {
  return [...text.matchAll(IMPORT)].flatMap(([, from, members = '', modules = '']) => {
    const names = (from ? members : modules).replace(/#.*|\sas\s+\w+/g, '').match(/[\w.]+/g) ?? [];
    return from ? [from, ...names.map((name) => (from.endsWith('.') ? from + name : `${from}.${name}`))] : names;
  });
}

export class PythonProject implements ProjectFacts {
  readonly root: string;
  readonly settings: Settings;
  /** The code to analyse: no tests and no environments. */
  readonly files: readonly string[];
  readonly #parsed = new Map<string, ReturnType<typeof parsePython>>();
  readonly #imports = new Map<string, readonly string[]>();
  readonly #packages = new Map<string, Package>();
  readonly #resolved = new Map<string, string | undefined>();
  readonly #folders: ReadonlySet<string>;

  constructor(readonly snapshot: Snapshot) {
    ({ root: this.root, settings: this.settings, pythonFiles: this.files } = snapshot);
    this.#folders = new Set(
      this.files.flatMap((file) => [...ancestors(folderOf(file))].filter((it) => isWithin(this.root, it))),
    );
  }

  /** Undefined where the file cannot be analysed, and then `notices` says why. */
  source(file: string): Module | undefined {
    return memo(this.#parsed, file, () => {
      const content = this.snapshot.view.read(file) ?? { problem: 'it is missing, or a link to a missing file' };
      if ('problem' in content) return { notice: skipped(file, content.problem) };
      const parsed = treeOf(content)(file);
      if (parsed.tree) Object.assign(parsed.tree, { pathFromRoot: relative(this.root, file), dialect: PYTHON_DIALECT });
      return parsed;
    }).tree;
  }

  notices(): Notice[] {
    return [...this.#parsed.values()].flatMap(({ notice }) => notice ?? []);
  }

  text(file: string): string {
    return this.snapshot.text(file) ?? '';
  }

  /** Nothing is parsed, so an import in a string counts too. */
  importsOf(file: string): readonly string[] {
    return memo(this.#imports, file, () => importsIn(this.text(file)));
  }

  /** The file of a module, or the folder of a package that has no `__init__.py`. A relative name starts with dots. */
  resolve(name: string, importer: string): string | undefined {
    const here = folderOf(importer);
    return memo(this.#resolved, `${here} ${name}`, () => {
      const [, dots = '', rest = ''] = /^(\.*)(.*)$/.exec(name)!;
      const steps = rest.split('.').filter(Boolean);
      const base = dots ? [...ancestors(here)][dots.length - 1] : this.#baseOf(steps[0] ?? '', importer);
      return base === undefined ? undefined : this.moduleAt(steps.reduce(childOf, base));
    });
  }

  moduleAt(stem: string): string | undefined {
    const file = [childOf(stem, '__init__.py'), `${stem}.py`].find((it) => this.#isFile(it));
    return file ?? (this.#folders.has(stem) ? stem : undefined);
  }

  /** The names of the modules in a package's folder. */
  modulesIn(folder: string): string[] {
    return [...this.snapshot.view.list(folder).entries.keys()]
      .map((name) => name.replace(/\.py$/, ''))
      .filter((name) => /^(?!__)\w+$/.test(name) && this.moduleAt(childOf(folder, name))?.endsWith('.py'));
  }

  /** What `__name__` is in a file that is imported. */
  nameOf(file: string): string {
    const top = [...ancestors(folderOf(file))].find((folder) => !this.#isPackage(folder))!;
    return pathBelow(top, file)
      .replace(/(?:\/__init__)?\.py$/, '')
      .replaceAll('/', '.');
  }

  packageOf(file: string): Package {
    const folders = [...this.snapshot.view.upToRepository(folderOf(file))];
    const folder = folders.find((it) => PYTHON_MANIFESTS.some((name) => this.#isFile(childOf(it, name)))) ?? this.root;
    return memo(this.#packages, folder, () => readPackage(this.snapshot.view, folder));
  }

  largestFileAt(packageFolder: string, path: string): number | undefined {
    return this.snapshot.largestFileAt(packageFolder, path);
  }

  #isFile(path: string): boolean {
    const { view } = this.snapshot;
    return view.entry(folderOf(path))?.isFolder === true && view.isFile(path);
  }

  #isPackage(folder: string): boolean {
    return folderOf(folder) !== folder && this.#isFile(childOf(folder, '__init__.py'));
  }

  /** The folder on `sys.path` that has a top-level module: beside the importer or a package around it, or in `src`. */
  #baseOf(top: string, importer: string): string | undefined {
    const isLibrary = isKnownModule(top) || isInCatalog(top) || this.packageOf(importer).dependencies.has(top);
    const around = [...ancestors(folderOf(importer))].filter(
      (it) => isWithin(this.root, it) || this.#isPackage(childOf(it, top)),
    );
    const has = (folder: string): boolean => {
      const found = this.moduleAt(childOf(folder, top));
      // A folder or a sibling in a package that is named like a library does not hide it.
      if (found === undefined || !isLibrary) return found !== undefined;
      return found.endsWith('.py') && found !== importer && !isKnownModule(top);
    };
    const near = around.flatMap((folder) => [folder, childOf(folder, 'src')]);
    const ranked = [...near.filter((it) => !this.#isPackage(it)), ...(isLibrary ? [] : near)];
    // In a monorepo, another member's package is installed under its name.
    const installed = (): string[] =>
      [...this.#folders]
        .filter((it) => nameOf(it) === top && this.#isPackage(it) && !this.#isPackage(folderOf(it)))
        .map(folderOf);
    return ranked.find(has) ?? installed().find(has);
  }
}

/** A text outlives the snapshots of a run that fixes other files. */
const treeOf = perObject(({ text }: FileText) => {
  const trees = new Map<string, ReturnType<typeof parsePython>>();
  return (file: string) => memo(trees, file, () => parsePython(file, text));
});

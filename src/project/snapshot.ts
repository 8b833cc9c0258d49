import { relative } from 'node:path/posix';
import { memo } from '../util/memo.js';
import type { FileKind } from './discover.js';
import type { Notice, Package, Settings } from './facts.js';
import { manifestName } from './manifests.js';
import { skipped, type Parsed } from './parse.js';
import { ancestors, folderOf, isWithin, normalizePath, resolvePath } from './paths.js';
import { searchFor, whyBuilt } from './searches.js';
import { largestFileAt } from './shipped.js';
import type { Structure } from './structure.js';
import type { FileText } from './text.js';
import type { Trees } from './trees.js';
import type { AutoImport, Compilation, Project, Reparse } from './types.js';
import type { TS } from './typescript.js';
import type { View } from './view.js';

/** A `Project`, with what front ends need besides. */
export class Snapshot implements Project {
  readonly settingsFile: string | undefined;
  readonly settings: Settings;
  readonly files: readonly string[];
  readonly otherFiles: readonly string[];
  readonly #structure: Structure;
  readonly #parsed = new Map<string, Parsed>();
  readonly #manifestNames = new Map<string, string | undefined>();
  readonly #sizes = new Map<string, number | undefined>();
  readonly #mentions = new Map<string, boolean>();

  private constructor(
    readonly root: string,
    readonly view: View,
    private readonly trees: Trees,
    readonly reparses: Reparse[] | undefined,
    structure: Structure,
  ) {
    this.#structure = structure;
    this.settingsFile = structure.settingsFile;
    this.settings = structure.settings;
    this.files = structure.files;
    this.otherFiles = structure.otherFiles;
  }

  static take(root: string, structure: Structure, view: View, trees: Trees, reparses: Reparse[] | undefined): Snapshot {
    const snapshot = new Snapshot(root, view, trees, reparses, structure);
    for (const file of snapshot.files) {
      const notice = snapshot.#whyNotParsed(file);
      if (notice) snapshot.#parsed.set(file, { notice });
    }
    return snapshot;
  }

  get pythonFiles(): readonly string[] {
    const { layout } = this.#structure;
    return layout.filesOfKind('source', layout.pythonKinds).sort();
  }

  get pythonTests(): readonly string[] {
    const { layout } = this.#structure;
    return layout.filesOfKind('test', layout.pythonKinds);
  }

  source(file: string): TS.SourceFile | undefined {
    return memo(this.#parsed, file, () => {
      const notice = this.#whyNotParsed(file);
      if (notice) return { notice };
      const parsed = this.trees.of(file, (this.view.read(file) as FileText).text, this.reparses);
      if (parsed.tree) Object.assign(parsed.tree, { pathFromRoot: relative(this.root, file) });
      return parsed;
    }).tree;
  }

  prepare(files: readonly string[]): void {
    const wanted = files.filter((file) => !this.#parsed.has(file) && !this.#whyNotParsed(file));
    this.trees.prepare(wanted.map((file) => ({ file, text: this.text(file)! })));
  }

  resolve(specifier: string, importer: string): string | undefined {
    return this.#structure.resolver.resolve(specifier, importer);
  }

  libraryNamesOf(specifier: string, importer: string): readonly string[] {
    return this.#structure.resolver.libraryNamesOf(specifier, importer);
  }

  aliasesOf(packages: readonly string[]): readonly string[] {
    return this.#structure.resolver.aliasesOf(packages);
  }

  autoImportOf(name: string, file: string): AutoImport | undefined {
    const found = this.#structure.autoImportsIn(file).get(name);
    return found?.file === file ? undefined : found;
  }

  autoImportedBy(file: string): readonly string[] {
    return this.#structure.autoImportedBy(file);
  }

  importsOf(file: string): readonly string[] {
    return this.#structure.importsOf(file);
  }

  packageOf(file: string): Package {
    return this.#structure.packages.of(file);
  }

  largestFileAt(packageFolder: string, path: string): number | undefined {
    return memo(this.#sizes, `${packageFolder}\0${path}`, () => {
      const folders = new Set([...this.files, ...this.pythonFiles].flatMap((file) => [...ancestors(folderOf(file))]));
      // A listing has every folder, but of the files only those that may be code.
      const mayHave = (folder: string): boolean => !path.includes('/') || this.view.has(folder, path.split('/')[0]!);
      const sizes = [...folders]
        .filter((folder) => isWithin(packageFolder, folder) && mayHave(folder))
        .flatMap((folder) => largestFileAt(this.view, resolvePath(folder, path)) ?? []);
      return sizes.length > 0 ? Math.max(...sizes) : undefined;
    });
  }

  compilationOf(tsconfig: string): Compilation {
    return this.#structure.resolver.tsconfigs.compilationOf(tsconfig);
  }

  manifestNameOf(file: string): string | undefined {
    return memo(this.#manifestNames, file, () => {
      const folder = this.#structure.resolver.packageFolder(folderOf(file));
      const manifests = this.#structure.layout.dataFiles.filter((data) => isWithin(folder, data)).sort();
      return manifestName(this.view, manifests, file);
    });
  }

  notices(): readonly Notice[] {
    // Tests and ignored files are read only to find callers; their faults are not the report's concern.
    const unreported = new Set(this.otherFiles);
    const notices = [...this.#parsed].flatMap(([file, { notice }]) => (notice && !unreported.has(file) ? notice : []));
    return [...this.#structure.layout.notices, ...this.#structure.configNotices(), ...notices].sort((a, b) =>
      a.file < b.file ? -1 : 1,
    );
  }

  text(file: string): string | undefined {
    return this.read(file)?.text;
  }

  /** A file's text and the form it is saved in. Undefined if it is missing, unreadable, binary or too large. */
  read(file: string): FileText | undefined {
    return this.view.content(file);
  }

  /** `source` for exactly the paths in `files`; otherwise why the path is left out. */
  kindOf(file: string): FileKind {
    for (const path of ancestors(normalizePath(file))) {
      const { kinds, pythonKinds } = this.#structure.layout;
      const kind = kinds.get(path) ?? pythonKinds.get(path);
      if (kind) return kind;
    }
    return 'other';
  }

  /** Whether the text of any of `files` matches. Nothing is parsed. */
  mentions(pattern: RegExp): boolean {
    const matches = searchFor(pattern);
    return memo(this.#mentions, String(pattern), () => this.files.some((file) => matches(this.read(file))));
  }

  filesMatching(pattern: RegExp): readonly string[] {
    const matches = searchFor(pattern);
    return this.files.filter((file) => matches(this.read(file)));
  }

  #whyNotParsed(file: string): Notice | undefined {
    const content = this.view.read(file) ?? { problem: 'it is missing, or a link to a missing file' };
    if ('problem' in content) return skipped(file, content.problem);
    const built = whyBuilt(file, content);
    return built ? skipped(file, `${built}; lint its source instead`) : undefined;
  }
}

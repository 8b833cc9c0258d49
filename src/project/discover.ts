import { memo } from '../util/memo.js';
import {
  BUILD_FILE,
  BUILD_FOLDER,
  FOREIGN_FOLDER,
  LIKELY_TEST_FILE,
  LIKELY_TEST_FOLDER,
  LOCK_FILE,
  PYTHON_OUTPUT_PATH,
  PYTHON_TEST_FILE,
  QUALIFIED_DIST,
  SUITE,
  TEST_FILE,
  TEST_FOLDER,
  TOOL_OUTPUT_FOLDER,
  TOOLING_PATH,
} from './conventions.js';
import type { Entry } from './disk.js';
import type { Notice } from './facts.js';
import { Git, matchesRules, type GitScope, type IgnoreRules } from './git.js';
import { isGenerated } from './output.js';
import { commandsOf, exportsOf, readPackageJson, targetsOf } from './package-json.js';
import { skipped } from './parse.js';
import {
  ancestors,
  childOf,
  CODE_FILE,
  DECLARATION_FILE,
  folderOf,
  isPython,
  isWithin,
  nameOf,
  pathBelow,
  resolvePath,
  TYPESCRIPT_FILE,
  withoutExtension,
} from './paths.js';
import { startsPackage } from './root.js';
import { SETTINGS_FILE } from './settings.js';
import { outDirsOf } from './tsconfig-files.js';
import type { View } from './view.js';

/** `ignored` is by the settings or by git; `other` is a dependency, a declaration file, or not code in the project. */
export type FileKind = 'source' | 'test' | 'build' | 'ignored' | 'other';

interface Place {
  kind: FileKind;
  /** How many folders lie between here and the package. */
  depth: number;
  git: GitScope;
}

/** Walks a project and sorts its files by kind. */
export class Layout {
  /** The kind of every code file that was seen, and of every folder that was not entered. */
  readonly kinds = new Map<string, FileKind>();
  readonly pythonKinds = new Map<string, FileKind>();
  /** Code that the settings ignore. It is not analysed, but it may call code that is. */
  readonly ignoredCode: string[] = [];
  readonly packages: string[] = [];
  readonly dataFiles: string[] = [];
  readonly notices: Notice[] = [];
  /** The files and folders that are left out only because git ignores them. */
  readonly gitIgnored = new Set<string>();
  readonly #git: Git;
  readonly #outDirs = new Map<string, string[]>();

  private constructor(
    private readonly view: View,
    private readonly root: string,
    private readonly include: readonly string[],
    private readonly ignored: IgnoreRules | undefined,
  ) {
    this.#git = new Git(view);
  }

  static discover(view: View, root: string, include: readonly string[], ignored: IgnoreRules | undefined): Layout {
    const layout = new Layout(view, root, include, ignored);
    layout.#walk(root, { kind: 'source', depth: 0, git: layout.#git.around(root) });
    return layout;
  }

  filesOfKind(wanted: FileKind, kinds = this.kinds): string[] {
    const files: string[] = [];
    for (const [file, kind] of kinds) if (kind === wanted) files.push(file);
    return files;
  }

  /** Makes a test, or a file that only git ignores, a source file. False for any other. */
  adopt(file: string): boolean {
    const isAdopted = this.kinds.get(file) === 'test' || this.#isOnlyGitIgnored(file);
    if (isAdopted) this.kinds.set(file, 'source');
    return isAdopted;
  }

  #isOnlyGitIgnored(file: string): boolean {
    const leftOut = [...ancestors(file)].find((path) => this.kinds.has(path)) ?? file;
    if (!this.gitIgnored.has(leftOut) || this.kinds.get(leftOut) !== 'ignored') return false;
    const names = pathBelow(folderOf(leftOut), file).split('/');
    if (names.some((name) => FOREIGN_FOLDER.test(name) || TOOL_OUTPUT_FOLDER.test(name))) return false;
    const isOutput =
      leftOut !== file && this.packages.includes(folderOf(leftOut)) && this.#isOutput(leftOut, nameOf(leftOut));
    return !isOutput && !BUILD_FILE.test(nameOf(file)) && !this.#isIgnoredBySettings(file);
  }

  /** Returns the source files found. */
  #walk(folder: string, outer: Place): string[] {
    const { entries, problem } = this.view.list(folder);
    if (problem && outer.kind === 'source') this.notices.push(skipped(folder, problem));
    const isPackage = folder === this.root || startsPackage(this.view, folder);
    if (isPackage) this.packages.push(folder);
    const place: Place = {
      kind: outer.kind,
      depth: isPackage ? 0 : outer.depth,
      git: this.#git.enter(folder, outer.git),
    };

    const sources: string[][] = [];
    const outputs: string[] = [];
    for (const [name, entry] of entries) {
      const path = childOf(folder, name);
      if (!entry.isFolder) {
        if (this.#addFile(path, name, entry, place) === 'source') sources.push([path]);
        continue;
      }
      const kind = this.#folderKind(path, name, entry, place);
      if (kind === 'build' && place.kind === 'source' && !TOOL_OUTPUT_FOLDER.test(name)) outputs.push(path);
      else sources.push(this.#enter(path, kind, place));
    }
    const written = sources.flat();
    const shipped = outputs.flatMap((output) =>
      this.#enter(output, this.#isAllThereIs(folder, output, written) ? 'source' : 'build', place),
    );
    return [...written, ...shipped];
  }

  #enter(folder: string, kind: FileKind, { depth, git }: Place): string[] {
    if (this.include.includes(folder) && !this.#isIgnoredBySettings(`${folder}/`)) {
      // Rules that ignore the named folder would ignore everything in it.
      const rules = git.rules.filter((it) => !matchesRules([it], `${folder}/`));
      return this.#walk(folder, { kind: 'source', depth: depth + 1, git: { ...git, rules } });
    }
    const leadsToNamedPath = this.include.some((path) => isWithin(folder, path));
    if (kind !== 'source' && kind !== 'test') this.kinds.set(folder, kind);
    if (kind !== 'source' && kind !== 'test' && !leadsToNamedPath) return [];
    return this.#walk(folder, { kind, depth: depth + 1, git });
  }

  #folderKind(folder: string, name: string, entry: Entry, place: Place): FileKind {
    // As in git, a link to a folder is not followed: it may loop, or repeat what is listed elsewhere.
    if (FOREIGN_FOLDER.test(name) || entry.target) return 'other';
    if (place.kind !== 'source' && place.kind !== 'test') return place.kind;
    if (this.#git.ignores(place.git, `${folder}/`)) return this.#ignoredByGit(folder);
    // Python's environments may have any name.
    if (this.view.has(folder, 'pyvenv.cfg') || this.view.has(folder, 'conda-meta')) return 'other';
    const isOutput = TOOL_OUTPUT_FOLDER.test(name) || (place.depth === 0 && this.#isOutput(folder, name));
    if (isOutput) return 'build';
    return place.kind === 'test' || this.#holdsTests(folder, name, place.depth) ? 'test' : 'source';
  }

  #isOutput(folder: string, name: string): boolean {
    if (name === 'dist') return true;
    const isQualified = QUALIFIED_DIST.test(name);
    if (isQualified && isGenerated(this.view, folder)) return true;
    const isWritten = (file: string): boolean => TYPESCRIPT_FILE.test(file) && !DECLARATION_FILE.test(file);
    if (name === 'src' || [...this.view.list(folder).entries.keys()].some(isWritten)) return false;
    const parent = folderOf(folder);
    return (
      (BUILD_FOLDER.test(name) && !isQualified) ||
      (name === 'lib' && this.#entriesOf(parent).some((entry) => this.#hasSourceInSrc(entry, folder))) ||
      memo(this.#outDirs, parent, () => outDirsOf(this.view, parent)).some((outDir) => isWithin(folder, outDir))
    );
  }

  #hasSourceInSrc(file: string, folder: string): boolean {
    const stem = `${folderOf(folder)}/src/${withoutExtension(pathBelow(folder, file))}`;
    return isWithin(folder, file) && ['.ts', '.js'].some((extension) => this.view.isFile(stem + extension));
  }

  #entriesOf(folder: string): string[] {
    const json = readPackageJson(this.view, folder);
    return [...targetsOf(exportsOf(json)), ...commandsOf(json)].map((entry) => resolvePath(folder, entry));
  }

  #holdsTests(folder: string, name: string, depth: number): boolean {
    if (TEST_FOLDER.test(name)) return true;
    if (!LIKELY_TEST_FOLDER.test(name) || commandsOf(readPackageJson(this.view, folder)).length > 0) return false;
    if (depth < 2) return !/\/(?:tools|resources|prompts)$/.test(pathBelow(folderOf(this.root), folderOf(folder)));
    return [...this.view.list(folder).entries.keys()].some((file) => TEST_FILE.test(file));
  }

  /** Whether output comes without its source, as in a published package. */
  #isAllThereIs(folder: string, output: string, sources: readonly string[]): boolean {
    const written = sources.map((file) => pathBelow(folder, file)).filter((file) => !TOOLING_PATH.test(file));
    if (written.some((file) => TYPESCRIPT_FILE.test(file) || file.startsWith('src/'))) return false;
    if (this.#entriesOf(folder).some((entry) => isWithin(output, entry))) return true;
    return written.every((file) => /^bin\/|^\./.test(file));
  }

  #addFile(file: string, name: string, entry: Entry, place: Place): FileKind {
    if (isPython(name)) this.pythonKinds.set(file, this.#pythonKind(file, name, entry, place));
    if (!CODE_FILE.test(name)) {
      if (place.kind === 'source' && /\.(?:json|ya?ml)$/.test(name)) this.#addDataFile(file, name, place);
      return 'other';
    }
    let kind = this.#fileKind(file, name, entry, place);
    if ((kind === 'source' || kind === 'test') && this.#isIgnoredBySettings(file)) {
      this.ignoredCode.push(file);
      kind = 'ignored';
    }
    this.kinds.set(file, kind);
    return kind;
  }

  #addDataFile(file: string, name: string, place: Place): void {
    if (LOCK_FILE.test(name) || this.#git.ignores(place.git, file) || this.#isIgnoredBySettings(file)) return;
    // Hidden folders configure other tools.
    if (!/(?:^|\/)\./.test(pathBelow(this.root, file))) this.dataFiles.push(file);
    if (name === SETTINGS_FILE && folderOf(file) !== this.root) {
      this.notices.push(skipped(file, `only the ${SETTINGS_FILE} in the project's root applies to this run`));
    }
  }

  #fileKind(file: string, name: string, entry: Entry, place: Place): FileKind {
    if (DECLARATION_FILE.test(name)) return 'other';
    if (this.include.includes(file)) {
      // Commit hooks name every changed file, tests too. A folder of sample servers is another matter.
      const inTests = place.kind === 'test' && !pathBelow(this.root, file).startsWith('fixtures/');
      return inTests || TEST_FILE.test(name) ? 'test' : 'source';
    }
    if (place.kind !== 'source' && place.kind !== 'test') return place.kind;
    if (entry.target && isWithin(this.root, entry.target)) return 'other';
    // Editors and macOS leave lock and metadata files that keep the extension.
    if (/^\.[_#]/.test(name)) return 'other';
    if (this.#git.ignores(place.git, file)) return this.#ignoredByGit(file);
    if (BUILD_FILE.test(name) || this.#isCompiledInPlace(file)) return 'build';
    const isTest =
      TEST_FILE.test(name) || (LIKELY_TEST_FILE.test(name) && SUITE.test(this.view.content(file)?.text ?? ''));
    return isTest ? 'test' : place.kind;
  }

  #pythonKind(file: string, name: string, entry: Entry, place: Place): FileKind {
    const start = this.include.findLast((path) => isWithin(path, file)) ?? this.root;
    if (start !== file && PYTHON_OUTPUT_PATH.test(pathBelow(start, file))) return 'build';
    const kind = this.#fileKind(file, name, entry, place);
    if (kind !== 'source' && kind !== 'test') return kind;
    return this.#isIgnoredBySettings(file) ? 'ignored' : PYTHON_TEST_FILE.test(name) ? 'test' : kind;
  }

  #ignoredByGit(path: string): FileKind {
    this.gitIgnored.add(path);
    return 'ignored';
  }

  #isCompiledInPlace(file: string): boolean {
    const source = file.replace(/js$/, 'ts');
    return source !== file && (this.view.isFile(source) || this.view.isFile(`${source}x`));
  }

  #isIgnoredBySettings(path: string): boolean {
    return this.ignored !== undefined && matchesRules([this.ignored], path);
  }
}

import type { Notice, ProjectFacts } from './facts.js';
import type { TS } from './typescript.js';

/** A tsconfig's `compilerOptions`, with those of its bases. */
export interface Compilation {
  options: TS.CompilerOptions;
  /** The files and folders that its `references` name. */
  references: readonly string[];
  /** It and all its bases were read without loss, so that an option which is missing has its default. */
  isWhole: boolean;
}

/** An edit that was made in the file's syntax tree itself. */
export interface Reparse {
  source: TS.SourceFile;
  /** The nodes that it took out or put in, each with its parent. Every other node is the object that it was. */
  changed: readonly TS.Node[];
}

/** An export that a framework lets other files use without importing it. */
export interface AutoImport {
  file: string;
  name: string;
}

/** One unchanging view of a project's files. All paths are absolute and use forward slashes. */
export interface Project extends ProjectFacts {
  /** The code to analyse, sorted: no tests, declaration files, dependencies, or build output that was not asked for. */
  files: readonly string[];
  /** Tests, mocks and code that the settings ignore, sorted. They get no findings, but may call what a fix changes. */
  otherFiles: readonly string[];
  /**
   * Only where the project is being edited: the reparses that `source` has made and that no model has taken yet. Views
   * between which nothing changed but the text of `files` share one list.
   */
  reparses: Reparse[] | undefined;
  /** A file's text without a BOM, and without parsing it. Undefined if it is missing, unreadable, binary or too large. */
  text(file: string): string | undefined;
  /**
   * The syntax tree, with parent links and without a BOM. The same object for as long as the text is the same.
   * Undefined where the file cannot be analysed, and then `notices` says why.
   */
  source(file: string): TS.SourceFile | undefined;
  /** Says that `source` is about to be asked for these files, which are quicker to parse together. */
  prepare(files: readonly string[]): void;
  /** The project file that an import names; it may lie outside `files`. Undefined for a library or a missing file. */
  resolve(specifier: string, importer: string): string | undefined;
  /**
   * The names of the library behind an import that is no project file, as Node would spell them: its real name, then any
   * alias. With `"nf": "npm:node-fetch@3"`, `nf` gives `node-fetch` and `nf`. Nuxt's `#imports` gives `globalThis`.
   */
  libraryNamesOf(specifier: string, importer: string): readonly string[];
  /** The starts of the specifiers that a package.json or an import map gives to any of these packages. */
  aliasesOf(packages: readonly string[]): readonly string[];
  /** What a name stands for in a file that does not declare it. */
  autoImportOf(name: string, file: string): AutoImport | undefined;
  /** The files whose exports a file seems to use without an import. `importsOf` has them too. */
  autoImportedBy(file: string): readonly string[];
  /** The project files that a file seems to import. Nothing is parsed, so an import in a comment counts too. */
  importsOf(file: string): readonly string[];
  /** Those of `files` whose text matches. Nothing is parsed. */
  filesMatching(pattern: RegExp): readonly string[];
  compilationOf(tsconfig: string): Compilation;
  /** The name that a JSON or YAML manifest gives to a module that is loaded by a computed import. */
  manifestNameOf(file: string): string | undefined;
  /** Notices about the files read so far. */
  notices(): readonly Notice[];
}

// Builds a TypeScript program over a project with some texts replaced.
import { isBuiltin } from 'node:module';
import { ancestors, CODE_FILE, folderOf } from '../../project/paths.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import type { Config } from './config.js';

export interface Sources {
  project: Project;
  /** In place of the project's texts, or beside them. */
  texts: ReadonlyMap<string, string>;
  /** Whether to read the types of installed packages, which are most of a compiler's work. */
  withPackages: boolean;
}

export interface Compiled {
  program: TS.Program;
  hasNodeTypes: boolean;
  /** Node's types and every imported package were found. */
  isComplete: boolean;
}

/** The compiler binds a tree in place and needs its JSDoc, so it has trees of its own. Programs share them. */
const trees = new Map<string, TS.SourceFile>();
/** An editor may live for weeks, and visit many projects. */
const MOST_TREES = 10_000;

const isInPackage = (path: string): boolean => /\/node_modules(?:\/|$)/.test(path);

function fileSystemOf({
  project,
  texts,
  withPackages,
}: Sources): Pick<TS.CompilerHost, 'fileExists' | 'directoryExists' | 'readFile'> {
  const files = new Set([...project.files, ...texts.keys()]);
  const folders = new Set([...new Set([...files].map(folderOf))].flatMap((folder) => [...ancestors(folder)]));
  const isVisible = (path: string): boolean => withPackages || !isInPackage(path);
  return {
    fileExists: (file) => files.has(file) || (isVisible(file) && ts.sys.fileExists(file)),
    directoryExists: (folder) => folders.has(folder) || (isVisible(folder) && ts.sys.directoryExists(folder)),
    // A file that is past our limits could overflow the compiler's stack too.
    readFile: (file) => texts.get(file) ?? (files.has(file) ? project.source(file)?.text : ts.sys.readFile(file)),
  };
}

function hostOf(sources: Sources, { folder, options }: Config, onMissing: () => void): TS.CompilerHost {
  const cache = ts.createModuleResolutionCache(folder, (name) => name, options);
  const host: TS.CompilerHost = {
    ...ts.createCompilerHost(options),
    ...fileSystemOf(sources),
    jsDocParsingMode: ts.JSDocParsingMode.ParseForTypeErrors,
    getCurrentDirectory: () => folder,
    getModuleResolutionCache: () => cache,
    getSourceFile(file, form) {
      // `form` also holds the whole package.json, which is slow to spell and differs between programs.
      const { languageVersion, impliedNodeFormat } = typeof form === 'object' ? form : { languageVersion: form };
      const key = [file, languageVersion, impliedNodeFormat, options.moduleDetection, options.module].join();
      const text = host.readFile(file);
      if (text === undefined) return undefined;
      if (trees.get(key)?.text !== text) trees.set(key, ts.createSourceFile(file, text, form));
      return trees.get(key);
    },
    resolveModuleNameLiterals: (literals, importer, _reference, _options, source) =>
      literals.map((literal) => {
        const { text } = literal;
        const isOwnImportOfPackage = !isInPackage(importer) && !ts.isExternalModuleNameRelative(text);
        // A package of the workspace stands for its source: its build output is missing, or older than the fix.
        const member = isOwnImportOfPackage ? sources.project.resolve(text, importer) : undefined;
        const extension = CODE_FILE.exec(member ?? '')?.[0];
        if (member && extension) return { resolvedModule: { resolvedFileName: member, extension } };
        const mode = ts.getModeForUsageLocation(source, literal, options);
        const resolved = ts.resolveModuleName(text, importer, options, host, cache, undefined, mode);
        if (isOwnImportOfPackage && !resolved.resolvedModule && !isBuiltin(text)) onMissing();
        return resolved;
      }),
  };
  return host;
}

/** Without Node's types, the DOM's would describe `setTimeout` and `fetch`, and wrongly. */
function withoutDom(options: TS.CompilerOptions): TS.CompilerOptions {
  const usual = ts.getDefaultLibFileName(options).replace('.full', '');
  const lib = options.lib ?? [usual.startsWith('lib.es2') ? usual : 'lib.esnext.d.ts'];
  return { ...options, lib: lib.filter((name) => !/^lib\.(?:dom|webworker)/.test(name)) };
}

export function compile(sources: Sources, config: Config, files: readonly string[]): Compiled {
  if (trees.size > MOST_TREES) trees.clear();
  let hasAllPackages = true;
  const host = hostOf(sources, config, () => (hasAllPackages = false));
  const node = ts.resolveTypeReferenceDirective('node', files[0], config.options, host);
  const options = node.resolvedTypeReferenceDirective ? config.options : withoutDom(config.options);
  const program = ts.createProgram({ rootNames: [...files, ...config.declarations], options, host });
  const hasNodeTypes = program.getSourceFiles().some(({ fileName }) => fileName.includes('/@types/node/'));
  return { program, hasNodeTypes, isComplete: hasNodeTypes && hasAllPackages };
}

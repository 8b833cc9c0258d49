// Finds the compiler options of each file, with TypeScript's own reader of tsconfig.json.
import { ancestors, childOf, DECLARATION_FILE, folderOf, isWithin } from '../../project/paths.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { memo } from '../../util/memo.js';

export interface Config {
  folder: string;
  options: TS.CompilerOptions;
  /** Its `.d.ts` files, which declare globals that no import leads to. */
  declarations: string[];
}

interface Tsconfig extends Config {
  files: ReadonlySet<string>;
  references: string[];
}

const CONFIG_NAMES = ['tsconfig.json', 'jsconfig.json'];

/** A program here holds a part of the project and emits nothing, so the options about output must not complain. */
const CHECK_ONLY: TS.CompilerOptions = {
  noEmit: true,
  noCheck: false,
  allowJs: true,
  composite: false,
  incremental: false,
  declaration: false,
  rootDir: undefined,
  outDir: undefined,
  maxNodeModuleJsDepth: 0,
};

/** TypeScript 6 turned `strict` on and `types` off by default. A project on an older compiler counts on the old values. */
function defaultsFor(project: Project, tsconfig: string): TS.CompilerOptions {
  const range = [tsconfig, childOf(project.root, 'package.json')]
    .map((file) => project.packageOf(file).dependencies.get('typescript'))
    .find((it) => it !== undefined);
  return { strict: Number(/\d+/.exec(range ?? '')?.[0]) >= 6, types: ['*'] };
}

function readTsconfig(project: Project, file: string): Tsconfig {
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: (): void => undefined };
  const { options, fileNames = [], projectReferences = [] } = ts.getParsedCommandLineOfConfigFile(file, {}, host) ?? {};
  return {
    folder: folderOf(file),
    options: { ...defaultsFor(project, file), ...options, ...CHECK_ONLY, configFile: undefined },
    declarations: fileNames.filter((name) => DECLARATION_FILE.test(name)),
    files: new Set(fileNames),
    references: projectReferences.map((reference) => ts.resolveProjectReferencePath(reference)),
  };
}

function withoutTsconfig({ root }: Project): Config {
  const options = { strict: true, types: ['*'], module: ts.ModuleKind.Preserve, jsx: ts.JsxEmit.Preserve };
  return { folder: root, options: { ...options, allowImportingTsExtensions: true, ...CHECK_ONLY }, declarations: [] };
}

/** The files by the configuration that compiles them: the nearest, or one that it refers to and that lists the file. */
export function groupByConfig(project: Project, files: readonly string[]): Map<Config, string[]> {
  const tsconfigs = new Map<string, Tsconfig>();
  const read = (file: string): Tsconfig => memo(tsconfigs, file, () => readTsconfig(project, file));
  const fallback = withoutTsconfig(project);
  const groups = new Map<Config, string[]>();
  for (const file of files) {
    const path = [...ancestors(folderOf(file))]
      .filter((folder) => isWithin(project.root, folder))
      .flatMap((folder) => CONFIG_NAMES.map((name) => childOf(folder, name)))
      .find((candidate) => ts.sys.fileExists(candidate));
    const nearest = path === undefined ? undefined : read(path);
    const listing = nearest?.files.has(file) ? nearest : nearest?.references.map(read).find((it) => it.files.has(file));
    memo(groups, listing ?? nearest ?? fallback, (): string[] => []).push(file);
  }
  return groups;
}

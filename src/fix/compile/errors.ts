// Whether fixed code still compiles: the compiler's errors before and after, compared.
import { CODE_FILE, TYPESCRIPT_FILE } from '../../project/paths.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { append } from '../../util/memo.js';
import { fileIn } from '../kit/place.js';
import type { Fix } from '../types.js';
import { groupByConfig, type Config } from './config.js';
import { followsFromMissingTypes } from './missing-types.js';
import { compile, type Compiled, type Sources } from './program.js';

/** Its place is in the changed text. */
export interface CompileError {
  file: string;
  start: number;
  line: number;
  code: number;
  message: string;
  /** The code that it marks, which tells it from others of its kind when lines move. */
  marked: string;
  isInTest: boolean;
}

/** `full`: with installed packages, and every file whose imports lead to a change. `light`: no packages, direct importers. */
export type Depth = 'full' | 'light';

function withImporters(project: Project, changed: readonly string[], depth: Depth): string[] {
  const importers = new Map<string, string[]>();
  for (const file of [...project.files, ...project.otherFiles]) {
    for (const imported of project.importsOf(file)) append(importers, imported, file);
  }
  const found = new Set(changed);
  for (const file of depth === 'full' ? found : changed) importers.get(file)?.forEach((it) => found.add(it));
  return [...found];
}

function diagnosticsOf(
  compiled: Compiled,
  source: TS.SourceFile,
): Pick<TS.Diagnostic, 'code' | 'start' | 'length' | 'messageText'>[] {
  try {
    return compiled.program
      .getSemanticDiagnostics(source)
      .filter((it) => it.category === ts.DiagnosticCategory.Error && !followsFromMissingTypes(it, compiled));
  } catch (error) {
    // Deep code overflows the compiler's stack. That counts against a fix only if it did not happen before.
    if (!(error instanceof RangeError)) throw error;
    return [{ code: 0, start: 0, length: 0, messageText: error.message }];
  }
}

function errorsIn(sources: Sources, config: Config, roots: readonly string[], files = roots): CompileError[] {
  const compiled = compile(sources, config, roots);
  return files.flatMap((file) => {
    const source = compiled.program.getSourceFile(file);
    if (!source) return [];
    return diagnosticsOf(compiled, source).map(({ code, start = 0, length = 0, messageText }) => ({
      file,
      start,
      line: source.getLineAndCharacterOfPosition(start).line + 1,
      code,
      message: typeof messageText === 'string' ? messageText : messageText.messageText,
      marked: source.text.slice(start, start + length),
      isInTest: sources.project.otherFiles.includes(file),
    }));
  });
}

/** From the closest likeness to the loosest, so that the error that is left over is the one that is new. */
const LIKENESSES: readonly ((error: CompileError) => string)[] = [
  ({ file, code, message, marked }) => JSON.stringify([file, code, message, marked]),
  ({ file, code, message }) => JSON.stringify([file, code, message]),
  ({ file, code }) => JSON.stringify([file, code]),
];

/** The errors of `after` that are left when each of `before` has cancelled one of its file and code. */
function unmatchedErrors(after: readonly CompileError[], before: readonly CompileError[]): CompileError[] {
  let [left, unmatched] = [[...after], [...before]];
  for (const keyOf of LIKENESSES) {
    const old = new Map<string, CompileError[]>();
    for (const error of unmatched) append(old, keyOf(error), error);
    left = left.filter((error) => old.get(keyOf(error))?.pop() === undefined);
    unmatched = [...old.values()].flat();
  }
  return left;
}

/** The errors that a project gains with these texts, in TypeScript and in checked JavaScript. */
export function newErrors(project: Project, texts: ReadonlyMap<string, string>, depth: Depth): CompileError[] {
  const withPackages = depth === 'full';
  const changed = [...texts.keys()].filter((file) => CODE_FILE.test(file));
  return [...groupByConfig(project, withImporters(project, changed, depth))].flatMap(([config, files]) => {
    const roots = files.filter(
      (file) =>
        TYPESCRIPT_FILE.test(file) ||
        config.options.checkJs ||
        (texts.get(file) ?? project.text(file))?.includes('@ts-check'),
    );
    const after = roots.length === 0 ? [] : errorsIn({ project, texts, withPackages }, config, roots);
    if (after.length === 0) return [];
    const faulty = [...new Set(after.map(({ file }) => file))];
    return unmatchedErrors(after, errorsIn({ project, texts: new Map(), withPackages }, config, roots, faulty));
  });
}

/** The errors that these fixes may not bring, those outside tests first. An unsafe fix may leave tests to be mended. */
export function fatalAmong(errors: readonly CompileError[], fixes: readonly Fix[]): CompileError[] {
  const inCode = errors.filter(({ isInTest }) => !isInTest);
  return inCode.length === 0 && fixes.some(({ safety }) => safety === 'safe') ? [...errors] : inCode;
}

export const describeFailure = (project: Project, { file, line, message }: CompileError): string =>
  `its fix would not compile: ${fileIn(project, file)}:${line} ${message}`;

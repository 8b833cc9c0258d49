import { readFileSync } from 'node:fs';
import type { Project } from '../../../project/types.js';
import { ts, type TS } from '../../../project/typescript.js';
import { enclosingFunction } from '../../../syntax/nodes.js';
import { memo, perObject } from '../../../util/memo.js';

/** The language's own declarations, which are parsed once for all projects. */
const libraries = new Map<string, TS.SourceFile>();

function createProgram(project: Project, rootNames: readonly string[]): TS.Program {
  const options: TS.CompilerOptions = {
    allowJs: true,
    allowNonTsExtensions: true,
    strict: true,
    types: [],
    lib: ['lib.es2022.d.ts'],
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.Preserve,
    jsx: ts.JsxEmit.Preserve,
    noEmit: true,
  };
  const base = ts.createCompilerHost(options);
  const folder = base.getDefaultLibLocation!();
  const parseLibrary = (file: string): TS.SourceFile =>
    ts.createSourceFile(file, readFileSync(file, 'utf8'), {
      languageVersion: ts.ScriptTarget.ES2022,
      jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
    });
  const host: TS.CompilerHost = {
    ...base,
    getSourceFile: (file) =>
      file.startsWith(folder) ? memo(libraries, file, () => parseLibrary(file)) : project.source(file),
    resolveModuleNameLiterals: (literals, importer) =>
      literals.map(({ text }) => {
        const resolvedFileName = project.resolve(text, importer);
        const extension = /\.[cm]?[jt]sx?$/.exec(resolvedFileName ?? '')?.[0];
        return { resolvedModule: resolvedFileName && extension ? { resolvedFileName, extension } : undefined };
      }),
  };
  return ts.createProgram({ rootNames, options, host });
}

const programs = perObject<Project, { program?: TS.Program }>(() => ({}));

/**
 * TypeScript's checker over the project's own files, for the questions that neither syntax nor the model answers.
 * It costs a good part of a second, so it starts with the files that are asked about, and grows as needed.
 */
export function checkerFor(project: Project, nodes: readonly TS.Node[]): TS.TypeChecker {
  const state = programs(project);
  const files = nodes.map((node) => node.getSourceFile().fileName);
  if (!state.program || files.some((file) => !state.program?.getSourceFile(file))) {
    state.program = createProgram(project, [...new Set([...(state.program?.getRootFileNames() ?? []), ...files])]);
  }
  return state.program.getTypeChecker();
}

/** The declarations that a name stands for, past any imports. */
export function declarationsOf(checker: TS.TypeChecker, name: TS.Node): readonly TS.Declaration[] {
  const symbol = checker.getSymbolAtLocation(name);
  const target = symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  return target?.declarations ?? [];
}

/** The type that an annotation such as `Record<string, () => T>` expects of a method, which no member describes. */
export function typeInTable(project: Project, { parent }: TS.MethodDeclaration, name: string): TS.Type | undefined {
  if (!ts.isObjectLiteralExpression(parent)) return undefined;
  const holder = ts.isReturnStatement(parent.parent) ? enclosingFunction(parent) : parent.parent;
  if (!(holder as TS.VariableDeclaration | undefined)?.type) return undefined;
  const checker = checkerFor(project, [parent]);
  const table = checker.getContextualType(parent)?.getNonNullableType();
  const property = table?.getProperty(name);
  if (!property) return table?.getStringIndexType();
  return property.declarations?.length ? undefined : checker.getTypeOfSymbol(property);
}

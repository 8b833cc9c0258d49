import { hasModifier, literalName, perObject, unwrap } from '../../flow/syntax.js';
import { memo } from '../../project/memo.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { fieldsOf, parseJson } from '../../project/view.js';
import { Blocked } from '../kit/plan.js';
import { nameOf, childOf } from '../../project/paths.js';
import { walk } from '../kit/names.js';

const SPECIFIER = /\b(?:from|import|require|importActual|requireActual)\b[^'"`\n;]{0,60}['"`]([^'"`\n]+)['"`]/g;

export const allFilesOf = (project: Project): string[] => [...project.files, ...project.otherFiles];

/** A file that may refer to what a fix changes. One that does not parse could hide anything. */
export function sourceOf(project: Project, file: string): TS.SourceFile {
  const source = project.source(file);
  if (!source) throw new Blocked(`${nameOf(file)} may use it, and cannot be analysed`);
  return source;
}

const importersIn = perObject((project: Project) => {
  const importers = new Map<string, Set<string>>();
  for (const file of allFilesOf(project)) {
    for (const [, specifier = ''] of (project.text(file) ?? '').matchAll(SPECIFIER)) {
      const target = project.resolve(specifier, file);
      if (target !== undefined) memo(importers, target, () => new Set()).add(file);
    }
  }
  return importers;
});

/** The files, tests included, that name a module. */
const importersOf = (project: Project, file: string): string[] => [...(importersIn(project).get(file) ?? [])];

/** A module, and every file that leads to it by imports. */
export function dependentsOf(project: Project, file: string): Set<string> {
  const all = new Set([file]);
  for (const next of all) for (const importer of importersOf(project, next)) all.add(importer);
  return all;
}

function isLoad(node: TS.Node): node is TS.CallExpression {
  if (!ts.isCallExpression(node)) return false;
  const callee = unwrap(node.expression);
  const name = literalName(ts.isPropertyAccessExpression(callee) ? callee.name : callee);
  return callee.kind === ts.SyntaxKind.ImportKeyword || /^(?:require|importActual|requireActual)$/.test(name ?? '');
}

/** An `import`, an `export … from`, or a call that loads a module. */
export type Load = TS.ImportDeclaration | TS.ExportDeclaration | TS.ImportEqualsDeclaration | TS.CallExpression;

const loadsIn = perObject((source: TS.SourceFile) => {
  const loads: { node: Load; specifier: string }[] = [];
  const add = (node: Load, specifier: TS.Node | undefined): void => {
    if (specifier && ts.isStringLiteralLike(specifier)) loads.push({ node, specifier: specifier.text });
  };
  walk(source, (node) => {
    if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) add(node, node.moduleSpecifier);
    else if (ts.isExternalModuleReference(node)) add(node.parent, node.expression);
    else if (isLoad(node)) add(node, node.arguments[0]);
  });
  return loads;
});

/** Every place that loads a module. */
export const loadsOf = (project: Project, file: string): Load[] =>
  importersOf(project, file).flatMap((importer) =>
    loadsIn(sourceOf(project, importer))
      .filter(({ specifier }) => project.resolve(specifier, importer) === file)
      .map(({ node }) => node),
  );

export function jsonOf(project: Project, folder: string, name: string): Record<string, unknown> {
  try {
    return fieldsOf(parseJson(project.text(childOf(folder, name)) ?? '{}'));
  } catch {
    return {};
  }
}

/** Whether code outside the project may import this module. A command's `main` only starts the command. */
export function isPublicModule(project: Project, file: string): boolean {
  const { folder, entries, commands } = project.packageOf(file);
  return entries.includes(file) && !commands.includes(file) && jsonOf(project, folder, 'package.json').private !== true;
}

/** The name under which a declaration is exported by its own modifiers. */
export function exportedName(declaration: TS.Node & { name?: TS.Node }): string | undefined {
  const owner = ts.findAncestor(declaration, (node) =>
    ts.isVariableDeclaration(node) || ts.isVariableDeclarationList(node) || ts.isBindingElement(node)
      ? false
      : !ts.isObjectBindingPattern(node),
  )!;
  if (!hasModifier(owner, ts.SyntaxKind.ExportKeyword)) return undefined;
  return hasModifier(owner, ts.SyntaxKind.DefaultKeyword) ? 'default' : literalName(declaration.name);
}

/** Whether it is CommonJS's `exports` or `module.exports`. */
export const isExportsObject = (node: TS.Node): boolean =>
  (ts.isIdentifier(node) && node.text === 'exports') ||
  (ts.isPropertyAccessExpression(node) && node.name.text === 'exports' && literalName(node.expression) === 'module');

const NEW_SERVER = /\bnew (?:\w+\.)?\w*(?:Mcp|MCP|Server)\w*\(/;

const programsIn = perObject((project: Project) =>
  perObject(({ fileName }: TS.SourceFile) => {
    const files = [...dependentsOf(project, fileName)].filter((file) => project.files.includes(file));
    return { files: new Set(files), hasServer: files.some((file) => NEW_SERVER.test(project.text(file) ?? '')) };
  }),
);

const companionsIn = perObject((project: Project) =>
  perObject((a: TS.SourceFile) =>
    perObject((b: TS.SourceFile) => {
      const [first, second] = [programsIn(project)(a), programsIn(project)(b)];
      return !first.hasServer || !second.hasServer || [...first.files].some((it) => second.files.has(it));
    }),
  ),
);

/** False for code of two servers that nothing loads together. Two processes never shared a lock or a variable. */
export function mayShareProcess(project: Project, a: TS.Node, b: TS.Node): boolean {
  const [first, second] = [a.getSourceFile(), b.getSourceFile()];
  return first === second || companionsIn(project)(first)(second);
}

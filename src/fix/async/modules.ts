import { memo, perObject } from '../../project/memo.js';
import { nameOf } from '../../project/paths.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { hasModifier, literalName, unwrap } from '../../syntax/nodes.js';
import { jsonIn } from '../kit/json.js';
import { walkMatches } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { Blocked } from '../kit/plan.js';
import { COMPUTED_LOAD, modulesAt } from './computed-loads.js';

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
    const computed = computedLoadsIn(project, file).flatMap(({ modules }) => modules);
    for (const target of [...project.importsOf(file), ...computed]) memo(importers, target, () => new Set()).add(file);
  }
  return importers;
});

/** The files, tests included, that name a module. */
const importersOf = (project: Project, file: string): string[] => [...(importersIn(project).get(file) ?? [])];

/** A module, and every file that leads to it by imports. */
export const dependentsOf = perPair((project: Project, file: string): ReadonlySet<string> => {
  const all = new Set([file]);
  for (const next of all) for (const importer of importersOf(project, next)) all.add(importer);
  return all;
});

function isLoad(node: TS.Node): node is TS.CallExpression {
  if (!ts.isCallExpression(node)) return false;
  const callee = unwrap(node.expression);
  const name = literalName(ts.isPropertyAccessExpression(callee) ? callee.name : callee);
  return callee.kind === ts.SyntaxKind.ImportKeyword || /^(?:require|importActual|requireActual)$/.test(name ?? '');
}

/** An `import`, an `export … from`, or a call that loads a module. */
export type Load = TS.ImportDeclaration | TS.ExportDeclaration | TS.ImportEqualsDeclaration | TS.CallExpression;

const LOADING = /\b(?:import|export|require|importActual|requireActual)\b/g;

const loadsIn = perObject((source: TS.SourceFile) => {
  const loads: { node: Load; specifier: string }[] = [];
  const add = (node: Load, specifier: TS.Node | undefined): void => {
    if (specifier && ts.isStringLiteralLike(specifier)) loads.push({ node, specifier: specifier.text });
  };
  walkMatches(source, LOADING, (node) => {
    if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) add(node, node.moduleSpecifier);
    else if (ts.isExternalModuleReference(node)) add(node.parent, node.expression);
    else if (isLoad(node)) add(node, node.arguments[0]);
  });
  return loads;
});

const computingIn = perObject(
  (project: Project) =>
    new Set([
      ...project.filesMatching(COMPUTED_LOAD),
      ...project.otherFiles.filter((file) => COMPUTED_LOAD.test(project.text(file) ?? '')),
    ]),
);

const computedLoadsIn = perPair((project: Project, file: string) => {
  const loads: { node: Load; modules: string[] }[] = [];
  const source = computingIn(project).has(file) ? project.source(file) : undefined;
  if (!source) return loads;
  walkMatches(source, LOADING, (node) => {
    const [path] = isLoad(node) ? node.arguments : [];
    if (!path || (ts.isStringLiteralLike(path) && !path.text.includes('?'))) return;
    loads.push({ node: node as Load, modules: modulesAt(project, path) });
  });
  return loads;
});

/** Whether a file loads a module by a path that spells none of the project's. */
export const loadsUnknownModule = (project: Project, file: string): boolean =>
  computedLoadsIn(project, file).some(({ modules }) => modules.length === 0);

/** Every place that loads a module. */
export const loadsOf = perPair((project: Project, file: string): readonly Load[] =>
  importersOf(project, file).flatMap((importer) =>
    [
      ...loadsIn(sourceOf(project, importer)).filter(({ specifier }) => project.resolve(specifier, importer) === file),
      ...computedLoadsIn(project, importer).filter(({ modules }) => modules.includes(file)),
    ].map(({ node }) => node),
  ),
);

/** Whether code outside the project may import this module. A command's `main` only starts the command. */
export function isPublicModule(project: Project, file: string): boolean {
  const { folder, entries, commands } = project.packageOf(file);
  return (
    entries.includes(file) && !commands.includes(file) && jsonIn(project, folder, 'package.json')?.private !== true
  );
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

const isServerFile = perPair((project: Project, file: string) => NEW_SERVER.test(project.text(file) ?? ''));

const programOf = perPair((project: Project, { fileName }: TS.SourceFile) => {
  const files = [...dependentsOf(project, fileName)].filter((file) => project.files.includes(file));
  const hasServer = files.some((file) => isServerFile(project, file));
  return { files, hasServer, companions: new Map<TS.SourceFile, boolean>() };
});

/** False for code of two servers that nothing loads together. Two processes never shared a lock or a variable. */
export function mayShareProcess(project: Project, a: TS.Node, b: TS.Node): boolean {
  const [source, other] = [a.getSourceFile(), b.getSourceFile()];
  if (source === other) return true;
  const { files, hasServer, companions } = programOf(project, source);
  return memo(companions, other, () => {
    const loaders = dependentsOf(project, other.fileName);
    return !hasServer || files.some((it) => loaders.has(it)) || !programOf(project, other).hasServer;
  });
}

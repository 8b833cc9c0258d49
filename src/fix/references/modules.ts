import { TEST_FILE, TEST_FOLDER } from '../../project/conventions.js';
import { targetsOf } from '../../project/package-json.js';
import { CODE_FILE, resolvePath } from '../../project/paths.js';
import { AUTO_IMPORTS_MODULE } from '../../project/toolchains.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { hasModifier, literalName, unwrap } from '../../syntax/nodes.js';
import { memo, perObject } from '../../util/memo.js';
import { jsonIn } from '../kit/json.js';
import { walkMatches } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { fileIn } from '../kit/place.js';
import { Blocked } from '../kit/plan.js';
import { COMPUTED_LOAD, modulesAt } from './computed-loads.js';

/** The scripts that `bin` names and that have no extension, by which code is found. */
function bareCommandsOf(project: Project): string[] {
  const folders = new Set(project.files.map((file) => project.packageOf(file).folder));
  return [...folders]
    .flatMap((folder) => targetsOf(jsonIn(project, folder, 'package.json')?.bin).map((it) => resolvePath(folder, it)))
    .filter((file) => !CODE_FILE.test(file) && /^#!.*\b(?:node|bun|deno|tsx)\b/.test(project.text(file) ?? ''));
}

/** Every file that may use what a fix changes. */
export const allFilesOf = perObject((project: Project): readonly string[] => [
  ...project.files,
  ...project.otherFiles,
  ...bareCommandsOf(project),
]);

export function isTestFile(project: Project, file: string): boolean {
  const isTestFolder = (name: string): boolean => TEST_FOLDER.test(name) || /^(?:tests?|specs?|e2e)$/.test(name);
  return !project.files.includes(file) && (TEST_FILE.test(file) || fileIn(project, file).split('/').some(isTestFolder));
}

/** A file that may refer to what a fix changes. One that does not parse could hide anything. */
export function sourceOf(project: Project, file: string): TS.SourceFile {
  const source = project.source(file);
  if (!source) throw new Blocked(`${fileIn(project, file)} may use it, and cannot be analysed`);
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

/** Every place that loads a module. */
export const loadsOf = perPair((project: Project, file: string): readonly Load[] =>
  importersOf(project, file).flatMap((importer) =>
    [
      ...loadsIn(sourceOf(project, importer)).filter(({ specifier }) => project.resolve(specifier, importer) === file),
      ...computedLoadsIn(project, importer).filter(({ modules }) => modules.includes(file)),
    ].map(({ node }) => node),
  ),
);

/** Every name that stands for an export because a framework imports it, and every import of it from `#imports`. */
export function automaticUsesOf(project: Project, file: string, name: string): TS.Identifier[] {
  const importers = importersOf(project, file).filter((importer) => project.autoImportedBy(importer).includes(file));
  return importers.flatMap((importer) => {
    const uses: TS.Identifier[] = [];
    const visit = (node: TS.Node): void => {
      const found = ts.isIdentifier(node) ? project.autoImportOf(node.text, importer) : undefined;
      if (found?.file === file && found.name === name && isAutomaticUse(node as TS.Identifier))
        uses.push(node as TS.Identifier);
      ts.forEachChild(node, visit);
    };
    visit(sourceOf(project, importer));
    return uses;
  });
}

function isAutomaticUse(node: TS.Identifier): boolean {
  const { parent } = node;
  if (ts.isImportSpecifier(parent)) {
    const isImported = (parent.propertyName ?? parent.name) === node;
    return isImported && literalName(parent.parent.parent.parent.moduleSpecifier) === AUTO_IMPORTS_MODULE;
  }
  const { name, propertyName } = parent as TS.BindingElement;
  const isKey = (name === node || propertyName === node) && !ts.isShorthandPropertyAssignment(parent);
  return !isKey && !declarationOf(node);
}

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

// What a name stands for, by the code alone. The model may miss a use, and so can prove nothing of one.
import type { JsModel } from '../../handlers/model.js';
import { supportPathOf } from '../../javascript/support.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf, declarationsIn, wholeOf } from '../../syntax/declarations.js';
import { isFunctionNode, isWritten, literalName, unwrap } from '../../syntax/nodes.js';
import { referencesTo } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { exportAt, importedAs, isAccess, loadedBy, memberName, Mentions, WHOLE } from './mentions.js';
import { exportedName, isExportsObject } from './modules.js';

/** A library's value by its path in the catalog, one of the project's modules, or one of its declarations. */
export type Definition = { path: string } | { module: string } | { declaration: TS.Declaration };

const nameOf = (declaration: TS.Declaration): TS.Identifier | undefined => {
  const { name } = declaration as TS.NamedDeclaration;
  return name && ts.isIdentifier(name) ? name : undefined;
};

/** Every use of a declared name, in any file. */
export const mentionsOf = perPair((project: Project, name: TS.Identifier) => new Mentions(project).addVariable(name));

/** Whether a declaration keeps its first value. */
export function isNeverAssigned(project: Project, declaration: TS.Declaration): boolean {
  const name = nameOf(declaration);
  if (!name) return true;
  // CommonJS assigns an export to make it.
  const isExporting = (it: TS.Node): boolean =>
    isAccess(it) &&
    isExportsObject(it.expression) &&
    (literalName((it.parent as TS.BinaryExpression).right) === name.text || /\bvoid 0$/.test(it.parent.getText()));
  return ![...mentionsOf(project, name).nodes].some((it) => isWritten(it) && !isExporting(it));
}

/** The value of a variable that is declared by its name and never assigned again. */
export function valueOf(project: Project, declaration: TS.Declaration): TS.Expression | undefined {
  const isPlain = ts.isVariableDeclaration(declaration) && ts.isIdentifier(declaration.name);
  return isPlain && declaration.initializer && isNeverAssigned(project, declaration)
    ? unwrap(declaration.initializer)
    : undefined;
}

/** The function that a declaration surely stands for. */
export function functionOf(project: Project, declaration: TS.Declaration): TS.FunctionLikeDeclaration | undefined {
  const value = isFunctionNode(declaration) ? declaration : valueOf(project, declaration);
  return value && isFunctionNode(value) && isNeverAssigned(project, declaration) ? value : undefined;
}

function moduleAt({ project, catalog }: JsModel, specifier: string, importer: TS.Node): Definition | undefined {
  const module = project.resolve(specifier, importer.getSourceFile().fileName);
  if (module !== undefined) return { module };
  const names = project.libraryNamesOf(specifier, importer.getSourceFile().fileName);
  return specifier.startsWith('.') ? undefined : { path: catalog.libraryPath(names) };
}

function exportOf(model: JsModel, module: string, name: string, seen: Set<string>): Definition | undefined {
  const source = model.project.source(module);
  if (!source || seen.has(module)) return undefined;
  seen.add(module);
  const isWanted = (exported: string | undefined): boolean =>
    exported === name || (exported === WHOLE && name === 'default');
  for (const declaration of declarationsIn(source).values()) {
    const own = nameOf(declaration);
    if (isWanted(exportedName(declaration)) || (own && referencesTo(own).some((it) => isWanted(exportAt(it)))))
      return definitionAt(model, declaration);
  }
  for (const { moduleSpecifier, exportClause: list } of source.statements.filter(ts.isExportDeclaration)) {
    const element = list && ts.isNamedExports(list) ? list.elements.find((it) => it.name.text === name) : undefined;
    const from = moduleSpecifier && (element || !list) && moduleAt(model, literalName(moduleSpecifier) ?? '', source);
    const found = from && memberOf(model, from, (element?.propertyName ?? element?.name)?.text ?? name, seen);
    if (found) return found;
  }
  return undefined;
}

function memberOf(model: JsModel, owner: Definition, name: string, seen = new Set<string>()): Definition | undefined {
  if ('module' in owner) return exportOf(model, owner.module, name, seen);
  if (!('path' in owner)) return undefined;
  return name === 'default' ? owner : { path: model.catalog.canonical(`${owner.path}.${name}`) };
}

/** The catalog's path for one of the helpers that our fixes write. */
export function helperPathOf({ catalog }: JsModel, node: TS.Node): string | undefined {
  const comment = ts.isFunctionDeclaration(node) ? node.getFullText().slice(0, node.getLeadingTriviaWidth()) : '';
  const path = supportPathOf(node, comment);
  return path !== undefined && catalog.isKnown(path) ? path : undefined;
}

/** The argument of `promisify(…)`. */
export function promisifiedBy(model: JsModel, value: TS.Expression | undefined): TS.Expression | undefined {
  const isCall = value !== undefined && ts.isCallExpression(value);
  return isCall && pathOf(model, value.expression) === 'util.promisify' ? value.arguments[0] : undefined;
}

function definitionOfImport(model: JsModel, declaration: TS.Declaration): Definition | undefined {
  const { specifier, name } = importedAs(declaration)!;
  const whole = wholeOf(declaration);
  const isNested = ts.isBindingElement(declaration) && declaration.parent.parent !== whole;
  if (isNested || !isNeverAssigned(model.project, declaration)) return undefined;
  const loaded = ts.isVariableDeclaration(whole) ? whole.initializer : undefined;
  const module = loaded ? definitionOf(model, loaded) : moduleAt(model, specifier, declaration);
  const member = ts.isImportClause(declaration) ? 'default' : name;
  return module && member !== '*' ? memberOf(model, module, member) : module;
}

/** What a variable is another name for, as after `const disk = fs.promises` or `promisify(exec)`. */
function libraryBehind(model: JsModel, declaration: TS.Declaration): Definition | undefined {
  const isUnpacked = ts.isBindingElement(declaration) && !declaration.initializer && !declaration.dotDotDotToken;
  const variable = isUnpacked ? declaration.parent.parent : declaration;
  const value = ts.isVariableDeclaration(variable) && variable.initializer ? unwrap(variable.initializer) : undefined;
  const whole = value && definitionOf(model, promisifiedBy(model, value) ?? value);
  const key = isUnpacked ? literalName(declaration.propertyName ?? declaration.name) : undefined;
  const found =
    whole && 'path' in whole && isUnpacked ? (key === undefined ? undefined : memberOf(model, whole, key)) : whole;
  // A setting is copied, and no longer follows the environment.
  const isAlias = found !== undefined && 'path' in found && !found.path.startsWith('process.env.');
  return isAlias && isNeverAssigned(model.project, declaration) ? found : undefined;
}

const resolving = new Set<TS.Declaration>();

const definitionAt = perPair((model: JsModel, declaration: TS.Declaration): Definition | undefined => {
  // Constants and imports may name each other in a circle.
  if (resolving.has(declaration)) return undefined;
  resolving.add(declaration);
  try {
    if (importedAs(declaration)) return definitionOfImport(model, declaration);
    const path = helperPathOf(model, declaration);
    if (path !== undefined) return { path };
    return libraryBehind(model, declaration) ?? { declaration };
  } finally {
    resolving.delete(declaration);
  }
});

/** What a name, or a chain of members of a module or a library, stands for. */
export function definitionOf(model: JsModel, expression: TS.Expression): Definition | undefined {
  const node = unwrap(expression);
  if (isAccess(node)) {
    const [owner, name] = [definitionOf(model, node.expression), memberName(node)];
    return owner && name !== undefined ? memberOf(model, owner, name) : undefined;
  }
  if (!ts.isIdentifier(node)) {
    const specifier = loadedBy(node);
    return specifier === undefined ? undefined : moduleAt(model, specifier, node);
  }
  const declaration = declarationOf(node);
  if (declaration) return definitionAt(model, declaration);
  const automatic = model.project.autoImportOf(node.text, node.getSourceFile().fileName);
  if (automatic) return memberOf(model, { module: automatic.file }, automatic.name);
  return { path: model.catalog.globalPath(node.text) ?? model.catalog.canonical(node.text) };
}

export function pathOf(model: JsModel, expression: TS.Expression): string | undefined {
  const definition = definitionOf(model, expression);
  return definition && 'path' in definition ? definition.path : undefined;
}

export function declarationBehind(model: JsModel, expression: TS.Expression): TS.Declaration | undefined {
  const definition = definitionOf(model, expression);
  return definition && 'declaration' in definition ? definition.declaration : undefined;
}

import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf, wholeOf } from '../../syntax/declarations.js';
import { consumerOf, isOperation, isWrapper, literalName, unwrap } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { append, perObject } from '../../util/memo.js';
import { spellingOf } from '../../util/words.js';
import { referencesTo, walkMatches } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { automaticUsesOf, exportedName, isExportsObject, isPublicModule, loadsOf, type Load } from './modules.js';

export type Access = TS.PropertyAccessExpression | TS.ElementAccessExpression;

export const isAccess = (node: TS.Node): node is Access =>
  ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);

export const nameNodeOf = (access: Access): TS.Node =>
  ts.isPropertyAccessExpression(access) ? access.name : access.argumentExpression;

/** The member that an access spells out. */
export function memberName(access: Access): string | undefined {
  if (ts.isPropertyAccessExpression(access)) return access.name.text;
  return ts.isStringLiteralLike(access.argumentExpression) ? access.argumentExpression.text : undefined;
}

/** The text of `name` or `owner.name`; empty for any other expression. */
export const dottedName = (node: TS.Node): string =>
  ts.isPropertyAccessExpression(node) && ts.isIdentifier(node.expression)
    ? `${node.expression.text}.${node.name.text}`
    : ts.isIdentifier(node)
      ? node.text
      : '';

/** The expression with the parentheses, casts and `(0, …)` around it. */
export function outermost(node: TS.Node): TS.Node {
  const { parent } = node;
  const isComma = isOperation(parent, ts.SyntaxKind.CommaToken) && parent.right === node;
  return isComma || (isWrapper(parent) && parent.expression === node) ? outermost(parent) : node;
}

/** What a chain of members and calls starts from. */
export function rootOf(expression: TS.Expression): TS.Expression {
  const node = unwrap(expression);
  const continues = isAccess(node) || ts.isCallOrNewExpression(node) || ts.isAwaitExpression(node);
  return continues ? rootOf(node.expression) : node;
}

/** Whether it is a member of the pattern in `({ name } = x)`. */
export const isUnpacking = (node: TS.Node): boolean =>
  ts.isObjectLiteralElement(node) &&
  isOperation(node.parent.parent, ts.SyntaxKind.EqualsToken) &&
  node.parent.parent.left === node.parent;

export interface Members {
  /** `x.name`, `x['name']` and `{ name } = x`. */
  reads: (Access | TS.BindingElement)[];
  /** Members of classes, interfaces and object literals. */
  declared: TS.NamedDeclaration[];
}

export const membersNamed = perPair((source: TS.SourceFile, name: string): Members => {
  const members: Members = { reads: [], declared: [] };
  walkMatches(source, spellingOf(name), (node) => {
    if (isAccess(node)) {
      if (memberName(node) === name) members.reads.push(node);
    } else if (ts.isBindingElement(node) && ts.isObjectBindingPattern(node.parent)) {
      if (literalName(node.propertyName ?? node.name) === name) members.reads.push(node);
    } else if (ts.isClassElement(node) || ts.isTypeElement(node) || ts.isObjectLiteralElement(node)) {
      if (literalName(node.name) === name) members.declared.push(node);
    }
  });
  return members;
});

/** Each `exports.name` of a CommonJS module. */
const exportsIn = perObject((source: TS.SourceFile) => {
  const accesses = new Map<string | undefined, Access[]>();
  walkMatches(source, /\bexports\b/g, (node) => {
    if (isAccess(node) && isExportsObject(node.expression)) append(accesses, memberName(node), node);
  });
  return accesses;
});

/** Stands for what `module.exports = …` and `export = …` give. */
export const WHOLE = 'export=';

/** The export that an expression becomes where it stands, in `export default x`, `exports.a = x` and the like. */
export function exportAt(expression: TS.Node): string | undefined {
  const value = outermost(expression);
  const { parent } = value;
  if (ts.isExportAssignment(parent)) return parent.isExportEquals ? WHOLE : 'default';
  if (ts.isExportSpecifier(parent)) return parent.name.text;
  if (isOperation(parent, ts.SyntaxKind.EqualsToken) && parent.right === value) {
    if (isExportsObject(parent.left)) return WHOLE;
    return isAccess(parent.left) && isExportsObject(parent.left.expression) ? memberName(parent.left) : undefined;
  }
  const member = ts.isMethodDeclaration(value) ? value : parent;
  if (ts.isObjectLiteralElement(member) && ts.isObjectLiteralExpression(member.parent)) {
    return exportAt(member.parent) === WHOLE ? literalName(member.name) : undefined;
  }
  return ts.isReturnStatement(parent) || ts.isArrowFunction(parent) ? exportOfGetter(parent) : undefined;
}

/** tsc's `defineProperty(exports, 'a', { get: () => x })` and esbuild's `__export(exports, { a: () => x })`. */
function exportOfGetter(result: TS.Node): string | undefined {
  const property = (ts.isArrowFunction(result) ? result : result.parent.parent).parent as TS.Node | undefined;
  const call = property && ts.isPropertyAssignment(property) ? property.parent.parent : undefined;
  if (!call || !ts.isCallExpression(call) || !/exports$/.test(call.arguments[0]?.getText() ?? '')) return undefined;
  const isDefined = call.expression.getText() === 'Object.defineProperty';
  return literalName(isDefined ? call.arguments[1] : (property as TS.PropertyAssignment).name);
}

const INTEROP = /(?:^|\.)__(?:importStar|importDefault|toESM)$/;

/** Every expression in the project, tests included, that stands for one variable or export. */
export class Mentions {
  readonly nodes = new Set<TS.Node>();
  /** Code outside the project may import it. */
  isPublic = false;
  isExported = false;
  /** The names under which it is in a module object that is itself handed on. */
  readonly looseNames = new Set<string>();
  readonly #seen = new Set<TS.Node | string>();

  constructor(private readonly project: Project) {}

  addVariable(name: TS.Identifier): this {
    if (this.#seen.has(name)) return this;
    this.#seen.add(name);
    const exported = exportedName(name.parent);
    if (exported !== undefined) this.addExport(name.getSourceFile(), exported);
    for (const mention of usesOfVariable(name)) this.#add(mention);
    return this;
  }

  addExport(source: TS.SourceFile, name: string): this {
    const key = `${source.fileName}#${name}`;
    if (this.#seen.has(key)) return this;
    this.#seen.add(key);
    this.isExported = true;
    this.isPublic ||= isPublicModule(this.project, source.fileName);
    for (const access of exportsIn(source).get(name) ?? []) this.#add(access);
    for (const load of loadsOf(this.project, source.fileName)) this.#addLoad(load, name);
    for (const use of automaticUsesOf(this.project, source.fileName, name)) {
      if (ts.isImportSpecifier(use.parent)) this.addVariable(use.parent.name);
      else this.#add(use);
    }
    return this;
  }

  #add(node: TS.Node): void {
    const exported = exportAt(node);
    if (exported === undefined) this.nodes.add(node);
    else this.addExport(node.getSourceFile(), exported);
  }

  #addLoad(load: Load, name: string): void {
    if (ts.isCallExpression(load)) return this.#addModule(load, name);
    if (ts.isImportEqualsDeclaration(load)) return this.#bindModule(load.name, name);
    const imported = name === WHOLE ? 'default' : name;
    const list = ts.isImportDeclaration(load) ? load.importClause?.namedBindings : load.exportClause;
    if (ts.isExportDeclaration(load) && !list && name !== 'default') this.addExport(load.getSourceFile(), name);
    const first = ts.isImportDeclaration(load) ? load.importClause?.name : undefined;
    // The default import of a CommonJS module is the module.
    if (first && imported === 'default') this.addVariable(first);
    else if (first) for (const use of usesOfVariable(first)) this.#addMember(use, name);
    if (!list) return;
    if (ts.isNamespaceImport(list)) return this.#bindModule(list.name, imported);
    if (ts.isNamespaceExport(list)) {
      this.isPublic ||= new Mentions(this.project).addExport(load.getSourceFile(), list.name.text).isPublic;
      return void this.looseNames.add(imported);
    }
    for (const element of list.elements) {
      if ((element.propertyName ?? element.name).text !== imported) continue;
      if (ts.isImportSpecifier(element)) this.addVariable(element.name);
      else this.addExport(load.getSourceFile(), element.name.text);
    }
  }

  #bindModule(binding: TS.BindingName, name: string): void {
    if (ts.isIdentifier(binding)) {
      if (exportedName(binding.parent) !== undefined) this.looseNames.add(name);
      for (const use of usesOfVariable(binding)) this.#addModule(use, name);
      return;
    }
    for (const element of binding.elements) {
      if (!ts.isBindingElement(element)) continue;
      const key = literalName(element.propertyName ?? element.name);
      if (element.dotDotDotToken) this.#bindModule(element.name, name);
      else if (key === (name === WHOLE ? 'default' : name) && ts.isIdentifier(element.name)) {
        this.addVariable(element.name);
      }
    }
  }

  /** `({ name } = module)`. */
  #unpackModule({ properties }: TS.ObjectLiteralExpression, name: string): void {
    for (const it of properties) {
      if (!ts.isSpreadAssignment(it) && literalName(it.name) !== (name === WHOLE ? 'default' : name)) continue;
      const target = ts.isPropertyAssignment(it) ? it.initializer : it.name;
      const variable = target && ts.isIdentifier(target) ? declarationOf(target) : undefined;
      if (variable) this.addVariable((variable as TS.VariableDeclaration).name as TS.Identifier);
      else this.looseNames.add(target && isAccess(target) ? (memberName(target) ?? name) : name);
    }
  }

  /** Whether the module is only asked for a member here. */
  #addMember(module: TS.Node, name: string): boolean {
    const access = outermost(module).parent;
    if (ts.isQualifiedName(access)) {
      if (access.right.text === name) this.nodes.add(access);
      return true;
    }
    const member = isAccess(access) && access.expression === outermost(module) ? memberName(access) : undefined;
    if (member === name || (member === 'default' && name === WHOLE)) this.#add(access);
    else if (member === 'default') this.#addMember(access, name);
    return member !== undefined && member !== 'then';
  }

  /** `module` is an expression whose value is the module, or a promise of it. */
  #addModule(module: TS.Node, name: string): void {
    if (this.#addMember(module, name)) return;
    const user = outermost(module).parent;
    const callee = ts.isCallExpression(user) ? user.expression.getText() : '';
    if (ts.isAwaitExpression(user) || INTEROP.test(callee)) return this.#addModule(user, name);
    if (ts.isVariableDeclaration(user)) return this.#bindModule(user.name, name);
    const pattern = isOperation(user, ts.SyntaxKind.EqualsToken) ? user.left : undefined;
    if (pattern && ts.isObjectLiteralExpression(pattern)) return this.#unpackModule(pattern, name);
    if (ts.isExpressionStatement(user) || ts.isTypeQueryNode(user)) return;
    const isSpreadOut = ts.isSpreadAssignment(user) && exportAt(user.parent) === WHOLE;
    if (/__(?:exportStar|reExport)$/.test(callee) || exportAt(module) === WHOLE || isSpreadOut) {
      return void this.addExport(module.getSourceFile(), name);
    }
    const then = isAccess(user) ? consumerOf(user) : undefined;
    const callback = then && ts.isCallExpression(then) ? then.arguments[0] : undefined;
    const parameter = callback && ts.isFunctionLike(callback) ? callback.parameters[0] : undefined;
    if (parameter) this.#bindModule(parameter.name, name);
    else if (name === WHOLE) this.#add(module);
    else this.looseNames.add(name);
  }
}

/** The mentions of a variable in its own file, apart from its declarations. */
const usesOfVariable = (name: TS.Identifier): TS.Identifier[] =>
  referencesTo(name).filter((mention) => {
    const { parent } = mention;
    if (isUnpacking(parent)) return false;
    const isUse = ts.isShorthandPropertyAssignment(parent) || ts.isExportSpecifier(parent);
    return isUse || (parent as TS.NamedDeclaration).name !== mention;
  });

interface Imported {
  specifier: string;
  /** The export's name, or `*`. */
  name: string;
}

/** Undefined for a variable that is no import. */
export function importOf(identifier: TS.Identifier): Imported | undefined {
  const declaration = declarationOf(identifier);
  return declaration && importedAs(declaration);
}

export function importedAs(declaration: TS.Declaration): Imported | undefined {
  const isImport =
    ts.isImportSpecifier(declaration) || ts.isImportClause(declaration) || ts.isNamespaceImport(declaration);
  const statement = isImport ? ts.findAncestor(declaration, ts.isImportDeclaration) : undefined;
  const member = ts.isImportSpecifier(declaration) || ts.isBindingElement(declaration) ? declaration : undefined;
  const name = member ? (literalName(member.propertyName ?? member.name) ?? '*') : '*';
  if (statement) return { specifier: literalName(statement.moduleSpecifier) ?? '', name };
  if (ts.isImportEqualsDeclaration(declaration)) {
    const reference = declaration.moduleReference;
    return ts.isExternalModuleReference(reference)
      ? { specifier: literalName(reference.expression)!, name }
      : undefined;
  }
  const variable = wholeOf(declaration);
  const specifier = ts.isVariableDeclaration(variable) ? loadedBy(variable.initializer) : undefined;
  return specifier === undefined ? undefined : { specifier, name };
}

/** The module that an expression loads: `require('x')`, `await import('x')`, `require('x').y`. */
export function loadedBy(expression: TS.Expression | undefined): string | undefined {
  const node = expression && unwrap(expression);
  if (!node) return undefined;
  if (ts.isAwaitExpression(node) || ts.isPropertyAccessExpression(node)) return loadedBy(node.expression);
  if (!ts.isCallExpression(node)) return undefined;
  const [first] = node.arguments;
  const callee = node.expression.getText();
  if (INTEROP.test(callee)) return loadedBy(first);
  return /^(?:import|_*require)$/.test(callee) && first && ts.isStringLiteralLike(first) ? first.text : undefined;
}

/** Whether an expression starts from a package, a Node module or a global. */
export function isFromLibrary(project: Project, expression: TS.Expression): boolean {
  const root = rootOf(expression);
  if (!ts.isIdentifier(root)) return false;
  if (outlineOf(root.getSourceFile()).types.has(root.text)) return false;
  if (project.autoImportOf(root.text, root.getSourceFile().fileName)) return false;
  if (!declarationOf(root)) return !/^(?:exports|module|require|global|globalThis)$/.test(root.text);
  const specifier = importOf(root)?.specifier;
  return specifier !== undefined && project.resolve(specifier, root.getSourceFile().fileName) === undefined;
}

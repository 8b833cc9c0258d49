import type { Machine } from '../../javascript/machine.js';
import { ts, type TS } from '../../project/typescript.js';
import { namesDeclaredBy, scopeAt } from '../../syntax/declarations.js';
import { mentionsIn } from '../../syntax/mentions.js';
import { consumerOf, enclosingFunction, hasModifier, isFunctionNode, literalName } from '../../syntax/nodes.js';
import { asNode } from '../../syntax/places.js';
import { memo } from '../../util/memo.js';

type Names = Map<TS.SourceFile, Set<string>>;

/** The function whose calls run this node. Undefined where the top level does. */
function runnerOf(node: TS.Node): TS.Node | undefined {
  let isDecorator = false;
  for (; node.parent; node = node.parent) {
    isDecorator ||= ts.isDecorator(node);
    if (!isFunctionNode(node.parent)) continue;
    if (!isDecorator && node !== node.parent.name) return node.parent;
    isDecorator = false;
  }
  return undefined;
}

const topStatementOf = (node: TS.Node): TS.Statement =>
  ts.findAncestor(node, ({ parent }) => ts.isSourceFile(parent)) as TS.Statement;

/** Whether the code that gets a whole module here may read this export. */
function mayTake(module: TS.Node, name: string): boolean {
  const user = consumerOf(module);
  if (ts.isAwaitExpression(user)) return mayTake(user, name);
  if (ts.isQualifiedName(user)) return user.right.text === name;
  if (ts.isPropertyAccessExpression(user)) return [name, 'then', 'catch'].includes(user.name.text);
  if (!ts.isVariableDeclaration(user) || !ts.isObjectBindingPattern(user.name)) return true;
  return user.name.elements.some(
    (element) => element.dotDotDotToken ?? (literalName(element.propertyName ?? element.name) ?? name) === name,
  );
}

/** The mentions of a top-level name, or of a global. */
function outerMentionsOf(source: TS.SourceFile, name: string): TS.Identifier[] {
  const mentions = source.text.includes(name) ? (mentionsIn(source).get(name) ?? []) : [];
  // No variable hides a type.
  return mentions.filter(
    (mention) => ts.isTypeReferenceNode(mention.parent) || (scopeAt(mention, name) ?? source) === source,
  );
}

function isNew(names: Names, source: TS.SourceFile, name: string): boolean {
  const known = memo(names, source, () => new Set<string>());
  return known.size < known.add(name).size;
}

/** Follows changes to code along the names that they give a new meaning, through imports and exports. */
export class Invalidation {
  /** The functions whose calls may go differently. */
  readonly functions = new Set<TS.Node>();
  /** The top-level statements that have come, have gone, or may go differently. */
  readonly statements = new Set<TS.Node>();
  /** The top-level names with a new meaning, for each file whose top level is affected. */
  readonly names: Names = new Map();
  readonly exports: Names = new Map();
  /** The change concerns names that cannot be listed. */
  isBoundless = false;
  readonly #pending: TS.Node[] = [];

  constructor(private readonly machine: Machine) {}

  spreadFrom(nodes: Iterable<TS.Node>): void {
    for (const node of nodes) this.#pending.push(node);
    for (let node = this.#pending.pop(); node; node = this.#pending.pop()) {
      const runner = runnerOf(node);
      if (runner) this.#touchFunction(runner);
      else this.#touchStatement(topStatementOf(node), node);
    }
  }

  #touchFunction(fn: TS.Node): void {
    const { entered } = this.machine.memory;
    // What a function's variables hold is worked out for all that it encloses.
    for (let outer = enclosingFunction(fn); outer && !entered.has(outer); outer = enclosingFunction(outer)) fn = outer;
    this.functions.add(fn);
  }

  #touchStatement(statement: TS.Statement, part: TS.Node): void {
    const source = statement.getSourceFile();
    memo(this.names, source, () => new Set<string>());
    if (ts.isExportDeclaration(statement)) return this.#touchExport(statement, part);
    // A statement that has gone from a block may have had a `var`.
    const own = ts.isStatement(part) ? namesDeclaredBy(part) : [];
    for (const name of own) this.#rename(source, name);
    if (ts.isImportSpecifier(part)) this.#rename(source, part.name.text);
    else if (ts.isImportDeclaration(statement) && ts.isIdentifier(part)) this.#rename(source, part.text);
    if (ts.isImportDeclaration(statement) || this.statements.has(statement)) return;

    this.statements.add(statement);
    const isDefault = ts.isExportAssignment(statement) || hasModifier(statement, ts.SyntaxKind.DefaultKeyword);
    const names = namesDeclaredBy(statement);
    // An imported type is found by its name alone.
    const isType = ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement);
    const exported = isDefault
      ? ['default']
      : isType || hasModifier(statement, ts.SyntaxKind.ExportKeyword)
        ? names
        : [];
    for (const name of [...names, ...exported]) this.#rename(source, name);
    for (const name of exported) this.#reexport(source, name);
  }

  #touchExport(statement: TS.ExportDeclaration, part: TS.Node): void {
    const clause = statement.exportClause;
    if (!clause) return void (this.isBoundless = true);
    const specifier = ts.findAncestor(part, ts.isExportSpecifier);
    for (const { name } of specifier ? [specifier] : ts.isNamedExports(clause) ? clause.elements : [clause])
      this.#reexport(statement.getSourceFile(), name.text);
  }

  #rename(source: TS.SourceFile, name: string): void {
    if (isNew(this.names, source, name))
      for (const mention of outerMentionsOf(source, name)) this.#pending.push(mention);
  }

  #reexport(source: TS.SourceFile, name: string): void {
    if (!isNew(this.exports, source, name)) return;
    const { project, memory } = this.machine;
    const file = source.fileName;
    const isOfFile = (specifier: TS.Node | undefined): boolean =>
      specifier !== undefined &&
      project.resolve(literalName(specifier) ?? '', specifier.getSourceFile().fileName) === file;
    for (const { node } of memory.modules.get(file)?.summary.callers ?? []) {
      const isStatic = ts.isImportDeclaration(asNode(node)) || ts.isExportDeclaration(asNode(node));
      if (!isStatic && mayTake(asNode(node), name)) this.#pending.push(asNode(node));
    }
    for (const importer of memory.outlines.keys()) {
      if (!project.importsOf(importer.fileName).includes(file)) continue;
      for (const statement of importer.statements) {
        if (ts.isImportDeclaration(statement) && isOfFile(statement.moduleSpecifier)) this.#import(statement, name);
        if (ts.isExportDeclaration(statement) && isOfFile(statement.moduleSpecifier)) this.#passOn(statement, name);
      }
      // `import('./types.js').Name`
      for (const mention of outerMentionsOf(importer, name))
        if (ts.isImportTypeNode(mention.parent)) this.#pending.push(mention);
    }
  }

  #import({ importClause: clause, parent }: TS.ImportDeclaration, name: string): void {
    const [source, bindings] = [parent.getSourceFile(), clause?.namedBindings];
    if (clause?.name && name === 'default') this.#pending.push(clause.name);
    if (bindings && ts.isNamespaceImport(bindings)) {
      for (const mention of outerMentionsOf(source, bindings.name.text))
        if (mention !== bindings.name && mayTake(mention, name)) this.#pending.push(mention);
    } else {
      for (const element of bindings?.elements ?? [])
        if ((element.propertyName ?? element.name).text === name) this.#pending.push(element);
    }
  }

  #passOn(statement: TS.ExportDeclaration, name: string): void {
    const clause = statement.exportClause;
    if (!clause) this.#reexport(statement.getSourceFile(), name);
    else if (ts.isNamespaceExport(clause)) this.#pending.push(statement);
    else {
      for (const element of clause.elements)
        if ((element.propertyName ?? element.name).text === name) this.#pending.push(element);
    }
  }
}

import { ts, type TS } from '../project/typescript.js';
import { perObject } from '../util/memo.js';
import { byKind, FUNCTION_KINDS, LOOP_KINDS } from './by-kind.js';
import { isFunctionNode } from './nodes.js';

export type Declarations = ReadonlyMap<string, TS.Declaration>;

const NONE: Declarations = new Map();

function addBinding(found: Map<string, TS.Declaration>, declaration: TS.Declaration & { name: TS.BindingName }): void {
  if (ts.isIdentifier(declaration.name)) found.set(declaration.name.text, declaration);
  else for (const element of declaration.name.elements) if (ts.isBindingElement(element)) addBinding(found, element);
}

const isBlockScoped = (list: TS.VariableDeclarationList): boolean => (list.flags & ts.NodeFlags.BlockScoped) !== 0;

function addImports(found: Map<string, TS.Declaration>, { importClause: clause }: TS.ImportDeclaration): void {
  if (clause?.name) found.set(clause.name.text, clause);
  const bindings = clause?.namedBindings;
  if (!bindings) return;
  if (ts.isNamespaceImport(bindings)) found.set(bindings.name.text, bindings);
  else for (const element of bindings.elements) found.set(element.name.text, element);
}

const declaringOf = byKind({
  variables: ['VariableStatement'],
  imports: ['ImportDeclaration'],
  function: ['FunctionDeclaration'],
  other: ['ClassDeclaration', 'EnumDeclaration', 'ModuleDeclaration', 'ImportEqualsDeclaration'],
});

function addLexical(found: Map<string, TS.Declaration>, statements: readonly TS.Statement[]): void {
  for (const statement of statements) {
    const kind = declaringOf(statement);
    if (kind === 'variables') {
      const list = (statement as TS.VariableStatement).declarationList;
      if (isBlockScoped(list)) for (const declaration of list.declarations) addBinding(found, declaration);
    } else if (kind === 'imports') addImports(found, statement as TS.ImportDeclaration);
    else if (kind) {
      const declaration = statement as TS.FunctionDeclaration;
      const name = declaration.name?.text;
      if (name !== undefined && (kind === 'function' ? declaration.body : !found.has(name)))
        found.set(name, declaration);
    }
  }
}

const hoistingAt = byKind({
  list: ['VariableDeclarationList'],
  statements: [
    'VariableStatement',
    'Block',
    'IfStatement',
    'LabeledStatement',
    'WithStatement',
    'TryStatement',
    'CatchClause',
    'SwitchStatement',
    'CaseBlock',
    'CaseClause',
    'DefaultClause',
    ...LOOP_KINDS,
  ],
});

/** `var` belongs to the function, however deep in its statements it stands. */
function addHoisted(found: Map<string, TS.Declaration>, body: TS.Node): void {
  const visit = (node: TS.Node): void => {
    const kind = hoistingAt(node);
    if (kind === 'statements') ts.forEachChild(node, visit);
    else if (kind === 'list' && !isBlockScoped(node as TS.VariableDeclarationList)) {
      for (const declaration of (node as TS.VariableDeclarationList).declarations) addBinding(found, declaration);
    }
  };
  ts.forEachChild(body, visit);
}

/** The names that a function, block, loop, `catch` or file declares. A function's body belongs to the function. */
export const declarationsIn: (node: TS.Node) => Declarations = perObject((node) => {
  const found = new Map<string, TS.Declaration>();
  if (isFunctionNode(node)) {
    if (ts.isFunctionExpression(node) && node.name) found.set(node.name.text, node);
    if (node.body && ts.isBlock(node.body)) {
      addHoisted(found, node.body);
      addLexical(found, node.body.statements);
    }
    for (const parameter of node.parameters) addBinding(found, parameter);
  } else if (ts.isSourceFile(node) || ts.isModuleBlock(node)) {
    addHoisted(found, node);
    addLexical(found, node.statements);
  } else if (ts.isBlock(node)) {
    if (!isFunctionNode(node.parent)) addLexical(found, node.statements);
  } else if (ts.isCaseBlock(node)) {
    for (const clause of node.clauses) addLexical(found, clause.statements);
  } else if (ts.isCatchClause(node)) {
    if (node.variableDeclaration) addBinding(found, node.variableDeclaration);
  } else if (ts.isForStatement(node) || ts.isForOfStatement(node) || ts.isForInStatement(node)) {
    const list = node.initializer;
    if (list && ts.isVariableDeclarationList(list) && isBlockScoped(list)) {
      for (const declaration of list.declarations) addBinding(found, declaration);
    }
  } else if (ts.isClassExpression(node) && node.name) found.set(node.name.text, node);
  return found.size === 0 ? NONE : found;
});

/** The variables and types that a top-level statement declares. */
export function namesDeclaredBy(statement: TS.Statement): string[] {
  const found = new Map<string, TS.Declaration>();
  addLexical(found, [statement]);
  if (hoistingAt(statement)) addHoisted(found, statement);
  const isType = ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement);
  return isType ? [statement.name.text] : [...found.keys()];
}

const scopeKindOf = byKind({
  function: FUNCTION_KINDS,
  block: ['SourceFile', 'ModuleBlock', 'Block', 'CaseBlock', 'CatchClause', 'ClassExpression'],
  loop: ['ForStatement', 'ForOfStatement', 'ForInStatement'],
});

/** The function, block, loop, `catch` or file that declares what `name` refers to where `place` stands. */
export function scopeAt(place: TS.Node, name: string): TS.Node | undefined {
  let node: TS.Node | undefined = place;
  while (node && !(scopeKindOf(node) && declarationsIn(node).has(name))) node = node.parent;
  return node;
}

/** The declaration that `name` refers to where `place` stands; undefined for a global. */
export function declarationAt(place: TS.Node, name: string): TS.Declaration | undefined {
  for (let node: TS.Node | undefined = place; node; node = node.parent) {
    const declaration = scopeKindOf(node) && declarationsIn(node).get(name);
    if (declaration) return declaration;
  }
  return undefined;
}

export const declarationOf = (identifier: TS.Identifier): TS.Declaration | undefined =>
  declarationAt(identifier.parent, identifier.text);

/** The variable or parameter whose pattern declares a name; any other declaration is its own. */
export const wholeOf = (declaration: TS.Declaration): TS.Declaration =>
  ts.isBindingElement(declaration) ? ts.walkUpBindingElementsAndPatterns(declaration) : declaration;

/** The names that a function may take from the code around it, `this` among them. */
export const namesIn: (fn: TS.Node) => readonly string[] = perObject((fn) => {
  const names = new Set<string>();
  const visit = (node: TS.Node): void => {
    if (ts.isIdentifier(node)) names.add(node.text);
    else if (node.kind === ts.SyntaxKind.ThisKeyword) names.add('this');
    else if (ts.isPropertyAccessExpression(node)) visit(node.expression);
    else ts.forEachChild(node, visit);
  };
  visit(fn);
  return [...names].filter((name) => !declarationsIn(fn).has(name));
});

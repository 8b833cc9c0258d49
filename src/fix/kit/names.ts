import { append, perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { byKind } from '../../syntax/by-kind.js';
import { scopeAt } from '../../syntax/declarations.js';

/** Visits `root` and everything under it, in source order. */
export function walk(root: TS.Node, visit: (node: TS.Node) => void): void {
  const enter = (node: TS.Node): void => {
    visit(node);
    ts.forEachChild(node, enter);
  };
  enter(root);
}

/** Visits, in source order, only the nodes under `root` whose text has a match of a global pattern. */
export function walkMatches(root: TS.Node, pattern: RegExp, visit: (node: TS.Node) => void): void {
  const offsets = Array.from(root.getFullText().matchAll(pattern), ({ index }) => root.pos + index);
  let next = 0;
  const enter = (node: TS.Node): boolean => {
    while (offsets[next]! < node.pos) next++;
    if (offsets[next]! < node.end) {
      visit(node);
      ts.forEachChild(node, enter);
    }
    return next === offsets.length;
  };
  enter(root);
}

const holderOfName = byKind({
  member: [
    'PropertyAccessExpression',
    'PropertyAssignment',
    'PropertyDeclaration',
    'PropertySignature',
    'MethodDeclaration',
    'MethodSignature',
    'GetAccessor',
    'SetAccessor',
    'EnumMember',
    'MetaProperty',
  ],
  renaming: ['BindingElement', 'ImportSpecifier'],
  jump: ['LabeledStatement', 'BreakStatement', 'ContinueStatement'],
  qualified: ['QualifiedName'],
  export: ['ExportSpecifier'],
});

/** Whether it names a variable or a type, as opposed to a property or a label. */
export function isVariableName(identifier: TS.Identifier): boolean {
  const { parent } = identifier;
  switch (holderOfName(parent)) {
    case undefined:
      return true;
    case 'member':
      return (parent as TS.NamedDeclaration).name !== identifier;
    case 'renaming':
      return (parent as TS.BindingElement).propertyName !== identifier;
    case 'jump':
      return false;
    case 'qualified':
      return (parent as TS.QualifiedName).left === identifier;
    case 'export': {
      const { name, propertyName = name, parent: list } = parent as TS.ExportSpecifier;
      return !list.parent.moduleSpecifier && identifier === propertyName;
    }
  }
}

/** Every mention of a variable under a node, declarations included, by name. */
export const mentionsIn: (root: TS.Node) => ReadonlyMap<string, readonly TS.Identifier[]> = perObject((root) => {
  const mentions = new Map<string, TS.Identifier[]>();
  const visit = (node: TS.Node): void => {
    if (!ts.isIdentifier(node)) ts.forEachChild(node, visit);
    else if (isVariableName(node)) append(mentions, node.text, node);
  };
  visit(root);
  return mentions;
});

/** Whether a variable of this name is mentioned under a node. Its text mostly tells that none is. */
export const isMentioned = (root: TS.Node, name: string): boolean =>
  root.getFullText().includes(name) && mentionsIn(root).has(name);

/** Whether a piece of code that a fix writes has this name other than as a member's. */
export const namesVariable = (code: string, name: string): boolean =>
  code.includes(name) && new RegExp(`(?<![\\w$]|[^.]\\.|^\\.)${name.replaceAll('$', '\\$')}(?![\\w$])`).test(code);

/** The uses, in its own file, of what a declaration's name stands for. */
export const referencesTo: (name: TS.Identifier) => readonly TS.Identifier[] = perObject((name) => {
  const scope = scopeAt(name, name.text);
  const mentions = mentionsIn(scope ?? name.getSourceFile()).get(name.text) ?? [];
  return mentions.filter((mention) => mention !== name && scopeAt(mention, name.text) === scope);
});

/** The first wish that is free; failing all, the last one with a number. */
export function firstFree(wishes: readonly string[], isTaken: (name: string) => boolean): string {
  let name = wishes.find((wish) => !isTaken(wish));
  for (let number = 2; name === undefined || isTaken(name); number++) name = `${wishes.at(-1)}${number}`;
  return name;
}

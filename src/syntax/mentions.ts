import { ts, type TS } from '../project/typescript.js';
import { append, perObject } from '../util/memo.js';
import { byKind } from './by-kind.js';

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

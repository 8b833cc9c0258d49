import { declarationOf } from '../../flow/declarations.js';
import { perObject } from '../../flow/syntax.js';
import { ts, type TS } from '../../project/typescript.js';

/** Visits `root` and everything under it, in source order. */
export function walk(root: TS.Node, visit: (node: TS.Node) => void): void {
  visit(root);
  ts.forEachChild(root, (child) => walk(child, visit));
}

/** Whether it names a variable or a type, as opposed to a property or a label. */
export function isVariableName(identifier: TS.Identifier): boolean {
  const parent = identifier.parent as TS.Node & { name?: TS.Node; propertyName?: TS.Node; label?: TS.Node };
  if (ts.isExportSpecifier(parent)) {
    return !parent.parent.parent.moduleSpecifier && identifier === (parent.propertyName ?? parent.name);
  }
  if (parent.propertyName === identifier || parent.label === identifier) return false;
  if (ts.isQualifiedName(parent)) return parent.left === identifier;
  if (parent.name !== identifier || ts.isShorthandPropertyAssignment(parent)) return true;
  const isMember = ts.isObjectLiteralElement(parent) || ts.isClassElement(parent) || ts.isTypeElement(parent);
  return !isMember && !ts.isPropertyAccessExpression(parent) && !ts.isEnumMember(parent) && !ts.isMetaProperty(parent);
}

/** Every mention of a variable under a node, declarations included, by name. */
export const mentionsIn: (root: TS.Node) => ReadonlyMap<string, readonly TS.Identifier[]> = perObject((root) => {
  const mentions = new Map<string, TS.Identifier[]>();
  walk(root, (node) => {
    if (!ts.isIdentifier(node) || !isVariableName(node)) return;
    const known = mentions.get(node.text);
    if (known) known.push(node);
    else mentions.set(node.text, [node]);
  });
  return mentions;
});

/** The uses, in its own file, of what a declaration's name stands for. */
export function referencesTo(name: TS.Identifier): TS.Identifier[] {
  const declaration = declarationOf(name);
  const mentions = mentionsIn(name.getSourceFile()).get(name.text) ?? [];
  return mentions.filter((mention) => mention !== name && declarationOf(mention) === declaration);
}

/** The first wish that is free; failing all, the last one with a number. */
export function firstFree(wishes: readonly string[], isTaken: (name: string) => boolean): string {
  let name = wishes.find((wish) => !isTaken(wish));
  for (let number = 2; name === undefined || isTaken(name); number++) name = `${wishes.at(-1)}${number}`;
  return name;
}

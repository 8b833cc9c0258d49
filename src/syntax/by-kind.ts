import { ts, type TS } from '../project/typescript.js';

type KindName = keyof typeof TS.SyntaxKind;

/**
 * Sorts nodes into groups by their kind, with one look-up. A `switch` over `ts.SyntaxKind` looks up each of its cases
 * in turn, which is too slow for a question that is asked of every node.
 */
export function byKind<Group extends string>(
  groups: Readonly<Record<Group, readonly KindName[]>>,
): (node: TS.Node) => Group | undefined {
  let table: (Group | undefined)[] | undefined;
  const fill = (): (Group | undefined)[] => {
    const filled = Array.from<Group | undefined>({ length: ts.SyntaxKind.Count });
    for (const group in groups) for (const name of groups[group]) filled[ts.SyntaxKind[name]] = group;
    return filled;
  };
  return (node) => (table ??= fill())[node.kind];
}

export const FUNCTION_KINDS: readonly KindName[] = [
  'ArrowFunction',
  'FunctionDeclaration',
  'FunctionExpression',
  'MethodDeclaration',
  'Constructor',
  'GetAccessor',
  'SetAccessor',
];

export const LOOP_KINDS: readonly KindName[] = [
  'ForStatement',
  'ForOfStatement',
  'ForInStatement',
  'WhileStatement',
  'DoStatement',
];

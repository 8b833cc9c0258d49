// Keywords and punctuation, which a tree does not hold. TypeScript's `getChildren` remembers them for as long as a file
// lives, so it would give those of the old text after an incremental reparse. These functions scan the text each time.
import { ts, type TS } from './typescript.js';

/** `pos` lies before the blanks and comments that lead it, as a node's does. */
export type Token = Pick<TS.Node, 'kind' | 'pos' | 'end' | 'parent'>;

let scanner: TS.Scanner | undefined;

function tokensBetween(parent: TS.Node, text: string, from: number, to: number): Token[] {
  if (from >= to) return [];
  scanner ??= ts.createScanner(ts.ScriptTarget.Latest, /* skipTrivia */ true);
  scanner.setText(text, from, to - from);
  const tokens: Token[] = [];
  for (let kind = scanner.scan(); kind !== ts.SyntaxKind.EndOfFileToken; kind = scanner.scan())
    tokens.push({ kind, pos: scanner.getTokenFullStart(), end: scanner.getTokenEnd(), parent });
  scanner.setText(undefined);
  return tokens;
}

/** A node's children, lists and own tokens, in source order. The commas of a list are left out. */
export function piecesOf(node: TS.Node): (TS.Node | TS.NodeArray<TS.Node> | Token)[] {
  if (ts.isToken(node)) return [];
  const { text } = node.getSourceFile();
  const pieces: ReturnType<typeof piecesOf> = [];
  let from = node.pos;
  const add = (child: TS.Node | TS.NodeArray<TS.Node>): void => {
    pieces.push(...tokensBetween(node, text, from, child.pos), child);
    from = child.end;
  };
  ts.forEachChild(node, add, add);
  return [...pieces, ...tokensBetween(node, text, from, node.end)];
}

/** The same, with each list's members in its place. */
export const childrenOf = (node: TS.Node): (TS.Node | Token)[] => piecesOf(node).flat();

export const isNode = (child: TS.Node | Token): child is TS.Node => 'flags' in child;

function tokenAt(edge: 0 | -1, node: TS.Node | Token): Token {
  const child = isNode(node) ? childrenOf(node).at(edge) : undefined;
  return child ? tokenAt(edge, child) : node;
}

export const firstTokenOf = (node: TS.Node): Token => tokenAt(0, node);

export const lastTokenOf = (node: TS.Node): Token => tokenAt(-1, node);

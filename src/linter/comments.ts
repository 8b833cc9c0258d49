import { ts, type TS } from '../project/typescript.js';

interface Position {
  line: number;
  column: number;
}

interface Located {
  range: [number, number];
  loc: { start: Position; end: Position };
}

export interface Comment extends Located {
  type: 'Line' | 'Block';
  value: string;
}

/** As much of an ESTree program as ESLint needs to obey disable comments. */
export interface CommentsOnly extends Located {
  type: 'Program';
  sourceType: 'module';
  body: [];
  tokens: [];
  comments: Comment[];
}

/** The tokens within which a pair of slashes is only text, in source order. Trees may be too deep for recursion. */
function literalsIn(source: TS.SourceFile): [start: number, end: number][] {
  const literals: [number, number][] = [];
  const pending: TS.Node[] = [source];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (ts.isJsxText(node)) literals.push([node.pos, node.end]);
    else if (ts.isLiteralExpression(node) || ts.isTemplateLiteralToken(node)) {
      literals.push([node.getStart(source), node.end]);
    } else ts.forEachChild(node, (child) => void pending.push(child));
  }
  return literals.sort(([a], [b]) => a - b);
}

export function commentsIn(source: TS.SourceFile): Comment[] {
  const positionOf = (offset: number): Position => {
    const { line, character } = source.getLineAndCharacterOfPosition(offset);
    return { line: line + 1, column: character };
  };
  const comments: Comment[] = [];
  let from = ts.getShebang(source.text)?.length ?? 0;
  for (const [to, next] of [...literalsIn(source), [source.end, source.end] as const]) {
    for (const match of source.text.slice(from, to).matchAll(/\/\/(.*)|\/\*([^]*?)\*\//g)) {
      const range: [number, number] = [from + match.index, from + match.index + match[0].length];
      comments.push({
        type: match[1] === undefined ? 'Block' : 'Line',
        value: match[1] ?? match[2] ?? '',
        range,
        loc: { start: positionOf(range[0]), end: positionOf(range[1]) },
      });
    }
    from = next;
  }
  return comments;
}

export function programOf(comments: Comment[]): CommentsOnly {
  const start = { line: 1, column: 0 };
  return {
    type: 'Program',
    sourceType: 'module',
    body: [],
    tokens: [],
    comments,
    range: [0, 0],
    loc: { start, end: start },
  };
}

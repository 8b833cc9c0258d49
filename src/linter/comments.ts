import { dialectOf } from '../analysis/dialect.js';
import type { SourceFile } from '../analysis/types.js';
import { ts, type TS } from '../project/typescript.js';
import { asNode } from '../syntax/places.js';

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

function located(source: SourceFile, type: Comment['type'], value: string, range: Located['range']): Comment {
  const [start, end] = range.map((offset): Position => {
    const { line, character } = source.getLineAndCharacterOfPosition(offset);
    return { line: line + 1, column: character };
  });
  return { type, value, range, loc: { start: start!, end: end! } };
}

/** Of another language's comments, only those that disable rules. */
export function commentsIn(file: SourceFile): Comment[] {
  const others = dialectOf(file)?.disableCommentsIn(file);
  if (others) return others.map(({ start, end, value }) => located(file, 'Line', value, [start, end]));
  const source = asNode(file).getSourceFile();
  const comments: Comment[] = [];
  let from = ts.getShebang(source.text)?.length ?? 0;
  for (const [to, next] of [...literalsIn(source), [source.end, source.end] as const]) {
    for (const { index, 0: whole, 1: line, 2: block = '' } of source.text
      .slice(from, to)
      .matchAll(/\/\/(.*)|\/\*([^]*?)\*\//g))
      comments.push(
        located(source, line === undefined ? 'Block' : 'Line', line ?? block, [
          from + index,
          from + index + whole.length,
        ]),
      );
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

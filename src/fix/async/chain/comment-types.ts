// Types in JSDoc, which count in JavaScript that TypeScript checks.
import { ts, type TS } from '../../../project/typescript.js';
import { isFunctionNode } from '../../../syntax/nodes.js';
import type { Draft } from '../../kit/draft.js';
import type { Range } from '../../kit/splices.js';
import { parseTemplate } from '../../kit/template.js';
import type { Fn } from './callbacks.js';

interface Tag extends Range {
  type: string;
}

/** The tags of one kind in a part of a text, each with what stands in its braces. */
function tagsIn(text: string, { pos, end: limit }: TS.TextRange, kind: string): Tag[] {
  return [...text.slice(pos, limit).matchAll(new RegExp(`@(?:${kind})\\s*\\{`, 'g'))].flatMap((match) => {
    const start = pos + match.index + match[0].length;
    for (let end = start, depth = 1; end < limit; end++) {
      depth += Number(text[end] === '{') - Number(text[end] === '}');
      if (depth > 0) continue;
      return { start, end, type: text.slice(start, end) };
    }
    return [];
  });
}

function tagsOf(fn: TS.Node, kind: string): Tag[] {
  const holder = ts.findAncestor(fn, (node) => {
    const isOwn = node === fn || !(isFunctionNode(node) || ts.isCallExpression(node));
    return isOwn ? ts.isStatement(node) || ts.isClassElement(node) || ts.isObjectLiteralElement(node) : 'quit';
  });
  const { text } = fn.getSourceFile();
  const comment = holder && ts.getLeadingCommentRanges(text, holder.pos)?.at(-1);
  return comment ? tagsIn(text, comment, kind) : [];
}

/** The `string` of `{(name: string) => string}`. */
function resultOf(tag: Tag | undefined): Range | undefined {
  if (!tag) return undefined;
  const head = 'type Whole = ';
  const { type } = parseTemplate(head + tag.type).statements[0] as TS.TypeAliasDeclaration;
  const offset = tag.start - head.length;
  return ts.isFunctionTypeNode(type) ? { start: offset + type.type.getStart(), end: offset + type.end } : undefined;
}

/** Makes a function's `@returns`, or the function type of its `@type`, give a promise. */
export function retypeComment(draft: Draft, fn: Fn): void {
  const returned = tagsOf(fn, 'returns?')[0] ?? resultOf(tagsOf(fn, 'type')[0]);
  const written = returned && fn.getSourceFile().text.slice(returned.start, returned.end);
  if (returned && !/^\s*Promise\b/.test(written!)) draft.replaceRange(fn, returned, `Promise<${written}>`);
}

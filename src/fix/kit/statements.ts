// Where statements begin and end, in code that may leave its semicolons out.
import { lastTokenOf } from '../../project/tokens.js';
import { ts, type TS } from '../../project/typescript.js';
import type { Edit } from '../types.js';

export function statementsAround(statement: TS.Node): readonly TS.Statement[] | undefined {
  const { parent } = statement;
  const isList =
    ts.isBlock(parent) || ts.isSourceFile(parent) || ts.isCaseOrDefaultClause(parent) || ts.isModuleBlock(parent);
  return isList ? parent.statements : undefined;
}

/** Where a node ends, without a semicolon that opens a later line and is there for the next statement's sake. */
export function endOf(node: TS.Node): number {
  const isBorrowed = /\n[ \t]*;$/.test(node.getSourceFile().text.slice(node.pos, node.end));
  return isBorrowed ? lastTokenOf(node).pos : node.end;
}

/** Code that starts so goes on with the line before it, unless that has ended. */
export const CONTINUES = /^(?:[([`+-]|\/(?![/*]))/;

const TRIVIA = /(?:\s+|\/\/.*|\/\*[^]*?\*\/)*/y;

/** The first offset from this one on that is in no blank and no comment. */
export function codeAfter(text: string, offset: number): number {
  TRIVIA.lastIndex = offset;
  return offset + TRIVIA.exec(text)![0].length;
}

function statementAt(node: TS.Node, offset: number): TS.Statement | undefined {
  const child = ts.forEachChild(node, (it) => (it.pos <= offset && offset < it.end ? it : undefined));
  return child && (ts.isStatement(child) && child.getStart() === offset ? child : statementAt(child, offset));
}

/** Whether the statement before this one has neither a semicolon nor a block to end it. */
function followsOpenStatement(statement: TS.Statement | undefined): boolean {
  const siblings = (statement && statementsAround(statement)) ?? [];
  const previous = siblings[siblings.indexOf(statement!) - 1];
  const last = previous && lastTokenOf(previous);
  if (!last || last.kind === ts.SyntaxKind.SemicolonToken) return false;
  const owner = ts.isBlock(last.parent) ? last.parent.parent : last.parent;
  const isInExpression = ts.findAncestor(owner, (it) => (it === previous ? 'quit' : ts.isExpression(it)));
  return last.kind !== ts.SyntaxKind.CloseBraceToken || isInExpression !== undefined;
}

/** Sorted edits, with a semicolon ahead of each statement that they would join to the one before it. */
export function separated(source: TS.SourceFile, edits: readonly Edit[]): Edit[] {
  const { text, fileName: file } = source;
  const guarded = new Set<number>();
  const result: Edit[] = [];
  let [lastLine, done] = ['', 0];
  edits.forEach((edit, index) => {
    const { start, end } = edit;
    const needsGuard =
      guarded.has(start) || (/^[([`]/.test(edit.text) && followsOpenStatement(statementAt(source, start)));
    result.push(needsGuard ? { ...edit, text: `;${edit.text}` } : edit);
    guarded.delete(start);
    const written = (lastLine + text.slice(done, start) + edit.text).trimEnd();
    [lastLine, done] = [written.slice(written.lastIndexOf('\n') + 1), end];

    const next = codeAfter(text, end);
    const later = edits[index + 1];
    const opensIt = start === next && !/\n\s*$/.test(edit.text);
    if (opensIt || (later && later.start < next)) return;
    const isEdited = later?.start === next;
    const hasEnded = /^$|[;{]$/.test(lastLine) && !lastLine.includes('//');
    if (hasEnded || !CONTINUES.test(isEdited ? later.text : text.charAt(next)) || !statementAt(source, next)) return;
    if (isEdited) guarded.add(next);
    else result.push({ file, start: next, end: next, text: ';' });
  });
  return result;
}

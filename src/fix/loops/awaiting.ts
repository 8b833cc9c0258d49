import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { allowAwait } from '../async/await.js';
import { frameOf } from '../async/chain.js';
import { isCompiledBody } from '../async/waits.js';
import type { Draft } from '../kit/draft.js';
import { indentOf, startsLine } from '../kit/style.js';
import type { Fix } from '../types.js';

/** How the function around a node waits. Compiled for an old target, an async function is a generator. */
export const awaitKeywordAt = (node: TS.Node): string => (isCompiledBody(frameOf(node)) ? 'yield' : 'await');

/** Makes a statement the first of a loop's body. */
export function beginTurnsWith(draft: Draft, loop: TS.IterationStatement, pause: string): void {
  const style = draft.styleAt(loop);
  const body = loop.statement;
  const first = ts.isBlock(body) ? body.statements[0] : undefined;
  const margin = style.newline + indentOf(loop);
  const inner = margin + style.indent;
  if (first) draft.before(first, pause);
  else if (ts.isBlock(body))
    draft.replaceRange(body, { start: body.getStart() + 1, end: body.getStart() + 1 }, ` ${pause} `);
  else {
    const isCommented = body.getFullText().trimStart() !== body.getText();
    const gap = { start: body.pos, end: isCommented || startsLine(body) ? body.pos : body.getStart() };
    draft.replaceRange(body, gap, ` {${inner}${pause}${startsLine(body) ? '' : inner}`);
    draft.wrap(body, '', `${margin}}`);
  }
}

/** Ends a draft that has put an `await` at some nodes, by making their functions and callers wait too. */
export function awaitingFix(draft: Draft, model: Model, nodes: readonly TS.Node[], title: string, risk?: string): Fix {
  const caveat = allowAwait(draft, model, nodes) ?? risk;
  return { safety: caveat ? 'unsafe' : 'safe', title, ...(caveat && { caveat }), edits: draft.edits() };
}

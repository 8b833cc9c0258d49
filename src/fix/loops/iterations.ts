import { ts, type TS } from '../../project/typescript.js';
import type { Draft } from '../kit/draft.js';
import { indentOf, startsLine } from '../kit/style.js';

/** Makes a statement the first of a loop's body. */
export function beginIterationsWith(draft: Draft, loop: TS.IterationStatement, pause: string): void {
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

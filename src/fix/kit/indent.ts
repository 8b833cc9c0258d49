import { ts, type TS } from '../../project/typescript.js';
import type { Draft } from './draft.js';
import { walk } from './names.js';
import { endOf } from './statements.js';

/** Moves all lines but the first of some statements one level in. The lines of a template are data, and stay. */
export function indentLines(draft: Draft, statements: readonly TS.Node[]): void {
  const first = statements[0]!;
  const [start, end] = [first.getStart(), endOf(statements.at(-1)!)];
  const texts: TS.Node[] = [];
  for (const statement of statements)
    walk(statement, (it) => (ts.isTemplateLiteralToken(it) || ts.isStringLiteral(it)) && texts.push(it));
  for (const { index } of first
    .getSourceFile()
    .text.slice(start, end)
    .matchAll(/\n(?![ \t]*\r?\n)/g)) {
    const at = start + index + 1;
    if (!texts.some((it) => it.getStart() < at && at < it.end))
      draft.retouch(first, { start: at, end: at }, draft.styleAt(first).indent);
  }
}

import type { Problem } from '../../linter/problem.js';
import { printable } from '../../linter/text.js';
import { clip, widthOf, type Screen, type Style } from '../screen.js';

/** Enough to fill any screen, so that a minified line costs no more than another. */
const MOST_CHARACTERS = 400;
const LEAD_IN = 12;

const visible = (code: string): string => printable(code.replaceAll('\t', '  '));

/** The line of a finding, marked, with the line before it and the one after. */
export function frameOf({ source, span }: Problem, style: Style, screen: Screen): string[] {
  const starts = source.getLineStarts();
  const textOf = (line: number): string => source.text.slice(starts[line - 1] ?? source.end, starts[line]).trimEnd();
  const gutter = String(span.line + 1).length;
  const room = screen.columns - gutter - 7;
  const row = (label: string, code: string): string =>
    `    ${screen.paint('dim', `${label.padStart(gutter)} │`)} ${code}`.trimEnd();

  const text = textOf(span.line);
  const start = span.column - 1;
  const before = visible(text.slice(Math.max(0, start - MOST_CHARACTERS), start));
  const rest = text.slice(start, start + MOST_CHARACTERS);
  const marked = widthOf(visible(span.endLine === span.line ? rest.slice(0, span.endColumn - span.column) : rest));
  const markedRows = (lead: string): string[] => [
    row(String(span.line), clip(lead + visible(rest), room)),
    row('', ' '.repeat(widthOf(lead)) + screen.paint(style, '^'.repeat(Math.min(marked, room - widthOf(lead)) || 1))),
  ];

  const neighbour = (line: number): string => (line < 1 ? '' : visible(textOf(line).slice(0, MOST_CHARACTERS)));
  const [above, below] = [neighbour(span.line - 1), neighbour(span.line + 1)];
  const indents = [above, `${before}.`, below].filter((line) => line !== '').map((line) => line.search(/\S|$/));
  const indent = Math.min(...indents);
  if (widthOf(before) - indent + Math.min(marked, room / 3) > room) {
    return markedRows(`…${[...before].slice(-LEAD_IN).join('')}`);
  }
  const context = (line: number, code: string): string[] =>
    code === '' ? [] : [row(String(line), screen.paint('dim', clip(code.slice(indent), room)))];
  return [...context(span.line - 1, above), ...markedRows(before.slice(indent)), ...context(span.line + 1, below)];
}

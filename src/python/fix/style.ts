// How a file is written, so that a fix writes as its author does.

import type { Place } from '../../analysis/types.js';
import { perObject } from '../../util/memo.js';
import { outlineOf } from '../syntax/names.js';
import { is, nodesUnder, stringIn, type Module } from '../syntax/nodes.js';

export interface Style {
  readonly newline: string;
  /** One level of indentation. */
  readonly unit: string;
  readonly quote: '"' | "'";
  /** The length past which a line is broken. */
  readonly width: number;
}

/** Black's and Ruff's width, and the others that projects choose. */
const WIDTHS = [88, 100, 120];

export const styleOf: (source: Module) => Style = perObject((source) => {
  const { text } = source;
  const strings = nodesUnder(source).filter(
    (node) => stringIn(node) !== undefined && !is(node.parent, 'Expr', 'JoinedStr'),
  );
  const singles = strings.filter(({ end }) => text[end - 1] === "'").length;
  const lengths = text
    .split(/\r?\n/)
    .filter((line) => /[,()]$/.test(line) && !/["'].{50,}["']/.test(line))
    .map(({ length }) => length);
  const [body] = outlineOf(source)
    .definitions.filter(({ parent }) => parent === source)
    .map((fn) => indentAt(fn.body[0]!))
    .filter(Boolean);
  return {
    newline: /\r\n|\r|\n/.exec(text)?.[0] ?? '\n',
    unit: body ?? /:[ \t]*\r?\n([ \t]+)\S/.exec(text)?.[1] ?? '    ',
    quote: singles * 2 > strings.length ? "'" : '"',
    width: WIDTHS.find((width) => lengths.every((length) => length <= width)) ?? WIDTHS.at(-1)!,
  };
});

export const lineStartAt = (text: string, offset: number): number =>
  offset === 0 ? 0 : Math.max(text.lastIndexOf('\n', offset - 1), text.lastIndexOf('\r', offset - 1)) + 1;

/** Where the line ends, before its break. */
export const lineEndAt = (text: string, offset: number): number => offset + text.slice(offset).search(/[\r\n]|$/);

/** The indentation of the line on which a node starts. */
export function indentAt(node: Place, offset = node.pos): string {
  const { text } = node.getSourceFile();
  return /^[ \t]*/.exec(text.slice(lineStartAt(text, offset), offset))![0];
}

/** Whether a statement has its lines to itself, unlike the second of `if a: b` or `a; b`. */
export function standsAlone(node: Place): boolean {
  const { text } = node.getSourceFile();
  return (
    /^\s*$/.test(text.slice(lineStartAt(text, node.pos), node.pos)) &&
    /^\s*(?:#|$)/.test(text.slice(node.end, lineEndAt(text, node.end)))
  );
}

const STRING_OR_COMMENT = /#[^\r\n]*|("""|'''|"|')(?:\\[^]|(?!\1)[^\\])*\1/g;

/** Code one level deeper. The lines within a string stay as they are. */
export function indented(code: string, unit: string): string {
  const strings = [...code.matchAll(STRING_OR_COMMENT)].map(
    ({ index, 0: { length } }) => [index, index + length] as const,
  );
  return code.replace(/^(?=[^\r\n])/gm, (_, offset: number) =>
    strings.some(([start, end]) => start < offset && offset < end) ? '' : unit,
  );
}

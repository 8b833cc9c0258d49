import { WriteStream } from 'node:tty';
import { styleText } from 'node:util';
import { eastAsianWidth } from 'get-east-asian-width';

export type Style = Parameters<typeof styleText>[0];

/** Where a report is going. */
export interface Screen {
  columns: number;
  coloured: boolean;
  paint(style: Style, text: string): string;
}

/** Prose is hard to read in longer lines. */
const WIDEST = 120;

/** Without a stream, the report goes to a file. */
export function screenOf(stream: NodeJS.WriteStream | undefined, colour: boolean | undefined): Screen {
  const mayColour = stream !== undefined && (stream.isTTY || process.env.FORCE_COLOR !== undefined);
  const coloured = colour ?? (mayColour && WriteStream.prototype.hasColors(16, process.env));
  return {
    columns: Math.max(40, Math.min(stream?.columns || 80, WIDEST)),
    coloured,
    paint: (style, text) => (coloured ? styleText(style, text, { validateStream: false }) : text),
  };
}

/** The columns that a text takes in a terminal. */
export function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  let width = 0;
  for (const character of text.replace(/\p{Mark}|\p{Cf}/gu, '')) width += eastAsianWidth(character.codePointAt(0) ?? 0);
  return width;
}

export const widest = (texts: readonly string[]): number =>
  texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);

export const pad = (text: string, width: number): string => text + ' '.repeat(Math.max(0, width - widthOf(text)));

export function clip(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let [kept, used] = ['', 0];
  for (const character of text) {
    used += widthOf(character);
    if (used >= width) break;
    kept += character;
  }
  return `${kept}…`;
}

/** Breaks at spaces only, so that a long path stays whole and can be clicked. */
export function wrap(text: string, { columns }: Screen, indent = '', hanging = indent): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && widthOf(last) + 1 + widthOf(word) <= columns) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push((last === undefined ? indent : hanging) + word);
  }
  return lines;
}

export const plural = (count: number, noun: string, nouns = `${noun}s`): string =>
  `${count.toLocaleString('en-US')} ${count === 1 ? noun : nouns}`;

let showing = false;

/** One line on standard error that says what a run is doing. Only a terminal gets it. */
export const progress = {
  show(activity: string): void {
    if (!process.stderr.isTTY || process.env.TERM === 'dumb') return;
    process.stderr.write(`\r\x1b[K${clip(`${activity}…`, (process.stderr.columns || 80) - 1)}`);
    showing = true;
  },
  clear(): void {
    if (showing) process.stderr.write('\r\x1b[K');
    showing = false;
  },
};

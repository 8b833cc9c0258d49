import { createPatch, OMIT_HEADERS } from 'diff';
import { printable } from '../../linter/text.js';
import { compare } from '../lists.js';
import { relative } from '../paths.js';
import type { Screen, Style } from '../screen.js';
import { bomOf, type Change } from './disk.js';

interface PatchOptions {
  /** Without it, control characters in the code are spelled out. */
  exact: boolean;
}

const STYLES: Readonly<Record<string, Style>> = { '+': 'green', '-': 'red', '@': 'cyan' };

/** A name as git writes it: quoted, with octal escapes, if it could be misread, and ended by a tab if it has a space. */
function headerName(name: string): string {
  if (printable(name) === name && !/["\\]/.test(name)) return name.includes(' ') ? `${name}\t` : name;
  const escape = (byte: number): string =>
    byte < 32 || byte > 126 || byte === 34 || byte === 92
      ? `\\${byte.toString(8).padStart(3, '0')}`
      : String.fromCharCode(byte);
  return `"${[...Buffer.from(name)].map(escape).join('')}"`;
}

function patchLines({ file, before, after }: Change, screen: Screen, { exact }: PatchOptions): string[] {
  const [name, bom] = [relative(process.cwd(), file), bomOf(file)];
  const hunks = createPatch('', bom + (before ?? ''), bom + after, '', '', { context: 3, headerOptions: OMIT_HEADERS });
  const lines = hunks.split('\n').slice(0, -1);
  const body = exact ? lines : lines.map((line) => line.replace(/\r$/, '').split('\t').map(printable).join('\t'));
  return [
    screen.paint('bold', `--- ${before === undefined ? '/dev/null' : headerName(`a/${name}`)}`),
    screen.paint('bold', `+++ ${headerName(`b/${name}`)}`),
    ...body.map((line) => {
      const style = STYLES[line.charAt(0)];
      return style ? screen.paint(style, line) : line;
    }),
  ];
}

/** A unified diff that `git apply` takes. */
export function patchOf(changes: readonly Change[], screen: Screen, { exact }: PatchOptions): string {
  const sorted = changes.toSorted((a, b) => compare(a.file, b.file));
  return sorted.flatMap((change) => patchLines(change, screen, { exact }).map((line) => `${line}\n`)).join('');
}

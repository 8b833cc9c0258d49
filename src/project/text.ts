import { isUtf8 } from 'node:buffer';
import { readFileSync, type Stats } from 'node:fs';
import { MAX_FILE_BYTES } from './limits.js';

export interface FileText {
  /** Without a BOM. */
  text: string;
  bom: boolean;
  /** False for UTF-16 and for invalid UTF-8: writing `text` back would damage the file, so it must not be fixed. */
  utf8: boolean;
}

export interface Unreadable {
  problem: string;
}

export type Content = FileText | Unreadable;

const ENCODING_OF_BOM: Record<string, string> = { efbb: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };

export function readContent(file: string, stats: Stats): Content {
  // Reading a pipe or a device might never end.
  if (!stats.isFile()) return { problem: 'it is not a regular file' };
  if (stats.size > MAX_FILE_BYTES) return tooLarge(stats.size);
  try {
    const bytes = readFileSync(file);
    const marked = ENCODING_OF_BOM[bytes.toString('hex', 0, 2)];
    const text = marked ? new TextDecoder(marked).decode(bytes) : bytes.toString();
    return textContent({ text, bom: marked !== undefined, utf8: isUtf8(bytes) });
  } catch (error) {
    return unreadable(error);
  }
}

/** Unsaved text. It will be saved over `saved`, whose encoding therefore still matters. */
export function unsavedContent(text: string, saved: Content | undefined): Content {
  const bytes = Buffer.byteLength(text);
  if (bytes > MAX_FILE_BYTES) return saved && 'problem' in saved ? saved : tooLarge(bytes);
  const form = saved && 'text' in saved ? saved : { bom: text.startsWith('\uFEFF'), utf8: true };
  return textContent({ ...form, text: text.replace(/^\uFEFF/, '') });
}

export function unreadable(error: unknown): Unreadable {
  return { problem: `it cannot be read (${(error as NodeJS.ErrnoException).code})` };
}

export function sameContent(a: Content | undefined, b: Content | undefined): boolean {
  if (!a || !b || a === b) return a === b;
  if ('text' in a) return 'text' in b && a.text === b.text && a.bom === b.bom && a.utf8 === b.utf8;
  return 'problem' in b && a.problem === b.problem;
}

function textContent(content: FileText): Content {
  // One NUL may be a separator in a string literal; binary data has many.
  const isBinary = content.text.slice(0, 8192).split('\0', 9).length > 8;
  return isBinary ? { problem: 'it holds binary data, or UTF-16 without a byte order mark' } : content;
}

function tooLarge(bytes: number): Unreadable {
  const mebibytes = (count: number): number => Math.ceil((count / 2 ** 20) * 10) / 10;
  return { problem: `it is ${mebibytes(bytes)} MiB, over the limit of ${mebibytes(MAX_FILE_BYTES)} MiB` };
}

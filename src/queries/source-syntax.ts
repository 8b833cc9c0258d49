// Reads SQL or source code as far as its quotes and comments go.
import type { SourceLanguage } from '../catalog/inputs.js';

interface Syntax {
  /** What opens a string or a comment, and what then ends it. The longer openers come first. */
  pairs: readonly (readonly [opener: string, closer: string])[];
  hasBackslashEscapes: boolean;
}

const quotes = (...marks: string[]): Syntax['pairs'] => marks.map((mark) => [mark, mark]);

const SYNTAXES: Readonly<Record<SourceLanguage, Syntax>> = {
  sql: { pairs: [['--', '\n'], ['/*', '*/'], ...quotes("'", '"', '`')], hasBackslashEscapes: false },
  javascript: { pairs: [['//', '\n'], ['/*', '*/'], ...quotes("'", '"', '`')], hasBackslashEscapes: true },
  python: { pairs: [['#', '\n'], ...quotes("'''", '"""', "'", '"')], hasBackslashEscapes: true },
  applescript: { pairs: [['--', '\n'], ['#', '\n'], ['(*', '*)'], ...quotes('"')], hasBackslashEscapes: true },
  other: { pairs: quotes("'", '"'), hasBackslashEscapes: true },
};

/** Where a reader is in a text. */
export interface Cursor {
  /** What ends the string or the comment that it is in. Empty in code. */
  readonly closer: string;
  /** The end of what it has read. */
  readonly before: string;
}

export const BEGINNING: Cursor = { closer: '', before: '' };

const KEPT = 120;

/** Without a language, as in a pattern, there are no strings. */
export function past(text: string, from: Cursor, language: SourceLanguage | undefined): Cursor {
  const { pairs = [], hasBackslashEscapes = false } = language ? SYNTAXES[language] : {};
  let { closer } = from;
  for (let index = 0; index < text.length; index++) {
    if (closer === '') {
      const [opener = ' ', end = ''] = pairs.find(([it]) => text.startsWith(it, index)) ?? [];
      closer = end;
      index += opener.length - 1;
    } else if (text.startsWith(closer, index)) {
      index += closer.length - 1;
      closer = '';
    } else if (text[index] === '\\' && hasBackslashEscapes) index++;
    // No such string spans lines, so its quote was something else, such as a part of a pattern.
    else if (text[index] === '\n' && language === 'javascript' && /^['"]$/.test(closer)) closer = '';
  }
  return { closer, before: (from.before + text).slice(-KEPT) };
}

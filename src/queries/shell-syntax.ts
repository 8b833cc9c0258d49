// Reads a command line as a POSIX shell would, as far as its quotes and words go.
import { HOLE } from '../analysis/domain/text.js';
import { takesScript } from '../catalog/programs.js';

/** Where a shell is as it reads. */
export interface Position {
  quote: '' | "'" | '"';
  /** The next word names a program. */
  starts: boolean;
  /** The finished words of this command, unquoted. */
  words: readonly string[];
  /** The word that is being read. */
  word: string;
  /** Where the next shell is, if this word is its script. */
  inner: Position | undefined;
}

export const START: Position = { quote: '', starts: true, words: [], word: '', inner: undefined };

function withText(position: Position, text: string): Position {
  const { word, inner, starts } = position;
  return { ...position, starts: starts && !/\S/.test(text), word: word + text, inner: inner && after(text, inner) };
}

function atNextWord(position: Position): Position {
  if (position.word === '') return position;
  const words = [...position.words, position.word];
  return { ...position, words, word: '', inner: takesScript(words) ? START : undefined };
}

export function after(text: string, from: Position): Position {
  let position = from;
  for (let index = 0; index < text.length; index++) {
    const character = text[index]!;
    const { quote } = position;
    if (character === '\\' && quote !== "'") position = withText(position, text[++index] ?? '');
    else if (character === quote) position = { ...position, quote: '' };
    else if (quote !== '') position = withText(position, character);
    else if (character === '"' || character === "'") position = { ...position, quote: character };
    else if (/[;&|\n]/.test(character)) position = START;
    else position = /\s/.test(character) ? atNextWord(position) : withText(position, character);
  }
  return position;
}

/** Past a part that is not known. */
export const afterValue = (position: Position): Position => withText(position, HOLE);

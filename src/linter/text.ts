/** Characters that a terminal or a log would obey rather than show: controls, line separators and direction overrides. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Users' text as one visible line. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => {
    if (character === '\n') return '\\n';
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

export function sentence(phrase: string): string {
  const text = printable(phrase.trim());
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

/** The first line of what was thrown. */
export function causeOf(error: unknown): string {
  return printable((error instanceof Error ? error.message : String(error)).split('\n')[0] ?? '');
}

export const internalError = (error: unknown): string => `Internal error: ${sentence(causeOf(error))}`;

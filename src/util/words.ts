/** The source of a pattern that matches just this text. */
export const escapePattern = (text: string): string => text.replace(/\W/g, '\\$&');

/** Finds a name wherever it stands as a whole word. */
export const spellingOf = (name: string): RegExp => new RegExp(`(?<![\\w$])${escapePattern(name)}(?![\\w$])`, 'g');

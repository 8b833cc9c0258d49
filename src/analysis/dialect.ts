// What reports need to know of a file that is not JavaScript.

import type { Place, SourceFile } from './types.js';

/** A comment that disables rules. `value` is what it would be in ESLint's spelling. */
export interface DisableComment {
  readonly start: number;
  readonly end: number;
  readonly value: string;
}

export interface Dialect {
  /** Where the mark of a finding ends. A statement may run for pages, so only its head is marked. */
  endOfMark(node: Place): number;
  /** The names of the functions and classes around a finding, outermost first. */
  namesAround(node: Place): string[];
  /** As much of a finding's code as stays the same when it gains options or a body. */
  headOf(node: Place): string;
  disableCommentsIn(source: SourceFile): DisableComment[];
  /** The last sentence of a message, where the remedy differs. By the rule's name and the message's id. */
  readonly remedies: Readonly<Partial<Record<string, Readonly<Partial<Record<string, string>>>>>>;
}

/** Undefined for JavaScript and TypeScript. */
export const dialectOf = (place: Place): Dialect | undefined =>
  (place.getSourceFile() as { dialect?: Dialect }).dialect;

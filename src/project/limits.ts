/** A larger file is not read. */
export const MAX_FILE_BYTES = 2 * 1024 * 1024;

/** A deeper syntax tree is not analysed, so that walkers may recurse. */
export const MAX_TREE_DEPTH = 500;

/** A JavaScript file counts as minified when it is past both of these. */
export const MINIFIED = { characters: 100_000, averageLineLength: 300 };

/** The parser takes exponential time on some ambiguous code. Any other file takes a small part of this. */
export const MAX_PARSE_SECONDS = 10;

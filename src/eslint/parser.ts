import { createRequire } from 'node:module';
import { commentsIn, programOf } from '../linter/comments.js';
import { packageName, version } from '../linter/package.js';
import { MAX_FILE_BYTES } from '../project/limits.js';
import { createTrees } from '../project/parse.js';

interface ParserOptions {
  filePath?: string;
}

interface Parser {
  meta: { name: string; version: string };
  parse(text: string, options?: ParserOptions): unknown;
}

let espree: Pick<Parser, 'parse'> | undefined;

function parseJavaScript(text: string, options: ParserOptions): unknown {
  try {
    espree ??= createRequire(createRequire(import.meta.url).resolve('eslint'))('espree') as Parser;
    return espree.parse(text, options);
  } catch {
    // JSX and decorators are beyond it. `no-unanalysed-code` reports what is truly broken.
    return undefined;
  }
}

/**
 * The parser of the `standalone` preset. Our rules have their own trees, so of TypeScript it yields only the comments.
 * JavaScript still goes to ESLint's own parser, so that the project's other rules keep working.
 */
export const parser: Parser = {
  meta: { name: `${packageName}/parser`, version },
  parse(text, options = {}) {
    const file = options.filePath ?? 'file.ts';
    const program = /\.[cm]?jsx?$/.test(file) ? parseJavaScript(text, options) : undefined;
    if (program) return program;
    const tree = text.length <= MAX_FILE_BYTES && text.includes('eslint') && createTrees([{ file, text }])[0];
    return programOf(typeof tree === 'object' ? commentsIn(tree) : []);
  },
};

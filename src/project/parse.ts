import { createContext, Script, type Context } from 'node:vm';
import type { Notice } from './facts.js';
import { MAX_PARSE_SECONDS, MAX_TREE_DEPTH, MINIFIED } from './limits.js';
import { TYPESCRIPT_FILE } from './paths.js';
import { withPromptOptimiser } from './tuning.js';
import { ts, type TS } from './typescript.js';

export type Parsed = { tree: TS.SourceFile; notice?: undefined } | { tree?: undefined; notice: Notice };

/** Octal literals and escapes such as `0755` and `\033`, which Node runs outside strict mode. */
const LEGACY_OCTAL_ERRORS = new Set([1121, 1487, 1488, 1489]);
export const TOO_DEEP = `its code is nested or chained more than ${MAX_TREE_DEPTH} levels deep`;
const TOO_SLOW = `it takes over ${MAX_PARSE_SECONDS} seconds to parse`;

export function skipped(file: string, reason: string, position = 0): Notice {
  return { file, position, kind: 'skipped', message: `Not analysed: ${reason}.` };
}

export function isMinified(file: string, text: string): boolean {
  if (text.length <= MINIFIED.characters || TYPESCRIPT_FILE.test(file)) return false;
  // A long line with few statements is embedded data, such as a source map or an image.
  const count = (mark: string): number => text.split(mark).length;
  return text.length / count('\n') > MINIFIED.averageLineLength && count(';') > 10 * count('\n');
}

/** A build that has the SDK's own code in it, and usually zod's and others' too. */
export const bundlesSdk = (text: string): boolean =>
  text.length > MINIFIED.characters &&
  /\bLATEST_PROTOCOL_VERSION\d* = /.test(text) &&
  text.includes('_requestHandlers');

export const parse = (file: string, text: string): Parsed => parseAll([{ file, text }])[0]!;

export const parseAll = (jobs: readonly Job[]): Parsed[] =>
  createTrees(jobs).map((tree, index) => checked(jobs[index]!.file, tree));

/** TypeScript's types omit this field. Their way to the errors needs a program, which costs more than the parse. */
export const syntaxErrorsOf = (tree: TS.SourceFile): readonly TS.DiagnosticWithLocation[] =>
  (tree as TS.SourceFile & { parseDiagnostics: TS.DiagnosticWithLocation[] }).parseDiagnostics;

function checked(file: string, tree: TS.SourceFile | string): Parsed {
  if (typeof tree === 'string') return { notice: skipped(file, tree) };

  const error = syntaxErrorsOf(tree).find(({ code }) => !LEGACY_OCTAL_ERRORS.has(code));
  if (error) {
    const message = `Parsing error: ${ts.flattenDiagnosticMessageText(error.messageText, ' ')}`;
    return { notice: { file, position: error.start, kind: 'syntax', message } };
  }
  const tooDeep = linkParents(tree);
  return tooDeep ? { notice: skipped(file, TOO_DEEP, tooDeep.end) } : { tree };
}

let timed: { script: Script; context: Context } | undefined;

/** Only a script can be stopped from outside. This one does nothing but call `work`. */
function within<Result>(seconds: number, work: () => Result): Result {
  const { script, context } = (timed ??= { script: new Script('work()'), context: createContext() });
  context.work = work;
  return script.runInContext(context, { timeout: seconds * 1000 }) as Result;
}

interface Job {
  file: string;
  text: string;
}

/** A tree with no check of its syntax or depth, and no time limit. JSDoc is read as any other comment. */
export function treeOf({ file, text }: Job, { withParents = false } = {}): TS.SourceFile {
  const options = { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  return ts.createSourceFile(file, text, options, withParents);
}

/** A time limit costs a thread, so the files that are begun within this long share one. */
const SHARED_SECONDS = 1;

/** Each file's tree, or why the parser could not finish it. */
export function createTrees(jobs: readonly Job[]): (TS.SourceFile | string)[] {
  const trees: (TS.SourceFile | string)[] = [];
  // The compiler is loaded under the flags that its cached code was made with.
  if (jobs.length > 0) void ts.version;
  const parseSome = (): void => {
    const until = performance.now() + SHARED_SECONDS * 1000;
    do trees.push(treeOf(jobs[trees.length]!));
    while (trees.length < jobs.length && performance.now() < until);
  };
  while (trees.length < jobs.length) {
    try {
      withPromptOptimiser(() => within(SHARED_SECONDS + MAX_PARSE_SECONDS, parseSome));
    } catch (error) {
      const isSlow = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
      if (!isSlow && !(error instanceof RangeError)) throw error;
      // The parser clears its state only at the end of a file; what is left would corrupt the next one.
      treeOf({ ...jobs[0]!, text: '' });
      if (trees.length < jobs.length) trees.push(isSlow ? TOO_SLOW : TOO_DEEP);
    }
  }
  return trees;
}

/** Sets each node's parent, and returns the first node that lies too deep. */
function linkParents(tree: TS.SourceFile): TS.Node | undefined {
  const { forEachChild } = ts;
  let parent: TS.Node = tree;
  let depth = 0;
  const link = (node: TS.Node): TS.Node | undefined => {
    if (depth >= MAX_TREE_DEPTH) return node;
    const outer = ((node as { parent: TS.Node }).parent = parent);
    parent = node;
    depth++;
    const tooDeep = forEachChild(node, link);
    depth--;
    parent = outer;
    return tooDeep;
  };
  return forEachChild(tree, link);
}

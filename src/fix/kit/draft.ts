import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { memo } from '../../util/memo.js';
import type { Edit, FixScope } from '../types.js';
import { bindingsOf } from './bindings.js';
import { emptySource, FileDraft } from './file-draft.js';
import { copyIn, type Helper } from './helper.js';
import { configuredStyleOf, sharedModuleFor, specifierFor } from './shared-module.js';
import { rangeOf, type Range } from './splices.js';
import { statementsAround } from './statements.js';
import { indentOf, lineStart, startsLine, type Style } from './style.js';

/** Whether `await node` in its place would bind to more than the node, or not parse. */
function needsParentheses(node: TS.Node): boolean {
  const { parent } = node;
  if (ts.isTaggedTemplateExpression(parent)) return parent.tag === node;
  if (ts.isBinaryExpression(parent)) {
    return parent.operatorToken.kind === ts.SyntaxKind.AsteriskAsteriskToken && parent.left === node;
  }
  const continues =
    ts.isPropertyAccessExpression(parent) ||
    ts.isElementAccessExpression(parent) ||
    ts.isCallOrNewExpression(parent) ||
    ts.isNonNullExpression(parent) ||
    ts.isExpressionWithTypeArguments(parent);
  return continues && parent.expression === node;
}

/** The start of the comments that stand directly above a statement, which speak of it. */
function startWithComments(statement: TS.Node): number {
  const { text } = statement.getSourceFile();
  let start = statement.getStart();
  for (const { pos, end } of (ts.getLeadingCommentRanges(text, statement.pos) ?? []).toReversed()) {
    if (/\n\s*\n/.test(text.slice(end, start)) || text.slice(lineStart(text, pos), pos).trim() !== '') break;
    start = pos;
  }
  return start;
}

/**
 * The edits of one fix, in any number of files. Imports whose last use is replaced go by themselves, and a statement
 * that comes to start with a bracket is kept apart from the one before it.
 */
export class Draft {
  readonly #files = new Map<string, FileDraft>();

  constructor(
    readonly project: Project,
    readonly scope: FixScope,
  ) {}

  styleAt(node: TS.Node): Style {
    return this.#fileOf(node).style;
  }

  replace(node: TS.Node, text: string): void {
    this.replaceRange(node, rangeOf(node), text);
  }

  /** Replaces a range of the file that `at` lies in. An empty range inserts. */
  replaceRange(at: TS.Node, range: Range, text: string): void {
    this.#fileOf(at).splices.replace(range, text);
  }

  /** The same, for a change of wording or layout that gives way to those made so far. */
  retouch(at: TS.Node, range: Range, text: string): void {
    const { splices } = this.#fileOf(at);
    if (!splices.overlaps(range)) splices.replace(range, text);
  }

  /** Puts text around a run of statements. */
  wrapRange(at: TS.Node, range: Range, before: string, after: string): void {
    this.#fileOf(at).splices.wrap(range, before, after);
  }

  /** Puts text around a node. Wrappers nest as their nodes do; of two around one node, the later is outside. */
  wrap(node: TS.Node, before: string, after = ''): void {
    this.#fileOf(node).splices.wrap(rangeOf(node), before, after);
  }

  /** Awaits a call, outside whatever it has been wrapped in so far. */
  await(node: TS.Node): void {
    if (!needsParentheses(node)) return this.wrap(node, 'await ');
    // Parentheses end an optional chain, so that the rest of it needs a `?.` of its own.
    const rest = node.parent as TS.PropertyAccessExpression | TS.CallExpression;
    const isCut = ts.isOptionalChain(node) && ts.isOptionalChain(rest) && !ts.isNonNullExpression(rest);
    const resume = isCut && !rest.questionDotToken ? (ts.isPropertyAccessExpression(rest) ? '?' : '?.') : '';
    this.wrap(node, '(await ', `)${resume}`);
  }

  /** Adds statements before another and its comments. A lone body of an `if` or a loop gains braces. */
  before(statement: TS.Statement, text: string): void {
    const { splices, style } = this.#fileOf(statement);
    const isInList = statementsAround(statement) !== undefined;
    if (isInList && startsLine(statement)) {
      const start = lineStart(splices.source.text, startWithComments(statement));
      return splices.insert(start, indentOf(statement) + text + style.newline);
    }
    const separated = /[;}]$/.test(text) ? `${text} ` : `${text}; `;
    this.wrap(statement, isInList ? separated : `{ ${separated}`, isInList ? '' : ' }');
  }

  /** Adds a top-level declaration below the imports of a node's file. */
  declare(at: TS.Node, text: string): void {
    this.#fileOf(at).declare(text);
  }

  /** A name that nothing under `scope` mentions: the first free wish, or the last with a number. */
  freshName(scope: TS.Node, ...wishes: string[]): string {
    return this.#fileOf(scope).freshName(scope, wishes);
  }

  /** What a module's export is already called at a node, if it is imported. `*` is the module, as a namespace. */
  imported(at: TS.Node, module: string, exported: string): string | undefined {
    return this.#fileOf(at).imports.existing(at, module, exported);
  }

  /** The same, importing it if need be, under the first free wish. `*` and `default` need one. */
  import(at: TS.Node, module: string, exported: string, ...wishes: string[]): string {
    return this.#fileOf(at).imports.use(at, module, exported, wishes.length > 0 ? wishes : [exported]);
  }

  /** The name of a module's type, importing it if need be. */
  importType(at: TS.Node, module: string, exported: string): string {
    return this.#fileOf(at).imports.useType(module, exported);
  }

  /** What a helper is called at a node. The command shares one copy in a package; the plugin keeps one in the file. */
  helper(at: TS.Node, helper: Helper): string {
    if (this.scope === 'preview') return helper.name;
    const { project } = this;
    const file = this.#fileOf(at);
    const { fileName } = file.source;
    const own = file.copyOf(at, helper);
    if (own !== undefined) return own;

    const module = sharedModuleFor(project, file.source);
    if (module === undefined || module === fileName) return file.helper(at, helper);
    const source = project.text(module) === undefined ? undefined : project.source(module);
    const copy = source && copyIn(source, helper);
    const isExported =
      copy &&
      (ts.getCombinedModifierFlags(copy) & ts.ModifierFlags.Export ||
        source.text.includes(`exports.${copy.name?.text} =`));
    if (!isExported && (copy || this.scope === 'file')) return file.helper(at, helper);

    const shared = memo(this.#files, module, () =>
      source
        ? new FileDraft(source, configuredStyleOf(project, source), 'shared')
        : new FileDraft(emptySource(module), file.style, 'shared'),
    );
    const written = bindingsOf(file.source).find(({ specifier }) => project.resolve(specifier, fileName) === module);
    const specifier = written?.specifier ?? specifierFor(project, file.source, module);
    return this.import(at, specifier, shared.helper(shared.source, helper));
  }

  /** Ends the draft. */
  edits(): Edit[] {
    return this.scope === 'preview' ? [] : [...this.#files.values()].flatMap((file) => file.edits());
  }

  #fileOf(node: TS.Node): FileDraft {
    const source = node.getSourceFile();
    return memo(
      this.#files,
      source.fileName,
      () => new FileDraft(source, configuredStyleOf(this.project, source), 'ordinary'),
    );
  }
}

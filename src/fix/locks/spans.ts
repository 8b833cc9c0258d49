// The code that one lock goes around, and how it is written.
import { LOCK } from '../../catalog/libraries/support.js';
import { onlyString } from '../../flow/text.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf, namesDeclaredBy } from '../../syntax/declarations.js';
import { mentionsIn } from '../../syntax/mentions.js';
import { contains, enclosingFunction, findInBody, isFunctionNode, isWritten } from '../../syntax/nodes.js';
import type { Chain } from '../async/chain/chain.js';
import type { Draft } from '../kit/draft.js';
import { copyIn, type Helper } from '../kit/helper.js';
import { indentLines } from '../kit/indent.js';
import { placeIn } from '../kit/place.js';
import { Blocked } from '../kit/plan.js';
import { sharedModuleFor } from '../kit/shared-module.js';
import { endOf, statementsAround } from '../kit/statements.js';
import { braced, indentOf, isTyped, quoted } from '../kit/style.js';
import { alwaysExits } from '../references/branches.js';

const WITH_LOCK: Helper = {
  name: 'withLock',
  imports: { async_hooks: ['AsyncLocalStorage'] },
  code: `
const lockQueues = new Map<string, Promise<unknown>>();
const locksHeld = new AsyncLocalStorage<Set<string>>();

/** Runs the tasks for one resource one at a time. A task that holds the lock may take it again. @mcp-lint withLock */
async function withLock<Result>(resource: string, task: () => Result | Promise<Result>): Promise<Result> {
  if (locksHeld.getStore()?.has(resource)) return task();
  const held = new Set(locksHeld.getStore()).add(resource);
  const previous = lockQueues.get(resource) ?? Promise.resolve();
  const result = previous.then(() => locksHeld.run(held, task));
  // Work that the task leaves running no longer holds the lock.
  const release = (): void => {
    held.clear();
  };
  lockQueues.set(resource, result.then(release, release));
  return result;
}`,
};

/** Neighbouring statements, or the expression that an arrow function gives. */
export interface Span {
  nodes: readonly TS.Node[];
  /** It ends its function, or else `gives` later code those of its variables that are used there. */
  form: { returns: true } | { gives: string[] };
}

export const covers = ({ nodes }: Span, node: TS.Node): boolean => nodes.some((it) => contains(it, node));

/** Whether control leaves these statements by `break` or `continue`. */
function jumpsOut(statements: readonly TS.Statement[]): boolean {
  const isJumpOut =
    (root: TS.Node) =>
    (node: TS.Node): boolean => {
      if (!ts.isBreakOrContinueStatement(node)) return false;
      const isTarget = (it: TS.Node): boolean =>
        node.label
          ? ts.isLabeledStatement(it) && it.label.text === node.label.text
          : ts.isIterationStatement(it, false) || (ts.isBreakStatement(node) && ts.isSwitchStatement(it));
      return !contains(root, ts.findAncestor(node, isTarget)!);
    };
  return statements.some((it) => findInBody(it, isJumpOut(it)));
}

/** The span of these statements, unless they cannot become the body of a function as they are. */
function spanOfStatements(statements: readonly TS.Statement[], fn: TS.FunctionLikeDeclaration): Span | undefined {
  const [first, last] = [statements[0]!, statements.at(-1)!];
  const isInside = (node: TS.Node): boolean => first.pos <= node.pos && node.end <= last.end;
  const usesOutside = (name: string): TS.Identifier[] =>
    (mentionsIn(first.parent).get(name) ?? []).filter((it) => !isInside(it));
  const gives = statements.flatMap(namesDeclaredBy).filter((name) => usesOutside(name).length > 0);
  const hasVar = statements.some((it) =>
    findInBody(it, (node) => ts.isVariableDeclarationList(node) && !(node.flags & ts.NodeFlags.BlockScoped)),
  );
  if (jumpsOut(statements) || gives.flatMap(usesOutside).some((it) => isWritten(it) || it.pos < first.pos))
    return undefined;
  const isLast = first.parent === fn.body && statementsAround(first)!.at(-1) === last;
  if (statements.some((it) => findInBody(it, ts.isReturnStatement)))
    return (isLast || alwaysExits(statements)) && gives.length === 0
      ? { nodes: statements, form: { returns: true } }
      : undefined;
  // TypeScript does not see what a callback assigns, and `var` would belong to the callback.
  const assignsOuter = statements.some((it) =>
    findInBody(it, (node) => ts.isIdentifier(node) && isWritten(node) && isDeclaredAround(node, fn, isInside)),
  );
  return (hasVar || assignsOuter) && !isLast ? undefined : { nodes: statements, form: { gives } };
}

function isDeclaredAround(name: TS.Identifier, fn: TS.Node, isInside: (node: TS.Node) => boolean): boolean {
  const declaration = declarationOf(name);
  return declaration !== undefined && isTyped(name) && contains(fn, declaration) && !isInside(declaration);
}

/** The least code from one node to another of the same function that a lock can go around. */
export function spanBetween(first: TS.Node, last: TS.Node): Span {
  const fn = enclosingFunction(first)!;
  const statementOf = (node: TS.Node, list: TS.Node): TS.Node => ts.findAncestor(node, (it) => it.parent === list)!;
  for (let outer = first; outer !== fn; outer = outer.parent) {
    const siblings = ts.isStatement(outer) ? statementsAround(outer) : undefined;
    if (!siblings || !contains(outer.parent, last)) continue;
    const ends = [outer, statementOf(last, outer.parent)].map((it) => siblings.indexOf(it as TS.Statement));
    const [from, to] = [Math.min(...ends), Math.max(...ends) + 1];
    // A result that is only put into words may as well be made under the lock.
    const isShort =
      siblings.length === to + 1 &&
      ts.isReturnStatement(siblings[to]!) &&
      !findInBody(siblings[to], ts.isAwaitExpression);
    const tight = spanOfStatements(siblings.slice(from, to), fn);
    const isPlain = tight && ('returns' in tight.form || tight.form.gives.length === 0 || !isShort);
    const span = isPlain ? tight : (spanOfStatements(siblings.slice(from), fn) ?? tight);
    if (span) return span;
  }
  const body = fn.body!;
  return { nodes: ts.isBlock(body) ? body.statements : [body], form: { returns: true } };
}

/** Throws `Blocked` where a lock cannot be written around its spans. */
export function checkSpans(model: Model, name: string, spans: readonly Span[]): void {
  const { project } = model;
  const starts = spans.map(({ nodes }) => nodes[0]!);
  const inGenerator = starts.find((it) => enclosingFunction(it)?.asteriskToken);
  if (inGenerator) throw new Blocked(`it needs a lock in the generator at ${placeIn(project, inGenerator)}`);
  // Each copy of the helper has locks of its own.
  const taken = model.usesOf(LOCK).filter((it) => it.kind === 'library' && onlyString(it.args[0]) === name);
  const sources = new Set([...starts, ...taken.map(({ node }) => node)].map((it) => it.getSourceFile()));
  const homes = new Set(
    [...sources].map((it) => (!copyIn(it, WITH_LOCK) && sharedModuleFor(project, it)) || it.fileName),
  );
  if (homes.size > 1)
    throw new Blocked(`the lock on ${name} is needed in several files, which share no support module`);
}

/** The call that is all of a span, as in `save(notes);`. */
export function soleCallOf({ nodes }: Span, chain: Chain): TS.Node | undefined {
  const [only] = nodes;
  const value = only && ts.isStatement(only) ? (only as TS.ReturnStatement).expression : only;
  const isPlain =
    nodes.length === 1 && (!ts.isStatement(only!) || ts.isExpressionStatement(only) || ts.isReturnStatement(only));
  return isPlain && value && ts.isCallExpression(value) && chain.waitsOnlyFor(value) ? value : undefined;
}

/** `task` says whether its code awaits, or will. Call it after the edits within the span. */
export function writeSpan(draft: Draft, { nodes, form }: Span, name: string, task: 'async' | 'plain'): void {
  const first = nodes[0]!;
  const style = draft.styleAt(first);
  const head = `${draft.helper(first, WITH_LOCK)}(${quoted(name, style)}, ${task === 'async' ? 'async ' : ''}() => `;
  if (!ts.isStatement(first)) return draft.wrap(first, head, ')');
  const gives = 'gives' in form ? form.gives : [];
  const result = gives.length > 1 ? braced(gives, style) : gives[0];
  const target = 'returns' in form ? 'return ' : result ? `const ${result} = ` : '';
  const isTried = ts.findAncestor(first, (it) => (isFunctionNode(it) ? 'quit' : ts.isTryStatement(it) && it !== first));
  const margin = style.newline + indentOf(first);
  const last = result ? `${margin}${style.indent}return ${result}${style.semicolon}` : '';
  const { text } = first.getSourceFile();
  const end = ts.getTrailingCommentRanges(text, endOf(nodes.at(-1)!))?.at(-1)?.end ?? endOf(nodes.at(-1)!);
  indentLines(draft, nodes);
  draft.wrapRange(
    first,
    { start: first.getStart(), end },
    `${target}${'returns' in form && !isTried ? '' : 'await '}${head}{${margin}${style.indent}`,
    `${last}${margin}})${style.semicolon}`,
  );
}

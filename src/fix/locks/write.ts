// How a lock is written around a span.
import { spellings } from '../../analysis/domain/text.js';
import { contains } from '../../analysis/places.js';
import { LOCK } from '../../catalog/libraries/support.js';
import type { JsModel } from '../../handlers/model.js';
import { firstTokenOf } from '../../project/tokens.js';
import { ts, type TS } from '../../project/typescript.js';
import { enclosingFunction, findInBody, isFunctionNode } from '../../syntax/nodes.js';
import { sourceFileOf } from '../../syntax/places.js';
import { append } from '../../util/memo.js';
import type { Chain } from '../async/chain/chain.js';
import type { Draft } from '../kit/draft.js';
import { copyIn, type Helper } from '../kit/helper.js';
import { indentLines } from '../kit/indent.js';
import { placeIn } from '../kit/place.js';
import { Blocked } from '../kit/plan.js';
import { sharedModuleFor } from '../kit/shared-module.js';
import { endOf } from '../kit/statements.js';
import { braced, indentOf, quoted } from '../kit/style.js';
import type { Lock } from './index.js';
import { hiddenAssignmentsIn, type Span } from './spans.js';

const WITH_LOCK: Helper = {
  name: 'withLock',
  imports: { async_hooks: ['AsyncLocalStorage'] },
  code: `
const lockQueues = new Map<string, Promise<void>>();
const locksHeld = new AsyncLocalStorage<Set<string>[]>();

/**
 * Runs the tasks for one resource one at a time, each until it ends or unlocks. A task may take its own lock again.
 * @mcp-lint withLock
 */
async function withLock<Result>(resource: string, task: (unlock: () => void) => Result | Promise<Result>): Promise<Result> {
  const outer = locksHeld.getStore() ?? [];
  if (outer.some((held) => held.has(resource))) return task(() => undefined);
  const held = new Set([resource]);
  const previous = lockQueues.get(resource);
  let wake: (() => void) | undefined;
  const turn = new Promise<void>((resolve) => {
    wake = resolve;
  });
  const unlock = (): void => {
    held.clear();
    if (lockQueues.get(resource) === turn) lockQueues.delete(resource);
    wake?.();
  };
  lockQueues.set(resource, turn);
  await previous;
  return locksHeld.run([...outer, held], async () => task(unlock)).finally(unlock);
}`,
};

/** Throws `Blocked` where a lock cannot be written around its spans. */
export function checkLock(model: JsModel, { name, spans }: Lock): void {
  const { project } = model;
  const wide = spans.find(({ stranger }) => stranger)?.stranger;
  if (wide)
    throw new Blocked(`it needs a lock on ${name}, which would hold up the other work at ${placeIn(project, wide)}`);
  const starts = spans.map(({ nodes }) => nodes[0]!);
  const inGenerator = starts.find((it) => enclosingFunction(it)?.asteriskToken);
  if (inGenerator) throw new Blocked(`it needs a lock in the generator at ${placeIn(project, inGenerator)}`);
  // Each copy of the helper has locks of its own.
  const taken = model.usesOf(LOCK).filter((it) => it.kind === 'library' && spellings(it.args[0] ?? []).includes(name));
  const sources = new Set([...starts, ...taken.map(({ node }) => node)].map(sourceFileOf));
  const homes = new Set(
    [...sources].map((it) => (!copyIn(it, WITH_LOCK) && sharedModuleFor(project, it)) || it.fileName),
  );
  if (homes.size > 1)
    throw new Blocked(`the lock on ${name} is needed in several files, which share no support module`);
}

/** The call that is all of a span, as in `save(notes);`. */
function soleCallOf({ nodes }: Span, chain: Chain): TS.Node | undefined {
  const [only] = nodes;
  const value = only && ts.isStatement(only) ? (only as TS.ReturnStatement).expression : only;
  const isPlain =
    nodes.length === 1 && (!ts.isStatement(only!) || ts.isExpressionStatement(only) || ts.isReturnStatement(only));
  return isPlain && value && ts.isCallExpression(value) && chain.waitsOnlyFor(value) ? value : undefined;
}

/** A span with the locks that it takes, the outermost first. */
interface LockedSpan {
  span: Span;
  names: string[];
}

/** `withLock('a', () => withLock('b', async () => `, with the name by which each lock is let go early. */
function headOf(draft: Draft, { span, names }: LockedSpan, task: string): { head: string; unlocks: string[] } {
  const first = span.nodes[0]!;
  const wishes = (index: number): string => (index === 0 ? 'unlock' : `unlockInner${index > 1 ? index : ''}`);
  const unlocks = span.lastHeld
    ? names.map((_, index) => draft.freshName(enclosingFunction(first)!, wishes(index)))
    : [];
  const heads = names.map((name, index) => {
    const resource =
      span.key === undefined ? quoted(name, draft.styleAt(first)) : `\`${name.replace(/\$/g, '')} \${${span.key}}\``;
    return `${draft.helper(first, WITH_LOCK)}(${resource}, ${index === names.length - 1 ? task : ''}(${unlocks[index] ?? ''}) => `;
  });
  return { head: heads.join(''), unlocks };
}

function writeBlock(draft: Draft, locked: LockedSpan, task: string): void {
  const { nodes, form, lastHeld, jumps } = locked.span;
  const [first, close] = [nodes[0]!, ')'.repeat(locked.names.length)];
  const { head, unlocks } = headOf(draft, locked, task);
  if (!ts.isStatement(first)) return draft.wrap(first, head, close);
  const style = draft.styleAt(first);
  const { semicolon } = style;
  const gives = 'gives' in form ? form.gives : [];
  const result = gives.length > 1 ? braced(gives, style) : gives[0];
  const target = 'returns' in form ? 'return ' : result ? `const ${result} = ` : '';
  const isTried = ts.findAncestor(first, (it) => (isFunctionNode(it) ? 'quit' : ts.isTryStatement(it) && it !== first));
  const margin = style.newline + indentOf(first);
  const endOfLine = (node: TS.Node): number =>
    ts.getTrailingCommentRanges(node.getSourceFile().text, endOf(node))?.at(-1)?.end ?? endOf(node);
  for (const jump of jumps) draft.replaceRange(jump, { start: jump.getStart(), end: firstTokenOf(jump).end }, 'return');
  indentLines(draft, nodes);
  if (lastHeld) {
    const release = unlocks.map((it) => `${margin}${style.indent}${it}()${semicolon}`).join('');
    draft.wrapRange(first, { start: first.getStart(), end: endOfLine(lastHeld) }, '', release);
  }
  draft.wrapRange(
    first,
    { start: first.getStart(), end: endOfLine(nodes.at(-1)!) },
    `${target}${'returns' in form && !isTried ? '' : 'await '}${head}{${margin}${style.indent}`,
    `${result ? `${margin}${style.indent}return ${result}${semicolon}` : ''}${margin}}${close}${semicolon}`,
  );
}

/** Writes some locks, and in their midst the waits that `writeWaits` adds. */
export function writeLocks(draft: Draft, chain: Chain, locks: readonly Lock[], writeWaits: () => void): void {
  const bySpan = new Map<Span, string[]>();
  for (const { name, spans } of locks.toSorted((a, b) => a.rank - b.rank))
    for (const span of spans) if (!bySpan.get(span)?.includes(name)) append(bySpan, span, name);
  const lockedSpans = [...bySpan].map(([span, names]) => ({ span, names, call: soleCallOf(span, chain) }));
  for (const it of new Set([...bySpan.keys()].flatMap(hiddenAssignmentsIn)))
    if (ts.isVariableDeclaration(it) && it.type && !it.initializer && !it.exclamationToken)
      draft.wrap(it.name, '', '!');
  // A lone call is wrapped before it is awaited, so that it reads `await withLock(name, () => save())`.
  for (const { span, names, call } of lockedSpans)
    if (call) writeBlock(draft, { span: { ...span, nodes: [call] }, names }, '');
  writeWaits();
  for (const { span, names, call } of lockedSpans) {
    const isNested = lockedSpans.some(
      (other) => other.span !== span && span.nodes.some((it) => contains(it, other.span.nodes[0]!)),
    );
    const waits = isNested || span.nodes.some((it) => chain.waitsWithin(it) || findInBody(it, ts.isAwaitExpression));
    if (!call) writeBlock(draft, { span, names }, waits ? 'async ' : '');
  }
}

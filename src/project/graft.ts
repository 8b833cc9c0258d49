import type { Graft } from './types.js';
import { ts, type TS } from './typescript.js';

type Writable<T> = { -readonly [Key in keyof T]: T[Key] };

/** The part of the old text that the new one does not share. */
function changedRange(before: string, after: string): TS.TextRange {
  const shorter = Math.min(before.length, after.length);
  let [pos, tail] = [0, 0];
  while (pos < shorter && before.charCodeAt(pos) === after.charCodeAt(pos)) pos++;
  while (tail < shorter - pos && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { pos, end: before.length - tail };
}

/** The innermost block that holds the whole change, in each tree. */
function blocksAround(old: TS.SourceFile, fresh: TS.SourceFile): [TS.Block, TS.Block] | undefined {
  const change = changedRange(old.text, fresh.text);
  const growth = fresh.end - old.end;
  let blocks: [TS.Block, TS.Block] | undefined;
  for (let [node, twin]: TS.Node[] = [old, fresh]; ;) {
    const child = node!.forEachChild((it) => change.end < it.end && it.getStart(old) < change.pos && it);
    if (!child) return blocks;
    const { kind, pos, end } = child;
    twin = twin!.forEachChild((it) => it.kind === kind && it.pos === pos && it.end === end + growth && it) || undefined;
    if (!twin) return blocks;
    node = child;
    if (ts.isBlock(node) && ts.isBlock(twin)) blocks = [node, twin];
  }
}

/** Moves what lies after `from`, and stretches what lies around it. */
function shift(root: TS.Node, from: number, by: number, except: TS.Node): void {
  const move = (range: Writable<TS.ReadonlyTextRange>): void => {
    if (range.pos >= from) range.pos += by;
    if (range.end >= from) range.end += by;
  };
  const visit = (node: TS.Node & { jsDoc?: TS.Node[] }): void => {
    if (node.end < from) return;
    move(node);
    if (node === except) return;
    node.jsDoc?.forEach(visit);
    ts.forEachChild(node, visit, (list) => (move(list), list.forEach(visit)));
  };
  visit(root);
}

/** Gives the old file the new one's text, and drops all that TypeScript has worked out from the old text. */
function renew(old: TS.SourceFile, fresh: TS.SourceFile): void {
  const { statements, endOfFileToken, externalModuleIndicator } = old as SourceFileInternals;
  for (const key of Object.keys(old)) if (!(key in fresh)) Reflect.deleteProperty(old, key);
  Object.assign(old, fresh, { statements, endOfFileToken, externalModuleIndicator });
  (ts as unknown as CompilerInternals).transferSourceFileChildren(old, fresh);
}

type SourceFileInternals = TS.SourceFile & { externalModuleIndicator?: TS.Node | true };

interface CompilerInternals {
  /** Takes away the tokens that `getChildren` has remembered. */
  transferSourceFileChildren(from: TS.SourceFile, to: TS.SourceFile): void;
}

/**
 * Makes the old tree of a file equal to the fresh one by replacing a run of statements in one block, so that every other
 * node stays the same object. Undefined, and nothing changes, where the edit does not lie within a block.
 */
export function graft(old: TS.SourceFile, fresh: TS.SourceFile): Graft | undefined {
  const [block, twin] = blocksAround(old, fresh) ?? [];
  if (!block || !twin || ts.isExternalModule(old) !== ts.isExternalModule(fresh)) return undefined;
  const [before, after] = [block.statements, twin.statements];
  const growth = fresh.end - old.end;
  const isKept = (statement: TS.Statement | undefined, other: TS.Statement | undefined, moved: number): boolean =>
    statement !== undefined &&
    other?.pos === statement.pos + moved &&
    other.getFullText(fresh) === statement.getFullText(old);
  let [head, tail] = [0, 0];
  while (isKept(before[head], after[head], 0)) head++;
  const room = Math.min(before.length, after.length) - head;
  while (tail < room && isKept(before.at(-1 - tail), after.at(-1 - tail), growth)) tail++;

  const removed = before.slice(head, before.length - tail);
  const added = after.slice(head, after.length - tail);
  const following = before.slice(before.length - tail);
  shift(old, block.end, growth, block);
  for (const statement of following) shift(statement, 0, growth, block);
  for (const statement of added) (statement as Writable<TS.Node>).parent = block;
  const statements = Object.assign(after, [...before.slice(0, head), ...added, ...following]);
  (block as Writable<TS.Block>).statements = statements;
  renew(old, fresh);
  return { source: old, block, removed, added };
}

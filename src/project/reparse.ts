// The incremental reparse: an edit changes a file's old tree in place, so that what is known of its other nodes holds.
import { piecesOf } from './tokens.js';
import type { Reparse } from './types.js';
import { ts, type TS } from './typescript.js';

type Writable<T> = { -readonly [Key in keyof T]: T[Key] };
type List = TS.NodeArray<TS.Node>;

/** Makes a piece of the old tree equal to its counterpart in the fresh one, and collects the nodes that it takes out or puts in. */
type Update = (changed: TS.Node[]) => void;

/** How many old members of a list a changed one is compared with. */
const LOOK_AHEAD = 3;

function shift(root: TS.Node, by: number): void {
  const move = (range: TS.ReadonlyTextRange): void =>
    void ts.setTextRange(range, { pos: range.pos + by, end: range.end + by });
  const visit = (node: TS.Node): void => {
    move(node);
    ts.forEachChild(node, visit, (list) => (move(list), list.forEach(visit)));
  };
  if (by !== 0) visit(root);
}

function partsOf(node: TS.Node): (TS.Node | List)[] {
  const parts: (TS.Node | List)[] = [];
  const add = (part: TS.Node | List): void => void parts.push(part);
  ts.forEachChild(node, add, add);
  return parts;
}

/** What a node says by itself: its keywords and punctuation, and a comment to us before it. */
function spellingOf(node: TS.Node): string {
  const comments = ts.isSourceFile(node) ? '' : node.getSourceFile().text.slice(node.pos, node.getStart());
  const body = ts.isArrowFunction(node) && node.body;
  const kinds = piecesOf(node).flatMap((piece) =>
    piece === body ? [] : 'kind' in piece ? piece.kind : ts.SyntaxKind.SyntaxList,
  );
  return `${comments.includes('@mcp-lint') ? comments : ''} ${kinds.join() || node.getText()}`;
}

/** Whether members may come and go in this list while its owner stays. */
function isOpen(owner: TS.Node, list: List): boolean {
  if (ts.isNamedImports(owner) || ts.isNamedExports(owner)) return true;
  if ('statements' in owner || ts.isCaseBlock(owner)) return true;
  // A parameter's decorators and modifiers speak of its class.
  return ts.isFunctionLike(owner) && list === owner.parameters && !owner.parameters.some(({ modifiers }) => modifiers);
}

function replacement(owner: TS.Node, added: TS.Node): Update {
  return (changed) => changed.push(Object.assign(added, { parent: owner }));
}

function openListUpdate(owner: TS.Node, old: List, fresh: List): Update {
  const [before, after] = [old.map((node) => node.getText()), fresh.map((node) => node.getText())];
  const [known, surviving] = [new Set(before), new Set(after)];
  let next = 0;
  const members = fresh.map((counterpart, position): { node: TS.Node; update: Update } => {
    const same = known.has(after[position]!) ? before.indexOf(after[position]!, next) : -1;
    const candidates = same >= 0 ? [same] : Array.from({ length: LOOK_AHEAD }, (_, offset) => next + offset);
    for (const index of candidates) {
      if (index >= old.length || (same < 0 && surviving.has(before[index]!))) break;
      const update = updateOf(old[index]!, counterpart);
      if (!update) continue;
      next = index + 1;
      return { node: old[index]!, update };
    }
    return { node: counterpart, update: replacement(owner, counterpart) };
  });
  return (changed) => {
    const kept = new Set(members.map(({ node }) => node));
    for (const node of old) if (!kept.has(node)) changed.push(node);
    for (const { update } of members) update(changed);
    Object.assign(old, [...kept], { length: kept.size });
  };
}

const together = (updates: readonly (Update | undefined)[]): Update | undefined =>
  updates.includes(undefined) ? undefined : (changed) => updates.forEach((update) => update!(changed));

function listUpdate(owner: TS.Node, counterpart: TS.Node, old: List, fresh: List): Update | undefined {
  const { pos, end, hasTrailingComma } = fresh;
  const members =
    isOpen(owner, old) && isOpen(counterpart, fresh)
      ? openListUpdate(owner, old, fresh)
      : old.length === fresh.length
        ? together(old.map((node, index) => updateOf(node, fresh[index]!)))
        : undefined;
  return together([members, () => Object.assign(old, { pos, end, hasTrailingComma })]);
}

function childUpdate(owner: TS.Node, old: TS.Node, fresh: TS.Node): Update | undefined {
  const update = updateOf(old, fresh);
  if (update || !ts.isArrowFunction(owner) || old !== owner.body) return update;
  return (changed) => {
    changed.push(old);
    replacement(owner, fresh)(changed);
    (owner as Writable<TS.ArrowFunction>).body = fresh as TS.ConciseBody;
  };
}

/** Undefined where the old node cannot stay. It can where the two differ only in layout, in comments and in open lists. */
function updateOf(old: TS.Node, fresh: TS.Node): Update | undefined {
  if (old.kind !== fresh.kind) return undefined;
  if (old.getFullText() === fresh.getFullText()) return () => shift(old, fresh.pos - old.pos);
  const [parts, freshParts] = [partsOf(old), partsOf(fresh)];
  if (parts.length !== freshParts.length || spellingOf(old) !== spellingOf(fresh)) return undefined;
  const own: Update = () => void ts.setTextRange(old, fresh);
  const inner = parts.map((part, index) =>
    'kind' in part
      ? childUpdate(old, part, freshParts[index] as TS.Node)
      : listUpdate(old, fresh, part, freshParts[index] as List),
  );
  return together([...inner, own]);
}

/** Gives the old file the new one's text, and drops all that TypeScript has worked out from the old text. */
function renew(old: TS.SourceFile, fresh: TS.SourceFile): void {
  const { statements, endOfFileToken } = old;
  for (const key of Object.keys(old)) if (!(key in fresh)) Reflect.deleteProperty(old, key);
  Object.assign(old, fresh, { statements, endOfFileToken });
}

/**
 * Makes the old tree of a file equal to the fresh one, by replacing only the statements, parameters, imported or exported
 * names and arrows' results that differ. Undefined, and nothing changes, where only one of the two is a module.
 */
export function reparse(old: TS.SourceFile, fresh: TS.SourceFile): Reparse | undefined {
  const update = ts.isExternalModule(old) === ts.isExternalModule(fresh) && updateOf(old, fresh);
  if (!update) return undefined;
  const changed: TS.Node[] = [];
  update(changed);
  renew(old, fresh);
  return { source: old, changed };
}

// Follows offsets and findings through the edits of a pass.
import type { Edit, Fix } from '../../fix/types.js';
import type { Batch } from '../../linter/batch.js';
import { applyEdits, inOrder } from '../../linter/edits.js';
import type { Problem } from '../../linter/problem.js';
import { resolvePath } from '../../project/paths.js';
import type { Project } from '../../project/types.js';
import { groupBy, sumOf } from '../lists.js';

const growthOf = ({ start, end, text }: Edit): number => text.length - (end - start);

/** Where code that starts at an offset starts after the edits. If it was replaced, that is where its replacement does. */
export function movedStart(offset: number, edits: readonly Edit[]): number {
  return offset + sumOf(edits, (edit) => (edit.end <= offset ? growthOf(edit) : Math.min(edit.start - offset, 0)));
}

function movedEnd(offset: number, edits: readonly Edit[]): number {
  return offset + sumOf(edits, (edit) => (edit.start < offset ? growthOf(edit) + Math.max(edit.end - offset, 0) : 0));
}

/** The edit that wrote an offset of the new text, if any did. */
export function editAt(offset: number, edits: readonly Edit[]): Edit | undefined {
  let growth = 0;
  return inOrder(edits).find((edit) => {
    const start = edit.start + growth;
    growth += growthOf(edit);
    return start <= offset && offset < start + edit.text.length;
  });
}

/**
 * For each finding that outlives a batch, the finding that it has become: its rule's, at the same place or else within
 * the same code. Earlier ones in `before` choose first.
 */
export function successorsOf(
  before: readonly Problem[],
  after: readonly Problem[],
  batch: Batch,
): Map<Problem, Problem> {
  const keyOf = ({ rule, file }: Problem): string => `${rule.name} ${file}`;
  const unclaimed = groupBy(after, keyOf);
  const successors = new Map<Problem, Problem>();
  for (const isExact of [true, false]) {
    for (const problem of before.filter((it) => !successors.has(it))) {
      const [edits, others = []] = [batch.editsOf(problem.file), unclaimed.get(keyOf(problem))];
      const from = movedStart(problem.start, edits);
      const to = isExact ? from + 1 : movedEnd(problem.finding.node.end, edits);
      const index = others.findIndex(({ start }) => from <= start && start < to);
      if (index >= 0) successors.set(problem, others.splice(index, 1)[0]!);
    }
  }
  return successors;
}

/** What is known of findings, for those that they have become. */
export function carriedOver<Value>(
  known: ReadonlyMap<Problem, Value>,
  successors: ReadonlyMap<Problem, Problem>,
): Map<Problem, Value> {
  return new Map(
    [...known].flatMap(([problem, value]) => (successors.has(problem) ? [[successors.get(problem)!, value]] : [])),
  );
}

/** The fix with each `src/a.ts:12` of its caveat where that line lies after a batch. */
export function withMovedPlaces(fix: Fix, before: Project, batch: Batch): Fix {
  const caveat = fix.caveat?.replace(/(?<= )([^\s`]+):(\d+)\b/g, (place, name: string, line: string) => {
    const file = resolvePath(before.root, name);
    const [edits, text] = [batch.editsOf(file), batch.editsOf(file).length > 0 ? before.text(file) : undefined];
    const start = text && [...text.matchAll(/(?<=^|\n)/g)][Number(line) - 1]?.index;
    if (!text || typeof start !== 'number') return place;
    const code = start + text.slice(start).search(/\S|$/);
    return `${name}:${applyEdits(text, edits).slice(0, movedStart(code, edits)).split('\n').length}`;
  });
  return caveat === undefined ? fix : { ...fix, caveat };
}

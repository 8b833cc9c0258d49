import type { Edit } from '../fix/types.js';

const isImport = ({ text }: Edit): number => Number(/^(?:import |const .* = require\().*\r?\n$/.test(text));

/** Edits by position. Insertions at one point keep their order, but that imports go ahead of another fix's helpers. */
export const inOrder = (edits: readonly Edit[]): Edit[] =>
  edits.toSorted(
    (a, b) =>
      a.start - b.start ||
      a.end - b.end ||
      (a.start === a.end && a.text.trim() && b.text.trim() ? isImport(b) - isImport(a) : 0),
  );

export const isSameEdit = (a: Edit, b: Edit): boolean =>
  a.file === b.file && a.start === b.start && a.end === b.end && a.text === b.text;

export function applyEdits(text: string, edits: readonly Edit[]): string {
  let [result, done] = ['', 0];
  for (const edit of inOrder(edits)) {
    result += text.slice(done, edit.start) + edit.text;
    done = edit.end;
  }
  return result + text.slice(done);
}

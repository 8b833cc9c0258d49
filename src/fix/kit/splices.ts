import type { TS } from '../../project/typescript.js';
import type { Edit } from '../types.js';
import { namesVariable } from './names.js';
import { endOf, separated } from './statements.js';
import { lineStart } from './style.js';

export interface Range {
  start: number;
  end: number;
}

export const rangeOf = (node: TS.Node): Range => ({ start: node.getStart(), end: node.end });

/** A node with its lines, where nothing else stands on them. */
export function linesOf(node: TS.Node): Range {
  const { text } = node.getSourceFile();
  const [start, end] = [node.getStart(), endOf(node)];
  const first = lineStart(text, start);
  const rest = /^[ \t]*(\r?\n|$)?/.exec(text.slice(end));
  const isAlone = rest?.[1] !== undefined && text.slice(first, start).trim() === '';
  return isAlone ? { start: first, end: end + rest[0].length } : { start, end };
}

/** At one offset, text that closes something comes first, then whole lines, then text that opens something. */
const [CLOSING, BETWEEN, OPENING, REPLACING] = [0, 1, 2, 3];

interface Splice extends Range {
  text: string;
  phase: number;
  /** Orders the splices of a phase. */
  rank: number;
  order: number;
}

/** The changes to one text. Wrappers nest by the size of what they wrap; of two around one range, the later is outside. */
export class Splices {
  readonly #list: Splice[] = [];

  constructor(readonly source: TS.SourceFile) {}

  replace({ start, end }: Range, text: string): void {
    if (this.#list.some((it) => it.start === start && it.end === end && it.text === text && start < end)) return;
    this.#list.push({ start, end, text, phase: start < end ? REPLACING : BETWEEN, rank: 0, order: this.#list.length });
  }

  insert(offset: number, text: string): void {
    this.replace({ start: offset, end: offset }, text);
  }

  wrap({ start, end }: Range, before: string, after: string): void {
    const [size, order] = [end - start, this.#list.length];
    if (before) this.#list.push({ start, end: start, text: before, phase: OPENING, rank: -size, order: -order });
    if (after) this.#list.push({ start: end, end, text: after, phase: CLOSING, rank: size, order });
  }

  isReplaced(node: TS.Node): boolean {
    const { start, end } = rangeOf(node);
    return this.#list.some((it) => it.start <= start && end <= it.end);
  }

  /** Whether a change to this range would overlap one that has been made. */
  overlaps({ start, end }: Range): boolean {
    return this.#list.some((it) => it.start < end && start < it.end);
  }

  /** Whether the text that is replaced has this in it. */
  removes(text: string): boolean {
    return this.#list.some(({ start, end }) => this.source.text.slice(start, end).includes(text));
  }

  /** Whether the new text uses this name for a variable. */
  mentions(name: string): boolean {
    return this.#list.some(({ text }) => namesVariable(text, name));
  }

  /** In order. Splices that start at one offset within a line become one edit, so that nothing can reorder them. */
  edits(): Edit[] {
    const sorted = this.#list.toSorted(
      (a, b) => a.start - b.start || a.phase - b.phase || a.rank - b.rank || a.order - b.order,
    );
    const edits: Edit[] = [];
    let isOpen = false;
    for (const { start, end, text, phase } of sorted) {
      const last = edits.at(-1);
      if (last && isOpen && last.start === start && last.end === start) {
        Object.assign(last, { end, text: last.text + text });
      } else edits.push({ file: this.source.fileName, start, end, text });
      isOpen = phase !== BETWEEN || !text.includes('\n');
    }
    return separated(this.source, edits);
  }

  /** The text of a range, with the changes within it made. */
  textOf({ start, end }: Range): string {
    let [result, done] = ['', start];
    for (const edit of this.edits()) {
      if (edit.start < done || edit.end > end) continue;
      result += this.source.text.slice(done, edit.start) + edit.text;
      done = edit.end;
    }
    return result + this.source.text.slice(done, end);
  }
}

import { parse, type ASTNode } from 'py-ast';
import type { Notice } from '../../project/facts.js';
import { MAX_TREE_DEPTH } from '../../project/limits.js';
import { skipped, TOO_DEEP } from '../../project/parse.js';
import { withPromptOptimiser } from '../../project/tuning.js';
import type { Module } from './nodes.js';

/** Where the lines of a text start, and how the parser's positions become offsets. */
class Lines {
  readonly starts = [0];
  readonly #isAscii: boolean;

  constructor(private readonly text: string) {
    for (const { index, 0: end } of text.matchAll(/\r\n?|\n/g)) this.starts.push(index + end.length);
    this.#isAscii = Buffer.byteLength(text) === text.length;
  }

  /** The parser counts lines from 1, and columns in bytes of UTF-8. */
  offsetOf(line: number, bytes: number): number {
    let offset = this.starts[line - 1] ?? this.text.length;
    if (this.#isAscii) return Math.min(offset + bytes, this.text.length);
    for (let left = bytes; left > 0 && offset < this.text.length; offset++) {
      const unit = this.text.charCodeAt(offset);
      // Each half of a surrogate pair stands for two of its four bytes.
      left -= unit < 0x80 ? 1 : unit < 0x800 || (unit >= 0xd800 && unit < 0xe000) ? 2 : 3;
    }
    return offset;
  }

  positionOf(offset: number): { line: number; character: number } {
    const line = this.starts.findLastIndex((start) => start <= offset);
    return { line, character: offset - this.starts[line]! };
  }
}

class LinkedNode {
  readonly children: LinkedNode[] = [];
  readonly source: LinkedNode & { text: string };

  constructor(
    readonly parent: LinkedNode | undefined,
    readonly pos: number,
    readonly end: number,
  ) {
    this.source = parent?.source ?? (this as unknown as LinkedNode['source']);
  }

  getStart(): number {
    return this.pos;
  }

  getText(): string {
    return this.source.text.slice(this.pos, this.end);
  }

  getSourceFile(): LinkedNode {
    return this.source;
  }
}

const UNLINKED = new Set(['ctx', 'op', 'ops']);
const POSITIONS = new Set(['lineno', 'col_offset', 'end_lineno', 'end_col_offset']);

const isRaw = (value: unknown): value is ASTNode => typeof value === 'object' && value !== null && 'nodeType' in value;

/** A node with no position of its own, such as a list of parameters, takes its parent's. */
function link(raw: ASTNode, parent: LinkedNode | undefined, lines: Lines, depth: number): LinkedNode {
  if (depth > MAX_TREE_DEPTH) throw new RangeError();
  const { lineno, col_offset = 0, end_lineno, end_col_offset = 0 } = raw;
  const pos = parent && lineno ? lines.offsetOf(lineno, col_offset) : (parent?.pos ?? 0);
  const end = end_lineno ? lines.offsetOf(end_lineno, end_col_offset) : (parent?.end ?? lines.offsetOf(Infinity, 0));
  const node = new LinkedNode(parent, pos, end);
  parent?.children.push(node);
  const linked = (value: unknown): unknown => (isRaw(value) ? link(value, node, lines, depth + 1) : value);
  for (const key in raw) {
    if (POSITIONS.has(key)) continue;
    const value: unknown = raw[key as keyof ASTNode];
    (node as unknown as Record<string, unknown>)[key] = UNLINKED.has(key)
      ? value
      : Array.isArray(value)
        ? value.map(linked)
        : linked(value);
  }
  return node;
}

/** The parser lacks Python 3.14's `except A, B:`. As `A| B` it has the same length, and nothing reads it. */
const withOldExcepts = (text: string): string =>
  text.replace(/^[ \t]*except\*? [\w.]+(?:, *[\w.]+)+ *:/gm, (clause) => clause.replaceAll(',', '|'));

export function parsePython(
  fileName: string,
  text: string,
): { tree: Module; notice?: undefined } | { tree?: undefined; notice: Notice } {
  const lines = new Lines(text);
  try {
    const root = withPromptOptimiser(() => link(parse(withOldExcepts(text), { comments: false }), undefined, lines, 0));
    const getLineAndCharacterOfPosition = (offset: number): ReturnType<Lines['positionOf']> => lines.positionOf(offset);
    return {
      tree: Object.assign(root, {
        fileName,
        text,
        getLineAndCharacterOfPosition,
        getLineStarts: () => lines.starts,
      }) as unknown as Module,
    };
  } catch (error) {
    if (error instanceof RangeError) return { notice: skipped(fileName, TOO_DEEP) };
    const { message, lineno, col_offset = 0 } = error as Error & Partial<ASTNode>;
    const [place = '', line = 1, column = 0] = / at line (\d+)(?:, column (\d+))?/.exec(message) ?? [];
    const position = lines.offsetOf(lineno ?? Number(line), lineno ? col_offset : Number(column));
    return {
      notice: { file: fileName, position, kind: 'syntax', message: `Parsing error: ${message.replace(place, '')}` },
    };
  }
}

import { forget } from '../util/memo.js';
import { parse, parseAll, type Parsed } from './parse.js';
import { reparse } from './reparse.js';
import type { Reparse } from './types.js';
import { ts, type TS } from './typescript.js';

function nodesIn(root: TS.Node, nodes: TS.Node[] = []): TS.Node[] {
  nodes.push(root);
  ts.forEachChild(root, (child) => void nodesIn(child, nodes));
  return nodes;
}

/** The latest syntax tree of each file. */
export class Trees {
  readonly #latest = new Map<string, { text: string; parsed: Parsed; lastTree: TS.SourceFile | undefined }>();

  /** With `reparses`, an edit changes the file's last tree in place, and is added there. */
  of(file: string, text: string, reparses: Reparse[] | undefined): Parsed {
    const { text: known, parsed: before, lastTree } = this.#latest.get(file) ?? {};
    if (before && known === text) return before;
    let parsed = reparses && lastTree?.text === text ? { tree: lastTree } : parse(file, text);
    const made = reparses && lastTree && parsed.tree && parsed.tree !== lastTree && reparse(lastTree, parsed.tree);
    if (made) {
      forget(nodesIn(made.source));
      reparses.push(made);
      parsed = { tree: made.source };
    }
    // Half-typed code does not parse, and the tree from before it serves again afterwards.
    this.#latest.set(file, { text, parsed, lastTree: parsed.tree ?? lastTree });
    return parsed;
  }

  /** Parses at one go those that have never been parsed. */
  prepare(texts: readonly { file: string; text: string }[]): void {
    const fresh = texts.filter(({ file }) => !this.#latest.has(file));
    parseAll(fresh).forEach((parsed, index) => {
      const { file, text } = fresh[index]!;
      this.#latest.set(file, { text, parsed, lastTree: parsed.tree });
    });
  }

  keepOnly(exists: (file: string) => boolean): void {
    for (const file of this.#latest.keys()) if (!exists(file)) this.#latest.delete(file);
  }
}

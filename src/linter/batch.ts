import { dialectOf } from '../analysis/dialect.js';
import type { SourceFile } from '../analysis/types.js';
import { codeAfter, CONTINUES } from '../fix/kit/statements.js';
import type { Edit } from '../fix/types.js';
import { treeOf } from '../project/parse.js';
import { ts, type TS } from '../project/typescript.js';
import { asNode } from '../syntax/places.js';
import { perObject } from '../util/memo.js';
import { EditedFile } from './edited-file.js';
import { applyEdits, inOrder, isSameEdit } from './edits.js';

const overlapsItself = (edits: readonly Edit[]): boolean =>
  inOrder(edits).some((edit, index, sorted) => edit.start < (sorted[index - 1]?.end ?? 0));

/** Whether one adds a statement with no semicolon, and the other makes the next start with a bracket. */
const runsInto = ({ text }: TS.SourceFile, a: Edit, b: Edit): boolean =>
  CONTINUES.test(b.text) && /[^;\s]\r?\n$/.test(a.text) && codeAfter(text, a.end) === b.start;

const nameDeclaredBy = perObject(({ text }: Edit) => /^\s*(?:const|let) ([\w$]+)/.exec(text)?.[1]);

/** Whether each has found the same name free in one block. */
function declareAlike(source: TS.SourceFile, a: Edit, b: Edit): boolean {
  const blockAt = (node: TS.Node, offset: number): TS.Node | undefined => {
    const child = ts.forEachChild(node, (it) => (it.getStart(source) < offset && offset < it.end ? it : undefined));
    return (child && blockAt(child, offset)) ?? (ts.isBlock(node) || ts.isCaseBlock(node) ? node : undefined);
  };
  const name = nameDeclaredBy(a);
  return name !== undefined && name === nameDeclaredBy(b) && blockAt(source, a.start) === blockAt(source, b.start);
}

/** A file of another language after some edits. Whether it parses shows when it is linted again. */
interface PlainlyEdited {
  readonly original: SourceFile;
  readonly edits: readonly Edit[];
}

/** Edits that touch could come out in the wrong order, so the later fix is planned again. */
function joinPlainly({ original, edits }: PlainlyEdited, own: readonly Edit[]): PlainlyEdited | undefined {
  const fresh = own.filter((edit) => !edits.some((made) => isSameEdit(made, edit)));
  const clashes = fresh.some((a) => edits.some((b) => a.start <= b.end && b.start <= a.end));
  return clashes ? undefined : { original, edits: [...edits, ...fresh] };
}

/** The file with more edits, unless they clash with those that it has. */
function join(state: EditedFile, own: readonly Edit[]): EditedFile | undefined {
  const fresh = own.filter((edit) => !state.edits.some((made) => isSameEdit(made, edit)));
  if (fresh.length === 0) return state;
  const { original } = state;
  // Within a statement, edits that merely touch could nest the wrong way round, as `f(` and `(await ` do.
  const isBetweenStatements = (offset: number): boolean =>
    original.text !== '' && !original.statements.some((s) => s.getStart(original) < offset && offset < s.end);
  const clash = (a: Edit, b: Edit): boolean => {
    if (a.start < b.end && b.start < a.end) return true;
    if (runsInto(original, a, b) || runsInto(original, b, a) || declareAlike(original, a, b)) return true;
    const touch = a.start === b.end ? a.start : a.end === b.start ? a.end : undefined;
    if (touch === undefined) return false;
    return !isBetweenStatements(touch) || [a, b].some((edit) => edit.start === edit.end && !edit.text.includes('\n'));
  };
  if (fresh.some((edit) => state.edits.some((made) => clash(made, edit)))) return undefined;

  const next = new EditedFile(original, [...state.edits, ...fresh], fresh);
  return next.isLocal || [...next.diagnostics].every((diagnostic) => state.diagnostics.has(diagnostic))
    ? next
    : undefined;
}

/** `later`: it clashes with a fix that was added, and must be planned again after that one. `broken`: it does not parse. */
export type Admission = 'added' | 'later' | 'broken';

/** Fixes that were each planned alone against one snapshot, and that can be made together. */
export class Batch {
  readonly #files = new Map<string, PlainlyEdited>();
  /** Findings that are fixed together each bring the same list. */
  readonly #added = new Set<readonly Edit[]>();

  /** `sourceOf` gives undefined for a file that a fix creates. */
  constructor(private readonly sourceOf: (file: string) => SourceFile | undefined) {}

  /** Adds all the edits of one fix, or none. */
  add(edits: readonly Edit[]): Admission {
    const changed = this.#filesEditedBy(edits);
    if (typeof changed === 'string') return changed;
    for (const [file, state] of changed) this.#files.set(file, state);
    this.#added.add(edits);
    return 'added';
  }

  /** What `add` would answer. */
  admits(edits: readonly Edit[]): Admission {
    const changed = this.#filesEditedBy(edits);
    return typeof changed === 'string' ? changed : 'added';
  }

  #filesEditedBy(edits: readonly Edit[]): Map<string, PlainlyEdited> | Admission {
    if (this.#added.has(edits)) return 'added';
    const changed = new Map<string, PlainlyEdited>();
    for (const file of new Set(edits.map((edit) => edit.file))) {
      const own = edits.filter((edit) => edit.file === file);
      if (overlapsItself(own)) return 'broken';
      const state = this.#files.get(file);
      const next = this.#edited(file, state, own);
      if (!next) return state ? 'later' : 'broken';
      changed.set(file, next);
    }
    return changed;
  }

  #edited(file: string, state: PlainlyEdited | undefined, own: readonly Edit[]): PlainlyEdited | undefined {
    const original = state?.original ?? this.sourceOf(file) ?? treeOf({ file, text: '' });
    if (dialectOf(original)) return joinPlainly(state ?? { original, edits: [] }, own);
    const next = state ? join(state as EditedFile, own) : new EditedFile(asNode(original).getSourceFile(), own, own);
    return next?.parses ? next : undefined;
  }

  editsOf(file: string): readonly Edit[] {
    return this.#files.get(file)?.edits ?? [];
  }

  /** The new text of each file that changes. */
  texts(): Map<string, string> {
    return new Map([...this.#files].map(([file, { original, edits }]) => [file, applyEdits(original.text, edits)]));
  }
}

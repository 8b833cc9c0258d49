import { namesVariable } from '../fix/kit/names.js';
import type { Range } from '../fix/kit/splices.js';
import type { Edit } from '../fix/types.js';
import { perObject } from '../project/memo.js';
import { treeOf } from '../project/parse.js';
import { ts, type TS } from '../project/typescript.js';
import { mentionsIn } from '../syntax/mentions.js';
import { isFunctionNode } from '../syntax/nodes.js';

const same = (a: Edit, b: Edit): boolean => a.start === b.start && a.end === b.end && a.text === b.text;

/** Edits by position. The sort is stable, so insertions at one point keep their order. */
export const inOrder = (edits: readonly Edit[]): Edit[] => edits.toSorted((a, b) => a.start - b.start || a.end - b.end);

export function applyEdits(text: string, edits: readonly Edit[]): string {
  let [result, done] = ['', 0];
  for (const edit of inOrder(edits)) {
    result += text.slice(done, edit.start) + edit.text;
    done = edit.end;
  }
  return result + text.slice(done);
}

const isWithin = (inner: Range, outer: Range): boolean => outer.start <= inner.start && inner.end <= outer.end;

const overlapsItself = (edits: readonly Edit[]): boolean =>
  inOrder(edits).some((edit, index, sorted) => edit.start < (sorted[index - 1]?.end ?? 0));

const parse = (file: string, text: string): TS.SourceFile => treeOf({ file, text }, true);

const syntaxErrors = (source: TS.SourceFile): number =>
  (source as unknown as { parseDiagnostics: unknown[] }).parseDiagnostics.length;

function namesIn(name: TS.BindingName | undefined): string[] {
  if (!name) return [];
  if (ts.isIdentifier(name)) return [name.text];
  return name.elements.flatMap((element) => (ts.isBindingElement(element) ? namesIn(element.name) : []));
}

function declaredBy(statement: TS.Statement): string[] {
  if (ts.isVariableStatement(statement)) return statement.declarationList.declarations.flatMap((d) => namesIn(d.name));
  if (ts.isFunctionDeclaration(statement) || ts.isClassDeclaration(statement)) return namesIn(statement.name);
  if (ts.isImportEqualsDeclaration(statement)) return namesIn(statement.name);
  if (!ts.isImportDeclaration(statement)) return [];
  const bindings = statement.importClause?.namedBindings;
  const named = bindings && (ts.isNamedImports(bindings) ? bindings.elements : [bindings]);
  return [...namesIn(statement.importClause?.name), ...(named ?? []).map(({ name }) => name.text)];
}

/** The outermost functions, which are most of a file: where each begins, and how much of it the file parses without. */
const functionsIn = perObject((source: TS.SourceFile) => {
  const functions: (Range & { pos: number })[] = [];
  const visit = (node: TS.Node): void => {
    const { pos, end } = node;
    const body = isFunctionNode(node) ? node.body : undefined;
    if (!body || !ts.isBlock(body)) ts.forEachChild(node, visit);
    else if (ts.isClassLike(node.parent)) functions.push({ pos, start: pos, end });
    else functions.push({ pos, start: body.statements.pos, end: end - 1 });
  };
  visit(source);
  return functions;
});

/** A file after some edits, parsed without the functions that the latest of them leave alone. */
class Trial {
  readonly #outline: TS.SourceFile;
  readonly #skipped: Range[];
  #blemishes: Set<string> | undefined;

  constructor(
    readonly original: TS.SourceFile,
    readonly edits: readonly Edit[],
    latest: readonly Edit[],
  ) {
    const { fileName: file, text } = original;
    const crosses = (edit: Edit, body: Range): boolean =>
      !isWithin(edit, body) && edit.start <= body.end && body.start <= edit.end;
    this.#skipped = (syntaxErrors(original) > 0 ? [] : functionsIn(original)).filter(
      (fn) => !latest.some((it) => it.start <= fn.end && fn.pos <= it.end) && !edits.some((it) => crosses(it, fn)),
    );
    const cuts = this.#skipped.map(({ start, end }) => ({ file, start, end, text: '' }));
    this.#outline = parse(file, applyEdits(text, [...edits.filter((it) => !this.#isSkipped(it)), ...cuts]));
  }

  get parses(): boolean {
    return syntaxErrors(this.#outline) <= syntaxErrors(this.original);
  }

  /** What fixes that are each tidy can leave when they meet: unused or repeated top-level names, and repeated imports. */
  get blemishes(): ReadonlySet<string> {
    return (this.#blemishes ??= this.#findBlemishes());
  }

  #findBlemishes(): Set<string> {
    const source = this.#outline;
    const blemishes = new Set<string>();
    const seen = new Map<string, number>();
    const count = (key: string): void => {
      seen.set(key, (seen.get(key) ?? 0) + 1);
      if (seen.get(key) !== 1) blemishes.add(`${seen.get(key)} times ${key}`);
    };
    for (const statement of source.statements) {
      if (ts.isImportDeclaration(statement)) count(statement.moduleSpecifier.getText(source));
      const exported = ts.canHaveModifiers(statement) && statement.modifiers?.[0]?.kind === ts.SyntaxKind.ExportKeyword;
      for (const name of declaredBy(statement)) {
        count(name);
        if (!exported && mentionsIn(source).get(name)?.length === 1 && !this.#isUsedInSkipped(name)) {
          blemishes.add(`unused ${name}`);
        }
      }
    }
    return blemishes;
  }

  #isSkipped(range: Range): boolean {
    return this.#skipped.some((body) => isWithin(range, body));
  }

  #isUsedInSkipped(name: string): boolean {
    const edits = this.edits.filter((it) => this.#isSkipped(it));
    const stays = (mention: Range): boolean => this.#isSkipped(mention) && !edits.some((it) => isWithin(mention, it));
    const mentions = mentionsIn(this.original).get(name) ?? [];
    return (
      mentions.some(({ end }) => stays({ start: end - name.length, end })) ||
      edits.some(({ text }) => namesVariable(text, name))
    );
  }
}

/** The file with more edits, unless they clash with those that it has. */
function join(state: Trial, own: readonly Edit[]): Trial | undefined {
  const fresh = own.filter((edit) => !state.edits.some((made) => same(made, edit)));
  if (fresh.length === 0) return state;
  const { original } = state;
  // Within a statement, edits that merely touch could nest the wrong way round, as `f(` and `(await ` do.
  const isBetweenStatements = (offset: number): boolean =>
    original.text !== '' && !original.statements.some((s) => s.getStart(original) < offset && offset < s.end);
  const clash = (a: Edit, b: Edit): boolean => {
    if (a.start < b.end && b.start < a.end) return true;
    const touch = a.start === b.end ? a.start : a.end === b.start ? a.end : undefined;
    if (touch === undefined) return false;
    return !isBetweenStatements(touch) || [a, b].some((edit) => edit.start === edit.end && !edit.text.includes('\n'));
  };
  if (fresh.some((edit) => state.edits.some((made) => clash(made, edit)))) return undefined;

  const next = new Trial(original, [...state.edits, ...fresh], fresh);
  return [...next.blemishes].every((blemish) => state.blemishes.has(blemish)) ? next : undefined;
}

/** `later`: it clashes with a fix that was added, and must be planned again after that one. `broken`: it does not parse. */
export type Admission = 'added' | 'later' | 'broken';

/** Fixes that were each planned alone against one snapshot, and that can be made together. */
export class Batch {
  readonly #files = new Map<string, Trial>();

  /** `sourceOf` gives undefined for a file that a fix creates. */
  constructor(private readonly sourceOf: (file: string) => TS.SourceFile | undefined) {}

  /** Adds all the edits of one fix, or none. */
  add(edits: readonly Edit[]): Admission {
    const changed = new Map<string, Trial>();
    for (const file of new Set(edits.map((edit) => edit.file))) {
      const own = edits.filter((edit) => edit.file === file);
      if (overlapsItself(own)) return 'broken';
      const state = this.#files.get(file);
      const next = state ? join(state, own) : new Trial(this.sourceOf(file) ?? parse(file, ''), own, own);
      if (!next?.parses) return state ? 'later' : 'broken';
      changed.set(file, next);
    }
    for (const [file, state] of changed) this.#files.set(file, state);
    return 'added';
  }

  editsOf(file: string): readonly Edit[] {
    return this.#files.get(file)?.edits ?? [];
  }

  /** The new text of each file that changes. */
  texts(): Map<string, string> {
    return new Map([...this.#files].map(([file, { original, edits }]) => [file, applyEdits(original.text, edits)]));
  }
}

import type { Edit } from '../fix/types.js';
import { ts, type TS } from '../project/typescript.js';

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

const overlapsItself = (edits: readonly Edit[]): boolean =>
  inOrder(edits).some((edit, index, sorted) => edit.start < (sorted[index - 1]?.end ?? 0));

const parse = (file: string, text: string): TS.SourceFile => ts.createSourceFile(file, text, ts.ScriptTarget.Latest);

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

/** What fixes that are each tidy can leave when they meet: unused or repeated top-level names, and repeated imports. */
function blemishesOf(source: TS.SourceFile): Set<string> {
  const mentions = new Map<string, number>();
  const pending: TS.Node[] = [source];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (ts.isIdentifier(node)) mentions.set(node.text, (mentions.get(node.text) ?? 0) + 1);
    else if (ts.isPropertyAccessExpression(node)) pending.push(node.expression);
    else ts.forEachChild(node, (child) => void pending.push(child));
  }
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
      if (!exported && mentions.get(name) === 1) blemishes.add(`unused ${name}`);
    }
  }
  return blemishes;
}

interface FileState {
  original: TS.SourceFile;
  edits: Edit[];
  blemishes: Set<string>;
}

/** `later`: it clashes with a fix that was added, and must be planned again after that one. `broken`: it does not parse. */
export type Admission = 'added' | 'later' | 'broken';

/** Fixes that were each planned alone against one snapshot, and that can be made together. */
export class Batch {
  readonly #files = new Map<string, FileState>();

  /** `sourceOf` gives undefined for a file that a fix creates. */
  constructor(private readonly sourceOf: (file: string) => TS.SourceFile | undefined) {}

  /** Adds all the edits of one fix, or none. */
  add(edits: readonly Edit[]): Admission {
    const changed = new Map<string, FileState>();
    for (const file of new Set(edits.map((edit) => edit.file))) {
      const own = edits.filter((edit) => edit.file === file);
      if (overlapsItself(own)) return 'broken';
      const state = this.#files.get(file);
      const next = state ? this.#join(file, state, own) : this.#begin(file, own);
      if (!next) return state ? 'later' : 'broken';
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

  #begin(file: string, edits: Edit[]): FileState | undefined {
    const original = this.sourceOf(file) ?? parse(file, '');
    const result = parse(file, applyEdits(original.text, edits));
    if (syntaxErrors(result) > syntaxErrors(original)) return undefined;
    return { original, edits, blemishes: blemishesOf(result) };
  }

  #join(file: string, state: FileState, own: Edit[]): FileState | undefined {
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

    const edits = [...state.edits, ...fresh];
    const result = parse(file, applyEdits(original.text, edits));
    if (syntaxErrors(result) > syntaxErrors(original)) return undefined;
    const blemishes = blemishesOf(result);
    return [...blemishes].every((blemish) => state.blemishes.has(blemish)) ? { original, edits, blemishes } : undefined;
  }
}

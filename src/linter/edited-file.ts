import { namesVariable } from '../fix/kit/names.js';
import type { Range } from '../fix/kit/splices.js';
import type { Edit } from '../fix/types.js';
import { syntaxErrorsOf, treeOf } from '../project/parse.js';
import { ts, type TS } from '../project/typescript.js';
import { mentionsIn } from '../syntax/mentions.js';
import { isFunctionNode } from '../syntax/nodes.js';
import { perObject } from '../util/memo.js';
import { applyEdits } from './edits.js';

const isWithin = (inner: Range, outer: Range): boolean => outer.start <= inner.start && inner.end <= outer.end;

const parse = (file: string, text: string): TS.SourceFile => treeOf({ file, text }, { withParents: true });

const syntaxErrors = (source: TS.SourceFile): number => syntaxErrorsOf(source).length;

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

/** The innermost statement that declares nothing at the top level and has all these edits inside it. */
function statementAround(source: TS.SourceFile, edits: readonly Edit[]): TS.Node | undefined {
  const holdsAll = (node: TS.Node): boolean =>
    edits.every(({ start, end }) => node.pos < start && end < node.end && node.getStart(source) < start);
  let found: TS.Node | undefined;
  for (
    let node: TS.Node | undefined = source;
    node;
    node = ts.forEachChild(node, (it) => (holdsAll(it) ? it : undefined))
  ) {
    if (ts.isStatement(node) && (node.parent !== source || ts.isExpressionStatement(node))) found = node;
  }
  return found;
}

/** A file after some edits, parsed without the functions that the latest of them leave alone. */
export class EditedFile {
  #parsed: { outline: TS.SourceFile; skipped: Range[] } | undefined;
  #diagnostics: Set<string> | undefined;
  #isLocal: boolean | undefined;

  constructor(
    readonly original: TS.SourceFile,
    readonly edits: readonly Edit[],
    private readonly latest: readonly Edit[],
  ) {}

  /** The latest edits lie in one statement, which still parses, and leave no name unused. The rest need not be parsed. */
  get isLocal(): boolean {
    if (this.#isLocal !== undefined) return this.#isLocal;
    const statement = statementAround(this.original, this.latest);
    return (this.#isLocal = statement !== undefined && this.#keepsNamesOf(statement) && this.#parsesAlone(statement));
  }

  get parses(): boolean {
    return this.isLocal || syntaxErrors(this.#whole.outline) <= syntaxErrors(this.original);
  }

  /** Whether each name that the latest edits take out of a statement is still declared and used elsewhere. */
  #keepsNamesOf(statement: TS.Node): boolean {
    const isCut = ({ end }: TS.Node, edits: readonly Edit[]): boolean =>
      edits.some((edit) => edit.start < end && end <= edit.end);
    return [...mentionsIn(statement)].every(([name, own]) => {
      if (!own.some((it) => isCut(it, this.latest))) return true;
      let staying = 0;
      const all = mentionsIn(this.original).get(name) ?? [];
      return all.findLast((it) => !isCut(it, this.edits) && ++staying === 2) !== undefined;
    });
  }

  #parsesAlone({ pos: start, end }: TS.Node): boolean {
    const { fileName, text } = this.original;
    const own = this.edits.filter((edit) => start < edit.end && edit.start < end);
    if (!own.every((edit) => isWithin(edit, { start, end }))) return false;
    const edited = applyEdits(text.slice(0, end), own).slice(start);
    return syntaxErrors(parse(fileName, `async function* within() {${edited}\n}`)) === 0;
  }

  get #whole(): { outline: TS.SourceFile; skipped: Range[] } {
    if (this.#parsed) return this.#parsed;
    const { original, edits, latest } = this;
    const { fileName: file, text } = original;
    const crosses = (edit: Edit, body: Range): boolean =>
      !isWithin(edit, body) && edit.start <= body.end && body.start <= edit.end;
    const skipped = (syntaxErrors(original) > 0 ? [] : functionsIn(original)).filter(
      (fn) => !latest.some((it) => it.start <= fn.end && fn.pos <= it.end) && !edits.some((it) => crosses(it, fn)),
    );
    const kept = edits.filter((it) => !skipped.some((body) => isWithin(it, body)));
    const cuts = skipped.map(({ start, end }) => ({ file, start, end, text: '' }));
    return (this.#parsed = { outline: parse(file, applyEdits(text, [...kept, ...cuts])), skipped });
  }

  /** What fixes that are each tidy can leave when they meet: unused or repeated top-level names, and repeated imports. */
  get diagnostics(): ReadonlySet<string> {
    return (this.#diagnostics ??= this.#findDiagnostics());
  }

  #findDiagnostics(): Set<string> {
    const source = this.#whole.outline;
    const diagnostics = new Set<string>();
    const seen = new Map<string, number>();
    const count = (key: string): void => {
      seen.set(key, (seen.get(key) ?? 0) + 1);
      if (seen.get(key) !== 1) diagnostics.add(`${seen.get(key)} times ${key}`);
    };
    for (const statement of source.statements) {
      if (ts.isImportDeclaration(statement)) count(statement.moduleSpecifier.getText(source));
      const exported = ts.canHaveModifiers(statement) && statement.modifiers?.[0]?.kind === ts.SyntaxKind.ExportKeyword;
      for (const name of declaredBy(statement)) {
        count(name);
        if (!exported && mentionsIn(source).get(name)?.length === 1 && !this.#isUsedInSkipped(name)) {
          diagnostics.add(`unused ${name}`);
        }
      }
    }
    return diagnostics;
  }

  #isSkipped(range: Range): boolean {
    return this.#whole.skipped.some((body) => isWithin(range, body));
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

import { ts, type TS } from '../../project/typescript.js';
import { declarationAt } from '../../syntax/declarations.js';
import { literalName } from '../../syntax/nodes.js';
import type { Edit } from '../types.js';
import { headerOf } from './bindings.js';
import { codeOf, copyIn, freeNamesOf, namesOf, type FileRole, type Helper } from './helper.js';
import { compareSpecifiers, Imports } from './imports.js';
import { firstFree, globalAt, isMentioned } from './names.js';
import { Splices } from './splices.js';
import { lineStart, startsLine, type Style } from './style.js';
import { render } from './template.js';

/** What one fix does to one file. */
export class FileDraft {
  readonly splices: Splices;
  readonly imports: Imports;
  readonly #names = new Set<string>();
  readonly #helpers = new Map<Helper, string>();
  readonly #declarations: string[] = [];

  constructor(
    readonly source: TS.SourceFile,
    readonly style: Style,
    private readonly role: FileRole,
  ) {
    this.splices = new Splices(source);
    this.imports = new Imports(this.splices, style, (wishes) => this.freshName(source, wishes));
  }

  freshName(scope: TS.Node, wishes: readonly string[]): string {
    const name = firstFree(wishes, (wish) => isMentioned(scope, wish) || this.#names.has(wish));
    if (scope === this.source) this.#names.add(name);
    return name;
  }

  /** Adds top-level code below the imports, where it has run before any handler can. */
  declare(text: string): void {
    if (!this.#declarations.includes(text)) this.#declarations.push(text);
  }

  /** The name of this file's copy of a helper, if it has one that is visible at a node. */
  copyOf(at: TS.Node, helper: Helper): string | undefined {
    const copy = copyIn(this.source, helper);
    return copy?.name && declarationAt(at, copy.name.text) === copy ? copy.name.text : this.#helpers.get(helper);
  }

  /** The name of this file's copy of a helper, which is added if it must be. */
  helper(at: TS.Node, helper: Helper): string {
    const known = this.copyOf(at, helper);
    if (known !== undefined) return known;
    const values = Object.fromEntries(freeNamesOf(helper).map((name) => [name, globalAt(this.source, name)]));
    for (const needed of helper.needs ?? []) values[needed.name] = this.helper(this.source, needed);
    for (const [module, names] of Object.entries(helper.imports ?? {})) {
      for (const name of names) values[name] = this.imports.use(this.source, module, name, [name]);
    }
    for (const [module, names] of Object.entries(this.style.typed || this.style.checked ? (helper.types ?? {}) : {})) {
      for (const name of names) values[name] = this.imports.useType(module, name);
    }
    for (const name of namesOf(helper)) values[name] = this.freshName(this.source, [name]);

    this.declare(codeOf(helper, this.style, values, this.role));
    const name = values[helper.name] as string;
    this.#helpers.set(helper, name);
    return name;
  }

  /** Puts an import ahead of the first that sorts after it, in a file whose imports are sorted. */
  #insertInOrder(specifier: string, text: string): boolean {
    const { source } = this;
    const all = source.statements.filter(ts.isImportDeclaration).filter(({ end }) => end <= headerOf(source).end);
    // An import that is there for its effect may set up what the new module needs.
    const present = all.slice(all.findLastIndex(({ importClause }) => !importClause) + 1);
    const specifiers = present.map(({ moduleSpecifier }) => literalName(moduleSpecifier) ?? '');
    const isSorted = specifiers.every((it, index) => index === 0 || compareSpecifiers(specifiers[index - 1]!, it) <= 0);
    const index = specifiers.findIndex((it) => compareSpecifiers(it, specifier) > 0);
    const next = isSorted ? present[index] : undefined;
    // A comment above an import speaks of that one, or of the file.
    if (!next || !startsLine(next) || (index > 0 && next.getFullText().trim() !== next.getText())) return false;
    const previous = present[index - 1];
    const isApart = previous !== undefined && /\n\s*\n/.test(source.text.slice(previous.end, next.getStart()));
    const at = isApart ? source.text.indexOf('\n', previous.end) + 1 : lineStart(source.text, next.getStart());
    if (index === 0 && /\/\/.*\r?\n$/.test(source.text.slice(0, at)) && !/^#!.*\r?\n$/.test(source.text.slice(0, at)))
      return false;
    this.splices.insert(at, text + this.style.newline);
    return true;
  }

  edits(): Edit[] {
    const { source, splices } = this;
    const { text } = source;
    const { newline } = this.style;
    const imports = this.imports.finish().flatMap((it) => (this.#insertInOrder(it.specifier, it.text) ? [] : it.text));
    const lines = (list: readonly string[]): string[] => list.map((line) => line + newline);
    if (text === '') {
      const strict = this.style.modules === 'esm' ? [] : lines([render("'use strict';", this.style)]);
      const parts = [...strict, lines(imports).join(''), ...lines(this.#declarations)];
      splices.insert(0, parts.filter(Boolean).join(newline));
      return splices.edits();
    }
    const { end, hasImports } = headerOf(source);
    const blocks = lines(this.#declarations);
    if (this.role === 'shared') for (const block of blocks.splice(0)) splices.insert(text.length, newline + block);
    if (imports.length + blocks.length > 0) {
      const isAfterBlank = /(?:^|\n\s*\n)$/.test(text.slice(0, end));
      const isBeforeBlank = /^[ \t]*(?:\r?\n|$)/.test(text.slice(end));
      if (end > 0 && text[end - 1] !== '\n') splices.insert(end, newline);
      for (const line of lines(imports)) splices.insert(end, line);
      blocks.forEach((block, index) => {
        splices.insert(end, index === 0 && imports.length === 0 && isAfterBlank ? block : newline + block);
      });
      if (!isBeforeBlank && (blocks.length > 0 || !hasImports)) splices.insert(end, newline);
    }
    return splices.edits();
  }
}

export const emptySource = (file: string): TS.SourceFile => ts.createSourceFile(file, '', ts.ScriptTarget.Latest, true);

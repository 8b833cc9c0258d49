// The edits of one fix, with the imports and the helpers that they need.

import { describePlace } from '../../analysis/describe.js';
import { contains } from '../../analysis/places.js';
import type { Place } from '../../analysis/types.js';
import { isStandardModule } from '../../catalog/python/index.js';
import { Blocked } from '../../fix/kit/plan.js';
import type { Edit } from '../../fix/types.js';
import { memo } from '../../util/memo.js';
import { bindingsOf, isComprehensionVariable, scopeOf } from '../syntax/names.js';
import {
  ancestorOf,
  asNode,
  docstringOf,
  is,
  isDefinition,
  nodesUnder,
  stringIn,
  type Definition,
  type Module,
  type Node,
  type Of,
} from '../syntax/nodes.js';
import { indentAt, lineEndAt, lineStartAt, standsAlone, styleOf } from './style.js';

/** A function or a variable that a fix adds to a module, written with four spaces and double quotes. */
export interface Helper {
  readonly name: string;
  /** `{{module}}` stands for a module that it imports. */
  readonly code: string;
}

const importsAtTop = ({ body }: Module): Of<'Import' | 'ImportFrom'>[] => {
  const end = body.findIndex((it, index) => !is(it, 'Import', 'ImportFrom') && !(index === 0 && is(it, 'Expr')));
  return body.slice(0, end < 0 ? undefined : end).filter((it) => is(it, 'Import', 'ImportFrom'));
};

export const specifierOf = ({ level = 0, module = '' }: Of<'ImportFrom'>): string => '.'.repeat(level) + module;

const moduleNameOf = (node: Of<'Import' | 'ImportFrom'>): string =>
  is(node, 'Import') ? node.names[0]!.name : specifierOf(node);

export class Draft {
  #edits: Edit[] = [];
  /** By file: the modules to import. */
  readonly #imports = new Map<Module, Set<string>>();

  replace(at: Place, start: number, end: number, text: string): void {
    // Before Python 3.12 it may hold no line break or quote of its own kind, and `{x=}` prints its code.
    if (ancestorOf(at, (it) => is(it, 'JoinedStr'))) throw new Blocked('it stands within an f-string');
    const source = asNode(at).getSourceFile();
    const edit = { file: source.fileName, start, end, text: text.replace(/\r\n|\r|\n/g, styleOf(source).newline) };
    if (
      !this.#edits.some(
        (made) => made.file === edit.file && made.start === start && made.end === end && made.text === edit.text,
      )
    )
      this.#edits.push(edit);
  }

  insert(at: Place, offset: number, text: string): void {
    this.replace(at, offset, offset, text);
  }

  /** Rewrites a stretch of a file, as the edits so far leave it. */
  rework(at: Place, start: number, end: number, change: (code: string) => string): void {
    const { fileName, text } = at.getSourceFile();
    const isWithin = (edit: Edit): boolean => edit.file === fileName && start <= edit.start && edit.end <= end;
    const own = this.#edits.filter(isWithin).sort((a, b) => a.start - b.start || a.end - b.end);
    const code = own.reduceRight(
      (all, edit) => all.slice(0, edit.start - start) + edit.text + all.slice(edit.end - start),
      text.slice(start, end),
    );
    this.#edits = this.#edits.filter((edit) => !isWithin(edit));
    this.replace(at, start, end, change(code));
  }

  /** The name by which code at a place reaches a module of the standard library, which is imported if need be. */
  module(at: Place, module: string): string {
    const source = asNode(at).getSourceFile();
    const aliases = source.body.flatMap((it) => (is(it, 'Import') && it.end <= at.pos ? it.names : []));
    const alias = aliases.find(({ name }) => name === module);
    const [name, top] = [alias?.asname ?? module, (alias?.asname ?? module).split('.')[0]!];
    const scope = scopeOf(top, at);
    const binders = bindingsOf(scope).own.get(top) ?? [];
    const isOwn = (binder: Node): boolean =>
      is(binder, 'Alias') &&
      is(binder.parent, 'Import') &&
      (binder === alias || (!binder.asname && binder.name.split('.')[0] === top));
    // An import in the function itself makes the name local to all of it.
    if (
      !binders.every(isOwn) ||
      isComprehensionVariable(top, at) ||
      (scope !== source && !binders.some(({ end, parent }) => end <= at.pos && parent?.parent === scope))
    )
      throw new Blocked(`\`${top}\` names something else here`);
    if (!alias && scope === source) memo(this.#imports, source, () => new Set()).add(module);
    return name;
  }

  /** Adds a helper before the module's first definition, unless an earlier fix has. Gives its name. */
  helper(at: Place, { name, code }: Helper): string {
    const source = asNode(at).getSourceFile();
    const [earlier, other] = bindingsOf(scopeOf(name, at)).own.get(name) ?? [];
    const isFunction = /^def /.test(code);
    const isOurs = isFunction
      ? isDefinition(earlier) && /@mcp-lint/.test(docstringOf(earlier)?.getText() ?? '')
      : /\basyncio\.Lock\(\)$/.test(earlier?.parent?.getText() ?? '');
    if (earlier && (!isOurs || other)) throw new Blocked(`\`${name}\` names something else here`);
    if (earlier) return name;
    const { unit, quote } = styleOf(source);
    const first =
      source.body.find((it) => isDefinition(it) || is(it, 'ClassDef') || contains(it, at)) ?? source.body.at(-1)!;
    const styled = code
      .replace(/\{\{([\w.]+)\}\}/g, (_, module: string) =>
        this.module(isDefinition(first) ? first.body[0]! : first, module),
      )
      .replace(/^(?: {4})+/gm, (spaces) => unit.repeat(spaces.length / 4))
      .replace(/"""[^]*?"""|"/g, (mark) => (mark === '"' ? quote : mark));
    const before = source.body[source.body.indexOf(first) - 1];
    if (before) this.insert(at, lineEndAt(source.text, before.end), `${isFunction ? '\n\n\n' : '\n\n'}${styled}`);
    else throw new Blocked('the file has no imports to put a helper after');
    return name;
  }

  /** Adds a name to an import, unless the module has it from there. */
  importFrom(statement: Of<'ImportFrom'>, name: string): void {
    const source = statement.getSourceFile();
    const [earlier] = bindingsOf(source).own.get(name) ?? [];
    if (earlier?.parent === statement) return;
    const last = statement.names.at(-1)!;
    if (earlier || last.name === '*')
      throw new Blocked(`\`${name}\` cannot be imported at ${describePlace(statement)}`);
    const next = statement.names.find((it) => it.name > name);
    const { pos } = next ?? last;
    const separator =
      source.text.slice(lineStartAt(source.text, pos), pos).trim() === '' ? `,\n${indentAt(next ?? last)}` : ', ';
    this.insert(statement, next ? pos : last.end, next ? name + separator : separator + name);
  }

  /** Drops the import of a name whose only use is being replaced. */
  dropImportOf(use: Of<'Name'>): void {
    const source = use.getSourceFile();
    const [alias, other] = bindingsOf(scopeOf(use.id, use)).own.get(use.id) ?? [];
    const statement = alias?.parent;
    const uses = nodesUnder(source).filter((it) => (is(it, 'Name') && it.id === use.id) || stringIn(it) === use.id);
    if (
      other ||
      uses.length > 1 ||
      !is(statement, 'Import', 'ImportFrom') ||
      statement.parent !== source ||
      statement.names.length > 1 ||
      !standsAlone(statement) ||
      source.text.slice(statement.end, lineEndAt(source.text, statement.end)).trim() !== ''
    )
      return;
    const end = lineEndAt(source.text, statement.end);
    this.replace(use, lineStartAt(source.text, statement.pos), end + styleOf(source).newline.length, '');
  }

  /** An import goes among the plain imports of the standard library, in the order of the alphabet. */
  #addImport(source: Module, module: string): void {
    const all = importsAtTop(source).filter((it) => moduleNameOf(it) !== '__future__');
    const isStandard = (it: Of<'Import' | 'ImportFrom'>): boolean => isStandardModule(moduleNameOf(it).split('.')[0]!);
    const standard = all.filter(isStandard);
    const plain = standard.filter((it) => is(it, 'Import'));
    const next = plain.length > 0 ? plain.find((it) => moduleNameOf(it) > module) : standard[0];
    const last = plain.at(-1);
    if (!next && last) return this.insert(source, lineEndAt(source.text, last.end), `\nimport ${module}`);
    const first = next ?? all[0] ?? source.body.find((it) => it !== docstringOf(source) && !is(it, 'ImportFrom'))!;
    const start = lineStartAt(source.text, ((first as Partial<Definition>).decorator_list?.[0] ?? first).pos);
    const isLast = [...this.#imports.get(source)!].sort().at(-1) === module;
    const gap = isDefinition(first) || is(first, 'ClassDef') ? '\n\n' : '\n';
    this.insert(source, start, `import ${module}\n${!next && isLast ? gap : ''}`);
  }

  edits(): Edit[] {
    const made = this.#edits;
    this.#edits = [];
    for (const [source, modules] of this.#imports)
      for (const module of [...modules].sort()) this.#addImport(source, module);
    // An import goes ahead of a helper that is put in the same place.
    return [...this.#edits, ...made];
  }
}

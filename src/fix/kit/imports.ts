import { isBuiltin } from 'node:module';
import { ts, type TS } from '../../project/typescript.js';
import { declarationAt, declarationOf } from '../../syntax/declarations.js';
import { bindingsOf, headerOf, type Binding } from './bindings.js';
import { referencesTo } from './names.js';
import { linesOf, rangeOf, type Splices } from './splices.js';
import { endOf } from './statements.js';
import { braced, indentOf, quoted, startsLine, type Style } from './style.js';

interface Addition {
  specifier: string;
  exported: string;
  local: string;
  isType?: true;
}

const bare = (specifier: string): string => specifier.replace(/^node:/, '');

/** Alphabetical, with a capital before its small letter, as import sorters have it. */
function compareNames(a: string, b: string): number {
  const key = (name: string): string =>
    name.replace(/./g, (it) => it.toLowerCase() + (it === it.toLowerCase() ? '1' : '0'));
  return Number(key(a) > key(b)) - Number(key(a) < key(b));
}

/** Node's modules, then packages, then the project's own files, the farthest first. */
export function compareSpecifiers(a: string, b: string): number {
  const rank = (it: string): number => (isBuiltin(it) ? 0 : it.startsWith('.') ? 100 - it.split('../').length : 1);
  return rank(a) - rank(b) || compareNames(a, b);
}

/** The imports of one file: what a fix adds, and what it leaves unused. */
export class Imports {
  readonly #additions: Addition[] = [];
  readonly #reused = new Set<Binding>();
  readonly #bindings: readonly Binding[];

  constructor(
    private readonly splices: Splices,
    private readonly style: Style,
    private readonly freshName: (wishes: readonly string[]) => string,
  ) {
    this.#bindings = bindingsOf(splices.source);
  }

  /** The name under which an export is already usable at a node. At the file itself, it must be usable in the header. */
  existing(at: TS.Node, specifier: string, exported: string): string | undefined {
    const binding = this.#usable(at, specifier).find(
      (it) => it.exported === exported && declarationAt(at, it.local.text) === declarationOf(it.local),
    );
    if (binding) this.#reused.add(binding);
    const added = this.#additions.find((it) => bare(it.specifier) === bare(specifier) && it.exported === exported);
    return binding?.local.text ?? added?.local;
  }

  /** The name of an export at a node, imported under the first free wish if it must be. */
  use(at: TS.Node, specifier: string, exported: string, wishes: readonly string[]): string {
    const known = this.existing(at, specifier, exported);
    if (known !== undefined) return known;
    const local = this.freshName(wishes);
    this.#additions.push({ specifier, exported, local });
    return local;
  }

  /** The name of an exported type at the top level. JavaScript, and a file that uses `require`, has no import for it. */
  useType(specifier: string, exported: string): string {
    if (this.style.modules !== 'esm' || !this.style.typed)
      return `import(${quoted(this.#spelled(specifier), this.style)}).${exported}`;
    const isSame = (it: Binding | Addition): boolean =>
      bare(it.specifier) === bare(specifier) && it.exported === exported;
    const known = this.#bindings.find(isSame)?.local.text ?? this.#additions.find(isSame)?.local;
    if (known !== undefined) return known;
    const local = this.freshName([exported]);
    this.#additions.push({ specifier, exported, local, isType: true });
    return local;
  }

  /** Edits the existing imports, and gives the statements that must be added. */
  finish(): { specifier: string; text: string }[] {
    const unused = this.#bindings.filter((binding) => this.#isLeftUnused(binding));
    if (unused.length + this.#additions.length === 0) return [];
    const { source } = this.splices;
    const additions = new Map<TS.Node | string, Addition[]>();
    for (const addition of this.#additions.toSorted((a, b) => compareNames(a.exported, b.exported))) {
      const isNamed = addition.exported !== '*' && addition.exported !== 'default';
      const host = this.#usable(source, addition.specifier).find(
        (it) => it.list && !it.exported.includes('.') && (!addition.isType || ts.isNamedImports(it.list)),
      );
      const key = isNamed ? (host?.list ?? bare(addition.specifier)) : addition.local;
      additions.set(key, [...(additions.get(key) ?? []), addition]);
    }
    for (const statement of new Set(this.#bindings.map((binding) => binding.statement))) {
      const own = this.#bindings.filter((binding) => binding.statement === statement);
      const gone = own.filter((binding) => unused.includes(binding));
      const grows = own.some(({ list }) => list && additions.has(list));
      if (gone.length > 0 && !grows && gone.length === namesDeclaredBy(statement, own)) {
        this.splices.replace(linesOf(statement), '');
        continue;
      }
      for (const list of new Set(own.flatMap((binding) => binding.list ?? []))) {
        const added = (additions.get(list) ?? []).map((it) =>
          this.#element(it, ts.isNamedImports(list) ? 'esm' : 'cjs'),
        );
        this.#editList(list, gone, added);
      }
      for (const binding of gone) if (!binding.list) this.#removeLoose(binding);
    }
    return [...additions]
      .flatMap(([key, group]) =>
        typeof key === 'string' ? { specifier: this.#spelled(group[0]!.specifier), text: this.#statement(group) } : [],
      )
      .sort((a, b) => compareSpecifiers(a.specifier, b.specifier));
  }

  #usable(at: TS.Node, specifier: string): Binding[] {
    const limit = Math.max(at.pos, headerOf(this.splices.source).end);
    return this.#bindings.filter(
      (it) =>
        bare(it.specifier) === bare(specifier) &&
        !it.typeOnly &&
        (ts.isImportDeclaration(it.statement) || endOf(it.statement) <= limit),
    );
  }

  #isLeftUnused(binding: Binding): boolean {
    const { local } = binding;
    if (
      this.#reused.has(binding) ||
      this.splices.isReplaced(local) ||
      !this.splices.removes(local.text) ||
      this.splices.mentions(local.text)
    )
      return false;
    return referencesTo(local).length > 0 && referencesTo(local).every((it) => this.splices.isReplaced(it));
  }

  #element({ exported, local, isType }: Addition, modules: 'esm' | 'cjs'): string {
    const names = exported === local ? local : `${exported}${modules === 'esm' ? ' as' : ':'} ${local}`;
    return isType ? `type ${names}` : names;
  }

  #editList(list: NonNullable<Binding['list']>, gone: readonly Binding[], added: string[]): void {
    const elements: readonly TS.NamedDeclaration[] = list.elements;
    const isGone = ({ name }: TS.NamedDeclaration): boolean => gone.some(({ local }) => local === name);
    const nameOf = (text: string): string => /^(?:type )?([\w$]*)/.exec(text)![1]!;
    const kept = elements.filter((it) => !isGone(it));
    const names = kept.map((it) => nameOf(it.getText()));
    const isSorted = names.every((name, index) => index === 0 || compareNames(names[index - 1]!, name) <= 0);
    const gapAt = (it: TS.Node): string => (startsLine(it) ? this.style.newline + indentOf(it) : ' ');
    const dropped = elements.filter(isGone);
    const placeOf = (text: string): number =>
      isSorted ? names.findIndex((name) => compareNames(name, nameOf(text)) > 0) : -1;
    for (const [index, next] of kept.entries()) {
      const before = added.filter((text) => placeOf(text) === index);
      this.splices.wrap(rangeOf(next), before.map((text) => `${text},${gapAt(next)}`).join(''), '');
    }
    const atEnd = added.filter((text) => placeOf(text) < 0);
    const last = kept.at(-1) ?? (atEnd.length > 0 ? dropped.shift() : undefined);
    if (last && isGone(last)) this.splices.replace(rangeOf(last), atEnd.join(`,${gapAt(last)}`));
    else if (last) this.splices.wrap(rangeOf(last), '', atEnd.map((text) => `,${gapAt(last)}${text}`).join(''));
    const clause = list.parent;
    if (dropped.length === elements.length && ts.isImportClause(clause) && clause.name) {
      this.splices.replace({ start: clause.name.end, end: list.end }, '');
    } else this.#removeItems(elements, dropped);
  }

  /** Takes items out of a list with commas, and leaves the comments of the others. */
  #removeItems(items: readonly TS.Node[], dropped: readonly TS.Node[]): void {
    const { text } = this.splices.source;
    const lastKept = items.findLastIndex((item) => !dropped.includes(item));
    items.forEach((item, index) => {
      if (!dropped.includes(item)) return;
      const start = item.getStart();
      const rest = /^[ \t]*,?[ \t]*(?:(?:\/\/.*)?(\r?\n))?/.exec(text.slice(item.end));
      const end = item.end + (rest?.[0].length ?? 0);
      const previous = items[index - 1];
      if (startsLine(item) && rest?.[1]) this.splices.replace({ start: start - indentOf(item).length, end }, '');
      else if (index > lastKept && previous) this.splices.replace({ start: previous.end, end: item.end }, '');
      else this.splices.replace({ start, end: items[index + 1]?.getStart() ?? end }, '');
    });
  }

  /** Removes a name outside braces from a statement that declares others too. */
  #removeLoose({ local: { parent } }: Binding): void {
    if (ts.isVariableDeclaration(parent) && ts.isVariableDeclarationList(parent.parent)) {
      const { declarations } = parent.parent;
      const index = declarations.indexOf(parent);
      const [start, end] = [declarations[index - 1]?.end, declarations[index + 1]?.getStart()];
      const range =
        start === undefined ? { start: parent.getStart(), end: end ?? parent.end } : { start, end: parent.end };
      this.splices.replace(range, '');
    } else if (ts.isImportClause(parent) && parent.namedBindings) {
      this.splices.replace({ start: parent.getStart(), end: parent.namedBindings.getStart() }, '');
    } else if (ts.isNamespaceImport(parent) && parent.parent.name) {
      this.splices.replace({ start: parent.parent.name.end, end: parent.end }, '');
    }
  }

  #statement(group: readonly Addition[]): string {
    const { style } = this;
    const [{ specifier, exported, local }] = group as [Addition];
    const from = quoted(this.#spelled(specifier), style);
    const isEsm = style.modules === 'esm';
    const isErased = group.every(({ isType }) => isType);
    const elements = group.map((it) =>
      this.#element(it, isEsm ? 'esm' : 'cjs').replace(/^type /, isErased ? '' : '$&'),
    );
    const whole = exported === '*' && isEsm ? `* as ${local}` : local;
    const names = exported === '*' || exported === 'default' ? whole : braced(elements, style);
    if (isEsm) return `import ${isErased ? 'type ' : ''}${names} from ${from}${style.semicolon}`;
    return `const ${names} = require(${from})${style.typed ? ` as typeof import(${from})` : ''}${style.semicolon}`;
  }

  /** A built-in gets `node:` unless the file's own imports mostly go without. */
  #spelled(specifier: string): string {
    if (!isBuiltin(bare(specifier))) return specifier;
    const builtIns = this.#bindings.map((binding) => binding.specifier).filter((name) => isBuiltin(name));
    const prefixed = builtIns.filter((name) => name.startsWith('node:'));
    return 2 * prefixed.length >= builtIns.length ? `node:${bare(specifier)}` : bare(specifier);
  }
}

/** A `const` may declare other things beside what it requires. */
function namesDeclaredBy(statement: TS.Statement, bindings: readonly Binding[]): number {
  if (!ts.isVariableStatement(statement)) return bindings.length;
  const counts = statement.declarationList.declarations.map(({ name }) =>
    ts.isIdentifier(name) ? 1 : name.elements.length,
  );
  return counts.reduce((sum, count) => sum + count, 0);
}

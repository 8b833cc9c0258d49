// The names that a framework lets a file use without importing them.
import { createRequire } from 'node:module';
import type Picomatch from 'picomatch';
import { memo } from '../util/memo.js';
import { parseAside, type App } from './apps.js';
import { TEST_FILE } from './conventions.js';
import { childOf, CODE_FILE, DECLARATION_FILE, folderOf, nameOf, withoutExtension } from './paths.js';
import type { Resolver } from './resolve.js';
import type { AutoImport } from './types.js';
import { ts, type TS } from './typescript.js';
import type { View } from './view.js';

const require = createRequire(import.meta.url);

type Names = ReadonlyMap<string, AutoImport>;

export class AutoImports {
  readonly #byApp = new Map<App, Names>();
  readonly #byFolder = new Map<string, Names>();
  /** The files whose exports have been listed. */
  readonly sources = new Set<string>();

  constructor(
    private readonly view: View,
    private readonly resolver: Resolver,
  ) {}

  in(folder: string): Names {
    return memo(this.#byFolder, folder, () => {
      const farthestFirst = this.resolver.apps.around(folder).toReversed();
      return new Map(farthestFirst.flatMap((app) => [...this.#of(app)]));
    });
  }

  #of(app: App): Names {
    return memo(this.#byApp, app, () => {
      const names = new Map<string, AutoImport>();
      for (const file of (app.autoImportGlobs ?? []).flatMap((glob) => this.#filesAt(glob))) {
        for (const name of this.#exportsOf(file, new Set()))
          names.set(name === 'default' ? defaultNameOf(file) : name, { file, name });
      }
      return names;
    });
  }

  #filesAt(pattern: string): string[] {
    const [, base = pattern, glob = CODE_FILE.test(pattern) ? undefined : '*'] =
      /^(.*?)\/([^/]*[*{].*)$/.exec(pattern) ?? [];
    if (glob === undefined) return this.view.isFile(base) ? [base] : [];
    const matches = (require('picomatch') as typeof Picomatch)([glob, `${glob}/*`].slice(0, glob === '*' ? 1 : 2));
    const [folders, files] = [this.view.entry(base)?.isFolder ? [base] : [], [] as string[]];
    for (const folder of folders) {
      for (const [name, { isFolder, target }] of this.view.list(folder).entries) {
        const path = childOf(folder, name);
        if (isFolder && !target && name !== 'node_modules' && glob !== '*') folders.push(path);
        const isModule = !isFolder && CODE_FILE.test(name) && !DECLARATION_FILE.test(name) && !TEST_FILE.test(name);
        if (isModule && matches(path.slice(base.length + 1))) files.push(path);
      }
    }
    return files.sort();
  }

  #exportsOf(file: string, seen: Set<string>): string[] {
    if (seen.has(file)) return [];
    seen.add(file);
    this.sources.add(file);
    return (parseAside(this.view, file)?.tree?.statements ?? []).flatMap((statement) => {
      if (!ts.isExportDeclaration(statement) || statement.exportClause) return namesExportedBy(statement);
      const source = this.resolver.resolve((statement.moduleSpecifier as TS.StringLiteral).text, file);
      return source ? this.#exportsOf(source, seen).filter((name) => name !== 'default') : [];
    });
  }
}

/** A default export goes by its file's name in camel case, or by its folder's for an index. */
function defaultNameOf(file: string): string {
  const stem = withoutExtension(nameOf(file));
  const name = stem === 'index' ? nameOf(folderOf(file)) : stem;
  return name.replace(/[-_.]+(.)/g, (_, first: string) => first.toUpperCase());
}

const namesBoundBy = (name: TS.BindingName): string[] =>
  ts.isIdentifier(name) ? [name.text] : name.elements.flatMap((it) => ('name' in it ? namesBoundBy(it.name) : []));

function namesExportedBy(statement: TS.Statement): string[] {
  if (ts.isExportAssignment(statement)) return ['default'];
  if (ts.isExportDeclaration(statement) && statement.exportClause) {
    const { exportClause: clause } = statement;
    return (ts.isNamedExports(clause) ? clause.elements : [clause]).map(({ name }) => name.text);
  }
  const flags = ts.getCombinedModifierFlags(statement as TS.DeclarationStatement);
  // A type may have the name of a global, as an interface `Response` does.
  const isType = ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement);
  if (isType || !(flags & ts.ModifierFlags.Export)) return [];
  if (flags & ts.ModifierFlags.Default) return ['default'];
  if (ts.isVariableStatement(statement))
    return statement.declarationList.declarations.flatMap(({ name }) => namesBoundBy(name));
  const { name } = statement as TS.DeclarationStatement;
  return name ? [name.text] : [];
}

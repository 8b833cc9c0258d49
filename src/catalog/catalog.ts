import { FRAMEWORKS } from './frameworks/index.js';
import { LIBRARIES } from './libraries/index.js';
import { expand, lastMemberOf, lastWordOf, packageNameOf, parentOf, prefixesOf, rootOf } from './paths.js';
import type { FolderConvention } from './registration.js';
import type { Api, Library } from './types.js';

export { libraryOfSettings } from './settings.js';

const NO_FACTS: Api = Object.freeze({});

/** The packages that serve MCP. */
export const FRAMEWORK_PACKAGES: readonly string[] = [
  ...new Set(
    FRAMEWORKS.flatMap(({ framework, modules = {} }) => (framework ? Object.keys(modules).flatMap(expand) : [])).map(
      packageNameOf,
    ),
  ),
];

/** Answers what is known of a library value, by its path. */
export class Catalog {
  readonly folders: readonly FolderConvention[];
  /** The last member name of every path that registers handlers. */
  readonly registrationNames: ReadonlySet<string>;
  /** The options that say where a request goes, or whether there is a shell. */
  readonly choices: ReadonlyMap<string, Choice>;

  private readonly modules = new Map<string, string>();
  private readonly globals = new Map<string, string>();
  private readonly rows = new Map<string, Api>();
  private readonly roots = new Map<string, Api>();
  private readonly prefixes = new Set<string>();
  private readonly plain: readonly string[];
  private readonly answers = new Map<string, Api>();

  /** The rows of `extra` may be spelled as a user would import them, and win over the built-in ones. */
  constructor(extra: readonly Library[] = [], builtIn: readonly Library[] = [...FRAMEWORKS, ...LIBRARIES]) {
    for (const library of builtIn) this.add(library, (path) => path);
    for (const library of extra) this.add(library, (path) => this.resolve(path));

    const all = [...builtIn, ...extra];
    this.folders = all.flatMap((library) => library.folders ?? []);
    this.plain = all.flatMap((library) => library.plain ?? []);
    const names = new Set<string>();
    this.rows.forEach((api, path) => api.registers && names.add(lastMemberOf(path)));
    this.registrationNames = names;
    this.choices = choicesIn(this.rows);
  }

  modulePath(specifier: string): string {
    const name = specifier.replace(/^node:/, '');
    return this.canonical(this.claimed(name) ?? name);
  }

  /** For a module with several names, the first that is known: a fork is often installed under its original's name. */
  libraryPath(names: readonly string[]): string {
    const paths = names.map((name) => this.modulePath(name));
    return paths.find((path) => this.isKnown(path) || this.roots.has(path)) ?? paths[0]!;
  }

  globalPath(name: string): string | undefined {
    const path = this.globals.get(name);
    return path === undefined ? undefined : this.canonical(path);
  }

  canonical(path: string): string {
    const other = this.prefixes.has(path) ? this.rows.get(path)?.is : this.otherMember(path);
    return other === undefined ? path : this.canonical(other);
  }

  api(path: string): Api {
    let api = this.answers.get(path);
    if (!api) {
      const general = this.underRoot(path);
      const own = this.rows.get(path);
      api = general && own ? { ...general, ...own } : (own ?? general ?? NO_FACTS);
      this.answers.set(path, api);
    }
    return api;
  }

  /** The path has a row, or leads to one. */
  isKnown(path: string): boolean {
    return this.prefixes.has(path);
  }

  /** Whether calls into the package at this path do things of which nothing is known. */
  hides(path: string, name: string): boolean {
    if (this.isKnown(path) || this.isKnown(rootOf(path)) || this.roots.has(rootOf(path))) return false;
    const fits = (plain: string): boolean =>
      plain === name || (plain.endsWith('*') && name.startsWith(plain.slice(0, -1)));
    return !this.plain.flatMap(expand).some(fits);
  }

  private add(library: Library, spell: (path: string) => string): void {
    eachEntry(library.modules, (specifier, path) => this.modules.set(specifier, path));
    eachEntry(library.globals, (name, path) => this.globals.set(name, path));
    eachEntry(library.everything, (root, api) => this.roots.set(root, api));
    eachEntry(library.api, (spelling, api) => {
      const path = spell(spelling);
      const earlier = this.rows.get(path);
      this.rows.set(path, earlier ? { ...earlier, ...api } : api);
      for (let prefix = path; prefix !== '' && !this.prefixes.has(prefix); prefix = parentOf(prefix))
        this.prefixes.add(prefix);
    });
  }

  private otherMember(path: string): string | undefined {
    const dot = path.lastIndexOf('.');
    const owner = path.slice(0, dot);
    if (dot < 0 || !this.prefixes.has(owner) || /[)\]]$/.test(path)) return undefined;
    return this.rows.get(owner)?.otherMembers ?? this.rows.get(`${owner}.*${lastWordOf(path)}`)?.is;
  }

  private underRoot(path: string): Api | undefined {
    const root = rootOf(path);
    const general = this.roots.get(root);
    if (!general) return undefined;
    const endings = [path.split('.').slice(-2).join('.'), lastMemberOf(path), `*${lastWordOf(path)}`];
    return endings.map((ending) => this.roots.get(`${root}.${ending}`)).find(Boolean) ?? general;
  }

  private claimed(specifier: string): string | undefined {
    let path = this.modules.get(specifier);
    for (let end = specifier.lastIndexOf('/'); !path && end > 0; end = specifier.lastIndexOf('/', end - 1)) {
      path = this.modules.get(`${specifier.slice(0, end)}/*`);
    }
    return path;
  }

  /** The path that code reaches by importing the start of `spelling` and taking each step of the rest. */
  private resolve(spelling: string): string {
    const prefixes = prefixesOf(spelling);
    const start = prefixes.findLast((prefix) => this.modules.has(prefix)) ?? prefixes[0]!;
    let path = this.globalPath(start) ?? this.modulePath(start);
    for (const [step] of spelling.slice(start.length).matchAll(/\(\)|\.[^.(]+/g)) {
      path = this.canonical((step === '()' ? this.rows.get(path)?.returns : undefined) ?? path + step);
    }
    return path;
  }
}

/** A call's own address, or a base or a shell, which a client may be given too. */
type Choice = 'address' | 'setting';

function choicesIn(rows: ReadonlyMap<string, Api>): Map<string, Choice> {
  const choices = new Map<string, Choice>();
  rows.forEach(({ request, process }) => {
    request?.url.forEach(([, name]) => name !== undefined && !choices.has(name) && choices.set(name, 'address'));
    request?.client.bases?.forEach(({ option }) => choices.set(option, 'setting'));
    if (process?.shell === 'option') choices.set('shell', 'setting');
  });
  return choices;
}

function eachEntry<T>(table: Readonly<Record<string, T>> | undefined, visit: (key: string, value: T) => void): void {
  for (const pattern in table) for (const key of expand(pattern)) visit(key, table[pattern]!);
}

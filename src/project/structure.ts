// Which files a project has, and where their imports lead. An edit that changes no import leaves all this as it is.
import { isDeepStrictEqual } from 'node:util';
import { memo } from '../util/memo.js';
import { isToolchainConfig } from './apps.js';
import { AutoImports } from './auto-imports.js';
import { configNotices } from './config-faults.js';
import { MCP_WORD, TEST_WORD, TOOLING_PATH } from './conventions.js';
import { Layout } from './discover.js';
import type { Notice, Settings } from './facts.js';
import { ignoreRules } from './git.js';
import { Packages } from './packages.js';
import { folderOf, nameOf, pathBelow, resolvePath, withoutExtension } from './paths.js';
import { Resolver } from './resolve.js';
import { searchFor, specifiersIn, wordsIn } from './searches.js';
import { findSettings } from './settings.js';
import { RELATIVE } from './specifiers.js';
import type { FileText } from './text.js';
import type { AutoImport } from './types.js';
import type { View } from './view.js';

const mentionsMcp = searchFor(MCP_WORD);

export class Structure {
  readonly settingsFile: string | undefined;
  readonly settings: Settings;
  readonly files: readonly string[];
  readonly otherFiles: readonly string[];
  readonly #autoImports: AutoImports;
  readonly #autoImportsByFile = new Map<string, ReadonlyMap<string, AutoImport>>();
  readonly packages: Packages;
  readonly #imports = new Map<string, readonly string[]>();
  /** The files that mention MCP, and all that they import. */
  readonly #serverFiles = new Set<string>();
  #configNotices: readonly Notice[] | undefined;

  private constructor(
    private readonly root: string,
    private readonly view: View,
    found: ReturnType<typeof findSettings>,
    readonly layout: Layout,
    readonly resolver: Resolver,
  ) {
    this.settingsFile = found.file;
    this.settings = found.settings;
    this.#autoImports = new AutoImports(view, resolver);
    this.#adoptImports();
    this.files = layout.filesOfKind('source').sort();
    this.otherFiles = [...layout.filesOfKind('test'), ...layout.ignoredCode].sort();
    this.packages = new Packages(view, resolver, this.files);
  }

  /** Reads the settings and finds the files. Throws a `SettingsError` where the settings are invalid. */
  static find(root: string, include: readonly string[], view: View): Structure {
    const found = findSettings(view, root);
    const ignored = found.file ? ignoreRules(folderOf(found.file), found.settings.ignore) : undefined;
    const layout = Layout.discover(view, root, include, ignored);
    return new Structure(root, view, found, layout, new Resolver(view, root, layout));
  }

  /** Whether it is also the structure of a later view, in which only these paths differ from the view before. */
  holdsIn(view: View, changed: readonly string[]): boolean {
    const factsOf = (file: string, content: FileText | undefined): unknown =>
      content && [specifiersIn(content), mentionsMcp(content), this.#autoImportedBy(file, content)];
    const isSame = (file: string): boolean =>
      isDeepStrictEqual(factsOf(file, this.view.content(file)), factsOf(file, view.content(file)));
    return changed.every((path) => this.isPlainSource(path) && view.isFile(path) && isSame(path));
  }

  /** Whether it is a source file whose text has no say in where the imports of other files lead. */
  isPlainSource(path: string): boolean {
    return this.layout.kinds.get(path) === 'source' && !isToolchainConfig(path) && !this.#autoImports.sources.has(path);
  }

  importsOf(file: string): readonly string[] {
    return memo(this.#imports, file, () => {
      const content = this.view.content(file);
      const named = specifiersIn(content).flatMap((specifier) => this.resolver.resolve(specifier, file) ?? []);
      return [...named, ...this.#autoImportedBy(file, content)];
    });
  }

  autoImportsIn(file: string): ReadonlyMap<string, AutoImport> {
    return memo(this.#autoImportsByFile, file, () => this.#autoImports.in(folderOf(file)));
  }

  autoImportedBy(file: string): string[] {
    return this.#autoImportedBy(file, this.view.content(file));
  }

  configNotices(): readonly Notice[] {
    return (this.#configNotices ??= configNotices(this.view, this.resolver, this.#serverFiles));
  }

  #autoImportedBy(file: string, content: FileText | undefined): string[] {
    // Reading a framework's configuration loads the compiler.
    if (this.#serverFiles.size === 0) return [];
    const names = this.autoImportsIn(file);
    const words = names.size > 0 ? [...wordsIn(content)] : [];
    return [...new Set(words.flatMap((word) => names.get(word)?.file ?? []))].filter((source) => source !== file);
  }

  /** A module that the server imports is part of it, whatever its name or git's patterns suggest. */
  #adoptImports(): void {
    const { layout, view, resolver } = this;
    const server = this.#serverFiles;
    const sources = layout.filesOfKind('source');
    for (const file of sources) if (mentionsMcp(view.content(file))) server.add(file);
    const adopts = (importer: string, file: string): boolean =>
      (layout.kinds.get(file) !== 'test' || !TOOLING_PATH.test(pathBelow(this.root, importer))) && layout.adopt(file);

    // The server itself may lie in what was left out. Only a specifier that spells such a name is worth resolving.
    const ignoredNames = new Set(Array.from(layout.gitIgnored, (path) => withoutExtension(nameOf(path))));
    const mayLeadOut = (specifier: string): boolean =>
      TEST_WORD.test(specifier) ||
      (ignoredNames.size > 0 &&
        withoutExtension(specifier)
          .split('/')
          .some((name) => ignoredNames.has(name)));
    const adopted = new Set<string>();
    for (const importer of sources) {
      for (const specifier of specifiersIn(view.content(importer))) {
        if (!adopted.has(importer) && !mayLeadOut(specifier)) continue;
        // Aliases take the compiler to read, which a project with no MCP code is spared.
        const file =
          server.size > 0
            ? resolver.resolve(specifier, importer)
            : RELATIVE.test(specifier) && resolver.probe(resolvePath(folderOf(importer), specifier));
        if (!file || !adopts(importer, file)) continue;
        adopted.add(file);
        sources.push(file);
        if (mentionsMcp(view.content(file))) server.add(file);
      }
    }
    for (const importer of server) {
      for (const file of this.importsOf(importer)) {
        if (layout.kinds.get(file) === 'source' || adopts(importer, file)) server.add(file);
      }
    }
  }
}

import { memo } from '../util/memo.js';
import { TOOLING_PATH } from './conventions.js';
import { ignoreRules, Layout, type FileKind } from './discover.js';
import type { Notice, Package, Settings } from './facts.js';
import { manifestName } from './manifests.js';
import { commandsOf, dependenciesOf, exportsOf, readPackageJson, targetsOf } from './package-json.js';
import { bundlesSdk, isMinified, skipped, type Parsed } from './parse.js';
import {
  ancestors,
  CODE_FILE,
  folderOf,
  isWithin,
  normalizePath,
  pathBelow,
  resolvePath,
  withoutExtension,
} from './paths.js';
import { Resolver } from './resolve.js';
import { findSettings } from './settings.js';
import { largestFileAt } from './shipped.js';
import type { Content, FileText } from './text.js';
import type { Trees } from './trees.js';
import type { Compilation, Project, Reparse } from './types.js';
import type { TS } from './typescript.js';
import { stringsOf, type View } from './view.js';

const IMPORT =
  /\b(?:from|import|require|importActual|requireActual)[\s(]*(?:(?:\/\*(?:[^*]|\*(?!\/)){0,200}\*\/|\/\/.{0,200}\n)[\s(]*){0,4}['"`]([^'"`\n]+)['"`]/g;
const TEST_WORD = /test|spec|e2e|mock|eval|fixture|bench|stories/i;

/** What is known of a text. It outlives a snapshot, and goes when the text does. */
interface TextFacts {
  /** Why it counts as build output, if it does. */
  built?: string | false;
  specifiers?: string[];
  /** By pattern. */
  matches?: Map<string, boolean>;
}
const textFacts = new WeakMap<Content, TextFacts>();

function factsOf(content: Content): TextFacts {
  let facts = textFacts.get(content);
  if (!facts) textFacts.set(content, (facts = {}));
  return facts;
}

function specifiersIn(view: View, file: string): readonly string[] {
  const content = view.read(file);
  if (!content || !('text' in content)) return [];
  return (factsOf(content).specifiers ??= Array.from(content.text.matchAll(IMPORT), (match) => match[1]!));
}

const filesOfKind = ({ kinds }: Layout, wanted: FileKind): string[] =>
  [...kinds].flatMap(([file, kind]) => (kind === wanted ? file : []));

/** A module that the server imports is part of it, whatever its name suggests. */
function adoptImportedTests(view: View, root: string, layout: Layout, resolver: Resolver): void {
  const { kinds } = layout;
  const importers = filesOfKind(layout, 'source').filter((file) => !TOOLING_PATH.test(pathBelow(root, file)));
  const adopted = new Set<string>();
  for (const importer of importers) {
    for (const specifier of specifiersIn(view, importer)) {
      if (!adopted.has(importer) && !TEST_WORD.test(specifier)) continue;
      const file = resolver.resolve(specifier, importer);
      if (!file || kinds.get(file) !== 'test') continue;
      kinds.set(file, 'source');
      adopted.add(file);
      importers.push(file);
    }
  }
}

/** A `Project`, with what front ends need besides. */
export class Snapshot implements Project {
  readonly settingsFile: string | undefined;
  readonly settings: Settings;
  readonly files: readonly string[];
  readonly otherFiles: readonly string[];
  readonly #layout: Layout;
  readonly #resolver: Resolver;
  readonly #parsed = new Map<string, Parsed>();
  readonly #imports = new Map<string, string[]>();
  readonly #packages = new Map<string, Package>();
  readonly #manifestNames = new Map<string, string | undefined>();
  readonly #sizes = new Map<string, number | undefined>();
  readonly #mentions = new Map<string, boolean>();

  private constructor(
    readonly root: string,
    private readonly view: View,
    private readonly trees: Trees,
    readonly reparses: Reparse[] | undefined,
    found: ReturnType<typeof findSettings>,
    layout: Layout,
    resolver: Resolver,
  ) {
    this.settingsFile = found.file;
    this.settings = found.settings;
    this.#layout = layout;
    this.#resolver = resolver;
    this.files = filesOfKind(layout, 'source').sort();
    this.otherFiles = [...filesOfKind(layout, 'test'), ...layout.ignoredCode].sort();
  }

  /** Reads the settings and finds the files. Throws a `SettingsError` where the settings are invalid. */
  static take(
    root: string,
    include: readonly string[],
    view: View,
    trees: Trees,
    reparses: Reparse[] | undefined,
  ): Snapshot {
    const found = findSettings(view, root);
    const ignored = found.file ? ignoreRules(folderOf(found.file), found.settings.ignore) : undefined;
    const layout = Layout.discover(view, root, include, ignored);
    const resolver = new Resolver(view, root, layout);
    adoptImportedTests(view, root, layout, resolver);
    const snapshot = new Snapshot(root, view, trees, reparses, found, layout, resolver);
    for (const file of snapshot.files) {
      const notice = snapshot.#whyNotParsed(file);
      if (notice) snapshot.#parsed.set(file, { notice });
    }
    return snapshot;
  }

  source(file: string): TS.SourceFile | undefined {
    return memo(this.#parsed, file, () => {
      const notice = this.#whyNotParsed(file);
      if (notice) return { notice };
      return this.trees.of(file, (this.view.read(file) as FileText).text, this.reparses);
    }).tree;
  }

  prepare(files: readonly string[]): void {
    const wanted = files.filter((file) => !this.#parsed.has(file) && !this.#whyNotParsed(file));
    this.trees.prepare(wanted.map((file) => ({ file, text: this.text(file)! })));
  }

  resolve(specifier: string, importer: string): string | undefined {
    return this.#resolver.resolve(specifier, importer);
  }

  importsOf(file: string): readonly string[] {
    return memo(this.#imports, file, () =>
      specifiersIn(this.view, file).flatMap((specifier) => this.resolve(specifier, file) ?? []),
    );
  }

  packageOf(file: string): Package {
    const folder = this.#resolver.packageFolder(folderOf(file));
    return memo(this.#packages, folder, () => {
      const json = readPackageJson(this.view, folder);
      const entries = Object.entries(exportsOf(json)).flatMap(([subpath, targets]) => {
        if (targetsOf(targets).length === 0) return [];
        if (!subpath.includes('*')) return this.#resolver.exported(folder, subpath) ?? [];
        return targetsOf(targets).flatMap((target) => this.#filesBehind(resolvePath(folder, target)));
      });
      const commands = commandsOf(json).flatMap((bin) => this.#resolver.moduleAt(resolvePath(folder, bin)) ?? []);
      return {
        folder,
        name: stringsOf(json.name)[0],
        dependencies: new Map([...dependenciesOf(json)].map(([name, range]) => [name, String(range)])),
        entries: [...new Set(entries)],
        commands: [...new Set(commands)],
      };
    });
  }

  largestFileAt(packageFolder: string, path: string): number | undefined {
    return memo(this.#sizes, `${packageFolder}\0${path}`, () => {
      const folders = new Set(this.files.flatMap((file) => [...ancestors(folderOf(file))]));
      const sizes = [...folders]
        .filter((folder) => isWithin(packageFolder, folder) && this.view.has(folder, path.split('/')[0]!))
        .flatMap((folder) => largestFileAt(this.view, resolvePath(folder, path)) ?? []);
      return sizes.length > 0 ? Math.max(...sizes) : undefined;
    });
  }

  compilationOf(tsconfig: string): Compilation {
    return this.#resolver.tsconfigs.compilationOf(tsconfig);
  }

  manifestNameOf(file: string): string | undefined {
    return memo(this.#manifestNames, file, () => {
      const folder = this.#resolver.packageFolder(folderOf(file));
      const manifests = this.#layout.dataFiles.filter((data) => isWithin(folder, data)).sort();
      return manifestName(this.view, manifests, file);
    });
  }

  notices(): readonly Notice[] {
    // Tests and ignored files are read only to find callers; their faults are not the report's concern.
    const unreported = new Set(this.otherFiles);
    const notices = [...this.#parsed].flatMap(([file, { notice }]) => (notice && !unreported.has(file) ? notice : []));
    return [...this.#layout.notices, ...notices].sort((a, b) => (a.file < b.file ? -1 : 1));
  }

  text(file: string): string | undefined {
    return this.read(file)?.text;
  }

  /** A file's text and the form it is saved in. Undefined if it is missing, unreadable, binary or too large. */
  read(file: string): FileText | undefined {
    const content = this.view.read(file);
    return content && 'text' in content ? content : undefined;
  }

  /** `source` for exactly the paths in `files`; otherwise why the path is left out. */
  kindOf(file: string): FileKind {
    for (const path of ancestors(normalizePath(file))) {
      const kind = this.#layout.kinds.get(path);
      if (kind) return kind;
    }
    return 'other';
  }

  /** Whether the text of any of `files` matches. Nothing is parsed. */
  mentions(pattern: RegExp): boolean {
    const key = String(pattern);
    return memo(this.#mentions, key, () => this.files.some((file) => this.#matches(file, pattern, key)));
  }

  filesMatching(pattern: RegExp): readonly string[] {
    const key = String(pattern);
    return this.files.filter((file) => this.#matches(file, pattern, key));
  }

  #matches(file: string, pattern: RegExp, key: string): boolean {
    const content = this.read(file);
    if (!content) return false;
    return memo(
      (factsOf(content).matches ??= new Map<string, boolean>()),
      key,
      () => content.text.search(pattern) >= 0,
    );
  }

  #whyNotParsed(file: string): Notice | undefined {
    const content = this.view.read(file) ?? { problem: 'it is missing, or a link to a missing file' };
    if ('problem' in content) return skipped(file, content.problem);
    const { text } = content;
    const built = (factsOf(content).built ??= isMinified(file, text)
      ? 'it is minified'
      : bundlesSdk(text) && 'it is a bundle that includes the SDK');
    return built ? skipped(file, `${built}; lint its source instead`) : undefined;
  }

  /** The source files behind a path with one `*`. */
  #filesBehind(pattern: string): string[] {
    if (!CODE_FILE.test(pattern) && !pattern.endsWith('*')) return [];
    return [withoutExtension(pattern), ...this.#resolver.sourcePaths(pattern)].reduce<string[]>((found, stem) => {
      const [prefix = '', suffix = ''] = stem.split('*');
      if (found.length > 0) return found;
      return this.files.filter((file) => file.startsWith(prefix) && withoutExtension(file).endsWith(suffix));
    }, []);
  }
}

import { Disk } from './disk.js';
import type { Settings } from './facts.js';
import { normalizePath } from './paths.js';
import { findSettings } from './settings.js';
import { Snapshot } from './snapshot.js';
import { Structure } from './structure.js';
import { sameContent, unsavedContent, type Content } from './text.js';
import { Trees } from './trees.js';
import type { Reparse } from './types.js';
import { View } from './view.js';

export type { FileKind } from './discover.js';
export { normalizePath } from './paths.js';
export { findRoot } from './root.js';
export { checkRuleNames, SETTINGS_FILE, SettingsError } from './settings.js';
export type { Snapshot } from './snapshot.js';
export type { FileText } from './text.js';

/** Checking this many paths costs too little to ration. */
const ALWAYS_CHECKED_PATHS = 100;
/** While ESLint works through a list of files, checking the disk takes at most one part in this many of the time. */
const CHECK_RATIO = 200;

interface Latest {
  snapshot: Snapshot;
  structure: Structure;
  view: View;
}

/** A project's settings, without reading the rest of it. Throws a `SettingsError` if they are wrong. */
export function readSettings(root: string): Settings {
  return findSettings(new View(new Disk()), normalizePath(root)).settings;
}

/** A project over time. It keeps what it has read and parsed for as long as that is current. */
export class Workspace {
  readonly root: string;
  readonly #include: readonly string[];
  readonly #disk = new Disk();
  readonly #isEdited: boolean;
  readonly #trees = new Trees();
  /** The paths that have changed on disk since the latest snapshot. */
  readonly #changed = new Set<string>();
  #latest: Latest | undefined;
  readonly #lintedSinceCheck = new Set<string>();
  #trustedUntil = 0;

  /**
   * `include`: paths that the user named, which are analysed even if they are build output or git ignores them.
   * `isEdited`: only the latest snapshot is ever used, so that an edit may change the trees of earlier ones.
   */
  constructor(root: string, options: { include?: readonly string[]; isEdited?: boolean } = {}) {
    this.#isEdited = options.isEdited === true;
    this.root = normalizePath(root);
    this.#include = (options.include ?? []).map((path) => normalizePath(path));
  }

  /**
   * The project as it is now, with `overlay` in place of the saved text. The same object as last time if nothing has
   * changed. Throws a `SettingsError` if the settings file is wrong.
   */
  snapshot(overlay: ReadonlyMap<string, string> = new Map()): Snapshot {
    if (!this.#continuesRun(overlay)) this.#checkDisk();
    for (const file of overlay.keys()) this.#lintedSinceCheck.add(file);

    const unsaved = new Map<string, Content>();
    for (const [path, text] of overlay) {
      const file = normalizePath(path);
      const saved = this.#disk.files.get(file);
      const content = unsavedContent(text, saved);
      if (!sameContent(content, saved)) unsaved.set(file, content);
    }
    const latest = this.#latest;
    const before = latest?.view.unsaved ?? new Map<string, Content>();
    const edited = [...before.keys(), ...unsaved.keys()].filter(
      (file) => !sameContent(before.get(file), unsaved.get(file)),
    );
    const changed = [...this.#changed, ...edited];
    if (latest && changed.length === 0) return latest.snapshot;

    this.#latest = undefined;
    this.#changed.clear();
    const view = new View(this.#disk, this.root, unsaved);
    const structure = latest?.structure.holdsIn(view, changed) ? latest.structure : this.#findStructure(view);
    const snapshot = Snapshot.take(this.root, structure, view, this.#trees, this.#reparsesAfter(latest, changed));
    this.#latest = { view, structure, snapshot };
    return snapshot;
  }

  #findStructure(view: View): Structure {
    this.#disk.forgetMissing();
    this.#trees.keepOnly((file) => view.isFile(file));
    return Structure.find(this.root, this.#include, view);
  }

  #reparsesAfter(latest: Latest | undefined, changed: readonly string[]): Reparse[] | undefined {
    if (!this.#isEdited) return undefined;
    return latest && changed.every((path) => latest.structure.isPlainSource(path)) ? latest.snapshot.reparses : [];
  }

  /** A run lints each file once, in quick succession. An editor or a fix comes back to the same file. */
  #continuesRun(overlay: ReadonlyMap<string, string>): boolean {
    if (this.#disk.size <= ALWAYS_CHECKED_PATHS || performance.now() > this.#trustedUntil) return false;
    return [...overlay.keys()].some((file) => !this.#lintedSinceCheck.has(file));
  }

  #checkDisk(): void {
    const start = performance.now();
    for (const path of this.#disk.refresh()) this.#changed.add(path);
    const end = performance.now();
    this.#trustedUntil = end + Math.min((end - start) * CHECK_RATIO, 1000);
    this.#lintedSinceCheck.clear();
  }
}

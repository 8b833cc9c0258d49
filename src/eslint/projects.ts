import path from 'node:path';
import { mayServeMcp } from '../handlers/sources.js';
import { rootOf } from '../linter/root.js';
import { Disk } from '../project/disk.js';
import { CODE_FILE, folderOf, normalizePath } from '../project/paths.js';
import { View } from '../project/view.js';
import { Workspace, type Snapshot } from '../project/workspace.js';
import { memo } from '../util/memo.js';

/** An editor may live for weeks, so it keeps only the projects that it used last. */
const KEPT_WORKSPACES = 16;
/** Long enough to serve a run over a folder, and too short for a person to add a package.json meanwhile. */
const ROOT_TRUSTED_MS = 200;

const workspaces = new Map<string, Workspace>();
let lately: { view: View; roots: Map<string, string>; file: string; until: number } | undefined;

export function workspaceAt(root: string): Workspace {
  const workspace = workspaces.get(root) ?? new Workspace(root, { isEdited: true });
  workspaces.delete(root);
  workspaces.set(root, workspace);
  for (const old of [...workspaces.keys()].slice(0, -KEPT_WORKSPACES)) workspaces.delete(old);
  return workspace;
}

function rootOfFile(file: string, cwd: string): string {
  const now = performance.now();
  if (!lately || lately.file === file || now >= lately.until)
    lately = { view: new View(new Disk()), roots: new Map(), file, until: now + ROOT_TRUSTED_MS };
  lately.file = file;
  const { view, roots } = lately;
  return memo(roots, folderOf(file), () => rootOf(file, cwd, view));
}

/** What ESLint says of the text that it is linting. */
export interface LintedText {
  cwd: string;
  filename: string;
  physicalFilename: string;
  text: string;
}

/** The file that a text stands for in its project. Undefined where no handler could reach it. */
export function fileOf({ cwd, filename, physicalFilename, text }: LintedText): string | undefined {
  const isNameless = /^<\w+>$/.test(filename);
  if (!isNameless && !CODE_FILE.test(filename)) return undefined;
  const isBlock = filename !== physicalFilename && filename.startsWith(physicalFilename + path.sep);
  // Nothing can import such a text, so only its own handlers can reach it.
  if ((isNameless || isBlock) && text.search(mayServeMcp) < 0) return undefined;
  if (isNameless) return normalizePath(path.join(cwd, `${filename}.ts`));
  // A processor names a block as though its file were a folder; its imports count from the file.
  const name = isBlock ? `${physicalFilename}#${path.basename(filename)}` : filename;
  return normalizePath(path.resolve(cwd, name));
}

/**
 * The project with this text in it. Other files are as they are saved: ESLint never says that a buffer was discarded,
 * so text that it gave earlier cannot be trusted.
 */
export function snapshotWith(file: string, { cwd, text }: LintedText): Snapshot {
  return workspaceAt(rootOfFile(file, cwd)).snapshot(new Map([[file, text]]));
}

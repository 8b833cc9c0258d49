import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { childOf, isWithin, normalizePath } from '../project/paths.js';
import type { View } from '../project/view.js';
import { SETTINGS_FILE, findRoot } from '../project/workspace.js';

const MANIFESTS = ['package.json', 'deno.json', 'deno.jsonc', SETTINGS_FILE, '.git'];

/** The project around a path. Loose files below the folder that a linter runs in make one project together. */
export function rootOf(path: string, cwd: string, view?: View): string {
  const [root, here] = [findRoot(path, view), normalizePath(cwd)];
  const isLoose = isWithin(here, root) && !MANIFESTS.some((name) => existsSync(childOf(root, name)));
  return isLoose && !isWithin(here, normalizePath(homedir())) ? here : root;
}

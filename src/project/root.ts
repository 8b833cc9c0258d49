import { createRequire } from 'node:module';
import type Picomatch from 'picomatch';
import { BUILD_FOLDER } from './conventions.js';
import { Disk } from './disk.js';
import { denoConfigIn } from './package-json.js';
import { childOf, folderOf, nameOf, normalizePath, pathBelow } from './paths.js';
import { SETTINGS_FILE } from './settings.js';
import { fieldsOf, stringsOf, View } from './view.js';

const require = createRequire(import.meta.url);

/** What marks the top of a project that has no package.json. */
const OTHER_MARKERS = [
  'deno.json',
  'deno.jsonc',
  'tsconfig.json',
  'jsconfig.json',
  'eslint.config.js',
  'eslint.config.mjs',
  'eslint.config.cjs',
  '.git',
];

/**
 * The project around a file or folder: the nearest folder with a `package.json` or settings, or the monorepo that has
 * that package as a member. With neither, it is the nearest folder with another sign of a project, or the folder itself.
 */
export function findRoot(path: string, view = new View(new Disk())): string {
  const absolute = normalizePath(path);
  const start = view.entry(absolute)?.isFolder ? absolute : folderOf(absolute);
  const folders = [...view.upToRepository(start)];
  const nearest =
    folders.find((folder) => isPackage(view, folder) || view.has(folder, SETTINGS_FILE)) ??
    folders.find((folder) => OTHER_MARKERS.some((name) => view.has(folder, name))) ??
    folders.find((folder) => view.has(folder, 'pyproject.toml'));
  if (nearest === undefined) return start;
  return folders
    .slice(folders.indexOf(nearest) + 1)
    .reduce((root, folder) => (membersOf(view, folder)?.(root) ? folder : root), nearest);
}

/** Whether a folder has its own name and dependencies. With only a deno.json it is still part of the project around it. */
export const startsPackage = (view: View, folder: string): boolean =>
  isPackage(view, folder) || denoConfigIn(view, folder) !== undefined;

function isPackage(view: View, folder: string): boolean {
  if (!view.has(folder, 'package.json')) return false;
  // Builds leave a nameless package.json in their output to set its module type.
  const inOutput = BUILD_FOLDER.test(nameOf(folder)) || /^(?:esm|cjs|commonjs)$/.test(nameOf(folder));
  return !inOutput || 'name' in fieldsOf(view.data(childOf(folder, 'package.json')));
}

/** A test of whether a folder below `root` is one of its npm, yarn, pnpm, Lerna or Deno workspaces, if it has any. */
export function membersOf(view: View, root: string): ((folder: string) => boolean) | undefined {
  const field = (file: string, key: string): unknown => fieldsOf(view.data(childOf(root, file)))[key];
  const workspaces = field('package.json', 'workspaces');
  const deno = field('deno.json', 'workspace') ?? field('deno.jsonc', 'workspace');
  const globs = [
    workspaces,
    fieldsOf(workspaces).packages,
    field('pnpm-workspace.yaml', 'packages'),
    field('lerna.json', 'packages'),
    deno,
    fieldsOf(deno).members,
  ]
    .flatMap(stringsOf)
    .map((glob) => glob.replace(/^(!?)\.\//, '$1').replace(/\/$/, ''))
    .filter((glob) => glob !== '' && glob !== '!');
  if (globs.length === 0) return undefined;
  const matches = (require('picomatch') as typeof Picomatch)(
    globs.filter((glob) => !glob.startsWith('!')),
    { dot: true, ignore: globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)) },
  );
  return (folder) => !pathBelow(root, folder).includes('node_modules/') && matches(pathBelow(root, folder));
}

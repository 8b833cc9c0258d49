import { createRequire } from 'node:module';
import type Picomatch from 'picomatch';
import { BUILD_FOLDER } from './conventions.js';
import { Disk } from './disk.js';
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
  let root: string | undefined;
  for (const folder of folders) {
    const isRoot = root ? membersOf(view, folder)(root) : isPackage(view, folder) || view.has(folder, SETTINGS_FILE);
    if (isRoot) root = folder;
  }
  return root ?? folders.find((folder) => OTHER_MARKERS.some((name) => view.has(folder, name))) ?? start;
}

export function isPackage(view: View, folder: string): boolean {
  if (!view.has(folder, 'package.json')) return false;
  // Builds leave a nameless package.json in their output to set its module type.
  const inOutput = BUILD_FOLDER.test(nameOf(folder)) || /^(?:esm|cjs|commonjs)$/.test(nameOf(folder));
  return !inOutput || 'name' in fieldsOf(view.data(childOf(folder, 'package.json')));
}

/** A test of whether a folder below `root` is one of its npm, yarn, pnpm or Lerna workspaces. */
export function membersOf(view: View, root: string): (folder: string) => boolean {
  const field = (file: string, key: string): unknown => fieldsOf(view.data(childOf(root, file)))[key];
  const workspaces = field('package.json', 'workspaces');
  const globs = [
    workspaces,
    fieldsOf(workspaces).packages,
    field('pnpm-workspace.yaml', 'packages'),
    field('lerna.json', 'packages'),
  ]
    .flatMap(stringsOf)
    .map((glob) => glob.replace(/^(!?)\.\//, '$1').replace(/\/$/, ''))
    .filter((glob) => glob !== '' && glob !== '!');
  if (globs.length === 0) return () => false;
  const matches = (require('picomatch') as typeof Picomatch)(
    globs.filter((glob) => !glob.startsWith('!')),
    { dot: true, ignore: globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)) },
  );
  return (folder) => !pathBelow(root, folder).includes('node_modules/') && matches(pathBelow(root, folder));
}

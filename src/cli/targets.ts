import { statSync } from 'node:fs';
import type { Analysis } from '../linter/analysis.js';
import { rootOf } from '../linter/root.js';
import { isWithin, normalizePath } from '../project/paths.js';
import { Workspace, type FileKind } from '../project/workspace.js';
import { reasonOf, UserError } from './errors.js';
import { compare, groupBy } from './lists.js';
import { shown } from './paths.js';

/** A project, and the paths in it where findings are reported. */
export interface Target {
  workspace: Workspace;
  paths: readonly string[];
  /** Every path is a file, as when a commit hook lists what changed. */
  onlyFiles: boolean;
  covers: (file: string) => boolean;
}

function isFolder(given: string): boolean {
  try {
    return statSync(given).isDirectory();
  } catch (error) {
    const remedy = /[*?{]/.test(given)
      ? 'Name files or folders, or leave the pattern unquoted for the shell to expand.'
      : 'Check the path, or give none to lint the project in this folder.';
    throw new UserError(`Cannot lint "${given}": ${reasonOf(error)}`, remedy);
  }
}

export function targetsOf(given: readonly string[]): Target[] {
  const named = (given.length === 0 ? ['.'] : given).map((path) => ({
    isFolder: isFolder(path),
    path: normalizePath(path),
  }));
  const outermost = named.filter(
    ({ path }) => !named.some((other) => other.isFolder && other.path !== path && isWithin(other.path, path)),
  );
  const byRoot = [...groupBy(outermost, ({ path }) => rootOf(path, process.cwd()))].sort(([a], [b]) => compare(a, b));
  return byRoot.map(([root, group]) => {
    const covers = (file: string): boolean => group.some(({ path }) => isWithin(path, file));
    const paths = [...new Set(named.map(({ path }) => path).filter(covers))].sort();
    const onlyFiles = group.every((path) => !path.isFolder);
    return { workspace: new Workspace(root, { include: paths }), paths, onlyFiles, covers };
  });
}

const LEFT_OUT: Readonly<Record<FileKind, string>> = {
  test: 'it is test code',
  ignored: 'it is ignored',
  build: 'it is build output',
  source: 'it holds no code to lint',
  other: 'it holds no code to lint',
};

/** A sentence for each named path that nothing is reported on. */
export function pathsLeftOut({ paths }: Target, { project, files }: Analysis): string[] {
  return paths
    .filter((path) => !files.some((file) => isWithin(path, file)))
    .map((path) => `Left out ${shown(path)}: ${LEFT_OUT[project.kindOf(path)]}.`);
}

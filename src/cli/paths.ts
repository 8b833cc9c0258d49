import { existsSync, lstatSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { Place } from '../analysis/types.js';
import { printable } from '../linter/text.js';
import { ancestors, isWithin, normalizePath } from '../project/paths.js';

export const relative = (folder: string, file: string): string => path.relative(folder, file).replaceAll(path.sep, '/');

/** A path for people to read. */
export const shown = (file: string): string => printable(relative(process.cwd(), file) || '.');

export const lineOf = (node: Place): number =>
  node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;

export const fileOf = (node: Place): string => node.getSourceFile().fileName;

export const placeOf = (node: Place): string => `${shown(fileOf(node))}:${lineOf(node)}`;

/** The nearest folder, from `start` upwards, that holds any of these names. */
export function folderWith(names: readonly string[], start: string): string | undefined {
  return [...ancestors(start)].find((folder) => names.some((name) => existsSync(path.join(folder, name))));
}

/** The folder that code hosts count paths from. */
export function repositoryOf(root: string): string {
  return folderWith(['.git'], root) ?? (isWithin(normalizePath('.'), root) ? process.cwd() : root);
}

export const isPresent = (file: string): boolean => lstatSync(file, { throwIfNoEntry: false }) !== undefined;

/** Where a write to this path would land, whether or not it exists yet. Throws for a link to nothing. */
export function realPathOf(file: string): string {
  return isPresent(file) ? realpathSync(file) : path.join(realPathOf(path.dirname(file)), path.basename(file));
}

export const landsWithin = (folder: string, file: string): boolean =>
  isWithin(normalizePath(realpathSync(folder)), normalizePath(realPathOf(file)));

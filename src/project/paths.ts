import path from 'node:path';

export const CODE_FILE = /\.[cm]?[jt]sx?$/;
export const TYPESCRIPT_FILE = /\.[cm]?tsx?$/;
export const DECLARATION_FILE = /\.d\.(?:[cm]|\w+\.)?ts$/;

/** The form that every path in a project has: absolute, with forward slashes and an upper-case drive letter. */
export function normalizePath(file: string, platform: path.PlatformPath = path): string {
  const absolute = platform.resolve(file);
  if (platform.sep === '/') return absolute;
  return absolute.replaceAll('\\', '/').replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}

/** A path as written in a configuration file or an import, seen from `folder`. */
export function resolvePath(folder: string, written: string): string {
  return normalizePath(path.resolve(folder, written.replaceAll('\\', '/')));
}

export function childOf(folder: string, name: string): string {
  return folder.endsWith('/') ? folder + name : `${folder}/${name}`;
}

export function folderOf(file: string): string {
  return path.dirname(file);
}

export function nameOf(file: string): string {
  return file.slice(file.lastIndexOf('/') + 1);
}

/** The folder itself, then each folder above it. */
export function* ancestors(folder: string): Generator<string> {
  for (let previous; folder !== previous; previous = folder, folder = folderOf(folder)) yield folder;
}

export function isWithin(folder: string, file: string): boolean {
  return file === folder || file.startsWith(childOf(folder, ''));
}

/** The part of `file` below `folder`, which must contain it. */
export function pathBelow(folder: string, file: string): string {
  return file.slice(childOf(folder, '').length);
}

export function withoutExtension(file: string): string {
  return file.replace(/(?:\.d)?\.[cm]?[jt]sx?$/, '');
}

export const isPython = (file: string): boolean => file.endsWith('.py');

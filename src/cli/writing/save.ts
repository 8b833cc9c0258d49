// Writes a report or a baseline to the path that the user gave.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin, normalizePath } from '../../project/paths.js';
import { UserError, reasonOf } from '../errors.js';
import { landsWithin, repositoryOf, shown } from '../paths.js';
import { canKeepOwner, replaceFiles } from './replace.js';

/** The paths of a process's open files. A rename would leave whoever holds them open with the old file. */
const DESCRIPTOR_PATH = /^\/(?:dev|proc\/[^/]+)\/fd\//;

function standardStreamAt({ dev, ino }: fs.BigIntStats): NodeJS.WriteStream | undefined {
  return [process.stdout, process.stderr].find(({ fd }) => {
    const open = fs.fstatSync(fd, { bigint: true });
    return ino !== 0n && open.dev === dev && open.ino === ino;
  });
}

/** Where a path that does not exist yet would be created: it may be a link to nothing. */
function endOfLinks(file: string): string {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  return endOfLinks(path.resolve(fs.realpathSync(path.dirname(file)), fs.readlinkSync(file)));
}

async function write(file: string, text: string, roots: readonly string[]): Promise<void> {
  const stats = fs.statSync(file, { bigint: true, throwIfNoEntry: false });
  const stream = stats && standardStreamAt(stats);
  if (stream) return void stream.write(text);
  // A pipe or a device has no content to keep.
  if (stats && (!stats.isFile() || DESCRIPTOR_PATH.test(file))) return fs.writeFileSync(file, text);

  const target = stats ? fs.realpathSync(file) : endOfLinks(file);
  if (stats) fs.accessSync(target, fs.constants.W_OK);
  if (!canKeepOwner(target)) throw new Error('its owner or group could not be kept');
  await replaceFiles([{ file: target, text, root: roots.find((root) => landsWithin(root, target)) }]);
}

/** A path may point anywhere, but a link that came with the repository may not lead a write out of it. */
export async function save(file: string, text: string, roots: readonly string[], remedy: string): Promise<void> {
  const repositories = roots.map((root) => normalizePath(repositoryOf(root)));
  try {
    if (repositories.some((folder) => isWithin(folder, normalizePath(file)) && !landsWithin(folder, file))) {
      throw new Error('a symbolic link leads it out of the project');
    }
    await write(file, text, roots);
  } catch (error) {
    throw new UserError(`Cannot write ${shown(file)}: ${reasonOf(error)}`, remedy);
  }
}

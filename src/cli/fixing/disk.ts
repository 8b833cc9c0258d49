import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { UserError, reasonOf } from '../errors.js';
import { isPresent, landsWithin, realPathOf, shown } from '../paths.js';
import { canKeepOwner, replaceFiles, WriteError } from '../writing/replace.js';

/** Texts have no BOM. `before` is undefined for a new file. */
export interface Change {
  root: string;
  file: string;
  before: string | undefined;
  after: string;
}

const BOM = '\uFEFF';

export function bomOf(file: string): string {
  return isPresent(file) && fs.readFileSync(file, 'utf8').startsWith(BOM) ? BOM : '';
}

/** Why a fix may not write this file, in a few words. */
export function refusalOf({ root, file, before }: Omit<Change, 'after'>): string | undefined {
  try {
    const real = realPathOf(file);
    if (!landsWithin(root, file)) return `${shown(file)} lies outside the project`;
    if (!isPresent(real)) return before === undefined ? undefined : `${shown(file)} was deleted after it was read`;
    if (before === undefined) return `${shown(file)} already exists`;
    const bytes = fs.readFileSync(real);
    if (!isUtf8(bytes)) return `${shown(file)} is not valid UTF-8`;
    if (new TextDecoder().decode(bytes) !== before) return `${shown(file)} changed after it was read`;
    if ((fs.statSync(real).mode & 0o222) === 0) return `${shown(file)} is read-only`;
    fs.accessSync(real, fs.constants.W_OK);
    fs.accessSync(path.dirname(real), fs.constants.W_OK);
    return canKeepOwner(real) ? undefined : `the owner or group of ${shown(file)} could not be kept`;
  } catch (error) {
    return `${shown(file)} cannot be written (${reasonOf(error)})`;
  }
}

function checkUnchanged(changes: readonly Change[]): void {
  const refusal = changes.map(refusalOf).find((reason) => reason !== undefined);
  if (refusal) throw new UserError(`No file was fixed, because ${refusal}`, 'Run it again.');
}

/** Makes every change or none. */
export async function writeChanges(changes: readonly Change[]): Promise<void> {
  checkUnchanged(changes);
  // New files come first, so that even a power cut leaves no import of a file that is missing.
  const writes = changes
    .toSorted((a, b) => Number(a.before !== undefined) - Number(b.before !== undefined))
    .map(({ root, file, after }) => ({ root, file, text: bomOf(file) + after }));
  try {
    await replaceFiles(writes, () => checkUnchanged(changes));
  } catch (error) {
    if (!(error instanceof WriteError)) throw error;
    const cause = `No file was fixed, because ${shown(error.file)} cannot be written: ${error.message}`;
    throw new UserError(cause, 'Mend that and run it again, or read the fixes with --diff.');
  }
}

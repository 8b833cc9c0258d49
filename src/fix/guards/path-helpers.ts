// The code that the path fix writes into a project. It only compares strings, so it neither waits nor blocks.
import type { Helper } from '../kit/helper.js';

const keepInside: Helper = {
  name: 'keepInside',
  imports: { path: ['isAbsolute', 'relative', 'sep'] },
  code: `
/**
 * Gives back a path, unless it leads out of the folder. It does not look at symbolic links.
 * @mcp-lint keepInside
 */
function keepInside(folder: string, file: string): string {
  const steps = relative(folder, file);
  if (steps.split(sep)[0] === '..' || isAbsolute(steps)) throw new Error('The path leads out of the allowed folder.');
  return file;
}`,
};

export const joinInside: Helper = {
  name: 'joinInside',
  imports: { path: ['join'] },
  needs: [keepInside],
  code: `
function joinInside(folder: string, ...names: string[]): string {
  return keepInside(folder, join(folder, ...names));
}`,
};

export const resolveInside: Helper = {
  name: 'resolveInside',
  imports: { path: ['resolve'] },
  needs: [keepInside],
  code: `
function resolveInside(folder: string, ...names: string[]): string {
  return keepInside(folder, resolve(folder, ...names));
}`,
};

export const appendInside: Helper = {
  name: 'appendInside',
  imports: { path: ['dirname'] },
  needs: [keepInside],
  code: `
/** Appends to the start of a path, within the folder that the start names up to its last slash. */
function appendInside(start: string, rest: unknown): string {
  return keepInside(dirname(\`\${start}name\`), start + String(rest));
}`,
};

import path from 'node:path';
import type { Project } from '../../project/types.js';
import type { TS } from '../../project/typescript.js';

/** `src/store.ts`: a path from the project's root. */
export const fileIn = ({ root }: Project, file: string): string => path.posix.relative(root, file);

/** `src/store.ts:12`. */
export function placeIn(project: Project, node: TS.Node): string {
  const source = node.getSourceFile();
  return `${fileIn(project, source.fileName)}:${source.getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
}

import { cpSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unpack } from '../corpus.js';
import { generatePython } from './generate-python.js';
import { generate, type Shape } from './generate.js';

/** A project to measure on. */
export interface Subject {
  /** The folder to lint. */
  folder: string;
  hasFindings: boolean;
  /** Where a warm run edits: after this text, which opens a function that tools reach. */
  edit: { file: string; after: string };
  write(root: string): void;
}

/** About as many lines as desktop-commander has. */
const GROUPS = 75;

/** These give 20,000 lines in each language. */
const GROUPS_FOR_PYTHON_ROW = { typescript: 57, python: 62 };

function writeAll(root: string, files: ReadonlyMap<string, string>): void {
  for (const [file, text] of files) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }
}

function generated(shape: Partial<Shape>): Subject {
  return {
    folder: 'src',
    hasFindings: shape.mcp !== false,
    edit: { file: 'src/group0/service.ts', after: 'find0(query: string, limit: number): Promise<string> {' },
    write: (root) => writeAll(root, generate({ groups: GROUPS, toolsPerGroup: 4, mcp: true, ...shape })),
  };
}

export const codeIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.(?:[jt]s|py)$/.test(file))
    .map((file) => join(folder, file));

export const subjects = {
  'desktop-commander': {
    folder: 'dist',
    hasFindings: true,
    edit: { file: 'dist/tools/filesystem.js', after: 'function readFileFromUrl(url) {' },
    write(root) {
      cpSync(unpack('desktop-commander'), root, { recursive: true });
      // We skip declarations and minified bundles, so parsing them would only slow the baseline.
      for (const file of codeIn(join(root, 'dist'))) if (/(?:\.d\.ts|-runtime\.js)$/.test(file)) rmSync(file);
    },
  },
  generated: generated({}),
  'no-mcp': generated({ mcp: false }),
  'large-repository': {
    ...generated({}),
    write(root) {
      generated({}).write(root);
      for (const name of ['a', 'b', 'c']) generated({ groups: GROUPS * 3, mcp: false }).write(join(root, 'src', name));
    },
  },
  python: { ...generated({}), write: (root) => writeAll(root, generatePython(GROUPS_FOR_PYTHON_ROW.python)) },
  'as-much-typescript': generated({ groups: GROUPS_FOR_PYTHON_ROW.typescript }),
  'ten-times-code': generated({ groups: GROUPS * 10 }),
  'ten-times-tools': generated({ toolsPerGroup: 40 }),
} satisfies Record<string, Subject>;

export type SubjectName = keyof typeof subjects;

export function sizeOf(folder: string): { files: number; lines: number } {
  const lines = codeIn(folder).map((file) => readFileSync(file, 'utf8').split('\n').length);
  return { files: lines.length, lines: lines.reduce((sum, count) => sum + count, 0) };
}

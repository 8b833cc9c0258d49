import { readFileSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../support/command.js';

const read = (file: string) => readFileSync(join(REPOSITORY, file), 'utf8');

const files = ['src', 'rules']
  .flatMap((top) => readdirSync(join(REPOSITORY, top), { recursive: true }).map((name) => `${top}/${name}`))
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => file.endsWith('.ts'));
const imports = files.flatMap((file) =>
  ts
    .preProcessFile(read(file))
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => [file, posix.join(posix.dirname(file), fileName)] as const),
);

test('imports run down the layers that the architecture page lists', () => {
  const layers = read('docs/architecture.md').match(/(?<=^\| `)(?:src\/\w+|rules)\/(?=`)/gm)!;
  const depthOf = (file: string) => layers.findIndex((layer) => file.startsWith(layer));
  expect(files.filter((file) => depthOf(file) < 0)).toEqual([]);
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter(([file, target]) => depthOf(target) < depthOf(file))).toEqual([]);
});

test('the core imports no parser, and only its types name a syntax node', () => {
  const parsing = imports.filter(
    ([file, target]) => file.startsWith('src/analysis/') && /^src\/(?:syntax\/|project\/(?!memo))/.test(target),
  );
  expect(parsing).toEqual([['src/analysis/types.ts', 'src/project/typescript.js']]);
  expect(read('src/analysis/types.ts')).toContain('import type { TS }');
});

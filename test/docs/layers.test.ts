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

test('the core, the queries and the rules import no parser, not even for its types', () => {
  const reached = new Set(files.filter((file) => /^(?:src\/(?:analysis|queries)|rules)\//.test(file)));
  for (const file of reached)
    for (const [importer, target] of imports) if (importer === file) reached.add(target.replace(/\.js$/, '.ts'));
  const packages = [...reached].flatMap((file) =>
    ts.preProcessFile(read(file)).importedFiles.flatMap(({ fileName }) => (fileName.startsWith('.') ? [] : fileName)),
  );
  expect([...reached].filter((file) => /^src\/(?:javascript|syntax|handlers|python)\//.test(file))).toEqual([]);
  // regexpp reads the patterns that guards test with, in any language.
  expect(new Set(packages)).toEqual(new Set(['@eslint-community/regexpp']));
});

test('revision has one way in', () => {
  const isInside = (file: string) => file.startsWith('src/handlers/revision/');
  const entries = imports.filter(([file, target]) => isInside(target) && !isInside(file));
  expect(entries).toEqual([['src/handlers/model.ts', 'src/handlers/revision/index.js']]);
});

test('Python has one way in, which is loaded on demand', () => {
  const isInside = (file: string) => /^src\/(?:catalog\/)?python\//.test(file);
  const entries = imports.filter(([file, target]) => isInside(target) && !isInside(file));
  expect(entries).toEqual([['src/cli/lint.ts', 'src/python/index.js']]);
  expect(read('src/cli/lint.ts')).not.toMatch(/^import .*\/python\//m);
});

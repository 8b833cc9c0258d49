import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { publint } from 'publint';
import { expect, inject, test } from 'vitest';
import { contentsOf } from '../support/command.js';
import { folderWith } from '../support/files.js';

const { tarball } = inject('sources');

test('publint has nothing to say', async () => {
  const pack = { tarball: new Uint8Array(readFileSync(tarball)).buffer };
  expect((await publint({ pack, strict: true })).messages).toEqual([]);
});

test('the tarball holds the code that its entries import, and what that code reads', () => {
  const folder = folderWith({});
  execFileSync('tar', ['-xzf', tarball], { cwd: folder });
  const root = join(folder, 'package');
  const { main, types, bin, dependencies, peerDependencies } = JSON.parse(
    readFileSync(join(root, 'package.json'), 'utf8'),
  );
  const { inputs } = buildSync({
    absWorkingDir: root,
    entryPoints: [main, ...Object.values<string>(bin)],
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    outdir: 'unused',
    write: false,
    metafile: true,
  }).metafile;

  const contents = contentsOf(root);
  const others = Object.keys(contents).filter((name) => !(name in inputs) && !/^docs\/[\w/-]+\.md$/.test(name));
  const expected = ['LICENSE', join(types), 'mcp-lint.schema.json', 'package.json'];
  expect(others.filter((name) => name !== 'README.md')).toEqual(expected);

  // A finding links to its rule's page here, and that page links on.
  expect(Object.keys(contents)).toEqual(expect.arrayContaining(['docs/rules/require-timeout.md', 'docs/settings.md']));

  const code = Object.keys(inputs).map((name) => contents[name]);
  const unused = Object.keys({ ...dependencies, ...peerDependencies }).filter(
    (name) => !code.some((text) => new RegExp(`(?:from |\\()"${name}[/"]`).test(text!)),
  );
  expect(unused).toEqual([]);
});

import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Workspace } from '../../src/project/workspace.js';
import { empty, folderWith, projectWith, relative, write } from '../support/files.js';

function open() {
  const root = folderWith({ 'package.json': {}, 'src/a.ts': 'let a = 1;', 'src/b.ts': 'let b;' });
  return { root, a: `${root}/src/a.ts`, b: `${root}/src/b.ts`, workspace: new Workspace(root) };
}

test('nothing that matters has changed, so the project is the same object', () => {
  const { root, a, workspace } = open();
  const before = workspace.snapshot();
  write(root, { 'src/a.ts': 'let a = 1;', 'debug.log': '' });
  expect(workspace.snapshot(new Map([[a, '\uFEFFlet a = 1;']]))).toBe(before);
});

test('each edit is seen at once, and other files keep their trees', () => {
  const { root, a, b, workspace } = open();
  const first = workspace.snapshot();
  for (let digit = 2; digit < 10; digit++) {
    write(root, { 'src/a.ts': `let a = ${digit};` });
    expect(workspace.snapshot().source(a)?.text).toBe(`let a = ${digit};`);
    expect(workspace.snapshot().source(b)).toBe(first.source(b));
  }
  expect(first.source(a)?.text).toBe('let a = 1;');
});

test('added and deleted files, configuration and settings are seen', () => {
  const { root, a, b, workspace } = open();
  expect(workspace.snapshot().resolve('~/new/c', a)).toBeUndefined();
  write(root, { 'src/new/c.ts': '', 'tsconfig.json': { compilerOptions: { paths: { '~/*': ['src/*'] } } } });
  expect(workspace.snapshot().resolve('~/new/c', a)).toBe(`${root}/src/new/c.ts`);
  rmSync(b);
  write(root, { 'package.json': { name: 'renamed' }, 'mcp-lint.json': { ignore: ['new'] } });
  expect(workspace.snapshot().files).toEqual([a]);
  expect(workspace.snapshot().packageOf(a).name).toBe('renamed');
});

test('a shipped file is seen to grow, come and go', () => {
  const { root, workspace } = open();
  write(root, { 'docs/api/a.md': 'a' });
  symlinkSync('loop', `${root}/docs/loop`);
  const largest = () => workspace.snapshot().largestFileAt(root, 'docs');
  expect(largest()).toBe(1);
  write(root, { 'docs/api/a.md': 'abc' });
  expect(largest()).toBe(3);
  write(root, { 'docs/b.txt': 'abcde', 'docs/.b.swp': 'abcdefg' });
  expect(largest()).toBe(5);
  rmSync(`${root}/docs/b.txt`);
  expect(largest()).toBe(3);
});

test('broken settings throw until they are mended', () => {
  const { root, workspace } = open();
  workspace.snapshot();
  write(root, { 'mcp-lint.json': '{' });
  expect(() => workspace.snapshot()).toThrow('not valid JSON');
  expect(() => workspace.snapshot()).toThrow('not valid JSON');
  write(root, { 'mcp-lint.json': { limits: { timeoutMs: 5 } } });
  expect(workspace.snapshot().settings.limits.timeoutMs).toBe(5);
});

test('unsaved text holds for one snapshot', () => {
  const { root, a, b, workspace } = open();
  const added = `${root}/src/new/c.ts`;
  const unsaved = workspace.snapshot(new Map(Object.entries({ [a]: 'let z;', [added]: '' })));
  expect(unsaved.source(a)?.text).toBe('let z;');
  expect(unsaved.resolve('./new/c.js', a)).toBe(added);
  expect(unsaved.files).toEqual([a, b, added]);
  expect(workspace.snapshot().files).toEqual([a, b]);
  expect(workspace.snapshot().source(a)?.text).toBe('let a = 1;');
});

test('in a large project, linting a file again sees a change made just before', () => {
  const root = folderWith(empty(...Array.from({ length: 300 }, (_, index) => `${index}.ts`)));
  const workspace = new Workspace(root);
  const overlay = new Map([[`${root}/0.ts`, '']]);
  workspace.snapshot(overlay);
  workspace.snapshot(overlay);
  write(root, { '1.ts': 'changed;' });
  expect(workspace.snapshot(overlay).text(`${root}/1.ts`)).toBe('changed;');
});

test('mentions looks only at the files to analyse', () => {
  const project = projectWith({ 'a.ts': 'lamp', 'a.test.ts': 'door' });
  expect(relative(project, project.files)).toEqual(['a.ts']);
  expect([project.mentions(/lamp/g), project.mentions(/door/)]).toEqual([true, false]);
});

test('TypeScript is loaded only to parse', () => {
  const root = folderWith({
    'package.json': { main: 'lib/a.js', workspaces: ['ui'] },
    'tsconfig.json': { extends: './base.json', references: [{ path: 'ui' }] },
    'base.json': '{ "compilerOptions": { "outDir": "lib" "strict": true } }',
    'vite.config.ts': `export default { resolve: { alias: { '@': 'src' } } };`,
    '.gitignore': 'logs',
    'src/a.ts': `import './mocks/b.js'; import '@/logs/c'; import '@/testing';`,
    'src/mocks/b.ts': '',
    'src/logs/c.ts': '',
    'lib/a.js': '',
  });
  const a = `${root}/src/a.ts`;
  const script = `
    import { createRequire } from 'node:module';
    import { Workspace } from '${new URL('../../dist/src/project/workspace.js', import.meta.url)}';
    const loaded = () => Object.keys(createRequire(import.meta.url).cache).some((file) => file.endsWith('typescript.js'));
    const project = new Workspace(process.argv[1]).snapshot();
    project.mentions(/mcp/);
    project.notices();
    project.packageOf(process.argv[2]);
    const before = loaded();
    project.source(process.argv[2]);
    console.log(JSON.stringify([before, loaded()]));`;
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', script, root, a], { encoding: 'utf8' });
  expect(JSON.parse(output)).toEqual([false, true]);
});

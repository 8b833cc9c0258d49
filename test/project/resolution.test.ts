import { mkdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Workspace } from '../../src/project/workspace.js';
import { empty, folderWith, projectWith, relative, type Files } from '../support/files.js';

function resolved(files: Files, specifier: string, importer = 'src/main.ts') {
  const project = projectWith({ [importer]: '', ...files });
  return project.resolve(specifier, `${project.root}/${importer}`)?.slice(project.root.length + 1);
}

test.each([
  ['./a.js', 'src/a.ts'],
  ['./a.js', 'src/a.tsx'],
  ['./a.mjs', 'src/a.mts'],
  ['./a.cjs', 'src/a.cjs'],
  ['./a.ts', 'src/a.ts'],
  ['./a.service', 'src/a.service.ts'],
  ['./a', 'src/a/index.js'],
  ['.', 'src/index.ts'],
  ['.\\a', 'src/a.js'],
  ['../dist/a.js', 'src/a.ts'],
  ['../dist/only.js', 'dist/only.js'],
])('%s is %s', (specifier, file) => {
  expect(resolved(empty(file), specifier)).toBe(file);
});

test.each(['fs', 'zod', 'server', './types.js', './missing.js', '../node_modules/zod/index.js', '../package.json'])(
  '%s is no module of the project',
  (specifier) => {
    const files = empty('src/fs.ts', 'src/index.ts', 'src/types.d.ts', 'node_modules/zod/index.js');
    expect(resolved({ ...files, 'tsconfig.json': { compilerOptions: { baseUrl: 'src' } } }, specifier)).toBeUndefined();
  },
);

describe('aliases', () => {
  const paths = (target: string) => ({ compilerOptions: { paths: { '*': ['nowhere/*'], '@/*': ['no/*', target] } } });

  test.each<[string, Files]>([
    [
      'comments and a missing base',
      { 'tsconfig.json': '\uFEFF{ // why\n"extends": "gone", "compilerOptions": { "paths": { "@/*": ["src/*"], } } }' },
    ],
    ['jsconfig', { 'jsconfig.json': paths('.\\src\\*') }],
    ['a base', { 'tsconfig.json': { extends: ['./config/base'] }, 'config/base.json': paths('../src/*') }],
    [
      'an installed base',
      { 'tsconfig.json': { extends: 'base' }, 'node_modules/base/tsconfig.json': paths('${configDir}/src/*') },
    ],
    [
      'a reference',
      { 'tsconfig.json': { references: [{ path: 'config/app.json' }] }, 'config/app.json': paths('../src/*') },
    ],
    ['a base that extends itself', { 'tsconfig.json': { extends: './tsconfig.json', ...paths('src/*') } }],
  ])('paths with %s', (_name, files) => {
    expect(resolved({ ...files, 'src/lib/a.ts': '' }, '@/lib/a.js')).toBe('src/lib/a.ts');
  });

  test('baseUrl', () => {
    const files = { 'tsconfig.json': { compilerOptions: { baseUrl: 'src' } }, 'src/lib/a.ts': '' };
    expect(resolved(files, 'lib/a')).toBe('src/lib/a.ts');
  });

  test.each(['#lib/a', 'server/a'])('%s through package.json', (specifier) => {
    const targets = { browser: './src/main.ts', default: './dist/lib/*.js' };
    const json = { name: 'server', imports: { '#lib/*': targets }, exports: { './*': targets } };
    expect(resolved({ 'package.json': json, 'src/lib/a.ts': '' }, specifier)).toBe('src/lib/a.ts');
  });
});

describe('workspace packages', () => {
  const monorepo = { 'package.json': { workspaces: ['packages/*'] }, 'packages/app/package.json': { name: 'app' } };

  test.each<[object, string, string]>([
    [{ main: 'dist/index.js' }, '', 'src/index.ts'],
    [{ main: 'dist/core.cjs.js' }, '', 'src/index.ts'],
    [{ exports: { import: { types: './dist/esm/api.d.ts' } } }, '', 'src/api.ts'],
    [{ exports: { './db': './build/src/store/db.js' } }, '/db', 'src/store/db.ts'],
    [{ exports: { './db': './compiled/db.js' } }, '/db', 'code/db.ts'],
    [{}, '/src/db', 'src/db.ts'],
    [{}, '/dist/db.js', 'src/db.ts'],
  ])('%j with subpath "%s" is %s', (json, subpath, source) => {
    const files = {
      ...monorepo,
      'packages/core/package.json': { name: '@x/core', ...json },
      'packages/core/tsconfig.json': { compilerOptions: { outDir: 'compiled', rootDir: 'code' } },
      [`packages/core/${source}`]: '',
    };
    expect(resolved(files, `@x/core${subpath}`, 'packages/app/main.ts')).toBe(`packages/core/${source}`);
  });

  test('source wins over an installed and built copy', () => {
    const root = folderWith({
      ...monorepo,
      'packages/core/package.json': { name: 'core', main: 'dist/index.js' },
      ...empty('packages/core/src/index.ts', 'packages/core/dist/index.js'),
    });
    mkdirSync(`${root}/node_modules`);
    symlinkSync(`${root}/packages/core`, `${root}/node_modules/core`);
    const project = new Workspace(root).snapshot();
    expect(project.resolve('core', `${root}/packages/app/main.ts`)).toBe(`${root}/packages/core/src/index.ts`);
  });

  test('a package that is no member counts only as a file: dependency', () => {
    const files = { 'vendor/got/package.json': { name: 'got' }, 'vendor/got/index.js': '' };
    expect(resolved(files, 'got')).toBeUndefined();
    const linked = { ...files, 'package.json': { dependencies: { got: 'file:vendor/got' } } };
    expect(resolved(linked, 'got')).toBe('vendor/got/index.js');
  });
});

test('a package names the source behind its entries and commands', () => {
  const project = projectWith({
    'package.json': {
      name: 'server',
      bin: { server: 'dist/cli.js' },
      exports: { '.': './dist/index.js', './tools/*': './dist/tools/*.js', './package.json': './package.json' },
      peerDependencies: { zod: '*' },
    },
    ...empty('src/cli.ts', 'src/index.ts', 'src/private.ts', 'src/tools/a.ts'),
  });
  const { entries, commands, dependencies } = project.packageOf(project.files[0]);
  expect(relative(project, entries)).toEqual(['src/index.ts', 'src/tools/a.ts']);
  expect(relative(project, commands)).toEqual(['src/cli.ts']);
  expect([...dependencies.keys()]).toEqual(['zod']);
});

test.each<[Files, string | undefined]>([
  [{ 'manifests/a.yaml': 'id: lamp\nmodule: tools/dim\nnames:\n  mcp: dim_lamp' }, 'dim_lamp'],
  [
    {
      'tools.json': [
        { name: 'other', file: 'tools/undim.js' },
        { name: 'dim_lamp', file: './dist/tools/dim.js' },
      ],
    },
    'dim_lamp',
  ],
  [{ 'tools.json': { dim_lamp: { module: 'dim' } } }, 'dim_lamp'],
  [{ 'tools.json': { dim_lamp: 'tools/dim.js' } }, 'dim_lamp'],
  [{ 'tools.json': { name: 'lamp', description: 'dim' } }, undefined],
  [{ '.github/ci.yml': 'name: upload\npath: tools/dim' }, undefined],
  [{ 'loop.yaml': 'dim: &a\n  next: *a', 'broken.json': '{ "dim' }, undefined],
])('the manifest %j names the module %s', (files, name) => {
  const project = projectWith({ ...files, 'src/tools/dim.ts': '' });
  expect(project.manifestNameOf(project.files[0])).toBe(name);
});

import { symlinkSync } from 'node:fs';
import { win32 } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findRoot, normalizePath, Workspace } from '../../src/project/workspace.js';
import { empty, folderWith, projectWith, relative, type Files } from '../support/files.js';

function listed(files: Files, include?: string[]) {
  const project = projectWith(files, include);
  return relative(project, project.files);
}

describe('which files are analysed', () => {
  test('source whose name only resembles a test or build output', () => {
    const names = [
      '.agent/server.mjs',
      'build/tool.ts',
      'out-of-office/reply.js',
      'scripts/serve.cjs',
      'src/run-tests.ts',
      'src/tools/build/x.ts',
      'src/tools/test/run.ts',
      'src/tools/test_sim.ts',
      'src/view.jsx',
    ];
    expect(listed(empty(...names))).toEqual(names);
  });

  test.each([
    ['src/a.test.ts', 'test'],
    ['src/deep/er/__mocks__/a.ts', 'test'],
    ['test/server.ts', 'test'],
    ['src/evals/a.ts', 'test'],
    ['packages/integration-tests/src/a.ts', 'test'],
    ['dist/a.js', 'build'],
    ['.next/server/a.js', 'build'],
    ['public/app.min.js', 'build'],
    ['src/main.js', 'build'],
    ['compiled/main.js', 'build'],
    ['lib/main.js', 'build'],
    ['generated/a.ts', 'ignored'],
    ['examples/a.ts', 'ignored'],
    ['src/a.d.ts', 'other'],
    ['src/._main.ts', 'other'],
    ['node_modules/a/index.js', 'other'],
  ])('%s is left out as %s', (name, kind) => {
    const project = projectWith({
      ...empty('src/main.ts', name),
      'package.json': { main: 'lib/main.js' },
      '.gitignore': 'generated/\r\n',
      'mcp-lint.json': { ignore: ['examples/'] },
      'tsconfig.json': { compilerOptions: { outDir: 'compiled' } },
    });
    expect(relative(project, project.files)).toEqual(['src/main.ts']);
    expect(project.kindOf(`${project.root}/${name}`)).toBe(kind);
  });

  test.each([
    ['a source map', { 'ui-dist/a.js': 'a();\n//# sourceMappingURL=a.js.map' }],
    ['minified code', { 'ui-dist/assets/a.js': 'a();'.repeat(600) }],
    ['a source for each file', { 'ui-dist/main.js': '' }],
    ['a script that writes it', { 'ui-dist/a.js': '', 'package.json': { scripts: { ui: 'babel ui -d ui-dist' } } }],
    ['a tsconfig', { 'ui-dist/a.js': '', 'tsconfig.json': { compilerOptions: { outDir: 'ui-dist' } } }],
    ['a name that starts with dist', { 'dist-esm/a.js': '' }],
  ])('a folder named like output is left out, given %s', (_, files) => {
    expect(listed({ 'src/main.ts': '', ...files })).toEqual(['src/main.ts']);
  });

  test('a folder named like output that people wrote', () => {
    const names = ['dist-tools/server.ts', 'geo-dist/server.js', 'src/main.ts', 'word_dist/src/server.ts'];
    const scripts = { start: 'node geo-dist/server.js' };
    expect(listed({ ...empty(...names), 'package.json': { scripts } })).toEqual(names);
  });

  test('what the server imports, but not what its tooling imports', () => {
    const files = {
      'src/main.ts': "import './fixtures/index.js';",
      'src/fixtures/index.ts': "export * from './league.js';",
      'vitest.config.ts': "import './test/setup.js';",
      ...empty('src/fixtures/league.ts', 'test/setup.ts'),
    };
    expect(listed(files)).toEqual([
      'src/fixtures/index.ts',
      'src/fixtures/league.ts',
      'src/main.ts',
      'vitest.config.ts',
    ]);
  });

  test('build output that comes without its source', () => {
    const files = { ...empty('dist/a.js', 'dist/a.test.js', 'install.js'), 'package.json': { bin: 'dist/a.js' } };
    expect(listed(files)).toEqual(['dist/a.js', 'install.js']);
    expect(listed(empty('build/a.js', 'bin/cli.js'))).toEqual(['bin/cli.js', 'build/a.js']);
    expect(listed({ ...files, 'src/a.js': '' })).toEqual(['install.js', 'src/a.js']);
  });

  test.each([
    ['.', []],
    ['src', []],
    ['dist', ['dist/a.js', 'dist/b.js']],
    ['dist/a.js', ['dist/a.js']],
    ['fixtures/demo', ['fixtures/demo/a.ts']],
    ['fixtures/demo/a.ts', ['fixtures/demo/a.ts']],
    ['src/a.test.ts', []],
    ['test/server.ts', []],
  ])('naming %s adds %j', (named, added) => {
    const files = empty('src/a.ts', 'src/a.test.ts', 'dist/a.js', 'dist/b.js', 'fixtures/demo/a.ts', 'test/server.ts');
    expect(listed({ ...files, '.gitignore': 'dist' }, [named])).toEqual([...added, 'src/a.ts']);
  });

  test('a nearer .gitignore overrides a farther one, which may lie above the project', () => {
    const top = folderWith({
      ...empty('.git/HEAD', 'test/app/a.gen.ts', 'test/app/keep/b.gen.ts', 'test/app/package.json'),
      '.gitignore': '*.gen.ts',
      'test/app/keep/.gitignore': '!*.gen.ts',
    });
    const project = new Workspace(`${top}/test/app`).snapshot();
    expect(relative(project, project.files)).toEqual(['keep/b.gen.ts']);
  });

  test('tests and ignored code are listed as possible callers', () => {
    const project = projectWith({ ...empty('a.ts', 'a.test.ts', 'old/b.ts'), 'mcp-lint.json': { ignore: ['./old'] } });
    expect(relative(project, project.otherFiles)).toEqual(['a.test.ts', 'old/b.ts']);
  });

  test('links neither loop nor list a file twice', () => {
    const root = folderWith(empty('src/a.ts'));
    symlinkSync(root, `${root}/src/loop`);
    symlinkSync(`${root}/src/a.ts`, `${root}/src/alias.ts`);
    symlinkSync(`${root}/self.ts`, `${root}/self.ts`);
    const project = new Workspace(root).snapshot();
    expect(relative(project, project.files)).toEqual(['self.ts', 'src/a.ts']);
    expect(project.notices()).toMatchObject([{ file: `${root}/self.ts`, message: expect.stringContaining('ELOOP') }]);
    expect(project.resolve('./loop/src/alias.js', `${root}/src/a.ts`)).toBe(`${root}/src/a.ts`);
  });
});

describe('findRoot', () => {
  test.each<[string, Files, string]>([
    ['npm', { 'package.json': { workspaces: ['./packages/*/'] } }, ''],
    ['yarn', { 'package.json': { workspaces: { packages: ['packages/**'] } } }, ''],
    ['pnpm', { 'pnpm-workspace.yaml': "packages:\n  - 'packages/*'" }, ''],
    ['an excluded member', { 'pnpm-workspace.yaml': "packages: ['packages/*', '!packages/a']" }, '/packages/a'],
    ['Deno', { 'deno.json': { workspace: { members: ['./packages/a'] } } }, ''],
    ['no monorepo', { 'package.json': {} }, '/packages/a'],
  ])('%s', (_name, files, expected) => {
    const top = folderWith({
      ...files,
      'packages/a/package.json': {},
      'packages/a/dist/package.json': { type: 'module' },
    });
    for (const path of ['', '/src/unsaved.ts', '/dist/a.js']) {
      expect(findRoot(`${top}/packages/a${path}`)).toBe(top + expected);
    }
  });

  test.each(['mcp-lint.json', 'tsconfig.json', '.git/HEAD'])('%s marks a project with no package.json', (marker) => {
    const top = folderWith(empty(marker, 'src/tools/a.ts'));
    expect(findRoot(`${top}/src/tools/a.ts`)).toBe(top);
  });
});

test('Windows paths have one spelling', () => {
  expect(normalizePath('c:\\My Server\\src\\..\\a.ts', win32)).toBe('C:/My Server/a.ts');
  expect(normalizePath('\\\\host\\share\\a.ts', win32)).toBe('//host/share/a.ts');
});

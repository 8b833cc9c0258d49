import { execFileSync } from 'node:child_process';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Workspace } from '../../src/project/workspace.js';
import { BLOCKS, work } from '../support/command.js';
import { empty, folderWith, projectWith, relative, write, type Files } from '../support/files.js';
import { blocksIn, findingsIn, serverImporting } from './servers.js';

function listed(root: string) {
  const project = new Workspace(root).snapshot();
  return relative(project, project.files);
}

const git = (cwd: string, ...args: string[]) => execFileSync('git', args, { cwd, stdio: 'pipe' });

describe('an ignored file that the server imports', () => {
  const paths = { 'tsconfig.json': { compilerOptions: { paths: { '@gen/*': ['./src/logs/*'] } } } };

  test.each<[string, Files]>([
    ['directly', { 'server.ts': serverImporting('./src/logs/a.js') }],
    ['by an alias', { 'server.ts': serverImporting('@gen/a'), ...paths }],
    ['through another', { 'server.ts': serverImporting('./src/logs'), 'src/logs/index.ts': `export * from './a';` }],
    ['as the server itself', { 'main.ts': `import './src/logs/s.js';`, 'src/logs/s.ts': serverImporting('./a.js') }],
  ])('%s is reported on', async (_, files) => {
    const ignored = { '.gitignore': 'logs', 'src/logs/a.ts': work(BLOCKS), 'src/logs/unused.ts': '(' };
    expect(await findingsIn({ 'package.json': {}, ...ignored, ...files })).toEqual([blocksIn('src/logs/a.ts')]);
  });

  test.each<[string, string, Files]>([
    ['the settings ignore it too', 'logs/a.ts', { 'mcp-lint.json': { ignore: ['logs/'] } }],
    ['it is build output', 'dist/a.js', {}],
    ['it is minified', 'logs/a.min.js', {}],
  ])('stays out where %s', (_, file, files) => {
    const project = projectWith({
      '.gitignore': 'logs\ndist',
      's.ts': serverImporting(`./${file}`),
      [file]: '',
      ...files,
    });
    expect(relative(project, project.files)).toEqual(['s.ts']);
  });

  test('comes and goes with the import', () => {
    const root = folderWith({ '.gitignore': 'logs', 'logs/a.ts': '', 's.ts': serverImporting('zod') });
    const workspace = new Workspace(root, { isEdited: true });
    const count = (text: string) => workspace.snapshot(new Map([[`${root}/s.ts`, text]])).files.length;
    expect(['zod', './logs/a.js', 'got'].map(serverImporting).map(count)).toEqual([1, 2, 1]);
  });
});

test.each([
  ['sha1', '2'],
  ['sha1', '4'],
  ['sha256', '3'],
])('a tracked file is not ignored (%s, index version %s)', (hash, version) => {
  const tracked = ['a.gen.ts', `lib/${'long'.repeat(40)}.ts`, 'lib/é.ts', 'main.ts'];
  const root = folderWith({
    '.gitignore': 'lib*\n*.gen.ts',
    ...empty(...tracked, 'b.gen.ts', 'lib/b.ts', 'lib2/a.ts'),
  });
  git(root, 'init', `--object-format=${hash}`);
  git(root, 'add', '--force', ...tracked.slice(1));
  git(root, 'add', '--force', '--intent-to-add', 'a.gen.ts');
  git(root, 'update-index', '--index-version', version);
  expect(listed(root)).toEqual(tracked);
});

test('a damaged index tracks nothing', () => {
  const index = Buffer.concat([Buffer.from('DIRC\0\0\0\x04'), Buffer.alloc(200, 0xff)]);
  expect(listed(folderWith({ '.git/index': index, '.gitignore': 'b.ts', ...empty('a.ts', 'b.ts') }))).toEqual(['a.ts']);
});

test(".git/info/exclude and the user's own list count, below any .gitignore", () => {
  const home = folderWith({ 'git/ignore': 'c.ts' });
  vi.stubEnv('HOME', home).stubEnv('USERPROFILE', home).stubEnv('XDG_CONFIG_HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const root = folderWith({
    '.git/info/exclude': 'a.ts\nb.ts',
    '.gitignore': '!b.ts',
    ...empty('a.ts', 'b.ts', 'c.ts'),
  });
  expect(listed(root)).toEqual(['b.ts']);
  write(root, { '.git/config': '[core]\n\texcludesFile = ~/none' });
  expect(listed(root)).toEqual(['b.ts', 'c.ts']);
});

test('a worktree shares the exclusions of its repository', () => {
  const top = folderWith({
    'main/.git/info/exclude': '/app/a.ts',
    'main/.git/worktrees/tree/commondir': '../..\n',
    'tree/.git': 'gitdir: ../main/.git/worktrees/tree\n',
    ...empty('tree/app/a.ts', 'tree/app/b.ts'),
  });
  expect(listed(`${top}/tree/app`)).toEqual(['b.ts']);
});

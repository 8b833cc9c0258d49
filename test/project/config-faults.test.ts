import { ESLint } from 'eslint';
import { expect, test } from 'vitest';
import plugin from '../../src/eslint/plugin.js';
import { work } from '../support/command.js';
import { folderWith, projectWith, type Files } from '../support/files.js';
import { findingsIn, serverImporting } from './servers.js';

const SERVER = { 'package.json': {}, 'src/server.ts': serverImporting('./a.js'), 'src/a.ts': work() };
const BROKEN = '{\n"a": 1\n"b": 2 }';

test.each<[string, Files]>([
  ['package.json', {}],
  ['tsconfig.json', {}],
  ['deno.jsonc', {}],
  ['lerna.json', {}],
  ['pnpm-workspace.yaml', {}],
  ['maps/a.json', { 'deno.json': { importMap: 'maps/a.json' } }],
  ['config/base.json', { 'tsconfig.json': { extends: './config/base' } }],
  ['packages/lib/package.json', { 'package.json': { workspaces: ['packages/*'] } }],
  [
    'config/a.json',
    {
      'package.json': { workspaces: ['config'] },
      'config/package.json': { name: 'config', exports: { './base': './a.json' } },
      'tsconfig.json': { extends: 'config/base' },
    },
  ],
])('a broken %s is named, even where only one file is linted', async (file, files) => {
  const named = await findingsIn({ ...SERVER, ...files, [file]: BROKEN }, 'src/a.ts');
  expect(named).toEqual([expect.stringMatching(`^${file}:[23] no-unanalysed-code$`)]);
});

test.each<[string, Files]>([
  ['a template', { 'templates/app/package.json': BROKEN, 'templates/app/index.js': '' }],
  ['the web pages', { 'web/tsconfig.json': BROKEN, 'web/app.ts': '' }],
  ['data', { 'src/data.json': BROKEN }],
  ['an empty tsconfig', { 'tsconfig.json': '// none\n' }],
  ['a base that is not installed', { 'tsconfig.json': { extends: '@tsconfig/node22' } }],
])('nothing is said of %s', async (_, files) => {
  expect(await findingsIn({ ...SERVER, ...files })).toEqual([]);
});

test('nothing is said in a project with no MCP code', () => {
  expect(projectWith({ 'package.json': BROKEN, 'a.ts': '' }).notices()).toEqual([]);
});

test("a framework's configuration that does not parse is named", () => {
  const notices = projectWith({ ...SERVER, 'vite.config.ts': 'export default {' }).notices();
  expect(notices).toMatchObject([{ message: expect.stringContaining(`vite.config.ts does not parse ('}' expected)`) }]);
});

test('the plugin names it in the files that have handlers', async () => {
  const cwd = folderWith({ ...SERVER, 'tsconfig.json': BROKEN });
  const eslint = new ESLint({ cwd, overrideConfigFile: true, overrideConfig: plugin.configs.standalone });
  const results = await eslint.lintFiles('src');
  expect(results.map(({ messages }) => messages.map(({ message }) => message))).toEqual([
    [],
    [expect.stringMatching(/^tsconfig\.json:3: This tsconfig\.json does not parse \(Expected ','/)],
  ]);
});

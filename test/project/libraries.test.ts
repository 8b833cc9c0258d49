// The names and versions of libraries, however a project spells them.
import { describe, expect, test } from 'vitest';
import { BLOCKS, contentsOf, findings, work } from '../support/command.js';
import { folderWith, projectWith, type Files } from '../support/files.js';
import { blocksIn, findingsIn, SDK, serverImporting, serverOf } from './servers.js';

function nameOf(specifier: string, files: Files = {}) {
  const project = projectWith({ 'src/main.ts': '', ...files });
  return project.libraryNamesOf(specifier, `${project.root}/src/main.ts`)[0];
}

test.each([
  ['npm:zod', 'zod'],
  ['npm:/@acme/sdk@^1.2.0/server/mcp.js', '@acme/sdk/server/mcp.js'],
  ['jsr:@hono/mcp@0.1', '@hono/mcp'],
  ['jsr:@zod/zod@4/mini', 'zod/mini'],
  ['npm:@zod/zod', '@zod/zod'],
  ['npm:@jsr/std__path@1', '@std/path'],
  ['https://esm.sh/v135/@acme/sdk@1.2.0/server/mcp.js?target=deno', '@acme/sdk/server/mcp.js'],
  ['https://esm.sh/jsr/@std/path@1', '@std/path'],
  ['https://cdn.jsdelivr.net/npm/axios@1/+esm', 'axios'],
  ['https://unpkg.com/@acme/sdk@1/dist/esm/types.js', '@acme/sdk/types.js'],
  ['https://deno.land/x/zod@v3.22.4/mod.ts', 'zod'],
  ['https://deno.land/std@0.224.0/path/mod.ts', '@std/path'],
  ['../node_modules/@acme/sdk/dist/esm/types.js', '@acme/sdk/types.js'],
  ['https://example.org/axios', 'https://example.org/axios'],
  ['https://esm.sh.example.org/axios', 'https://esm.sh.example.org/axios'],
])('%s is the library %s', (specifier, name) => {
  expect(nameOf(specifier)).toBe(name);
});

test.each<[string, string, string, Files]>([
  ['an npm alias', 'nf/a', 'node-fetch/a', { 'package.json': { dependencies: { nf: 'npm:node-fetch@^3' } } }],
  ['no alias', 'nfs', 'nfs', { 'package.json': { dependencies: { nf: 'npm:node-fetch@^3' } } }],
  ['a subpath import', '#http', 'axios', { 'package.json': { imports: { '#http': { node: 'axios' } } } }],
  ['an import map', 'sdk/a.js', '@acme/sdk/a.js', { 'deno.json': { imports: { sdk: 'npm:@acme/sdk@1' } } }],
  ['a prefix', 'sdk/a.js', '@acme/sdk/a.js', { 'deno.jsonc': '{ "imports": { "sdk/": "npm:/@acme/sdk@1/", } } // x' }],
  [
    'a tsconfig',
    'sdk/a.js',
    '@acme/sdk/a.js',
    { 'tsconfig.json': { compilerOptions: { paths: { 'sdk/*': ['./node_modules/@acme/sdk/dist/esm/*'] } } } },
  ],
])('with %s, %s is %s', (_, specifier, name, files) => {
  expect(nameOf(specifier, files)).toBe(name);
});

describe('versions', () => {
  const member = (range: string) => ({ 'app/package.json': { dependencies: { got: range } } });

  test.each<[string, string | undefined, Files]>([
    ['pnpm', '^11', { ...member('catalog:'), 'pnpm-workspace.yaml': 'catalog: { got: ^11 }' }],
    ['a number', '11', { ...member('catalog:default'), 'pnpm-workspace.yaml': 'catalog: { got: 11 }' }],
    [
      'Yarn',
      '^11',
      { ...member('catalog:old'), '.yarnrc.yml': 'catalog: { got: ^14 }\ncatalogs: { old: { got: ^11 } }' },
    ],
    ['Bun', '^11', { ...member('catalog:'), 'package.json': { workspaces: { catalog: { got: '^11' } } } }],
    ['another catalog', 'catalog:old', { ...member('catalog:old'), 'pnpm-workspace.yaml': 'catalog: { got: ^11 }' }],
    ['an alias', '^11', { 'app/package.json': { dependencies: { http: 'npm:got@^11' } } }],
    ['the real name first', '14', { 'app/package.json': { dependencies: { got: '14', old: 'npm:got@11' } } }],
    ['an import map', '^11', { 'deno.json': { imports: { got: 'npm:got@^11' } }, 'app/deno.json': {} }],
    ['a specifier', '11.8.6', { 'app/deno.json': {}, 'app/deps.ts': `export * from 'npm:got@11.8.6';` }],
    ["another package's specifier", undefined, { 'app/deno.json': {}, 'deps.ts': `import 'npm:got@11';` }],
  ])('%s gives %s', (_, range, files) => {
    const project = projectWith({ 'app/main.ts': '', ...files });
    expect(project.packageOf(`${project.root}/app/main.ts`).dependencies.get('got')).toBe(range);
  });

  test.each([
    ['^2.7.0', []],
    ['^3.3.0', ['server.ts:5 require-timeout']],
  ])("node-fetch %s in pnpm's catalog decides whether `timeout` works", async (range, expected) => {
    const files = {
      'package.json': { dependencies: { nf: 'catalog:' } },
      'pnpm-workspace.yaml': `catalog: { nf: "npm:node-fetch@${range}" }`,
      'server.ts': serverOf(`import nf from 'nf';`, `await nf('https://a.example', { timeout: 5000 });`),
    };
    expect(await findingsIn(files)).toEqual(expected);
  });
});

test('a fork that is installed under a known name is still that library', async () => {
  const files = {
    'package.json': { dependencies: { axios: 'npm:@acme/axios@1' } },
    'server.ts': serverOf(`import axios from 'axios';`, `await axios.get('https://a.example');`),
  };
  expect(await findingsIn(files)).toEqual(['server.ts:5 require-timeout']);
});

describe('Deno', () => {
  test.each<[string, Files]>([
    ['npm:@modelcontextprotocol/sdk@1.12.0/server/mcp.js', {}],
    ['https://esm.sh/@modelcontextprotocol/sdk@1.12.0/server/mcp.js', {}],
    ['sdk/server/mcp.js', { 'deno.json': { imports: { sdk: 'npm:@modelcontextprotocol/sdk@1' } } }],
    ['sdk', { 'import_map.json': { imports: { sdk: `npm:${SDK}` } } }],
    ['./deps.ts', { 'deps.ts': `export { McpServer } from 'npm:${SDK}';` }],
  ])('a server is found through %s', async (sdk, files) => {
    const server = serverOf(`import { work } from './a.ts';`, 'await work();', sdk);
    expect(await findingsIn({ 'server.ts': server, 'a.ts': work(BLOCKS), ...files })).toEqual([blocksIn('a.ts')]);
  });

  test('a fix imports its support module by its real name', async () => {
    const root = folderWith({
      'deno.json': { imports: { a: './lib/a.ts' } },
      'server.ts': serverImporting('a'),
      'lib/a.ts': work(`await fetch('https://a.example');`),
    });
    await findings(root, '--fix', '--unsafe-fixes');
    expect(contentsOf(root)['lib/a.ts']).toContain(`/mcp-support.ts'`);
  });

  const member = { 'deno.json': { workspace: ['./app', './lib'] }, 'app/deno.json': {} };
  const named = { 'lib/deno.jsonc': { name: '@acme/lib', exports: { './work': './a.ts' } } };

  test.each<[string, string, Files]>([
    ['a prefix', '@/a.ts', { 'deno.json': { imports: { '@/': './lib/', '@/b/': './none/' } } }],
    ['a name of Node', 'util', { 'deno.json': { imports: { util: './lib/a.ts' } } }],
    [
      'importMap',
      'a',
      { 'deno.json': { importMap: './maps/m.json' }, 'maps/m.json': { imports: { a: '../lib/a.ts' } } },
    ],
    ['a scope', 'a', { 'deno.json': { imports: { a: './b.ts' }, scopes: { './app/': { a: './lib/a.ts' } } } }],
    ['another scope', 'a', { 'deno.json': { imports: { a: './lib/a.ts' }, scopes: { './ap/': { a: './b.ts' } } } }],
    ["the workspace's map", 'a', { ...member, 'deno.json': { workspace: ['app'], imports: { a: './lib/a.ts' } } }],
    ['a member', '@acme/lib/work', { ...member, ...named }],
    ['a member in place of JSR', 'jsr:@acme/lib@^1/work', { ...member, ...named }],
  ])('an import is followed through %s', async (_, specifier, files) => {
    const code = { 'app/server.ts': serverImporting(specifier), 'lib/a.ts': work(BLOCKS), 'b.ts': work(BLOCKS) };
    expect(await findingsIn({ ...code, ...files })).toEqual([blocksIn('lib/a.ts')]);
  });
});

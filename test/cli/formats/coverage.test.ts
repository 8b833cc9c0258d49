import { expect, onTestFinished, test } from 'vitest';
import { mcpLint } from '../../support/in-process.js';
import { SERVER, tool } from '../../support/marked.js';
import { Scratch } from '../../support/scratch.js';

function rootOf(files: Record<string, string | object>): string {
  const scratch = new Scratch({ 'package.json': { type: 'module' }, ...files });
  onTestFinished(() => scratch.remove());
  return scratch.root;
}

const printed = async (root: string, ...flags: string[]) => (await mcpLint(root, flags)).stdout.replace(/\s+/g, ' ');

const CLIENTS = `${SERVER}import { Orchard } from '@acme/orchard/client';
import { Store } from './generated/store.js';
import { sortBy } from 'lodash-es';
import { hostname } from 'node:os';
const [orchard, store] = [new Orchard(), new Store()];
${tool('', 'return orchard.trees.list();', 'trees')}${tool('', 'return store.rows.all();', 'rows')}${tool('', 'return sortBy([hostname()]);', 'plain')}`;

test('the summary counts the tools that were checked in full, and names what hid the rest', async () => {
  const text = await printed(rootOf({ 'index.ts': CLIENTS }));
  expect(text).toContain('1 of 3 tools checked in full');
  expect(text).toContain('Nothing is known of @acme/orchard: see "requests", "blocking" and "plain"');
  expect(text).toContain('Not found: ./generated/store.js.');
});

test('the list of tools gives each unchecked call with its cause', async () => {
  const root = rootOf({ 'index.ts': CLIENTS });
  const tools = JSON.parse(await printed(root, '--list-tools', '--verbose', '--format', 'json'));
  expect(tools.map(({ unfollowed }: any) => unfollowed)).toEqual([
    [{ file: 'index.ts', line: 10, code: 'orchard.trees.list()', package: '@acme/orchard' }],
    [{ file: 'index.ts', line: 13, code: 'store.rows.all()', import: './generated/store.js' }],
    [],
  ]);
  expect(await printed(root, '--list-tools')).not.toContain('Every call');
});

test.each([{ plain: ['@acme/*'] }, { blocking: ['@acme/orchard/client.render'] }])(
  'the settings %j describe a package',
  async (settings) => {
    expect(await printed(rootOf({ 'index.ts': CLIENTS, 'mcp-lint.json': settings }))).toContain('2 of 3 tools checked');
  },
);

test('nothing is said where every call was followed, unless a configuration does not parse', async () => {
  const files = { 'index.ts': SERVER + tool('', 'return JSON.stringify(new Intl.Collator().compare(1, 2));') };
  expect(await printed(rootOf(files))).not.toContain('checked in full');
  expect(await printed(rootOf(files), '--list-tools')).toContain('Every call');
  expect(await printed(rootOf({ ...files, 'tsconfig.json': '{ "compilerOptions": ' }), '--list-tools')).not.toContain(
    'Every call',
  );
});

test('a file that does not parse counts only where a server leads to it, or it is named', async () => {
  const files = { 'index.ts': SERVER + tool('', ''), 'draft.ts': 'class A extends B { tool() { const = ; } }' };
  const status = async (more: object, ...paths: string[]) =>
    (await mcpLint(rootOf({ ...files, ...more }), paths)).status;
  expect(await status({})).toBe(0);
  expect(await status({}, 'draft.ts')).toBe(1);
  expect(await status({ 'index.ts': `import './draft.js';\n${files['index.ts']}` })).toBe(1);
});

const BLOCKS = "import { execSync } from 'node:child_process';\nexport function run() { execSync('ls'); }";

test.each([
  ['an import', `import { run } from './jobs/work.js';\n${tool('', 'run();')}`, BLOCKS],
  ['a computed import', tool('job: z.string()', '(await import(`./jobs/${args.job}.js`)).run();'), BLOCKS],
  [
    'a type',
    `import type { Job } from './job.js';\nconst job: Job = globalThis.job;\n${tool('', 'job.run();')}`,
    `import type { Job } from '../job.js';\n${BLOCKS}\nexport class Work implements Job { run() { run(); } }`,
  ],
])('a named file that a server reaches through %s is analysed, and no other', async (_, server, work) => {
  const root = rootOf({
    'index.ts': SERVER + server,
    'job.ts': 'export interface Job { run(): void }',
    'jobs/work.ts': work,
    'tools/package.json': {},
    'tools/release.ts': BLOCKS,
  });
  expect(await printed(root, 'jobs/work.ts')).toContain('no-blocking-call');
  expect(await printed(root, 'tools/release.ts')).toContain('No problems.');
});

test('no handler is followed for a named file that nothing leads to', async () => {
  const root = rootOf({ 'index.ts': SERVER + tool('', ''), 'release.ts': BLOCKS });
  expect(await printed(root, 'release.ts')).toContain('No server leads to the files that were named.');
});

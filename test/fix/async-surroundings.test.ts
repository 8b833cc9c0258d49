import { spawnSync } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Scratch } from '../support/scratch.js';
import { server } from './async-cases.js';

type Files = Record<string, string | object>;

const FS = `import fs from 'node:fs';\n`;
const READ = `fs.readFileSync('a.txt', 'utf8')`;

/** `load.ts` calls its own function as it loads, and the server imports `next.ts` after it. */
const loading = (work: string, more: Files = {}, top = ''): Files => ({
  'load.ts': `${FS}${top}\nexport function load() { const text = ${READ}; ${work}; return text; }\nload();\n`,
  'next.ts': 'export const key = process.env.KEY;\n',
  'server.ts': server(`import { load } from './load.js';\nimport { key } from './next.js';`, 'load() + key'),
  ...more,
});
const compiled = (tsconfig: object, more: Files = {}) => loading('', { 'tsconfig.json': tsconfig, ...more });
const base = (module: string) => ({ 'base.json': { compilerOptions: { module, target: 'ES2020' } } });
const tested = (text: string, name = 'load.test.ts'): Files => ({
  'load.ts': `${FS}export const load = () => ${READ};\n`,
  'server.ts': server(`import { load } from './load.js';`, 'load()'),
  [name]: text,
});
const TEST = `import { load } from './load.js';\nit('loads', () => { load(); });\n`;
const STORE = { 'store.ts': 'export let kept = "";\nexport function keep(text: string) { kept = text; }\n' };

const LEFT: Record<string, Files> = {
  'a computed variable of the environment': loading('process.env[text] = text'),
  'an assigned environment': loading('Object.assign(process.env, JSON.parse(text))'),
  'an environment that is handed on': loading('fill(process.env)', {}, 'function fill(to: any) { to.KEY = "a"; }'),
  'a global': loading('(globalThis as any).key = text'),
  'a folder': loading(`fs.mkdirSync('data')`),
  "another module's state": loading('keep(text)', STORE, `import { keep } from './store.js';`),
  'set-up ahead of an await that is there': loading('', {
    'load.ts': `${FS}export function load() { return (process.env[${READ}] = 'a'); }\nload();\nawait 0;\n`,
  }),
  'set-up in an importer': loading('', {
    'env.ts': `export { load } from './load.js';\nprocess.env['KEY'] = 'a';\n`,
    'server.ts': server(`import { load } from './env.js';\nimport { key } from './next.js';`, 'load() + key'),
  }),
  'an old module kind in a base': compiled({ extends: './base.json' }, base('ES2020')),
  'an old module kind for builds': compiled({}, { 'tsconfig.build.json': { extends: ['./base'] }, ...base('ES2020') }),
  'a base that is missing': compiled({ extends: '@company/tsconfig' }),
  'a mocked module': tested(`${TEST}vi.mock('node:fs');\n`),
  'a spy': tested(`${FS}${TEST}jest.spyOn(fs, 'readFileSync');\n`),
  'a stubbed import': {
    ...tested(`await esmock('./load.js', { 'node:fs': {} });\n`),
    'package.json': { type: 'module', devDependencies: { esmock: '2' } },
  },
  'a mock for all tests': tested(`vi.mock('fs');\n`, 'vitest.setup.ts'),
};

const FIXED: Record<string, Files> = {
  'state of its own': loading('last = text', {}, 'export let last = "";'),
  'set-up that is never called on load': loading('', {}, 'export function set() { process.env.KEY = "a"; }'),
  'set-up that the next module waits for': loading('process.env[text] = text', {
    'next.ts': `import { load } from './load.js';\nexport const key = load.name;\n`,
    'server.ts': `${server('', 'load() + key')}import { load } from './load.js';\nimport { key } from './next.js';\n`,
  }),
  'a new module kind in a base': compiled({ extends: './base.json' }, base('NodeNext')),
  'options that override a missing base': compiled({
    extends: '@company/tsconfig',
    compilerOptions: { module: 'ESNext', target: 'ES2022' },
  }),
  'a mock of another module': tested(`${TEST}vi.mock('node:os');\n`),
  'a mock in a test of other code': tested(`vi.mock('node:fs');\n`),
};

describe('what stands around a blocking call', () => {
  const cases = Object.entries({ ...LEFT, ...FIXED });
  const folderOf = (name: string) => name.replace(/\W+/g, '-');
  let project: Scratch;
  beforeAll(() => {
    const files = cases.flatMap(([name, own]) =>
      Object.entries({ 'package.json': { type: 'module' }, ...own }).map(([file, text]) => [
        `${folderOf(name)}/${file}`,
        text,
      ]),
    );
    project = new Scratch(Object.fromEntries(files));
    project.lint('--fix', '--rule', 'no-blocking-call');
  }, 120_000);
  afterAll(() => project.remove());

  const loader = (name: string) => project.read(`${folderOf(name)}/load.ts`);
  test.for(Object.keys(LEFT))('stops the safe fix: %s', (name) => expect(loader(name)).toContain('readFileSync'));
  test.for(Object.keys(FIXED))('lets it be: %s', (name) => expect(loader(name)).not.toContain('readFileSync'));
});

describe('the contract of a twin', () => {
  const PROBES = [
    `execFileSync(process.execPath, BIG, { maxBuffer: unset as number }).length`,
    `execFileSync(process.execPath, BIG, { maxBuffer: 0 }).length`,
    `spawnSync(process.execPath, BIG).error`,
    `spawnSync(process.execPath, ['-v'], { cwd: 'package.json' })`,
    `spawnSync('exit 0', { cwd: 'package.json', shell: true })`,
    `spawnSync('no-such-program', ['a'])`,
    `spawnSync(process.execPath, ['-e', 'setTimeout(() => {}, 60000)'], { timeout: 50 }).error`,
    `(execFileSync(process.execPath, ['-v']) satisfies Buffer<ArrayBuffer>).length`,
    `(spawnSync(process.execPath, ['-v']) satisfies SpawnSyncReturns<Buffer<ArrayBuffer>>).status`,
  ];
  const SERVER = `import { execFileSync, spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
const BIG = ['-e', 'process.stdout.write("a".repeat(2e6))'];
const unset: unknown = undefined;
const reply = (value: unknown) => ({ content: [{ type: 'text' as const, text: JSON.stringify(value) }] });
const server = new McpServer({ name: 'case', version: '1.0.0' });
server.registerTool('run', {}, async () => reply([${PROBES.join(',\n')}]));
server.registerTool('save', { inputSchema: { text: z.string(), data: z.any() } }, async ({ text, data }) => {
  writeFileSync('out.txt', text);
  try { writeFileSync('out.txt', data); } catch (error) { console.log(String(error)); }
  try { appendFileSync('out.txt', data); } catch (error) { console.log(String(error)); }
  return reply(readFileSync('out.txt', 'utf8'));
});
const [near, far] = InMemoryTransport.createLinkedPair();
const client = new Client({ name: 'test', version: '1.0.0' });
await Promise.all([server.connect(far), client.connect(near)]);
console.log(JSON.stringify(await client.callTool({ name: 'run' })));
console.log(JSON.stringify(await client.callTool({ name: 'save', arguments: { text: 'kept', data: ['a', 'b'] } })));
`;

  test('holds for limits, failures to start, lists as data and the type of a buffer', () => {
    const project = new Scratch({ 'src/server.ts': SERVER });
    const run = () => {
      expect(project.compile()).toEqual([]);
      return spawnSync(process.execPath, ['dist/server.js'], { cwd: project.root, encoding: 'utf8' }).stdout;
    };
    try {
      const before = run();
      expect(before).toMatch(/2000000.*ENOBUFS.*ETIMEDOUT[^]*must be of type string[^]*kept/);
      expect(project.lint('--fix', '--rule', 'no-blocking-call')).toEqual([]);
      expect(project.read('src/server.ts')).toContain(`await inTurn(writeFile)('out.txt', text)`);
      expect(run()).toBe(before);
    } finally {
      project.remove();
    }
  }, 240_000);
});

import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ESLint } from 'eslint';
import { describe, expect, test } from 'vitest';
import plugin from '../../src/eslint/plugin.js';
import { mcpLint } from '../support/command.js';
import { folderWith, write } from '../support/files.js';
import { SERVER, tool } from '../support/marked.js';

const RULE = 'mcp-lint/require-timeout';
const LINE = ` // eslint-disable-line ${RULE}`;
const BLOCK = `/* eslint-disable ${RULE} */ `;

const client = (after = '', before = '') =>
  `${before}import axios from 'axios';\nexport const api = axios.create({ baseURL: 'https://a.example' });${after}\n`;
const caller = (name: string, after = '') =>
  `import { api } from './client.js';\nexport const ${name} = async () => (await api.get('/${name}')).status;${after}\n`;
const serving = (names: string[], imports = '') =>
  `${imports}${SERVER}${names.map((name) => tool('', `return { content: [{ type: 'text', text: \`\${await ${name}()}\` }] };`, name)).join('')}`;
const importing = (...names: string[]) => names.map((name) => `import { ${name} } from './${name}.js';\n`).join('');

const project = (files: Record<string, string> = {}) =>
  folderWith({
    'package.json': '{ "type": "module" }',
    'client.ts': client(),
    ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.ts`, caller(name)])),
    'server.ts': serving(['a', 'b', 'c'], importing('a', 'b', 'c')),
    ...files,
  });

const eslintIn = (cwd: string, options: ESLint.Options = {}) =>
  new ESLint({ cwd, overrideConfigFile: true, overrideConfig: [plugin.configs.standalone], ...options });
const messagesIn = (results: ESLint.LintResult[]): any[] =>
  results.flatMap(({ filePath, messages }) => messages.map((message) => ({ ...message, filePath })));
const reported = async (root: string, ...flags: string[]) =>
  messagesIn(JSON.parse((await mcpLint(root, ['--format', 'json', ...flags])).stdout));
const placeOf = ({ filePath, line }: any) => `${basename(filePath)}:${line}`;
const outline = (messages: any[]) => messages.map((it) => [it, ...(it.related ?? [])].map(placeOf).join(' '));

/** What the command reports, once the plugin has been seen to agree. */
async function agreed(root: string): Promise<string[]> {
  const messages = await reported(root);
  const essence = (all: any[]) => all.map((it) => [placeOf(it), it.message, it.fix, it.suggestions?.length]).sort();
  expect(essence(messagesIn(await eslintIn(root).lintFiles('.')))).toEqual(essence(messages));
  return outline(messages);
}

describe('a client with no timeout', () => {
  test('is one finding, which counts its calls and tools', async () => {
    const root = project();
    expect(await agreed(root)).toEqual(['client.ts:2 a.ts:2 b.ts:2 c.ts:2']);
    const [{ message, related }] = await reported(root);
    expect(message).toMatch(/hang 3 calls, in tool "a" and 2 more\. Give the client `timeout: 30000`/);
    expect(related[0]).toEqual({ filePath: join(root, 'a.ts'), line: 2, column: 37 });
  });

  test('has its places in every format', async () => {
    const root = project();
    const output = async (format: string) => (await mcpLint(root, ['--format', format])).stdout;
    expect(await output('terminal')).toMatch(/Affects a\.ts:2, b\.ts:2, c\.ts:2\n[^]*1 problem/);
    expect(await output('github')).toMatch(/^::error file=client\.ts,.*%0AAffects a\.ts:2, b\.ts:2, c\.ts:2%0A.*\n$/);
    const [{ relatedLocations }, ...others] = JSON.parse(await output('sarif')).runs[0].results;
    expect(others).toEqual([]);
    expect(relatedLocations.map((it: any) => it.physicalLocation.artifactLocation.uri)).toEqual([
      'a.ts',
      'b.ts',
      'c.ts',
    ]);
  });

  test('is reported at its call where it has only one', async () => {
    expect(await agreed(project({ 'server.ts': serving(['a'], importing('a')) }))).toEqual(['a.ts:2']);
  });

  test('is apart from another client', async () => {
    const root = project({ 'c.ts': caller('c').replace(/.*\n/, client().replace('\n', ' ')) });
    expect(await agreed(root)).toEqual(['c.ts:2', 'client.ts:2 a.ts:2 b.ts:2']);
  });

  test('is reported, accepted and fixed whole where its own file is the only path', async () => {
    expect(outline(await reported(project(), 'client.ts'))).toEqual(['client.ts:2 a.ts:2 b.ts:2 c.ts:2']);
    expect(await reported(project(), 'client.ts', '--write-baseline')).toEqual([]);
    expect(await reported(project(), 'client.ts', '--fix', '--unsafe-fixes')).toEqual([]);
  });

  test('is reported at a call where its own file is not among the paths', async () => {
    expect(outline(await reported(project(), 'b.ts', 'c.ts'))).toEqual(['b.ts:2 c.ts:2']);
  });
});

describe('comments', () => {
  test('one at a call takes that call out, and is not unused', async () => {
    const root = project({ 'a.ts': caller('a', LINE) });
    expect(await agreed(root)).toEqual(['client.ts:2 b.ts:2 c.ts:2']);
    expect((await reported(root))[0].message).toContain('2 calls, in tools "b" and "c"');
  });

  test('one at every call leaves nothing', async () => {
    const root = project(Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.ts`, caller(name, LINE)])));
    expect(await agreed(root)).toEqual([]);
  });

  test.for([client(LINE), client('', BLOCK)])(
    'one at the client accepts all its calls, and keeps fixes away',
    async (text) => {
      const root = project({ 'client.ts': text });
      expect(await agreed(root)).toEqual([]);
      expect((await mcpLint(root, ['--diff', '--unsafe-fixes'])).stdout).toBe('');
    },
  );

  test("a block for the calls in the client's file says nothing of the others", async () => {
    const own = `\nexport const a = async () => (await api.get('/a')).status;`;
    const files = { 'a.ts': `export { a } from './client.js';` };
    expect(await agreed(project({ ...files, 'client.ts': client(own, BLOCK) }))).toEqual(['b.ts:2 c.ts:2']);
    expect(await agreed(project({ ...files, 'client.ts': client(LINE + own + LINE) }))).toEqual([]);
  });
});

describe('a baseline that lists each call', () => {
  const findings = ['a', 'b', 'c'].map((name) => ({
    file: `${name}.ts`,
    rule: 'require-timeout',
    within: name,
    code: `api.get('/${name}')`,
    count: 1,
  }));
  const baseline = `${JSON.stringify({ version: 1, findings }, null, 2)}\n`;

  test('accepts the finding, and is what would be written now', async () => {
    const root = project({ 'mcp-lint-baseline.json': baseline });
    expect(await reported(root)).toEqual([]);
    await mcpLint(root, ['--write-baseline']);
    expect(readFileSync(join(root, 'mcp-lint-baseline.json'), 'utf8')).toBe(baseline);
  });

  test('does not accept a new call', async () => {
    const root = project({ 'mcp-lint-baseline.json': baseline });
    write(root, { 'd.ts': caller('d'), 'server.ts': serving([...'abcd'], importing(...'abcd')) });
    expect(outline(await reported(root))).toEqual(['client.ts:2 d.ts:2']);
  });
});

describe('fixes', () => {
  const reads = [...'abcdefghijkl'].map((name) =>
    tool(
      '',
      `const { status } = await api.get('/${name}');\nreturn { content: [{ type: 'text', text: \`\${status}\` }] };`,
      name,
    ),
  );
  const oneFile = () =>
    folderWith({ 'package.json': '{}', 'server.ts': `${client().replace('export ', '')}${SERVER}${reads.join('')}` });

  test('ESLint makes the safe fixes of all the calls in the file, and leaves the client alone', async () => {
    const [{ output, messages }] = await eslintIn(oneFile(), { fix: true }).lintFiles('.');
    expect(messages).toEqual([]);
    expect(output!.match(/timeout: READ_TIMEOUT_MS/g)).toHaveLength(reads.length);
    expect(output).toContain(`axios.create({ baseURL: 'https://a.example' })`);
  });

  test('the timeout on the client is a suggestion, unless it would change a disabled call', async () => {
    const [{ fix, suggestions }] = await reported(project());
    expect([fix, suggestions[0].desc]).toEqual([undefined, expect.stringContaining('Give the client a 30 s timeout')]);
    expect((await reported(project({ 'a.ts': caller('a', LINE) })))[0].suggestions).toBeUndefined();
  });

  test('the command mends it across files', async () => {
    expect(await reported(project(), '--fix', '--unsafe-fixes')).toEqual([]);
  });
});

describe('other causes', () => {
  const lintOf = (code: string) => agreed(folderWith({ 'package.json': '{}', 'server.ts': code }));

  test('a wrapper that tries again is one finding, and a function with two addresses is two', async () => {
    const wrapper = (second: string) =>
      `async function a(url = 'https://a.example') {\nconst { ok } = await fetch(url);\nreturn ok || (await fetch(${second})).ok;\n}\n`;
    expect(await lintOf(serving(['a'], wrapper('url')))).toEqual(['server.ts:2 server.ts:3']);
    expect(await lintOf(serving(['a'], wrapper(`url + '/b'`)))).toEqual(['server.ts:2', 'server.ts:3']);
  });

  test('a database client is reported where it is made, even for one call', async () => {
    const code = `import pg from 'pg';\nconst pool = new pg.Pool(); pool.on('error', report);\nconst a = () => pool.query('SELECT 1');\n`;
    expect(await lintOf(serving(['a'], code))).toEqual(['server.ts:2 server.ts:3']);
  });

  test('a client that is made in two places is one finding, and its fix changes both', async () => {
    const code = `import pg from 'pg';\nlet pool = new pg.Pool();\nconst a = () => pool.query('SELECT 1');
const b = () => { pool = new pg.Pool({ max: 1 }); return a(); };\n`;
    const root = folderWith({ 'package.json': '{}', 'server.ts': serving(['a', 'b'], code) });
    expect(await reported(root, '--rule', 'require-timeout')).toMatchObject([
      { line: 2, message: expect.stringContaining('made at server.ts:4') },
    ]);
    expect(await reported(root, '--fix', '--unsafe-fixes')).toEqual([]);
  });

  test('the calls through one synchronous client are one finding, and those through another are not part of it', async () => {
    const code = `import Database from 'better-sqlite3';
const db = new Database('a.db');
const other = new Database('b.db');
const a = () => db.prepare('SELECT 1').get();
const b = () => db.exec('VACUUM');
const c = () => other.exec('VACUUM');\n`;
    const root = folderWith({ 'package.json': '{}', 'server.ts': serving(['a', 'b', 'c'], code) });
    expect(await reported(root, '--rule', 'no-blocking-call')).toEqual([]);
    const messages = await reported(root, '--preset', 'strict', '--rule', 'no-blocking-call');
    expect(outline(messages)).toEqual(['server.ts:2 server.ts:4 server.ts:5', 'server.ts:6']);
    expect(messages[0].message).toContain('`Database` is synchronous, so 2 calls through it, in tools "a" and "b"');
  });

  test('the reads of one response are one finding', async () => {
    const code = `const get = async (url, isJson) => {
const response = await fetch(url);
return isJson ? (await response.json()).a.length : (await response.text()).length;
};\n${SERVER}${tool('url: z.string()', 'await get(args.url, true);', 'a')}${tool('url: z.string()', 'await get(args.url, false);', 'b')}`;
    const messages = await reported(
      folderWith({ 'package.json': '{}', 'server.ts': code }),
      '--rule',
      'no-unbounded-read',
    );
    expect(messages).toMatchObject([{ line: 2, message: expect.stringMatching(/^2 reads of .* tools "a" and "b"/) }]);
  });

  test('a client that the project does not make is reported at its first call', async () => {
    const code = `import ollama from 'ollama';\nconst a = () => ollama.list();\nconst b = () => ollama.ps();\n`;
    expect(await lintOf(serving(['a', 'b'], code))).toEqual(['server.ts:2 server.ts:3']);
  });

  test('a helper that feeds several results is one finding, and one that feeds one is reported there', async () => {
    const helper = `import { readFile } from 'node:fs/promises';\nconst a = () => readFile('/var/log/a.log', 'utf8'), b = a;\n`;
    expect(await lintOf(serving(['a', 'b'], helper))).toEqual(['server.ts:2 server.ts:7 server.ts:10']);
    expect(await lintOf(serving(['a'], helper))).toEqual(['server.ts:7']);
  });
});

import { describe, expect, it } from 'vitest';
import { rules } from '../../../rules/index.js';
import { fixersFor } from '../../../src/fix/index.js';
import { buildModel } from '../../../src/handlers/model.js';
import { Workspace } from '../../../src/project/workspace.js';
import { Scratch } from '../../support/scratch.js';
import { outcomesOf } from '../../support/plans.js';

/** What stands above the handler, its body, and `safe` or a part of the reason why it is not. */
type Row = [top: string, body: string, expected: string];

const URL = `'https://api.example.com/items'`;
const GET = `fetch(${URL})`;
const JSON_OF = `(await ${GET}).json()`;
const LOAD = `async function load() { return ${JSON_OF}; }`;
const AXIOS = `import axios from 'axios';`;
const PAUSE = 'await new Promise((resolve) => setTimeout(resolve, n));';
const FAILED = '{ isError: true, content: [] }';
const caught = (handler: string) => `try { await load(); } catch (error) { ${handler} }`;
const [HIDDEN, STORED, HANDED] = ['may go on as if', 'not awaited where it is made', 'handed on'];

const REQUESTS: Record<string, Row> = {
  'an everyday wrapper': [
    `const BASE = process.env.BASE, headers = { accept: 'application/json' };
    async function get(path) {
      const r = await fetch(BASE + path, { headers });
      if (!r.ok) throw new Error(\`\${r.status} \${await r.text()}\`);
      return r.json();
    }`,
    `await get('/a'); await get('/b/' + s);`,
    'safe',
  ],
  'axios.get': [AXIOS, `await axios.get(${URL}, { params: { s } });`, 'safe'],
  'a HEAD': ['', `const { status } = await fetch(${URL}, { method: 'HEAD' });`, 'safe'],
  'an address that sounds slow': ['', `await fetch('https://example.com/export/dump.zip?wait=1');`, 'safe'],
  'a body read in a chain': ['', `await ${GET}.then((reply) => reply.json());`, 'safe'],
  'a wait after the body': ['', `const reply = await ${GET}; await reply.json(); ${PAUSE}`, 'safe'],
  'a write': ['', `await fetch(${URL}, { method: 'POST' });`, 'not always GET'],
  'a method that callers choose': [
    `const send = async (method) => (await fetch(${URL}, { method })).ok;`,
    `await send('GET');`,
    '`method` is not spelled out',
  ],
  'options that callers pass': [
    `const send = async (init) => (await fetch(${URL}, { ...init })).ok;`,
    'await send({});',
    'not all spelled out',
  ],
  'an option that is not known': ['', `await fetch(${URL}, { keepalive: true });`, 'the option `keepalive`'],
  'a Request': ['', `await fetch(new Request(${URL}));`, 'not spelled out'],
  'a client that retries by itself': [`import got from 'got';`, `await got(${URL});`, 'sent once'],
  'a binary body': ['', `await (await ${GET}).blob();`, 'short text'],
  "a tool's own timeout": [
    `new McpServer({}).registerTool('poll', { inputSchema: { timeout: z.number() } }, async ({ timeout }) => { await fetch(${URL} + '?t=' + timeout); });`,
    '',
    'short text',
  ],
  'a stream that is taken out': ['', `const { body } = await ${GET};`, HANDED],
  'a response that is returned': [`const open = () => ${GET};`, 'await (await open()).json();', HANDED],
  'a body read after a wait': ['', `const reply = await ${GET}; ${PAUSE} await reply.json();`, 'only after the wait'],
  'a body read after a blocking call': [
    `import { execSync } from 'node:child_process';\nconst build = () => execSync('make', { timeout: 5 });`,
    `const reply = await ${GET}; build(); await reply.json();`,
    'only after the wait',
  ],
  'a body read in a callback': ['', `const reply = await ${GET}; setTimeout(() => reply.json());`, 'read later'],
  'a body whose failure is swallowed': ['', `const reply = await ${GET}; await reply.json().catch(() => []);`, HIDDEN],
};

const CALLERS: Record<string, Row> = {
  'a method': [`class Api { async items() { return ${JSON_OF}; } }`, 'await new Api().items();', 'safe'],
  'calls side by side': [LOAD, 'await Promise.all([load(), load()]);', 'safe'],
  'a wrapper that calls it': [`${LOAD}\nconst logged = async (work) => await work();`, 'await logged(load);', 'safe'],
  'a loop': [LOAD, 'for (const id of [1, 2]) await load();', 'the loop at'],
  'a recursion': [
    `async function load(left) { await ${GET}; if (left) await load(left - 1); }`,
    'await load(n);',
    'repeat it',
  ],
  'a stored promise': [`${LOAD}\nlet cached;`, 'cached ??= load(); await cached;', STORED],
  'a dropped promise': [LOAD, 'load(); await load();', STORED],
  'settled promises': [LOAD, 'await Promise.allSettled([load()]);', STORED],
  'a call at start-up': [`${LOAD}\nawait load();`, 'await load();', 'outside any request'],
  'a listener': [`${LOAD}\nprocess.on('SIGHUP', load);`, 'await load();', HANDED],
  'a caller that the model never runs': [`${LOAD}\nfunction unused() { void load(); }`, 'await load();', STORED],
  'a method called by a computed name': [
    `const api = { async items() { return ${JSON_OF}; } };`,
    'await api[s]();',
    'called indirectly',
  ],
};

const CATCHES: Record<string, Row> = {
  'a rethrow': [LOAD, caught('console.error(error); throw error;'), 'safe'],
  'an error result': [LOAD, caught(`if (n) throw error; return ${FAILED};`), 'safe'],
  'an error result from a helper': [`${LOAD}\nconst failed = () => (${FAILED});`, caught('return failed();'), 'safe'],
  'a helper that throws': [`${LOAD}\nfunction fail(error) { throw error; }`, caught('fail(error);'), 'safe'],
  'a clean-up': [LOAD, 'try { await load(); } finally { console.error(n); }', 'safe'],
  'a stand-in': [LOAD, caught('return { content: [] };'), HIDDEN],
  'a rethrow on one path': [LOAD, caught('if (n) throw error;'), HIDDEN],
  'a stand-in ahead of a rethrow': [LOAD, caught('if (n) return { content: [] }; throw error;'), HIDDEN],
  'a flag that may be false': [LOAD, caught('return { isError: n > 0, content: [] };'), HIDDEN],
  'a catch method': [LOAD, 'await load().catch(() => []);', HIDDEN],
  'a second callback of then': [LOAD, 'await load().then(String, () => []);', HIDDEN],
  'a finally that returns': [LOAD, 'try { await load(); } finally { return { content: [] }; }', '`finally`'],
  'an error result that is taken for data': [
    `${LOAD}\nasync function attempt() { ${caught(`return ${FAILED};`)} }`,
    'console.error(await attempt());',
    'not returned as it is',
  ],
};

describe.each([
  ['the request', REQUESTS],
  ['its callers', CALLERS],
  ['what catches its failure', CATCHES],
])('%s', (_, rows) => {
  const cases = Object.entries(rows).map(([name, [top, body]]) => [name, { top, body }]);
  const { outcomes } = outcomesOf('require-timeout', Object.fromEntries(cases));

  it.each(Object.entries(rows))('%s', (name, [, , expected]) => {
    const { verdict, caveat = verdict, left } = outcomes[name]!;
    expect([caveat.split('Not proven safe').at(-1), left]).toEqual([expect.stringContaining(expected), 0]);
    expect(verdict).toBe(expected === 'safe' ? 'safe' : 'unsafe');
  });
});

const serverWith = (head: string, body: string) => `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
${head}
new McpServer({}).registerTool('tool', {}, async () => { ${body} });`;

function fixesIn(files: Record<string, string | object>, scope: 'file' | 'project' = 'project') {
  const project = new Scratch(files);
  try {
    const rule = rules.find(({ name }) => name === 'require-timeout')!;
    const model = buildModel(new Workspace(project.root).snapshot());
    const findings = rule.check({ model, fixers: fixersFor(model), strict: false });
    return findings.map(({ fix, data }) => ({ data, fixes: [], ...fix!(scope) }));
  } finally {
    project.remove();
  }
}

describe('a function in another file', () => {
  const files = {
    'src/api.js': `export ${LOAD}`,
    'src/server.js': serverWith(`import { load } from './api.js';`, 'await load();'),
  };

  it.each([
    ['nothing else uses it', {}, 'safe'],
    ['the package exports it', { 'package.json': { type: 'module', name: 'a', exports: './src/api.js' } }, 'unsafe'],
    ['a script calls it', { 'scripts/sync.js': `import { load } from '../src/api.js';\nawait load();` }, 'unsafe'],
    [
      'a computed import may load it',
      { 'src/any.js': 'export const any = async (name) => Object.values(await import(`./${name}.js`));' },
      'unsafe',
    ],
  ])('where %s', (_, more, safety) => {
    expect(fixesIn({ ...files, ...more })).toMatchObject([{ fixes: [{ safety }] }]);
  });

  it('is followed up to a function that only outside code calls', () => {
    const host = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { load } from './api.js';
export async function start() {
  await load();
  new McpServer({}).server.setRequestHandler('tools/call', () => load());
}`;
    expect(fixesIn({ ...files, 'src/server.js': host })).toMatchObject([{ fixes: [{ title: 'Add a 30 s timeout' }] }]);
  });
});

describe('a shared client', () => {
  const clientWith = (head: string, body: string) =>
    fixesIn({ 'src/server.js': serverWith(`${AXIOS}\nconst api = axios.create();\n${head}`, body) });

  it('gets an unsafe fix that covers its other calls, and then a safe one for the call', () => {
    const [read] = clientWith('', `await api.get(${URL}); await api.post(${URL});`);
    expect(read).toMatchObject({
      data: { remedy: 'timeout: 30000', client: ', or give its client 600 s' },
      fixes: [
        { safety: 'unsafe', title: 'Give the client a 10 min timeout', covers: [expect.anything()] },
        { safety: 'safe', title: 'Add a 30 s timeout' },
      ],
    });
  });

  it('has no safe fix where an interceptor may retry', () => {
    const [read] = clientWith(
      'api.interceptors.response.use(null, (error) => api(error.config));',
      `await api.get(${URL});`,
    );
    expect(read!.fixes.at(-1)).toMatchObject({ caveat: expect.stringContaining('may retry it') });
  });
});

describe('the plugin, under a low-level server', () => {
  const lowLevel = (head: string, body: string) => `import { Server } from '@modelcontextprotocol/server';
${head}
new Server({}).setRequestHandler('tools/call', async () => { ${body} });`;
  const wraps = (body: string) =>
    JSON.stringify(fixesIn({ 'a.js': lowLevel(LOAD, body) }, 'file')[0]!.fixes).includes('reportTimeouts(');

  it('wraps a handler that the error can leave, and no other', () => {
    expect(['await load();', caught('throw error;'), caught(`return ${FAILED};`)].map(wraps)).toEqual([
      true,
      true,
      false,
    ]);
  });

  it('leaves a handler in another file to the command', () => {
    const files = { 'api.js': `export ${LOAD}`, 'a.js': lowLevel(`import { load } from './api.js';`, 'await load();') };
    expect(fixesIn(files, 'file')).toMatchObject([{ blocked: 'the handler at a.js:3 must report its timeout' }]);
    expect(fixesIn(files)).toMatchObject([{ fixes: [{ safety: 'safe' }] }]);
  });
});

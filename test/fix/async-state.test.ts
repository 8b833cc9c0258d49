import { afterAll, beforeAll, expect, it } from 'vitest';
import { connect } from '../support/client.js';
import { Scratch } from '../support/scratch.js';

const READ = "fs.readFileSync('a.txt')";
const count = (size: string, grow: string) => `const seen = ${size}; ${READ}; ${grow}; return seen;`;
const countIn = (list: string) => count(`${list}.length`, `${list}.push(i)`);

/** What stands above a handler, and its body. Each uses shared state on both sides of a read. */
const CASES: Record<string, [top: string, body: string]> = {
  'a default parameter': [`const a = []; function add(i, list = a) { ${countIn('list')} }`, 'return add(i);'],
  'an object of the request': ['const b = [];', `const context = { list: b }; ${countIn('context.list')}`],
  'a destructured member': [
    'const c = []; const open = () => ({ c });',
    `const { c: list } = open(); ${countIn('list')}`,
  ],
  'a shallow copy': ['const d = { list: [] };', `const copy = { ...d }; ${countIn('copy.list')}`],
  'an instance of the request': [
    `const e = []; class Service { constructor(items) { this.items = items; } add(i) { ${countIn('this.items')} } }`,
    'return new Service(e).add(i);',
  ],
  'a JSON module': ["const f = createRequire(import.meta.url)('../list.json');", countIn('f')],
  Reflect: ['const g = { size: 0 };', count('g.size', "Reflect.set(g, 'size', seen + 1)")],
  'a borrowed method': ['const h = [];', count('h.length', 'Array.prototype.push.apply(h, [i])')],
  'a global pattern': ['const DIGIT = /\\d/g;', `let n = 0; while (DIGIT.exec('123') && n++ < 9) ${READ}; return n;`],
  'a date': ['const day = new Date(0);', `day.setFullYear(2000 + i); ${READ}; return day.getFullYear();`],
  'an iterator': [
    'const ids = Array(99).keys();',
    `const { value } = ids.next(); ${READ}; return ids.next().value - value;`,
  ],
  'a scratch buffer': [
    'const bytes = Buffer.alloc(1);',
    "const fd = fs.openSync('a.txt', 'r'); fs.readSync(fd, bytes, 0, 1, i); fs.closeSync(fd); return bytes[0];",
  ],
  'a list that is being visited': [
    'const rows = [];',
    `rows.push(i); let n = 0; rows.forEach(() => { ${READ}; n++; }); return n;`,
  ],
  'a nested literal': ['const j = [];', `const context = { data: { j } }; ${countIn('context.data.j')}`],
  'Object.assign': ['const k = { list: [] };', `const copy = Object.assign({}, k); ${countIn('copy.list')}`],
  'an item of a copy': ['const l = [[]];', `const list = [...l].find(Boolean); ${countIn('list')}`],
  'a mapped item': ['const m = { a: [] };', `const [list] = ['a'].map((key) => m[key]); ${countIn('list')}`],
  'a getter': [
    'const o = []; class View { get all() { return o; } }',
    `const view = new View(); ${countIn('view.all')}`,
  ],
  'another name for this': [
    `class Box { own = []; add(i) { const self = this; ${countIn('self.own')} } } const box = new Box();`,
    'return box.add(i);',
  ],
  'a patched console': [
    '',
    `const { warn } = console; let n = 0; console.warn = () => n++; ${READ}; console.warn(); console.warn = warn; return n;`,
  ],
  'a folder that is claimed': [
    '',
    'const name = `made-${process.pid}`; if (fs.existsSync(name)) return 0; fs.mkdirSync(name, { recursive: true }); return 1;',
  ],
  'the mask of new files': [
    '',
    "const name = `mask-${process.pid}-${i}`; const old = process.umask(i); fs.writeFileSync(name, ''); process.umask(old); return fs.statSync(name).mode;",
  ],
  'an imported environment': ["import { env } from 'node:process';", `env.ONE = i; ${READ}; return process.env.ONE;`],
  'a destructured environment': ['const { env } = process;', `env.TWO = i; ${READ}; return process.env.TWO;`],
  'the helpers of a store that a request makes': [
    `function make() { let n = 0; const peek = () => n; const put = (it) => { n = it; }; return { take() { ${count('peek()', 'put(seen + 1)')} } }; } let store;`,
    'store ??= make(); return store.take();',
  ],
  'an object of an unknown library': [
    "import Ajv from 'ajv'; const ajv = new Ajv();",
    count('Object.keys(ajv.formats).length', 'ajv.addFormat(`f${i}`, /a/)'),
  ],
  'a listener': [
    "const bus = new EventEmitter(); let total = 0; bus.on('total', (value) => { total = value; });",
    count('total', "bus.emit('total', seen + 1)"),
  ],
};
const NAMES = Object.keys(CASES);

const fileOf = ([top, body]: [string, string]) => `import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
${top}
function run(i) { ${body} }
export function createServer() {
  const server = new McpServer({ name: 'case', version: '1.0.0' });
  server.registerTool('run', { inputSchema: { i: z.number() } }, ({ i }) => ({ content: [{ type: 'text', text: String(run(i)) }] }));
  return server;
}
`;

/** Serves the cases one by one. They import nothing of each other, so that no case gets a turn on another's account. */
const ALL = `import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
export function createServer() {
  const server = new McpServer({ name: 'all', version: '1.0.0' });
  server.registerTool('race', { inputSchema: { file: z.string() } }, async ({ file }) => {
    const [near, far] = InMemoryTransport.createLinkedPair();
    await (await import(file)).createServer().connect(far);
    const client = new Client({ name: 'test', version: '1.0.0' });
    await client.connect(near);
    const results = await Promise.all([0, 1, 2, 3, 4].map((i) => client.callTool({ name: 'run', arguments: { i } })));
    return { content: [{ type: 'text', text: results.map(({ content }) => content[0].text).sort().join() }] };
  });
  return server;
}
`;

let project: Scratch;
let before: string[];
let after: string[];
let left: string[];

async function race() {
  const server = await connect(project.root, 'dist/all.js');
  const results = await Promise.all(NAMES.map((_, index) => server.text('race', { file: `../src/case${index}.js` })));
  await server.close();
  return results;
}

beforeAll(async () => {
  const cases = Object.fromEntries(Object.values(CASES).map((it, index) => [`src/case${index}.js`, fileOf(it)]));
  project = new Scratch({ ...cases, 'dist/all.js': ALL, 'a.txt': 'abcde', 'list.json': [] });
  before = await race();
  left = project
    .lint('--fix', '--rule', 'no-blocking-call', '--rule', 'no-sync-metadata', 'src')
    .map(({ file }) => file);
  after = await race();
}, 120_000);
afterAll(() => project.remove());

it.each(NAMES)('keeps the state in %s consistent under concurrent calls', (name) => {
  expect(before[NAMES.indexOf(name)]).toMatch(/^\d+(?:,\d+){4}$/);
  expect(after[NAMES.indexOf(name)]).toBe(before[NAMES.indexOf(name)]);
});

it('fixes all but the case whose listener cannot take a turn', () => {
  expect(left).toEqual([`src/case${NAMES.indexOf('a listener')}.js`]);
});

/** A tool's result, for the cases to use. */
const HEAD = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
const reply = (value: unknown) => ({ content: [{ type: 'text' as const, text: String(value) }] });
export const server = new McpServer({ name: 'case', version: '1.0.0' });
`;

/** A server of its own, with one tool for each expression or block. */
export function server(code: string, ...tools: string[]) {
  const registered = tools.map((tool, index) => {
    const handler = /^async |^\(/.test(tool) ? tool : `() => ${tool.startsWith('{') ? tool : `reply(${tool})`}`;
    return `server.registerTool('tool${index}', {}, ${handler});\n`;
  });
  const [imports, rest] = [/^import .*\n/gm, /^(?!import ).*\n?/gm].map(
    (part) => `${code}\n`.match(part)?.join('') ?? '',
  );
  return imports + HEAD + rest + registered.join('');
}

const FS = "import fs from 'node:fs';\n";
const EXEC = "import { execSync } from 'node:child_process';\n";
const LOAD = `${FS}function load(): string { return fs.readFileSync('a.txt', 'utf8'); }\n`;
const EXPORTED = LOAD.replace('function', 'export function');

export interface Case {
  /** The text of `server.ts`, or texts by file name. */
  files: string | Record<string, string>;
  /** What the fixed files contain, or lack. */
  has?: string[];
  lacks?: string[];
}

export const SAFE: Record<string, Case> = {
  'a read that cannot race': {
    files: server("import { readFileSync } from 'node:fs';", "readFileSync('a.txt', 'utf8').length"),
    has: [
      "import { readFile } from 'node:fs/promises';",
      "async () => reply((await readFile('a.txt', 'utf8')).length)",
    ],
    lacks: ['readFileSync', 'inTurn'],
  },
  'a function that never returns': {
    files: server(
      `${FS}function fail(): never { throw new Error(fs.readFileSync('usage.txt', 'utf8')); }`,
      '{\n  const { HOME } = process.env;\n  if (!HOME) fail();\n  return reply(HOME.length);\n}',
    ),
    has: ['return await fail();'],
  },
  'options of any type': {
    files: server(`${EXEC}const options: any = { encoding: 'utf8' };`, "execSync('make', options).trim()"),
    has: ["import { spawn, type SpawnSyncOptions, type SpawnSyncReturns } from 'node:child_process';"],
  },
  'a type that the support code needs too': {
    files: server(
      `${EXEC}import type { SpawnSyncOptions } from 'child_process';\nconst options = { cwd: '/' } satisfies SpawnSyncOptions;`,
      "execSync('make', options).length",
    ),
    lacks: ['SpawnSyncOptions2'],
  },
  'a lone command': { files: server(EXEC, "execSync('git add .')"), has: ["await inTurn(execAsync)('git add .')"] },
  'a command that changes nothing': { files: server(EXEC, "execSync('node --version')"), lacks: ['inTurn('] },
  'every form of import, and dead code': {
    files: {
      'load.ts': EXPORTED,
      'barrel.ts':
        "export * from './load.js';\nexport { load as fetchText } from './load.js';\nexport * as all from './load.js';\n",
      'dead.ts': `import { all, fetchText } from './barrel.js';
import * as module from './load.js';
export const a = () => fetchText().length;
export const b = () => module.load().trim();
export const c = () => all.load().trim();
export async function d() { const { load: get } = await import('./load.js'); return get().trim(); }
export const e = () => import('./barrel.js').then((it) => it.load().trim());
export type Text = ReturnType<typeof fetchText>;
export const text: Text = '';
`,
      'load.test.ts': `import { it } from 'node:test';\nimport { load } from './load.js';\nit('loads', () => { load().trim(); });\n`,
      'server.ts': server("import { load } from './barrel.js';", 'load()'),
    },
    has: ['Awaited<ReturnType<typeof fetchText>>', "it('loads', async () => { (await load()).trim(); });"],
  },
  'overloads, overrides, interfaces and namesakes': {
    files: server(
      `${FS}interface Source { get(key: string): string }
class Base { get(key: string): string { return key; } }
class Disk extends Base implements Source {
  override get(key: string): string { return fs.readFileSync('a.txt', 'utf8') + super.get(key); }
}
const memory: Source = { get: (key) => key };
const table = new Map<string, string>();
export const unused = (source: Source, base: Base) => [source.get('a').trim(), base.get('b').trim(), table.get('c')?.trim()];
function pick(key: string): string;
function pick(key: number): number;
function pick(key: string | number): string | number { return typeof key === 'string' ? new Disk().get(key) : key; }`,
      "pick('a').trim() + memory.get('b').trim()",
    ),
    has: [
      'get(key: string): string | Promise<string> }',
      "table.get('c')?.trim()",
      'pick(key: number): Promise<number>;',
    ],
  },
  'a dispatch table with a type': {
    files: server(
      `${LOAD}type Action = (name: string) => string;
const actions: Record<string, Action> = { read: () => load(), echo: (name) => name };
function run(name: string): string { return actions[name]!(name).trim(); }`,
      'run(String(Math.random()))',
    ),
    has: ['=> string | Promise<string>;', '(await actions[name]!(name)).trim()'],
  },
  'a wrapper that catches': {
    files: server(
      `${LOAD}function guarded(work: () => string) {
  return () => { try { return reply(work()); } catch { return reply('failed'); } };
}`,
      '(guarded(() => load()))',
    ),
    has: ['try { return reply(await work()); }'],
  },
  'a return inside try': {
    files: server(
      `${LOAD}async function safely() { try { return load(); } catch { return ''; } }`,
      'async () => reply(await safely())',
    ),
    has: ['try { return await load(); }'],
  },
  'a module loaded in the handler': {
    files: server(
      '',
      "async () => {\n  const { execSync } = await import('node:child_process');\n  return reply(execSync('make'));\n}",
    ),
    lacks: ['execSync }'],
  },
  'a start-up caller in a module': {
    files: server(`${LOAD}const first = load();`, 'first + load()'),
    has: ['const first = await load();'],
  },
  'a timer that saves': {
    files: server(
      `${FS}const notes: string[] = [];\nconst save = () => fs.writeFileSync('notes.json', JSON.stringify(notes));\nsetInterval(() => save(), 1000);`,
      "{\n  notes.push('a');\n  save();\n  return reply(notes.length);\n}",
    ),
    has: ["await takeTurn();\n  notes.push('a');", 'setInterval(async () => await save(), 1000)'],
  },
  'a change of directory': {
    files: server(
      EXEC,
      "{\n  process.chdir('a');\n  return reply(execSync('ls'));\n}",
      "{\n  process.chdir('b');\n  return reply(1);\n}",
    ),
    has: ["await takeTurn();\n  process.chdir('a');", "await takeTurn();\n  process.chdir('b');"],
  },
  'state behind an alias': {
    files: server(
      `${LOAD}const users = new Map<string, { seen: number }>();\nconst find = (id: string) => users.get(id)!;`,
      "{\n  const user = find('a');\n  const seen = user.seen;\n  user.seen = seen + load().length;\n  return reply(seen);\n}",
    ),
    has: ["await takeTurn();\n  const user = find('a');"],
  },
  'a sum over callbacks that run side by side': {
    files: server(
      LOAD,
      'async () => {\n  let sum = 0;\n  await Promise.all([1, 2].map(async () => {\n    sum += load().length;\n  }));\n  return reply(sum);\n}',
    ),
    has: ['await takeTurn();\n    sum += (await load()).length;'],
  },
  'functions that are async in name only': {
    files: server(
      `${FS}const get = async () => Number(fs.readFileSync('n.txt'));\nconst set = async (n: number) => fs.writeFileSync('n.txt', String(n));`,
      'async () => reply(await set((await get()) + 1))',
    ),
    has: ['inTurn(fs.promises.readFile)', 'inTurn(fs.promises.writeFile)'],
  },
  'a descriptor, and the real path': {
    files: server(
      FS,
      "{\n  const fd = fs.openSync(fs.realpathSync('link/..'), 'w');\n  const count = fs.writeSync(fd, 'a');\n  fs.closeSync(fd);\n  return reply(count);\n}",
    ),
    has: ['const realpathAsync = promisify(fs.realpath);', "(await inTurn(writeAsync)(fd, 'a')).bytesWritten"],
  },
  "execa's stdin": {
    files: server("import { execaSync } from 'execa';", "execaSync('cat').stdout"),
    has: ["(await execa('cat', { input: '' })).stdout"],
  },
  'key derivation': {
    files: server(
      "import crypto from 'node:crypto';",
      "crypto.pbkdf2Sync('a', 'b', 1, 8, 'sha256').toString('hex') + crypto.hkdfSync('sha256', 'a', 'b', 'c', 8).byteLength",
      "crypto.generateKeyPairSync('ed25519').publicKey.type",
    ),
  },
  'an executor that catches': {
    files: server(
      `${LOAD}const get = () => new Promise((resolve, reject) => { try { resolve(load()); } catch (error) { reject(error); } });`,
      'async () => reply(await get())',
    ),
    has: ['new Promise(async (resolve, reject)'],
  },
  'compiled CommonJS': {
    files: {
      'load.cjs': `"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.load = void 0;
const fs_1 = require("fs");
/** @returns {string} */
const load = () => (0, fs_1.readFileSync)("a.txt", "utf8");
exports.load = load;
exports.twice = function () { return (0, exports.load)().repeat(2); };
`,
      'server.cjs': `"use strict";
var __awaiter = (this && this.__awaiter) || function (thisArg, _arguments, P, generator) { return generator; };
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const load_1 = require("./load.cjs");
new McpServer({ name: "a", version: "1" }).registerTool("a", {}, () => __awaiter(void 0, void 0, void 0, function* () {
    return { content: [{ type: "text", text: (0, load_1.load)().trim() }] };
}));
`,
    },
    has: [
      '@returns {Promise<string>}',
      'await fs_1.promises.readFile("a.txt"',
      '(await (0, exports.load)()).repeat(2)',
      '(yield (0, load_1.load)()).trim()',
    ],
  },
  'no semicolons': {
    files: server(FS, "{\n  const a = 1\n  fs.readFileSync('a.txt').fill(a)\n  return reply(a)\n}"),
    has: [";(await fs.promises.readFile('a.txt')).fill(a)"],
  },
};

/** Each with a part of its caveat. */
export const UNSAFE: Record<string, [files: Case['files'], caveat: string]> = {
  'a recursive listing': [server(FS, "fs.readdirSync('.', { recursive: true })"), 'another order'],
  'a logger that a constructor calls': [
    server(
      `${FS}function log(line: string) { fs.appendFileSync('a.log', line); }\nclass Job { constructor() { log('made'); } }`,
      'new Job()',
    ),
    'Lines may change places',
  ],
  'a rival that cannot wait': [
    server(
      `${FS}class Saver { constructor() { fs.writeFileSync('a.txt', 'a'); } }`,
      'new Saver()',
      "fs.readFileSync('a.txt')",
    ),
    'may overlap `fs.writeFileSync`',
  ],
  'a rival that is suppressed': [
    server(
      `${EXEC}// eslint-disable-next-line mcp-lint/no-blocking-call\nconst add = () => execSync('git add .');`,
      'add()',
      "execSync('git commit')",
    ),
    'may overlap `execSync`',
  ],
  'a writer that is asynchronous already': [
    server(FS, "async () => reply(await fs.promises.writeFile('a.txt', 'a'))", "fs.readFileSync('a.txt')"),
    'may write the same file',
  ],
  'a call that is not awaited': [
    server(
      LOAD,
      '{\n  const all: string[] = [];\n  [1, 2].forEach(async () => all.push(load()));\n  return reply(all);\n}',
    ),
    'is not awaited',
  ],
  'a promise that is awaited later': [
    server(
      LOAD,
      "async () => {\n  const page = fetch('https://example.org');\n  const text = load();\n  return reply(text + (await page).status);\n}",
    ),
    'before anything attends to it',
  ],
  'a child that is listened to later': [
    server(
      `${LOAD}import { spawn } from 'node:child_process';`,
      "{\n  const child = spawn('a');\n  const text = load();\n  child.on('error', () => text);\n  return reply(text);\n}",
    ),
    'before anything attends to it',
  ],
  'state that a cleared timer changes': [
    server(
      `${LOAD}let size = 0;`,
      '{\n  size += load().length;\n  const timer = setTimeout(() => { size = 0; }, 9);\n  server.server.onclose = () => clearTimeout(timer);\n  return reply(size);\n}',
    ),
    '`size` may be used during the wait',
  ],
  'a signal listener': [
    server(`${LOAD}process.on('SIGINT', () => console.error(load()));`, 'load()'),
    'does not wait for its callback',
  ],
  'start-up after connecting': [
    server(
      `${LOAD}import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';\nasync function main() { await server.connect(new StdioServerTransport()); console.error(load()); }`,
      'load()',
    ) + 'void main();\n',
    'arrive while start-up waits',
  ],
};

/** Each with a part of its reason. */
export const BLOCKED: Record<string, [files: Case['files'], reason: string]> = {
  constructor: [
    server(`${LOAD}export class A { text: string; constructor() { this.text = load(); } }`, 'load()'),
    'called from a constructor at server.ts:',
  ],
  getter: [server(`${LOAD}export const a = { get text() { return load(); } };`, 'load()'), 'a getter'],
  setter: [server(`${LOAD}const a = { set text(it: string) { load(); } };`, "a.text = 'b'"), 'a setter'],
  field: [server(`${LOAD}export class A { text = load(); }`, 'load()'), 'a class field'],
  'static block': [server(`${LOAD}export class A { static { load(); } }`, 'load()'), 'a static block'],
  default: [server(`${LOAD}export const a = (text = load()) => text;`, 'load()'), "a parameter's default"],
  generator: [server(`${LOAD}export function* a() { yield load(); }`, 'load()'), 'a generator'],
  'type guard': [
    server(`${LOAD}export const a = (it: unknown): it is string => it === load();`, 'load()'),
    'a type guard',
  ],
  replace: [server(LOAD, "'a'.replace(/a/, () => load())"), 'called back by `replace`'],
  'a typed array': [server(LOAD, 'new Uint8Array(2).map(() => load().length)'), 'called back by `map`'],
  'a list that grows': [
    server(
      LOAD,
      "{\n  const names = new Set(['a']);\n  names.forEach(() => names.add(load()));\n  return reply(names);\n}",
    ),
    'called back by `forEach`',
  ],
  sort: [server(LOAD, '[1, 2].sort((a, b) => a - b + load().length)'), 'called back by `sort`'],
  executor: [
    server(LOAD, 'async () => reply(await new Promise((resolve) => resolve(load())))'),
    'called back by `Promise`',
  ],
  hook: [server(`${LOAD}server.server.onclose = () => load();`, 'load()'), 'cannot be awaited'],
  'an option of a library': [
    server(`${LOAD}export const table = () => new Proxy({}, { has: () => load() === '' });`, 'load()'),
    'a library may call',
  ],
  toJSON: [server(`${LOAD}export const a = { toJSON() { return load(); } };`, 'load()'), 'called implicitly'],
  exit: [server(`${LOAD}process.on('exit', () => load());`, 'load()'), 'called back by `process.on`'],
  value: [server(`${LOAD}export const later = () => [load];`, 'load()'), 'used as a value'],
  injected: [server(`${FS}const load = (read = fs.readFileSync) => read('a.txt');`, 'load()'), 'may be replaced'],
  'a list or options': [
    server(
      "import { spawnSync } from 'node:child_process';\nconst run = (rest: any) => spawnSync('ls', rest).status;",
      "[run(['-l']), run({ cwd: '/' })]",
    ),
    'options for others',
  ],
  stdin: [server(FS, 'fs.readFileSync(0)'), 'a descriptor'],
  'a test that expects a throw': [
    {
      'load.ts': EXPORTED,
      'load.test.ts':
        "import assert from 'node:assert';\nimport { load } from './load.js';\nassert.throws(() => load());\n",
      'server.ts': server("import { load } from './load.js';", 'load()'),
    },
    'called back by `assert.throws` at load.test.ts:3',
  ],
};

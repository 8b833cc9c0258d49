import { expect, it } from 'vitest';
import { Scratch } from '../../support/scratch.js';
import { EXPORTED, FS, LOAD, READ, server, testCases, type Case } from './cases.js';

const IMPORTING = server("import { load } from './load.js';", 'load()');
const compiledAs = (tsconfig: object, module = 'ES2020') => ({
  'load.ts': `${EXPORTED}load();\n`,
  'server.ts': IMPORTING,
  'tsconfig.json': tsconfig,
  'base.json': { compilerOptions: { module, target: 'ES2020', types: ['node'] } },
});

testCases('the callers of a new await', {
  'a read in the handler': {
    files: server("import { readFileSync } from 'node:fs';", "readFileSync('a.txt', 'utf8').length"),
    has: [
      "import { readFile } from 'node:fs/promises';",
      "async () => reply((await readFile('a.txt', 'utf8')).length)",
    ],
    lacks: ['readFileSync'],
  },
  'a function that never returns': {
    files: server(
      `${FS}function fail(): never { throw new Error(fs.readFileSync('a.txt', 'utf8')); }`,
      '{\n  const { PATH } = process.env;\n  if (!PATH) fail();\n  return reply(PATH.length);\n}',
    ),
    has: ['return await fail();'],
  },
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
      'load.test.ts': `import { load } from './load.js';\nload().trim();\n`,
      'server.ts': server("import { load } from './barrel.js';", 'load()'),
    },
    has: ['Awaited<ReturnType<typeof fetchText>>', '(await load()).trim();'],
  },
  'overloads, overrides, interfaces and namesakes': {
    files: server(
      `${FS}interface Source { get(key: string): string }
class Base { get(key: string): string { return key; } }
class Disk extends Base implements Source {
  override get(key: string): string { return ${READ} + super.get(key); }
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
      "run('read') + run('echo')",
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
  'a start-up caller in a module': {
    files: server(`${LOAD}const first = load();`, 'first + load()'),
    has: ['const first = await load();'],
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
var __awaiter = (this && this.__awaiter) || function (thisArg, _arguments, P, generator) {
    const steps = generator.apply(thisArg, _arguments || []);
    const step = (next) => next.done ? next.value : Promise.resolve(next.value).then((value) => step(steps.next(value)));
    return Promise.resolve().then(() => step(steps.next()));
};
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const load_1 = require("./load.cjs");
exports.server = new McpServer({ name: "a", version: "1" });
exports.server.registerTool("a", {}, () => __awaiter(void 0, void 0, void 0, function* () {
    return { content: [{ type: "text", text: (0, load_1.load)().trim() }] };
}));
`,
    },
    has: [
      '@returns {Promise<string>}',
      'async () => fs_1.promises.readFile("a.txt"',
      '(await (0, exports.load)()).repeat(2)',
      '(yield (0, load_1.load)()).trim()',
    ],
  },
  'no semicolons': {
    files: server(FS, "{\n  const a = 1\n  fs.readFileSync('a.txt').fill(a)\n  return reply(a)\n}"),
    has: [";(await fs.promises.readFile('a.txt')).fill(a)"],
  },
  'line ends of Windows': {
    files: server(LOAD, '{\n  const text = load();\n  return reply(text);\n}').replaceAll('\n', '\r\n'),
    has: ['async () => {\r\n  const text = await load();\r\n'],
  },
  'a method that is only named like a trap': {
    files: server(`${LOAD}const store = { get: load };`, 'store.get().trim()'),
    has: ['(await store.get()).trim()'],
  },
  'a table whose keys are listed': {
    files: server(
      `${LOAD}const table: Record<string, () => string> = { note: load };`,
      'Object.keys(table).map((key) => table[key]!().trim())',
    ),
    gives: ['alpha'],
  },
  'a method that is called by a computed name': {
    files: server(
      `${FS}class Jobs { do_read() { return ${READ}; } run(op: 'read') { return this[\`do_\${op}\`]().trim(); } }`,
      "new Jobs().run('read')",
    ),
    gives: ['alpha'],
  },
  'a signal listener': {
    files: server(`${LOAD}process.on('SIGINT', () => console.error(load()));`, 'load()'),
    has: ["process.on('SIGINT', async () => console.error(await load()));"],
  },
  'a top level that may await by the base of its tsconfig': {
    files: compiledAs({ extends: './base.json' }, 'NodeNext'),
    has: ['\nawait load();'],
  },
  'a command of the package that has no extension': {
    files: {
      'package.json': { type: 'module', bin: { tidy: 'bin/tidy' } },
      'bin/tidy': "#!/usr/bin/env node\nimport { load } from '../load.js';\nconsole.log(load().trim());\n",
      'load.ts': EXPORTED,
      'server.ts': IMPORTING,
    },
    has: ['console.log((await load()).trim());'],
  },
});

const TRAP = 'may call `get` without waiting';
const STATE = `${LOAD}const state = {};\n`;

const REFUSED: Record<string, [files: Case['files'], reason: string]> = {
  constructor: [
    server(`${LOAD}export class A { text: string; constructor() { this.text = load(); } }`, 'load()'),
    'called from a constructor at src/p0/server.ts:6',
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
  sort: [server(LOAD, '[1, 2].sort((a, b) => a - b + load().length)'), 'called back by `sort`'],
  executor: [
    server(LOAD, 'async () => reply(await new Promise((resolve) => resolve(load())))'),
    'called back by `Promise`',
  ],
  hook: [server(`${LOAD}server.server.onclose = () => load();`, 'load()'), 'cannot be awaited'],
  'an option of a library': [
    server(`${LOAD}export const table = () => new Proxy({}, { has: () => load() === '' });`, 'load()'),
    'without waiting',
  ],
  toJSON: [server(`${LOAD}export const a = { toJSON() { return load(); } };`, 'load()'), 'called implicitly'],
  exit: [server(`${LOAD}process.on('exit', () => load());`, 'load()'), 'called back by `process.on`'],
  value: [server(`${LOAD}export const later = () => [load];`, 'load()'), 'used as a value'],
  'a defined getter': [server(`${STATE}Object.defineProperty(state, 'a', { get: load });`, 'load()'), TRAP],
  'a descriptor in a variable': [
    server(`${STATE}const how = { get: load };\nObject.defineProperty(state, 'a', how);`, 'load()'),
    TRAP,
  ],
  'a table of descriptors': [
    server(`${STATE}const how = { a: { get: load } };\nObject.defineProperties(state, how);`, 'load()'),
    TRAP,
  ],
  'a descriptor of a new object': [server(`${LOAD}Object.create(null, { a: { get: load } });`, 'load()'), TRAP],
  "a proxy's handler in a variable": [
    server(`${STATE}const traps = { get: load };\nnew Proxy(state, traps);`, 'load()'),
    TRAP,
  ],
  "a proxy's handler of a class": [
    server(`${STATE}class Traps { get() { return load(); } }\nnew Proxy(state, new Traps());`, 'load()'),
    TRAP,
  ],
  'an iterator': [
    server(`${FS}class Notes { [Symbol.iterator]() { return ${READ}.split(',').values(); } }`, '[...new Notes()]'),
    'cannot be awaited',
  ],
  'the next of an iterator': [
    server(
      `${FS}const notes = { [Symbol.iterator]() { return this; }, next() { return { value: ${READ} }; } };`,
      '{ for (const note of notes) return reply(note); return reply(0); }',
    ),
    'called implicitly',
  ],
  'a getter that calls a mixin': [
    server(
      `${FS}class Reads { read() { return ${READ}; } }\nconst both: any = {};\nboth.read = Reads.prototype.read;\nconst view = { get size() { return both.read().length; } };`,
      'new Reads().read() + view.size',
    ),
    'a getter',
  ],
  'the export of a library': [
    {
      'package.json': { type: 'module', name: 'library', main: 'load.ts' },
      'load.ts': EXPORTED,
      'server.ts': IMPORTING,
    },
    'the package exports',
  ],
  'the top level of CommonJS': [
    { 'package.json': {}, 'server.ts': server(`${LOAD}load();`, 'load()') },
    'a module that cannot await',
  ],
  'an old module kind in a base': [compiledAs({ extends: './base.json' }), 'a module that cannot await'],
  'an old module kind for builds': [
    { ...compiledAs({}), 'tsconfig.build.json': { extends: ['./base'] } },
    'a module that cannot await',
  ],
  'a base that is missing': [compiledAs({ extends: '@company/tsconfig' }), 'a module that cannot await'],
};

testCases(
  'a caller that cannot wait',
  Object.fromEntries(Object.entries(REFUSED).map(([name, [files, refused]]) => [name, { files, refused }])),
);

const chainOf = (length: number, bottom: string) =>
  [`${FS}function f0(): string { return ${bottom}; }`]
    .concat(Array.from({ length }, (_, n) => `function f${n + 1}(): string { return f${n}(); }`))
    .join('\n');

it.for([
  ['above the blocking call', server(chainOf(5000, READ), 'f5000()'), /nested too deeply|more than 2000 functions/],
  ['beside it', server(chainOf(5000, "'a'"), `f5000() + ${READ}`), /nested too deeply|asynchronous form\.$/],
] as const)('a chain of 5,000 calls gives no internal error where it is %s', async ([, text, ending]) => {
  const project = new Scratch({ 'src/server.ts': text });
  const findings = await project.lint('--rule', 'no-blocking-call', '--verbose');
  project.remove();
  expect(findings.find(({ rule }) => rule === 'no-blocking-call')?.message).toMatch(ending);
});

import { spawnSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Scratch } from '../support/scratch.js';

/** A module whose `go` a tool calls, and a test of it. Without `has`, `--fix` must leave the module as it is. */
type Row = { lib: string; test?: string; has?: string };

const READ = `fs.readFileSync('note.txt', 'utf8')`;
const FS = `import fs from 'node:fs';\n`;
const REQUIRE = `import { createRequire } from 'node:module';\nconst require = createRequire(import.meta.url);\n`;
const GO = `${FS}export function go() { return ${READ}; }\n`;
const STORE = `${FS}export class Store { read() { return ${READ}; } }
export const shout = (store: Store) => store.read().toUpperCase();
export const go = () => shout(new Store());\n`;
const FACTORY = `${FS}const open = () => ({ read: () => ${READ} });
type Store = ReturnType<typeof open>;
const shout = (store: Store) => store.read().toUpperCase();\n`;
const LOAD = `${FS}export function load() { return ${READ}; }\n`;
const CHECK = `if (go().trim() !== 'note') throw new Error('wrong text');`;

const visiting = (type: string, use: string, callback = `(name) => ${READ} + name`): Row => ({
  lib: `${FS}function visit(names: string[], each: ${type}) { return names.${use}; }
export const go = () => visit(['a'], ${callback});`,
  has: 'InOrder(names',
});
const loading = (load: string): Row => ({ lib: GO, test: `${load}\n${CHECK}`, has: '(await go())' });

const SCRIPTS: Record<string, Row> = {
  'a `require` that the new call still needs': {
    lib: `${REQUIRE}export const go = () => require('fs').readFileSync('note.txt', 'utf8');`,
    has: 'promises.readFile',
  },
  'a `require` under another name': {
    lib: `${REQUIRE.replace('const require', 'const load')}export const go = () => load('zlib').gzipSync('a').length;`,
    has: 'promisify(gzip)',
  },
  'a local module in parentheses': {
    lib: `export async function go() { const fs = await import('node:fs'); return (fs).readFileSync('note.txt'); }`,
    has: 'promises.readFile',
  },
  'a global object by its bare name': {
    lib: `${FS}globalThis.store = { read: () => ${READ} };
export const go = () => globalThis.store.read() + store.read().trim();`,
    has: '(await store.read())',
  },
  'a global object under another name': {
    lib: `${FS}global.shelf = { read: () => ${READ} };
export function go() { const mine = shelf; return global.shelf.read() + mine.read().trim(); }`,
    has: '(await mine.read())',
  },
  'a global function by its bare name': {
    lib: `${FS}globalThis.readNote = () => ${READ};\nexport const go = () => globalThis.readNote() + readNote().trim();`,
    has: '(await readNote())',
  },
  'an import that is unpacked into a variable': loading(`let go;\n({ go } = await import('./lib.js'));`),
  'a module that is unpacked later': loading(`import * as lib from './lib.js';\nlet go;\n({ go: go } = lib);`),
  'an import by a joined path': loading(`import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
const file = join(fileURLToPath(import.meta.url), '..', 'lib.js');
const { go } = await import(pathToFileURL(file).href);`),
  'an import with a query': loading('const { go } = await import(`./lib.js?at=${Date.now()}`);'),
  "an import by a test's own loader": loading(
    `const load = (name) => import(new URL(name, import.meta.url));\nconst { go } = await load('lib.js');`,
  ),
};

const TYPED: Record<string, Row> = {
  'a global that is declared in its file': {
    lib: `${FS}declare const cupboard: { read(): string };
(globalThis as any).cupboard = { read: () => ${READ} };
export const go = () => (globalThis as any).cupboard.read() + cupboard.read().trim();`,
  },
  'a parameter given to filter': visiting('(name: string) => string', 'filter(each)'),
  'a parameter given to map': visiting('(name: string) => string', 'map(each).map((it) => it.trim())'),
  'a parameter given to flatMap': visiting(
    '(name: string) => string[]',
    'flatMap(each).map((it) => it.trim())',
    `() => [${READ}]`,
  ),
  'a parameter given to reduce': visiting('(all: string) => string', `reduce(each, '').trim()`),
  'a void parameter given to forEach': visiting('(name: string) => void', 'forEach(each)'),
  'the result of an indexed method': {
    lib: `${STORE}export const size = (text: ReturnType<Store['read']>) => text.length;`,
    has: `Awaited<ReturnType<Store['read']>>`,
  },
  "the result of an object's method": {
    lib: `${STORE}export const store = new Store();\nexport const size = (text: ReturnType<typeof store.read>) => text.length;`,
    has: 'Awaited<ReturnType<typeof store.read>>',
  },
  "the result of an interface's method": {
    lib: `${FS}interface Source { read(): string }
class Disk implements Source { read() { return ${READ}; } }
export const size = (text: ReturnType<Source['read']>) => text.length;
export const go = () => new Disk().read();`,
    has: `Awaited<ReturnType<Source['read']>>`,
  },
  'the result of an alias': {
    lib: `${GO}type Go = typeof go;\nexport const size = (text: ReturnType<Go>) => text.length;`,
    has: 'Awaited<ReturnType<Go>>',
  },
  'a call through its type': {
    lib: `${GO}export const size = (read: typeof go) => read().length;`,
    has: '(await read()).length',
  },
  'a fake of a class': {
    lib: STORE,
    test: `import { shout } from './lib.js';\nshout({ read: () => 'fake' });`,
    has: `async () => 'fake'`,
  },
  'a fake of a class in a variable': {
    lib: STORE,
    test: `import { shout } from './lib.js';\nconst fake = { read: () => 'fake' };\nshout(fake);`,
  },
  'a fake with a named function': {
    lib: STORE,
    test: `import { shout } from './lib.js';\nconst read = () => 'fake';\nshout({ read });`,
  },
  'a class of the same shape': {
    lib: STORE,
    test: `import { shout } from './lib.js';\nclass Fake { read() { return 'fake'; } }\nshout(new Fake());`,
    has: `async read() { return 'fake'`,
  },
  "a second maker of a factory's type": {
    lib: `${FACTORY}const inMemory = (): Store => ({ read: () => 'kept' });
export const go = () => shout(process.env.MEMORY ? inMemory() : open());`,
    has: `async () => 'kept'`,
  },
  'a stub for `typeof`': {
    lib: `${LOAD}export const go = (read: typeof load = load) => read().trim();`,
    test: `import { go } from './lib.js';\ngo(() => 'stub');`,
  },
  'a stub for a default': {
    lib: `${LOAD}export const go = (read = load) => read().trim();`,
    test: `import { go } from './lib.js';\ngo(() => 'stub');`,
  },
  'a result by a key that is a type': {
    lib: `${FS}const parts = { note: () => ${READ}, size: () => 1 };
type Loaded = { [Key in keyof typeof parts]: ReturnType<(typeof parts)[Key]> };
const all = (): Loaded => ({ note: parts.note(), size: parts.size() });
export const go = () => all().note.trim();`,
  },
  'a result that a conditional type infers': {
    lib: `${LOAD}type Result<F> = F extends () => infer R ? R : never;
const shout = (text: Result<typeof load>) => text.toUpperCase();
export const go = () => shout(load());`,
  },
  'a result that a wrapper puts in an object': {
    lib: `${LOAD}function boxed<F extends () => any>(fn: F): () => { value: ReturnType<F> } { return () => ({ value: fn() }); }
const read = boxed(load);
export const go = () => read().value.trim();`,
  },
  'a result that a wrapper hands on': {
    lib: `${LOAD}function logged<F extends () => any>(fn: F): () => ReturnType<F> { return () => fn(); }
const read = logged(load);
export const go = () => read().trim();`,
    has: '(await read())',
  },
  'a method in a record of functions': {
    lib: `${FS}const table: Record<string, () => string> = { note() { return ${READ}; }, none: () => '' };
export const go = () => table.note!().trim();`,
    has: 'string | Promise<string>',
  },
  'a default that nothing replaces': {
    lib: `${LOAD}export const go = (read: typeof load = load) => read().trim();`,
    has: '(await read())',
  },
};

const SERVER = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { go } from './lib.js';
const server = new McpServer({ name: 'case', version: '1.0.0' });
server.registerTool('go', {}, async () => ({ content: [{ type: 'text', text: String(await go()) }] }));
`;

const CASES = Object.entries({ ...SCRIPTS, ...TYPED }).map(([name, row], index) => ({
  ...row,
  name,
  folder: `src/case${index}/`,
  extension: name in TYPED ? 'ts' : 'js',
}));

let project: Scratch;
let reported: string[];
let errors: string[];
beforeAll(() => {
  const files = CASES.flatMap(({ folder, extension, lib, test = '' }) => [
    [`${folder}package.json`, '{ "type": "module", "private": true }'],
    [`${folder}server.${extension}`, SERVER],
    [`${folder}lib.${extension}`, lib],
    [`${folder}lib.test.${extension}`, test],
  ]);
  project = new Scratch({ 'note.txt': 'note\n', ...Object.fromEntries(files) });
  reported = project.lint('--rule', 'no-blocking-call').map(({ file }) => file.replaceAll('\\', '/'));
  project.lint('--fix', '--rule', 'no-blocking-call');
  errors = project.compile();
}, 240_000);
afterAll(() => project.remove());

test.for(CASES)('$name', ({ folder, extension, lib, has }) => {
  const [fixed, fixedTest] = ['lib', 'lib.test'].map((name) => project.read(`${folder}${name}.${extension}`));
  expect(reported).toContain(`${folder}lib.${extension}`);
  expect(errors.filter((error) => error.startsWith(folder))).toEqual([]);
  if (has) expect(`${fixed}${fixedTest}`).toContain(has);
  else expect(fixed).toBe(lib);
  const built = `./${folder.replace('src', 'dist')}`;
  const script = `await (await import('${built}lib.js')).go(); await import('${built}lib.test.js');`;
  const run = spawnSync(process.execPath, ['--input-type=module', '-e', script], { cwd: project.root });
  expect(run.status, String(run.stderr)).toBe(0);
});

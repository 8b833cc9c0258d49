// Callers that reach a function by another way than its imported name.
import { BY_COMPILER, FS, READ, server, testCases, untyped, type Case } from './cases.js';

/** A module whose `go` a tool calls, and a test of it. Without `has`, the compiler must refuse the fix. */
type Row = { lib: string; test?: string; has?: string };

const REQUIRE = `import { createRequire } from 'node:module';\nconst require = createRequire(import.meta.url);\n`;
const GO = `${FS}export function go() { return ${READ}; }\n`;
const STORE = `${FS}export class Store { read() { return ${READ}; } }
export const shout = (store: Store) => store.read().toUpperCase();
export const go = () => shout(new Store());\n`;
const FACTORY = `${FS}const open = () => ({ read: () => ${READ} });
type Store = ReturnType<typeof open>;
const shout = (store: Store) => store.read().toUpperCase();\n`;
const LOAD = `${FS}export function load() { return ${READ}; }\n`;
const CHECK = `if (go().trim() !== 'alpha') throw new Error('wrong text');`;

const visiting = (type: string, use: string, callback = `(name) => ${READ} + name`): Row => ({
  lib: `${FS}function visit(names: string[], each: ${type}) { return names.${use}; }
export const go = () => visit(['a'], ${callback});`,
  has: 'InOrder(names',
});
const loading = (load: string): Row => ({ lib: GO, test: `${load}\n${CHECK}`, has: '(await go())' });

const SCRIPTS: Record<string, Row> = {
  'a `require` that the new call still needs': {
    lib: `${REQUIRE}export const go = () => require('fs').readFileSync('a.txt', 'utf8');`,
    has: 'promises.readFile',
  },
  'a `require` under another name': {
    lib: `${REQUIRE.replace('const require', 'const load')}export const go = () => load('zlib').gzipSync('a').length;`,
    has: 'promisify(gzip)',
  },
  'a local module in parentheses': {
    lib: `export async function go() { const fs = await import('node:fs'); return (fs).readFileSync('a.txt'); }`,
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
    has: '(await cupboard.read()).trim()',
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
  },
  'a call through its type': {
    lib: `${GO}export const size = (read: typeof go) => read().length;`,
  },
  'a fake of a class': {
    lib: STORE,
    test: `import { shout } from './lib.js';\nshout({ read: () => 'fake' });`,
    has: `async () => 'fake'`,
  },
  "a second maker of a factory's type": {
    lib: `${FACTORY}const inMemory = (): Store => ({ read: () => 'kept' });
export const go = () => shout(process.env.MEMORY ? inMemory() : open());`,
    has: `async () => 'kept'`,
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

const SERVER = server("import { go } from './lib.js';", 'async () => reply(await go())');

function casesOf(rows: Record<string, Row>, extension: 'js' | 'ts'): Record<string, Case> {
  const caseOf = ({ lib, test = '', has }: Row): Case => ({
    files: {
      [`server.${extension}`]: extension === 'js' ? untyped(SERVER) : SERVER,
      [`lib.${extension}`]: lib,
      [`lib.test.${extension}`]: test,
    },
    ...(has ? { has: [has] } : { refused: BY_COMPILER }),
  });
  return Object.fromEntries(Object.entries(rows).map(([name, row]) => [name, caseOf(row)]));
}

testCases('in JavaScript', casesOf(SCRIPTS, 'js'));
testCases('in TypeScript', casesOf(TYPED, 'ts'));

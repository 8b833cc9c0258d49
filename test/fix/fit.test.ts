// What a fix writes must fit the file around it: its semicolons, names, imports and type check.
import { describe, expect, it } from 'vitest';
import { IGNORE_MISSING, IN_ORDER, SUPPORT_TWINS, TAKE_TURN } from '../../dist/src/fix/async/support.js';
import { applyEdits } from '../../dist/src/eslint/edits.js';
import { Draft } from '../../dist/src/fix/kit/draft.js';
import { runInWorker, timeSlices } from '../../dist/src/fix/loops/helpers.js';
import { sizeHelpers } from '../../dist/src/fix/size/helpers.js';
import * as deadlines from '../../dist/src/fix/timeout/helpers.js';
import { Workspace } from '../../dist/src/project/workspace.js';
import { withServer } from '../support/client.js';
import { Scratch } from '../support/scratch.js';

const SDK = `'@modelcontextprotocol/sdk/server/mcp.js'`;
const ESM = `import { McpServer } from ${SDK}\nimport { z } from 'zod'\nimport fs from 'node:fs'\n`;

/** With no semicolons. The body gives the answer in `out`. */
const serving = (body: string, declare = 'export function createServer ()') => `${declare} {
  const server = new McpServer({ name: 'case', version: '1.0.0' })
  server.registerTool('tool', { inputSchema: { n: z.number() } }, async ({ n }) => {
    ${body}
    return { content: [{ type: 'text', text: String(out).slice(0, 99) }] }
  })
  return server
}
`;
const hashing = (name: string) => `for (let i = 0; i < n; i++) out = createHash('${name}').update(out).digest('hex')`;
const CRYPTO = `import { createHash } from 'node:crypto'\n`;

const SERVERS: Record<string, Record<string, string>> = {
  'a turn ahead of a line that gains a bracket': {
    'server.js': `${ESM}let items
function load () { return (items ??= JSON.parse(fs.readFileSync('items.json', 'utf8'))) }
${serving(`load().push(n)\n    fs.writeFileSync('saved.json', JSON.stringify(items))\n    const out = items`)}`,
    'items.json': '[1]',
  },
  'a turn ahead of a line that has one': {
    'server.js': `${ESM}const state = {}
${serving(`(state.items ??= []).push(n)\n    fs.writeFileSync('saved.json', JSON.stringify(state))\n    const out = state.items`)}`,
  },
  'a pause ahead of a line that has one': {
    'server.js': `${ESM}${CRYPTO}${serving(`let out = 'a'
    for (let i = 0; i < n; i++) {
      ['md5', 'sha1'].forEach((name) => { out = createHash(name).update(out).digest('hex') })
    }`)}`,
  },
  'a removed line ahead of a leading semicolon': {
    'server.js': `${ESM}${serving(`let out = ''
    const { readFileSync } = await import('node:fs')
    ;[out] = readFileSync('package.json', 'utf8')`)}`,
  },
  'a new import ahead of a leading semicolon': {
    'server.cjs': `const { McpServer } = require(${SDK})
const { z } = require('zod')
const { readFileSync } = require('fs')

;(() => {})()
${serving(`const out = readFileSync('package.json', 'utf8')`, 'exports.createServer = function ()')}`,
  },
  'a type that is imported with no extension': {
    'src/server.js': `/** @typedef {import('./config').Name} Name */
${ESM}import data from './data.json' with { type: 'json' }
import { name } from './config.js'
${serving(`const out = fs.writeFileSync(name, String(data))`)}`,
    'src/config.js': `export const name = 'saved.txt'`,
    'src/data.json': '1',
  },
  'a path with no extension that only `require` follows': {
    'src/server.js': `${ESM}import { createRequire } from 'node:module'
const require = createRequire(import.meta.url)
if (process.env.LEGACY) require('./legacy')
${serving(`const out = fs.writeFileSync('saved.txt', '')`)}`,
    'src/legacy.js': 'export {}',
  },
  'a local that hides a promisified function': {
    'server.js': `${ESM}import zlib from 'node:zlib'
import { promisify } from 'node:util'
const gzip = promisify(zlib.gzip)
${serving(`const gzip = n > 0\n    const out = gzip && zlib.gzipSync(fs.readFileSync('package.json')).length`)}`,
  },
  'loops in one block': {
    'server.js': `${ESM}${CRYPTO}${serving(`let out = 'a'
    switch (n % 3) {
      case 0:
        ${hashing('md5')}
        break
      case 1:
        ${hashing('sha1')}
        break
      default:
        ${hashing('sha256')}
    }`)}`,
  },
};

const READ = `fs.readFileSync('package.json', 'utf8')`;
const forking = (before: string, step: string, top = '') => ({
  'server.js': `${ESM}${top}\n${serving(`${before}
    const out = await Promise.all([1, 2, 3].map(async (it) => { ${step} }))`)}`,
});
const BUDGET = `if (used > 0) return 'skipped'; used += ${READ}.length; return it`;
const WRITE = `fs.writeFileSync('saved.txt', '')`;

const FORKS = {
  'a budget that calls spend side by side': forking('let used = 0', BUDGET),
  'a budget that they spend within a turn': forking(`${WRITE}; let used = 0`, BUDGET),
  "the server's budget, spent so": forking(WRITE, BUDGET, 'let used = 0'),
  'a cache that they fill': forking(
    'const docs = new Map()',
    `if (!docs.has(0)) docs.set(0, [${READ}]); return docs.get(0).push(it)`,
  ),
  'a set that a helper fills': forking(
    'const seen = new Set()',
    `if (seen.has(0)) return 'skipped'; ${READ}; mark(seen); return it`,
    'function mark (set) { set.add(0) }',
  ),
  'a list under another name': forking(
    'const groups = { all: [] }',
    `const list = groups.all; if (list.length > 0) return 'skipped'; ${READ}; return list.push(it)`,
  ),
  "an instance of the request's own": forking(
    'const job = new Job()',
    'return job.run(it)',
    `class Job { used = 0; async run (it) { ${BUDGET.replaceAll('used', 'this.used')} } }`,
  ),
  'a budget that a method spends': forking(
    'const budget = new Budget()',
    `if (budget.left < 1) return 'skipped'; ${READ}; budget.use(); return it`,
    'class Budget { left = 1; use () { this.left-- } }',
  ),
  'a budget that is spent under `then`': forking('let used = 0', `return Promise.resolve().then(() => { ${BUDGET} })`),
  'a set that they use through closures': forking(
    'const seen = new Set(), has = () => seen.has(0), mark = () => seen.add(0)',
    `if (has()) return 'skipped'; ${READ}; mark(); return it`,
  ),
};

it.each(Object.entries({ ...SERVERS, ...FORKS }))('a server answers as before with %s', async (_, files) => {
  const project = new Scratch(files);
  const [entry] = Object.keys(files) as [string];
  const answer = () => withServer(project.root, entry, {}, (server) => server.call('tool', { n: 4 }));
  try {
    const before = await answer();
    expect(before).not.toHaveProperty('isError');
    const left = project.lint('--fix', '--unsafe-fixes');
    expect(left).toEqual([]);
    expect(project.read(entry)).not.toBe(files[entry]);
    expect(await answer()).toEqual(before);
  } finally {
    project.remove();
  }
});

it('takes a turn as a safe fix in a function that is only handed the shared set', () => {
  const project = new Scratch({
    'server.js': `${ESM}async function store (seen) { if (!seen.has(0)) seen.add(${READ}.length * 0) }
${serving(`const seen = new Set(), out = await Promise.all([n, 2].map(() => store(seen)))`)}`,
  });
  try {
    expect(project.lint('--fix')).toEqual([]);
    expect(project.read('server.js')).toMatch(/store \(seen\) \{\s*await takeTurn\(\)/);
  } finally {
    project.remove();
  }
});

it('has no safe fix where a callback that cannot take a turn checks the shared set', () => {
  const project = new Scratch({
    'server.js': `${ESM}${serving(`const seen = new Set(), store = async (it) => { ${READ}; seen.add(0); return it }
    const out = await Promise.all([n, 2].map((it) => (seen.has(0) ? 'skipped' : store(it))))`)}`,
  });
  try {
    expect(project.lint('--fix').map(({ rule }) => rule)).toEqual(['no-blocking-call']);
  } finally {
    project.remove();
  }
});

describe('the type check', () => {
  const HEAD = `import { McpServer } from ${SDK};\nimport { z } from 'zod';\n`;
  const SUM = 'for (let i = 0; i < n; i++) rows.push(i * i);';

  it.each<[string, string, string, object?]>([
    [
      'a type that is declared beside a loop',
      'src/a.ts',
      HEAD +
        serving(`let total = 0; type Row = number; const rows: Row[] = []; ${SUM.replace('i * i', 'total++')}
    const out: Row | undefined = rows[total];`),
    ],
    [
      'a list whose type a later line widens',
      'src/a.ts',
      HEAD + serving(`const rows = []; ${SUM} const out = rows.push('end');`),
    ],
    [
      'CommonJS that exports a type',
      'src/a.cts',
      `import mcp = require(${SDK});\nimport zod = require('zod');\nimport fs = require('node:fs');
export type Name = string;\nconst { McpServer } = mcp, { z } = zod;
${serving(`const out = fs.readFileSync('a', 'utf8') + n;`, 'function createServer ()')}createServer();`,
      { verbatimModuleSyntax: true },
    ],
    [
      'an import whose last use a fix takes away',
      'src/a.ts',
      `${HEAD}import { exec } from 'node:child_process';\nimport { promisify } from 'node:util';\nconst run = promisify(exec);
${serving('const out = await run(`echo ${s}`, { timeout: 9 });').replaceAll('n: z.number', 's: z.string').replace('{ n }', '{ s }')}`,
    ],
    [
      'a union of lists, and one of a type parameter',
      'src/a.ts',
      `${ESM}const sized = <Name extends string>(names: Name[]): Name[] => names.filter((it) => fs.readFileSync(it))
${serving(`const list: string[] | number[] = n > 1 ? sized(['a']) : [1].concat(n)
    const out: string[] = list.map((it) => fs.readFileSync(it, 'utf8'))`)}`,
    ],
    [
      'a function that is called where it stands',
      'src/a.ts',
      ESM +
        serving(`const name = process.env.NAME; let reads = 0
    if (!name || name.length === 0 || !process.env.HOME) throw new Error('unset')
    const out = (() => { reads += n + name.length; return fs.readFileSync(name, 'utf8') })() + reads`),
    ],
    [
      'a function that a comment types',
      'src/a.js',
      `// @ts-check\n${ESM}/** @type {(name: string, tidy: (text: string) => string) => string} */
const read = (name, tidy) => tidy(fs.readFileSync(name, 'utf8'))\n${serving(`const out = read('a', String) + n`)}`,
    ],
  ])('still passes with %s', (_, name, text, options = {}) => {
    const project = new Scratch({ [name]: text });
    try {
      expect(project.compile('dist', options)).toEqual([]);
      project.lint('--fix', '--unsafe-fixes');
      expect(project.read(name)).not.toBe(text);
      expect(project.compile('dist', options)).toEqual([]);
    } finally {
      project.remove();
    }
  });

  it.each([
    `let out: string; (() => { out = ${READ} })()`,
    `let text: string | null = null; (function () { text = ${READ} })(); const out = text.length`,
    `if (!process.env.NAME) throw new Error('unset'); const out = (() => fs.readFileSync(process.env.NAME))()`,
    `const c: { l?: string[] } = JSON.parse(String(n)); if (!c.l?.length) throw 1; const out = (() => fs.readFileSync(c.l.join()))()`,
    `const c = {} as { s: { k: 1; f: string } | { k: 2 } }; if (c.s.k !== 1) throw 1; const out = (() => fs.readFileSync(c.s.f))()`,
    `const c: { f?: string } = JSON.parse(String(n)); if (!c['f']) throw 1; const out = (() => { const { f } = c; return fs.readFileSync(f) })()`,
    `const named = (it?: string): it is string => !!it, c: { f?: string } = JSON.parse(String(n)); if (!named(c.f)) throw 1; const out = (() => fs.readFileSync(c.f))()`,
    `const name = process.env.NAME; const out = (() => { if (!name) throw 1; return fs.readFileSync(name) })() + name.trim()`,
    `process.env.NAME ??= 'a'; const out = (() => fs.readFileSync(process.env.NAME))()`,
    `let name = process.env.NAME; const out = name && (() => fs.readFileSync(name))(); name = undefined`,
  ])('would fail, so there is no fix, in %s', (body) => {
    const text = ESM + serving(`void n; ${body}`);
    const project = new Scratch({ 'src/a.ts': text });
    try {
      expect(project.compile('dist')).toEqual([]);
      expect(JSON.stringify(project.lint('--fix', '--unsafe-fixes'))).toContain('would be lost');
      expect(project.compile('dist')).toEqual([]);
    } finally {
      project.remove();
    }
  });

  const named = (type: string) =>
    `${type}\n/** @type {Reader} */\nconst read = (name) => fs.readFileSync(name, 'utf8')`;
  const passed = (type: string) => `/** @param {${type}} load */\nconst run = (load) => load()
/** @param {string} name */\nconst read = (name) => run(() => fs.readFileSync(name, 'utf8'))`;

  it.each([
    [named('/** @typedef {(name: string) => string} Reader */'), false],
    [named('/**\n * @callback Reader\n * @param {string} name\n * @returns {string}\n */'), false],
    [named('/** @typedef {(name: string) => string | Promise<string>} Reader */'), false],
    [passed('() => string'), false],
    [passed('() => unknown'), true],
    [passed('Function'), true],
    [`/** @typedef {() => string | Promise<string>} Load */\n${passed('Load')}`, true],
  ])('still passes in checked JavaScript with %s', (head, isFixed) => {
    const text = `// @ts-check\n${ESM}${head}\n${serving(`const out = read(String(n))`)}`;
    const project = new Scratch({ 'src/a.js': text });
    try {
      expect(project.compile('dist')).toEqual([]);
      const left = project.lint('--fix', '--unsafe-fixes');
      expect(left.map(({ message }) => message)).toEqual(isFixed ? [] : [expect.stringContaining('JSDoc type')]);
      expect(project.compile('dist')).toEqual([]);
    } finally {
      project.remove();
    }
  });

  it.each([
    ['a comment', '// @ts-check\n', {}],
    ['its jsconfig', '', { 'jsconfig.json': { compilerOptions: { checkJs: true } } }],
  ])('passes for every helper in JavaScript that %s checks, and each is known again', (_, head, files) => {
    const helpers = [TAKE_TURN, IGNORE_MISSING, runInWorker, timeSlices, sizeHelpers(1e6).limitResult];
    helpers.push(...Object.values(deadlines));
    helpers.push(...SUPPORT_TWINS.values(), ...IN_ORDER.values());
    const project = new Scratch({ 'src/a.js': `${head}export default [];\n`, ...files });
    const addHelpers = () => {
      const snapshot = new Workspace(project.root).snapshot();
      const source = snapshot.source(snapshot.files[0]!)!;
      const draft = new Draft(snapshot, 'file');
      const names = helpers.map((helper) => draft.helper(source, helper));
      return { names, text: applyEdits(source.text, draft.edits()) };
    };
    try {
      const { names, text } = addHelpers();
      project.write('src/a.js', text.replace('default []', `default [${names.join(', ')}]`));
      expect(project.compile('dist', { checkJs: true })).toEqual([]);
      expect(addHelpers()).toEqual({ names, text: project.read('src/a.js') });
    } finally {
      project.remove();
    }
  });
});

// What a fix writes must fit the file around it: its semicolons, names, imports and type check.
import { beforeAll, describe, expect, it } from 'vitest';
import { withServer } from '../../support/client.js';
import { Scratch } from '../../support/scratch.js';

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
  'a lock around a line that gains a bracket': {
    'server.js': `${ESM}let items
function load () { return (items ??= JSON.parse(fs.readFileSync('items.json', 'utf8'))) }
${serving(`load().push(n)\n    fs.writeFileSync('saved.json', JSON.stringify(items))\n    const out = items`)}`,
    'items.json': '[1]',
  },
  'a lock around a line that has one': {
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

it.each(Object.entries(SERVERS))('a server answers as before with %s', async (_, files) => {
  const project = new Scratch(files);
  const [entry] = Object.keys(files) as [string];
  const answer = () => withServer(project.root, entry, {}, (server) => server.call('tool', { n: 4 }));
  try {
    const before = await answer();
    expect(before).not.toHaveProperty('isError');
    const left = await project.lint('--fix', '--unsafe-fixes');
    expect(left).toEqual([]);
    expect(project.read(entry)).not.toBe(files[entry]);
    expect(await answer()).toEqual(before);
  } finally {
    project.remove();
  }
});

type Sample = [title: string, name: string, text: string];

/** Fixes each sample as a project of its own. They are compiled together, to share the work on the SDK's types. */
function fixEach(samples: Sample[], { options = {}, files = {} } = {}) {
  const outcomes = new Map<string, { errors: string[]; fixed: string; report: string }>();
  beforeAll(async () => {
    const packages = samples.flatMap(([, name, text], index) =>
      Object.entries({ 'package.json': { type: 'module' }, [name]: text, ...files }).map(([file, content]) => [
        `src/p${index}/${file}`,
        content,
      ]),
    );
    const project = new Scratch(Object.fromEntries(packages));
    expect(project.compile('dist', options)).toEqual([]);
    const reports: string[] = [];
    for (const index of samples.keys()) reports.push(await project.run('--fix', '--unsafe-fixes', `src/p${index}`));
    const errors = project.compile('dist', options);
    samples.forEach(([title, name], index) =>
      outcomes.set(title, {
        errors: errors.filter((error) => error.startsWith(`src/p${index}/`)),
        fixed: project.read(`src/p${index}/${name}`),
        report: reports[index]!,
      }),
    );
    return () => project.remove();
  });
  return (title: string) => outcomes.get(title)!;
}

describe('the type check', () => {
  const HEAD = `import { McpServer } from ${SDK};\nimport { z } from 'zod';\n`;
  const TSCONFIG = { compilerOptions: { strict: true, module: 'nodenext', types: ['node'] } };
  const SUM = 'for (let i = 0; i < n; i++) rows.push(i * i);';

  const TYPED: Sample[] = [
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
  ];
  const COMMONJS: Sample = [
    'CommonJS that exports a type',
    'src/a.cts',
    `import mcp = require(${SDK});\nimport zod = require('zod');\nimport fs = require('node:fs');
export type Name = string;\nconst { McpServer } = mcp, { z } = zod;
${serving(`const out = fs.readFileSync('a', 'utf8') + n;`, 'function createServer ()')}createServer();`,
  ];

  describe.each([
    ['with the usual options', TYPED, {}],
    ['under verbatimModuleSyntax', [COMMONJS], { verbatimModuleSyntax: true }],
  ])('%s', (_, samples, options) => {
    const outcomeOf = fixEach(samples, { options });
    it.each(samples)('still passes with %s', (title, _name, text) => {
      expect(outcomeOf(title).fixed).not.toBe(text);
      expect(outcomeOf(title).errors).toEqual([]);
    });
  });

  const NARROWED = [
    `let out: string; (() => { out = ${READ} })()`,
    `if (!process.env.NAME) throw new Error('unset'); const out = (() => fs.readFileSync(process.env.NAME))()`,
    `const name = process.env.NAME; const out = (() => { if (!name) throw 1; return fs.readFileSync(name) })() + name.trim()`,
  ].map((body): Sample => [body, 'src/a.ts', ESM + serving(`void n; ${body}`)]);

  describe('would fail', () => {
    const outcomeOf = fixEach(NARROWED, { files: { 'tsconfig.json': TSCONFIG } });
    it.each(NARROWED)('so there is no fix, in %s', (title, _name, text) => {
      expect(outcomeOf(title)).toEqual({
        errors: [],
        fixed: text,
        report: expect.stringContaining('would not compile'),
      });
    });
  });

  const named = (type: string) =>
    `${type}\n/** @type {Reader} */\nconst read = (name) => fs.readFileSync(name, 'utf8')`;
  const passed = (type: string) => `/** @param {${type}} load */\nconst run = (load) => load()
/** @param {string} name */\nconst read = (name) => run(() => fs.readFileSync(name, 'utf8'))`;

  const COMMENTED: [head: string, isFixed: boolean][] = [
    [named('/** @typedef {(name: string) => string} Reader */'), false],
    [named('/**\n * @callback Reader\n * @param {string} name\n * @returns {string}\n */'), false],
    [named('/** @typedef {(name: string) => string | Promise<string>} Reader */'), false],
    [passed('() => string'), false],
    [passed('() => unknown'), true],
    [passed('Function'), true],
    [`/** @typedef {() => string | Promise<string>} Load */\n${passed('Load')}`, true],
  ];

  describe('in checked JavaScript', () => {
    const textOf = (head: string) => `// @ts-check\n${ESM}${head}\n${serving(`const out = read(String(n))`)}`;
    const outcomeOf = fixEach(COMMENTED.map(([head]) => [head, 'src/a.js', textOf(head)]));
    it.each(COMMENTED)('still passes with %s', (head, isFixed) => {
      expect(outcomeOf(head).fixed.includes('readFileSync')).toBe(!isFixed);
      expect(outcomeOf(head).errors).toEqual([]);
    });
  });
});

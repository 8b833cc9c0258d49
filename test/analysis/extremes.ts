import { BLOCKS, HANGS } from '../support/command.js';
import { folderWith, type Files } from '../support/files.js';

export const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join('\n');

const IMPORT = `import fs from 'node:fs';\n`;

/** What lies at the far end of a chain whose parameter is `url`. */
const FAULTS = `${BLOCKS} return fetch(url);`;

/** A module whose `work` is given the caller's `url`. */
export const working = (body: string, rest = '') => `${IMPORT}export async function work(url) {\n${body}\n}\n${rest}\n`;

/** A server with a tool for each `name/index.ts`, and a tool `plain` that has one fault of its own. */
export function serverOf(files: Files) {
  const names = Object.keys(files).flatMap((file) => /^(\w+)\/index\.ts$/.exec(file)?.[1] ?? []);
  const server = [
    `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';`,
    `import { z } from 'zod';`,
    `const server = new McpServer({ name: 'server', version: '1' });`,
    `server.registerTool('plain', {}, async () => { ${HANGS} return { content: [] }; });`,
    ...names.map((name) => `import { work as ${name} } from './${name}/index.js';`),
    ...names.map(
      (name) => `server.registerTool('${name}', { inputSchema: { url: z.string() } }, async ({ url }) => {
        await ${name}(url);
        return { content: [] };
      });`,
    ),
  ];
  return folderWith({ 'package.json': { type: 'module' }, 'server.ts': server.join('\n'), ...files });
}

export const PLAIN_FINDING = 'server.ts:4 require-timeout';

const DEEP = 20_000;
const nested = (open: string, inner: string, close = '') => open.repeat(DEEP) + inner + close.repeat(DEEP);

/** Generators begin their files so, which makes a parser look for comments. */
const GENERATED = '/* eslint-disable no-empty */\n';

/** Modules that are skipped whole, and the reason that is given. */
export const SKIPPED: Record<string, [text: () => string, reason: string]> = {
  generated: [() => GENERATED + working(BLOCKS, 'use([1, 2, 3], "text");\n'.repeat(1_300_000)), 'over the limit'],
  blocks: [() => GENERATED + working(nested('{', BLOCKS, '}')), 'levels deep'],
  callbacks: [() => working(nested('run(() => ', 'url', ')')), 'levels deep'],
  objects: [() => working(`use(${nested('{ a: ', 'url', '}')})`), 'levels deep'],
  sums: [() => GENERATED + working(nested('url + ', 'url')), 'levels deep'],
  methods: [() => working(nested('', 'url', '.trim()')), 'levels deep'],
  conditions: [() => working(nested('if (url) run(); else ', 'run();')), 'levels deep'],
  types: [() => working(`let a: ${nested('Array<', 'string', '>')};`), 'levels deep'],
};

/** `layers` layers of two functions, each of which calls both of the next. */
function diamonds(first: string, body: (a: string, b: string, own: string) => string, last = FAULTS) {
  const layer = (index: number) =>
    ['a', 'b'].map((own) => `async function ${own}${index}(url) { ${body(`a${index + 1}`, `b${index + 1}`, own)} }`);
  const layers = lines(40, (index) => layer(index).join('\n'));
  return working(`await a0(${first});`, `${layers}\nasync function a40(url) { ${last} }\nasync function b40() {}`);
}

function chainOfFiles(): Files {
  const link = (next: string) =>
    `import { work as next } from '${next}';\nexport async function work(url) { await next(url); }`;
  const names = ['index', ...Array.from({ length: 1000 }, (_, index) => `f${index}`)];
  const textOf = (next?: string) => (next ? link(`./${next}.js`) : working(FAULTS));
  return Object.fromEntries(names.map((name, index) => [`files/${name}.ts`, textOf(names[index + 1])]));
}

/** Code that is followed to its end, where it blocks and fetches the caller's URL with no deadline. */
export const FOLLOWED: Record<string, () => Files> = {
  'long chains of calls': () => ({
    'calls/index.ts': working(
      'await f0(url);',
      `${lines(400, (i) => `function f${i}(url) { return f${i + 1}(url); }`)}\nfunction f400(url) { ${FAULTS} }`,
    ),
    'longest/index.ts': working(`url = url${' + url'.repeat(450)}; ${FAULTS}`),
  }),
  'a chain across 1,000 files': chainOfFiles,
  'a helper that is called in 300 ways': () => ({
    'callbacks/index.ts': working(
      `${lines(300, (i) => `await run(() => ${i});`)}\nawait run(() => { ${FAULTS} });`,
      'const run = (step) => inner(step);\nconst inner = (step) => step();',
    ),
    'shapes/index.ts': working(
      `${lines(300, (i) => `await get('https://example.com/', { k${i}: 1 });`)}\nawait get(url, {});`,
      `function get(url, options) { use(options); ${FAULTS} }`,
    ),
  }),
  'a pool whose list is filtered and refilled at each use': () => ({
    'pool/index.ts': working(
      FAULTS,
      `const pool = { entries: [] };
       function acquire() {
         pool.entries = pool.entries.filter((entry) => entry.isOpen());
         pool.entries.push({ isOpen: () => Math.random() > 0.5 });
         return { release() {} };
       }
       ${lines(150, () => 'acquire();')}`,
    ),
  }),
  'recursion and cycles': () => ({
    'mutual/index.ts': working(
      'await even(url);',
      `function even(url) { return url ? odd(url + 'a') : 0; }
       function odd(url) { if (url) return even(url.slice(1)); ${FAULTS} }`,
    ),
    'clique/index.ts': working(
      'await f0(url);',
      lines(
        12,
        (i) => `function f${i}(url) { ${lines(12, (j) => `if (url.length > ${j}) return f${j}(url + '${j}');`)} }`,
      ) + `\nfunction f12(url) { ${FAULTS} }`,
    ).replace('function f11(url) {', '$& if (!url) return f12(url);'),
    'cycle/index.ts': `import { other } from './other.js';\nexport const work = (url) => other(url);\nexport const n = 1;`,
    'cycle/other.ts': `${IMPORT}import { n, work } from './index.js';
      export function other(url) { if (url.length > n) return work(url.slice(n)); ${FAULTS} }`,
  }),
  '40 layers of diamonds': () => ({
    'constant/index.ts': diamonds('', (a, b) => `await ${a}(); await ${b}();`, BLOCKS).replace(
      'await a0();',
      'await a0(); await fetch(url);',
    ),
    'passed/index.ts': diamonds('url', (a, b) => `await ${a}(url); await ${b}(url);`),
    'changed/index.ts': diamonds('url', (a, b, own) => `await ${a}(url + '/${own}'); await ${b}(\`\${url}?${own}\`);`),
    'wrapped/index.ts': diamonds(
      '() => url',
      (a, b) => `await ${a}(() => url()); await ${b}(() => url());`,
      FAULTS.replace('(url)', '(url())'),
    ),
  }),
};

import { describe } from 'vitest';
import { SERVER, testSamples, tool } from '../support/marked.js';

const HEAD = `import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright';
const get = async (route: string) => (await fetch('https://api.example.org' + route)).json();
${SERVER}`;
const SHAPE = 'n: z.number(), few: z.number().max(50), title: z.string()';
const sends = (setUp: string, item: string, mark: string) =>
  `${HEAD}${tool(SHAPE, `${setUp}\nreturn { content: [${item}] };${mark && ` // ${mark}`}`)}`;
const text = (setUp: string, code: string, mark = '') => sends(setUp, `{ type: 'text', text: ${code} }`, mark);

describe('a result that is built to a size', () =>
  testSamples('no-unbounded-result', {
    repeated: text('', `'ab'.repeat(args.n * 2)`, '! asked'),
    padded: text('', `args.title.padEnd(args.n)`, '! asked'),
    'random bytes': text('', `randomBytes(args.n).toString('hex')`, '! asked'),
    'a filled list': text('', `new Array(args.n).fill('x').join('')`, '! asked'),
    'a generated list': text('', `JSON.stringify(Array.from({ length: args.n }, (_, id) => ({ id })))`, '! asked'),
    'a counted loop that pushes': text(
      `const all = []; for (let i = 0; i < args.n; i++) all.push('x');`,
      `all.join()`,
      '! asked',
    ),
    'a counted loop that appends': text(`let all = ''; for (let i = 0; i < args.n; i++) all += 'x';`, `all`, '! asked'),
    'a constant past the limit': text('', `'abc'.repeat(1024 * 1024)`, '! built'),
    "a constant past a host's limit": text('', `'x'.repeat(200_000)`, '!strict built'),
    'a maximum in the schema': text('', `'x'.repeat(args.few)`),
    'a clamp': text('', `'x'.repeat(Math.min(args.n, 80))`),
    'a check': text(`if (args.n > 80) throw new Error('no');`, `'x'.repeat(args.n)`),
    'an underline': text('', `args.title + '='.repeat(args.title.length) + '-'.repeat(80)`),
    'a cut': text('', `'x'.repeat(args.n).slice(0, 1000)`),
    'a cut list': text('', `JSON.stringify(Array.from({ length: args.n }, () => 1).slice(0, 10))`),
    'only its length': text(`const all = new Array(args.n).fill(0);`, '`${all.length} made`'),
  }));

const paged = (test: string, step: string) =>
  `let all = []; let cursor; let pages = 0;
  do { const page = await get('/items?cursor=' + cursor); ${step}; cursor = page.cursor; pages++; } while (${test});`;
const PUSH = 'all.push(...page.issues)';

describe('pages that are gathered', () =>
  testSamples('no-unbounded-result', {
    pushed: text(paged('cursor', PUSH), 'JSON.stringify(all)', '! pages'),
    concatenated: text(paged('cursor', 'all = all.concat(page.issues)'), `all.map((it) => it.name).join()`, '! pages'),
    'spread, and then listed': text(
      `${paged('cursor', 'all = [...all, ...page.issues]')} let out = ''; for (const it of all) out += '- ' + it.name;`,
      'out',
      '! pages',
    ),
    'up to the last that the reply names': text(
      `const all = []; let last = 1; for (let at = 1; at <= last; at++) { const page = await get('/p/' + at); ${PUSH}; last = page.last; }`,
      'JSON.stringify({ all })',
      '! pages',
    ),
    'a limit on pages': text(paged('cursor && pages < 5', PUSH), 'JSON.stringify(all)'),
    'a limit on items': text(
      paged('cursor && all.length < args.few', 'all = all.concat(page.issues)'),
      'JSON.stringify(all)',
    ),
    'cut afterwards': text(paged('cursor', PUSH), 'JSON.stringify(all.slice(0, 20))'),
    counted: text(paged('cursor', PUSH), 'String(all.length)'),
    searched: text(paged('cursor', PUSH), 'JSON.stringify(all.find((it) => it.name === args.title))'),
  }));

const shot = (options: string, mark = '') =>
  sends(
    `const page = await (await chromium.launch()).newPage(); const png = await page.screenshot(${options});`,
    `{ type: 'image', mimeType: 'image/png', data: png.toString('base64') }`,
    mark,
  );

describe('pictures', () =>
  testSamples('no-unbounded-result', {
    'a whole page': shot('{ fullPage: true, quality: 50 }', '! binary'),
    'a part': shot('{ clip: { x: 0, y: 0, width: 90, height: 90 } }'),
    'a compressed view': shot(`{ type: 'jpeg', quality: 50, fullPage: false }`),
  }));

const file = (path: string, setUp = '', mark = '') => text(setUp, `readFileSync(${path}, 'utf8')`, mark);

describe('a file is judged by who writes it', () =>
  testSamples('no-unbounded-result', {
    "the author's, whatever its extension": { 'terms.dat': 'a', 'index.ts': file(`join(__dirname, 'terms.dat')`) },
    "the author's, by its URL": { 'terms.md': 'a', 'index.ts': file(`new URL('./terms.md', import.meta.url)`) },
    "the author's, by the module's folder": file(`join(import.meta.dirname, '..', 'dist', 'widget.html')`),
    "the author's, but large": {
      'a.md': 'a'.repeat(1_100_000),
      'index.ts': file(`join(__dirname, 'a.md')`, '', '! whole'),
    },
    "a command's": file(
      `join(__dirname, 'report.json')`,
      `execFileSync('scan', [join(__dirname, 'report.json')]);`,
      '! whole',
    ),
    "the server's, from a reply": file(
      `join(__dirname, 'a.json')`,
      `writeFileSync(join(__dirname, 'a.json'), JSON.stringify(await get('/')));`,
      '! whole',
    ),
    "the author's, picked by the code": {
      'topics/a.md': 'a',
      'index.ts': file(`join(__dirname, 'topics', pick() + '.md')`, `const pick = () => String(Math.random());`),
    },
    "the server's, in a folder that it fills": file(
      `join(__dirname, 'cache', Math.random() + '.md')`,
      `writeFileSync(join(__dirname, 'cache', args.title), JSON.stringify(await get('/')));`,
      '! whole',
    ),
    "someone else's": file(`join(homedir(), 'notes.md')`, '', '! whole'),
  }));

describe("a host's limit", () =>
  testSamples('no-unbounded-result', {
    "Node's cap on output": text('', `execFileSync('make').toString()`, '!strict whole'),
    'a long cut': text('', `readFileSync(args.title, 'utf8').slice(0, 150_000)`, '!strict looseCut'),
    'a short cut': text('', `readFileSync(args.title, 'utf8').slice(0, 50_000)`),
  }));

describe("a fixed API's text", () => {
  const reply = (address: string, read: string, mark = '') =>
    text(`const reply = await fetch(${address}); const body = ${read};`, 'String(body)', mark);
  const EITHER = `reply.headers.get('content-type') === 'application/json' ? await reply.json() : await reply.text()`;
  testSamples('no-unbounded-result', {
    'as a fallback': reply(`'https://api.example.org/' + args.title`, EITHER),
    'as the only form': reply(`'https://api.example.org/' + args.title`, 'await reply.text()', '! whole'),
    "from the caller's host": reply('args.title', EITHER, '! whole'),
  });
});

// Which new waits are proven safe. Each unsafe case differs from a safe one in the one thing that its reason names.
import { describe, expect, test } from 'vitest';
import { rules } from '../../../rules/index.js';
import { fixersFor } from '../../../src/fix/index.js';
import { buildModel } from '../../../src/handlers/model.js';
import { projectWith, type Files } from '../../support/files.js';

interface Case {
  /** The body of the tool whose first blocking call or loop is judged. */
  body: string;
  top?: string;
  /** The body of another tool. */
  other?: string;
  files?: Files;
}

const HEAD = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { execFileSync, execSync, spawnSync } from 'node:child_process';
import { pbkdf2Sync } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
const server = new McpServer({ name: 'case', version: '1.0.0' });
const say = (value) => ({ content: [{ type: 'text', text: String(value) }] });
const inputSchema = { n: z.number(), s: z.string() };`;

/** `safe`, or the condition that failed, without its line numbers. */
function verdictOn(files: Files, tool = 'judged') {
  const model = buildModel(projectWith({ 'package.json': { type: 'module', private: true }, ...files }));
  const findings = rules
    .filter(({ name }) => /^no-(?:blocking-call|sync-metadata|busy-loop)$/.test(name))
    .flatMap((rule) => rule.check({ model, fixers: fixersFor(model), strict: false }))
    .filter(({ reach }) => reach!.handlers.some(({ name }) => name === tool))
    .sort((a, b) => a.node.pos - b.node.pos);
  const plan = findings[0]!.fix!('project');
  if ('blocked' in plan) return `no fix: ${plan.blocked}`;
  return plan.fixes[0]!.caveat?.replace(/^.*Not proven safe: /, '').replace(/:\d+/g, '') ?? plan.fixes[0]!.safety;
}

const verdictOf = ({ body, top = '', other = 'return say(1);', files }: Case) =>
  verdictOn({
    'src/index.js': `${HEAD}\n${top}
server.registerTool('judged', { inputSchema }, async ({ n, s }, extra) => { ${body} });
server.registerTool('other', { inputSchema }, async ({ n, s }) => { ${other} });`,
    ...files,
  });

const READ = "fs.readFileSync('motto.txt', 'utf8')";
const SAYS = `return say(${READ});`;
const run = (command: string) => `return say(execSync(${command}, { encoding: 'utf8' }));`;

test.each<[string, Case]>([
  ['a read', { body: SAYS }],
  ['a read of any file where nothing is written', { body: "return say(fs.readFileSync(path.join('docs', s)));" }],
  ['a read beside a write of another file', { body: SAYS, other: "fs.writeFileSync('notes.json', s);" }],
  ['a test for a file and a read', { body: `if (!fs.existsSync('motto.txt')) return say(''); ${SAYS}` }],
  [
    'a read in a helper of another file',
    {
      top: "import { load } from './load.js';",
      body: "return say(load('motto.txt'));",
      other: "fs.writeFileSync('notes.json', s);",
      files: { 'src/load.js': "import fs from 'fs'; export const load = (file) => fs.readFileSync(file, 'utf8');" },
    },
  ],
  [
    'constants that cannot change',
    {
      top: "const DIR = process.env.DIR ?? 'docs'; const NAMES = { a: 'a.md' }; const KINDS = ['a', 'b'];",
      body: 'return say(KINDS.includes(s) && fs.readFileSync(path.join(DIR, NAMES[s])));',
    },
  ],
  [
    'a caught error',
    {
      body: `try { ${SAYS} } catch (error) { console.error(error); return { ...say(error.message), isError: true }; }`,
    },
  ],
  [
    "the request's own objects",
    { body: `const seen = new Map(); seen.set(s, ${READ}); return say([...seen.values()].sort().join());` },
  ],
  [
    'an error class and a schema',
    {
      top: "class Empty extends Error { constructor() { super('empty'); this.code = 1; } } const Motto = z.string().min(1);",
      body: `if (!s) throw new Empty(); return say(Motto.parse(${READ}));`,
    },
  ],
  ['a command that changes nothing', { body: run("'git log --oneline | head -5'") }],
  ['a number in a command', { body: run('`sleep ${n}`') }],
  ['any operand of a program that only reads', { body: "return say(execFileSync('ls', ['-l', s]));" }],
  ['a path after the options of git', { body: "return say(spawnSync('git', ['log', '--', s]).stdout);" }],
  ['a pause beside an unknown command', { body: run("'sleep 1'"), other: run("'./build.sh'") }],
  ['a spin on the clock', { body: "const end = Date.now() + 50; while (Date.now() < end) {} return say('');" }],
  ['a wait on a cell', { body: "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, n); return say('');" }],
  ['key derivation', { body: "return say(pbkdf2Sync(s, 'salt', 100000, 32, 'sha256').toString('hex'));" }],
  [
    'closed work',
    { top: 'function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }', body: 'return say(fib(n));' },
  ],
  [
    'a plain GET in the same request',
    { body: `const motto = ${READ}; return say(motto + (await fetch('https://a.example/')).status);` },
  ],
  [
    'a logger in a record',
    {
      top: 'const logger = { info: (it) => console.error(it), warn(it) { console.error(it); } };',
      body: `logger.info(s); logger.warn(s); ${SAYS}`,
    },
  ],
  [
    'other names for a module',
    {
      top: 'const disk = fs.promises; const { writeFile } = disk;',
      body: SAYS,
      other: "await writeFile('a.txt', s); await disk.readFile(s);",
    },
  ],
  [
    'words from the command line, and a global pattern',
    {
      top: 'const DIRS = process.argv.slice(2); const BAD = /\\W/g;',
      body: "return say(fs.readFileSync(DIRS[0] + s.replace(BAD, '')));",
    },
  ],
  [
    'start-up that loads settings and makes a folder',
    {
      top: "import dotenv from 'dotenv'; import settings from './settings.js'; import pkg from '../package.json'; dotenv.config(); fs.mkdirSync(settings.dir); console.error(pkg.name);",
      body: SAYS,
      files: { 'src/settings.js': "export default { dir: 'docs' };" },
    },
  ],
  ["the name of git's branch", { body: run("'git branch --show-current'") }],
  [
    'a write by another server of the repository',
    {
      body: SAYS,
      files: {
        'src/admin.js': `${HEAD}\nserver.registerTool('set', { inputSchema }, async ({ s }) => fs.writeFileSync('motto.txt', s));`,
      },
    },
  ],
])('%s is safe', (_, sample) => expect(verdictOf(sample)).toBe('safe'));

describe('closed callers', () => {
  const load = `function load() { return ${READ}; }`;
  test.each<[string, Case, RegExp]>([
    ['the top level', { top: `${load} console.error(load());`, body: 'return say(load());' }, /top level/],
    ['a timer', { top: `${load} setInterval(() => load(), 1000);`, body: 'return say(load());' }, /src\/index\.js/],
    [
      'a call that is not awaited',
      { top: `async ${load}`, body: 'const motto = load(); return say(await motto);' },
      /not awaited at once/,
    ],
    ['a callback', { body: "return say(['a.txt'].map((it) => fs.readFileSync(it)));" }, /handed on/],
    [
      'a command of the package',
      {
        top: "import { load } from './load.js';",
        body: 'return say(load());',
        files: {
          'package.json': { type: 'module', bin: { motto: 'bin/motto' } },
          'bin/motto': "#!/usr/bin/env node\nimport { load } from '../src/load.js';\nconsole.log(load());",
          'src/load.js': `import fs from 'fs'; export ${load}`,
        },
      },
      /top level of a module, at bin\/motto/,
    ],
  ])('%s is not one', (_, sample, reason) => expect(verdictOf(sample)).toMatch(reason));
});

describe('the operation commutes', () => {
  const writes = /at src\/\w+\.js is not known to leave alone what/;
  test.each<[string, Case, RegExp]>([
    ['a write', { body: "fs.writeFileSync('a.txt', s);" }, /may write a file/],
    ['a read that creates its file', { body: "fs.readFileSync('a.txt', { flag: 'a+' });" }, /may write a file/],
    ['the same file', { body: SAYS, other: "fs.writeFileSync('./MOTTO.txt', s);" }, writes],
    ['a path that is not known', { body: SAYS, other: 'await fs.promises.writeFile(s, s);' }, writes],
    [
      'a folder above it',
      { body: "fs.readFileSync('docs/a.md');", other: "fs.rmSync('docs', { recursive: true });" },
      writes,
    ],
    [
      'a listing of a folder that is written',
      { body: "fs.readdirSync('docs');", other: "fs.writeFileSync('docs/a.md', s);" },
      writes,
    ],
    [
      'a write that nothing is seen to reach',
      { top: "export const reset = () => fs.writeFileSync('motto.txt', '');", body: SAYS },
      writes,
    ],
    [
      'one of the paths of a shared helper',
      {
        top: 'const save = (file) => fs.writeFileSync(file, "");',
        body: SAYS,
        other: "save('a.txt'); if (s === 'never' && false) save('motto.txt');",
      },
      writes,
    ],
    [
      'a module that is handed on',
      { top: 'const [disk] = [fs];', body: SAYS, other: "disk.writeFileSync('a.txt', s);" },
      writes,
    ],
    ['an unknown command', { body: SAYS, other: run("'./build.sh'") }, writes],
    [
      'an unknown library',
      { top: "import sharp from 'sharp';", body: SAYS, other: "await sharp(s).toFile('a.png');" },
      writes,
    ],
    [
      'a command that reads a written file',
      { body: run("'cat notes.json'"), other: "fs.writeFileSync('notes.json', s);" },
      writes,
    ],
    [
      'a search whose operands may be values of options',
      { body: run("'grep -r -A 1 word'"), other: "fs.writeFileSync('a.md', s);" },
      writes,
    ],
    [
      'a folder that is made on the way to another',
      { body: "fs.existsSync('out');", other: "fs.mkdirSync('out/logs', { recursive: true });" },
      writes,
    ],
    [
      'a change of the environment by another name',
      { top: 'const env = process.env;', body: `${READ}; return say(process.env.USER);`, other: 'env.USER = s;' },
      /environment/,
    ],
    ['a tool that ends the process', { body: SAYS, other: 'process.exit(0);' }, /end the process/],
    ['a change of directory', { body: SAYS, other: 'process.chdir(s);' }, /process\.chdir/],
    ['a change of the environment', { body: run("'whoami'"), other: 'process.env.PATH = s;' }, /environment/],
  ])('not with %s', (_, sample, reason) => expect(verdictOf(sample)).toMatch(reason));

  test.each([
    "'./ls'",
    "'./build.sh --version'",
    "'ls > list.txt'",
    "'ls; rm a'",
    "'echo $(rm a)'",
    "'sleep 1 &'",
    '`ls ${s}`',
    "'git add .'",
    "'git log --output=a.txt'",
    "'git -c core.pager=./x log'",
  ])('the command %s is not known to change nothing', (command) => {
    expect(verdictOf({ body: run(command) })).toMatch(/is not known to change nothing/);
  });

  test('nor is git with a word that may be an option', () => {
    expect(verdictOf({ body: "return say(execFileSync('git', ['log', s]));" })).toMatch(/not known to change nothing/);
  });
});

describe('the request is isolated', () => {
  const shared = (name: string) => new RegExp(`uses \`${name}\`, which other requests share, at src/index.js`);
  test.each<[string, Case, RegExp]>([
    ['a variable', { top: 'let count = 0;', body: `${READ}; return say(count);`, other: 'count++;' }, shared('count')],
    [
      'a record that is changed',
      { top: 'const state = { n: 0 };', body: `${READ}; return say(state.n);`, other: 'state.n = n;' },
      shared('state'),
    ],
    [
      'a record that is handed on',
      {
        top: 'const state = { n: 0 }; const bump = (it) => it.n++;',
        body: `${READ}; return say(state.n);`,
        other: 'bump(state);',
      },
      shared('state'),
    ],
    [
      'a part of a record',
      {
        top: 'const state = { list: [] };',
        body: `${READ}; return say(state.list.length);`,
        other: 'const { list } = state; list.push(s);',
      },
      shared('state'),
    ],
    [
      'a pattern with state',
      { top: 'const WORD = /\\w+/g;', body: `WORD.exec(s); ${READ}; return say(WORD.exec(s));` },
      shared('WORD'),
    ],
    [
      "a function's property",
      { top: 'function memo() {}', body: `memo.last = s; ${READ}; return say(memo.last);` },
      shared('memo'),
    ],
    [
      'a part of an address',
      {
        top: "const API = new URL('https://a.example');",
        body: `${READ}; return say(API.href);`,
        other: "const { searchParams } = API; searchParams.set('q', s);",
      },
      shared('API'),
    ],
    [
      'an export that CommonJS lets others assign',
      {
        top: "import settings from './settings.cjs';",
        body: `${READ}; return say(settings.project);`,
        other: 'const project = s; settings.project = project;',
        files: { 'src/settings.cjs': "const project = 'a'; module.exports = { project };" },
      },
      /other requests share/,
    ],
    ['a closure', { top: 'const next = ((n) => () => n++)(0);', body: `next(); ${SAYS}` }, shared('next')],
    ['the server', { body: `${READ}; await server.sendLoggingMessage({ level: 'info' });` }, shared('server')],
    ['a global', { body: `globalThis.last = s; ${SAYS}` }, /globalThis\.last/],
    [
      'state in a helper',
      { top: 'const seen = new Set(); function note(it) { seen.add(it); }', body: `note(s); ${SAYS}` },
      shared('seen'),
    ],
    [
      'a method',
      { top: `class Store { load() { return ${READ} + this.n; } }`, body: 'return say(new Store().load());' },
      /whitelist/,
    ],
    ['the clock', { body: `const start = Date.now(); ${READ}; return say(Date.now() - start);` }, /reads the clock/],
    ['the date', { body: `${READ}; return say(new Date());` }, /reads the clock/],
    ['the cancel signal', { body: `${READ}; return say(extra.signal.aborted);` }, /uses its context/],
    [
      'a promise that is pending',
      { body: `const reply = fetch('https://a.example/'); ${READ}; return say(await reply);` },
      /`fetch`/,
    ],
    ['a POST', { body: `${READ}; await fetch('https://a.example/', { method: 'POST' });` }, /`fetch`/],
    [
      'a patched built-in',
      { top: 'const lines = []; console.error = (it) => lines.push(it);', body: `console.error(s); ${SAYS}` },
      /console\.error/,
    ],
    [
      'another read of a written file',
      { body: `${READ}; await fs.promises.readFile('notes.json');`, other: "fs.writeFileSync('notes.json', s);" },
      /leave alone/,
    ],
    [
      'a spin on a flag',
      { top: 'let ready = false; setTimeout(() => (ready = true));', body: "while (!ready) {} return say('');" },
      shared('ready'),
    ],
  ])('not from %s', (_, sample, reason) => expect(verdictOf(sample)).toMatch(reason));

  test.each([
    ['console.error(name);', /^safe$/],
    ['calls++;', /`calls`/],
    ['console.error(args[1].signal.aborted);', /context/],
  ])("a wrapper's code is a part of the request: %s", (step, verdict) => {
    const guard = `const guard = (name, fn) => async (...args) => { try { return await fn(...args); } finally { ${step} } };`;
    const tools = `server.registerTool('judged', { inputSchema }, guard('judged', async () => { ${SAYS} }));
server.registerTool('other', { inputSchema }, guard('other', async () => say(calls++)));`;
    expect(verdictOn({ 'src/index.js': `${HEAD}\nlet calls = 0;\n${guard}\n${tools}` })).toMatch(verdict);
  });

  const dispatcher = (body: string) => ({
    'src/index.js': `import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import fs from 'node:fs';
let count = 0;
new Server({ name: 'case', version: '1.0.0' }).setRequestHandler(CallToolRequestSchema, async ({ params: { name } }) => {
  ${body}
});`,
  });
  test.each([
    [`switch (name) { case 'count': return count++; case 'judged': return ${READ}; }`, /^safe$/],
    [`if (name === 'count') return count++; if (name === 'judged') return ${READ}; return count;`, /^safe$/],
    [`switch (name) { case 'judged': ${READ}; case 'count': return count++; }`, /`count`/],
    [`if (name === 'judged') { ${READ}; } return count++;`, /`count`/],
  ])("a dispatcher's other branches count only where they run too: %s", (body, verdict) => {
    expect(verdictOn(dispatcher(body))).toMatch(verdict);
  });
});

// Every part of a message holds for every tool that it names.
import { describe, expect, onTestFinished, test } from 'vitest';
import { messagesOf, SERVER, testSamples, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

const IMPORTS = `import fs from 'node:fs';
import path from 'node:path';
import { exec, execFileSync, execSync } from 'node:child_process';
${SERVER}`;

async function said(rule: string, code: string): Promise<string[]> {
  const scratch = new Scratch({ 'package.json': { type: 'module' }, 'index.ts': IMPORTS + code });
  onTestFinished(() => scratch.remove());
  return (await messagesOf(scratch.root, rule)).map(({ message }) => message);
}

test.for([
  ['no-unvalidated-url', 'fetch(it)'],
  ['no-path-traversal', `fs.promises.writeFile(it, '')`],
  ['no-command-injection', `exec('ls ' + it)`],
] as const)('%s names the argument of each tool', async ([rule, call]) => {
  const tools =
    tool('one: z.string()', 'await use(args.one);', 'a') + tool('two: z.string()', 'await use(args.two);', 'b');
  expect(await said(rule, `const use = (it) => ${call};\n${tools}`)).toEqual([
    expect.stringContaining('The argument `one` or `two` of tools "a" and "b"'),
  ]);
});

test.for([
  ['no-argument-regexp', 'z.string()', `new RegExp(it).test('a')`],
  ['no-unbounded-read', 'z.string()', '(await (await fetch(it)).text()).length'],
  ['no-code-injection', 'z.string()', 'eval(`show("${it}")`)'],
  ['no-sql-injection', 'z.string()', "new (await import('pg')).Pool().query(`SELECT a FROM b WHERE c = '${it}'`)"],
  ['no-unbounded-concurrency', 'z.array(z.string())', 'Promise.all(it.map((url) => fetch(url)))'],
  ['no-busy-loop', 'z.number()', '{ for (let i = 0; i < it; i++) Math.sqrt(i); }'],
] as const)('%s names the argument of each tool too', async ([rule, schema, body]) => {
  const tools =
    tool(`one: ${schema}`, 'await use(args.one);', 'a') + tool(`two: ${schema}`, 'await use(args.two);', 'b');
  expect(await said(rule, `const use = async (it) => ${body};\n${tools}`)).toEqual([
    expect.stringMatching(/`one` or `two`.* of tools "a" and "b"/),
  ]);
});

test('work that is not cancelled runs on for the longest of its timeouts', async () => {
  const code = `const run = (timeout) => fetch('https://a.example', { signal: AbortSignal.timeout(timeout) });
${tool('', 'await run(60_000);', 'a')}${tool('', 'await run(300_000);', 'b')}`;
  expect(await said('require-cancellation', code)).toEqual([expect.stringContaining('up to 300 s')]);
});

test('a result that tools share names the source of each', async () => {
  const code = `const reply = (text) => ({ content: [{ type: 'text', text }] });
${tool('file: z.string()', `return reply(fs.readFileSync(args.file, 'utf8'));`, 'a')}
${tool('url: z.string()', 'const page = await fetch(args.url);\nreturn reply(await page.text());', 'b')}`;
  const [message] = await said('no-unbounded-result', code);
  expect(message).toMatch(/^Data of any size from `fs.readFileSync` \(.*\) or `page.text` .* tools "a" and "b"/);
});

test('matching lines are not a whole file', async () => {
  const body = `const found = [];
for (const line of fs.readFileSync(args.file, 'utf8').split('\\n')) if (line.includes('a')) found.push(line);
return { content: [{ type: 'text', text: found.join() }] };`;
  const [message] = await said('no-unbounded-result', tool('file: z.string()', body));
  expect(message).toMatch(/^Any amount of a file/);
});

test('making a folder changes no file', async () => {
  const [message] = await said('no-path-traversal', tool('dir: z.string()', 'fs.mkdirSync(args.dir);'));
  expect(message).toContain('can make a folder anywhere');
});

test('a metadata call is repeated only in the tools that loop', async () => {
  const code = `const has = (it) => fs.existsSync(it);
${tool('', `has('a');`, 'once')}${tool('names: z.array(z.string())', `args.names.forEach(() => has('a'));`, 'many')}`;
  expect(await said('no-blocking-call', code)).toEqual([expect.stringContaining('times in tool "many", and')]);
});

test("a server's single metadata calls are one warning", async () => {
  const code = tool('', `fs.existsSync('a');\nfs.mkdirSync('a');`, 'a') + tool('', `fs.statSync('a');`, 'b');
  expect(await said('no-sync-metadata', code)).toEqual([expect.stringContaining('3 places, in tools "a" and "b"')]);
});

test('a count is an upper bound where tools share an analysis that their constants would tell apart', async () => {
  const tools = Array.from({ length: 12 }, (_, index) => tool('', `check(${index % 2 === 0}, ${index});`, `t${index}`));
  const code = `import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
function check(isLoud, id) {\n${'String(id + 1);\n'.repeat(40)}if (isLoud) console.log('checked');\n}
${tools.join('')}await server.connect(new StdioServerTransport());`;
  expect(await said('no-stdout-in-stdio', code)).toEqual([expect.stringMatching(/"t0" and up to \d+ more/)]);
});

test('what stops other code from waiting is not said of this call', async () => {
  const code = `let notes = [];
const reset = () => { notes = []; };
class Session { constructor() { reset(); } }
${tool('', 'new Session();', 'a')}
${tool('', `const before = notes;\nfs.writeFileSync('a.json', JSON.stringify(before));\nnotes = [...before, 1];`, 'b')}`;
  expect(await said('no-blocking-call', code)).toEqual([
    expect.stringContaining('other code would have to wait for its lock, and cannot: called from a constructor'),
  ]);
});

const walkUp = (check: string, mark: string): string => `${IMPORTS}async function check(file) {
  let at = path.resolve(file);
  while (true) {
    try {
      const real = await fs.promises.realpath(at);
      ${check}
      return;
    } catch (error) {
      if (error.code !== 'ENOENT') throw error;
      at = path.dirname(at);
    }
  }
}
${tool('name: z.string()', `const file = path.join('/data', args.name);\nawait check(file);\nfs.writeFileSync(file, '');${mark}`)}`;

describe('a loop that only a return leaves', () =>
  testSamples('no-path-traversal', {
    'guards by what it checked': walkUp(`if (!real.startsWith('/data' + path.sep)) throw new Error('outside');`, ''),
    'guards nothing without a check': walkUp('', ' // ! joined'),
  }));

describe('commands that the caller is meant to write', () =>
  testSamples('no-command-injection', {
    'after sudo': IMPORTS + tool('line: z.string()', 'exec(`sudo -S ${args.line}`); // !strict anyCommand'),
    'as the user of sudo': IMPORTS + tool('user: z.string()', 'exec(`sudo -u ${args.user} ls`); // ! unquoted'),
    'after a program under sudo': IMPORTS + tool('dir: z.string()', 'exec(`sudo ls ${args.dir}`); // ! unquoted'),
    "checked with a shell's parser": `import { parse } from 'shell-quote';\n${IMPORTS}${tool(
      'line: z.string()',
      `if (!parse(args.line).every((it) => typeof it === 'string') || !args.line.startsWith('git ')) throw new Error();\nexec(args.line);`,
    )}`,
  }));

describe('commands that end at once', () =>
  testSamples('require-timeout', {
    'need a deadline only under strict':
      IMPORTS +
      tool(
        'pid: z.number()',
        `execSync('pwd'); // !strict process\nexecFileSync('kill', [String(args.pid)]); // !strict process`,
      ),
    'are alone in their line':
      IMPORTS +
      tool('rest: z.string()', "execSync('pwd && make'); // ! process\nexecSync(`ps ${args.rest}`); // ! process"),
  }));

describe('a timer that drops items from a list', () =>
  testSamples('no-blocking-call', {
    'is no part of the request that adds one': `${IMPORTS}const open = [];
setInterval(() => { for (let at = 0; at < open.length; at++) if (!fs.readFileSync(open[at]).length) open.splice(at, 1); }, 1000);
${tool('', `open.push('a');`)}`,
  }));

describe('what a message claims is known', () => {
  testSamples('no-unvalidated-url', {
    "a password that the caller stores over the server's": `import { Client } from 'pg';
${SERVER}class Settings {
  config = { host: process.env.HOST, password: process.env.PASSWORD };
  replace({ host, password }) { this.config = { host, password }; }
  connect() { return new Client({ host: this.config.host, password: this.config.password }); }
}
const settings = new Settings();
${tool('host: z.string(), password: z.string()', 'settings.replace(args);\nsettings.connect();')}`,
    'a password that the caller stores field by field': `import { Client } from 'pg';
${SERVER}const config = { host: process.env.HOST, password: process.env.PASSWORD };
${tool('host: z.string(), password: z.string()', 'config.host = args.host;\nconfig.password = args.password;', 'set')}
${tool('', 'new Client({ host: config.host, password: config.password });')}`,
    "a stored password that falls back on the server's": `import { Client } from 'pg';
${SERVER}let config = {};
${tool(
  'host: z.string(), password: z.string().optional()',
  `config = { host: args.host, password: args.password ?? process.env.PASSWORD };
new Client({ host: config.host, password: config.password }); // ! secret`,
)}`,
    'a denylist and a look-up, with a later test of the name': `import { Agent } from 'undici';\n${SERVER}${tool(
      'url: z.string()',
      `const { hostname } = new URL(args.url);
if (hostname === '127.0.0.1' || !hostname.endsWith('example.org')) return;
await fetch(args.url, { dispatcher: new Agent({ connect: { lookup: (name, _, done) => done(null, name) } }) });`,
    )}`,
    'names that are allowed are no denylist': `${SERVER}${tool(
      'a: z.string(), b: z.string(), c: z.string(), remote: z.boolean()',
      `const isLocal = (host) => host === 'localhost' || host === '127.0.0.1';
if (!args.remote && !isLocal(new URL(args.a).hostname)) return;
await fetch(args.a); // ! unchecked
const { hostname } = new URL(args.b);
if (hostname !== 'localhost' && !hostname.endsWith('example.org')) return;
await fetch(args.b); // ! suffix
if (isLocal(new URL(args.c).hostname)) return;
await fetch(args.c); // ! denylist`,
    )}`,
  });

  const matched = (pattern: RegExp, mark = '') =>
    IMPORTS +
    tool(
      'id: z.string()',
      `if (!${pattern}.test(args.id)) return;\nfs.readFileSync(path.resolve('/data', args.id));${mark}`,
    );
  testSamples('no-path-traversal', {
    'a pattern with single dots and inner slashes': matched(/^(\d{4}\.\d{4,5}|[a-z-]+\/\d{7})$/),
    'a pattern of segments with an extension': matched(/^\w+(?:\/\w+)*(\.\w+)?$/),
    'a pattern whose dots can meet': matched(/^\w+\/(?:\.\w*\/?)+$/, ' // ! joined'),
    'a pattern that repeats a group by reference': matched(/^a\/(\.)\1\/\w+$/, ' // ! joined'),
    'a pattern that can start with a slash': matched(/^\w*\/\w+\.txt$/, ' // ! absolute'),
    "a link's source is not changed": `${IMPORTS}${tool(
      'source: z.string(), target: z.string()',
      `fs.symlinkSync(args.source, '/data/link');\nfs.symlinkSync('/data/file', args.target); // ! written`,
    )}`,
  });

  test.for([
    ['for (let i = args.start; i < args.start + args.count; i++) rows.push(`row ${i}`);'],
    [
      `const times = [];
for (let at = args.start; at <= args.count && !rows.length; at++) times.push(at);
for (let i = 0; i < times.length; i++) rows.push('row');`,
    ],
  ])('where a loop starts does not set its size: %s', async ([loop]) => {
    const body = `const rows = [];\n${loop}\nreturn { content: [{ type: 'text', text: rows.join() }] };`;
    expect(await said('no-unbounded-result', tool('start: z.number(), count: z.number()', body))).toEqual([
      expect.stringContaining('with `count`'),
    ]);
  });

  test('arguments that reach one shell in different quotes get the claim that holds for both', async () => {
    const tools =
      tool('a: z.string()', 'run(`ls ${args.a}`);', 'a') + tool('b: z.string()', 'run(`ls "${args.b}"`);', 'b');
    expect(await said('no-command-injection', `const run = (line) => exec(line);\n${tools}`)).toEqual([
      expect.stringContaining('where it can run any command'),
    ]);
  });

  const printing = (program: string, text: string, marks = ['', '']) =>
    `import { spawn } from 'node:child_process';\n${SERVER}${tool(
      'name: z.string()',
      `const out = await new Promise((resolve) => {
const child = spawn('${program}', [args.name]);${marks[0]}
let all = '';
child.stdout.on('data', (chunk) => (all += chunk));
child.on('close', () => resolve(all));
});
return { content: [{ type: 'text', text: ${text} }] };${marks[1]}`,
    )}`;
  const MATCHES = `out.split('\\n').filter((line) => line.includes('a')).join()`;
  testSamples('no-unbounded-read', {
    'a program that prints little': printing('pgrep', MATCHES),
    'a program that prints much': printing('journalctl', MATCHES, [' // ! output', '']),
  });
  testSamples('no-unbounded-result', {
    "a program's location": printing('which', 'out'),
    "a program's log": printing('journalctl', 'out', ['', ' // ! whole']),
  });

  testSamples('no-argument-regexp', {
    'an option of a locator runs in the browser': `import { chromium } from 'playwright';\n${SERVER}${tool(
      'name: z.string()',
      `const page = await (await chromium.launch()).newPage();
await page.getByRole('button', { name: new RegExp(args.name, 'i') }).click();
const own = { name: new RegExp(args.name) }; // ! whole
own.name.test(await page.title());`,
    )}`,
  });

  testSamples('require-error-listener', {
    'a program that a test has just run is there': `import { execFile, spawn } from 'node:child_process';
import { promisify } from 'node:util';
const isUp = () => promisify(execFile)('docker', ['info']).then(() => true, () => false);
${SERVER}${tool('', `if (!(await isUp())) return;\nspawn('docker', ['login']);\nspawn('podman', ['login']); // ! unheard`)}`,
  });
});

test('tools that a test of their input may keep from a call are an upper bound', async () => {
  const code = `function capture(id) { if (id) return; execSync('make'); }\n`;
  const [a, b, c] = ['a', 'b', 'c'].map((name) => tool('id: z.string()', 'capture(args.id);', name));
  expect(await said('no-blocking-call', code + a + b)).toEqual([expect.stringContaining('in tool "a" or "b" blocks')]);
  expect(await said('no-blocking-call', code + a + b + c)).toEqual([
    expect.stringContaining('"a" and up to 2 more blocks'),
  ]);
});

test('a count says where not all that it counts are tools', async () => {
  const code = `const log = () => void execSync('make');\nserver.prompt('c', log);\n`;
  expect(await said('no-blocking-call', code + tool('', 'log();', 'a') + tool('', 'log();', 'b'))).toEqual([
    expect.stringContaining('in tool "a" and 2 more handlers'),
  ]);
});

test('the calls of a runner that takes no deadline are one finding, and removing a file needs none', async () => {
  const body = 'await Bun.$`make a`;\nawait Bun.$`make b`;\nawait Bun.$`rm -r /a`;\nawait Bun.$`rm -f /a`;';
  expect(await said('require-timeout', tool('', body, 'a'))).toEqual([
    expect.stringContaining('no deadline in 3 calls'),
  ]);
});

testSamples('no-command-injection', {
  'a line for the shell behind ssh': `${IMPORTS}${tool(
    'name: z.string()',
    `execFileSync('ssh', ['-T', 'box', 'ls ' + args.name]); // ! unquoted
execFileSync('ssh', ['box', 'ls ' + Number(args.name)]);
execFileSync('ssh', ['--', 'me@' + args.name]);`,
  )}`,
});

test('a tool with no name counts beside those that have one', async () => {
  const code = `const load = async () => ({ content: [{ type: 'text', text: String(execSync('make').length) }] });
for (const name of ['a', 'b']) server.tool(name, {}, load);
server.tool(process.env.NAME, {}, () => load());`;
  expect(await said('no-blocking-call', code)).toEqual([expect.stringContaining('in tool "a" and 2 more')]);
});

test('a tool that two servers offer counts once in a shared cause', async () => {
  const code = `import axios from 'axios';
const client = axios.create({ baseURL: 'https://a.example' });
const other = new McpServer({ name: 'other', version: '1.0.0' });
server.tool('a', {}, async () => void (await client.get('/a')));
other.tool('a', {}, async () => void (await client.get('/b')));`;
  expect(await said('require-timeout', code)).toEqual([expect.stringContaining('2 calls, in tool "a".')]);
});

describe('a check that real servers make', () => {
  const removing = (check: string, mark = '') =>
    `${IMPORTS}const TABLE = { a: 1 };\nconst map = new Map([['a', 1]]);\nconst config = JSON.parse(process.env.CONFIG);\n` +
    tool('name: z.string(), own: z.record(z.string())', `${check}\nfs.rmSync(path.join('/data', args.name));${mark}`);
  testSamples('no-path-traversal', {
    'an entry of a table': removing('if (!TABLE[args.name]) return;'),
    'an entry of a map': removing('const entry = map.get(args.name);\nif (!entry) return;'),
    'an entry of the configuration': removing('const entry = config.sources[args.name];\nif (!entry) return;'),
    'an entry that must be missing': removing('if (TABLE[args.name]) return;', ' // ! joined'),
    "an entry of the caller's table": removing('if (!args.own[args.name]) return;', ' // ! joined'),
    'a `get` that is no look-up': removing(
      'const reply = config.client.get(args.name);\nif (!reply) return;',
      ' // ! joined',
    ),
  });

  const cutting = (test: string, mark = '') =>
    IMPORTS +
    tool(
      'name: z.string()',
      `let text = fs.readFileSync(args.name, 'utf8');\nif (${test}) text = text.slice(0, 900);\nreturn { content: [{ type: 'text', text }] };${mark}`,
    );
  testSamples('no-unbounded-result', {
    'a cut of a text that is there': cutting('text && text.length > 900'),
    'a cut of a text that is not': cutting('!text', ' // ! whole'),
  });

  testSamples('no-sql-injection', {
    'a name in brackets': `import sql from 'mssql';\n${SERVER}${tool(
      'a: z.string(), b: z.string()',
      "await sql.query('USE [' + args.a.replace(/]/g, ']]') + ']');\nawait sql.query('USE [' + args.b + ']'); // ! name",
    )}`,
  });

  test('a prefix is no name of a tool', async () => {
    const code = "server.tool(`run_${process.env.KEY}`, {}, () => execSync('make'));";
    expect(await said('no-blocking-call', code)).toEqual([expect.stringContaining('in a tool blocks')]);
  });
});

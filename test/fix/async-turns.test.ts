import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { withServer, type Connection } from '../support/client.js';
import { Scratch } from '../support/scratch.js';

const RULES = ['--rule', 'no-blocking-call', '--rule', 'no-sync-metadata'];

const tool = (name: string, body: string) =>
  `server.registerTool('${name}', { inputSchema: { s: z.string() } }, async ({ s }) => {\n${body}\n});\n`;

/** Each is a server of its own, so that none gets a turn on another's account. */
const fileOf = (code: string) => `import { exec, execFileSync, execSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';
const server = new McpServer({ name: 'case', version: '1.0.0' });
const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });
export const createServer = () => server;
${code}
`;

const update = (item: string) =>
  `const notes = JSON.parse(fs.readFileSync('notes.json', 'utf8'));\nnotes.push(${item});\nfs.writeFileSync('notes.json', JSON.stringify(notes));`;
const ADD = tool('add', `${update('s')}\nreturn text(notes.length);`);
const READ = tool('read', "return text(fs.readFileSync('fixed.txt'));");
const RUN = "execSync('make');\nreturn text(1);";
const CRON = "import { Cron } from 'croner';\n";
const LOG =
  "class Job { constructor() { fs.appendFileSync(`logs/${Date.now()}.jsonl`, 'x'); } }\n" +
  tool('start', 'new Job();\nreturn text(1);');

/** Code whose tools get a safe fix, and the lines ahead of which it takes a turn. */
const SAFE: Record<string, [code: string, guarded: string[]]> = {
  'a signal listener': [`${ADD}process.on('SIGINT', () => process.exit(0));`, ['return process.exit(0);']],
  'a listener that closes first': [
    `${ADD}process.once('SIGTERM', async () => {\nawait server.close();\nprocess.exit(0);\n});`,
    ['await server.close();', 'process.exit(0);'],
  ],
  'a listener that only closes, and only once': [
    `${ADD}let done;\nasync function stop() {\nif (done) return;\ndone = true;\nawait server.close();\n}\nfor (const it of ['SIGINT', 'SIGTERM']) process.on(it, stop);`,
    ['await server.close();'],
  ],
  'a closing that its listener does not wait for': [
    `${ADD}async function stop() {\nawait server.close();\n}\nprocess.on('SIGINT', () => {\nstop();\nconsole.error('closed');\n});`,
    [],
  ],
  'a listener that tidies up': [
    `import { db } from 'store';\n${ADD}process.on('SIGINT', () => {\ndb.close();\nprocess.exit(0);\n});`,
    ['db.close();'],
  ],
  'a shared shutdown': [
    `${ADD}let done;\nfunction stop() {\nif (done) return;\ndone = true;\nprocess.exit(0);\n}\nprocess.on('SIGINT', () => {\nstop();\n});`,
    ['stop();'],
  ],
  'an exit after a promise': [
    `${ADD}process.on('SIGINT', () => {\nserver.close().finally(() => {\nprocess.exit(0);\n});\n});`,
    ['server.close().finally(async () => {', 'process.exit(0);'],
  ],
  'an exit in a hook': [`${ADD}server.server.onclose = () => {\nprocess.exit(0);\n};`, ['process.exit(0);']],
  'an exit in a tool': [
    ADD + tool('quit', "if (s === 'now') {\nprocess.exit(0);\n}\nreturn text(1);"),
    ['process.exit(0);'],
  ],
  'an exit once serving is over': [
    `${ADD}await server.connect(new StdioServerTransport());\nawait once(process.stdin, 'end');\nprocess.exit(0);`,
    ['process.exit(0);'],
  ],
  'a read, and an exit at the end of input': [
    `${READ}process.stdin.on('end', () => {\nprocess.exit(0);\n});`,
    ['process.exit(0);'],
  ],
  'a read, and an exit on a signal': [`${READ}process.on('SIGINT', () => process.exit(0));`, []],
  'an exit at start-up': [`${ADD}if (!process.env.KEY) process.exit(1);`, []],
  'an exit after a failed start': [
    `${ADD}server.connect(new StdioServerTransport()).catch(() => process.exit(1));`,
    [],
  ],
  'an exit in the turn of the write': [tool('last', `${update('s')}\nprocess.exit(0);`), []],
  'an exit while exiting': [`${ADD}process.on('exit', () => process.exit(3));`, []],

  'a name from the clock': [
    tool('shot', "const file = `${Date.now()}.png`;\nexecFileSync('shot', [file]);\nreturn text(file);"),
    ['const file = `${Date.now()}.png`;'],
  ],
  'a clock in a helper': [
    'const stamp = () => new Date().toISOString();\n' + tool('run', `const at = stamp();\n${RUN}`),
    ['const at = stamp();'],
  ],
  'a clock in the caller': [
    "const make = () => execSync('make');\n" +
      tool('run', 'const start = performance.now();\nmake();\nreturn text(performance.now() - start);'),
    ['const start = performance.now();'],
  ],
  'a clock in a logger': ['function log() { console.error(Date.now()); }\n' + tool('run', `log();\n${RUN}`), []],
  'a date that is given': [tool('run', `const day = new Date(s);\n${RUN}`), []],
  'a clock before another wait': [tool('run', `const start = Date.now();\nawait fetch(s);\n${RUN}`), []],
  'a clock around other waits too': [
    "async function work(s) { execSync('make'); await fetch(s); }\n" +
      tool('run', 'const start = Date.now();\nawait work(s);\nreturn text(Date.now() - start);'),
    [],
  ],

  'a folder that is made by a call that stays': [
    "class Store { constructor() { fs.mkdirSync('out', { recursive: true }); } }\n" +
      tool('save', "new Store();\nfs.writeFileSync('out/a.txt', s);\nreturn text(1);"),
    ['new Store();'],
  ],
  'a reader of what is set after the call': [
    'let current;\n' +
      tool('select', "fs.readFileSync('fixed.txt');\ncurrent = s;\nreturn text(1);") +
      tool('current', 'return text(current);'),
    ['return text(current);'],
  ],
  'a path that is resolved while another tool is in another folder': [
    "import { resolve } from 'node:path';\n" +
      tool('run', "process.chdir('a');\nexecSync('make');\nprocess.chdir('..');\nreturn text(1);") +
      tool('read', 'const file = resolve(s);\nreturn text(fs.readFileSync(file));'),
    ["process.chdir('a');", 'const file = resolve(s);'],
  ],
  'a command that is awaited already': [
    tool('run', RUN) + tool('show', "const { stdout } = await promisify(exec)('cat HEAD');\nreturn text(stdout);"),
    ["const { stdout } = await promisify(exec)('cat HEAD');"],
  ],
  'a harmless command that is awaited already': [
    tool('run', RUN) + tool('who', "return text((await promisify(exec)('whoami')).stdout);"),
    [],
  ],
  'a job that uses another file': [`${CRON}${ADD}new Cron('* * * * *', () => fs.writeFileSync('beat.txt', ''));`, []],
  'a retry at start-up': [`import retry from 'p-retry';\n${ADD}await retry(() => {\n${update('1')}\n});`, []],
  'a log in another folder': [
    LOG +
      tool(
        'cut',
        "for (const name of fs.readdirSync('texts')) fs.writeFileSync(`texts/${name}.txt`, fs.readFileSync(`texts/${name}.txt`));\nreturn text(1);",
      ),
    [],
  ],
};

/** Code in which `--fix` must leave a tool's write as it is. */
const UNSAFE: Record<string, string> = {
  'an exit that is itself the listener': `${ADD}process.on('SIGINT', process.exit);`,
  'an exit in the callback of an unknown library': `import onDeath from 'death';\n${ADD}onDeath(() => process.exit(0));`,
  'a shutdown that also runs on exit': `import { db } from 'store';\n${ADD}async function stop() {\ndb.close();\nprocess.exit(0);\n}\nprocess.on('SIGINT', stop);\nprocess.on('exit', () => stop());`,
  'an exit that its caller does not wait for': `${ADD}async function stop() {\nprocess.exit(1);\n}\n${tool('send', 'if (!s) stop();\nawait fetch(s);\nreturn text(1);')}`,
  'an exit after idle time': `let idle;\n${tool('add', `clearTimeout(idle);\nidle = setTimeout(() => process.exit(0), 9000);\nawait fetch(s);\n${update('s')}\nreturn text(1);`)}`,
  'a scheduled job': `${CRON}${ADD}new Cron('* * * * *', () => {\n${update('1')}\n});`,
  'a subscription': `import { feed } from 'feed';\n${ADD}feed.subscribe((item) => {\n${update('item')}\n});`,
  'a hook': `${ADD}const channel = new BroadcastChannel('a');\nchannel.onmessage = ({ data }) => {\n${update('data')}\n};`,
  'a log that is rewritten':
    LOG +
    tool(
      'cut',
      "for (const name of fs.readdirSync('logs')) fs.writeFileSync(`logs/${name}`, fs.readFileSync(`logs/${name}`).subarray(9));\nreturn text(1);",
    ),
  'a module that is required':
    'const require = createRequire(import.meta.url);\n' +
    tool('set', "fs.writeFileSync('conf.js', s);\nreturn text(1);") +
    tool('get', "return text(require('./conf').a);"),
  'a module that is imported afresh':
    tool('set', "fs.writeFileSync('conf.mjs', s);\nreturn text(1);") +
    tool('get', 'return text((await import(`./conf.mjs?v=${Date.now()}`)).a);'),
};

/** The servers that are run. */
const SERVED = {
  quit: ADD + tool('quit', 'setTimeout(() => process.exit(0));\nreturn text(1);'),
  piped: `${ADD}process.stdin.on('end', () => process.exit(0));\nawait server.connect(new StdioServerTransport());`,
  folders:
    tool(
      'create',
      "fs.mkdirSync(`projects/${s}`, { recursive: true });\nfs.writeFileSync(`projects/${s}/meta.json`, '1');\nreturn text(1);",
    ) +
    tool(
      'list',
      "return text(fs.readdirSync('projects').map((name) => fs.readFileSync(`projects/${name}/meta.json`)).length);",
    ),
  cache:
    tool('get', "return text(fs.existsSync(`cache/${s}.json`) ? fs.readFileSync(`cache/${s}.json`) : 'miss');") +
    tool('clear', "for (const name of fs.readdirSync('cache')) fs.unlinkSync(`cache/${name}`);\nreturn text(1);"),
  clock: tool('name', "const name = Date.now();\nexecFileSync(process.execPath, ['-e', '']);\nreturn text(name);"),
};

const CODES = {
  ...Object.fromEntries(Object.entries(SAFE).map(([name, [code]]) => [name, code])),
  ...UNSAFE,
  ...SERVED,
};
const pathOf = (name: string) => `src/${name.replace(/\W+/g, '-')}.js`;

let project: Scratch;

beforeAll(() => {
  project = new Scratch(Object.fromEntries(Object.entries(CODES).map(([name, code]) => [pathOf(name), fileOf(code)])));
  project.lint('--fix', ...RULES);
}, 120_000);
afterAll(() => project.remove());

const toolsOf = (name: string) =>
  project
    .read(pathOf(name))
    .match(/^server\.registerTool[^]*?^\}\);/gm)!
    .join('\n');

describe('--fix', () => {
  it.each(Object.keys(SAFE))('takes the turns that are needed with %s', (name) => {
    const guarded = [...project.read(pathOf(name)).matchAll(/await takeTurn\(\);\s*(.*)/g)].map(([, line]) => line);
    expect(toolsOf(name)).not.toMatch(/Sync\(/);
    expect(guarded).toEqual(SAFE[name]![1]);
  });

  it.each(Object.keys(UNSAFE))('leaves a write alone beside %s', (name) => {
    expect(toolsOf(name)).toContain('fs.writeFileSync(');
  });

  it('changes nothing the second time', () => {
    const texts = project.texts();
    project.lint('--fix', ...RULES);
    expect(project.texts()).toEqual(texts);
  }, 60_000);
});

describe('a fixed server', () => {
  const NAMES = ['a', 'b', 'c', 'd', 'e', 'f'];
  const serve = (name: keyof typeof SERVED, use: (server: Connection) => Promise<void>) => {
    expect(toolsOf(name)).not.toMatch(/Sync\(/);
    return withServer(project.root, pathOf(name), {}, use);
  };

  it('saves what is queued before a tool ends the process', async () => {
    project.write('notes.json', '[]');
    await serve('quit', async (server) => {
      const closed = new Promise((resolve) => (server.client.onclose = resolve));
      await Promise.allSettled([...NAMES.map((s) => server.call('add', { s })), server.call('quit', { s: '' })]);
      await closed;
    });
    expect(project.read('notes.json')).toBe(JSON.stringify(NAMES));
  }, 60_000);

  it('saves and answers what was piped in before it exits', () => {
    project.write('notes.json', '[]');
    const request = (s: string) => ({
      jsonrpc: '2.0',
      id: s,
      method: 'tools/call',
      params: { name: 'add', arguments: { s } },
    });
    const input = NAMES.map((s) => `${JSON.stringify(request(s))}\n`).join('');
    const { stdout } = spawnSync(process.execPath, [pathOf('piped')], { cwd: project.root, input, encoding: 'utf8' });
    expect(toolsOf('piped')).not.toMatch(/Sync\(/);
    expect(stdout.match(/"result"/g)).toHaveLength(NAMES.length);
    expect(project.read('notes.json')).toBe(JSON.stringify(NAMES));
  }, 60_000);

  it('never lists a folder whose file is still to be written', async () => {
    fs.mkdirSync(join(project.root, 'projects'));
    await serve('folders', async (server) => {
      for (const [index, s] of NAMES.entries()) {
        const answers = await Promise.all([server.text('create', { s }), server.text('list', { s })]);
        expect(answers).toEqual(['1', String(index + 1)]);
      }
    });
  }, 60_000);

  it('reads a file that it has just found', async () => {
    await serve('cache', async (server) => {
      for (const s of NAMES) {
        project.write(`cache/${s}.json`, s);
        expect(await Promise.all([server.text('get', { s }), server.text('clear', { s })])).toEqual([s, '1']);
      }
    });
  }, 60_000);

  it('gives parallel calls different times', async () => {
    await serve('clock', async (server) => {
      const names = await Promise.all(NAMES.map((s) => server.text('name', { s })));
      expect(new Set(names).size).toBe(NAMES.length);
    });
  }, 60_000);
});

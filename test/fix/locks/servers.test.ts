// What the unsafe fix does where calls conflict, shown on running servers.
import fs from 'node:fs';
import { join } from 'node:path';
import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { mcpLint } from '../../support/command.js';
import { connect } from '../../support/client.js';
import { Scratch } from '../../support/scratch.js';

const serverWith = (
  top: string,
  tools: Record<string, string>,
) => `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { z } from 'zod';

const say = (value) => ({ content: [{ type: 'text', text: String(value) }] });
${top}

export function createServer() {
  const server = new McpServer({ name: 'locks', version: '1.0.0' });
${Object.entries(tools)
  .map(
    ([name, body]) =>
      `  server.registerTool('${name}', { inputSchema: { s: z.string() } }, async ({ s }) => {\n    ${body}\n  });`,
  )
  .join('\n')}
  return server;
}
`;

const BLOCKING = ['--rule', 'no-blocking-call', '--rule', 'no-sync-metadata', '--rule', 'no-busy-loop'];

/** Fixes a server, which must leave nothing that blocks and nothing for a second run, and connects to it. */
async function fixed(top: string, tools: Record<string, string>, files: Record<string, string> = {}) {
  const project = new Scratch({ 'src/server.js': serverWith(top, tools), ...files });
  onTestFinished(() => project.remove());
  for (const name of Object.keys(files)) if (name.endsWith('.sh')) fs.chmodSync(join(project.root, name), 0o755);
  expect(await project.lint('--fix', '--unsafe-fixes', ...BLOCKING)).toEqual([]);
  const server = await connect(project.root, 'src/server.js');
  onTestFinished(() => server.close());
  const code = project.read('src/server.js');
  return {
    project,
    server,
    code,
    locks: [...code.matchAll(/withLock\('([^']*)'/g)].map(([, name]) => name),
    many: (name: string, count = 30) => Promise.all(numbers(count).map((s) => server.text(name, { s }))),
  };
}

const numbers = (count: number) => Array.from({ length: count }, (_, index) => String(index));
const sorted = (texts: string[]) => texts.toSorted((a, b) => Number(a) - Number(b));

/** A command that ends only once this many of it are running, so that it shows overlap without a clock. */
const meeting = (count: number) => `#!/bin/sh
mkdir -p met && touch "met/$1"
for _ in $(seq 600); do [ "$(ls met | wc -l)" -ge ${count} ] && exec printf met; sleep 0.05; done
printf alone
`;

const STORE = `const load = () => JSON.parse(fs.readFileSync('notes.json', 'utf8'));
const save = (notes) => fs.writeFileSync('notes.json', JSON.stringify(notes));`;
const ADD = 'const notes = load();\n    notes.push(s);\n    save(notes);\n    return say(notes.length);';

test('commands overlap, and take no lock', async () => {
  const { many, locks } = await fixed(
    '',
    { meet: "return say(execFileSync('./meet.sh', [s]));" },
    { 'meet.sh': meeting(6) },
  );
  expect([await many('meet', 6), locks]).toEqual([Array(6).fill('met'), []]);
});

test('a store keeps every update, and waits for no unrelated command', async () => {
  const tools = { add: ADD, count: 'return say(load().length);', build: "return say(execFileSync('./meet.sh', [s]));" };
  const { server, many, locks, project } = await fixed(STORE, tools, { 'notes.json': '[]', 'meet.sh': meeting(2) });
  const build = server.text('build', { s: 'first' });
  const [counts] = await Promise.all([many('count', 50), many('add', 50)]);
  expect(sorted(JSON.parse(project.read('notes.json')))).toEqual(numbers(50));
  expect(counts.filter((it) => !/^\d+$/.test(it))).toEqual([]);
  expect(await Promise.all([build, server.text('build', { s: 'second' })])).toEqual(['met', 'met']);
  expect(locks).toEqual(['notes.json']);
});

test('a store that the server reads is replaced, and never written in place', async () => {
  const { server, project } = await fixed(STORE, { add: ADD }, { 'notes.json': '["old"]' });
  const before = fs.openSync(join(project.root, 'notes.json'), 'r');
  onTestFinished(() => fs.closeSync(before));
  await server.text('add', { s: 'new' });
  expect([fs.readFileSync(before, 'utf8'), project.read('notes.json')]).toEqual(['["old"]', '["old","new"]']);
});

test('the last snapshot of a store in memory is the one that stays', async () => {
  const top = "const notes = [];\nconst save = () => fs.writeFileSync('notes.json', JSON.stringify(notes));";
  const { many, project } = await fixed(top, { add: "notes.push(s);\n    save();\n    return say('');" });
  await many('add', 50);
  expect(sorted(JSON.parse(project.read('notes.json')))).toEqual(numbers(50));
});

test('a shared variable that is read and then written keeps its count, under any name', async () => {
  const top = `const COUNTER = { next: 0 };
class Tickets {
  constructor(counter) { this.counter = counter; }
  open(title) {
    const id = this.counter.next;
    execFileSync('./note.sh', [title]);
    COUNTER.next = id + 1;
    return id;
  }
}
const tickets = new Tickets(COUNTER);`;
  const { many, locks } = await fixed(top, { open: 'return say(tickets.open(s));' }, { 'note.sh': '#!/bin/sh\n' });
  expect([sorted(await many('open', 10)), locks]).toEqual([numbers(10), ['next']]);
});

test('a pause between a read and a write takes the lock too', async () => {
  const body =
    'const old = count;\n    const end = Date.now() + 5;\n    while (Date.now() < end) {}\n    count = old + 1;\n    return say(old);';
  const { many } = await fixed('let count = 0;', { next: body });
  expect(sorted(await many('next', 10))).toEqual(numbers(10));
});

test('a counter that only goes up around a command is no conflict', async () => {
  const body = "calls++;\n    const output = execFileSync('./meet.sh', [s]);\n    calls++;\n    return say(output);";
  const { many, locks } = await fixed('let calls = 0;', { meet: body }, { 'meet.sh': meeting(3) });
  expect([await many('meet', 3), locks]).toEqual([Array(3).fill('met'), []]);
});

test('two files that tools use in opposite orders do not deadlock', async () => {
  const top = `const read = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));
const write = (file, value) => fs.writeFileSync(file, JSON.stringify(value));
function addToA() { write('a.json', read('a.json') + 1); }
function addToB() { write('b.json', read('b.json') + 1); }`;
  const tools = {
    ab: "const a = read('a.json');\n    addToB();\n    write('a.json', a + 1);\n    return say('');",
    ba: "const b = read('b.json');\n    addToA();\n    write('b.json', b + 1);\n    return say('');",
  };
  const { many, project } = await fixed(top, tools, { 'a.json': '0', 'b.json': '0' });
  await Promise.all([many('ab', 15), many('ba', 15)]);
  expect([project.read('a.json'), project.read('b.json')]).toEqual(['30', '30']);
});

test('a listing never shows a file that is on its way in or out', async () => {
  const tools = {
    put: "fs.writeFileSync(path.join('notes', path.basename(s)), s);\n    return say('');",
    drop: "fs.rmSync(path.join('notes', path.basename(s)), { force: true });\n    return say('');",
    check:
      "return say(fs.readdirSync('notes').every((name) => fs.readFileSync(path.join('notes', name), 'utf8') === name));",
  };
  const { many } = await fixed('', tools, { 'notes/kept': 'kept' });
  const [, checks] = await Promise.all([many('put').then(() => many('drop')), many('check', 100)]);
  expect(new Set(checks)).toEqual(new Set(['true']));
});

test("git's writes take one lock, which its reads and the cancel signal stay out of", async () => {
  const top =
    "const git = (...args) => execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.org', ...args], { encoding: 'utf8' });";
  const tools = {
    commit:
      "fs.writeFileSync('note.txt', s);\n    execFileSync('git', ['add', 'note.txt']);\n    return say(git('commit', '-m', s));",
    log: "return say(git('log', '--format=%s'));",
  };
  const { many, server, project, code, locks } = await fixed(top, tools);
  execFileSync('git', ['init', '-q'], { cwd: project.root });
  await many('commit', 10);
  expect(sorted((await server.text('log', { s: '' })).trim().split('\n'))).toEqual(numbers(10));
  expect([locks, /signal/.test(code.slice(code.indexOf('export function createServer')))]).toEqual([
    ['git', 'note.txt'],
    false,
  ]);
});

test('slow work after an early return runs outside the lock', async () => {
  const body = `const notes = load();
    if (notes.includes(s)) return say('known');
    save([...notes, s]);
    const { stdout } = await promisify(execFile)('./meet.sh', [s]);
    return say(stdout);`;
  const top = `import { execFile } from 'node:child_process';\nimport { promisify } from 'node:util';\n${STORE}`;
  const { many, project } = await fixed(top, { add: body }, { 'notes.json': '[]', 'meet.sh': meeting(5) });
  expect(await many('add', 5)).toEqual(Array(5).fill('met'));
  expect(sorted(JSON.parse(project.read('notes.json')))).toEqual(numbers(5));
});

test('a branch of a switch that breaks early locks only itself', async () => {
  const body = `let answer = 'added';
    switch (s[0]) {
      case 'm':
        answer = execFileSync('./meet.sh', [s]);
        break;
      default: {
        const notes = load();
        if (notes.includes(s)) {
          answer = 'known';
          break;
        }
        save([...notes, s]);
        break;
      }
    }
    return say(answer);`;
  const { many, server, project } = await fixed(
    STORE,
    { tool: body },
    { 'notes.json': '["0"]', 'meet.sh': meeting(2) },
  );
  expect(await many('tool', 3)).toEqual(['known', 'added', 'added']);
  expect(await Promise.all(['m1', 'm2'].map((s) => server.text('tool', { s })))).toEqual(['met', 'met']);
  expect(sorted(JSON.parse(project.read('notes.json')))).toEqual(numbers(3));
});

test('calls that one request starts together, and a timer, each take the lock', async () => {
  const top = `${STORE}
const append = (note) => save([...load(), note]);
const appendLater = async (note) => append(note);`;
  const tools = {
    both: "save(load());\n    await Promise.all(['a', 'b'].map((it) => appendLater(it + s)));\n    return say('');",
    all: "load();\n    await Promise.all(['a', 'b', 'c'].map(async (it) => append(it + s)));\n    return say('');",
    later: "await new Promise((done) => setTimeout(() => { append(s); done(); }));\n    return say('');",
  };
  const { many, project } = await fixed(top, tools, { 'notes.json': '[]' });
  await Promise.all([many('all', 5), many('later', 10), many('both', 5)]);
  expect(JSON.parse(project.read('notes.json'))).toHaveLength(35);
});

test('a cache runs its command once for each key, and different keys overlap', async () => {
  const body =
    "if (!cache.has(s)) cache.set(s, `${execFileSync('./meet.sh', [s])} ${runs++}`);\n    return say(cache.get(s));";
  const { server } = await fixed('const cache = new Map();\nlet runs = 0;', { get: body }, { 'meet.sh': meeting(2) });
  const [a, b, again] = await Promise.all(['a', 'b', 'a'].map((s) => server.text('get', { s })));
  expect([[a, b].sort(), again]).toEqual([['met 0', 'met 1'], a]);
});

test.each([
  ['a branch', 'if (!loaded) {', '}'],
  ['an early return', 'if (loaded) return;', ''],
])('a flag that guards a load by %s, and a counter that is read later, stay true', async (_, open, close) => {
  const top = `let loaded = false;
let runs = 0;
const items = [];
function ensureLoaded() {
  ${open}
  loaded = true;
  items.push(...JSON.parse(fs.readFileSync('notes.json', 'utf8')));
  ${close}
}`;
  const tools = {
    list: 'ensureLoaded();\n    return say(items);',
    run: "runs++;\n    execFileSync('./run.sh');\n    return say(runs - 1);",
  };
  const { many } = await fixed(top, tools, { 'notes.json': '["a"]', 'run.sh': '#!/bin/sh\n' });
  expect([await many('list', 5), sorted(await many('run', 5))]).toEqual([Array(5).fill('a'), numbers(5)]);
});

test("a fixed file that a command reads or writes is one request's at a time", async () => {
  const tools = {
    read: "fs.writeFileSync('in.txt', s);\n    return say(execFileSync('cat', ['in.txt']));",
    write: "execFileSync('./put.sh', [s, 'out.txt']);\n    return say(fs.readFileSync('out.txt'));",
    shell: "execFileSync('sh', ['-c', 'printf $0 >shot.txt', s]);\n    return say(fs.readFileSync('shot.txt'));",
  };
  const { many } = await fixed('', tools, { 'put.sh': '#!/bin/sh\nprintf "$1" > "$2"' });
  for (const tool of Object.keys(tools)) expect(await many(tool, 10)).toEqual(numbers(10));
});

test('a tool that only reads a path of its own takes no lock, whatever other tools delete', async () => {
  const tools = {
    look: "fs.statSync(process.execPath);\n    fs.readFileSync(process.execPath);\n    return say('');",
    drop: "await fs.promises.rm(process.argv[9]);\n    await fs.promises.readFile(process.argv[9]);\n    return say('');",
  };
  expect((await fixed('', tools)).locks).toEqual([]);
});

test('variables that are only ever locked together share one lock', async () => {
  const get =
    "if (cache && stamp) return say(cache);\n    cache = fs.readFileSync('notes.json');\n    stamp = 1;\n    return say(cache);";
  const { locks, many } = await fixed('let cache, stamp;', { get }, { 'notes.json': '[]' });
  expect([locks, await many('get', 3)]).toEqual([['cache, stamp'], Array(3).fill('[]')]);
});

test('a flag speaks of nothing after a real wait', async () => {
  const stop =
    "if (isStopping) return say('');\n    isStopping = true;\n    await fetch(s);\n    return say(execFileSync('./stop.sh'));";
  expect((await fixed('let isStopping = false;', { stop })).locks).toEqual([]);
});

test('a store whose path a setting may replace has one lock', async () => {
  const top = `const FILE = process.env.NOTES_FILE ?? 'notes.json';\n${STORE.replaceAll("'notes.json'", 'FILE')}`;
  const { many, locks } = await fixed(top, { add: ADD }, { 'notes.json': '[]' });
  expect([locks, new Set(await many('add')).size]).toEqual([['notes.json'], 30]);
});

test('a file has one lock, by its name and as any file of its folder', async () => {
  const bump = (file: string) =>
    `fs.writeFileSync(${file}, String(Number(fs.readFileSync(${file})) + 1));\n    return say('');`;
  const tools = { any: bump("path.join('data', s.replace(/\\d+/, 'inbox'))"), inbox: bump("'data/inbox'") };
  const { many, project } = await fixed('', tools, { 'data/inbox': '0' });
  await Promise.all([many('any', 15), many('inbox', 15)]);
  expect(project.read('data/inbox')).toBe('30');
});

test.each([
  ['changes the working directory', "process.chdir(s);\n    return say(execFileSync('./build.sh'));", /pass `cwd`/],
  [
    'cannot be locked apart from slow work',
    "const notes = load();\n    if (s) {\n      save([...notes, s]);\n      await fetch(s);\n    }\n    return say('');",
    /would hold up the other work/,
  ],
])('a request that %s gets no fix', async (_, body, reason) => {
  const project = new Scratch({ 'src/server.js': serverWith(STORE, { tool: body }) });
  onTestFinished(() => project.remove());
  expect((await mcpLint(project.root, ['--diff', '--unsafe-fixes', ...BLOCKING])).stderr.replace(/\s+/g, ' ')).toMatch(
    reason,
  );
});

test('temporary files that the clock named get names of their own', async () => {
  const body = `const file = path.join(os.tmpdir(), \`draft-\${Date.now()}.txt\`);
    fs.writeFileSync(file, s);
    try {
      return say(execFileSync('cat', [file]));
    } finally {
      fs.unlinkSync(file);
    }`;
  const { many, locks } = await fixed('', { echo: body });
  expect([await many('echo'), locks]).toEqual([numbers(30), []]);
});

test('a tool that is added later takes the lock that is there', async () => {
  const { project } = await fixed(STORE, { add: ADD }, { 'notes.json': '[]' });
  const more = `server.registerTool('more', { inputSchema: { s: z.string() } }, async ({ s }) => {
    fs.writeFileSync('notes.json', JSON.stringify([...JSON.parse(fs.readFileSync('notes.json', 'utf8')), s]));
    return say('');
  });
  return server;`;
  project.write('src/server.js', project.read('src/server.js').replace('return server;', more));
  expect(await project.lint('--fix', '--unsafe-fixes', ...BLOCKING)).toEqual([]);
  const server = await connect(project.root, 'src/server.js');
  onTestFinished(() => server.close());
  await Promise.all(numbers(40).map((s) => server.text(Number(s) % 2 ? 'add' : 'more', { s })));
  expect(sorted(JSON.parse(project.read('notes.json')))).toEqual(numbers(40));
});

test('a span keeps what later code needs of it, in TypeScript', async () => {
  const tools = {
    gives:
      "const notes = load();\n    save([...notes, s]);\n    await fetch('https://a.example/');\n    return say(notes.length);",
    jumps:
      "for (const word of s.split(' ')) {\n      const notes = load();\n      if (notes.includes(word)) continue;\n      save([...notes, word]);\n    }\n    return say(`a\nb`);",
    breaks:
      "let word: string;\n    switch (s) {\n      case 'a': {\n        save(load());\n        word = 'a';\n        save([word]);\n        break;\n      }\n      default:\n        word = execFileSync('ls', { encoding: 'utf8' });\n    }\n    return say(word);",
    assigns:
      'let count: number;\n    try {\n      count = load().length;\n      save([]);\n    } catch {\n      count = 0;\n    }\n    return say(count);',
  };
  const top = STORE.replace('() =>', '(): string[] =>').replace('(notes) =>', '(notes: string[]) =>');
  const code = serverWith(top, tools)
    .replace('(value) =>', '(value: unknown) =>')
    .replace("'text', text", "'text' as const, text");
  const project = new Scratch({ 'src/server.ts': code });
  onTestFinished(() => project.remove());
  expect(await project.lint('--fix', '--unsafe-fixes', ...BLOCKING)).toEqual([]);
  expect(project.compile('dist', { noUnusedLocals: false })).toEqual([]);
  expect(project.read('src/server.ts')).toContain("const notes = await withLock('notes.json', async () => {");
  expect(project.read('src/server.ts')).toContain('`a\nb`');
});

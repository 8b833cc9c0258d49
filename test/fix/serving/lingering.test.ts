import { expect, onTestFinished, test } from 'vitest';
import { outcomesOf, type Case } from '../../support/plans.js';
import { Scratch } from '../../support/scratch.js';

const RULE = 'require-exit-on-stdin-close';
const STDIO = "import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';";
const SERVER = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
${STDIO}
const server = new McpServer({ name: 'case', version: '1.0.0' });
server.registerTool('tool', {}, () => ({ content: [] }));
`;

const timed = (callback: string, before = ''): Case => ({
  top: `${STDIO}\nimport fs from 'node:fs';\nconst cache = new Map<string, number>();\n${before}
    setInterval(${callback}, 1000);\nexport const transport = new StdioServerTransport();`,
  body: '',
});

test('an unref is safe only where the timer does nothing but tidy memory', () => {
  const safe = {
    sweep: timed('() => { for (const [key, at] of cache.entries()) if (at < Date.now()) cache.delete(key); }'),
    visit: timed('() => cache.forEach((_, key) => cache.delete(key))'),
    counter: timed('() => { calls = 0; }', 'export let calls = 0;'),
    record: timed('() => { state.calls = 0; delete state.last; }', 'const state: Record<string, number> = {};'),
    helper: timed('() => sweep()', 'function sweep() { cache.clear(); }'),
    method: {
      top: `${STDIO}\nexport const transport = new StdioServerTransport();
      class Store { cache = new Map(); constructor() { setInterval(() => this.sweep(), 1000); } sweep() { this.cache.clear(); } }
      new Store();`,
      body: '',
    },
  };
  const unsafe = {
    flush: timed("() => { fs.writeFileSync('a', String(cache.size)); cache.clear(); }"),
    request: timed("() => void fetch('https://example.org')"),
    empty: timed('() => {}'),
    unknownTable: timed("() => { remote.delete('a'); cache.clear(); }", 'declare const remote: any;'),
    hook: timed(
      '() => { hook(); cache.clear(); }',
      'export let hook = () => {};\nexport const set = (it: () => void) => (hook = it);',
    ),
    proxy: timed(
      '() => { state.calls = 0; }',
      "const state = new Proxy({ calls: 0 }, { set: () => (fs.writeFileSync('a', ''), true) });",
    ),
    laterSetter: timed(
      '() => { state.calls = 0; }',
      "const state = { calls: 0 };\nObject.defineProperty(state, 'calls', { set: fs.writeFileSync.bind(fs, 'a') });",
    ),
    unknownOwner: timed('() => { remote.calls = 0; }', 'declare const remote: any;'),
    waiters: timed(
      '() => { for (const wake of waiters) wake(); cache.clear(); }',
      'export const waiters: (() => void)[] = [];',
    ),
  };
  const { outcomes, errors } = outcomesOf(RULE, { ...safe, ...unsafe }, { compile: true });
  expect(errors).toEqual([]);
  for (const [name, { verdict, text, left }] of Object.entries(outcomes)) {
    expect([name, verdict, left]).toEqual([name, name in safe ? 'safe' : 'unsafe', 0]);
    expect(text).toContain(', 1000).unref();');
  }
  expect(outcomes.flush!.caveat).toMatch(/Not proven safe: it may do more than tidy memory, at src\/case6.ts:\d+/);
});

async function fixed(files: Record<string, string | object>, ...flags: string[]) {
  const project = new Scratch(files);
  onTestFinished(() => project.remove());
  const left = await project.lint('--fix', '--rule', RULE, ...flags);
  const texts = project.texts();
  await project.lint('--fix', '--rule', RULE, ...flags);
  expect(project.texts()).toEqual(texts);
  return { project, left };
}

test('two handles in another file get one exit, beside the transport and in its style', async () => {
  const main =
    `import "./watch.js"\n${SERVER}async function main() {\n\t// Serve\n\tawait server.connect(new StdioServerTransport())\n}\nvoid main()\n`
      .replaceAll(';', '')
      .replaceAll("'", '"')
      .replaceAll('\n', '\r\n');
  const files = {
    'src/index.ts': main,
    'src/watch.ts': "import { watch } from 'node:fs';\nwatch('a', () => {});\nwatch('b', () => {});\n",
  };
  expect((await fixed(files)).project.read('src/index.ts')).toBe(main);
  const { project, left } = await fixed(files, '--unsafe-fixes');
  expect(project.read('src/index.ts')).toBe(
    main.replace('\t// Serve', '\tprocess.stdin.once("end", () => process.exit(0))\r\n\t// Serve'),
  );
  expect([left, project.compile()]).toEqual([[], []]);
});

test("a timer that saves is left to the server's own shutdown", async () => {
  const { project, left } = await fixed(
    {
      'src/index.ts': `import { writeFileSync } from 'node:fs';\n${SERVER}const save = () => writeFileSync('a', '');
setInterval(save, 1000);
process.on('SIGINT', () => { save(); process.exit(0); });
await server.connect(new StdioServerTransport());\n`,
    },
    '--unsafe-fixes',
  );
  expect(project.read('src/index.ts')).toContain(
    "process.stdin.once('end', () => process.emit('SIGINT', 'SIGINT'));\nawait",
  );
  expect([left, project.compile()]).toEqual([[], []]);
});

test('a timer that another program starts too, or that may be a number, is not changed by plain --fix', async () => {
  const sweeper = 'const cache = new Map();\nexport function start() { setInterval(() => cache.clear(), 1000); }\n';
  const main = `import { start } from './sweeper.js';\n${SERVER}`;
  const connect = 'await server.connect(new StdioServerTransport());';
  for (const files of [
    { 'index.js': `${main}if (process.argv[2] === 'watch') start();\nelse { start(); ${connect} }` },
    { 'index.js': `${main}start();\n${connect}`, 'deno.json': {} },
    { 'index.js': `${main}start();\n${connect}`, 'page.js': "import { start } from './sweeper.js';\nstart();" },
    {
      'index.js': `${main}start();\n${connect}`,
      'package.json': { type: 'module', devDependencies: { wrangler: '4' } },
    },
  ]) {
    const { project, left } = await fixed({ ...files, 'sweeper.js': sweeper } as Record<string, string | object>);
    expect([left.length, project.read('sweeper.js')]).toEqual([1, sweeper]);
  }
});

test("another program's listener for a signal is not counted on", async () => {
  const connect = 'await server.connect(new StdioServerTransport());';
  const { project, left } = await fixed(
    {
      'notes.js': `${SERVER}process.on('SIGTERM', () => process.exit(0));\n${connect}`,
      'weather.js': `import { watch } from 'node:fs';\n${SERVER}watch('a', () => {});\n${connect}`,
    },
    '--unsafe-fixes',
  );
  expect(project.read('weather.js')).toContain("process.stdin.once('end', () => process.exit(0));");
  expect(left).toEqual([]);
});

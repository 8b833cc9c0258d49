// Generated servers give the same answers before and after plain `--fix`, whatever kind of state they keep.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withServer } from '../../support/client.js';
import { Scratch } from '../../support/scratch.js';

/** Ways to keep a value between two statements. The analysis has no rule for any of them. */
const STATES: Record<string, { top: string; set: string; get: string }> = {
  local: { top: '', set: 'const kept = [s];', get: 'kept[0]' },
  constant: { top: "const WORDS = { hello: 'hello ' };", set: 'const kept = WORDS.hello + s;', get: 'kept' },
  variable: { top: 'let kept;', set: 'kept = s;', get: 'kept' },
  closure: { top: 'const cell = ((it) => (next) => (it = next ?? it))();', set: 'cell(s);', get: 'cell()' },
  weakMap: { top: 'const kept = new WeakMap();', set: 'kept.set(Math, s);', get: 'kept.get(Math)' },
  prototype: { top: 'function Box() {}', set: 'Box.prototype.kept = s;', get: 'new Box().kept' },
  staticField: { top: 'class Box { static kept; }', set: 'Box.kept = s;', get: 'Box.kept' },
  accessor: {
    top: 'const box = { set kept(it) { this.it = it; }, get kept() { return this.it; } };',
    set: 'box.kept = s;',
    get: 'box.kept',
  },
  proxy: { top: 'const box = new Proxy({}, {});', set: 'box[0] = s;', get: 'box[0]' },
  nested: { top: 'const TABLE = { row: {} };', set: 'const { row } = TABLE; row.kept = s;', get: 'row.kept' },
  assigned: { top: 'const TABLE = { kept: 0 };', set: 'Object.assign(TABLE, { kept: s });', get: 'TABLE.kept' },
  defaulted: { top: 'const LIST = []; const at = (list = LIST) => list;', set: 'at()[0] = s;', get: 'at()[0]' },
  pattern: { top: 'const ANY = /./g;', set: 'ANY.lastIndex = Number(s);', get: 'ANY.lastIndex' },
  lastMatch: { top: '', set: '/(\\d+)/.exec(s);', get: 'RegExp.$1' },
  address: {
    top: "const BASE = new URL('https://a.example/');",
    set: "BASE.searchParams.set('q', s);",
    get: 'BASE.href',
  },
  bytes: { top: 'const SCRATCH = Buffer.alloc(1);', set: 'SCRATCH.fill(Number(s));', get: 'SCRATCH[0]' },
  environment: { top: '', set: 'process.env.KEPT = s;', get: 'process.env.KEPT' },
  global: { top: '', set: 'globalThis.kept = s;', get: 'globalThis.kept' },
  builtIn: { top: '', set: 'Math.kept = s;', get: 'Math.kept' },
  library: {
    top: "import { EventEmitter } from 'node:events'; const bus = new EventEmitter();",
    set: 'bus.setMaxListeners(Number(s));',
    get: 'bus.getMaxListeners()',
  },
  schema: { top: 'const Kept = z.string();', set: 'Kept.kept = s;', get: 'Kept.kept' },
  error: {
    top: 'class Failure extends Error {}',
    set: 'new Failure().constructor.kept = s;',
    get: 'new Failure().constructor.kept',
  },
  generator: {
    top: 'const ids = (function* () { for (let id = 0; ; ) yield id++; })();',
    set: 'const first = ids.next().value;',
    get: 'ids.next().value - first',
  },
  file: { top: '', set: "fs.writeFileSync('kept.txt', s);", get: "fs.readFileSync('kept.txt', 'utf8')" },
};

const CALLS = [
  "fs.readFileSync('motto.txt', 'utf8')",
  "fs.existsSync('motto.txt')",
  "execSync('cat motto.txt').toString()",
  "execFileSync('ls', ['motto.txt'], { encoding: 'utf8' })",
  "spawnSync('ls', ['missing']).status",
  "pbkdf2Sync(s, 'salt', 10, 4, 'sha256').toString('hex')",
  'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5)',
];

/** Where the call stands between the two uses of the state. */
const SHAPES: ((call: string) => { top: string; use: string })[] = [
  (call) => ({ top: '', use: call }),
  (call) => ({ top: `function work(s) { ${call.startsWith('Atomics') ? '' : 'return '}${call}; }`, use: 'work(s)' }),
  (call) => ({
    top: `const inner = (s) => ${call}; function work(s) { try { inner(s); } finally { console.error; } }`,
    use: 'work(s)',
  }),
];

const tool = fc.record({ call: fc.constantFrom(...CALLS), shape: fc.constantFrom(...SHAPES) });

/** One server for each kind of state, so that no kind hides behind another. */
function serverOf(state: string, { call, shape }: { call: string; shape: (typeof SHAPES)[number] }) {
  const { top, set, get } = STATES[state]!;
  const placed = shape(call);
  return `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { execFileSync, execSync, spawnSync } from 'node:child_process';
import { pbkdf2Sync } from 'node:crypto';
import fs from 'node:fs';
import { z } from 'zod';
${top}
${placed.top}
export function createServer() {
  const server = new McpServer({ name: 'generated', version: '1.0.0' });
  server.registerTool('tool', { inputSchema: { s: z.string() } }, async ({ s }) => {
    ${set}
    ${placed.use.startsWith('Atomics') ? `${placed.use}; const result = ''` : `const result = ${placed.use}`};
    return { content: [{ type: 'text', text: \`\${${get}} \${result}\` }] };
  });
  return server;
}`;
}

const answersOf = (root: string, file: string) =>
  withServer(root, file, {}, (server) =>
    Promise.all(['1', '2', '3', '4', '5', '6'].map((s) => server.call('tool', { s }))),
  );

test.each([1, 2, 3])('plain --fix changes no answer, with seed %i', async (seed) => {
  const states = Object.keys(STATES);
  const tools = fc.sample(tool, { seed, numRuns: states.length });
  const files = Object.fromEntries(states.map((state, index) => [`src/${state}.js`, serverOf(state, tools[index]!)]));
  const [before, after] = [files, files].map((it) => new Scratch({ ...it, 'motto.txt': 'Measure twice' })) as [
    Scratch,
    Scratch,
  ];
  try {
    await after.lint('--fix');
    const changed = Object.keys(files).filter((file) => after.read(file) !== files[file]);
    // A server that keeps nothing must be fixed, or leaving all alone would pass.
    expect(changed).toEqual(expect.arrayContaining(['src/local.js', 'src/constant.js']));
    for (const file of changed)
      expect(await answersOf(after.root, file), file).toEqual(await answersOf(before.root, file));
  } finally {
    before.remove();
    after.remove();
  }
});

import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Scratch } from '../../support/scratch.js';
import { RULES, server } from './cases.js';

/** Ways to declare function `n`, each with the expression that calls it. */
const FORMS = [
  (n: number, body: string) => [`export function f${n}(x: number): number {\n${body}}`, `f${n}`],
  (n: number, body: string) => [`export const f${n} = (x: number) => {\n${body}};`, `f${n}`],
  (n: number, body: string) => [`export const f${n} = { get(x: number): number {\n${body}} };`, `f${n}.get`],
  (n: number, body: string) => [
    `class C { add(x: number): number {\n${body}} }\nexport const f${n} = new C();`,
    `f${n}.add`,
  ],
  (n: number, body: string) => [`export class f${n} { static run = (x: number): number => {\n${body}}; }`, `f${n}.run`],
];

/** Ways to use a call. No branch depends on shared state, so the totals are the same in every order of calls. */
const USES = [
  (f: string) => `sum += ${f}(x);`,
  (f: string) => `sum += ${f}(x).toFixed(0).length ** 2;`,
  (f: string) => `sum += x > 1 ? -${f}(x - 1) : ${f}(x);`,
  (f: string) => `sum += [1, 2].map((it) => ${f}(it)).reduce((a, b) => a + b);`,
  (f: string) => `sum += [1, 2].filter((it) => ${f}(it) !== undefined && it > 1).length;`,
  (f: string) => `[1, 2].forEach((it) => { sum += ${f}(it); });`,
  (f: string) => `for (let i = 0; i < 2; i++) sum += ${f}(i);`,
  (f: string) => `try { sum += ${f}(x); fs.readFileSync(path('missing')); } catch { sum += 1; } finally { sum *= 2; }`,
  (f: string) => `{ const seen = state.count; sum += ${f}(x); state.count = Math.max(seen, state.count) + 1; }`,
  (f: string) => `{ const seen = state.log.length; ${f}(x); state.log.push(seen); }`,
  (f: string) => `{ const apply = (g: (x: number) => number) => g(x); sum += apply((it) => ${f}(it)); }`,
];

const LEAVES = [
  "sum += fs.readFileSync(path('fixed.txt')).length;",
  "{ const n = Number(fs.readFileSync(path('n.txt'))); fs.writeFileSync(path('n.txt'), String(n + 1)); sum += n; }",
  "state.total += fs.readFileSync(path('fixed.txt')).length;",
  "if (!fs.existsSync(path('made'))) { fs.mkdirSync(path('made')); state.made++; }",
  "state.cache ??= fs.readFileSync(path('fixed.txt'), 'utf8') + state.loads++;",
  'sum += ++state.total;',
];

const step = fc.record({
  callee: fc.nat(),
  use: fc.nat(USES.length - 1),
  leaf: fc.nat(LEAVES.length - 1),
  isCall: fc.boolean(),
});
const fn = fc.record({ form: fc.nat(FORMS.length - 1), steps: fc.array(step, { minLength: 1, maxLength: 3 }) });
const PROGRAMS = fc.sample(fc.array(fn, { minLength: 3, maxLength: 5 }), {
  seed: Number(process.env.SEED ?? 7),
  numRuns: 8,
});

/** One module a function. Each calls only those before it, and each is a tool. */
function filesOf(program: (typeof PROGRAMS)[number]) {
  const files: Record<string, string> = {
    'state.ts': `export const state = { count: 0, total: 0, made: 0, loads: 0, log: [] as number[], cache: undefined as string | undefined };
export const path = (name: string) => new URL(name, import.meta.url);\n`,
  };
  const calls: string[] = [];
  const importsOf = (count: number) =>
    [...Array(count).keys()].map((n) => `import { f${n} } from './f${n}.js';\n`).join('');
  const head = "import fs from 'node:fs';\nimport { path, state } from './state.js';\n";
  program.forEach(({ form, steps }, n) => {
    const lines = steps.map(({ callee, use, leaf, isCall }) =>
      isCall && n > 0 ? USES[use]!(calls[callee % n]!) : LEAVES[leaf],
    );
    const [code, call] = FORMS[form]!(
      n,
      ['let sum = x;', ...lines, 'return sum;'].map((line) => `  ${line}\n`).join(''),
    );
    files[`f${n}.ts`] = `${head}${importsOf(n)}\n${code}\n`;
    calls.push(call!);
  });
  const report =
    "JSON.stringify([state.count, state.total, state.made, state.loads, state.log.length, fs.readFileSync(path('n.txt'), 'utf8')])";
  files['server.ts'] = server(head + importsOf(program.length), ...calls.map((call) => `${call}(2)`), report);
  return files;
}

/** Calls each tool in turn, and then all at once. There updates may interleave, so only the totals are compared. */
async function observe(project: Scratch, folder: string, tools: number) {
  project.write(`${folder}/fixed.txt`, 'abc');
  project.write(`${folder}/n.txt`, '0');
  const { server } = await import(join(project.root, folder, 'server.js'));
  const client = new Client({ name: 'test', version: '1.0.0' });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  const call = async (n: number) => JSON.stringify(await client.callTool({ name: `tool${n}` }));
  const all = [...Array(tools).keys()];
  const results = [];
  for (const n of [...all, ...all]) results.push(await call(n));
  const mixed = await Promise.all([...all, ...all, ...all].map(call));
  results.push(
    mixed.filter((result) => result.includes('isError')),
    await call(tools),
  );
  await client.close();
  return results;
}

let project: Scratch;

// Each program is fixed as a project of its own. They are compiled together, to share the work on the SDK's types.
beforeAll(async () => {
  const files = PROGRAMS.flatMap((program, index) =>
    Object.entries({ 'package.json': { type: 'module' }, ...filesOf(program) }).map(([name, text]) => [
      `src/p${index}/${name}`,
      text,
    ]),
  );
  project = new Scratch(Object.fromEntries(files));
  expect(project.compile('dist-before', { noUnusedLocals: false })).toEqual([]);
  const folders = PROGRAMS.map((_, index) => `src/p${index}`);
  expect(await project.lint('--fix', '--unsafe-fixes', ...RULES, ...folders)).toEqual([]);
  expect(project.compile('dist', { noUnusedLocals: false })).toEqual([]);
});
afterAll(() => project.remove());

it.for([...PROGRAMS.entries()])(
  'generated call chain %i does the same once fixed, under concurrent calls',
  async ([index, program]) => {
    const code = Object.entries(project.texts()).flatMap(([name, text]) =>
      new RegExp(`^src/p${index}/(?:f|server)`).test(name) ? text : [],
    );
    const before = await observe(project, `dist-before/p${index}`, program.length);
    expect(await observe(project, `dist/p${index}`, program.length), code.join('\n')).toEqual(before);
  },
);

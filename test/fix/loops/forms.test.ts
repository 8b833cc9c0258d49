import { describe, expect, it } from 'vitest';
import { outcomesOf, type Case } from '../../support/plans.js';

type Row = Case & { verdict: string; has?: string };

const SLICES = { verdict: 'unsafe', has: 'if (isSliceOver()) await nextTurn(' };
const sum = (step: string, head = 'n: number') =>
  `function sum(${head}) {\n  let total = 0;\n  for (let i = 0; i < n; i++) ${step};\n  return total;\n}`;

const LOOPS: Record<string, Row> = {
  'a wait until a deadline': {
    body: 'const end = Date.now() + n * 2;\n  while (Date.now() < end) {\n    // settle\n  }',
    verdict: 'safe',
    has: '=> {\n  // settle\n  await sleep(n * 2);\n',
  },
  'a wait by elapsed time': {
    body: 'const start = performance.now();\n  while (performance.now() - start < n);',
    verdict: 'safe',
    has: '=> {\n  await sleep(n);\n',
  },
  'a deadline that is used again': {
    body: 'const end = Date.now() + n;\n  while (Date.now() < end) await null;\n  console.error(end);',
    verdict: 'unsafe',
    has: 'while (Date.now() < end) {\n    await sleep(1);\n  }',
  },
  'a wait between setting the environment and a command': {
    top: "import { spawn } from 'node:child_process';",
    body: "process.env.MODE = s;\n  const end = Date.now() + n;\n  while (Date.now() < end);\n  spawn('make');",
    verdict: 'unsafe',
  },
  'a flag': {
    top: 'let ready = false;\nsetTimeout(() => (ready = true), 5);',
    body: 'while (!ready);',
    verdict: 'unsafe',
    has: 'while (!ready) {\n    await sleep(10);\n  }',
  },
  'a clock that is read in the body': {
    body: 'const start = Date.now();\n  let now;\n  do {\n    now = Date.now();\n  } while (now - start < n);',
    verdict: 'unsafe',
    has: 'do {\n    await sleep(1);\n    now = Date.now();',
  },
  'an endless loop with an exit': {
    body: 'const end = Date.now() + n;\n  for (;;) if (Date.now() > end) break;',
    verdict: 'unsafe',
    has: 'for (;;) {\n    await sleep(1);\n    if (Date.now() > end) break;\n  }',
  },
  'a flag whose turns are counted': {
    top: 'let ready = false;\nsetTimeout(() => (ready = true), 5);',
    body: 'let turns = 0;\n  while (!ready) turns++;\n  console.error(turns);',
    ...SLICES,
  },
  'a wait within a function called sleep': {
    top: 'function sleep(ms: number): void {\n  const end = Date.now() + ms;\n  while (Date.now() < end) {}\n}',
    body: 'sleep(n);',
    verdict: 'safe',
    has: 'async function sleep(ms: number): Promise<void> {\n  await delay(ms);\n}',
  },
  'a wait between a read and a write': {
    top: 'let count = 0;',
    body: 'const seen = count;\n  const end = Date.now() + n;\n  while (Date.now() < end) {}\n  count = seen + 1;',
    verdict: 'unsafe',
  },
  'a wait in a constructor': {
    top: 'class Device {\n  constructor(ms: number) {\n    const end = Date.now() + ms;\n    while (Date.now() < end) {}\n  }\n}',
    body: 'new Device(n);',
    verdict: 'blocked: called from a constructor at here',
  },

  'a closed function': {
    top: sum('total += i'),
    body: 'console.error(sum(n).toFixed());',
    verdict: 'safe',
    has: '(await runInWorker(sum, [n], { signal: extra.signal })).toFixed()',
  },
  'a loop in a handler': {
    body: 'const words = [s];\n  let last = 0;\n  while (words.length < n) words.push(`\n${last++}`);\n  console.error(words.length, last);',
    verdict: 'safe',
    has: 'const { words, last } = await runInWorker((s, n) => {\n    const words = [s];\n    let last = 0;\n    while (words.length < n) words.push(`\n${last++}`);\n    return { words, last };\n  }, [s, n], { signal: extra.signal });',
  },
  'a result that is assigned again': {
    body: 'let total = 0;\n  for (let i = 0; i < n; i++) total += i;\n  total /= 2;\n  console.error(total);',
    verdict: 'safe',
    has: 'let total = await runInWorker((n) => {',
  },
  'a declared type that is needed later': {
    body: 'let total: number | undefined = 0;\n  for (let i = 0; i < n; i++) total += i;\n  if (s) total = undefined;',
    verdict: 'safe',
    has: 'let total: number | undefined = await runInWorker(',
  },
  'an iterator for a result': {
    top: 'function keys(n: number) {\n  const seen = new Set<number>();\n  for (let i = 0; i < n; i++) seen.add(i);\n  return seen.keys();\n}',
    body: 'keys(n);',
    verdict: 'safe',
    has: '}, [n]);\n  return seen.keys();',
  },
  'a default that is not plain': {
    top: sum('total += bytes.readUInt8()', 'n: number, bytes = Buffer.alloc(1)'),
    body: 'sum(n);',
    ...SLICES,
  },
  'a constant of the module': {
    top: `const STEP = 3;\n${sum('total += STEP')}`,
    body: 'sum(n);',
    verdict: 'safe',
    has: '}, [n, STEP]);',
  },
  'a function that it calls': {
    top: `function square(x: number) { return x * x; }\n${sum('total += square(i)')}`,
    body: 'sum(n);',
    verdict: 'safe',
    has: 'runInWorker(sum, [n], { uses: [square], signal: extra.signal })',
  },
  'a function that is called in a loop': {
    top: sum('total += i'),
    body: 'let all = 0;\n  for (const times of [1, 2]) all += times * sum(n);\n  console.error(all);',
    verdict: 'safe',
    has: '}, [n], { uses: [sum], signal: extra.signal });',
  },
  'several calls in a handler that takes no context': {
    top: `${sum('total += i')}
new McpServer({ name: 'other', version: '1' }).registerTool('twice', { inputSchema: z.object({ n: z.number() }) }, ({ n }) => ({
  content: [{ type: 'text', text: String(sum(n) + sum(n + 1)) }],
}));`,
    body: '',
    verdict: 'safe',
    has: 'async ({ n }, { signal }) =>',
  },
  'a built-in function that is kept, and so may be sent back': {
    top: sum('total = [Math.min, Math.max][i % 2]!(total, i)'),
    body: 'sum(n);',
    ...SLICES,
  },
  'built-in functions that are called or are callbacks': {
    top: sum("total += Math.max(...String(i).split('').map(Number)) * Math.PI"),
    body: 'sum(n);',
    verdict: 'safe',
  },
  'a thrown error': {
    top: sum("if (i > 9) throw new RangeError('big'); else total++"),
    body: 'sum(n);',
    verdict: 'safe',
  },
  'a thrown value that is no error': {
    top: sum('if (i > 9) throw { code: 1 }; else total++'),
    body: 'sum(n);',
    ...SLICES,
  },
  'a wait between two orders to a device': {
    top: "// @ts-expect-error It is not installed.\nimport robot from 'robot';",
    body: "robot.keyToggle(s, 'down');\n  const end = Date.now() + n;\n  while (Date.now() < end);\n  robot.keyToggle(s, 'up');",
    verdict: 'unsafe',
  },
  'a wait between two lines of a log': {
    top: "// @ts-expect-error It is not installed.\nimport log from 'log';",
    body: 'log.info(s);\n  const end = Date.now() + n;\n  while (Date.now() < end);\n  log.info(s);',
    verdict: 'unsafe',
  },
  'shared state': { top: `let calls = 0;\n${sum('total += calls++')}`, body: 'sum(n);', ...SLICES },
  'a Buffer': {
    top: sum('total += bytes[i % 2]!', 'n: number, bytes: Buffer'),
    body: 'sum(n, Buffer.from(s));',
    ...SLICES,
  },
  'a changed argument': { top: sum('seen.push(i)', 'n: number, seen: number[]'), body: 'sum(n, []);', ...SLICES },
  'an argument changed through another name': {
    top: sum('{ const row = grid[0]!; row[0] = i; }', 'n: number, grid: number[][]'),
    body: 'sum(n, [[0]]);',
    ...SLICES,
  },
  'a part of an argument that is changed afterwards': {
    top: 'function pick(n: number, rows: number[][]) {\n  let row = rows[0]!;\n  for (let i = 0; i < n; i++) row = rows[i % 2]!;\n  return row;\n}',
    body: 'const rows = [[1], [2]];\n  pick(n, rows).length = 0;\n  console.error(rows);',
    ...SLICES,
  },
  'an instance': {
    top: `class Step { size() { return 1; } }\n${sum('total += step.size()', 'n: number, step: Step')}`,
    body: 'sum(n, new Step());',
    ...SLICES,
  },
  'a callback': {
    top: sum('total += f(i)', 'n: number, f: (i: number) => number'),
    body: 'sum(n, (i) => i);',
    ...SLICES,
  },
  'a named inner function': {
    top: sum('{ const twice = () => 2 * i; total += twice(); }'),
    body: 'sum(n);',
    ...SLICES,
  },
  logging: { top: sum('console.error(i)'), body: 'sum(n);', ...SLICES },
  'a recursion that logs': {
    top: 'function down(n: number): number { console.error(n); return n < 1 ? 0 : down(n - 1); }',
    body: 'down(n);',
    verdict: 'blocked: it uses console at here',
  },
};

const wait = (array: string) => `Atomics.wait(${array}, 0, 0, n)`;
const CELL = 'const cell = new Int32Array(new SharedArrayBuffer(4));';
const SLEEPS: Record<string, Row> = {
  'an array made on the spot': {
    body: `${wait('new Int32Array(new SharedArrayBuffer(4))')};`,
    verdict: 'safe',
    has: '  await sleep(n);',
  },
  'an array of the module': {
    top: CELL,
    body: `${wait('cell')};`,
    verdict: 'safe',
    has: `'zod';\nconst server`,
  },
  'an array that is notified': {
    top: `${CELL}\nsetTimeout(() => Atomics.notify(cell, 0));`,
    body: `${wait('cell')};`,
    verdict: 'blocked: another thread may end this wait',
  },
  'an outcome that is used': {
    top: CELL,
    body: `console.error(${wait('cell')});`,
    verdict: 'blocked: the outcome of the wait is used',
  },
};

describe.each([
  ['no-busy-loop', LOOPS],
  ['no-blocking-call', SLEEPS],
])('%s', (rule, cases) => {
  const { outcomes, errors } = outcomesOf(rule, cases, { compile: true });

  it('compiles', () => expect(errors).toEqual([]));

  it.each(Object.entries(cases))('%s', (name, { verdict, has }) => {
    expect(outcomes[name]).toMatchObject({ verdict, left: verdict.startsWith('blocked') ? 1 : 0 });
    if (has) expect(outcomes[name]!.text).toContain(has);
  });
});

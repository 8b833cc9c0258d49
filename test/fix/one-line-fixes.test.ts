import { afterAll, beforeAll, expect, test } from 'vitest';
import { messagesOf, SERVER, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

/** A line as it is written, and as the fix leaves it; alone where it must stay. */
type Change = [before: string, after?: string];

const SAFE: Change[] = [
  [`console.log('a', 1);`, `console.error('a', 1);`],
  [`await Promise.resolve().then(console.info);`, `await Promise.resolve().then(console.error);`],
  [`console.table([1]);`, `new console.Console(process.stderr).table([1]);`],
  [`process.stdout.write('a');`, `process.stderr.write('a');`],
  [`cp.spawn('make').stdout.pipe(process.stdout);`, `cp.spawn('make').stdout.pipe(process.stderr);`],
  [`cp.spawnSync('make', { stdio: 'inherit' });`, `cp.spawnSync('make', { stdio: ['ignore', 2, 2] });`],
  [`cp.spawn('make', { stdio: ['pipe', 'inherit', 'pipe'] });`, `cp.spawn('make', { stdio: ['pipe', 2, 'pipe'] });`],
  [`console.timeEnd('a');`],
];

const UNSAFE: Change[] = [
  [
    'cp.execSync(`git log --author="${args.x}" -n 5`);',
    "cp.execFileSync('git', ['log', `--author=${args.x}`, '-n', '5']);",
  ],
  [`cp.exec('ls ' + args.x, () => {});`, "cp.execFile('ls', [`${args.x}`], () => {});"],
  ["await run(`grep 'a $b' ${args.x}`);", "await promisify(execFile)('grep', ['a $b', `${args.x}`]);"],
  [`cp.spawn('ls', [args.x], { shell: true });`, `cp.spawn('ls', [args.x], { shell: false });`],
  ['await run(`cat ${args.x} | wc -l`);'],
  ['await run(`ls ${args.x}/*.md`);'],
  ['await run(`LANG=C ls ${args.x}`);'],
  ["await run(`ls ${args.list.join(' ')}`);"],
  ["await run(`ls ${args.list.length > 0 ? '-l -a' : ''} ${args.x}`);"],
  [
    'const sizes: number[] = await Promise.all(args.list.map(async (url, at) => (await fetch(url)).status + at));',
    'const sizes: number[] = await Promise.all(args.list.map(limitConcurrency(8, async (url, at) => (await fetch(url)).status + at)));',
  ],
  ['await Promise.all(args.list.flatMap((url) => [fetch(url), fetch(url)]));'],
];

const CHANGES = [...SAFE, ...UNSAFE];
const RULES = ['--rule', 'no-command-injection', '--rule', 'no-unbounded-concurrency'];
const SHARED = `export const say = (line: string) => console.log(line);\n`;

let scratch: Scratch;
const stages: Record<string, Record<string, string>> = {};
beforeAll(async () => {
  const body = `${CHANGES.map(([before]) => before).join('\n')}\nsay('a');\nusage();\nreturn { content: [{ type: 'text', text: sizes.join() }] };`;
  scratch = new Scratch({
    'package.json': { type: 'module', bin: { server: 'src/server.ts', report: 'src/report.ts' } },
    'src/say.ts': SHARED,
    'src/report.ts': `import { say } from './say.js';\nsay('report');\n`,
    'src/server.ts': `import * as cp from 'node:child_process';
import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { say } from './say.js';
${SERVER}const run = promisify(exec);
const usage = () => console.log('usage');
${tool('x: z.string(), list: z.array(z.string())', body)}
if (process.argv[2] === '--help') usage();
else await server.connect(new StdioServerTransport());
`,
  });
  await messagesOf(scratch.root, 'no-stdout-in-stdio', ...RULES, '--fix');
  stages.safe = scratch.texts();
  await messagesOf(scratch.root, 'no-stdout-in-stdio', ...RULES, '--fix', '--unsafe-fixes');
  stages.unsafe = scratch.texts();
});
afterAll(() => scratch.remove());

const linesAt = (stage: string) => stages[stage]!['src/server.ts']!.split('\n');

test.for(SAFE)('--fix on %s', ([before, after = before]) => expect(linesAt('safe')).toContain(after));

test.for(UNSAFE)('--unsafe-fixes on %s', ([before, after = before]) => {
  expect(linesAt('safe')).toContain(before);
  expect(linesAt('unsafe')).toContain(after);
});

test('what another command prints too moves only when asked', () => {
  expect(linesAt('safe')).toContain(`const usage = () => console.log('usage');`);
  expect(stages.safe!['src/say.ts']).toBe(SHARED);
  expect(stages.unsafe!['src/say.ts']).toContain('console.error(line)');
});

test('the fixed code compiles', () => expect(scratch.compile()).toEqual([]));

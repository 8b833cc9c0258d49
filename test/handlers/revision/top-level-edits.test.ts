import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Analysis } from '../../../src/linter/analysis.js';
import { MAX_TREE_DEPTH } from '../../../src/project/limits.js';
import { Workspace } from '../../../src/project/workspace.js';
import { folderWith } from '../../support/files.js';
import { SERVER } from '../../support/marked.js';
import { revisionsOf, SLOW, tool, type Case } from './marked-edits.js';
import { isRevision, reportOf } from './revisions.js';

const LOW_LEVEL = `import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
const low = new Server({ name: 'low', version: '1' });\n`;

describe('an edit outside handlers revises the model', () => {
  const JOB = `${SLOW}export const job = «quick|slow»;`;

  test.each<Case>([
    ['a constant', `const IS_ON = «false|true»;\n${tool('run', 'if (IS_ON) slow();')}`],
    ['a constant behind another', `const a = «quick|slow»;\nconst table = { a };\n${tool('run', 'table.a();')}`],
    ['a new function', `«|function job() { slow(); }»\n${tool('run', 'job();')}`],
    ['a name that hides a global', `«|const fetch = quick;»\n${tool('run', `await fetch('https://example.org');`)}`],
    ['a variable that a block hoists', `{ «var job = slow;|» }\n${tool('run', 'job();')}`],
    ['a parameter', `function job(«work|other, work») { work(); }\n${tool('run', 'job(quick, slow);')}`],
    ["an arrow's result", `const job = () => «quick()|slow()»;\n${tool('run', 'job();')}`],
    [
      'a method',
      `class Jobs { «|run() { slow(); }» }\nconst jobs = new Jobs();\nconst idle = { run() {} };\n${tool('run', 'jobs.run();')}`,
    ],
    [
      'a function that start-up runs',
      `function choose() { return «quick|slow»; }\nconst job = choose();\n${tool('run', 'job();')}`,
    ],
    [
      'a result that two statements share',
      `const pick = () => «quick|slow»;\nconst a = pick();\nconst b = pick();\n${tool('run', 'b();')}`,
    ],
    [
      'what start-up puts in a table',
      `const jobs = new Map();\njobs.set('a', «quick|slow»);\n${tool('run', `jobs.get('a')();`)}`,
    ],
    [
      "a client's options",
      `import axios from 'axios';\nconst client = axios.create({ «timeout: 500|» });\n${tool('run', `await client.get('/a');`)}`,
    ],
    [
      'a listener',
      `import { EventEmitter } from 'node:events';\nconst bus = new EventEmitter();\nbus.on('go', «quick|slow»);\n${tool('run', `bus.emit('go');`)}`,
    ],
    [
      'a comment to us',
      `«|/** @mcp-lint limiter */»\nconst cut = (text) => text;\n${tool('run', `return { content: [{ type: 'text', text: cut(readFileSync('a', 'utf8')) }] };`)}`,
    ],
    [
      'an import and its use at once',
      `import { «execFile|execFile, execSync» } from 'node:child_process';\n${tool('run', `«|execSync('ls');»`)}`,
    ],
    [
      'a type',
      `import type { AxiosInstance } from 'axios';\ninterface Context { http: «string|AxiosInstance» }\nconst get = (context: Context) => context.http.get('/a');\n${tool('run', 'await get(outside());')}`,
    ],
    ["a tool's name", `server.registerTool('«old|new»', {}, slow);`],
    ['a new tool', `${tool('first', 'quick();')}«|${tool('second', 'slow();')}»${tool('third', 'quick();')}`],
    [
      'a schema',
      `server.registerTool('get', { inputSchema: { url: «z.enum(['https://a.org'])|z.string()» } }, ({ url }) => fetch(url));`,
    ],
    [
      'a tool in a function that only a host calls',
      `export default function add() { server.registerTool('run', {}, «quick|slow»); }`,
    ],
    [
      'tools that share a cache',
      `function add() { const jobs = new Map();\n${tool('run', `jobs.get('a')();`)}${tool('plan', `jobs.set('a', job);`)} }\nconst job = «quick|slow»;\nconst alias = add(job);`,
    ],
    [
      'a listed tool',
      `${LOW_LEVEL}low.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: 'a' }«|, { name: 'b' }»] }));\nlow.setRequestHandler(CallToolRequestSchema, () => slow());`,
    ],
    [
      "a dispatcher's case",
      `${LOW_LEVEL}low.setRequestHandler(CallToolRequestSchema, ({ params }) => { switch (params.name) { case 'a': return quick(); «|case 'b': return slow();» } });`,
    ],
    [
      'an export',
      { 'jobs.ts': JOB, 'server.ts': `import { job as work } from './jobs.js';\n${tool('run', 'work();')}` },
    ],
    [
      'a default export',
      {
        'jobs.ts': `${SLOW}export default «quick|slow»;`,
        'server.ts': `import job from './jobs.js';\n${tool('run', 'job();')}`,
      },
    ],
    [
      'an export that was missing',
      {
        'jobs.ts': `${SLOW}export { quick«|, slow as job» };`,
        'server.ts': `import { job } from './jobs.js';\n${tool('run', 'job();')}`,
      },
    ],
    [
      'an export behind a barrel',
      {
        'jobs.ts': JOB,
        'all.ts': `export * from './jobs.js';`,
        'index.ts': `export { job as work } from './all.js';`,
        'server.ts': `import * as all from './index.js';\n${tool('run', 'all.work();')}`,
      },
    ],
    [
      'an export that is imported late',
      { 'jobs.ts': JOB, 'server.ts': tool('run', `const { job } = await import('./jobs.js'); job();`) },
    ],
    [
      'an export of a module that is passed on',
      {
        'jobs.ts': JOB,
        'server.ts': `import * as jobs from './jobs.js';\nconst start = (module) => module.job();\n${tool('run', 'start(jobs);')}`,
      },
    ],
    [
      'an export that becomes a tool',
      {
        'jobs.ts': `${SLOW}export const a = quick;«|export const b = slow;»`,
        'server.ts': `import * as jobs from './jobs.js';\nfor (const [name, job] of Object.entries(jobs)) server.registerTool(name, {}, job);`,
      },
    ],
  ])('%s', (_, code) => {
    expect(revisionsOf(code)).toEqual([true, true, true]);
  });
});

describe('an edit that reaches further gives the findings of a new analysis', () => {
  test.each<Case>([
    [
      'a new change to an older table',
      `const jobs = [];\n«|jobs.push(slow);»\n${tool('run', 'for (const job of jobs) job();')}`,
    ],
    [
      'a copy made before a later change',
      `const jobs = [quick];\nconst copy = [...jobs«|, slow»];\njobs.push(slow);\n${tool('run', 'for (const job of copy) job();')}`,
    ],
    [
      'a variable that is assigned later',
      `let job = quick;\nconst first = «job|slow»;\njob = slow;\n${tool('run', 'first();')}`,
    ],
    [
      'an object that a tool keeps for another',
      `const job = «quick|slow»;\nconst options = { job };\nlet kept;\n${tool('keep', 'kept = options;')}${tool('run', 'kept.job();')}`,
    ],
    [
      'an instance that a type stands for',
      `class Jobs { constructor(public job) {} }\nconst jobs = new Jobs(«quick|slow»);\nconst start = (it: Jobs) => it.job();\n${tool('run', 'start(outside());')}`,
    ],
    [
      'a class that implements a type',
      `interface Job { run(): void }\nclass Slow «|implements Job» { run() { slow(); } }\nconst start = (it: Job) => it.run();\n${tool('run', 'start(outside());')}`,
    ],
    [
      'a class that nothing imports, for a type',
      {
        'slow.ts': `import type { Job } from './job.js';\n${SLOW}class Slow «|implements Job» { run() { slow(); } }`,
        'job.ts': 'export interface Job { run(): void }',
        'server.ts': `import type { Job } from './job.js';\nconst start = (it: Job) => it.run();\n${tool('run', 'start(outside());')}`,
      },
    ],
    [
      'a patch of a library',
      `«|globalThis.fetch = slow;»\n${tool('run', `await globalThis.fetch('https://example.org');`)}`,
    ],
    ['a statement that ends the file', `${tool('first', '')}«|throw new Error();»\n${tool('second', '')}`],
    [
      'a new function that only a host calls',
      `${tool('first', '')}«|export default function add() { server.registerTool('run', {}, slow); }»`,
    ],
    [
      'a CommonJS export',
      {
        'jobs.cjs': `const fs = require('fs');\nconst job = () => «1|fs.readFileSync('a')»;\nconst alias = «() => {}|job»;\nmodule.exports = { alias };`,
        'server.ts': `import { alias } from './jobs.cjs';\n${tool('run', 'alias();')}`,
      },
    ],
    [
      'a module that a tool keeps for another',
      {
        'jobs.ts': `${SLOW}export const job = «quick|slow»;`,
        'server.ts': `let kept;\n${tool('load', `kept = await import('./jobs.js');`)}${tool('run', 'kept.job();')}`,
      },
    ],
    [
      'a module behind a computed import',
      {
        'jobs/a.ts': `${SLOW}export const job = «quick|slow»;`,
        'server.ts': tool('run', 'const { job } = await import(`./jobs/${outside()}.js`); job();'),
      },
    ],
    [
      'a new import that registers',
      {
        'more.ts': `import { server } from './server.js';\n${SLOW}export const add = () => server.registerTool('more', {}, slow);`,
        'server.ts': `export { server };\n«|import { add } from './more.js';»\n${tool('run', '«|add(); slow();»')}`,
      },
    ],
  ])('%s', (_, code) => {
    expect(revisionsOf(code)).toContain(false);
  });
});

test('an edit of a file that no server imports keeps the model', () => {
  const root = folderWith({ 'server.ts': SERVER + SLOW + tool('run', 'slow();'), 'page.ts': 'alert(1);' });
  const edited = new Workspace(root, { isEdited: true });
  const last = Analysis.of(edited.snapshot());
  expect(isRevision(Analysis.of(edited.snapshot(new Map([[join(root, 'page.ts'), 'alert(2);']]))), last)).toBe(true);
});

test.each([
  ['the far end of a long chain', (end: string) => `const sum = ${end}${' + 1'.repeat(MAX_TREE_DEPTH - 10)};`],
  [
    'deeply nested blocks',
    (end: string) => `${'{'.repeat(MAX_TREE_DEPTH - 10)}${end}${'}'.repeat(MAX_TREE_DEPTH - 10)}`,
  ],
  [
    'every one of many statements',
    (end: string) => Array.from({ length: 20_000 }, (_, index) => `${end} + ${index};`).join('\n'),
  ],
])('an edit of %s gives the report of a new analysis', (_, code) => {
  const textWith = (end: string) => SERVER + SLOW + tool('run', 'slow();') + code(end);
  const root = folderWith({ 'server.ts': textWith('1') });
  const [file, edited] = [join(root, 'server.ts'), new Workspace(root, { isEdited: true })];
  Analysis.of(edited.snapshot());
  const texts = new Map([[file, textWith('22')]]);
  const expected = reportOf(Analysis.of(new Workspace(root).snapshot(texts)), file);
  expect(reportOf(Analysis.of(edited.snapshot(texts)), file)).toEqual(expected);
});

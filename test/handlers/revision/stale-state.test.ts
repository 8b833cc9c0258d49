import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Analysis } from '../../../src/linter/analysis.js';
import { Workspace } from '../../../src/project/workspace.js';
import { folderWith } from '../../support/files.js';
import { SERVER } from '../../support/marked.js';
import { revisionsOf, SLOW, tool, type Case } from './marked-edits.js';
import { reportOf } from './revisions.js';

const AXIOS = `import axios, { type AxiosInstance } from 'axios';\n`;
const KNEX = `import knex from 'knex';\nconst db = knex({});\n`;
const reply = (text: string) => `return { content: [{ type: 'text', text: ${text} }] };`;
const RUN = tool('run', 'job();');
const BY_TYPE = (type: string, use: string) =>
  `const start = (it: ${type}) => ${use};\n${tool('run', 'await start(outside());')}`;

function buildsAnew(title: string, cases: Case[]) {
  describe(title, () => test.each(cases)('%s', (_, code) => expect(revisionsOf(code)).toContain(false)));
}

buildsAnew('a statement that is run again does not see what later ones did', [
  ['to a property', `const all = { a: quick };\nconst job = «slow|all.a»;\nObject.assign(all, { a: slow });\n${RUN}`],
  [
    'to the keys of an object',
    `const all = { a: 1 };\nconst job = «slow|'b' in all ? slow : quick»;\nall['b'] = 1;\n${RUN}`,
  ],
  [
    'to a map in an object',
    `const it = { all: new Map([['a', 1]]) };\nconst job = «slow|it.all.has('b') ? slow : quick»;\nit.all.set('b', 1);\n${RUN}`,
  ],
  ['to a library', `${AXIOS}const job = «slow|axios.getUri»;\naxios.getUri = slow;\n${RUN}`],
  ['by declaring a variable', `const job = «slow|later»;\nvar later = slow;\n${RUN}`],
  [
    'in a cycle of imports',
    {
      'a.ts': `import { inner } from './b.js';\n${SLOW}export const base = slow;\nexport const job = () => inner();`,
      'b.ts': `import { base } from './a.js';\nexport const inner = «() => base()|base»;`,
      'server.ts': `import { job } from './a.js';\n${RUN}`,
    },
  ],
]);

const keeping = (top: string, store: string, use: string) =>
  `${top}\nlet kept;\n${tool('keep', store)}${tool('run', use)}`;
const PAIR = '«quick, slow|slow, quick»';

buildsAnew('a tool leaves the same things for another, in other places', [
  ['in a record', keeping('', `const [a, b] = [${PAIR}]; kept = { a, b };`, 'kept.a();')],
  ['under another key', keeping(`const KEY = '«a|b»';`, 'kept = { [KEY]: slow };', 'kept.a();')],
  [
    'in an instance',
    keeping('class Jobs { constructor(public a, public b) {} }', `kept = new Jobs(${PAIR});`, 'kept.a();'),
  ],
  ['in a closure', keeping('const pack = (a, b) => () => [a(), b];', `kept = pack(${PAIR});`, 'kept();')],
  [
    "in a client's options",
    keeping(
      `${AXIOS}const make = (timeout, retries) => axios.create({ timeout, retries });`,
      'kept = make(«0, 500|500, 0»);',
      `await kept.get('/a');`,
    ),
  ],
  [
    'in a text',
    keeping(
      `import pg from 'pg';\nconst db = new pg.Pool();`,
      'kept = `SELECT * FROM t${outside()} «LIMIT 5|»`;',
      reply('JSON.stringify((await db.query(kept)).rows)'),
    ),
  ],
]);

buildsAnew('a tool makes less known of a shared object', [
  [
    'by taking from a list',
    `const jobs = [quick, slow];\n${tool('take', '«|jobs.pop();»')}${tool('run', 'jobs[0]();')}`,
  ],
  [
    'by assigning what is not known',
    `const flags = { isOn: false };\n${tool('set', '«|Object.assign(flags, outside());»')}${tool('run', 'if (flags.isOn) slow();')}`,
  ],
]);

buildsAnew('a type or a base class comes to stand for something else', [
  [
    'through an interface between',
    `interface Job { run(): void }\ninterface Sub «|extends Job» {}\nclass Slow implements Sub { run() { slow(); } }\n${BY_TYPE('Job', 'it.run()')}`,
  ],
  [
    'in a file that only a type names',
    {
      'types.ts': `${AXIOS}export interface Context { http: «string|AxiosInstance» }`,
      'server.ts': BY_TYPE(`import('./types.js').Context`, `it.http.get('/a')`),
    },
  ],
  [
    "by the import of a framework's class",
    `import { «Other as |»MCPTool } from 'mcp-framework';\nclass Run extends MCPTool { name = 'run'; execute() { slow(); } }`,
  ],
]);

const PLUGIN = {
  'jobs.ts': 'export const jobs = [];',
  'plugin.ts': `import { jobs } from './jobs.js';\n${SLOW}jobs.push(slow);\nexport class Plugin {}`,
};
const withJobs = (imports: string) =>
  `import { jobs } from './jobs.js';\n${imports}\n${tool('run', 'for (const job of jobs) job();')}`;

buildsAnew('other modules run, or in another order', [
  ['an import of a type only', { ...PLUGIN, 'server.ts': withJobs(`import «|type »{ Plugin } from './plugin.js';`) }],
  [
    'a late import that is gone',
    { ...PLUGIN, 'server.ts': withJobs(`«await import('./plugin.js');|»\nconst never = () => import('./plugin.js');`) },
  ],
  [
    'imports that change places',
    {
      ...PLUGIN,
      'copy.ts': `import { jobs } from './jobs.js';\nexport const copy = [...jobs];`,
      'server.ts': `«|import './plugin.js';»\nimport { copy } from './copy.js';\n«import './plugin.js';|»\n${tool('run', 'for (const job of copy) job();')}`,
    },
  ],
  [
    'a half-typed module that a constant names',
    {
      'jobs.ts': `${SLOW}export const job = slow; «(|»`,
      'server.ts': `const FILE = './jobs.js';\n${tool('run', 'const { job } = await import(FILE); job();')}`,
    },
  ],
]);

describe('the model is revised, and nothing that was remembered misleads it', () => {
  test.each<Case>([
    [
      "a limit on a helper's query",
      `${KNEX}const all = () => db('t').select();\n${tool('run', `const query = all(); «|query.limit(5);» ${reply('JSON.stringify(await query)')}`)}`,
    ],
    [
      'a script that a page runs',
      `import { chromium } from 'playwright';\nconst script = () => { return document.«title|body.innerText»; };
      ${tool('run', `const page = await (await chromium.launch()).newPage(); ${reply('await page.evaluate(script)')}`)}`,
    ],
    [
      'a type with the name of a variable',
      `${AXIOS}interface it { http: «string|AxiosInstance» }\n${BY_TYPE('it', `it.http.get('/a')`)}`,
    ],
    [
      'an imported type that lacks its export',
      {
        'types.ts': `${AXIOS}interface Context { http: «string|AxiosInstance» }`,
        'server.ts': `import type { Context } from './types.js';\n${BY_TYPE('Context', `it.http.get('/a')`)}`,
      },
    ],
    [
      'a tool in a function that imports late',
      {
        'jobs.ts': `${SLOW}export const job = slow;`,
        'server.ts': `async function main() { const { job } = await import('./jobs.js'); server.registerTool('«a|b»', {}, job); }\nmain();`,
      },
    ],
    [
      'an import of a module that has run by then',
      {
        'jobs.ts': `${SLOW}export const job = slow;`,
        'first.ts': `import './jobs.js';`,
        'server.ts': `import './first.js';\n«|import { job } from './jobs.js';»\n${RUN}`,
      },
    ],
  ])('%s', (_, code) => {
    expect(revisionsOf(code)).toEqual([true, true, true]);
  });
});

test('a broken file that only a type names keeps its notice after an edit elsewhere', () => {
  const text = SERVER + BY_TYPE(`import('./types.js').Context`, 'it.run()');
  const root = folderWith({ 'server.ts': text, 'types.ts': '(' });
  const [file, edited] = [join(root, 'server.ts'), new Workspace(root, { isEdited: true })];
  const { notices } = reportOf(Analysis.of(edited.snapshot()), file);
  expect(notices).toHaveLength(1);
  expect(Analysis.of(edited.snapshot(new Map([[file, `${text}// note`]]))).notices).toEqual(notices);
});

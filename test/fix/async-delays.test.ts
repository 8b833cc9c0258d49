import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Scratch } from '../support/scratch.js';
import { judge, READ, WRITE } from './verdicts.js';

const giving = (value: string) => `const db = knex({}), limit = pLimit(1), jobs = new Map();
async function job() { await fetch('https://a.test'); }
function get() { const text = ${READ}; ${value}; }`;
const RUNS = /^blocked.*run to its end/;
const MAY_RUN = /^unsafe.*runs to its end/;

judge('a function that returns a thenable', {
  'a builder that is narrowed': [giving(`return db('t').where({ text })`), `await get().where({ n });`, RUNS],
  'by way of another function': [
    `${giving(`return db('t').where({ text })`)} const outer = () => get();`,
    `await outer().del();`,
    RUNS,
  ],
  'a child': [giving(`return execa(text)`), `const child = get(); child.kill();`, RUNS],
  'a promise in a variable': [giving(`const it = job(); return it`), `jobs.set(s, get());`, RUNS],
  'an object with then': [giving(`return { then() {}, text }`), `const it = get();`, RUNS],
  'a job of a limiter': [giving(`return limit(job)`), `jobs.set(s, get());`, MAY_RUN],
  'what an unknown library gives': [giving(`return odd.find(text)`), `get().sort();`, MAY_RUN],
  'a builder for each item': [giving(`return db('t').where({ text })`), `[1].map(get);`, RUNS],
  'a builder that is awaited as it is': [giving(`return db('t').where({ text })`), `await get();`, 'safe'],
  'parsed data': [giving(`return yaml.load(text)`), `const { a } = get();`, 'safe'],
  'parsed JSON': [giving(`return JSON.parse(text).list.slice(1)`), `const { a } = get();`, 'safe'],
  'a client': [giving(`return new odd.Client(text)`), `get().send();`, 'safe'],
  'a builder in an object': [giving(`return { query: db(text) }`), `await get().query.where({ n });`, 'safe'],
  'a declared string': [`function get(): string { return odd(${READ}); }`, `get().trim();`, 'safe'],
});

const LEFT = /^unsafe What starts/;
const ENDED = `const ended = (it) => new Promise((resolve) => it.on('close', resolve));`;

judge('a child or a stream that starts before the wait', {
  'given to a helper': [ENDED, `const child = spawn(s); ${WRITE}; await ended(child);`, LEFT],
  assigned: [ENDED, `let child; child = spawn(s); ${WRITE}; await ended(child);`, LEFT],
  'in a field': [
    `class A { go() { this.child = spawn('a'); ${WRITE}; this.child.on('error', () => {}); } }`,
    `new A().go();`,
    LEFT,
  ],
  'stored by a callee': [
    `class A { start() { this.child = spawn('a'); } watch() { this.child.on('error', () => {}); } }`,
    `const a = new A(); a.start(); ${WRITE}; a.watch();`,
    LEFT,
  ],
  returned: [
    `function go() { const child = spawn('a'); ${WRITE}; return child; }`,
    `go().on('error', () => {});`,
    LEFT,
  ],
  'made by a callee': [
    `const go = () => ({ child: spawn('a') });`,
    `const { child } = go(); ${WRITE}; odd(child);`,
    LEFT,
  ],
  lines: ['', `const lines = readline.createInterface({ input: odd }); ${READ}; for await (const it of lines);`, LEFT],
  'an earlier argument': ['', `odd(fs.createReadStream('a'), ${READ});`, LEFT],
  'at start-up': [
    `const load = () => ${READ}; const child = spawn('a'); load(); child.on('error', () => {});`,
    `load();`,
    LEFT,
  ],
  'attended to first': ['', `const child = spawn(s); child.on('error', () => {}); ${WRITE}; child.unref();`, 'safe'],
  'asked only for its id': ['', `const child = spawn(s); fs.writeFileSync('pid', String(child.pid));`, 'safe'],
  'one before and another after': [
    `function go() { spawn('a').on('error', () => {}); }`,
    `go(); ${WRITE}; go();`,
    'safe',
  ],
  'started afterwards': [ENDED, `${WRITE}; const child = spawn(s); await ended(child);`, 'safe'],
  'over by then': ['', `const child = spawn(s); await once(child, 'close'); ${WRITE}; odd(child.exitCode);`, 'safe'],
});

const SAVE = `async function save() { ${WRITE}; }`;
const LATER = /^unsafe.*work now comes later/;

judge('a callback that is async already', {
  'on exit': [`${SAVE} process.on('exit', save);`, `await save();`, /^blocked: called back by `process.on`/],
  'called on exit': [`${SAVE} process.on('exit', () => { void save(); });`, `await save();`, /^blocked/],
  'last in a listener': [`${SAVE} process.on('SIGTERM', () => { save(); });`, `await save();`, LATER],
  'a hook': [`let text; const load = () => ${READ}; odd.onready = async () => { text = load(); };`, `load();`, LATER],
  'a listener of the project': [
    `let text; const bus = new EventEmitter(); async function load() { text = ${READ}; } bus.on('a', load);`,
    `if (n) await load(); bus.emit('a'); odd(text);`,
    LATER,
  ],
  'a listener that fills a list': ['', `const all = []; odd.on('line', async () => { all.push(${READ}); });`, LATER],
  'a listener with no effect': ['', `odd.on('line', async () => { console.error(${READ}); });`, 'safe'],
  'a listener that has waited already': [
    `async function save() { await odd(); ${WRITE}; } odd.on('a', save);`,
    `await save();`,
    'safe',
  ],
  'a method that shares its name with a built-in': [
    `class A { async set() { ${WRITE}; } } export function unused() { new Map().set(1, 2); odd(); }`,
    `await new A().set();`,
    'safe',
  ],
  'a method that unseen code does not wait for': [
    `class A { async save() { ${WRITE}; } } const a = new A(); function unused() { a.save(); odd(); }`,
    `await a.save();`,
    /^unsafe.*not awaited/,
  ],
  'a library that waits': [`${SAVE} const limit = pLimit(1);`, `await limit(save);`, 'safe'],
});

const RUN = `async function run() { execSync('make'); }`;
const AGAIN = /^unsafe.*tick again/;
const RACE = /^unsafe.*in a race/;

judge('a timer that blocking code held back', {
  'in a race': [RUN, `await Promise.race([run(), odd()]);`, /^unsafe/],
  'a harmless command in a race': [
    `async function run() { execSync('sleep 1'); }`,
    `await Promise.race([run(), odd()]);`,
    RACE,
  ],
  'after another wait': [
    `async function run() { await odd(); execSync('make'); }`,
    `await Promise.race([run(), odd()]);`,
    RACE,
  ],
  'raced by a helper': [
    `async function run() { await odd(); execSync('make'); } const within = (work) => Promise.race([work, odd()]);`,
    `await within(run());`,
    RACE,
  ],
  'raced by a library': [`async function run() { await odd(); execSync('make'); }`, `await pTimeout(run(), {});`, RACE],
  'a read that takes no turn': [
    `async function run() { return ${READ}; }`,
    `await Promise.race([run(), odd()]);`,
    'safe',
  ],
  'a short interval': [`${RUN} setInterval(run, 100);`, `await run();`, /^unsafe.*pile up/],
  'a long interval': [`${RUN} setInterval(run, 3_600_000);`, `await run();`, 'safe'],
  'a poll that stops itself': ['', `const poll = setInterval(() => { if (${READ}) clearInterval(poll); }, 50);`, AGAIN],
  'a poll that a callee stops': [
    `let poll; const stop = () => clearInterval(poll); const isDone = async () => ${READ};`,
    `poll = setInterval(async () => { if (await isDone()) stop(); }, 50);`,
    AGAIN,
  ],
  'a poll that would have to wait for state': [
    'let size = 0;',
    `size += ${READ}.length; const poll = setInterval(() => { if (++size > 9) clearInterval(poll); }, 50);`,
    /^unsafe `size` may be used/,
  ],
  'an interval that other code stops': [
    '',
    `const poll = setInterval(() => console.error(${READ}), 50); odd.on('end', () => clearInterval(poll));`,
    'safe',
  ],
});

judge('start-up code', {
  'that waits once stdio is served': [
    `import { serveStdio } from '@modelcontextprotocol/server/stdio';
const load = () => ${READ}; serveStdio(() => server); const first = load();`,
    'odd(first, load());',
    /^unsafe Requests may arrive/,
  ],
});

const VISITS = /^blocked: called back by `forEach`/;
const CHEERIO = `import { load } from 'cheerio'; const $ = load('<img>');`;
const WRITES = `Promise.all(['a', 'b'].map(async (it) => fs.writeFileSync(it, s)))`;

judge('a list of calls', {
  'that a callee adds to': [
    '',
    `const seen = new Set(['.']); const visit = () => seen.add(${READ}); seen.forEach(() => visit());`,
    VISITS,
  ],
  'that is changed as an argument': [
    `function visit(all) { all.add(${READ}); }`,
    `const seen = new Set(['.']); seen.forEach(() => visit(seen));`,
    VISITS,
  ],
  'beside another of the same name': [
    `function visit() { const seen = []; seen.push(${READ}); }`,
    `const seen = new Set(['.']); seen.forEach(() => visit());`,
    'safe',
  ],
  'of cheerio': [CHEERIO, `$('img').filter((index, it) => ${READ}).length;`, /^blocked: called back by `filter`/],
  'taken out of cheerio': [CHEERIO, `$('img').toArray().filter((it) => ${READ}).length;`, 'safe'],
  'of a library, by what follows': ['', `odd(s).map(() => ${READ}).toArray();`, /^blocked: called back by `map`/],
  'of an iterator': ['', `new Set([s]).values().some(() => ${READ});`, /^blocked: called back by `some`/],
  'whose failure is cleaned up': [
    '',
    `try { await ${WRITES}; } catch { await fs.promises.rmdir(s); }`,
    /^unsafe.*one failure/,
  ],
  'that fill a list, some with no wait': [
    '',
    `const all = []; await Promise.all([1, 2].map(async (it) => { if (it > n) ${READ}; all.push(it); }));`,
    /^unsafe.*another order/,
  ],
  'that fill a list, each after its wait': [
    '',
    `const all = []; await Promise.all([1, 2].map(async () => { all.push(${READ}); }));`,
    'safe',
  ],
  'whose failure is only reported': ['', `try { await ${WRITES}; } catch (error) { console.error(error); }`, 'safe'],
});

describe('the command', () => {
  const server = (top: string, body: string) => `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
${top}
new McpServer({ name: 'case', version: '1.0.0' }).registerTool('tool', {}, async () => {
  ${body}
  return { content: [] };
});
`;
  const store = (text: string) => `import fs from 'node:fs';\nexport ${text}\n`;
  const seeded = (name: string, script: string) => ({
    [`${name}/package.json`]: { type: 'module' },
    [`${name}/store.js`]: store(SAVE),
    [`${name}/server.js`]: server(`import { save } from './store.js';`, 'await save();'),
    [`${name}/scripts/seed.js`]: `import { save } from '../store.js';\n${script}\nprocess.exit(0);\n`,
  });
  let project: Scratch;
  beforeAll(() => {
    project = new Scratch({
      ...seeded('hasty', 'save();'),
      ...seeded('patient', 'await save();'),
      'src/store.js': store(`function titleOf(file) { return fs.readFileSync(file, 'utf8'); }`),
      'src/store.d.ts': 'export declare function titleOf(file: string): string;\n',
      'src/declared.ts': server(`import { titleOf } from './store.js';`, `['a'].map(titleOf);`),
      'src/any.ts': server(
        `import fs from 'node:fs';`,
        `const { files } = JSON.parse(process.argv[2]!);
  const all = files.map((name: string) => ({ text: fs.readFileSync(name) }));
  all[0].main = true;`,
      ),
    });
    project.lint('--fix', '--rule', 'no-blocking-call');
  }, 120_000);
  afterAll(() => project.remove());

  it('leaves a write that a script does not wait for', () => {
    expect(project.read('hasty/store.js')).toContain('writeFileSync');
    expect(project.read('patient/store.js')).not.toContain('writeFileSync');
  });

  it('leaves code that compiles, beside a declaration file and with a list of type any', () => {
    expect(project.read('src/store.js')).toContain('readFileSync');
    expect(project.read('src/any.ts')).toContain('mapInOrder(');
    expect(project.compile()).toEqual([]);
  }, 120_000);
});

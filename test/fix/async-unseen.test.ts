import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { withServer } from '../support/client.js';
import { Scratch } from '../support/scratch.js';
import { outcomesOf } from './plans.js';
import { IMPORTS, judge, READ } from './verdicts.js';

const UPDATE = `fs.writeFileSync('db.json', fs.readFileSync('db.json', 'utf8') + 'x')`;
const NOTE = `class Note { save() { ${UPDATE}; } }`;
const REVIVE = 'Object.setPrototypeOf(JSON.parse(s), Note.prototype)';
const RIVAL = /^unsafe.*takes no turn/;

judge('a blocking call that the model does not reach', {
  'a method of a revived object': [NOTE, `${UPDATE}; ${REVIVE}.save();`, RIVAL],
  'a helper of such a method': [
    `function store() { ${UPDATE}; } class Note { save() { store(); } }`,
    `${UPDATE}; ${REVIVE}.save();`,
    RIVAL,
  ],
  "a method of what a library's cache gives back": [
    `${NOTE} const cache = new odd.Cache(); cache.set('a', new Note());`,
    `${UPDATE}; cache.get(s).save();`,
    RIVAL,
  ],
  'a mixin': [
    `class Note {} Object.assign(Note.prototype, { save() { ${UPDATE}; } });`,
    `${UPDATE}; ${REVIVE}.save();`,
    RIVAL,
  ],
  'a setter that Object.assign runs': [
    `class Prefs { set theme(value) { ${UPDATE}; } }`,
    `${UPDATE}; Object.assign(new Prefs(), JSON.parse(s));`,
    RIVAL,
  ],
  'an iterator': [
    `class Notes { *[Symbol.iterator]() { yield fs.readFileSync('db.json'); } }`,
    `fs.writeFileSync('db.json', odd.list(new Notes()).join());`,
    RIVAL,
  ],
  'a command': [
    `class Repo { toJSON() { return execSync('git status'); } }`,
    `execSync('git add .'); odd.send(new Repo());`,
    RIVAL,
  ],
  'it uses another file': [NOTE, `fs.writeFileSync('other.json', s); ${REVIVE}.save();`, 'safe'],
  'nothing calls it': [NOTE, `${UPDATE}; ${REVIVE}.show();`, 'safe'],
  'only start-up calls it': [`${NOTE} new Note().save();`, `${UPDATE};`, 'safe'],
  'a library has a method of its name': [NOTE, `${UPDATE}; new odd.Sheet().row(1).save();`, 'safe'],
});

judge('a blocking call that the language makes for the code', {
  'in an iterator that is no generator': [
    `class Notes { [Symbol.iterator]() { return fs.readFileSync('db.json', 'utf8').split(',').values(); } }`,
    'for (const note of new Notes()) console.error(note);',
    /^blocked/,
  ],
  'in the next of an iterator': [
    `const notes = { [Symbol.iterator]() { return this; }, next() { return { value: fs.readFileSync('db.json') }; } };`,
    'for (const note of notes) console.error(note);',
    /^blocked/,
  ],
  'in a setter that Object.assign runs': [
    `class Prefs { set theme(value) { fs.writeFileSync('db.json', value); } }`,
    'Object.assign(new Prefs(), { theme: s });',
    /^blocked/,
  ],
  'in a getter on a prototype': [
    `class Prefs {} Object.defineProperty(Prefs.prototype, 'theme', { get() { return fs.readFileSync('db.json'); } });`,
    'console.error(new Prefs().theme);',
    /^blocked/,
  ],
});

judge('other code that the model does not reach', {
  'a setter changes the state': [
    'let total = 0; const account = { set deposit(value) { total += value; } };',
    `const seen = total; ${READ}; total = seen - 1; Object.assign(account, JSON.parse(s));`,
    /^unsafe.*`total` may be changed/,
  ],
  'a getter of a prototype reads it': [
    `function Queue() { this.items = []; }
Object.defineProperty(Queue.prototype, 'size', { get() { return this.items.length; } });
Queue.prototype.flush = function () { const { size } = this; ${READ}; this.items = []; return size; };
const queue = new Queue();`,
    'queue.flush();',
    /^unsafe.*getter.*stale/,
  ],
  "a library's cache gives the method's object back": [
    `class Page { text() { return ${READ}; } } const cache = new odd.Cache();`,
    'const page = new Page(); cache.set(s, page); page.text(); cache.get(s).text().trim();',
    /^unsafe.*may be of `text`/,
  ],
});

describe('state under two names', () => {
  const step = (get: string, set: string) => `const seen = ${get}; ${READ}; ${set} = seen + 1;`;
  const rival = (code: string) => `server.registerTool('other', {}, async () => { ${code}; return { content: [] }; });`;
  const ROWS: Record<string, [top: string, name: string, other: string]> = {
    'a global by its bare name': ['globalThis.hits = 0;', 'hits', 'globalThis.hits++'],
    'a declared global': ['declare var visits: number; globalThis.visits = 0;', 'globalThis.visits', 'visits++'],
    'a global that an assignment makes': ['sum = 0;', 'sum', 'sum++'],
    'a constant for a member': ['const state = { list: [] }; const jobs = state.list;', 'state.list[0]', 'jobs.pop()'],
    'the result of a call': ['const list = []; const get = () => list; const jobs = get();', 'jobs[0]', 'list.pop()'],
    "a factory's parameter": [
      'const list = []; const make = (jobs) => () => jobs.pop(); const take = make(list);',
      'list[0]',
      'take()',
    ],
    'a field that a constructor is given': [
      'class Taker { constructor(jobs) { this.jobs = jobs; } take() { this.jobs.pop(); } } const list = []; const taker = new Taker(list);',
      'list[0]',
      'taker.take()',
    ],
    'a field that a method is given': [
      'class Taker { use(jobs) { this.held = jobs; } take() { this.held.pop(); } } const list = []; const taker = new Taker(); taker.use(list);',
      'list[0]',
      'taker.take()',
    ],
    'a constant for a global': ['const tally = (globalThis.kept ??= []);', 'tally[0]', 'globalThis.kept.pop()'],
  };
  const cases = Object.entries(ROWS).map(([title, [top, name, other]]) => [
    title,
    { top: `${IMPORTS}${top}\nexport function add() { ${rival(other)} }`, body: `add(); ${step(name, name)}` },
  ]);
  const { outcomes } = outcomesOf('no-blocking-call', Object.fromEntries(cases));
  it.each(Object.entries(ROWS))('%s', (title, [, , other]) => {
    expect(outcomes[title]!.verdict).toBe('safe');
    expect(outcomes[title]!.text.replace(/\s+/g, ' ')).toContain(`await takeTurn(); ${other}`);
  });
});

describe('servers of several files, after --fix', () => {
  const STORE = `const fs = require('fs');
exports.add = (note) => {
  const notes = [...JSON.parse(fs.readFileSync('notes.json', 'utf8')), note];
  fs.writeFileSync('notes.json', JSON.stringify(notes));
  return notes.length;
};`;
  const LOADING = `const { add } = require('./store.js');
const hook = require(JSON.parse(require('fs').readFileSync('settings.json', 'utf8')).hook);`;
  /** Each `first` and `second` adds one to a count, and gives it. */
  const SERVERS: Record<string, { top: string; first: string; second: string; files: Record<string, string> }> = {
    'a plugin with its own blocking calls': {
      ...{ top: LOADING, first: `add('a')`, second: `hook('b')` },
      files: { 'hook.js': STORE.replace('exports.add', 'module.exports') },
    },
    'a plugin that calls the store': {
      ...{ top: LOADING, first: `add('a')`, second: `hook('b')` },
      files: { 'hook.js': `const { add } = require('./store.js');\nmodule.exports = (note) => add(note);` },
    },
    'a plugin that is imported too': {
      ...{ top: `${LOADING}\nconst builtIn = require('./hook.js');`, first: `builtIn('a')`, second: `hook('b')` },
      files: { 'hook.js': STORE.replace('exports.add', 'module.exports') },
    },
    'a list that two files name differently': {
      top: `const queue = require('./list.js');
const { push } = require('./push.js');
function grow() { const size = queue.length; require('fs').readFileSync('notes.json'); return (queue.length = size + 1); }`,
      ...{ first: 'grow()', second: 'push()' },
      files: {
        'list.js': 'const list = [];\nmodule.exports = list;',
        'push.js': `const jobs = require('./list.js');\nexports.push = () => jobs.push(1);`,
      },
    },
  };
  const projects = new Map<string, Scratch>();
  beforeAll(() => {
    for (const [name, { top, first, second, files }] of Object.entries(SERVERS)) {
      const project = new Scratch({
        ...files,
        'package.json': { private: true },
        'notes.json': [],
        'settings.json': { hook: './hook.js' },
        'store.js': STORE,
        'server.js': `const { McpServer } = require('@modelcontextprotocol/sdk/server/mcp.js');
${top}
const reply = (value) => ({ content: [{ type: 'text', text: String(value) }] });
exports.createServer = () => {
  const server = new McpServer({ name: 'case', version: '1.0.0' });
  server.registerTool('first', {}, async () => reply(${first}));
  server.registerTool('second', {}, async () => reply(${second}));
  return server;
};`,
      });
      projects.set(name, project);
      project.lint('--fix', '--rule', 'no-blocking-call');
    }
  }, 120_000);
  afterAll(() => projects.forEach((project) => project.remove()));

  it.each(Object.keys(SERVERS))(
    'keeps 20 updates with %s',
    (name) =>
      withServer(projects.get(name)!.root, 'server.js', {}, async (server) => {
        const fixed = Object.values(projects.get(name)!.texts()).join('');
        // The order in which requests arrive could hide a lost update.
        if (name.includes('plugin')) expect(fixed).not.toContain('inTurn');
        else expect(fixed).toMatch(/await takeTurn\(\);\s*return reply\(push/);
        const counts = Array.from({ length: 20 }, (_, index) => index + 1);
        const answers = await Promise.all(counts.map((count) => server.text(count % 2 ? 'first' : 'second')));
        expect(answers.map(Number).sort((a, b) => a - b)).toEqual(counts);
      }),
    60_000,
  );
});

const STORE_CLASS = `class Store { load() { return ${READ}; } size() { return 1; } }`;
const UNSEEN_CALLER = 'const store = new Store();\nodd.later = () => odd.pick(store).size() + 2;';
const wrapperOf = (original: string) =>
  `function (...args) { console.error(key); return ${original}.apply(this, args); }`;
const WRAPS_ALL = /^blocked.*wraps methods of any name/;

judge('a wrapper that takes the place of every method', {
  'on the prototype': [
    `${STORE_CLASS}
for (const key of Object.getOwnPropertyNames(Store.prototype)) { const own = Store.prototype[key]; Store.prototype[key] = ${wrapperOf('own')}; }
${UNSEEN_CALLER}`,
    'store.load();',
    WRAPS_ALL,
  ],
  'from a list of names, through a helper': [
    `${STORE_CLASS}
const wrap = (key, own) => ${wrapperOf('own')};
for (const key of ['load', 'size']) Store.prototype[key] = wrap(key, Store.prototype[key]);
${UNSEEN_CALLER}`,
    'store.load();',
    WRAPS_ALL,
  ],
  'in a record of arrow functions': [
    `const store = { load: () => ${READ}, size: () => 1 };
for (const key of Object.keys(store)) { const own = store[key]; store[key] = ${wrapperOf('own')}; }
odd.later = () => odd.pick(store).size() + 2;`,
    'store.load();',
    WRAPS_ALL,
  ],
  'in a record of declared functions': [
    `function read() { return ${READ}; } const store = { load: read, size: () => 1 };
for (const key of Object.keys(store)) { const own = store[key]; store[key] = ${wrapperOf('own')}; }
odd.later = () => odd.pick(store).size() + 2;`,
    'store.load();',
    /^unsafe.*may call it through `store`/,
  ],
  'as a declared function': [
    `${STORE_CLASS}
function wrap(key, own) { function logged(...args) { return own.apply(this, args); } return logged; }
for (const key of ['load', 'size']) Store.prototype[key] = wrap(key, Store.prototype[key]);
${UNSEEN_CALLER}`,
    'store.load();',
    WRAPS_ALL,
  ],
  'none where a function hands the call on by name': [
    `${STORE_CLASS}\nconst inner = new Store(); function forward() { return inner.load(); } const store = {}; for (const key of ['load']) store[key] = forward;`,
    'store.load();',
    'safe',
  ],
  'none where the methods are only bound': [
    `${STORE_CLASS}\nconst store = new Store(); store.load = store.load.bind(store);`,
    'store.load();',
    'safe',
  ],
});

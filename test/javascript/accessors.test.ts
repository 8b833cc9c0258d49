import { describe } from 'vitest';
import { SERVER, testSamples, tool } from '../support/marked.js';

const sample = (code: string, body: string, isReached = true) =>
  `import { readFileSync } from 'node:fs';\n${SERVER}function load(): any {
  return readFileSync('state.json'); ${isReached ? '// ! file' : ''}
}\n${code}\n${tool('key: z.string()', body)}`;

const SETTER = 'const state = { set notes(value) { load(); }, get notes() { return []; } };';
const DEFINED = `const state = {};\nObject.defineProperty(state, 'notes', { get: () => load() });`;
const WATCHED = `const raw = {};\nconst state = new Proxy(raw, { set(target, key, value) { target[key] = value; load(); } });`;
const PICKY = `const state = new Proxy({}, { get: (_, key) => (key === 'notes' ? load() : 0) });`;
const MIXED = 'class Store { read() { load(); } }\nObject.assign(Store.prototype, { fetch() { this.read(); } });';
const ITERABLE = 'class Notes { *[Symbol.iterator]() { yield* load(); } }';

describe('code that runs when a property is used is followed', () => {
  testSamples('no-blocking-call', {
    "an object's setter": sample(SETTER, 'state.notes = [];'),
    'a setter whose property is only read': sample(SETTER, 'String(state.notes);', false),
    'a static setter': sample('class State { static set notes(value) { load(); } }', 'State.notes = [];'),
    'a defined getter': sample(DEFINED, 'String(state.notes);'),
    'a defined getter that only start-up reads': sample(
      `${DEFINED}\nconst { notes } = state;`,
      'String(notes);',
      false,
    ),
    'a defined setter': sample(DEFINED.replace('get:', 'set:'), 'state.notes = [];'),
    "a proxy's set trap": sample(WATCHED, 'state[args.key] = 1;'),
    'a write past the proxy': sample(WATCHED, 'raw.notes = [];', false),
    'a read of a proxy that watches writes': sample(WATCHED, 'String(state.notes);', false),
    "a proxy's get trap": sample(PICKY, 'String(state.notes);'),
    'a key that the caller chooses': sample(PICKY, 'String(state[args.key]);'),
    'a key that the trap passes over': sample(PICKY, 'String(state.count);', false),
    'a method that a proxy finds late': sample(
      'const make = () => ({ find: load });\nconst store = new Proxy({}, { get: (_, key) => make()[key] });',
      'store.find();',
    ),
    "a proxy's apply trap": sample('const run = new Proxy(() => {}, { apply: () => load() });', 'run();'),
    'the target of a proxy': sample('const store = new Proxy({ load }, { set: () => true });', 'store.load();'),
    'a getter that constructs': sample(
      `class Notes { text = load(); }\n${DEFINED.replace('load()', 'new Notes()')}`,
      'String(state.notes);',
    ),
    'a setter that Object.assign runs': sample(SETTER, 'Object.assign(state, { notes: [] });'),
    'a setter that Object.assign passes over': sample(SETTER, 'Object.assign(state, { other: [] });', false),
    "a proxy's trap that Object.assign runs": sample(WATCHED, 'Object.assign(state, { notes: [] });'),
    'a getter on a prototype': sample(
      `class Store { read = load; }\nObject.defineProperty(Store.prototype, 'notes', { get() { return this.read(); } });`,
      'String(new Store().notes);',
    ),
    'a method that is assigned to a prototype': sample(
      'class Store {}\nStore.prototype.find = function () { load(); };',
      'new Store().find();',
    ),
    'a mixin on the prototype of a base class': sample(
      `${MIXED}\nclass Notes extends Store {}`,
      'new Notes().fetch();',
    ),
    'a mixin that a subclass overrides': sample(
      `${MIXED}\nclass Notes extends Store { fetch() {} }`,
      'new Notes().fetch();',
      false,
    ),
    'a mixin of another class': sample(`${MIXED}\nclass Notes {}`, 'new Notes().fetch?.();', false),
    'a mixin that is called through super': sample(
      `${MIXED}\nclass Notes extends Store { fetch() { super.fetch(); } }`,
      'new Notes().fetch();',
    ),
    'a patch that is called through super': sample(
      'class Store { find() {} }\nStore.prototype.find = load;\nclass Notes extends Store { find() { super.find(); } }',
      'new Notes().find();',
    ),
    'a patch of a subclass, which super passes over': sample(
      'class Store { find() {} }\nclass Notes extends Store { all() { super.find(); } }\nNotes.prototype.find = load;',
      'new Notes().all();',
      false,
    ),
    'a mixin that is tested for': sample(
      `${MIXED}\nclass Notes extends Store { size = 0; }\nconst notes = new Notes();`,
      `if ('fetch' in notes) notes.fetch();`,
    ),
    'a mixin that a field declares': sample(
      `${MIXED}\nclass Notes extends Store { fetch!: () => void; }`,
      'new Notes().fetch();',
    ),
    'a mixin that a computed name fits': sample(
      'class Store {}\nObject.assign(Store.prototype, { onRead: function () { load(); } });',
      'new Store()[`on${args.key}`]();',
    ),
    'a mixin that a computed name does not fit': sample(MIXED, 'new Store()[`on${args.key}`]();', false),
    'a setter on a prototype': sample(
      `class Store { read = load; }\nObject.defineProperty(Store.prototype, 'notes', { set(value) { this.read(); } });`,
      'new Store().notes = [];',
    ),
    'a default on a prototype that options may replace': sample(
      `class Store { constructor(options) { Object.assign(this, options); } }\nStore.prototype.mode = 'memory';`,
      `if (new Store(args).mode === 'disk') load();`,
    ),
    'an iterator on a prototype': sample(
      'class Notes {}\nNotes.prototype[Symbol.iterator] = function* () { yield load; };',
      'for (const read of new Notes()) read();',
    ),
    'an iterator that is a list’s own': sample(
      'class Notes { all = [load]; [Symbol.iterator]() { return this.all[Symbol.iterator](); } }',
      'for (const read of new Notes()) read();',
    ),
    'an iterator that is a map’s own': sample(
      `class Notes { all = new Map([['a', load]]); [Symbol.iterator]() { return this.all[Symbol.iterator](); } }`,
      'for (const [, read] of new Notes()) read();',
    ),
    'an iterator that is stepped by hand': sample('const all = [load];', 'all[Symbol.iterator]().next().value();'),
    'an iterator that is a generator': sample(ITERABLE, 'for (const note of new Notes()) String(note);'),
    'an iterator that a spread runs': sample(ITERABLE, 'String([...new Notes()]);'),
    'an iterator that nothing runs': sample(ITERABLE, 'String(new Notes());', false),
    'an asynchronous iterator written by hand': sample(
      'const pages = { [Symbol.asyncIterator]() { return this; }, async next() { return { value: load }; } };',
      'for await (const read of pages) read();',
    ),
    'a getter with no body yet': sample(`Object.defineProperty({}, 'notes', { get(); });`, 'load();'),
    'a value that is defined over a setter': sample(
      SETTER,
      `Object.defineProperty(state, 'notes', { value: 1 });`,
      false,
    ),
    'a value that is defined on a proxy': sample(
      WATCHED,
      `Object.defineProperty(state, 'notes', { value: 1 });`,
      false,
    ),
    'a call that a trap answers itself': sample('const run = new Proxy(load, { apply: () => 1 });', 'run();', false),
    'a call that a trap passes on': sample(
      'const run = new Proxy(load, { apply: (target, self, list) => Reflect.apply(target, self, list) });',
      'run();',
    ),
    'a member of a function whose calls are trapped': sample(
      'const raw = Object.assign(() => {}, { load });\nconst run = new Proxy(raw, { apply: () => 1 });',
      'run.load();',
    ),
    'a method that a trap replaces': sample(
      'const store = new Proxy({ load }, { get: () => () => 1 });',
      'store.load();',
      false,
    ),
    'a method that a trap reflects': sample(
      'const store = new Proxy({ load }, { get: (target, key) => Reflect.get(target, key) });',
      'store.load();',
    ),
  });
});

describe('a trap that wraps a call counts as any wrapper does', () => {
  testSamples('require-timeout', {
    'it adds a deadline': `${SERVER}const get = new Proxy(fetch, {
  apply: (target, _, [url]) => target(url, { signal: AbortSignal.timeout(500) }),
});\n${tool('', `await get('https://example.org');`)}`,
  });
  testSamples('no-unvalidated-url', {
    'it checks the address': `${SERVER}const api = new Proxy({ get: (url) => fetch(url) }, {
  get: (target, key) => (url) => {
    if (new URL(url).hostname !== 'example.org') throw new Error();
    return target[key](url);
  },
});\n${tool('url: z.string()', 'await api.get(args.url);')}`,
  });
});

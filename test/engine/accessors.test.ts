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
  });
});

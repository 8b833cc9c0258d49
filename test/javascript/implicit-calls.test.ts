import { SERVER, testSamples, tool } from '../support/marked.js';

const sample = (code: string, body: string, isReached = true) =>
  `import { readFileSync } from 'node:fs';\n${SERVER}function load(): any {
  return readFileSync('state.json'); ${isReached ? '// ! file' : ''}
}\n${code}\n${tool('', body)}`;

const MIXERS = {
  'the handbook': `Object.getOwnPropertyNames(base.prototype).forEach((name) => {
    Object.defineProperty(derived.prototype, name, Object.getOwnPropertyDescriptor(base.prototype, name) || Object.create(null));
  });`,
  assignment: `for (const name of Reflect.ownKeys(base.prototype))
    if (name !== 'constructor') derived.prototype[name] = base.prototype[name];`,
  'all descriptors': 'Object.defineProperties(derived.prototype, Object.getOwnPropertyDescriptors(base.prototype));',
};
const mixed = (mixer: string, members: string) => `class Idle { rest() {} }\nclass Reads { ${members} }
class Both {}\nfunction mix(derived, bases) { bases.forEach((base) => { ${mixer} }); }
mix(Both, [Idle, Reads]);\nconst both: any = new Both();`;

const BOUND = `class Bound { read() { load(); } rest() {}
  constructor() { for (const name of Object.getOwnPropertyNames(Bound.prototype)) this[name] = this[name].bind(this); } }`;
const LIST = 'class List { *[Symbol.iterator]() { yield load(); } }';
const NOTE = 'class Note { toJSON() { return load(); } }';

testSamples('no-blocking-call', {
  ...Object.fromEntries(
    Object.entries(MIXERS).flatMap(([name, mixer]) => {
      const code = mixed(mixer, 'read() { return load(); } other() {}');
      return [
        [`a method that is mixed in by ${name}`, sample(code, 'both.read();')],
        [`another method that is mixed in by ${name}`, sample(code, 'both.rest(); both.other();', false)],
      ];
    }),
  ),
  'a getter that is mixed in': sample(mixed(MIXERS['the handbook'], 'get text() { return load(); }'), 'both.text;'),
  'a setter that is mixed in': sample(mixed(MIXERS['the handbook'], 'set text(it) { load(); }'), 'both.text = 1;'),
  'another method of an instance that a request binds': sample(BOUND, 'new Bound().rest();', false),
  'a method of such an instance': sample(BOUND, 'new Bound().read();'),
  'Object.keys lists no methods': sample(
    'class A { read() { load(); } }',
    'for (const name of Object.keys(A.prototype)) String(name);',
    false,
  ),

  'an iterable that is taken apart': sample(LIST, 'const [first] = new List();'),
  'the same in an assignment': sample(LIST, 'let second; [, second] = new List();'),
  'the same in a parameter': sample(`${LIST}\nconst head = ([first]) => first;`, 'head(new List());'),
  'a set that is taken apart': sample('', 'const [run] = new Set([load]); run();'),
  'a map that is taken apart': sample('', `const [[, run]] = new Map([['a', load]]); run();`),
  'another element of a set': sample('', 'const [run] = new Set([() => {}, load]); run();', false),
  'another entry of a map': sample('', `const [[, run]] = new Map([['a', () => {}], ['b', load]]); run();`, false),
  'another part of a pair that iterates': sample(
    'class Pair { *[Symbol.iterator]() { yield () => {}; yield load; } }',
    'const [run, other] = new Pair(); run();',
    false,
  ),
  'an iterable whose properties are taken': sample(LIST, 'const { size } = new List();', false),

  toJSON: sample(NOTE, 'JSON.stringify(new Note());'),
  'toJSON within a record and a list': sample(NOTE, 'JSON.stringify({ notes: [new Note()] });'),
  'toJSON as a property': sample('const note = { toJSON: () => load() };', 'JSON.stringify(note);'),
  'toJSON of an object that is left out': sample(
    `${NOTE}\nclass Book { note = new Note(); toJSON() { return {}; } }`,
    'JSON.stringify([new Book(), new Set([new Note()])]);',
    false,
  ),
});

import { describe } from 'vitest';
import { SERVER, testSamples, tool } from '../support/marked.js';

const HEAD = `import axios from 'axios';
import got from 'got';
import https from 'node:https';
import { readFile } from 'node:fs/promises';
import { exec, execFile } from 'node:child_process';
${SERVER}function check(url) { if (!['a.example'].includes(new URL(url).hostname)) throw new Error('refused'); }
`;
const URL = 'url: z.string(), note: z.string()';
const one = (body: string, shape = URL, before = '') => `${HEAD}${before}\n${tool(shape, body)}`;
const marked = (lines: string[], id: string) => lines.map((line) => `${line} // ! ${id}`).join('\n');
const dispatcher = (before: string, tools: Record<string, string>) => `${HEAD}${before}
import { CallToolRequestSchema } from '@modelcontextprotocol/sdk/types.js';
server.server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: args } }) => {
${Object.entries(tools)
  .map(([name, body]) => `if (name === '${name}') {\n${body}\n}`)
  .join('\n')}
});`;

const AS_OPTIONS = [
  'await axios(args);',
  'await got(args);',
  'await axios.request({ ...args });',
  'await axios({ ...{ ...args }, timeout: 5 });',
  'await axios(Object.assign({}, args));',
  `await axios(Object.assign({ url: 'https://a.example' }, args));`,
  'await axios(Object.fromEntries(Object.entries(args)));',
  'await axios(structuredClone(args));',
  'await axios(JSON.parse(JSON.stringify(args)));',
  '{ const { note, ...rest } = args; await axios(rest); }',
];
const PRESENT = [
  (name: string) => `'${name}' in options`,
  (name: string) => `Object.hasOwn(options, '${name}')`,
  (name: string) => `typeof options.${name} !== 'undefined'`,
  (name: string, type: string) => `typeof options.${name} === '${type}'`,
];
const COPIES = [
  'structuredClone(args)',
  'JSON.parse(JSON.stringify(args))',
  'JSON.parse(JSON.stringify({ ...args }))',
  'JSON.parse(JSON.stringify({ inner: { url: args.url } })).inner',
];

describe('the input as options', () => {
  testSamples('no-unvalidated-url', {
    unchecked: one(marked(AS_OPTIONS, 'unchecked')),
    checked: one(`check(args.url);\n${AS_OPTIONS.join('\n')}`),
    'another member is checked': one(`check(args.note);\n${marked(AS_OPTIONS, 'unchecked')}`),
    'the schema fixes the address': one(AS_OPTIONS.join('\n'), `url: z.enum(['https://a.example'])`),
    'the schema drops an address': one(AS_OPTIONS.join('\n'), 'note: z.string()'),
    'the address is replaced or taken out': one(`await axios({ ...args, url: 'https://a.example' });
const { url, ...rest } = args; await axios(rest);
await axios.post('https://a.example', args);
await axios.get('https://a.example', { params: { ...args } });`),
    'a copy is changed': one(`const [a, b, c, d] = [{ ...args }, { ...args }, { ...args }, { ...args }];
a.url = 'https://a.example'; await axios(a);
delete b.url; await axios(b);
if (args.note) c.url = 'https://a.example';
await axios(c); // ! unchecked
if (args.note) delete d.url;
await axios(d); // ! unchecked`),
    ...Object.fromEntries(
      PRESENT.map((present) => present('url', 'string')).flatMap((test) => [
        [`checked where ${test}`, one(`const options = args; if (${test}) check(options.url); await axios(options);`)],
        [
          `a copy is cleaned where ${test}`,
          one(`const options = { ...args }; if (${test}) options.url = 'https://a.example'; await axios(options);`),
        ],
        [
          `a copy gets a default unless ${test}`,
          one(`const options = { ...args }; if (!(${test})) options.url = 'https://a.example';
await axios(options); // ! unchecked`),
        ],
        [`used where ${test}`, one(`const options = args;\nif (${test}) await fetch(options.url); // ! unchecked`)],
      ]),
    ),
    ...Object.fromEntries(
      [
        [`'url'`, `axios.get('/a', options); // ! unchecked`],
        [`'baseURL'`, 'axios(options); // ! unchecked'],
        [`'url', 'baseURL'`, `axios(options); await axios.get('/a', options);`],
      ].map(([keys, call]) => [
        `a copy skips ${keys}`,
        one(
          `const options = {}; for (const key in args) if (![${keys}].includes(key)) options[key] = args[key];
await ${call}`,
          `${URL}, baseURL: z.string()`,
        ),
      ]),
    ),
    'a copy loses an address that is empty': one(
      `const [a, b] = [{ ...args }, { ...args }];
if (!a.url) delete a.url;
await fetch(a.url); // ! unchecked
prune(b);
await fetch(b.url); // ! unchecked
await axios(b); // ! unchecked`,
      URL,
      'function prune(it) { if (!it.url) delete it.url; }',
    ),
    'a helper takes the address out of a copy': one(
      `const copy = { ...args }; strip(copy); await axios(copy);
await axios(args); // ! unchecked`,
      URL,
      'function strip(it) { delete it.url; }',
    ),
    'the address is taken out of the input': one(`const { url } = args; delete args.url; await axios(args);
await fetch(url); // ! unchecked`),
    'a base address beside a setting': one('await axios.get(process.env.URL, args);', 'baseURL: z.string()'),
    'a host name': one(marked(['https.get({ ...args });', 'https.get(args);'], 'unchecked'), 'hostname: z.string()'),
    'a base address': one(
      `${marked([`await axios.get('/a', args);`, `await axios.create({ ...args }).get('/a');`], 'unchecked')}
await axios.get('https://a.example', args);
await axios.create({ ...args }).get('/a', { baseURL: 'https://a.example' });`,
      'baseURL: z.string()',
    ),
    'a member with members of its own': one(
      `await axios({ ...args.open }); // ! unchecked
await axios({ ...args.loose }); // ! unchecked
await axios({ ...args.closed });
check(args.known.url); await axios(args.known);`,
      `open: z.record(z.any()), loose: z.object({}).passthrough(), closed: z.object({ a: z.string() }),
      known: z.object({ url: z.string() })`,
    ),
    'a member that may be an address or options': one(
      'await axios(args.target); // ! unchecked',
      'target: z.union([z.string(), z.object({ note: z.string() })])',
    ),
    'no schema': dispatcher('', {
      a: 'await axios({ ...args }); // ! unchecked',
      b: 'check(args.url); await axios(args);',
      c: 'check(args.config.url); await axios(args.config);',
      d: 'await axios(args.config); // ! unchecked',
      e: 'check(args.url); await axios(args.url);',
    }),
    'a helper that every caller checks for': one(
      'check(args.url); await send(args);',
      URL,
      'const send = (it) => axios(it);',
    ),
    'a helper that one caller checks for': dispatcher('const send = (it) => axios({ ...it }); // ! unchecked', {
      a: 'check(args.url); await send(args);',
      b: 'await send(args);',
    }),
  });
  testSamples('no-command-injection', {
    'the caller may ask for a shell': one(
      marked([`execFile('ls', [args.note], { ...args });`, `execFile('ls', [args.note], args);`], 'unquoted'),
      'note: z.string(), shell: z.boolean()',
    ),
    ...Object.fromEntries(
      Object.entries({
        refused: `if (args.shell) return; const options = { ...args };`,
        deleted: 'delete args.shell; const options = args;',
        'switched off': 'args.shell = false; const options = args;',
        'deleted in a loop': `const options = { ...args }; for (const key of ['shell', 'env']) delete options[key];`,
        'deleted after a copy key by key': `const options = {}; for (const key in args) options[key] = args[key]; delete options.shell;`,
        'refused by its type': `if (typeof args.shell !== 'undefined') throw new Error('no'); const options = args;`,
        ...Object.fromEntries(
          ['args.shell', 'args.shell !== undefined', `'shell' in args`, `typeof args.shell !== 'undefined'`].flatMap(
            (test) => [
              [`deleted from the input where ${test}`, `if (${test}) delete args.shell; const options = args;`],
              [
                `deleted from a copy where ${test}`,
                `const options = { ...args }; if (${test}) delete options['shell'];`,
              ],
            ],
          ),
        ),
        'not copied': `const options = {}; for (const [key, it] of Object.entries(args)) if (key === 'cwd') options[key] = it;`,
        ...Object.fromEntries(
          [
            `key !== 'shell'`,
            `!['env', 'shell'].includes(key)`,
            `!new Set(['shell']).has(key)`,
            `!(key in { shell: 1 })`,
          ].map((test) => [
            `skipped by ${test}`,
            `const options = {}; for (const key in args) if (${test}) options[key] = args[key];`,
          ]),
        ),
        'passed over': `const options = {}; for (const [key, it] of Object.entries(args)) { if (key === 'shell') continue; options[key] = it; }`,
        ...Object.fromEntries(
          PRESENT.flatMap((test) =>
            ['delete options.shell', 'options.shell = false'].map((change) => [
              `gone by ${change} where ${test('shell', 'boolean')}`,
              `const options = { ...args }; if (${test('shell', 'boolean')}) ${change};`,
            ]),
          ),
        ),
        'filtered out': `const options = Object.fromEntries(Object.entries(args).filter(([key]) => key !== 'shell'));`,
      }).map(([name, code]) => [
        `the shell is ${name}`,
        one(`${code}\nexecFile('ls', [args.note], options);`, 'note: z.string(), shell: z.boolean()'),
      ]),
    ),
    'only empty values are filtered out': one(
      `const options = Object.fromEntries(Object.entries(args).filter(([key, it]) => it !== undefined));
execFile('ls', [args.note], options); // ! unquoted`,
      'note: z.string(), shell: z.boolean()',
    ),
    'the shell is read before it is deleted': one(
      `const { shell } = args; delete args.shell;
execFile('ls', [args.note], { shell }); // ! unquoted`,
      'note: z.string(), shell: z.boolean()',
    ),
    'another key is skipped': one(
      `const options = {}; for (const key in args) if (key !== 'note' && !['env', 'url'].includes(key)) options[key] = args[key];
execFile('ls', [args.note], options); // ! unquoted`,
      'note: z.string(), shell: z.boolean()',
    ),
    'the shell is switched off only where it is absent': one(
      `const options = { ...args }; if (!('shell' in options)) options.shell = false;
execFile('ls', [args.note], options); // ! unquoted`,
      'note: z.string(), shell: z.boolean()',
    ),
    'the schema allows no shell': one(
      `execFile('ls', [args.note], { ...args }); execFile('ls', [args.note], { shell: args.shell });`,
      'note: z.string(), shell: z.literal(false).optional()',
    ),
    'the schema allows one of two values': one(
      `execFile('ls', [args.note], { ...args }); // ! unquoted`,
      `note: z.string(), shell: z.literal(false).or(z.literal('bash'))`,
    ),
    'the caller may not': one(`execFile('ls', [args.note], { ...args });`),
  });
});

describe('a copy of the input', () => {
  const uses = (use: (copy: string) => string) => COPIES.map((copy) => use(`${copy}.url`));
  const fetches = uses((url) => `await fetch(${url});`);
  testSamples('no-unvalidated-url', {
    unchecked: one(marked(fetches, 'unchecked')),
    checked: one(`check(args.url);\n${fetches.join('\n')}`),
    'the copy is checked': one(
      'const copy = JSON.parse(JSON.stringify(args)); check(copy.url); await fetch(copy.url);',
    ),
    'another member holds it': one(
      `await fetch(JSON.parse(JSON.stringify({ url: 'https://a.example', note: args.url })).url);`,
    ),
  });
  const reads = uses((name) => `await readFile('/data/' + ${name});`);
  testSamples('no-path-traversal', { path: one(marked(reads, 'joined')) });
  const runs = uses((name) => `exec('ls ' + ${name});`);
  testSamples('no-command-injection', {
    command: one(marked(runs, 'unquoted')),
    'the record is changed after it is written': one(`const job = { url: args.url };
const text = JSON.stringify(job); job.url = '';
exec('ls "' + JSON.parse(text).url + '"'); // ! doubleQuotes`),
    'in an instance, a shared record or a deep one': one(
      `const job = { url: args.url }; jobs.push(job);
${marked(
  [
    'JSON.parse(JSON.stringify(new Job(args.url)))',
    'JSON.parse(JSON.stringify(job))',
    'JSON.parse(JSON.stringify({ a: { b: { c: { url: args.url } } } })).a.b.c',
    `JSON.parse(JSON.stringify({ url: '', note: args.url }), (key, it) => (it.note ? { url: it.note } : it))`,
  ].map((copy) => `exec('ls "' + ${copy}.url + '"');`),
  'doubleQuotes',
)}`,
      URL,
      'const jobs = [];\nclass Job { constructor(url) { this.url = url; } }',
    ),
  });
});

describe.each(
  Object.entries({
    'a queue': ['const queue = [];\nconst put = (job) => { queue.push(job); };', 'queue.shift()'],
    'a variable': ['let current;\nconst put = (job) => { current = job; };', 'current'],
    'a record in a queue': ['const queue = [];\nconst put = (job) => { queue.push({ job }); };', 'queue[0].job'],
    'a pair in a queue': ['const queue = [];\nconst put = (job) => { queue.push([job, 1]); };', 'queue[0][0]'],
    'an instance in a queue': [
      'class Job { constructor(args) { this.data = { args }; } }\nconst queue = [];\nconst put = (job) => { queue.push(new Job(job)); };',
      'queue[0].data.args',
    ],
    'a closure in a queue': ['const queue = [];\nconst put = (job) => { queue.push(() => job); };', 'queue.shift()()'],
    'a copy in a queue': ['const queue = [];\nconst put = (job) => { queue.push({ ...job }); };', 'queue.shift()'],
  }),
)('the input passes through %s', (_, [state, taken]) => {
  const shared = (mark = '') => `${state}\nasync function drain() { await fetch(${taken}.url); }${mark}`;
  const [OPEN, MARK] = ['put(args); await drain();', ' // ! unchecked'];
  const CHECKED = `check(args.url); ${OPEN}`;
  testSamples('no-unvalidated-url', {
    checked: one(CHECKED, URL, shared()),
    unchecked: one(OPEN, URL, shared(MARK)),
    'another member is checked': one(`check(args.note); ${OPEN}`, URL, shared(MARK)),
    'only the first tool checks': one(CHECKED, URL, shared(MARK)) + tool(URL, OPEN, 'other'),
    'both branches check': dispatcher(shared(), { a: CHECKED, b: CHECKED }),
    'only the first branch checks': dispatcher(shared(MARK), { a: CHECKED, b: OPEN }),
    'only the second branch checks': dispatcher(shared(MARK), { a: OPEN, b: CHECKED }),
  });
});

describe('a member passes through a queue', () => {
  const queue = (mark = '') => `const queue = [];\nconst drain = () => fetch(queue.shift());${mark}`;
  const OPEN = 'queue.push(args.url); await drain();';
  const CHECKED = `check(args.url); ${OPEN}`;
  testSamples('no-unvalidated-url', {
    'both tools check': one(CHECKED, URL, queue()) + tool(URL, CHECKED, 'other'),
    'only the first checks': one(CHECKED, URL, queue(' // ! unchecked')) + tool(URL, OPEN, 'other'),
  });
});

import { describe, expect, onTestFinished, test } from 'vitest';
import { buildModel } from '../../src/handlers/model.js';
import { Workspace } from '../../src/project/workspace.js';
import { SERVER, testSamples, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

const LOG = 'class Log { static one; lines = []; info(text) { this.lines.push(text); } }\nlet one;';
const GETTERS = {
  'a negation': 'function getLog() { if (!one) one = new Log(); return one; }',
  'a comparison': 'function getLog() { if (one === undefined) { one = new Log(); } return one; }',
  'an early return':
    'function getLog(name) { if (one) return one; const made = new Log(name); one = made; return one; }',
  'a static field': 'function getLog() { if (!Log.one) Log.one = new Log(); return Log.one; }',
  'an operator': 'const getLog = () => (one ??= new Log());',
  'a fallback': 'const getLog = () => (one = one || new Log());',
};

function summariesFor(getter: string, tools: number) {
  const users = Array.from({ length: tools }, (_, index) => {
    return `const log${index} = getLog('${index}');\n${tool('', `log${index}.info('${index}');`, `tool${index}`)}`;
  });
  const scratch = new Scratch({ 'index.ts': `${SERVER}${LOG}\n${getter}\n${users.join('')}` });
  onTestFinished(() => scratch.remove());
  return buildModel(new Workspace(scratch.root).snapshot()).summaries.length;
}

test.each(Object.entries(GETTERS))('twice the users of a singleton behind %s take twice the work', (_, getter) => {
  expect(summariesFor(getter, 40) / summariesFor(getter, 20)).toBeLessThan(2.2);
});

const FS = `import { readFileSync } from 'node:fs';\n${SERVER}`;
const idle = Array.from({ length: 5 }, () => 'use(() => {});').join('\n');
const HOLDER = 'class Holder { constructor(work) { this.work = work; } }\nlet current;';
const LAST = `use(() => readFileSync('a')); // ! file\n${tool('', 'current.work();')}`;

describe('what start-up makes is still followed', () => {
  testSamples('no-blocking-call', {
    'a registry that each module fills through its getter': `${FS}class Registry { works = []; }
let registry;
const getRegistry = () => (registry ??= new Registry());
const use = (work) => getRegistry().works.push(work);
${idle}
use(() => readFileSync('a')); // ! file
${tool('', 'for (const work of getRegistry().works) work();')}`,
    'a variable that is given a new instance each time': `${FS}${HOLDER}
function use(work) { current = new Holder(work); }\n${idle}\n${LAST}`,
    'one whose earlier instance is closed first': `${FS}${HOLDER}
function use(work) { if (current) current.close?.(); current = new Holder(work); }\n${idle}\n${LAST}`,
    'one that is made anew once it has been cleared': `${FS}${HOLDER}
const get = (work) => (current ??= new Holder(work));
function use(work) { current = undefined; get(work); }\n${idle}\n${LAST}`,
    'the same, where the code lies in an instance within it': `${FS}${HOLDER}
const get = (work) => (current ??= new Holder(new Holder(work)));
function use(work) { current = undefined; get(work); }\n${idle}\n${LAST.replace('work()', 'work.work()')}`,
    'a singleton whose first maker may not run': `${FS}${HOLDER}
function use(work) { if (!current) current = new Holder(work); }
if (process.env.IDLE) use(() => {});\n${LAST}`,
  });
});

const API = `import axios from 'axios';
${SERVER}class Api { constructor(options) { this.options = options; }
  get() { return axios.get('https://example.com', this.options); }`;
const withLast = (code: (options: string) => string) => ({
  none: `${API} // ! none\n}\n${code('{}')}\n${tool('', 'await api.get();')}`,
  some: `${API}\n}\n${code('{ timeout: 9 }')}\n${tool('', 'await api.get();')}`,
});
const rekeyed = (getter: string) =>
  withLast(
    (last) => `let one;\nfunction apiFor(options) { ${getter} return one; }
${[1, 2, 3, 4].map((timeout) => `apiFor({ timeout: ${timeout} });`).join('\n')}\nconst api = apiFor(${last});`,
  );

describe.each(
  Object.entries({
    'is made anew for other options': rekeyed('if (!one || one.options !== options) one = new Api(options);'),
    'is returned early for the same options': rekeyed(
      'if (one && one.options === options) return one; one = new Api(options);',
    ),
    'stands in for one that was made elsewhere': withLast(
      (last) => `const usual = () => new Api(${last});
let api = process.env.FAST ? new Api({ timeout: 1 }) : undefined;\nif (!api) api = usual();`,
    ),
  }),
)('an instance keeps its own settings where it %s', (_, samples) => testSamples('require-timeout', samples));

const RESETS = {
  'with an argument': (options: string[]) => `let one;
const get = (options) => (one ??= new Api(options));\nfunction reset() { one = undefined; }
${options.map((it, index) => `reset(); const api${index < 5 ? index : ''} = get(${it});`).join('\n')}`,
  'in a static field': (options: string[]) => `class Apis { static one;
  static get(options) { if (!Apis.one) Apis.one = new Api(options); return Apis.one; }
  static reset() { delete Apis.one; } }\nconst again = () => Apis.reset();
${options.map((it, index) => `again(); const api${index < 5 ? index : ''} = Apis.get(${it});`).join('\n')}`,
};

describe.each(Object.entries(RESETS))('a singleton that is reset and made again %s', (_, code) => {
  const earlier = [1, 2, 3, 4, 5].map((timeout) => `{ timeout: ${timeout} }`);
  testSamples(
    'require-timeout',
    withLast((last) => code([...earlier, last])),
  );
});

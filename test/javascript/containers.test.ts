import { describe, expect, onTestFinished, test } from 'vitest';
import { buildModel } from '../../src/handlers/model.js';
import { Workspace } from '../../src/project/workspace.js';
import { messagesOf, SERVER, testSamples, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

const HEAD = `import { readFileSync } from 'node:fs';\n${SERVER}`;
const CONTAINERS = {
  'a map': `const cache = new Map();
function get(name) { if (!cache.has(name)) cache.set(name, factories[name]()); return cache.get(name); }`,
  'a map that is read once': `const cache = new Map();
function get(name) { let it = cache.get(name); if (!it) { it = factories[name](); cache.set(name, it); } return it; }`,
  'a class': `class Container { cache = new Map();
  resolve(name) { if (!this.cache.has(name)) this.cache.set(name, factories[name]()); return this.cache.get(name); } }
const container = new Container();\nconst get = (name) => container.resolve(name);`,
  'a record': 'const cache = {};\nconst get = (name) => (cache[name] ??= factories[name]());',
};

/** Each service has a tool, and needs the one before it unless it starts a chain. */
function serverOf(container: string, count: number, chain = 1): string {
  const all = (line: (index: number) => string) => Array.from({ length: count }, (_, it) => line(it)).join('\n');
  return `${HEAD}${all((it) => `class S${it} { constructor(need) { this.need = need; } run() { readFileSync('${it}'); } }`)}
const factories = { ${all((it) => `s${it}: () => new S${it}(${it % chain ? `get('s${it - 1}')` : ''}),`)} };
${container}\n${all((it) => tool('', `get('s${it}').run();`, `t${it}`))}`;
}

function rootOf(text: string): string {
  const scratch = new Scratch({ 'package.json': { type: 'module' }, 'index.ts': text });
  onTestFinished(() => scratch.remove());
  return scratch.root;
}

describe.each(Object.entries(CONTAINERS))('services that are kept in %s', (_, container) => {
  test.each([1, 8])('are each reached by their own tool, in chains of %i', async (chain) => {
    const named = (await messagesOf(rootOf(serverOf(container, 40, chain)), 'no-blocking-call')).map(
      ({ message }) => /tools? "\w+"(?: and \S+)?/.exec(message)?.[0],
    );
    expect(named).toEqual(Array.from({ length: 40 }, (_, it) => `tool "t${it}"`));
  });

  test('take twice the work when there are twice as many', () => {
    const work = (count: number) =>
      buildModel(new Workspace(rootOf(serverOf(container, count, 4))).snapshot()).summaries.reduce(
        (sum, { events }) => sum + events.length,
        0,
      );
    expect(work(80) / work(40)).toBeLessThan(2.2);
  });
});

const kept = (first: string, second: string, mark = ' // ! file') => `${HEAD}const cache = new Map();
class Idle { run() {} }
class Busy { run() { readFileSync('a'); } }${mark}
${tool('key: z.string()', first, 'first')}${tool('key: z.string()', second, 'second')}`;
const IDLE = `cache.set('a', new Idle());`;

describe('what a request puts in a shared map', () => {
  testSamples('no-blocking-call', {
    'is found by an earlier tool': kept(`${IDLE} cache.get('b').run();`, `cache.set('b', new Busy());`),
    'is not found under another key': kept(`${IDLE} cache.get('a').run();`, `cache.set('b', new Busy());`, ''),
    'is told apart as a record with methods too': kept(
      `cache.set('a', { run() {} }); cache.get('a').run();`,
      `cache.set('b', { run: () => new Busy().run() });`,
      '',
    ),
    'may be under any key if its own is not known': kept(
      `${IDLE} cache.get('a').run();`,
      `cache.set('b', new Busy()); cache.set(args.key, new Busy());`,
    ),
    'is found by a key that is not known': kept(`cache.get(args.key).run();`, `${IDLE} cache.set('b', new Busy());`),
    'may be under any key that a variable takes later':
      kept(`cache.set(current, new Busy());`, `cache.get('b').run();`) +
      `let current = 'a';\n${tool('', `current = 'b';`, 'third')}`,
    'is found among the values': kept(`for (const it of cache.values()) it.run();`, `cache.set('b', new Busy());`),
  });
});

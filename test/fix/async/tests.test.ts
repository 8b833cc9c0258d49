// A project's tests move with the fix.
import { spawnSync } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Scratch } from '../../support/scratch.js';
import { EXPORTED, FS, RULES, server, testCases } from './cases.js';

const LIBRARY = `${FS}export function load(name: string): string { return fs.readFileSync(name, 'utf8'); }
export class Store { read(): string { return load('a.txt'); } }
export const shout = (store: Store) => store.read().toUpperCase();\n`;

/** A test file's body, and what it must come to contain. */
const MOVED: Record<string, [body: string, has: string]> = {
  'a result': ["it('a', () => { expect(load('a.txt')).toBe('alpha'); });", "expect(await load('a.txt'))"],
  toThrow: [
    "it('a', () => { expect(() => load('b')).toThrow(/ENOENT/); });",
    "await expect(load('b')).rejects.toThrow(/ENOENT/)",
  ],
  'toThrow of several steps': [
    "it('a', () => { expect(() => { load('a.txt'); load('b'); }).toThrowError(); });",
    '}).rejects.toThrowError()',
  ],
  'toThrow of a named function': [
    "it('a', () => { const run = () => load('b'); expect(run).toThrow(); });",
    'await expect(run).rejects.toThrow()',
  ],
  'not.toThrow of a named function': [
    "it('a', () => { const run = () => load('a.txt'); expect(run).not.toThrow(); });",
    'await expect(run()).resolves.not.toThrow()',
  ],
  'not.toThrow': ["it('a', () => { expect(() => load('a.txt')).not.toThrow(); });", '.resolves.not.toThrow()'],
  'not.toThrow of several steps': [
    "it('a', () => { expect(() => { load('a.txt'); }).not.toThrow(); });",
    '})()).resolves.not.toThrow()',
  ],
  'an error that is not another': [
    "it('a', () => { expect(() => load('b')).toThrow(/ENOENT/); expect(() => load('b')).not.toThrow(/EACCES/); });",
    '.rejects.not.toThrow(/EACCES/)',
  ],
  'assert.throws': [
    "it('a', () => { assert.throws(() => load('b'), /ENOENT/); });",
    "await assert.rejects(load('b'), /ENOENT/)",
  ],
  'assert.doesNotThrow': [
    "it('a', () => { assert.doesNotThrow(() => load('a.txt')); });",
    'await assert.doesNotReject(',
  ],
  'throws by its bare name': [
    "it('a', () => { throws(() => load('b'), /ENOENT/); });",
    "await rejects(load('b'), /ENOENT/)",
  ],
  'a spy': [
    "it('a', () => { const store = new Store(); vi.spyOn(store, 'read').mockReturnValue('spy'); expect(shout(store)).toBe('SPY'); });",
    "mockResolvedValue('spy')",
  ],
  'a mocked function': [
    "vi.mock('./library.js');\nit('a', () => { vi.mocked(load).mockReturnValueOnce('one').mockImplementation(() => 'two'); expect(load('') + load('')).toBe('onetwo'); });",
    "mockResolvedValueOnce('one').mockImplementation(async () => 'two')",
  ],
  'a fake': ["it('a', () => { expect(shout({ read: () => 'fake' })).toBe('FAKE'); });", "async () => 'fake'"],
  'a replaced method': [
    "it('a', () => { const store = new Store(); store.read = () => 'own'; expect(shout(store)).toBe('OWN'); });",
    "store.read = async () => 'own'",
  ],
  'a hook': [
    "let text = '';\nbeforeEach(() => { text = load('a.txt'); });\nit('a', () => expect(text).toBe('alpha'));",
    'beforeEach(async () => {',
  ],
  'a value of a suite': [
    "describe('a', () => {\n  const text = load('a.txt');\n  it('b', () => expect(text).toBe('alpha'));\n});",
    "  let text: string;\n  beforeAll(async () => {\n    text = await load('a.txt');\n  });\n",
  ],
  'a table': ["it.each(['a.txt'])('%s', (name) => { expect(load(name)).toBe('alpha'); });", "('%s', async (name) =>"],
};

describe('tests under Vitest', () => {
  const rows = Object.entries(MOVED).map(([name, [body, has]], index) => ({
    name,
    body,
    has,
    file: `src/t${index}.test.ts`,
  }));
  const HEAD = `import assert, { throws } from 'node:assert';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { load, shout, Store } from './library.js';\n`;
  let project: Scratch;
  let errors: string[];
  let results: { name: string; status: string }[];
  beforeAll(async () => {
    project = new Scratch({
      'package.json': { type: 'module', private: true, devDependencies: { vitest: '4' } },
      'a.txt': 'alpha',
      'src/library.ts': LIBRARY,
      'src/server.ts': server("import { shout, Store } from './library.js';", 'shout(new Store())'),
      ...Object.fromEntries(rows.map(({ file, body }) => [file, `${HEAD}${body}\n`])),
    });
    await project.lint('--fix', '--unsafe-fixes', ...RULES);
    errors = project.compile('dist', { noUnusedLocals: false, noEmit: true });
    const args = [
      'node_modules/vitest/vitest.mjs',
      'run',
      '--maxWorkers=1',
      '--pool=threads',
      '--no-cache',
      '--reporter=json',
    ];
    const { stdout } = spawnSync(process.execPath, args, { cwd: project.root, encoding: 'utf8' });
    results = JSON.parse(stdout).testResults;
  });
  afterAll(() => project.remove());

  it.for(rows)('still pass with $name', ({ file, has }) => {
    expect(project.read(file)).toContain(has);
    expect(errors.filter((error) => error.startsWith(file))).toEqual([]);
    expect(results.find(({ name }) => name.endsWith(file))).toMatchObject({ status: 'passed' });
  });
});

const GLOBALS = 'declare const vi: any, jest: any, it: any, describe: any, esmock: any;\n';
const IMPORT = "import { load } from './load.js';\n";
const tested = (text: string, name = 'load.test.ts', more = {}) => ({
  files: {
    'load.ts': EXPORTED,
    'server.ts': server(IMPORT, 'load()'),
    [name]: `${GLOBALS}${text}\nexport {};\n`,
    ...more,
  },
  isInert: true as const,
});
const TEST = `${IMPORT}it('loads', () => { load(); });\n`;
const NAMED = { caveat: 'load.test.ts expect synchronous code' };

testCases('what cannot move is named', {
  'a mocked module': { ...tested(`${TEST}vi.mock('node:fs');`), ...NAMED },
  'a spy': { ...tested(`${FS}${TEST}jest.spyOn(fs, 'readFileSync');`), ...NAMED },
  'a stubbed import': {
    ...tested("await esmock('./load.js', { 'node:fs': {} });", 'load.test.ts', {
      'package.json': { type: 'module', devDependencies: { esmock: '2' } },
    }),
    ...NAMED,
  },
  'a mock for all tests': {
    ...tested("vi.mock('fs');", 'vitest.setup.ts'),
    caveat: 'vitest.setup.ts expect synchronous code',
  },
  'a test that cannot wait': {
    ...tested(`${IMPORT}it('sorts', () => { jest.isolate(() => load()); });`),
    caveat: 'load.test.ts:3 must follow by hand',
  },
});

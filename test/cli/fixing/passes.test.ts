import { describe, expect, test } from 'vitest';
import { write } from '../../support/files.js';
import { BLOCKS, HANGS } from '../../support/command.js';
import {
  contentsOf,
  demoWith,
  findings,
  mcpLint,
  placesIn,
  serverCalling,
  serverWith,
  work,
} from '../../support/command.js';
import { DECLARATIONS, fakeRule, onlyRules, ruleFixing } from '../../support/fake-rules.js';

const timesIn = (text: string, part: string) => text.split(part).length - 1;

test('--fix mends the demo across files, says what is left, and has nothing to do a second time', async () => {
  const root = demoWith();
  expect((await mcpLint(root)).stdout).toContain('--fix mends 2, and 2 more with --unsafe-fixes.');
  const { status, stdout } = await mcpLint(root, ['--fix']);
  expect(status).toBe(1);
  expect(stdout).toMatch(/Fixed safely:[^]*2 findings need --unsafe-fixes:/);
  expect(stdout).toContain('Fixed 2 findings');

  const fixed = contentsOf(root);
  expect(fixed['src/lib/git.ts']).toContain('export async function latestCommits(): Promise<string[]>');
  expect(fixed['src/tools.ts']).toContain(`(await latestCommits()).join`);
  expect(fixed['src/lib/web.ts']).toContain('signal: deadline(');
  expect((await mcpLint(root, ['--fix'])).stdout).toContain('Nothing was fixed.');
  expect(contentsOf(root)).toEqual(fixed);
});

test('--unsafe-fixes mends the rest of the demo, and JSON reports what is left', async () => {
  const root = demoWith();
  const { stdout, stderr } = await mcpLint(root, ['--fix', '--unsafe-fixes', '--format', 'json']);
  expect(placesIn(root, JSON.parse(stdout))).toEqual([]);
  expect(stderr).toContain('Fixed, for you to read:');
  expect(await findings(root)).toEqual([]);
});

test('a path chooses the findings to fix, and their callers follow', async () => {
  const root = demoWith();
  const before = contentsOf(root);
  expect((await mcpLint(root, ['--fix', 'src/lib/git.ts'])).status).toBe(0);
  expect(contentsOf(root)['src/tools.ts']).toContain('await latestCommits()');
  expect(contentsOf(root)['src/lib/web.ts']).toBe(before['src/lib/web.ts']);
});

test('findings that a comment or the baseline suppresses are not fixed, and their neighbours are', async () => {
  const kept = [`fs.readFileSync('old.json');`, `${HANGS} // eslint-disable-line mcp-lint/require-timeout`];
  const root = serverWith({ 'a.ts': work(...kept) });
  await mcpLint(root, ['--write-baseline']);
  write(root, { 'a.ts': work(...kept, BLOCKS, HANGS) });
  expect((await mcpLint(root, ['--fix'])).status).toBe(0);
  const fixed = contentsOf(root)['a.ts'];
  for (const line of kept) expect(fixed).toContain(line);
  expect([timesIn(fixed, 'readFileSync'), timesIn(fixed, 'signal: ')]).toEqual([1, 1]);
});

test('thirty findings in one file are fixed in one run', async () => {
  const root = serverWith({ 'a.ts': work(...Array(15).fill([BLOCKS, HANGS]).flat()) });
  expect(await mcpLint(root, ['--fix'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Fixed 30 findings'),
  });
});

test('a file that is not UTF-8 is reported on, promised no fix, and left as it is', async () => {
  const root = serverWith({ 'a.ts': Buffer.from(work(`${HANGS} // caf\xe9`), 'latin1') });
  const before = contentsOf(root);
  for (const args of [[], ['--fix']]) {
    expect((await mcpLint(root, args)).stdout).toContain('No automatic fix: a.ts is not valid UTF-8.');
  }
  expect(contentsOf(root)).toEqual(before);
});

test('a finding stays in the baseline when its call gains a timeout', async () => {
  const root = demoWith();
  await mcpLint(root, ['--write-baseline', '--rule', 'no-unvalidated-url']);
  expect((await mcpLint(root, ['--fix', 'src/lib/web.ts'])).status).toBe(0);
  expect(contentsOf(root)['src/lib/web.ts']).toContain('signal: deadline(');
});

test('"unsafeFixes" applies the unsafe fixes but no manual one, unless --no-unsafe-fixes is given', async () => {
  const root = serverWith(
    {},
    { ...DECLARATIONS, 'mcp-lint.json': { unsafeFixes: true }, 'a.ts': 'OLD.safe; OLD.unsafe; OLD.manual;' },
  );
  const before = ruleFixing(`[replace('NEW')]`, `safety: code.slice(4, -1)`);
  expect((await mcpLint(root, [], { before })).stdout).toContain('--fix mends 2.');
  expect((await mcpLint(root, ['--diff'], { before })).stdout).toContain('+NEW.safe; NEW.unsafe; OLD.manual;');
  await mcpLint(root, ['--fix', '--no-unsafe-fixes'], { before });
  expect(contentsOf(root)['a.ts']).toBe('NEW.safe; OLD.unsafe; OLD.manual;');
  await mcpLint(root, ['--fix'], { before });
  expect(contentsOf(root)['a.ts']).toBe('NEW.safe; NEW.unsafe; OLD.manual;');
});

test('the summary says once what may differ, and for each place which condition failed and where that now lies', async () => {
  const names = Array.from({ length: 30 }, (_, index) => `m${index}`);
  const root = serverWith({}, { ...DECLARATIONS, 'a.ts': names.map((name) => `OLD.${name};\n`).join('') });
  const caveat = `'Calls now overlap. Not proven safe: ' + code.slice(4, -1) + ' is at a.ts:2'`;
  const before = ruleFixing(`[replace('NEW' + '\\n')]`, `safety: 'unsafe', caveat: ${caveat}`);
  const { stdout } = await mcpLint(root, ['--fix', '--unsafe-fixes'], { before });
  expect(timesIn(stdout, 'Calls now overlap.')).toBe(1);
  names.forEach((name, index) =>
    expect(stdout).toContain(`    a.ts:${2 * index + 1}: Renew it. Not proven safe: ${name} is at a.ts:3.\n`),
  );
});

test.each(['--fix', '--diff'])('after %s the summary names the tools that still block, up to a limit', async (flag) => {
  const tool = (name: string, body: string) =>
    `server.registerTool('${name}', {}, async () => { ${body}; return { content: [] }; });`;
  const server = [
    serverCalling([]),
    `import { Store } from './store.js';`,
    tool('calm', HANGS),
    ...Array.from({ length: 8 }, (_, index) => tool(`load${index}`, 'new Store()')),
  ];
  const store = `import fs from 'node:fs';\nexport class Store {\n  constructor() { ${BLOCKS} }\n}\n`;
  const { stdout, stderr } = await mcpLint(serverWith({}, { 'server.ts': server.join('\n'), 'store.ts': store }), [
    flag,
  ]);
  expect(stdout + stderr).toMatch(/^8 tools still block:\n(?: {2}tool load\d {2}store\.ts:3\n){6} {2}… and 2 more/m);
});

describe('fixes of several rules', () => {
  const projectWith = (text: string) => serverWith({}, { ...DECLARATIONS, 'a.ts': text });

  test('at one node go in separate passes, the timeout first', async () => {
    const root = projectWith('OLD(1, 2);');
    const rewrite = fakeRule('no-old', /^OLD/, `edits: [replace(code.includes('timeout') ? 'NEWER' : 'NEW')]`);
    const timeout = fakeRule(
      'require-timeout',
      /2\)/,
      `edits: [{ file, start: node.end - 3, end: node.end - 2, text: '"timeout"' }]`,
    );
    expect((await mcpLint(root, ['--fix'], { before: onlyRules(rewrite, timeout) })).status).toBe(0);
    expect(contentsOf(root)['a.ts']).toBe('NEWER(1, "timeout");');
  });

  const ALL = `edits: statements.map((it) => replace('NEW', it.getStart())), covers: [...statements]`;
  test.each([
    ['that they share', ALL],
    ['that only one of them has', `safety: 'manual', edits: [replace('NEW')]`],
  ])('are cured, and counted, by one fix %s', async (_, second) => {
    const root = projectWith('OLD.a; OLD.b; OLD.a; OLD.b;');
    const before = onlyRules(fakeRule('no-a', /^OLD\.a/, ALL), fakeRule('no-b', /^OLD\.b/, second));
    expect(await mcpLint(root, ['--fix'], { before })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Fixed 4 findings'),
    });
  });
});

describe('a fix that covers a suppressed finding', () => {
  const before = ruleFixing(`[replace('NEW')]`, `covers: [...statements]`);

  test('is neither promised nor made, where a comment suppresses it', async () => {
    const root = serverWith({}, { ...DECLARATIONS, 'a.ts': 'OLD.a;\nOLD.b; // eslint-disable-line mcp-lint/no-old\n' });
    const contents = contentsOf(root);
    for (const args of [[], ['--fix']])
      expect((await mcpLint(root, args, { before })).stdout).toContain('also change a suppressed finding');
    expect(contentsOf(root)).toEqual(contents);
  });

  test('gives way to the next fix, where the baseline does', async () => {
    const root = serverWith({}, { ...DECLARATIONS, 'a.ts': 'OLD.b;' });
    await mcpLint(root, ['--write-baseline'], { before });
    write(root, { 'a.ts': 'OLD.a; OLD.b;' });
    const second = before.replace('}] })', `}, { safety: 'safe', title: 'Renew one', edits: [replace('NEWER')] }] })`);
    await mcpLint(root, ['--fix'], { before: second });
    expect(contentsOf(root)['a.ts']).toBe('NEWER.a; OLD.b;');
  });
});

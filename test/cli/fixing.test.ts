import { expect, test } from 'vitest';
import { write } from '../project/files.js';
import { BLOCKS, HANGS } from './command.js';
import { contentsOf, demoWith, findings, mcpLint, placesIn, serverWith, work } from './command.js';

const timesIn = (text: string, part: string) => text.split(part).length - 1;

test('--fix mends the demo across files, says what is left, and has nothing to do a second time', () => {
  const root = demoWith();
  expect(mcpLint(root).stdout).toContain('--fix mends 2, and 2 more with --unsafe-fixes.');
  const { status, stdout } = mcpLint(root, ['--fix']);
  expect(status).toBe(1);
  expect(stdout).toMatch(/Fixed safely:[^]*2 findings need --unsafe-fixes:/);
  expect(stdout).toContain('Fixed 2 findings');

  const fixed = contentsOf(root);
  expect(fixed['src/lib/git.ts']).toContain('export async function latestCommits(): Promise<string[]>');
  expect(fixed['src/tools.ts']).toContain(`(await latestCommits()).join`);
  expect(fixed['src/lib/web.ts']).toContain('AbortSignal.timeout');
  expect(mcpLint(root, ['--fix']).stdout).toContain('Nothing was fixed.');
  expect(contentsOf(root)).toEqual(fixed);
});

test('--unsafe-fixes mends the rest of the demo, and JSON reports what is left', () => {
  const root = demoWith();
  const { stdout, stderr } = mcpLint(root, ['--fix', '--unsafe-fixes', '--format', 'json']);
  expect(placesIn(root, JSON.parse(stdout))).toEqual([]);
  expect(stderr).toContain('Fixed, for you to read:');
  expect(findings(root)).toEqual([]);
});

test('a path chooses the findings to fix, and their callers follow', () => {
  const root = demoWith();
  const before = contentsOf(root);
  expect(mcpLint(root, ['--fix', 'src/lib/git.ts']).status).toBe(0);
  expect(contentsOf(root)['src/tools.ts']).toContain('await latestCommits()');
  expect(contentsOf(root)['src/lib/web.ts']).toBe(before['src/lib/web.ts']);
});

test('findings that a comment or the baseline suppresses are not fixed, and their neighbours are', () => {
  const kept = [`fs.readFileSync('old.json');`, `${HANGS} // eslint-disable-line mcp-lint/require-timeout`];
  const root = serverWith({ 'a.ts': work(...kept) });
  mcpLint(root, ['--write-baseline']);
  write(root, { 'a.ts': work(...kept, BLOCKS, HANGS) });
  expect(mcpLint(root, ['--fix']).status).toBe(0);
  const fixed = contentsOf(root)['a.ts'];
  for (const line of kept) expect(fixed).toContain(line);
  expect([timesIn(fixed, 'readFileSync'), timesIn(fixed, 'AbortSignal')]).toEqual([1, 1]);
});

test('thirty findings in one file are fixed in one run', () => {
  const root = serverWith({ 'a.ts': work(...Array(15).fill([BLOCKS, HANGS]).flat()) });
  expect(mcpLint(root, ['--fix'])).toMatchObject({ status: 0, stdout: expect.stringContaining('Fixed 30 findings') });
});

test('a file that is not UTF-8 is reported on, promised no fix, and left as it is', () => {
  const root = serverWith({ 'a.ts': Buffer.from(work(`${HANGS} // caf\xe9`), 'latin1') });
  const before = contentsOf(root);
  for (const args of [[], ['--fix']]) {
    expect(mcpLint(root, args).stdout).toContain('No automatic fix: a.ts is not valid UTF-8.');
  }
  expect(contentsOf(root)).toEqual(before);
});

test('a finding stays in the baseline when its call gains a timeout', () => {
  const root = demoWith();
  mcpLint(root, ['--write-baseline', '--rule', 'no-unvalidated-url']);
  expect(mcpLint(root, ['--fix', 'src/lib/web.ts']).status).toBe(0);
  expect(contentsOf(root)['src/lib/web.ts']).toContain('AbortSignal.timeout');
});

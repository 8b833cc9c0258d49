import { execFileSync } from 'node:child_process';
import { chmodSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith, write, type Files } from '../../support/files.js';
import { contentsOf, mcpLint, spawnMcpLint, serverWith } from '../../support/command.js';
import { ACROSS_FILES, DECLARATIONS, beforeCall, diskFull, onCall, ruleFixing } from '../../support/fake-rules.js';

const RENEW = ruleFixing(`[replace('NEW')]`);

const projectWith = (files: Files) => serverWith({}, { ...DECLARATIONS, ...files });
const fix = (root: string, before: string, flag = '--fix') => mcpLint(root, [flag], { before });

test('a fix changes several files and creates one, keeping modes, BOMs and line ends', async () => {
  const root = projectWith({ 'a.ts': '\uFEFF// é\r\nOLD;\r\n', 'b.ts': '\uFEFF' });
  chmodSync(join(root, 'a.ts'), 0o777);
  const [before, { mode }] = [contentsOf(root, 'utf8'), statSync(join(root, 'a.ts'))];
  expect(await fix(root, ACROSS_FILES)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('1 finding in 3 files'),
  });
  const changed = { 'a.ts': '\uFEFF// é\r\nNEW;\r\n', 'b.ts': '\uFEFFB;', 'support/new.ts': 'C;' };
  expect(contentsOf(root, 'utf8')).toEqual({ ...before, ...changed });
  expect(statSync(join(root, 'a.ts')).mode).toBe(mode);
});

test('--diff writes nothing, and git applies its patch to give what --fix gives', async () => {
  const files = { 'my ä.ts': '\uFEFF// é\r\nOLD;\r\n', 'b.ts': 'x;' };
  const [patched, fixed] = [projectWith(files), projectWith(files)];
  const before = contentsOf(patched);
  const { status, stdout, stderr } = await fix(patched, ACROSS_FILES, '--diff');
  expect(status).toBe(1);
  expect(stderr).toContain('Nothing was written.\nNo problems would be left.');
  expect(contentsOf(patched)).toEqual(before);

  execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: patched, input: stdout });
  await fix(fixed, ACROSS_FILES);
  expect(contentsOf(patched)).toEqual(contentsOf(fixed));
});

describe('a fix is refused whole, and the others are made, where one of its files', () => {
  const onlyFromA = ruleFixing(`[replace('NEW'), ...(file.endsWith('a.ts') ? [prepend('b.ts', 'B;')] : [])]`);

  async function expectRefusal(root: string, reason: string) {
    const before = contentsOf(root);
    expect(await fix(root, onlyFromA)).toMatchObject({ status: 1, stdout: expect.stringContaining(reason) });
    expect(contentsOf(root)).toEqual({ ...before, 'c.ts': 'NEW;' });
  }

  test.each([
    ['Latin-1', Buffer.from('// caf\xe9\n', 'latin1')],
    ['UTF-16', Buffer.from('\uFEFF// café\n', 'utf16le')],
  ])('is in %s', async (_, bytes) => {
    await expectRefusal(projectWith({ 'a.ts': 'OLD;', 'b.ts': bytes, 'c.ts': 'OLD;' }), 'b.ts is not valid UTF-8');
  });

  test('is read-only', async () => {
    const root = projectWith({ 'a.ts': 'OLD;', 'b.ts': '', 'c.ts': 'OLD;' });
    chmodSync(join(root, 'b.ts'), 0o444);
    await expectRefusal(root, 'b.ts is read-only');
  });

  test('is a link out of the project', async () => {
    const root = projectWith({ 'a.ts': 'OLD;', 'c.ts': 'OLD;' });
    symlinkSync(join(folderWith({ 'shared.ts': 'x;' }), 'shared.ts'), join(root, 'b.ts'));
    await expectRefusal(root, 'b.ts lies outside the project');
  });
});

test('no file is created in a linked folder outside the project', async () => {
  const [root, outside] = [projectWith({ 'a.ts': 'OLD;', 'b.ts': '' }), folderWith({})];
  symlinkSync(outside, join(root, 'support'));
  expect((await fix(root, ACROSS_FILES)).stdout).toContain('lies outside the project');
  expect(contentsOf(outside)).toEqual({});
});

test('a link within the project stays a link, and its target is fixed once', async () => {
  const root = projectWith({ 'a.ts': 'OLD;' });
  symlinkSync('a.ts', join(root, 'link.ts'));
  expect((await fix(root, RENEW)).stdout).toContain('1 finding in 1 file');
  expect(lstatSync(join(root, 'link.ts')).isSymbolicLink()).toBe(true);
  expect(contentsOf(root)['a.ts']).toBe('NEW;');
});

describe('while files are being written', () => {
  const files = { 'a.ts': 'OLD;', 'b.ts': '' };

  test.each([
    ['fsyncSync', 2],
    ['renameSync', 3],
  ] as const)('a failure of %s leaves every file as it was', async (method, count) => {
    const root = projectWith(files);
    const before = contentsOf(root);
    beforeCall(method, count, diskFull);
    const { status, stderr } = await fix(root, ACROSS_FILES);
    expect(status).toBe(2);
    expect(stderr).toMatch(/No file was fixed, because .* the disk is full/);
    expect(contentsOf(root)).toEqual(before);
    expect(lstatSync(join(root, 'support'), { throwIfNoEntry: false })).toBeUndefined();
  });

  test('an edit by somebody else is kept, and nothing is fixed', async () => {
    const root = projectWith(files);
    const before = contentsOf(root);
    beforeCall('fsyncSync', 1, () => write(root, { 'b.ts': 'mine;' }));
    const { status, stderr } = await fix(root, ACROSS_FILES);
    expect(status).toBe(2);
    expect(stderr).toContain('b.ts changed after it was read');
    expect(contentsOf(root)).toEqual({ ...before, 'b.ts': 'mine;' });
  });

  test.skipIf(process.platform === 'win32').each(['SIGINT', 'SIGTERM'])('%s waits for the whole fix', (signal) => {
    const root = projectWith(files);
    const before = contentsOf(root);
    const interrupt = onCall('renameSync', 2, `process.kill(process.pid, '${signal}');`);
    expect(spawnMcpLint(root, ['--fix'], { before: ACROSS_FILES + interrupt }).signal).toBe(signal);
    expect(contentsOf(root)).toEqual({ ...before, 'a.ts': 'NEW;', 'b.ts': 'B;', 'support/new.ts': 'C;' });
  });
});

describe('a faulty fix is never written', () => {
  test.each([
    ['NEW(', 'would not parse'],
    ['OLDER', 'would not remove it'],
  ])('%s', async (text, reason) => {
    const root = projectWith({ 'a.ts': 'OLD;', 'b.ts': 'OLD;', 'c.ts': 'OLD;' });
    const { status, stdout } = await fix(root, ruleFixing(`[replace(file.endsWith('b.ts') ? '${text}' : 'NEW')]`));
    expect(status).toBe(1);
    expect(stdout).toContain(reason);
    expect(contentsOf(root)).toMatchObject({ 'a.ts': 'NEW;', 'b.ts': 'OLD;', 'c.ts': 'NEW;' });
  });

  test('nor one that would also change a suppressed finding', async () => {
    const root = projectWith({ 'a.ts': 'OLD;\nOLD; // eslint-disable-line mcp-lint/no-old\n' });
    const before = contentsOf(root);
    const { stdout } = await fix(root, ruleFixing(`[replace('NEW'), { file, start: 5, end: 8, text: 'NEW' }]`));
    expect(stdout).toContain('suppressed finding');
    expect(contentsOf(root)).toEqual(before);
  });
});

test('fixes that share an edit make it once', async () => {
  const root = projectWith({ 'a.ts': 'OLD;\nOLD;\nOLD;\n', 'b.ts': '' });
  await fix(root, ACROSS_FILES);
  expect(contentsOf(root)).toMatchObject({ 'a.ts': 'NEW;\nNEW;\nNEW;\n', 'b.ts': 'B;', 'support/new.ts': 'C;' });
});

test('many fixes that cure nothing cost a few analyses, not a few each', async () => {
  const root = projectWith({ 'a.ts': 'OLD;\nOLD.bad;\n'.repeat(20) });
  const counting = `const [rule] = rules, { check } = rule; rule.check = (model) => (process.stderr.write('x\\n'), check(model));`;
  const { stderr } = await fix(
    root,
    ruleFixing(`[replace(node.getText().includes('bad') ? 'OLDER' : 'NEWER')]`) + counting,
  );
  expect(contentsOf(root)['a.ts']).toBe('NEWER;\nOLD.bad;\n'.repeat(20));
  expect(stderr).toBe('x\n'.repeat(4));
});

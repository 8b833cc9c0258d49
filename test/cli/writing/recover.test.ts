import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test, vi } from 'vitest';
import { folderWith, write } from '../../support/files.js';
import { ENVIRONMENT, MAIN, contentsOf, demoWith, mcpLint, spawnMcpLint, serverWith } from '../../support/command.js';
import { ACROSS_FILES, DECLARATIONS, beforeCall, diskFull, onCall, ruleFixing } from '../../support/fake-rules.js';

const isPosix = process.platform !== 'win32';
const KILL = `process.kill(process.pid, 'SIGKILL');`;

describe.skipIf(!isPosix)('the run after a kill', () => {
  const FIXED = { 'a.ts': 'NEW;', 'b.ts': 'B;', 'support/new.ts': 'C;' };

  /** The fix renames support/new.ts, a.ts and b.ts, in that order. */
  function killedAt(method: string, count: number) {
    const root = serverWith({}, { ...DECLARATIONS, 'a.ts': 'OLD;', 'b.ts': '' });
    const before = contentsOf(root);
    expect(spawnMcpLint(root, ['--fix'], { before: ACROSS_FILES + onCall(method, count, KILL) }).signal).toBe(
      'SIGKILL',
    );
    return { root, before };
  }

  test.each([1, 2, 3])('before rename %i finishes the fix, and says so once', async (count) => {
    const { root, before } = killedAt('renameSync', count);
    expect((await mcpLint(root)).stderr).toContain(
      'was killed while it wrote files. Finished writing support/new.ts, a.ts, b.ts.',
    );
    expect(contentsOf(root)).toEqual({ ...before, ...FIXED });
    expect((await mcpLint(root)).stderr).toBe('');
  });

  test('during staging removes what was staged', async () => {
    const { root, before } = killedAt('fsyncSync', 3);
    expect((await mcpLint(root)).stderr).toContain('It had changed no file yet');
    expect(contentsOf(root)).toEqual(before);
    expect(fs.existsSync(join(root, 'support'))).toBe(false);
  });

  test('undoes the fix where a file that it had not reached was edited', async () => {
    const { root, before } = killedAt('renameSync', 3);
    write(root, { 'b.ts': 'mine;' });
    expect((await mcpLint(root)).stderr).toContain('undone in support/new.ts, a.ts');
    expect(contentsOf(root)).toEqual({ ...before, 'b.ts': 'mine;' });
  });

  test('keeps edits on both sides of the kill, and says where the fix stands', async () => {
    const { root, before } = killedAt('renameSync', 3);
    const edited = { 'a.ts': 'NEW; mine;', 'b.ts': 'mine;' };
    write(root, edited);
    expect((await mcpLint(root)).stderr).toContain('reached support/new.ts, a.ts, but not b.ts');
    expect(contentsOf(root)).toEqual({ ...before, ...FIXED, ...edited });
  });

  test('ignores a journal that was copied', async () => {
    const { root } = killedAt('renameSync', 3);
    const files = Object.entries(contentsOf(root));
    const copy = folderWith({});
    write(copy, Object.fromEntries(files.map(([name, content]) => [name, content.replaceAll(root, copy)])));
    const before = contentsOf(copy);
    expect((await mcpLint(copy)).stderr).toContain('did not write here');
    expect(contentsOf(copy)).toEqual(before);
  });

  test('ignores a journal that names a file outside the project', async () => {
    const { root } = killedAt('renameSync', 3);
    const outside = folderWith(contentsOf(root));
    const journal = join(
      root,
      fs.readdirSync(root).find((name) => name.endsWith('.journal'))!,
    );
    fs.writeFileSync(journal, fs.readFileSync(journal, 'utf8').replace(`${root}/b.ts`, `${outside}/b.ts`));
    const before = contentsOf(outside);
    expect((await mcpLint(root)).stderr).toContain('did not write here');
    expect(contentsOf(outside)).toEqual(before);
  });

  test('of --write-baseline leaves no litter', async () => {
    const root = demoWith();
    const before = contentsOf(root);
    spawnMcpLint(root, ['--write-baseline'], { before: onCall('fsyncSync', 1, KILL) });
    await mcpLint(root);
    expect(contentsOf(root)).toEqual(before);
  });
});

test.each([[['--write-baseline']], [['--output-file', 'report.txt']]])(
  'a full disk under %j keeps the old file',
  async (args) => {
    const root = demoWith({ 'report.txt': 'old', 'mcp-lint-baseline.json': { version: 1, findings: [] } });
    const before = contentsOf(root);
    beforeCall('fsyncSync', 1, diskFull);
    const { status, stderr } = await mcpLint(root, args);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/Cannot write .*: the disk is full/)]);
    expect(contentsOf(root)).toEqual(before);
  },
);

describe.skipIf(!isPosix)('--output-file', () => {
  const args = (file: string) => ['--format', 'json', '--output-file', file];

  test('may be /dev/stdout, even where that appends to a file', () => {
    const root = demoWith({ 'log.txt': 'first\n' });
    const report = spawnMcpLint(root, args('/dev/stdout')).stdout;
    expect(JSON.parse(report)).not.toEqual([]);
    execFileSync(
      'sh',
      ['-c', '"$@" >> log.txt 2> /dev/null; true', 'sh', process.execPath, MAIN, ...args('/dev/stdout')],
      { cwd: root, env: ENVIRONMENT },
    );
    expect(contentsOf(root, 'utf8')['log.txt']).toBe(`first\n${report}`);
  });

  test('may be a named pipe', async () => {
    const [root, pipe] = [demoWith(), join(folderWith({}), 'pipe')];
    execFileSync('mkfifo', [pipe]);
    spawn(process.execPath, [MAIN, ...args(pipe)], { cwd: root, stdio: 'ignore' });
    expect(JSON.parse(await text(fs.createReadStream(pipe)))).not.toEqual([]);
    expect(fs.statSync(pipe).isFIFO()).toBe(true);
  });

  test.each(['old.json', 'missing.json'])('may be a link to %s, and stays one', async (name) => {
    const [root, folder] = [demoWith(), folderWith({ 'old.json': '' })];
    fs.symlinkSync(name, join(folder, 'link'));
    await mcpLint(root, args(join(folder, 'link')));
    expect(fs.readlinkSync(join(folder, 'link'))).toBe(name);
    expect(JSON.parse(contentsOf(folder)[name]!)).not.toEqual([]);
  });
});

describe.skipIf(!isPosix)('ownership', () => {
  const RENEW = ruleFixing(`[replace('NEW')]`);
  const projectWith = () => serverWith({}, { ...DECLARATIONS, 'a.ts': 'OLD;' });

  test.skipIf(process.geteuid?.() !== 0)("root keeps a file's owner and group", async () => {
    const root = projectWith();
    fs.chownSync(join(root, 'a.ts'), 1234, 5678);
    expect((await mcpLint(root, ['--fix'], { before: RENEW })).status).toBe(0);
    expect(fs.statSync(join(root, 'a.ts'))).toMatchObject({ uid: 1234, gid: 5678 });
  });

  test("another user's file is left alone, which --diff knows too", async () => {
    vi.spyOn(process, 'geteuid').mockReturnValue(4321);
    const root = projectWith();
    const contents = contentsOf(root);
    for (const flag of ['--fix', '--diff']) {
      const { stdout, stderr } = await mcpLint(root, [flag], { before: RENEW });
      expect(stdout + stderr).toContain('the owner or group of a.ts could not be kept');
    }
    expect(contentsOf(root)).toEqual(contents);
  });
});

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../../support/files.js';
import { BLOCKS, ENVIRONMENT, HANGS, MAIN, REPOSITORY, WARNS } from '../../support/command.js';
import { contentsOf, demoWith, mcpLint, serverCalling, serverWith, work } from '../../support/command.js';

const tooWide = (output: string) => output.split('\n').filter((line) => line.length > 80);

test('a finding has its code, the chain from its tool, and a count of what was read', async () => {
  const { status, stdout, stderr } = await mcpLint(demoWith());
  expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
  expect(stdout).toContain('error no-blocking-call  src/lib/git.ts:4:15');
  expect(stdout).toMatch(/4 │ {3}const log = execSync.*\n +│ {15}\^{8}/);
  expect(stdout).toMatch(/tool recent_commits +src\/server\.ts:11\n +→ latestCommits\S* +src\/tools\.ts:6\n/);
  expect(stdout).toContain('4 problems (3 errors, 1 warning).');
  expect(stdout).toMatch(/3 handlers found, 4 files read\.\n$/);
  expect(tooWide(stdout)).toEqual([]);
});

test('the demo script shows the findings and succeeds', () => {
  const { status, stdout } = spawnSync(process.execPath, ['scripts/demo.js'], { cwd: REPOSITORY, encoding: 'utf8' });
  expect(status).toBe(0);
  expect(stdout).toContain('fixtures/demo/src/lib/git.ts:4:15');
});

test('sixty faults do not flood the screen, and errors come first', async () => {
  const root = serverWith({
    'a.ts': work(...Array(25).fill(WARNS)),
    'b.ts': work(...Array(30).fill(BLOCKS)),
    'c.ts': work(...Array(5).fill(HANGS)),
  });
  const { stdout } = await mcpLint(root);
  expect(stdout.split('\n').length).toBeLessThan(130);
  expect(stdout).toContain('27 more no-blocking-call errors');
  expect(stdout).toMatch(/place to start:\n(.*\n)* {2}30 no-blocking-call +b\.ts:3:3\n(.*\n){2,9}$/);
  expect(stdout.lastIndexOf('\nerror ')).toBeLessThan(stdout.indexOf('\nwarning '));
  expect(tooWide(stdout)).toEqual([]);
  expect((await mcpLint(root, ['--verbose'])).stdout.match(/^(error|warning) /gm)).toHaveLength(36);
});

test('colour follows the flags and the environment, and changes no text', async () => {
  const root = demoWith();
  const plain = (await mcpLint(root)).stdout;
  const coloured = (await mcpLint(root, [], { env: { FORCE_COLOR: '1' } })).stdout;
  expect(plain).not.toContain('\x1b');
  expect(coloured).toContain('\x1b[31m');
  expect(stripVTControlCharacters(coloured)).toBe(plain);
  expect((await mcpLint(root, ['--color'])).stdout).toBe(coloured);
  expect((await mcpLint(root, ['--no-color'], { env: { FORCE_COLOR: '1' } })).stdout).toBe(plain);
});

test('a terminal gets progress and colour, unless NO_COLOR is set', async () => {
  const root = demoWith();
  const terminal = () => {};
  const { stdout, stderr } = await mcpLint(root, [], { terminal });
  expect(stdout).toContain('\x1b[31m');
  expect(stderr).toContain('Following handlers through 4 files');
  expect(stderr.endsWith('\r\x1b[K')).toBe(true);
  expect((await mcpLint(root, [], { terminal, env: { NO_COLOR: '1' } })).stdout).not.toContain('\x1b');
});

test.skipIf(process.platform === 'win32')('names of tools and files, and code, stay text', async () => {
  const name = 'a\x1b[2J\n::error::b\u202e';
  const root = folderWith({
    'package.json': {},
    'server.ts': serverCalling([`./${name}.js`], name),
    [`${name}.ts`]: work(`${BLOCKS} // \x1b]0;title\x07`),
  });
  for (const args of [[], ['--list-tools'], ['--format', 'stylish'], ['--format', 'github']]) {
    const { stdout } = await mcpLint(root, args);
    expect(stdout).toContain('a\\u001b[2J');
    expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(stdout).not.toMatch(/^\s*::error::b/m);
  }
});

test('a closed pipe ends quietly, with the status of the findings', async () => {
  const child = spawn(process.execPath, [MAIN], { cwd: demoWith(), env: ENVIRONMENT });
  child.stdout.destroy();
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
});

test('output is the same whatever the order of files and paths', async () => {
  const files = Object.entries(contentsOf(demoWith(), 'utf8'));
  const [a, b] = [files, files.toReversed()].map((entries) => folderWith(Object.fromEntries(entries)));
  const paths = ['src/lib/git.ts', 'src/lib/web.ts', 'src/tools.ts'];
  for (const format of ['terminal', 'sarif']) {
    const first = await mcpLint(a, ['--format', format, ...paths]);
    expect(first.status).toBe(1);
    expect(await mcpLint(b, ['--format', format, ...paths.toReversed()])).toEqual(first);
  }
});

test('--help has examples and fits 80 columns', async () => {
  const { status, stdout } = await mcpLint(folderWith({}), ['--help']);
  expect(status).toBe(0);
  expect(stdout).toContain('Examples:');
  expect(tooWide(stdout)).toEqual([]);
});

test('--explain prints a page anywhere, with its prose and tables within 80 columns', async () => {
  const { status, stdout } = await mcpLint(folderWith({}), ['--explain', 'require-timeout']);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^mcp-lint\/require-timeout\n\nRequire a deadline[^]*?\n\nWhat it reports\n/);
  expect(stdout).toContain("\n  No deadline: The request's cancel signal alone\n");
  expect(tooWide(stdout.replace(/^ {4}.*$/gm, ''))).toEqual([]);
  expect(stdout).toMatch(/timeouts\s\(docs\/fixes\.md\)/);
  expect(stdout).not.toMatch(/```|<!--|💼/);
});

test('--explain obeys --output-file', async () => {
  const [root, args] = [folderWith({}), ['--explain', 'require-timeout']];
  expect(await mcpLint(root, [...args, '--output-file', 'page.txt'])).toMatchObject({ status: 0, stdout: '' });
  expect(contentsOf(root, 'utf8')).toEqual({ 'page.txt': (await mcpLint(root, args)).stdout });
});

describe('--list-tools', () => {
  test('gives kind, name and place as JSON', async () => {
    const { status, stdout } = await mcpLint(demoWith(), ['--list-tools', '--format', 'json']);
    expect(status).toBe(0);
    expect(JSON.parse(stdout)).toEqual([
      { kind: 'tool', name: 'recent_commits', file: 'src/server.ts', line: 11 },
      { kind: 'tool', name: 'fetch_page', file: 'src/server.ts', line: 12 },
      { kind: 'tool', name: 'build_log', file: 'src/server.ts', line: 13 },
    ]);
  });

  test('says what each does, and counts its findings', async () => {
    const { stdout } = await mcpLint(demoWith(), ['--list-tools']);
    expect(stdout).toMatch(/tool recent_commits +src\/server\.ts:11\n {2}processes; 1 error\n/);
    expect(stdout).toMatch(/tool fetch_page +src\/server\.ts:12\n {2}network; 2 errors\n/);
    expect(stdout).toMatch(/tool build_log +src\/server\.ts:13\n {2}files; 1 warning\n/);
    expect(stdout).toContain('Every call from these handlers was followed.');
  });

  test('lists resources, prompts, unknown names, and the calls that it could not follow', async () => {
    const root = folderWith({
      'package.json': {},
      'server.js': `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
        const server = new McpServer({ name: 'server', version: '1' });
        server.registerResource('notes', 'notes://all', {}, async () => ({ contents: [] }));
        server.registerPrompt('review', {}, async () => ({ messages: [] }));
        server.registerTool(process.env.TOOL, {}, async () => {
          const { run } = await import('./generated.js');
          return run();
        });`,
    });
    expect(JSON.parse((await mcpLint(root, ['--list-tools', '--format', 'json', '--verbose'])).stdout)).toMatchObject([
      { kind: 'resource', name: 'notes', unfollowed: [] },
      { kind: 'prompt', name: 'review', unfollowed: [] },
      { kind: 'tool', name: null, unfollowed: [{ file: 'server.js', line: 7, code: 'run()' }] },
    ]);
    expect((await mcpLint(root, ['--list-tools'])).stdout).toMatch(
      /1 call could not be followed.*\n {2}run\(\)\n +server.js:7/,
    );
  });
});

import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/files.js';
import {
  BLOCKS,
  DEMO_FINDINGS,
  WARNS,
  demoWith,
  findings,
  mcpLint,
  placesIn,
  serverWith,
  work,
} from '../support/command.js';

describe('bad input gives a cause, what to try, and exit 2', () => {
  test.each([
    [['missing'], /Cannot lint "missing": no such file/, /Check the path/],
    [['src/**/*.ts'], /Cannot lint/, /leave the pattern unquoted/],
    [['--fxi'], /Unknown option '--fxi'/, /Did you mean --fix/],
    [['--rule', 'no-blocking'], /no rule "no-blocking"/, /no-blocking-call/],
    [['--rule'], /argument missing/, /--help/],
    [['--explain', 'nothing'], /no rule "nothing"/, /require-timeout/],
    [['--preset', 'lax'], /recommended, strict/, /--help/],
    [['--format', 'xml'], /no format "xml"/, /sarif/],
    [['--max-warnings', 'few'], /whole number/, /--help/],
    [['--unsafe-fixes'], /does nothing alone/, /--diff/],
    [['--interactive'], /does nothing alone/, /--fix/],
    [['--fix', '--interactive'], /needs a terminal/, /--diff.*--unsafe-fixes/],
    [['--fix', '--interactive', '--no-unsafe-fixes'], /nothing to ask about/, /Leave one/],
    [['--diff', '--interactive'], /cannot be used with/, /--help/],
    [['--diff', '--format', 'json'], /would both print/, /--output-file/],
    [['--list-tools', '--fix'], /cannot be used with/, /--help/],
    [['--baseline', 'old.json'], /no baseline at old.json/, /--write-baseline/],
    [['--baseline', ''], /Name a file/, /--help/],
    [['--baseline', 'src'], /baseline src: it is a folder/, /^Give --baseline a file/],
    [['--baseline', 'package.json'], /not a list of accepted findings/, /^Give --baseline another path/],
    [['--output-file', ''], /Name a file/, /--help/],
    [['--output-file', 'src'], /Cannot write src: it is a folder/, /another path/],
  ])('%j', async (args, cause, remedy) => {
    const { status, stdout, stderr } = await mcpLint(demoWith(), args);
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr.split('\n')).toEqual([expect.stringMatching(cause), expect.stringMatching(remedy), '']);
  });

  test.each([
    ['an empty folder', {}, /Found no MCP handler/, /mcp-lint\.json/],
    ['a project with no server', { 'package.json': {}, 'a.ts': work(BLOCKS) }, /\(1 file read\)/, /handlers/],
    [
      'a server that does not parse',
      { 'package.json': {}, 'a.ts': `import '@modelcontextprotocol/sdk/server/mcp.js';\nlet = ;` },
      /Found no MCP handler/,
      /Mend a\.ts:2 first/,
    ],
    ['wrong settings', { 'mcp-lint.json': { limit: {} } }, /mcp-lint\.json.*"limit"/, /Correct the settings/],
    ['an unknown rule in the settings', { 'mcp-lint.json': { rules: { nope: 'off' } } }, /nope/, /Correct the/],
  ])('%s', async (_, files, cause, remedy) => {
    const { status, stdout, stderr } = await mcpLint(folderWith(files), ['--format', 'json']);
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr.split('\n')).toEqual([expect.stringMatching(cause), expect.stringMatching(remedy), '']);
  });
});

test('a named file that does not parse is reported, and the rest is linted', async () => {
  const root = demoWith({ 'src/draft.ts': 'const a = 1;\nconst = ;' });
  const { status, stdout } = await mcpLint(root, ['--format', 'json', '.', 'src/draft.ts']);
  expect(status).toBe(1);
  expect(placesIn(root, JSON.parse(stdout))).toEqual(['src/draft.ts:2 -', ...DEMO_FINDINGS]);
  expect(JSON.parse(stdout)[0]).toMatchObject({ fatalErrorCount: 1, messages: [{ fatal: true, severity: 2 }] });
});

test('a rule that crashes fails the run, and the other rules still report', async () => {
  const root = demoWith();
  const before = `rules.find(({ name }) => name === 'require-timeout').check = () => { throw new Error('oops'); };`;
  const { status, stdout, stderr } = await mcpLint(root, ['--format', 'json'], { before });
  expect(status).toBe(2);
  expect(placesIn(root, JSON.parse(stdout))).toEqual(DEMO_FINDINGS.filter((it) => !it.includes('timeout')));
  expect(stderr).toMatch(/^mcp-lint: Internal error: require-timeout did not run: oops\.\nSet MCP_LINT_DEBUG.*\n$/);
});

describe('paths', () => {
  test('choose where findings are reported, while the whole project is analysed', async () => {
    const root = demoWith();
    expect(await findings(root, 'src/lib/git.ts', 'src/tools.ts')).toEqual([DEMO_FINDINGS[0], DEMO_FINDINGS[3]]);
    expect(await findings(root, 'src/lib', 'src/lib/git.ts')).toEqual(DEMO_FINDINGS.slice(0, 3));
    expect(await findings(join(root, 'src/lib'), '--rule', 'no-blocking-call')).toEqual(['git.ts:4 no-blocking-call']);
  });

  test('changed files that belong to no server do not fail a commit', async () => {
    const root = demoWith({
      'README.md': '',
      'src/a.test.ts': work(BLOCKS),
      'site/package.json': { name: 'site' },
      'site/a.ts': work(BLOCKS),
    });
    expect((await mcpLint(root, ['site/a.ts'])).status).toBe(0);
    expect((await mcpLint(root, ['site'])).status).toBe(2);
    expect((await mcpLint(root, ['site', '--allow-no-handlers'])).status).toBe(0);
    expect((await mcpLint(root, ['site/a.ts', 'src/lib/git.ts'])).status).toBe(1);
    expect(await mcpLint(root, ['README.md', 'src/a.test.ts'])).toMatchObject({
      status: 0,
      stderr: 'Left out README.md: it holds no code to lint.\nLeft out src/a.test.ts: it is test code.\n',
    });
  });
});

describe('levels', () => {
  test('warnings fail only past --max-warnings, even under --quiet', async () => {
    const root = serverWith({ 'a.ts': work(WARNS) });
    expect((await mcpLint(root, ['--max-warnings', '1'])).status).toBe(0);
    const { status, stdout, stderr } = await mcpLint(root, ['--quiet', '--max-warnings', '0']);
    expect({ status, stderr }).toEqual({ status: 1, stderr: '1 warning, and --max-warnings allows 0.\n' });
    expect(stdout).not.toContain('existsSync');
    expect(stdout).toContain('1 warning under --quiet');
  });

  test('the settings win over the preset, and --rule over both', async () => {
    const rules = { 'no-blocking-call': 'off', 'no-sync-metadata': 'error' };
    const root = serverWith({ 'a.ts': work(BLOCKS, WARNS) }, { 'mcp-lint.json': { rules } });
    expect(await findings(root)).toEqual(['a.ts:4 no-sync-metadata']);
    expect((await mcpLint(root)).status).toBe(1);
    expect(await findings(root, '--rule', 'mcp-lint/no-blocking-call')).toEqual(['a.ts:3 no-blocking-call']);
  });
});

describe('disable comments', () => {
  test('suppress findings, and those of other plugins are left alone', async () => {
    const root = serverWith({
      'a.ts': work(
        '// eslint-disable-next-line mcp-lint/no-blocking-call -- read once',
        BLOCKS,
        `${BLOCKS} // eslint-disable-line`,
        '// eslint-disable-next-line unicorn/no-null, mcp-lint/no-blocking-call',
        BLOCKS,
        '// eslint-disable-next-line @typescript-eslint/no-explicit-any',
        BLOCKS,
        'const text = `// eslint-disable-next-line mcp-lint/no-blocking-call`;',
        BLOCKS,
      ),
      'b.ts': `/* eslint-disable mcp-lint/no-blocking-call */\n${work(BLOCKS, WARNS)}`,
    });
    const results = JSON.parse((await mcpLint(root, ['--format', 'json'])).stdout);
    expect(placesIn(root, results)).toEqual([
      'a.ts:9 no-blocking-call',
      'a.ts:11 no-blocking-call',
      'b.ts:5 no-sync-metadata',
    ]);
    expect(results[0].suppressedMessages.map(({ line }) => line)).toEqual([4, 5, 7]);
    expect(results[0].suppressedMessages[0].suppressions).toEqual([{ kind: 'directive', justification: 'read once' }]);
  });

  test('are reported if unused or misspelt, unless their rule did not run', async () => {
    const root = serverWith({
      'a.ts': work(
        '// eslint-disable-next-line mcp-lint/require-timeout, no-console',
        'await null;',
        '// eslint-disable-next-line mcp-lint/no-blocking-calls',
        'await null;',
      ),
    });
    const [{ messages }] = JSON.parse((await mcpLint(root, ['--format', 'json'])).stdout);
    expect(messages).toMatchObject([
      { line: 3, severity: 1, message: expect.stringMatching(/^Unused .* from 'mcp-lint\/require-timeout'\)/) },
      { line: 5, severity: 2, message: expect.stringContaining('mcp-lint/no-blocking-calls') },
    ]);
    expect(await findings(root, '--rule', 'no-blocking-call')).toEqual(['a.ts:5 no-blocking-calls']);
  });
});

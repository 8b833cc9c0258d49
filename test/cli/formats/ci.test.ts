import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import { describe, expect, test } from 'vitest';
import { folderWith, write } from '../../support/files.js';
import { BLOCKS, DEMO_FINDINGS, HANGS, WARNS } from '../../support/command.js';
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

const sarifOf = async (cwd: string, ...args: string[]) =>
  JSON.parse((await mcpLint(cwd, ['--format', 'sarif', ...args])).stdout);

describe('--format sarif', () => {
  test('is valid against the 2.1.0 schema, with every kind of entry', async () => {
    const schema = createRequire(import.meta.url)('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
    const ajv = new Ajv({ strict: false, unicodeRegExp: false });
    addFormats(ajv);
    // Its header is draft 4's, and the rest means the same in draft 7.
    const validate = ajv.compile({ ...schema, $schema: undefined, id: undefined });
    const log = await sarifOf(
      demoWith({
        'src/dräft #1.ts': `import './server.js';\nconst = ;`,
        'src/video.ts': Buffer.alloc(100),
        'src/idle.ts': '// eslint-disable-next-line mcp-lint/require-timeout\nexport {};',
      }),
    );
    validate(log);
    expect(validate.errors).toBeNull();
    const [{ results, tool }] = log.runs;
    expect(results).toHaveLength(DEMO_FINDINGS.length + 3);
    for (const { ruleId, ruleIndex } of results) {
      expect(tool.driver.rules[ruleIndex]).toMatchObject({ id: ruleId, help: { text: expect.stringMatching(/\w/) } });
    }
    results[0].level = 'warn';
    expect(validate(log)).toBe(false);
  });

  test('has the chain as a code flow, with paths from the repository, and no suppressed finding', async () => {
    const repository = folderWith({
      '.git/HEAD': '',
      'my server/package.json': {},
      'my server/server.ts': serverCalling(['./a.js']),
      'my server/a.ts': work(BLOCKS, `${HANGS} // eslint-disable-line mcp-lint/require-timeout`),
    });
    const { results } = (await sarifOf(join(repository, 'my server'))).runs[0];
    expect(results).toMatchObject([{ ruleId: 'mcp-lint/no-blocking-call', level: 'error' }]);
    const steps = results[0].codeFlows[0].threadFlows[0].locations.map(
      ({ location: { physicalLocation: at } }) => `${at.artifactLocation.uri}:${at.region.startLine}`,
    );
    expect(steps).toEqual(['my%20server/server.ts:4', 'my%20server/server.ts:5', 'my%20server/a.ts:3']);
  });

  test('marks the security rules, and no other', async () => {
    const { rules } = (await sarifOf(serverWith({ 'a.ts': work(BLOCKS) }))).runs[0].tool.driver;
    const marked = rules.filter((it) => it.properties);
    expect(marked.map((it) => it.name).sort()).toEqual([
      'no-argument-regexp',
      'no-code-injection',
      'no-command-injection',
      'no-path-traversal',
      'no-sql-injection',
      'no-unvalidated-url',
      'require-host-check',
    ]);
    for (const { properties, help } of marked) {
      const [tag, ...weaknesses] = properties.tags;
      expect([tag, properties['security-severity']]).toEqual(['security', expect.stringMatching(/^\d\.\d$/)]);
      for (const it of weaknesses) expect(help.text).toContain(it.replace(/^external\/cwe\/cwe-0*/, 'CWE-'));
    }
  });

  test('has fingerprints that differ between twins and survive moved lines and a formatter', async () => {
    const fingerprints = async (code: string) =>
      (await sarifOf(serverWith({ 'a.ts': code }))).runs[0].results.map(
        (it) => Object.values(it.partialFingerprints)[0],
      );
    const before = await fingerprints(work(BLOCKS, BLOCKS, HANGS));
    expect(new Set(before).size).toBe(3);
    expect(await fingerprints(work('', '', `fs.readFileSync(\n"data.json",\n"utf8",\n)`, BLOCKS, HANGS))).toEqual(
      before,
    );
  });
});

test('--format github gives one escaped annotation a finding, errors first', async () => {
  const root = folderWith({
    'package.json': {},
    'server.ts': serverCalling(['./a,100%.js']),
    'a,100%.ts': work(WARNS, BLOCKS),
  });
  const { status, stdout, stderr } = await mcpLint(root, ['--format', 'github']);
  expect(status).toBe(1);
  expect(stdout.trimEnd().split('\n')).toEqual([
    expect.stringMatching(/^::error file=a%2C100%25\.ts,line=4,.*no-blocking-call::.*%0Atool work \(server\.ts:4\)/),
    expect.stringMatching(/^::warning file=a%2C100%25\.ts,line=3,/),
  ]);
  expect(stderr).toContain('2 problems');
});

test("ESLint's formatters work by name, from a package and from a file", async () => {
  const root = demoWith({
    'node_modules/eslint-formatter-count/index.js': 'module.exports = (results) => `${results.length} files`;',
    'meta.cjs': `module.exports = (_, { rulesMeta }) => rulesMeta['mcp-lint/require-timeout'].type;`,
  });
  expect((await mcpLint(root, ['-f', 'stylish'])).stdout).toMatch(/4:15 +error .* mcp-lint\/no-blocking-call/);
  expect((await mcpLint(root, ['-f', 'count', 'src'])).stdout).toBe('4 files\n');
  expect((await mcpLint(root, ['-f', './meta.cjs'])).stdout).toBe('problem\n');
});

test('--output-file takes the report, and people still get the summary', async () => {
  const root = demoWith();
  const { status, stdout, stderr } = await mcpLint(root, ['-f', 'json', '-o', 'reports/lint.json']);
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr).toContain('4 problems');
  expect(placesIn(root, JSON.parse(readFileSync(join(root, 'reports/lint.json'), 'utf8')))).toEqual(DEMO_FINDINGS);
});

test('no report or baseline is written through a link that leaves the project', async () => {
  const [root, outside] = [demoWith(), folderWith({ 'kept.json': { version: 1, findings: [] } })];
  const before = contentsOf(outside);
  symlinkSync(join(outside, 'kept.json'), join(root, 'mcp-lint-baseline.json'));
  symlinkSync(outside, join(root, 'reports'));
  for (const args of [['--write-baseline'], ['-o', 'reports/new/lint.txt']]) {
    expect(await mcpLint(root, args)).toMatchObject({ status: 2, stderr: expect.stringContaining('symbolic link') });
  }
  expect(contentsOf(outside)).toEqual(before);
});

describe('the baseline', () => {
  const baselineOf = (root: string) => JSON.parse(readFileSync(join(root, 'mcp-lint-baseline.json'), 'utf8'));

  test('accepts what is there, survives moved lines, and fails on what is new', async () => {
    const root = serverWith({ 'a.ts': work(BLOCKS, HANGS) });
    expect(await mcpLint(root, ['--write-baseline'])).toMatchObject({
      status: 0,
      stderr: 'mcp-lint-baseline.json accepts 2 findings.\n',
    });
    expect(baselineOf(root).version).toBe(1);

    write(root, { 'a.ts': work('', HANGS, '', BLOCKS).replaceAll('\n', '\r\n') });
    expect(await mcpLint(root)).toMatchObject({ status: 0, stdout: expect.stringContaining('2 in the baseline') });
    expect(await findings(root, '--no-baseline')).toHaveLength(2);
    expect((await sarifOf(root)).runs[0].results).toEqual([]);

    write(root, { 'a.ts': work(`fs.readFileSync('new.json');`, BLOCKS, BLOCKS, HANGS) });
    expect(await findings(root)).toEqual(['a.ts:3 no-blocking-call', 'a.ts:5 no-blocking-call']);
  });

  test('is pruned of what is gone, and only of what the run could see', async () => {
    const root = serverWith({ 'a.ts': work(BLOCKS, HANGS), 'b.ts': work(BLOCKS), 'c.ts': work(BLOCKS) });
    const listed = () => baselineOf(root).findings.map(({ file, rule }) => `${file} ${rule}`);
    await mcpLint(root, ['--write-baseline']);
    write(root, { 'a.ts': work(`fs.readFileSync('new.json');`), 'b.ts': 'const = ;' });
    await mcpLint(root, ['--prune-baseline']);
    expect(listed()).toHaveLength(4);

    write(root, { 'b.ts': work(BLOCKS) });
    rmSync(join(root, 'c.ts'));
    expect((await mcpLint(root)).stdout).toContain('3 findings of the baseline are gone');
    await mcpLint(root, ['--prune-baseline', '--rule', 'require-timeout', 'a.ts']);
    expect(listed()).toEqual(['a.ts no-blocking-call', 'b.ts no-blocking-call', 'c.ts no-blocking-call']);
    expect((await mcpLint(root, ['--prune-baseline'])).status).toBe(1);
    expect(listed()).toEqual(['b.ts no-blocking-call']);
  });

  test.each([
    ['<<<<<<< HEAD', /it is not JSON/],
    ['{ "version": 2 }', /format version 2.*\nUpgrade/],
    ['{ "version": 1, "findings": [{}] }', /not a list of accepted findings/],
  ])('%s is refused, and kept', async (content, cause) => {
    const root = demoWith({ 'mcp-lint-baseline.json': content });
    expect(await mcpLint(root, ['--write-baseline'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(cause),
    });
    expect(contentsOf(root)['mcp-lint-baseline.json']).toBe(content);
  });
});

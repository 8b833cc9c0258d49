// Python files as users save them, and the parts of the command that are the same for every language.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { mcpLint } from '../../support/in-process.js';
import { Scratch } from '../../support/scratch.js';

const DEMO = Scratch.fixture('python-demo');
const FINDINGS = [
  'server.py:11 no-blocking-call',
  'server.py:11 no-unvalidated-url',
  'server.py:11 require-timeout',
  'server.py:12 no-unbounded-result',
  'tides.py:9 no-stdout-in-stdio',
  'tides.py:10 no-blocking-call',
];

function project(files: Record<string, string | object> = {}, change = (text: string) => text) {
  const changed = Object.entries(DEMO).map(([name, text]) => [name, name.endsWith('.py') ? change(text) : text]);
  const scratch = new Scratch({ ...Object.fromEntries(changed), ...files });
  onTestFinished(() => scratch.remove());
  return scratch;
}

const placesIn = async (scratch: Scratch, ...flags: string[]) =>
  (await scratch.lint(...flags)).map(({ file, line, rule }) => `${file}:${line} ${rule}`);

async function fixed(scratch: Scratch) {
  await scratch.run('--fix', '--unsafe-fixes');
  expect(await placesIn(scratch)).toEqual([]);
  return ['server.py', 'tides.py'].map((name) => scratch.read(name));
}

test('the demo has its faults, worded for Python', async () => {
  const demo = project();
  expect(await placesIn(demo)).toEqual(FINDINGS);
  const messages = (await demo.lint()).map(({ message }) => message).join('\n');
  expect(messages).toContain(
    '`requests.get` in tool "fetch_page" blocks every client while it waits for the network. Run it with `await asyncio.to_thread(…)`',
  );
  expect(messages).toContain('Add `timeout=30`.');
});

const FORMS: Record<string, (text: string) => string> = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'a BOM': (text) => `\uFEFF${text}`,
  tabs: (text) => text.replace(/^(?: {4})+/gm, (spaces) => '\t'.repeat(spaces.length / 4)),
  'text that is not ASCII': (text) => text.replace('Looking up', '潮 😀 é').replace('"demo"', '"démo 😀"'),
  'no last line break': (text) => text.trimEnd(),
};

test.for(Object.entries(FORMS))('with %s, the findings and the fixes are the same', async ([, change]) => {
  const saved = project({}, change);
  expect(await placesIn(saved)).toEqual(FINDINGS);
  const unbroken = (text: string) => text.replace(/(?<=[(,])\s+|\s+(?=\))/g, '').replaceAll(',)', ')');
  expect((await fixed(saved)).map(unbroken)).toEqual((await fixed(project())).map(change).map(unbroken));
});

test('a fix takes the quotes of its file', async () => {
  const [server] = await fixed(project({}, (text) => text.replaceAll('"', "'")));
  expect(server!.replace(/""".*"""/g, '')).not.toContain('"');
});

test('a column counts UTF-16 units, as in JavaScript', async () => {
  const demo = project({}, (text) => text.replace('    r = requests', '    名 = "😀"; r = requests'));
  const [{ messages }] = JSON.parse(await demo.run('--format', 'json', 'server.py'));
  expect(messages[0]).toMatchObject({ line: 11, column: 19, endColumn: 36 });
});

test('a file in another encoding is linted, and not rewritten', async () => {
  const demo = project();
  const bytes = Buffer.from(`# -*- coding: latin-1 -*-\n# é\n${DEMO['tides.py']}`, 'latin1');
  writeFileSync(join(demo.root, 'tides.py'), bytes);
  expect(await placesIn(demo, '--fix', '--rule', 'no-stdout-in-stdio')).toEqual(['tides.py:11 no-stdout-in-stdio']);
  expect(readFileSync(join(demo.root, 'tides.py'))).toEqual(bytes);
});

test.for([
  ['does not parse', 'def broken(:\n', /^Parsing error: /],
  ['is nested too deeply', `x = ${'['.repeat(600)}${']'.repeat(600)}\n`, /nested or chained more than 500/],
  ['is too large', `x = "${'a'.repeat(2 ** 21)}"\n`, /over the limit of 2 MiB/],
] as const)('a file that %s is named, and the rest is linted', async ([, text, message]) => {
  const findings = await project({ 'tides.py': text }).lint();
  expect(findings.filter(({ file }) => file === 'server.py')).toHaveLength(4);
  expect(findings.filter(({ file }) => file === 'tides.py')).toEqual([
    expect.objectContaining({ message: expect.stringMatching(message) }),
  ]);
});

test('a file that no server leads to must parse only if it is named', async () => {
  const demo = project({ 'old.py': 'print "a"\n' });
  expect(await placesIn(demo)).toEqual(FINDINGS);
  expect(await placesIn(demo, 'old.py')).toEqual(['old.py:1 undefined']);
});

test("Python 3.14's except clause parses", async () => {
  const demo = project({}, (text) => `${text}\ntry:\n    pass\nexcept OSError, ValueError:\n    pass\n`);
  expect(await placesIn(demo)).toEqual(FINDINGS);
});

test('comments disable findings and their fixes, but not from within a string', async () => {
  const demo = project({}, (text) =>
    text
      .replace(
        'requests.get(url)',
        '$&  # noqa: S113  # mcp-lint: disable-line require-timeout, no-unvalidated-url -- ours',
      )
      .replace('    print(', '    # mcp-lint: disable-next-line no-stdout-in-stdio\n$&')
      .replace('r.text', '$& + "# mcp-lint: disable-line no-unbounded-result"'),
  );
  expect(await placesIn(demo)).toEqual([FINDINGS[0], FINDINGS[3], 'tides.py:11 no-blocking-call']);
  await demo.run('--fix', '--unsafe-fixes');
  expect(demo.read('tides.py')).not.toContain('stderr');
  expect(demo.read('server.py')).not.toContain('timeout=');
});

test('a comment that is unused, or names no rule of ours, is reported', async () => {
  const demo = project({}, (text) =>
    text.replace(
      'import os',
      '$&  # mcp-lint: disable-line require-timeout\n# mcp-lint: disable-next-line no-such-rule',
    ),
  );
  const messages = (await demo.lint('tides.py')).slice(0, 2).map(({ message }) => message);
  expect(messages).toEqual([
    expect.stringMatching(/^Unused disable comment/),
    expect.stringContaining("'mcp-lint/no-such-rule' was not found"),
  ]);
});

test('the baseline accepts findings, wherever their lines move', async () => {
  const demo = project();
  await demo.run('--write-baseline');
  expect(JSON.parse(demo.read('mcp-lint-baseline.json')).findings).toContainEqual({
    file: 'server.py',
    rule: 'require-timeout',
    within: 'fetch_page',
    code: 'requests.get(url)',
    count: 1,
  });
  demo.write('server.py', `# A server.\n${demo.read('server.py').replace('get(url)', 'get(\n        url,\n    )')}`);
  expect(await placesIn(demo)).toEqual([]);
});

test('the settings set levels, ignore files, and vouch for functions', async () => {
  const settings = {
    rules: { 'no-blocking-call': 'off', 'require-timeout': 'off' },
    ignore: ['tides.py'],
    guards: ['vet'],
    limiters: ['shorten'],
  };
  const demo = project({ 'mcp-lint.json': settings }, (text) =>
    text
      .replace('    r = ', '    vet(url)\n$&')
      .replace('r.text', 'shorten($&)')
      .replace('mcp = ', 'def vet(url): ...\ndef shorten(text): return text\n$&'),
  );
  expect(await placesIn(demo)).toEqual([]);
});

test('a repository with both kinds of server gets one report', async () => {
  const both = project(Scratch.fixture('demo'));
  const files = new Set((await both.lint()).map(({ file }) => file));
  expect([...files]).toEqual(expect.arrayContaining(['server.py', 'src/lib/git.ts']));
  expect(await both.run('--list-tools')).toMatch(
    /tool high_tide[^]*tool recent_commits|tool recent_commits[^]*tool high_tide/,
  );
  const { runs } = JSON.parse(await both.run('--format', 'sarif'));
  expect(runs).toHaveLength(1);
  expect(JSON.stringify(runs[0].results)).toMatch(/"server\.py"[^]*"src\/lib\/git\.ts"/);
});

test('a Python file of no server may be named, as a commit hook does', async () => {
  const demo = project({ 'setup.py': 'print("a")\n', 'tests/test_a.py': 'import server\n' });
  for (const file of ['setup.py', 'tests/test_a.py']) expect((await mcpLint(demo.root, [file])).status).toBe(0);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { describe, expect, test, vi } from 'vitest';
import { LIMITS } from '../../src/analysis/limits.js';
import { MAX_FILE_BYTES, MAX_PARSE_SECONDS, MAX_TREE_DEPTH, MINIFIED } from '../../src/project/limits.js';
import { BLOCKS, REPOSITORY, contentsOf, mcpLint, placesIn, spawnMcpLint } from '../support/command.js';
import { Editor } from '../support/editor.js';
import { FOLLOWED, PLAIN_FINDING, SKIPPED, lines, serverOf, working } from './extremes.js';

function outcomeOf(
  root: string,
  { status, stdout, stderr }: { status: number | null; stdout: string; stderr: string },
) {
  expect([0, 1], stderr).toContain(status);
  const results = JSON.parse(stdout);
  const messages = results.flatMap(({ messages }: any) => messages.map(({ message }: any) => message));
  return { places: placesIn(root, results), messages: messages as string[] };
}

const lint = async (root: string) => outcomeOf(root, await mcpLint(root, ['--format', 'json']));

/** Runs the built command with a gigabyte of heap, which must be enough. */
function lintCapped(root: string, ...flags: string[]) {
  const env = { NODE_OPTIONS: '--max-old-space-size=1024' };
  return outcomeOf(root, spawnMcpLint(root, ['--format', 'json', ...flags], { env }));
}

const withoutLines = (places: string[]) => places.map((place) => place.replace(/(?:\/[^:]+)?:\d+/, '')).sort();

describe('a file past a limit', () => {
  const names = Object.keys(SKIPPED).sort();
  const project = () => serverOf(Object.fromEntries(names.map((name) => [`${name}/index.ts`, SKIPPED[name]![0]()])));

  test('is named in the report, while the rest is linted and fixed', async () => {
    const root = project();
    const notices = names.map((name) => `${name} no-unanalysed-code`);
    const { places, messages } = await lint(root);
    expect(withoutLines(places)).toEqual([...notices, 'server.ts require-timeout'].sort());
    expect(messages.filter((_, index) => places[index] !== PLAIN_FINDING)).toEqual(
      names.map((name) => expect.stringContaining(SKIPPED[name]![1])),
    );

    const before = contentsOf(root);
    expect(withoutLines(lintCapped(root, '--fix', '--unsafe-fixes').places)).toEqual(notices);
    expect(Object.entries(contentsOf(root)).flatMap(([name, text]) => (text === before[name] ? [] : name))).toEqual([
      'mcp-support.ts',
      'server.ts',
    ]);
  });

  test('is named in the editor, there and where it is imported', async () => {
    const editor = await Editor.start(project());
    for (const name of names) {
      const shown = (await editor.diagnostics(`${name}/index.ts`)).map(({ code, message }) => `${code} ${message}`);
      expect(shown, name).toContainEqual(expect.stringMatching(`^mcp-lint/no-unanalysed-code .*${SKIPPED[name]![1]}`));
      await editor.discard(`${name}/index.ts`);
    }
    const imports = names.map((_, index) => `${index + 5} no-unanalysed-code`);
    expect(await editor.findings('server.ts')).toEqual(['4 require-timeout', ...imports]);
  });
});

test('code that would keep the parser busy for days is named, and the rest is linted', async () => {
  // The limit passes ten times as fast.
  const { runInContext } = Script.prototype;
  vi.spyOn(Script.prototype, 'runInContext').mockImplementation(function (this: Script, context, options) {
    return runInContext.call(this, context, { timeout: options!.timeout! / 10 });
  });
  const root = serverOf({ 'ambiguous/index.ts': working(`${'f(async (a = '.repeat(40)}1${'))'.repeat(40)};`) });
  const { places, messages } = await lint(root);
  expect(places).toEqual(['ambiguous/index.ts:1 no-unanalysed-code', PLAIN_FINDING]);
  expect(messages[0]).toContain(`over ${MAX_PARSE_SECONDS} seconds to parse`);
});

test.each(Object.entries(FOLLOWED))('%s: the faults at the far end are found and fixed', async (_, make) => {
  const files = make();
  const root = serverOf(files);
  const tools = [...new Set(Object.keys(files).map((file) => file.split('/')[0]))];
  const each = (...rules: string[]) => tools.flatMap((tool) => rules.map((rule) => `${tool} ${rule}`));
  expect(withoutLines((await lint(root)).places)).toEqual(
    [...each('no-blocking-call', 'no-unvalidated-url', 'require-timeout'), 'server.ts require-timeout'].sort(),
  );
  expect(withoutLines(lintCapped(root, '--fix', '--unsafe-fixes').places)).toEqual([]);
});

describe('a handler or a call past a limit', () => {
  const project = () =>
    serverOf({
      // The URL comes back through more calls than values are followed through.
      'returned/index.ts': working(
        'await fetch(f0(url), { signal: AbortSignal.timeout(1000) });',
        `${lines(1000, (i) => `function f${i}(url) { return f${i + 1}(url); }`)}\nconst f1000 = (url) => url;`,
      ),
      'table/index.ts': working('steps[url]();', `const steps = { ${lines(2500, (i) => `step${i}() {},`)} };`),
      'costly/index.ts': working(
        lines(400, (i) => `run(() => ${i});`),
        `function run(step) { ${'step ? 1 : 2;'.repeat(3000)} step(); }`,
      ),
      'inherited/index.ts': working(
        'new C2000().run();',
        `class C0 { run() { ${BLOCKS} } }\n${lines(2000, (i) => `class C${i + 1} extends C${i} {}`)}`,
      ),
    });

  test('is named in the report and in the editor, while the rest is linted', async () => {
    const root = project();
    const { places, messages } = lintCapped(root);
    expect(withoutLines(places)).toEqual([
      'returned no-unanalysed-code',
      'server.ts no-unanalysed-code',
      'server.ts no-unanalysed-code',
      'server.ts require-timeout',
      'table no-unanalysed-code',
    ]);
    expect(messages).toEqual([
      expect.stringContaining('What this call returns was not followed'),
      expect.stringContaining('no deadline'),
      expect.stringContaining('The tool "costly" was analysed only in part: it takes over 2,000,000 steps'),
      expect.stringContaining('The tool "inherited" was analysed only in part'),
      expect.stringContaining('over 2,000 possible targets'),
    ]);

    const editor = await Editor.start(root);
    const shown = [];
    for (const file of ['returned/index.ts', 'server.ts', 'table/index.ts'])
      shown.push(...(await editor.diagnostics(file)));
    expect(shown.map(({ message }) => message)).toEqual(messages);
  });
});

test('a few steps on very many objects count as many, and a project has only so many', () => {
  const wide = working(
    lines(2000, () => 'use({ ...rows[url] });'),
    `const rows = { ${lines(1500, (i) => `row${i}: { a: 1, b: 2, c: 3, d: 4 },`)} };`,
  );
  const root = serverOf({
    ...Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [`${name}/index.ts`, wide])),
    'last/index.ts': working(BLOCKS),
  });
  const { places, messages } = lintCapped(root);
  expect(messages).toContainEqual(
    expect.stringMatching(
      /"d" was analysed only in part: the handlers have used up all steps, most of all in `work` at \w\/index/,
    ),
  );
  expect(withoutLines(places)).toContain('last no-blocking-call');
});

test('the manual states the limits', () => {
  const manual = readFileSync(join(REPOSITORY, 'docs/limits.md'), 'utf8');
  const limits = [
    MAX_TREE_DEPTH,
    MINIFIED.characters,
    MINIFIED.averageLineLength,
    LIMITS.steps,
    LIMITS.requestSteps,
    LIMITS.exactStartup,
    LIMITS.exactRequest,
    LIMITS.lateSteps,
    LIMITS.depth,
    LIMITS.references,
  ];
  for (const limit of limits) expect(manual).toContain(` ${limit.toLocaleString('en')} `);
  expect(manual).toContain(` ${MAX_FILE_BYTES / 2 ** 20} MiB`);
});

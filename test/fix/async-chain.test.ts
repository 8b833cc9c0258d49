import { join } from 'node:path';
import tsParser from '@typescript-eslint/parser';
import { ESLint } from 'eslint';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import plugin from '../../dist/src/bundle/plugin.js';
import { Scratch } from '../support/scratch.js';
import { BLOCKED, SAFE, server, UNSAFE, type Case } from './async-cases.js';

const RULES = ['--rule', 'no-blocking-call', '--rule', 'no-sync-metadata'];
const folderOf = (name: string) => `src/${name.replace(/\W+/g, '-')}/`;

/** Each case is a server of its own, in one project. */
function projectOf(cases: [string, Case['files']][]) {
  const files = cases.flatMap(([name, files]) =>
    Object.entries(typeof files === 'string' ? { 'server.ts': files } : files).map(([file, text]) => [
      folderOf(name) + file,
      text,
    ]),
  );
  return new Scratch(Object.fromEntries(files));
}

function eslintIn({ root }: Scratch, fix = false) {
  const rules = { 'mcp-lint/no-blocking-call': 'error' } as const;
  const overrideConfig = {
    files: ['**/*.ts'],
    languageOptions: { parser: tsParser },
    plugins: { 'mcp-lint': plugin as any },
    rules,
  };
  return new ESLint({ cwd: root, overrideConfigFile: true, overrideConfig, fix });
}

describe('safe fixes', () => {
  let project: Scratch;
  let left: { file: string }[];
  let errors: string[];
  beforeAll(() => {
    project = projectOf(Object.entries(SAFE).map(([name, { files }]) => [name, files]));
    left = project.lint('--fix', ...RULES);
    errors = project.compile();
  }, 240_000);
  afterAll(() => project.remove());

  it.each(Object.entries(SAFE))('mends %s', (name, { has = [], lacks = [] }) => {
    const own = Object.entries(project.texts()).filter(([file]) => file.startsWith(folderOf(name)));
    const text = own
      .map(([file, text]) => (file.includes('mcp-support') ? '' : text.replace(/\/\*\*\n[^]*?\n}\n/g, '')))
      .join('');
    expect(left.filter(({ file }) => file.startsWith(folderOf(name)))).toEqual([]);
    expect(errors.filter((error) => error.startsWith(folderOf(name)))).toEqual([]);
    for (const part of has) expect(text).toContain(part);
    for (const part of lacks) expect(text).not.toContain(part);
  });

  it('changes nothing the second time', () => {
    const texts = project.texts();
    project.lint('--fix', '--unsafe-fixes', ...RULES);
    expect(project.texts()).toEqual(texts);
  }, 60_000);
});

describe('what --fix leaves', () => {
  let project: Scratch;
  let texts: Record<string, string>;
  let results: ESLint.LintResult[];
  const messagesOf = (name: string) =>
    results.filter(({ filePath }) => filePath.includes(folderOf(name))).flatMap(({ messages }) => messages);
  beforeAll(async () => {
    project = projectOf(Object.entries({ ...UNSAFE, ...BLOCKED }).map(([name, [files]]) => [name, files]));
    texts = project.texts();
    results = await eslintIn(project).lintFiles(['src']);
  }, 240_000);
  afterAll(() => project.remove());

  it.each(Object.entries(UNSAFE))('is a suggestion for %s', (name, [, caveat]) => {
    expect(messagesOf(name).filter(({ fix }) => fix)).toEqual([]);
    expect(
      messagesOf(name)
        .flatMap(({ suggestions = [] }) => suggestions.map(({ desc }) => desc))
        .join(),
    ).toContain(caveat);
  });

  it.each(Object.entries(BLOCKED))('has a reason for: %s', (name, [, reason]) => {
    expect(messagesOf(name)).toHaveLength(1);
    expect(messagesOf(name)[0]!.message.toLowerCase()).toContain(reason.toLowerCase());
  });

  it('is untouched by --fix, and compiles after --unsafe-fixes', () => {
    project.lint('--fix', ...RULES);
    expect(project.texts()).toEqual(texts);
    const left = project.lint('--fix', '--unsafe-fixes', ...RULES);
    expect(left).toHaveLength(Object.keys(BLOCKED).length + 1);
    expect(project.compile()).toEqual([]);
  }, 240_000);
});

describe('scope', () => {
  const load = "import fs from 'node:fs';\nexport const load = () => fs.readFileSync('a.txt', 'utf8');\n";

  it('lets the plugin fix within a file, and change no signature that another file uses', async () => {
    const project = projectOf([
      [
        'apart',
        {
          'load.ts': load,
          'server.ts': server("import { load } from './load.js';", 'async () => reply(await load())'),
        },
      ],
      [
        'together',
        server("import { execSync } from 'node:child_process';\nconst run = () => execSync('make');", 'run()'),
      ],
    ]);
    await ESLint.outputFixes(await eslintIn(project, true).lintFiles([join(project.root, 'src')]));
    const [texts, errors] = [project.texts(), project.compile()];
    project.remove();
    expect(texts['src/apart/load.ts']).toBe(load);
    expect(texts['src/together/server.ts']).toContain("const run = async () => await inTurn(execAsync)('make');");
    expect(errors).toEqual([]);
  }, 120_000);

  it("leaves alone what a package exports, and a CommonJS module's top level", () => {
    const project = new Scratch({
      'package.json': { name: 'library', main: 'src/load.ts' },
      'src/load.ts': load,
      'src/server.ts': server(
        "import fs from 'node:fs';\nimport { load } from './load.js';\nconst own = () => fs.readFileSync('b.txt');\nown();",
        'load() + own()',
      ),
    });
    const left = project.lint('--fix', '--unsafe-fixes', ...RULES);
    project.remove();
    expect(left.map(({ file }) => file)).toEqual(['src/load.ts', 'src/server.ts']);
  }, 60_000);
});

describe('a chain of 5,000 calls', () => {
  const chainOf = (bottom: string) =>
    [`function f0(): string { return ${bottom}; }`]
      .concat(Array.from({ length: 5000 }, (_, n) => `function f${n + 1}(): string { return f${n}(); }`))
      .join('\n');
  const READ = "fs.readFileSync('a.txt', 'utf8')";

  it.each([
    ['above the blocking call', chainOf(READ), 'f5000()', 'more than 1000 functions would have to turn async.'],
    [
      'beside it',
      chainOf("'a'"),
      `f5000() + ${READ}`,
      "the project's calls are nested too deeply to tell what a wait would change.",
    ],
  ])(
    'gets no fix, for a plain reason, where it is %s',
    (_, chain, result, reason) => {
      const project = new Scratch({ 'src/server.ts': server(`import fs from 'node:fs';\n${chain}`, result) });
      const findings = project.lint('--rule', 'no-blocking-call');
      project.remove();
      expect(findings.flatMap(({ message }) => message.split('No automatic fix: ').slice(1))).toEqual([reason]);
    },
    60_000,
  );
});

import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { FlatCompat } from '@eslint/eslintrc';
import parser from '@typescript-eslint/parser';
import { ESLint } from 'eslint';
import { describe, expect, test } from 'vitest';
import { rules } from '../../rules/index.js';
import plugin from '../../src/eslint/plugin.js';
import { BLOCKS, DEMO_FINDINGS, REPOSITORY, WARNS } from '../support/command.js';
import { demoWith, mcpLint, placesIn, serverCalling, serverWith, work } from '../support/command.js';
import { folderWith, write } from '../support/files.js';

const PLUGIN = join(REPOSITORY, 'dist/src/bundle/plugin.js');
const typescript = { files: ['**/*.{js,mjs,cjs,jsx,ts,mts,cts,tsx}'], languageOptions: { parser } };

const eslintIn = (cwd: string, overrideConfig: any[] = [typescript, plugin.configs.recommended]) =>
  new ESLint({ cwd, overrideConfigFile: true, overrideConfig });
const lint = async (root: string, config?: any[]) => placesIn(root, await eslintIn(root, config).lintFiles('.'));

describe('ESLint and the command give the same messages, fixes and suggestions', () => {
  const messagesOf = (results: ESLint.LintResult[]) =>
    results
      .toSorted((a, b) => (a.filePath < b.filePath ? -1 : 1))
      .flatMap(({ filePath, messages }) => messages.map((message) => ({ filePath, ...message })))
      .filter(({ ruleId }) => ruleId?.startsWith('mcp-lint/'))
      .map((message) => JSON.stringify(message, [...KEYS]))
      .sort();
  const KEYS = 'filePath line column endLine endColumn ruleId severity message fix range text suggestions desc'.split(
    ' ',
  );

  // Of a folder of projects, a sample: each costs a process.
  const fixtures = readdirSync(join(REPOSITORY, 'fixtures'), { recursive: true, encoding: 'utf8' })
    .filter((file) => /^[^/\\]+[/\\]package\.json$/.test(file))
    .map((file) => file.slice(0, -'/package.json'.length));

  test.each(fixtures)('on fixtures/%s', async (name) => {
    const root = join(REPOSITORY, 'fixtures', name);
    const command = messagesOf(JSON.parse((await mcpLint(root, ['--format', 'json', '--preset', 'strict'])).stdout));
    expect(command).not.toEqual([]);
    const results = await eslintIn(root, [typescript, plugin.configs.strict]).lintFiles('.');
    // In a folder of packages, a path in a message starts at the folder for the command, and at the package for ESLint.
    const unrooted = (message: string) => message.replace(/(?<=[ (])(?:[\w.-]+\/)+(?=[\w.-]+\.\w+)/g, '');
    expect(messagesOf(results).map(unrooted)).toEqual(command.map(unrooted));
  });

  test('with a BOM, CRLF, wide characters and disable comments', async () => {
    const code = work(`'名前😀'; ${BLOCKS}`, `${BLOCKS} // eslint-disable-line mcp-lint/no-blocking-call`, WARNS);
    const root = serverWith({ 'a b.ts': `\uFEFF${code.replaceAll('\n', '\r\n')}` });
    const command = messagesOf(JSON.parse((await mcpLint(root, ['--format', 'json'])).stdout));
    expect(command).toHaveLength(2);
    expect(messagesOf(await eslintIn(root).lintFiles('.'))).toEqual(command);
    expect(messagesOf(await eslintIn(root, [plugin.configs.standalone]).lintFiles('.'))).toEqual(command);
  });
});

describe('presets', () => {
  test('recommended has its rules, strict has all, and only standalone sets a parser or files', () => {
    const { recommended, strict, standalone } = plugin.configs;
    for (const { name, preset, severity, hasStrictOption } of rules) {
      expect(recommended.rules![`mcp-lint/${name}`]).toBe(preset === 'recommended' ? severity : undefined);
      expect(strict.rules![`mcp-lint/${name}`]).toEqual(hasStrictOption ? [severity, { strict: true }] : severity);
    }
    expect(standalone.rules).toEqual(recommended.rules);
    expect(Object.keys({ ...recommended, ...strict }).sort()).toEqual(['name', 'plugins', 'rules', 'settings']);
  });

  test('recommended-legacy works as an eslintrc configuration, from require', async () => {
    const root = demoWith({
      'node_modules/eslint-plugin-mcp-lint.js': `module.exports = require(${JSON.stringify(PLUGIN)});`,
    });
    const compat = new FlatCompat({ baseDirectory: root, resolvePluginsRelativeTo: root });
    expect(createRequire(import.meta.url)(PLUGIN).meta.name).toBe('eslint-plugin-mcp-lint');
    expect(await lint(root, [typescript, ...compat.extends('plugin:mcp-lint/recommended-legacy')])).toEqual(
      expect.arrayContaining(DEMO_FINDINGS),
    );
  });

  test("standalone reads TypeScript alone, and leaves JavaScript to the project's other rules", async () => {
    const root = serverWith({ 'a.ts': work(`const n: number = 1; ${BLOCKS}`) }, { 'script.js': 'debugger;' });
    const config = [plugin.configs.standalone, { rules: { 'no-debugger': 'error' } }];
    expect(await lint(root, config)).toEqual(['a.ts:3 no-blocking-call', 'script.js:1 no-debugger']);
  });
});

describe('silence means clean', () => {
  test('a skipped file is named where it lies, and where it is imported', async () => {
    const root = serverWith({ 'big.ts': `export const work = () => 1; // ${'x'.repeat(3e6)}` });
    const results = await eslintIn(root, [plugin.configs.standalone]).lintFiles('.');
    expect(placesIn(root, results).sort()).toEqual(['big.ts:1 no-unanalysed-code', 'server.ts:2 no-unanalysed-code']);
    for (const { messages } of results) expect(messages[0].message).toContain('over the limit');
  });

  test('standalone reports a file that does not parse', async () => {
    const root = serverWith({ 'a.ts': work(BLOCKS), 'b.ts': '\nconst = ;' });
    expect(await lint(root, [plugin.configs.standalone])).toEqual(
      expect.arrayContaining(['a.ts:3 no-blocking-call', 'b.ts:2 no-unanalysed-code']),
    );
  });

  test('wrong settings are reported, even where only one rule is on', async () => {
    const root = serverWith({}, { 'mcp-lint.json': { limits: { timeout: 5 } } });
    expect(await lint(root)).toEqual(['server.ts:1 no-invalid-settings']);
    const one = { plugins: { 'mcp-lint': plugin }, rules: { 'mcp-lint/require-timeout': 'error' } };
    const [{ messages }] = await eslintIn(root, [typescript, one]).lintFiles('.');
    expect(messages).toMatchObject([{ message: expect.stringMatching(/No MCP rule ran.*limits\.timeout/) }]);
  });

  test('a project with no MCP code gets nothing', async () => {
    expect(await lint(folderWith({ 'package.json': {}, 'a.ts': work(BLOCKS) }))).toEqual([]);
  });
});

test('unsaved text is linted in its project, and forgotten afterwards', async () => {
  const root = serverWith({ 'a.ts': work(BLOCKS) });
  const eslint = eslintIn(root);
  const lintText = async (name: string, text: string) =>
    placesIn(root, await eslint.lintText(text, { filePath: join(root, name) }));
  expect(await lintText('a.ts', work('', WARNS))).toEqual(['a.ts:4 no-sync-metadata']);
  expect(await lintText('server.ts', serverCalling([]))).toEqual([]);
  expect(await lintText('a.ts', work(BLOCKS))).toEqual(['a.ts:3 no-blocking-call']);
  rmSync(join(root, 'server.ts'));
  expect(await lintText('a.ts', work(BLOCKS))).toEqual([]);
});

describe('the eslint command', () => {
  const config = `import plugin from '${pathToFileURL(PLUGIN)}';\nexport default [plugin.configs.standalone];`;
  function eslint(cwd: string, ...args: string[]) {
    const bin = join(REPOSITORY, 'node_modules/eslint/bin/eslint.js');
    return JSON.parse(spawnSync(process.execPath, [bin, '-f', 'json', ...args], { cwd, encoding: 'utf8' }).stdout);
  }

  test.each(['', 'nested/'])('--cache sees a finding come and go with another file in "%s"', (folder) => {
    const root = folderWith({
      'package.json': {},
      'eslint.config.mjs': config,
      [`${folder}package.json`]: { name: 'server' },
      [`${folder}server.ts`]: serverCalling([]),
      [`${folder}a.ts`]: work(BLOCKS),
    });
    const cached = () => placesIn(root, eslint(root, '--cache'));
    expect(cached()).toEqual([]);
    expect(readFileSync(join(root, '.eslintcache'), 'utf8')).toContain('a.ts');
    write(root, { [`${folder}server.ts`]: serverCalling(['./a.js']) });
    expect(cached()).toEqual([`${folder}a.ts:3 no-blocking-call`]);
    write(root, { [`${folder}server.ts`]: serverCalling([]), [`${folder}mcp-lint.json`]: { handlers: ['work'] } });
    expect(cached()).toEqual([`${folder}a.ts:3 no-blocking-call`]);
    write(root, { [`${folder}mcp-lint.json`]: {} });
    expect(cached()).toEqual([]);
  });

  test("sets none of V8's flags, even for a while", () => {
    const script = `
      import { syncBuiltinESMExports } from 'node:module';
      import v8 from 'node:v8';
      import { ESLint } from 'eslint';
      const flags = [];
      v8.setFlagsFromString = (flag) => flags.push(flag);
      syncBuiltinESMExports();
      const { default: plugin } = await import('${pathToFileURL(PLUGIN)}');
      const eslint = new ESLint({ cwd: process.argv[1], overrideConfigFile: true, overrideConfig: plugin.configs.standalone });
      const results = await eslint.lintFiles('.');
      console.log(results.flatMap(({ messages }) => messages).length, flags);`;
    const args = ['--input-type=module', '-e', script, demoWith()];
    const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: REPOSITORY, encoding: 'utf8' });
    expect(stdout + stderr).toBe(`${DEMO_FINDINGS.length} []\n`);
  });

  test('the plugin loads in a Node that cannot require an ES module, as in some editors', () => {
    const bin = join(REPOSITORY, 'node_modules/eslint/bin/eslint.js');
    const cwd = demoWith({ 'eslint.config.mjs': config });
    const args = ['--no-experimental-require-module', bin, '-f', 'json'];
    const { stdout } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
    expect(placesIn(cwd, JSON.parse(stdout)).sort()).toEqual(DEMO_FINDINGS);
  });

  test('--concurrency gives the findings of a plain run', () => {
    const root = demoWith({ 'eslint.config.mjs': config });
    expect(placesIn(root, eslint(root, '--concurrency', '2')).sort()).toEqual(DEMO_FINDINGS);
  });

  test('takes levels from the settings', () => {
    const settings = { rules: { 'no-blocking-call': 'off', 'no-sync-metadata': 'error' } };
    const root = serverWith(
      { 'a.ts': work(BLOCKS, WARNS) },
      { 'eslint.config.mjs': config, 'mcp-lint.json': settings },
    );
    expect(eslint(root, 'a.ts')[0].messages).toMatchObject([{ ruleId: 'mcp-lint/no-sync-metadata', severity: 2 }]);
  });
});

import { join } from 'node:path';
import parser from '@typescript-eslint/parser';
import { ESLint } from 'eslint';
import { expect, test } from 'vitest';
import plugin from '../../src/eslint/plugin.js';
import { BLOCKS, HANGS, contentsOf, demoWith, findings, placesIn, serverWith, work } from '../support/command.js';
import { write } from '../support/files.js';

const overrideConfig = [{ files: ['**/*.ts'], languageOptions: { parser } }, plugin.configs.recommended];
const eslintIn = (cwd: string, fix = false) => new ESLint({ cwd, overrideConfigFile: true, overrideConfig, fix });

async function eslintFix(root: string) {
  const results = await eslintIn(root, true).lintFiles('.');
  await ESLint.outputFixes(results);
  return results;
}

test('eslint --fix changes no signature that another file uses, and names the command that can', async () => {
  const root = demoWith();
  const before = contentsOf(root);
  const results = await eslintFix(root);
  expect(contentsOf(root)).toEqual({ ...before, 'src/lib/web.ts': expect.stringContaining('AbortSignal.timeout') });
  const blocking = results.flatMap(({ messages }) => messages).find((it) => it.ruleId === 'mcp-lint/no-blocking-call');
  expect(blocking?.message).toMatch(/To fix it across files, run mcp-lint --fix\.$/);
});

test('eslint --fix mends many findings of a file, keeps its form, and spares a suppressed one', async () => {
  const kept = `fs.readFileSync('old.json'); // eslint-disable-line mcp-lint/no-blocking-call`;
  const code = work(kept, ...Array(12).fill([BLOCKS, HANGS]).flat());
  const root = serverWith({ 'a.ts': `\uFEFF${code.replaceAll('\n', '\r\n')}` });
  expect(placesIn(root, await eslintFix(root))).toEqual([]);
  const fixed = contentsOf(root, 'utf8')['a.ts'];
  expect(fixed).toContain(kept);
  expect(fixed).toMatch(/^\uFEFFimport/);
  expect(fixed).not.toMatch(/[^\r]\n/);
});

test('an unsafe fix is a suggestion that says what may differ, and applying it removes the finding', async () => {
  const root = demoWith();
  const [{ messages, source }] = await eslintIn(root).lintFiles(join(root, 'src/tools.ts'));
  expect(messages).toMatchObject([{ ruleId: 'mcp-lint/no-unbounded-result' }]);
  expect(messages[0].fix).toBeUndefined();
  const [{ desc, fix }] = messages[0].suggestions!;
  expect(desc).toMatch(/\. .+\.$/);
  write(root, { 'src/tools.ts': source!.slice(0, fix.range[0]) + fix.text + source!.slice(fix.range[1]) });
  expect(await findings(root, 'src/tools.ts')).toEqual([]);
});

test('a file that is not UTF-8 is left as it is', async () => {
  const root = serverWith({ 'a.ts': Buffer.from(work(`${HANGS} // caf\xe9`), 'latin1') });
  const before = contentsOf(root);
  expect((await eslintFix(root))[0].messages).toMatchObject([{ message: expect.stringContaining('not valid UTF-8') }]);
  expect(contentsOf(root)).toEqual(before);
});

test('with "unsafeFixes", eslint --fix applies an unsafe fix', async () => {
  const root = demoWith({ 'mcp-lint.json': { unsafeFixes: true } });
  await eslintFix(root);
  expect(await findings(root, '--rule', 'no-unbounded-result')).toEqual([]);
});

test.each([
  ['its own file', true],
  ['another file', false],
])('eslint --fix gives no timeout to a shared client whose suppressed call is in %s', async (_, isNear) => {
  const client = `export const api = axios.create({ baseURL: 'https://a.example' });`;
  const kept = `// eslint-disable-next-line mcp-lint/require-timeout -- takes minutes\n  await api.get('/report');`;
  const modules = {
    'a.ts': `import axios from 'axios';\n${client}\n${work(isNear ? kept : '', `await api.get('/health');`)}`,
    'b.ts': `import { api } from './a.js';\n${work(isNear ? '' : kept)}`,
  };
  const root = serverWith(modules, { 'mcp-lint.json': { unsafeFixes: true } });
  await eslintFix(root);
  const fixed = contentsOf(root);
  expect(fixed['a.ts']).toContain(client);
  expect(fixed[isNear ? 'a.ts' : 'b.ts']).toContain(kept);
});

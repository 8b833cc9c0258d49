import { join } from 'node:path';
import parser from '@typescript-eslint/parser';
import { ESLint } from 'eslint';
import { expect, onTestFinished, test, vi } from 'vitest';
import { noBlockingCall } from '../../rules/no-blocking-call.js';
import plugin from '../../src/eslint/plugin.js';
import { serverWith } from '../support/command.js';
import type { Files } from '../support/files.js';

const FUNCTIONS = ['a', 'b', 'c'].map((name) => `export function ${name}() { return process.title; }\n`).join('');

/** Lints a.ts with a rule whose safe fix turns each function async, and awaits nothing. */
async function lintWith(files: Files, { fix = false, retypes = true } = {}) {
  const spy = vi.spyOn(noBlockingCall, 'check').mockImplementation(({ model: { project } }: any) => {
    const file = `${project.root}/a.ts`;
    const functions = project
      .source(file)
      .statements.filter((node: any) => node.getText().startsWith('export function'));
    return functions.map((node: any) => {
      const at = node.getStart() + 'export '.length;
      const edits = [{ file, start: at, end: at, text: 'async ' }];
      const fixes = [{ safety: 'safe', title: 'Turn it async', edits, retypes }];
      return { node, messageId: 'file', data: { call: 'f', reach: 'a tool' }, fix: () => ({ fixes }) };
    });
  });
  onTestFinished(() => spy.mockRestore());
  const cwd = serverWith({}, files);
  const overrideConfig: any = [{ files: ['**/*.ts'], languageOptions: { parser } }, plugin.configs.recommended];
  const [result] = await new ESLint({ cwd, overrideConfigFile: true, overrideConfig, fix }).lintFiles(
    join(cwd, 'a.ts'),
  );
  return result!;
}

test.each([
  ['a.ts:4', { 'a.ts': `${FUNCTIONS}b().length;\n` }],
  ['b.ts:2', { 'a.ts': FUNCTIONS, 'b.ts': `import { b } from './a.js';\nb().length;\n` }],
])('a safe fix that would break %s becomes a suggestion, and the others are applied', async (place, files) => {
  const { output, messages } = await lintWith(files, { fix: true });
  expect(output!.match(/(?<=async function )\w/g)).toEqual(['a', 'c']);
  expect(messages).toMatchObject([
    { line: 2, suggestions: [{ desc: expect.stringContaining(`would not compile: ${place} Property 'length'`) }] },
  ]);
  expect(messages[0]!.fix).toBeUndefined();
});

test('an error that was there before withholds no fix', async () => {
  const { messages } = await lintWith({ 'a.ts': `${FUNCTIONS}const n: number = 'text';\n` }, { fix: true });
  expect(messages).toEqual([]);
});

test('a fix that does not say that it changes types is not compiled', async () => {
  const { fixableErrorCount } = await lintWith({ 'a.ts': `${FUNCTIONS}b().length;\n` }, { retypes: false });
  expect(fixableErrorCount).toBe(3);
});

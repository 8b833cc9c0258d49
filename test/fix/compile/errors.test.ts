import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Files } from '../../support/files.js';
import { REPOSITORY, contentsOf, mcpLint, serverWith } from '../../support/command.js';
import { fakeRule, onlyRules, ruleFixing } from '../../support/fake-rules.js';

const flat = (text: string) => text.replace(/\s+/g, ' ');

/** Turns each exported function async, and awaits nothing. The fix of a function named `risky` is unsafe. */
const TURN_ASYNC = onlyRules(
  fakeRule(
    'no-sync',
    /^export function/,
    `edits: [replace('async fun', start + 7)], safety: code.includes('risky') ? 'unsafe' : 'safe'`,
  ),
);
const functions = (...names: string[]) =>
  names.map((name) => `export function ${name}() { return 'text'; }\n`).join('');

async function turnAsync(files: Files) {
  const root = serverWith({}, files);
  const { stdout } = await mcpLint(root, ['--fix', '--unsafe-fixes'], { before: TURN_ASYNC });
  return {
    turned:
      Object.values(contentsOf(root))
        .join('')
        .match(/(?<=async function )\w+/g) ?? [],
    stdout: flat(stdout),
  };
}

/** Whether a fix that writes this code is made. */
async function writes(code: string, files: Files = {}, { name = 'a.ts', isInstalled = false, after = '' } = {}) {
  const root = serverWith({}, { ...files, [name]: `OLD;\ndeclare const OLD: unknown;\n${after}\nexport {};\n` });
  if (isInstalled) symlinkSync(join(REPOSITORY, 'node_modules'), join(root, 'node_modules'), 'junction');
  const { status, stdout } = await mcpLint(root, ['--fix'], {
    before: ruleFixing(`[replace(${JSON.stringify(code)})]`),
  });
  expect(stdout).toContain(status === 0 ? 'Fixed 1 finding' : 'would not compile');
  return status === 0;
}

test('the fixes that break a caller are refused, at either level and through a re-export, and the others are made', async () => {
  const { turned, stdout } = await turnAsync({
    'a.ts': functions('a', 'b', 'c', 'risky', 'riskyToo'),
    'index.ts': `export * from './a.js';`,
    'user.ts': `import { b, risky } from './index.js';\nb().length;\nrisky().trim();\n`,
  });
  expect(turned).toEqual(['a', 'c', 'riskyToo']);
  expect(stdout).toMatch(/its fix would not compile: user\.ts:2 Property 'length' does not exist[^:]* a\.ts:2/);
  expect(stdout).toMatch(/its fix would not compile: user\.ts:3 Property 'trim' does not exist[^:]* a\.ts:4/);
});

test('errors in tests refuse a safe fix, and are named for an unsafe one', async () => {
  const { turned, stdout } = await turnAsync({
    'a.ts': functions('a', 'b', 'risky'),
    'b.test.ts': `import { b } from './a.js';\nb().length;\n`,
    'risky.test.ts': `import { risky } from './a.js';\nrisky().length;\n`,
  });
  expect(turned).toEqual(['a', 'risky']);
  expect(stdout).toContain('would not compile: b.test.ts:2');
  expect(stdout).toMatch(/Tests that no longer compile: Property 'length'[^:]* risky\.test\.ts:2/);
});

test.each([
  ['plain JavaScript is not checked', '', {}, ['a']],
  ['@ts-check is obeyed', '// @ts-check', {}, []],
  ['checkJs is obeyed', '', { 'jsconfig.json': { compilerOptions: { checkJs: true } } }, []],
])('%s', async (_, comment, files, turned) => {
  const text = `${comment}\n/** @returns {string} */\n${functions('a')}`;
  expect((await turnAsync({ 'a.js': text, ...files })).turned).toEqual(turned);
});

test('a package of a workspace is checked against the source of another, with nothing installed or built', async () => {
  const { turned } = await turnAsync({
    'package.json': { workspaces: ['packages/*'] },
    'packages/lib/package.json': { name: 'lib', main: 'dist/index.js' },
    'packages/lib/src/index.ts': functions('a', 'b'),
    'packages/app/package.json': { name: 'app', dependencies: { lib: '*' } },
    'packages/app/tsconfig.json': { compilerOptions: { composite: true, rootDir: 'src', outDir: 'dist' } },
    'packages/app/src/index.ts': `import { b } from 'lib';\nb().length;\n`,
  });
  expect(turned).toEqual(['a']);
});

test('each file takes the options of its own tsconfig', async () => {
  const files = {
    'tsconfig.json': { files: [], references: [{ path: 'tsconfig.app.json' }] },
    'tsconfig.app.json': { compilerOptions: { noUnusedLocals: true }, include: ['app'] },
    'lax/tsconfig.json': {},
  };
  expect(
    await Promise.all(
      ['app/a.ts', 'lax/a.ts'].map((name) => writes('const unused = OLD2\ndeclare const OLD2: 1', files, { name })),
    ),
  ).toEqual([false, true]);
});

test('an old error that moves does not count, and a second of its kind does', async () => {
  const after = `const old: number = 'text';`;
  expect(
    await Promise.all(['\n\n0', `const fresh: number = 'text'`].map((code) => writes(code, {}, { after }))),
  ).toEqual([true, false]);
});

describe('with no package installed', () => {
  const files = { 'tsconfig.json': { compilerOptions: { strict: true, module: 'nodenext' } } };

  test("packages, Node's globals and the any that follows are no errors", async () => {
    const code = `import { exec } from 'node:child_process'; import got from 'got';
      exec('ls', (error, { length }) => console.log(error, length, got, import.meta.url));
      const init: RequestInit = { signal: AbortSignal.timeout(1) }; let failure: NodeJS.ErrnoException;
      setTimeout(() => fetch(new URL(process.argv[0]), init), Buffer.byteLength('')).unref()`;
    expect(await writes(code, files)).toBe(true);
  });

  test('nor are the members of a type that is built on a missing one', async () => {
    const code = `import type { ExecOptions } from 'node:child_process';
      interface Options extends Omit<ExecOptions, 'env'> { name: string }
      function run(options: Options) { const { cwd } = { limit: 1, ...options }; return cwd; }`;
    expect(await writes(code, files)).toBe(true);
  });

  test.each([`missing()`, `function f(text: string, url: URL) { text.missing; }`, `import { a } from './missing.js'`])(
    '%s still is one',
    async (code) => {
      expect(await writes(code, files)).toBe(false);
    },
  );
});

test("installed types are used, Node's too where the tsconfig does not list them", async () => {
  const files = { 'tsconfig.json': { compilerOptions: { strict: true, module: 'nodenext' } } };
  const codes = ['process.cwd().length', 'process.cwd().missing'];
  expect(await Promise.all(codes.map((code) => writes(code, files, { isInstalled: true })))).toEqual([true, false]);
});

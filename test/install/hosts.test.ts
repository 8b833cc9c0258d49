import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { DEMO_FINDINGS, REPOSITORY, placesIn } from '../cli/command.js';
import { write } from '../project/files.js';
import { Host } from './host.js';

const { tarball, git, commit } = inject('sources');
const MANUAL = readFileSync(join(REPOSITORY, 'docs/installation.md'), 'utf8');
const FIXED = 'fetch(url, { signal: AbortSignal.timeout(10000) })';

/** The file as the manual gives it: the first block of code after its name. */
function fromManual(name: string) {
  const [, after = ''] = MANUAL.split(`\`${name}\`:`);
  return { [name]: /```\w+\n([^]*?)```/.exec(after)![1]! };
}

/** Besides the main job, what the command borrows from the host's ESLint or reads from its own package. */
function expectCommandToWork(host: Host) {
  const { status, stdout, stderr } = host.run('mcp-lint', '--format', 'json');
  expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
  expect(placesIn(host.root, JSON.parse(stdout)).sort()).toEqual(DEMO_FINDINGS);

  write(host.root, {
    'src/lib/git.ts': `/* eslint-disable mcp-lint/no-blocking-call */\n${host.read('src/lib/git.ts')}`,
    'mcp-lint.json': { rules: { 'no-unbounded-result': 'off' } },
  });
  const fixing = host.run('mcp-lint', '--fix', '--format', 'stylish');
  expect(fixing.stdout, fixing.stderr).toContain('1 problem (1 error, 0 warnings)');
  expect(host.read('src/lib/web.ts')).toContain(FIXED);
  expect(host.run('mcp-lint', '--explain', 'no-unanalysed-code').stdout).toContain('What it reports');
  write(host.root, { 'mcp-lint.json': {} });
  host.restoreServer();
}

function expectEslintToWork(host: Host, ...flags: string[]) {
  const { status, stdout, stderr } = host.run('eslint', '--format', 'json', '--cache', ...flags, 'src');
  expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
  expect(placesIn(host.root, JSON.parse(stdout)).sort()).toEqual(DEMO_FINDINGS);

  // The cache must drop the findings of files that have not changed.
  write(host.root, { 'src/server.ts': '' });
  expect(host.run('eslint', '--cache', ...flags, 'src')).toMatchObject({ status: 0, stdout: '' });
  host.restoreServer();

  host.run('eslint', '--fix', ...flags, 'src');
  expect(host.read('src/lib/web.ts')).toContain(FIXED);
  host.restoreServer();
}

function expectPresetsToBeTyped(host: Host) {
  const uses = `
    export default defineConfig(mcpLint.configs.recommended, mcpLint.configs.strict, mcpLint.configs.standalone, {
      plugins: { 'mcp-lint': mcpLint },
      extends: [mcpLint.configs.recommended],
    });
    // @ts-expect-error: there is no such preset.
    mcpLint.configs.lax;`;
  const imports = `import { defineConfig } from 'eslint/config';\nimport mcpLint from 'eslint-plugin-mcp-lint';`;
  const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', types: [], skipLibCheck: true };
  write(host.root, {
    'types/esm.mts': imports + uses,
    'types/commonjs.cts': `import { defineConfig } from 'eslint/config';
      import mcpLint = require('eslint-plugin-mcp-lint');${uses}`,
    'types/tsconfig.json': { compilerOptions },
  });
  expect(host.run('tsc', '--project', 'types')).toMatchObject({ status: 0, stdout: '' });
}

test('npm, git URL: an empty project, with an ESM configuration', () => {
  const host = new Host(fromManual('eslint.config.mjs'));
  host.install('npm', git);
  expect(host.versionOf('eslint')).toMatch(/^10\./);
  expectCommandToWork(host);
  expectEslintToWork(host);
});

test('npm, tarball: ESLint 8.57 with .eslintrc.cjs, beside TypeScript 5', () => {
  const host = new Host(fromManual('.eslintrc.cjs'));
  host.install('npm', tarball, 'eslint@8.57.0', 'typescript@5.4', '@typescript-eslint/parser@7');
  expect(host.versionOf('typescript')).toMatch(/^5\.4\./);
  expectCommandToWork(host);
  expectEslintToWork(host, '--ext', '.ts');
  write(host.root, { 'old.mts': `export { default } from 'eslint-plugin-mcp-lint';` });
  const typed = host.run('tsc', '--noEmit', '--skipLibCheck', '--module', 'nodenext', 'old.mts');
  expect(typed).toMatchObject({ status: 0, stdout: '' });

  // With this file present, ESLint 8 turns to flat configuration.
  write(host.root, fromManual('eslint.config.mjs'));
  expectEslintToWork(host);
});

test('pnpm, git URL: ESLint 9 with a CommonJS configuration, beside TypeScript 5', () => {
  const allowed = fromManual('pnpm-workspace.yaml')['pnpm-workspace.yaml']!.replace(
    /git\+.*COMMIT/,
    `${git}#${commit}`,
  );
  const host = new Host({ ...fromManual('eslint.config.cjs'), 'pnpm-workspace.yaml': allowed });
  host.install('pnpm', git, 'eslint@9', 'typescript@5.9', 'typescript-eslint@8');
  expectCommandToWork(host);
  expectEslintToWork(host);
  expectPresetsToBeTyped(host);
});

test('npm, tarball: ESLint 10, beside TypeScript 7', () => {
  const host = new Host(fromManual('eslint.config.mjs'));
  host.install('npm', tarball, 'eslint@10', 'typescript@7');
  expect(host.run('tsc', '--version').stdout).toMatch(/^Version 7\./);
  expectCommandToWork(host);
  expectEslintToWork(host);
  expectPresetsToBeTyped(host);
});

test('pnpm, tarball: oxlint with no ESLint of its own, beside TypeScript 7', () => {
  const host = new Host(fromManual('oxlint.config.mjs'));
  host.install('pnpm', tarball, 'oxlint@1', 'typescript@7');
  expectCommandToWork(host);

  const config = ['--config', 'oxlint.config.mjs'];
  const { status, stdout, stderr } = host.run('oxlint', ...config, '--format', 'json', 'src');
  expect(status, stdout + stderr).toBe(1);
  const places = JSON.parse(stdout).diagnostics.map(
    ({ filename, labels, code }: any) =>
      `${filename}:${labels[0].span.line} ${code.replace(/^mcp-lint\((.*)\)$/, '$1')}`,
  );
  expect(places.sort()).toEqual(DEMO_FINDINGS);

  // oxlint counts in bytes, and we in UTF-16 units.
  const wide = `\uFEFF// 名前 😀\r\n${host.read('src/lib/web.ts').replaceAll('\n', '\r\n')}`;
  write(host.root, { 'src/lib/web.ts': wide });
  host.run('oxlint', ...config, '--fix', 'src');
  expect(host.read('src/lib/web.ts')).toBe(wide.replace('fetch(url)', FIXED));
});

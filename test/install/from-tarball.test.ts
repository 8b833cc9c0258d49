import { expect, inject, test } from 'vitest';
import { DEMO_FINDINGS } from '../support/command.js';
import { write } from '../support/files.js';
import {
  FIXED,
  expectCommandToWork,
  expectEslintToWork,
  expectPresetsToBeTyped,
  expectPythonToBeLinted,
  fromManual,
} from './checks.js';
import { Host } from './host.js';

const { tarball } = inject('sources');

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

test('npm, tarball: ESLint 10, beside TypeScript 7', () => {
  const host = new Host(fromManual('eslint.config.mjs'));
  host.install('npm', tarball, 'eslint@10', 'typescript@7');
  expect(host.run('tsc', '--version').stdout).toMatch(/^Version 7\./);
  expectCommandToWork(host);
  expectEslintToWork(host);
  expectPresetsToBeTyped(host);
});

test('npm, tarball: a global install, for a Python project', () => {
  expectPythonToBeLinted(new Host({}).installGlobally(tarball));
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
  expect(host.read('src/lib/web.ts')).toContain(wide.replace('fetch(url)', FIXED).trim());
});

import { expect, inject, test } from 'vitest';
import { expectCommandToWork, expectEslintToWork, expectPresetsToBeTyped, fromManual } from './checks.js';
import { Host } from './host.js';

const { git, commit } = inject('sources');

test('npm, git URL: an empty project, with an ESM configuration', () => {
  const host = new Host(fromManual('eslint.config.mjs'));
  host.install('npm', git);
  expect(host.versionOf('eslint')).toMatch(/^10\./);
  expectCommandToWork(host);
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

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { contentsOf, DEMO_FINDINGS, REPOSITORY, placesIn } from '../support/command.js';
import { folderWith, write } from '../support/files.js';
import type { Host } from './host.js';

const MANUAL = readFileSync(join(REPOSITORY, 'docs/installation.md'), 'utf8');
export const FIXED = 'fetch(url, { signal: deadline(url, READ_TIMEOUT_MS) })';

/** The file as the manual gives it: the first block of code after its name. */
export function fromManual(name: string) {
  const [, after = ''] = MANUAL.split(`\`${name}\`:`);
  return { [name]: /```\w+\n([^]*?)```/.exec(after)![1]! };
}

/** Besides the main job, what the command borrows from the host's ESLint or reads from its own package. */
export function expectCommandToWork(host: Host) {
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
  expectPythonToBeLinted((folder) => host.run('mcp-lint', folder));
}

/** A folder with no `package.json`, and a comment that needs the host's ESLint. */
export function expectPythonToBeLinted(
  run: (folder: string) => { status: number | null; stdout: string; stderr: string },
) {
  const demo = contentsOf(join(REPOSITORY, 'fixtures/python-demo'), 'utf8');
  const tides = demo['tides.py']!.replace('timeout=10)', '$&  # mcp-lint: disable-line no-blocking-call');
  const { status, stdout, stderr } = run(folderWith({ ...demo, 'tides.py': tides }));
  expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
  expect(stdout).toMatch(/no-blocking-call +\S*server\.py:11:9[^]*5 problems/);
}

export function expectEslintToWork(host: Host, ...flags: string[]) {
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

export function expectPresetsToBeTyped(host: Host) {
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

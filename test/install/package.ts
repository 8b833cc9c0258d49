import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { TestProject } from 'vitest/node';

declare module 'vitest' {
  interface ProvidedContext {
    sources: { tarball: string; git: string; commit: string };
  }
}

const REPOSITORY = join(import.meta.dirname, '../..');

/** Makes a git repository and a tarball of the working tree, without the build output that it may hold. */
export default function setUp(project: TestProject) {
  const folder = mkdtempSync(join(tmpdir(), 'mcp-lint-package-'));
  const copy = join(folder, 'repository');
  const run = (cwd: string, command: string, ...args: string[]) =>
    execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

  const names = run(REPOSITORY, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const name of names.filter((it) => it && existsSync(join(REPOSITORY, it)))) {
    cpSync(join(REPOSITORY, name), join(copy, name));
  }
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  run(copy, 'git', 'init');
  run(copy, 'git', 'add', '.');
  run(copy, 'git', ...author, 'commit', '--message', 'The working tree');

  symlinkSync(join(REPOSITORY, 'node_modules'), join(copy, 'node_modules'), 'junction');
  run(copy, 'npm', 'pack', '--pack-destination', folder);
  const tarball = readdirSync(folder).find((name) => name.endsWith('.tgz'))!;
  const commit = run(copy, 'git', 'rev-parse', 'HEAD').trim();
  project.provide('sources', { tarball: join(folder, tarball), git: `git+${pathToFileURL(copy)}`, commit });
  return () => rmSync(folder, { recursive: true, force: true });
}

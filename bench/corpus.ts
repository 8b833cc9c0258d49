import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A published server: the version to fetch, and the folder in it to lint. */
export interface Server {
  npm: string;
  lint: string;
}

const CACHE = join(tmpdir(), 'mcp-lint-corpus');

export const CORPUS = join(import.meta.dirname, 'corpus');
export const COMMAND = join(import.meta.dirname, '../dist/src/bundle/main.js');

export const servers = JSON.parse(readFileSync(join(CORPUS, 'servers.json'), 'utf8')) as Record<string, Server>;

/** A server's folder, fetched on first use. Nothing in it is installed or run. */
export function unpack(name: string): string {
  const root = join(CACHE, name);
  if (existsSync(root)) return root;
  mkdirSync(CACHE, { recursive: true });
  const cwd = mkdtempSync(join(CACHE, '.unpack-'));
  try {
    const pack = ['pack', servers[name]!.npm, '--silent', '--ignore-scripts'];
    execFileSync('tar', ['xzf', execFileSync('npm', pack, { cwd, encoding: 'utf8' }).trim()], { cwd });
    renameSync(join(cwd, 'package'), root);
  } finally {
    rmSync(cwd, { recursive: true });
  }
  return root;
}

import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { normalizePath, Workspace } from '../../src/project/workspace.js';

/** Contents by path. A plain object is written as JSON. */
export type Files = Record<string, string | Buffer | object>;

export function write(root: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(root, name), isRaw ? content : JSON.stringify(content));
  }
}

/** A temporary folder with these files, removed when the test ends. */
export function folderWith(files: Files) {
  const root = normalizePath(realpathSync(mkdtempSync(join(tmpdir(), 'mcp-lint-'))));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  write(root, files);
  return root;
}

export function empty(...names: string[]): Files {
  return Object.fromEntries(names.map((name) => [name, '']));
}

export function projectWith(files: Files, include: string[] = []) {
  const root = folderWith({ 'package.json': { name: 'server' }, ...files });
  return new Workspace(root, { include: include.map((path) => join(root, path)) }).snapshot();
}

export function relative({ root }: { root: string }, files: readonly string[]) {
  return files.map((file) => file.slice(root.length + 1));
}

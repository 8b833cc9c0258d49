import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../support/command.js';

const INSTALLER = /\b(?:npx|pnpx|bunx|(?:npm|pnpm|yarn|bun) (?:i|install|add|dlx|exec|x))/.source;
const BY_NAME = new RegExp(`${INSTALLER}(?: [\\w@.^-]+)* (?:eslint-plugin-)?mcp-lint(?![\\w/-])`);

test('no page fetches the package by its name, which may be taken in a registry', () => {
  for (const line of ['npx mcp-lint --fix', 'npm i -D eslint eslint-plugin-mcp-lint@1']) expect(line).toMatch(BY_NAME);
  const docs = readdirSync(join(REPOSITORY, 'docs'), { recursive: true, encoding: 'utf8' }).map((it) => `docs/${it}`);
  for (const page of [...readdirSync(REPOSITORY), ...docs].filter((name) => name.endsWith('.md'))) {
    expect(readFileSync(join(REPOSITORY, page), 'utf8'), page).not.toMatch(BY_NAME);
  }
});

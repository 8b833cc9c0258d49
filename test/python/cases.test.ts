import { readFileSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { messagesIn } from '../support/python.js';

const CASES = join(import.meta.dirname, '../../fixtures/python-cases');

// A case is a small server, faulty in bad/ and mended in good/.
test.each(readdirSync(CASES))('%s', async (name) => {
  const { rule, expect: expected } = JSON.parse(readFileSync(join(CASES, name, 'case.json'), 'utf8'));
  const found = async (folder: string) => {
    const root = join(CASES, name, folder);
    const messages = await messagesIn(root, rule);
    return messages.map(({ filePath, line }) => ({ file: relative(root, filePath).replaceAll('\\', '/'), line }));
  };

  expect(await found('good')).toEqual([]);
  expect(await found('bad')).toEqual(expected);
});

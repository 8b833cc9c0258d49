import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { findings, REPOSITORY } from '../support/command.js';
import { marksIn, only, within } from './marks.js';

const ROOT = join(REPOSITORY, 'fixtures/libraries');
const RULES = only([
  'no-blocking-call',
  'no-sync-metadata',
  'no-busy-loop',
  'require-timeout',
  'no-unvalidated-url',
  'no-unbounded-result',
  'no-command-injection',
]);

describe('by default', () => {
  let found: string[];
  beforeAll(async () => {
    found = await findings(ROOT, ...RULES);
  });

  const names = readdirSync(ROOT).filter((name) => name !== 'package.json' && name !== 'strict');
  test.each(names)('%s has the marked findings and no others', (name) => {
    expect(within(found, name).sort()).toEqual(marksIn(ROOT, name).sort());
  });

  test('queries and vendor clients need no deadline', () => {
    expect(within(found, 'strict')).toEqual([]);
  });
});

test('under the strict preset, queries and vendor clients have the marked findings and no others', async () => {
  expect((await findings(ROOT, '--preset', 'strict', ...RULES, 'strict')).sort()).toEqual(
    marksIn(ROOT, 'strict').sort(),
  );
});

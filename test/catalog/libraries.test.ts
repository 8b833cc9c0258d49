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

  // These are about rows, and `services` has their libraries' deadlines.
  const QUERIES = /^(?:databases|mongo|query-builders|supabase)\.ts:\d+ require-timeout$/;
  const names = readdirSync(ROOT).filter((name) => name !== 'package.json');
  test.each(names)('%s has the marked findings and no others', (name) => {
    const places = within(found, name).filter((place) => !QUERIES.test(place));
    expect(places.sort()).toEqual(marksIn(ROOT, name).sort());
  });
});

test('the strict preset has the marked findings in queries and vendor clients', async () => {
  const found = await findings(ROOT, '--preset', 'strict', ...RULES, 'services');
  expect(found.sort()).toEqual(marksIn(ROOT, 'services', 'strict').sort());
});

import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findingsIn } from '../support/findings.js';

const CASES = join(import.meta.dirname, '../../fixtures/cases');

const placesOf = (list: { file: string; line: number }[]) => new Set(list.map(({ file, line }) => `${file}:${line}`));

// A case is a small server, faulty in bad/ and mended in good/. One with no bad/ only looks faulty.
test.each(readdirSync(CASES))('%s', (name) => {
  const {
    rule,
    preset = 'recommended',
    expect: expected,
  } = JSON.parse(readFileSync(join(CASES, name, 'case.json'), 'utf8'));
  const rules = rule === 'no-blocking-call' ? [rule, 'no-sync-metadata'] : [rule];
  const found = (folder: string) => findingsIn(join(CASES, name, folder), { preset, rule: rules });

  expect(found('good')).toEqual([]);
  if (existsSync(join(CASES, name, 'bad'))) expect(placesOf(found('bad'))).toEqual(placesOf(expected));
});

import { expect, test } from 'vitest';
import { FIXES, filesOf, fixedBy } from './samples.js';

const samples = Object.entries(FIXES);

test.for(samples.filter(([, { gives }]) => gives))('%s', async ([, sample]) => {
  const { texts, again, report } = await fixedBy(sample, '--unsafe-fixes');
  const all = `\n${Object.values(texts).join('\n')}\n`;
  for (const lines of sample.gives!) expect(all).toContain(`\n${lines}\n`);
  expect(report).toContain('No problems left');
  expect(again).toEqual(texts);
  const plain = await fixedBy(sample);
  expect(plain.texts).toMatchObject(sample.safety === 'safe' ? texts : filesOf(sample));
});

test.for(samples.filter(([, { refusal }]) => refusal))('no fix for %s', async ([, sample]) => {
  const { texts, report } = await fixedBy(sample, '--unsafe-fixes');
  expect(texts).toMatchObject(filesOf(sample));
  expect(report).toMatch(sample.refusal!);
});

import { describe, expect, it } from 'vitest';
import { outcomesOf } from './plans.js';

/** What stands above the handler, its body, and `safe` or a pattern for the verdict and its reason. */
type Row = [top: string, body: string, expected: 'safe' | RegExp];

export const IMPORTS = `import fs from 'node:fs';
import readline from 'node:readline';
import { EventEmitter, once } from 'node:events';
import { execSync, spawn } from 'node:child_process';
import { execa } from 'execa';
import knex from 'knex';
import pLimit from 'p-limit';
import pTimeout from 'p-timeout';
import yaml from 'js-yaml';
import odd from 'odd';
`;
export const READ = `fs.readFileSync('in', 'utf8')`;
export const WRITE = `fs.writeFileSync('out', 'x')`;

export function judge(title: string, rows: Record<string, Row>) {
  describe(title, () => {
    const cases = Object.entries(rows).map(([name, [top, body]]) => [name, { top: IMPORTS + top, body }]);
    const { outcomes } = outcomesOf('no-blocking-call', Object.fromEntries(cases));
    it.each(Object.entries(rows))('%s', (name, [, , expected]) => {
      const { verdict, caveat = '' } = outcomes[name]!;
      expect(`${verdict} ${caveat}`.trim()).toMatch(expected === 'safe' ? /^safe$/ : expected);
    });
  });
}

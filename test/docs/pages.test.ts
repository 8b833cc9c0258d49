import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { rules } from '../../rules/index.js';
import { ENVIRONMENT, REPOSITORY } from '../support/command.js';
import { folderWith } from '../support/files.js';
import { findingsIn } from '../support/findings.js';
import { SERVER } from '../support/marked.js';

const read = (page: string) => readFileSync(join(REPOSITORY, page), 'utf8');
const blocksIn = (text: string, language: string) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map(([, code]) => code!);
const headingsOf = (text: string) => text.replace(/^```[^]*?^```/gm, '').match(/(?<=^#+ ).+/gm) ?? [];

describe.each(rules)('the page of $name', ({ name, hasStrictOption }) => {
  const page = read(`docs/rules/${name}.md`);
  const section = (title: string) => page.split(/^## /m).find((text) => text.startsWith(`${title}\n`)) ?? '';
  const rulesBrokenBy = (code: string) => {
    const server = /\bserver\./.test(code) ? SERVER : '';
    const root = folderWith({ 'package.json': { type: 'module', bin: 'index.ts' }, 'index.ts': server + code });
    const chosen = rules.filter((rule) => rule.preset === 'recommended' || rule.name === name).map((rule) => rule.name);
    return [...new Set(findingsIn(root, { preset: 'recommended', rule: chosen }).map(({ rule }) => rule))];
  };

  test('has the usual sections', () => {
    expect(headingsOf(page).slice(1).join(', ')).toBe(
      'What it reports, Why it hurts, Incorrect, Correct, Fix safety, Options, What it cannot see',
    );
    expect(section('Options').includes('`strict`')).toBe(hasStrictOption === true);
  });

  test('has incorrect examples that break this rule alone, and correct ones that break none', () => {
    const [incorrect, correct] = [blocksIn(section('Incorrect'), 'ts'), blocksIn(section('Correct'), 'ts')];
    expect(Math.min(incorrect.length, correct.length)).toBeGreaterThan(0);
    expect(incorrect.map(rulesBrokenBy)).toEqual(incorrect.map(() => [name]));
    expect(correct.map(rulesBrokenBy)).toEqual(correct.map(() => []));
  });
});

describe('the README', () => {
  const demo = (...args: string[]) =>
    spawnSync(process.execPath, ['scripts/demo.js', ...args], { cwd: REPOSITORY, env: ENVIRONMENT, encoding: 'utf8' });

  test("shows the start of the demo's report", () => {
    const [shown] = blocksIn(read('README.md'), 'text');
    const { status, stdout } = demo();
    expect([status, stdout.slice(0, shown!.length)]).toEqual([0, shown]);
  });

  test("shows lines of the demo's patch", () => {
    const [shown] = blocksIn(read('README.md'), 'diff');
    expect(demo('--diff').stdout.split('\n')).toEqual(expect.arrayContaining(shown!.split('\n')));
  });
});

test('every link between pages leads to a file, and to a heading in it', () => {
  const docs = readdirSync(join(REPOSITORY, 'docs'), { recursive: true, encoding: 'utf8' });
  const pages = ['README.md', ...docs.filter((name) => name.endsWith('.md')).map((name) => join('docs', name))];
  const anchorOf = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const broken = pages.flatMap((page) =>
    [
      ...read(page)
        .replace(/`[^`\n]+`/g, '')
        .matchAll(/\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)/g),
    ].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      const exists = existsSync(join(REPOSITORY, target));
      return exists && (!anchor || headingsOf(read(target)).map(anchorOf).includes(anchor)) ? [] : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

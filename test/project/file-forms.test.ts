import { beforeAll, describe, expect, test } from 'vitest';
import { contentsOf, findings, mcpLint } from '../support/command.js';
import { folderWith } from '../support/files.js';
import { Scratch } from '../support/scratch.js';

/** Plain JavaScript, with a fault for each kind of fix. Its first and last lines leave room for a form's additions. */
const TOOLS = `// The tools.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';

const server = new McpServer({ name: 'server', version: '1' });

function latest() {
  if (process.env.QUIET) {
    return 'none';
  }
  return execSync('git log -1', { encoding: 'utf8', timeout: 5000 }).slice(0, 100);
}

server.registerTool('report', { inputSchema: { url: z.string() } }, async ({ url }) => {
  const label = 'Commit', commit = latest();
  await fetch(url, {
    method: 'POST',
    body: label + commit,
  });
  const end = Date.now() + 500;
  while (Date.now() < end) {}
  return { content: [{ type: 'text', text: fs.readFileSync('build.log', 'utf8') }] };
});
// The end.
`;

interface Form {
  /** Gives the form to clean text, whether that is faulty or fixed. */
  of?: (text: string) => string;
  file?: string;
}

const crlf = (text: string) => text.replaceAll('\n', '\r\n');
const tabs = (text: string) => text.replace(/^(?: {2})+/gm, (blanks) => '\t'.repeat(blanks.length / 2));
const shebang = (text: string) => text.replace('// The tools.', '#!/usr/bin/env node');
const foreign = (text: string) => text.replace('Commit', 'Änderung 名前 😀').replace(/\blatest\b/g, 'größte名');
const ending = (code: string) => (text: string) => text.replace('// The end.', code);
const JSX = ending(`export const view = <a href="//x">it's {1} // text</a>;`);
const DECORATED = ending(`@sealed export class A { @field() accessor b = 1; @method c() {} }`);

const FORMS: Record<string, Form> = {
  CRLF: { of: crlf },
  'a BOM': { of: (text) => `\uFEFF${text}` },
  tabs: { of: tabs },
  'a shebang': { of: shebang },
  'names and text beyond ASCII': { of: foreign, file: 'größe/名前 😀.ts' },
  'spaces and signs in the path': { file: "my tools (old)/[id] #1 & it's 100%.ts" },
  'all of those': { of: (text) => `\uFEFF${crlf(tabs(shebang(foreign(text))))}`, file: 'a b/ü.ts' },
  decorators: { of: DECORATED },
  'parameter decorators': { of: ending(`class A { constructor(@inject('b') private b: number) {} }`) },
  'JSX in TypeScript': { of: JSX, file: 'tools.tsx' },
  'decorators in JavaScript': { of: DECORATED, file: 'tools.js' },
  'JSX in .js': { of: JSX, file: 'tools.js' },
  'JSX in .jsx': { of: JSX, file: 'tools.jsx' },
  ...Object.fromEntries(['mts', 'cts', 'mjs', 'cjs'].map((it) => [`.${it}`, { file: `tools.${it}` }])),
};

describe('a file gets the findings and the fixes of a clean one, and keeps its form, with', () => {
  const forms = Object.entries({ clean: {}, script: { file: 'tools.js' }, ...FORMS } as Record<string, Form>).map(
    ([title, { of = (text: string) => text, file = 'tools.ts' }], index) => ({ title, of, folder: `p${index}`, file }),
  );
  const outcomes = new Map<string, { findings: string[]; left: string[]; fixed: string; created: string[] }>();

  beforeAll(async () => {
    const files = forms.flatMap(({ folder, file, of }) => [
      [`${folder}/package.json`, { type: 'module' }],
      [`${folder}/${file}`, of(TOOLS)],
    ]);
    const scratch = new Scratch(Object.fromEntries(files));
    const lint = (...flags: string[]) => scratch.lint(...flags, ...forms.map(({ folder }) => folder));
    const [found, left] = [await lint(), await lint('--fix', '--unsafe-fixes')];
    const texts = scratch.texts();
    for (const { title, folder, file } of forms) {
      const own = (it: { file: string }) => it.file.startsWith(`${folder}/`);
      const others = Object.keys(texts).filter(
        (it) => own({ file: it }) && !it.endsWith(file) && !it.endsWith('.json'),
      );
      outcomes.set(title, {
        findings: found.filter(own).map(({ line, rule }) => `${line} ${rule}`),
        left: left.filter(own).map(({ rule }) => rule),
        fixed: texts[`${folder}/${file}`]!,
        created: others.map((name) => texts[name]!),
      });
    }
    return () => scratch.remove();
  });

  test('nothing special', () => {
    const { findings, left } = outcomes.get('clean')!;
    expect(findings.map((it) => it.split(' ')[1]).sort()).toEqual([
      'no-blocking-call',
      'no-blocking-call',
      'no-busy-loop',
      'no-unbounded-result',
      'no-unvalidated-url',
      'require-timeout',
    ]);
    expect(left).toEqual([]);
  });

  test.for(forms.slice(2))('$title', ({ title, of, file }) => {
    const [clean, own] = [outcomes.get(/\.[cm]?jsx?$/.test(file) ? 'script' : 'clean')!, outcomes.get(title)!];
    // A module that a fix creates takes its extension from the file.
    const plain = (text: string) => text.replace(/(from '\.[^']*\.)[cm]js'/g, "$1js'");
    expect(own.findings).toEqual(outcomes.get('clean')!.findings);
    expect(own.left).toEqual(clean.left);
    expect(plain(own.fixed)).toBe(of(clean.fixed));
    if (own.fixed.includes('\r\n')) for (const text of own.created) expect(text).not.toMatch(/(?<!\r)\n/);
  });
});

test('bytes that are not UTF-8 give the same findings, and no fix touches them', async () => {
  const text = TOOLS.replace('Commit', 'Änderung');
  const encoded = {
    utf8: Buffer.from(text),
    latin1: Buffer.from(text, 'latin1'),
    utf16le: Buffer.from(`\uFEFF${text}`, 'utf16le'),
    utf16be: Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
    truncated: Buffer.concat([Buffer.from(`${text}// `), Buffer.from('😀').subarray(0, 3)]),
  };
  const names = Object.keys(encoded);
  const root = folderWith({
    'package.json': { type: 'module' },
    ...Object.fromEntries(Object.entries(encoded).map(([name, bytes]) => [`${name}.ts`, bytes])),
  });
  const places = await findings(root);
  const placesOf = (name: string) => places.flatMap((it) => (it.startsWith(`${name}.ts`) ? it.split(':')[1] : []));
  expect(placesOf('utf8')).toHaveLength(6);
  for (const name of names) expect(placesOf(name), name).toEqual(placesOf('utf8'));

  const before = contentsOf(root);
  expect((await mcpLint(root, ['--fix', '--unsafe-fixes'])).stdout).toContain('not valid UTF-8');
  const after = contentsOf(root);
  expect(names.filter((name) => after[`${name}.ts`] !== before[`${name}.ts`])).toEqual(['utf8']);
});

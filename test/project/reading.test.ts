import { expect, test } from 'vitest';
import { projectWith } from '../support/files.js';

function read(name: string, content: string | Buffer) {
  const project = projectWith({ [name]: content });
  const file = `${project.root}/${name}`;
  return { tree: project.source(file), form: project.read(file), notices: project.notices() };
}

const code = 'const café = 1;\r\n';

test.each([
  ['UTF-8', Buffer.from(code), { text: code, bom: false, utf8: true }],
  ['UTF-8 with a BOM', Buffer.from(`\uFEFF${code}`), { text: code, bom: true, utf8: true }],
  ['UTF-16LE', Buffer.from(`\uFEFF${code}`, 'utf16le'), { text: code, bom: true, utf8: false }],
  ['UTF-16BE', Buffer.from(`\uFEFF${code}`, 'utf16le').swap16(), { text: code, bom: true, utf8: false }],
  ['Latin-1', Buffer.from('// é', 'latin1'), { text: '// \uFFFD', bom: false, utf8: false }],
])('%s', (_name, bytes, expected) => {
  const { tree, form } = read('a.ts', bytes);
  expect(form).toEqual(expected);
  expect(tree?.text).toBe(expected.text);
});

test.each([
  ['JSX in JavaScript', 'a.js', 'export const a = <b>{1}</b>;'],
  ['a shebang and old octal forms', 'a.cjs', "#!/usr/bin/env node\nchmod('\\033[0m', 0755);"],
  ['a sum of 400 terms', 'a.ts', `a${' + a'.repeat(400)}`],
  ['400 else-ifs', 'a.ts', `if (a) b();${' else if (a) b();'.repeat(400)}`],
  ['a long line of data', 'a.js', `const image = '${'A'.repeat(200_000)}';`],
])('%s is parsed', (_name, file, text) => {
  const { tree, notices } = read(file, text);
  expect(notices).toEqual([]);
  expect(tree?.statements[0].parent).toBe(tree);
});

test.each([
  ['over the limit of 2 MiB', 'a.ts', 'a;\n'.repeat(1_000_000)],
  ['binary', 'a.ts', Buffer.alloc(1000)],
  ['minified', 'a.js', 'a();'.repeat(30_000)],
  ['a bundle', 'a.js', `var LATEST_PROTOCOL_VERSION = '1', _requestHandlers;\n${'a();\n'.repeat(30_000)}`],
  ['500 levels deep', 'a.ts', `a${' + a'.repeat(20_000)}`],
  ['500 levels deep', 'a.ts', `${'['.repeat(20_000)}${']'.repeat(20_000)}`],
])('a file is skipped with the reason "%s" (%#)', (reason, file, content) => {
  const { tree, notices } = read(file, content);
  expect(tree).toBeUndefined();
  expect(notices).toMatchObject([{ kind: 'skipped', message: expect.stringContaining(reason) }]);
});

test('a file that overflows the parser does not affect the next', () => {
  expect(read('a.ts', `(a, b);${'['.repeat(20_000)}`).tree).toBeUndefined();
  expect(read('b.ts', '(a, b) => 1;').notices).toEqual([]);
});

test('a syntax error has its position', () => {
  expect(read('a.ts', '\uFEFFlet a = ;').notices).toMatchObject([{ kind: 'syntax', position: 8 }]);
});

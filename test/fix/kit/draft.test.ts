import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { describe, expect, it } from 'vitest';
import { Draft } from '../../../src/fix/kit/draft.js';
import { walk } from '../../../src/fix/kit/names.js';
import { Workspace } from '../../../src/project/workspace.js';
import { folderWith, write, type Files } from '../../support/files.js';

type Change = (draft: Draft, call: ts.CallExpression) => void;

/** Changes each call of `old` or `x.old` in a file, and gives the text of the files that changed. */
function change(root: string, name: string, edit: Change, scope: 'file' | 'project' = 'file') {
  const project = new Workspace(root).snapshot();
  const draft = new Draft(project, scope);
  walk(project.source(join(root, name))!, (node) => {
    if (ts.isCallExpression(node) && /\bold$/.test(node.expression.getText())) edit(draft, node);
  });
  const texts: Record<string, string> = {};
  for (const { file, start, end, text } of draft.edits().reverse()) {
    const key = file.slice(root.length + 1);
    const before = texts[key] ?? project.text(file) ?? '';
    texts[key] = before.slice(0, start) + text + before.slice(end);
  }
  write(root, texts);
  return texts;
}

const changed = (code: string, edit: Change, name = 'a.ts') =>
  change(folderWith({ 'package.json': {}, [name]: code }), name, edit)[name];

describe('imports', () => {
  const toReadFile: Change = (draft, call) =>
    draft.replace(call.expression, draft.import(call, 'fs/promises', 'readFile'));

  it.each([
    [`import { old } from 'fs';\nold();\n`, `import { readFile } from 'fs/promises';\nreadFile();\n`],
    [
      `import fs, {old} from "node:fs"\r\nold(fs)\r\n`,
      `import fs from "node:fs"\r\nimport {readFile} from "node:fs/promises"\r\nreadFile(fs)\r\n`,
    ],
    [
      `import fs, { a } from 'fs';\nimport { b } from 'fs/promises';\nfs.old(a, b);\n`,
      `import { a } from 'fs';\nimport { b, readFile } from 'fs/promises';\nreadFile(a, b);\n`,
    ],
    [
      `import {\n  a, // first\n  old, // second\n} from 'fs'; // why\n\nold(a);\n`,
      `import {\n  a, // first\n} from 'fs'; // why\nimport { readFile } from 'fs/promises';\n\nreadFile(a);\n`,
    ],
    [`import { a, old } from 'fs/promises';\nold(a);\n`, `import { a, readFile } from 'fs/promises';\nreadFile(a);\n`],
    [
      `import { readFile as read } from 'node:fs/promises';\nold();\n(read) => old();\n`,
      `import { readFile as read, readFile } from 'node:fs/promises';\nread();\n(read) => readFile();\n`,
    ],
    [
      `import type { readFile } from 'node:fs/promises';\nold();\n`,
      `import type { readFile } from 'node:fs/promises';\nimport { readFile as readFile2 } from 'node:fs/promises';\nreadFile2();\n`,
    ],
    [
      `import * as fs from 'fs';\nlet s: fs.Stats = fs.old();\n`,
      `import * as fs from 'fs';\nimport { readFile } from 'fs/promises';\nlet s: fs.Stats = readFile();\n`,
    ],
    [
      `#!/usr/bin/env node\n// Copyright\n/** Doc. */\nold();\n`,
      `#!/usr/bin/env node\n// Copyright\nimport { readFile } from 'node:fs/promises';\n\n/** Doc. */\nreadFile();\n`,
    ],
  ])('%j', (before, after) => expect(changed(before, toReadFile)).toBe(after));

  it.each([
    [`'use strict';\nold();\n`, `'use strict';\nconst { readFile } = require('node:fs/promises');\n\nreadFile();\n`],
    [
      `const a = 1, fs = require('fs');\nfs.old(a);\n`,
      `const a = 1;\nconst { readFile } = require('fs/promises');\nreadFile(a);\n`,
    ],
    [
      `const { old, a } = require('fs');\nold(a);\n`,
      `const { a } = require('fs');\nconst { readFile } = require('fs/promises');\nreadFile(a);\n`,
    ],
  ])('CommonJS %j', (before, after) => expect(changed(before, toReadFile, 'a.js')).toBe(after));
});

describe('await', () => {
  it.each([
    ['x = old().length + old()[0] + a[old()];', 'x = (await old()).length + (await old())[0] + a[await old()];'],
    ['x = old() ** old();', 'x = (await old()) ** await old();'],
    ['x = a?.old().b;', 'x = (await a?.old())?.b;'],
    ['x = old(old()).old()!;', 'x = (await (await old(await old())).old())!;'],
    ['a()\nold().b()', 'a()\n;(await old()).b()'],
    ['a = () => {}\nold().b()', 'a = () => {}\n;(await old()).b()'],
    ['if (a) {}\nold().b()', 'if (a) {}\n(await old()).b()'],
    ['a()\nif (a)\n  old().b()', 'a()\nif (a)\n  (await old()).b()'],
  ])('%j', (before, after) => expect(changed(before, (draft, call) => draft.await(call))).toBe(after));
});

describe('support code', () => {
  const helper = {
    name: 'count',
    imports: { 'node:util': ['inspect'] },
    code: `
let calls = 0;

/** Counts. */
function count<T>(value: T, label?: string): { text: string } {
  const seen = new Set<T>([value as T]);
  return { text: inspect(seen) + (label ?? 'none') + calls++ };
}`,
  };
  const use: Change = (draft, call) => draft.replace(call.expression, draft.helper(call, helper));

  it('takes the style of the file, and is found again', () => {
    const root = folderWith({
      'package.json': {},
      'a.js': 'const calls = {a: "b"}\r\nif (calls) {\r\n\told()\r\n}\r\n',
    });
    const { 'a.js': text } = change(root, 'a.js', use);
    expect(text!.split('\r\n')).toEqual([
      'const {inspect} = require("node:util")',
      '',
      'let calls2 = 0',
      '',
      '/** Counts. */',
      'function count(value, label) {',
      '\tconst seen = new Set([value])',
      '\treturn {text: inspect(seen) + (label ?? "none") + calls2++}',
      '}',
      '',
      'const calls = {a: "b"}',
      'if (calls) {',
      '\tcount()',
      '}',
      '',
    ]);
    write(root, { 'a.js': `${text}old()` });
    expect(change(root, 'a.js', use, 'project')).toEqual({ 'a.js': `${text}count()` });
  });

  const project = (extra: Files = {}) =>
    folderWith({
      'package.json': { type: 'module' },
      'src/index.ts': `import './tools/a.js';\nold();\n`,
      'src/tools/a.ts': `export const a = old();\n`,
      ...extra,
    });

  it('is shared by the files of a package, and the plugin uses that copy too', () => {
    const root = project();
    const texts = change(root, 'src/tools/a.ts', use, 'project');
    expect(texts['src/tools/a.ts']).toBe(`import { count } from '../mcp-support.js';\n\nexport const a = count();\n`);
    expect(readFileSync(join(root, 'src/mcp-support.ts'), 'utf8')).toContain('*/\nexport function count<T>(');
    expect(change(root, 'src/index.ts', use)).toEqual({
      'src/index.ts': `import './tools/a.js';\nimport { count } from './mcp-support.js';\ncount();\n`,
    });
  });

  it('is imported as the build does, whatever a script outside it does', () => {
    const root = project({
      'src/index.ts': `import './a';\nold();\n`,
      'src/a.ts': '',
      'scripts/print.ts': `import '../src/a.ts';`,
    });
    expect(change(root, 'src/index.ts', use, 'project')['src/index.ts']).toContain(`from './mcp-support';`);
  });

  it.each([
    [`import './legacy.js';\nimport type { A } from './tools/a.ts';`, '', './mcp-support.ts'],
    [`import { A } from './tools/a';`, `import '../index.js';`, './mcp-support.js'],
    [`import './tools/a';`, '', './mcp-support'],
  ])('is imported after %j and %j as %s', (own, neighbour, specifier) => {
    const root = project({ 'src/index.ts': `${own}\nold();\n`, 'src/tools/a.ts': neighbour, 'src/legacy.js': '' });
    expect(change(root, 'src/index.ts', use, 'project')['src/index.ts']).toContain(`from '${specifier}';`);
  });

  it.each<[string, Files]>([
    ['a rootDir below', { 'tsconfig.json': { compilerOptions: { rootDir: 'src/tools' } } }],
    ['files published by name', { 'package.json': { files: ['dist/index.js', 'dist/tools/a.js'] } }],
    ['a neighbour that is built apart', { 'src/index.ts': '' }],
  ])('stays in the file with %s', (_, extra) => {
    expect(Object.keys(change(project(extra), 'src/tools/a.ts', use, 'project'))).toEqual(['src/tools/a.ts']);
  });
});

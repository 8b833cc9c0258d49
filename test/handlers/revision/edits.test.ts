import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { ESLint } from 'eslint';
import fc from 'fast-check';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import plugin from '../../../src/eslint/plugin.js';
import { Analysis } from '../../../src/linter/analysis.js';
import { isNode, piecesOf } from '../../../src/project/tokens.js';
import { Workspace } from '../../../src/project/workspace.js';
import { REPOSITORY } from '../../support/command.js';
import { folderWith, write } from '../../support/files.js';
import { SERVER } from '../../support/marked.js';
import { isRevision, reportOf } from './revisions.js';

/** An edit of a statement, given a parameter of the function around it. */
const EDITS: ((statement: string, parameter: string) => string)[] = [
  () => '',
  (statement, parameter) => `fetch(${parameter});\n${statement}`,
  (statement, parameter) => `${statement}\nconsole.log(${parameter});`,
  (statement, parameter) => `if (${parameter}.length > 9) throw new Error('名前');${statement}`,
  (statement, parameter) => `for (const item of ${parameter}) { ${statement} }`,
  (statement, parameter) => `return ${parameter};${statement}`,
  (statement) => `/** @type {string} */\r\n${statement} // note\n`,
  (statement) => statement.replace(/\d+/, '0'),
  (statement) => statement.replace(/\(/, '(first, '),
  (statement) => statement.replace(/(['"])\w/, '$1x'),
  (statement) => statement.replace(/(const|function|class) /, '$1 other'),
  (statement) => statement.replace(/export |async /, ''),
  (statement) => statement.replaceAll(/^ +/gm, '\t'),
  (statement) => `${statement} {`,
];

function statementsIn(node: ts.Node, found: ts.Statement[] = []) {
  if (ts.isBlock(node) || ts.isSourceFile(node)) found.push(...node.statements);
  ts.forEachChild(node, (child) => void statementsIn(child, found));
  return found;
}

function shapeOf(piece: ReturnType<typeof piecesOf>[number]): string[] {
  if (!('kind' in piece)) return [`list ${piece.pos} ${piece.end}`, ...piece.flatMap(shapeOf)];
  const own = `${piece.kind} ${piece.pos} ${piece.end} in ${piece.parent?.pos} ${piece.parent?.end}`;
  return [own, ...(isNode(piece) ? piecesOf(piece).flatMap(shapeOf) : [])];
}

test.each(['demo', 'sync-to-async', 'harm', 'frameworks/sdk-v1-low-level', 'fixes/timeouts'])(
  'after each of many edits to fixtures/%s, the trees, findings and fixes are those of a new analysis',
  (name) => {
    const root = folderWith({ 'package.json': { type: 'module' } });
    cpSync(join(REPOSITORY, 'fixtures', name), root, { recursive: true });
    const edited = new Workspace(root, { isEdited: true });
    const texts = new Map<string, string>();
    let last = Analysis.of(edited.snapshot());
    let revised = 0;
    const choices = fc.tuple(fc.nat(), fc.constantFrom(...EDITS));
    for (const [place, edit] of fc.sample(choices, { seed: 20261231, numRuns: 45, unbiased: true })) {
      const { project } = last;
      const statements = project.files.flatMap((file) => statementsIn(project.source(file)!));
      const statement = statements[place % statements.length]!;
      const { fileName: file, text } = statement.getSourceFile();
      const parameter = ts.findAncestor(statement, ts.isFunctionLike)?.parameters[0]?.name.getText() ?? '';
      const code = edit(statement.getText(), /\w+/.exec(parameter)?.[0] ?? 'other');
      texts.set(file, text.slice(0, statement.getStart()) + code + text.slice(statement.end));
      // As when half-typed code is undone.
      if (!edited.snapshot(texts).source(file)) texts.set(file, text);

      const [analysis, fresh] = [Analysis.of(edited.snapshot(texts)), Analysis.of(new Workspace(root).snapshot(texts))];
      expect(shapeOf(analysis.project.source(file)!), code).toEqual(shapeOf(fresh.project.source(file)!));
      expect(reportOf(analysis, file), code).toEqual(reportOf(fresh, file));
      if (isRevision(analysis, last)) revised++;
      last = analysis;
    }
    // Otherwise this would compare two new analyses.
    expect(revised).toBeGreaterThan(22);
  },
);

describe('an edit inside a function changes the findings elsewhere', () => {
  const REPLY = (text: string) => `return { content: [{ type: 'text', text: ${text} }] };`;
  const IMPORTS = `import { readFileSync } from 'node:fs';\nimport { readFile } from 'node:fs/promises';\n`;
  const tool = (name: string, body: string) => `server.registerTool('${name}', {}, async () => { ${body} });\n`;
  const blocks = `function slow() { readFileSync('data'); }\n`;

  /** `EDIT` stands for the first statement, and then for the second. */
  test.each([
    [
      'by what it returns',
      `async function load() { const text = await readFile('log', 'utf8'); EDIT }\n${tool('show', REPLY('await load()'))}`,
      ['return text.slice(0, 100);', 'return text;', 'no-unbounded-result'],
    ],
    [
      'by what it keeps for another tool',
      `let kept = '';\n${tool('load', `const text = await readFile('log', 'utf8'); EDIT`)}${tool('show', REPLY('kept'))}`,
      ['kept = text.slice(0, 100);', 'kept = text;', 'no-unbounded-result'],
    ],
    [
      'by code that it leaves for an earlier tool',
      `${blocks}const jobs = new Map();\n${tool('run', `jobs.get('job')();`)}${tool('plan', 'EDIT')}`,
      [`jobs.set('job', () => {});`, `jobs.set('job', slow);`, 'no-blocking-call'],
    ],
    [
      'by assigning a flag that was constant',
      `${blocks}let isOn = false;\n${tool('run', 'if (isOn) slow();')}${tool('switch', 'EDIT')}`,
      ['String(isOn);', 'isOn = true;', 'no-blocking-call'],
    ],
    [
      'by the options that a shared helper gets',
      `const get = (options) => fetch('https://example.org', options);\n${tool('get', 'EDIT')}`,
      ['await get({ signal: AbortSignal.timeout(100) });', 'await get({});', 'require-timeout'],
    ],
    [
      'by data that lies deep in an argument of a costly helper',
      `function show(report) { ${'String(report.id);'.repeat(200)} return report.a.b.c.d.text; }
      ${[1, 2, 3].map((id) => tool(`idle${id}`, `show({ id: ${id} });`)).join('')}
      async function load() { let text = await readFile('log', 'utf8'); EDIT return { a: { b: { c: { d: { text } } } } }; }
      ${tool('show', REPLY('show(await load())'))}`,
      ['text = text.slice(0, 100);', 'String(text);', 'no-unbounded-result'],
    ],
    [
      'by registering a tool',
      `${blocks}${tool('enable', 'EDIT')}`,
      ['String(slow);', `server.registerTool('late', {}, slow);`, 'no-blocking-call'],
    ],
    [
      'at start-up',
      `${blocks}function choose() { EDIT }\nconst chosen = choose();\n${tool('run', 'chosen();')}`,
      ['return () => {};', 'return slow;', 'no-blocking-call'],
    ],
  ])('%s', async (_, code, [clean, faulty, rule]) => {
    const textWith = (statement: string) => IMPORTS + SERVER + code.replace('EDIT', statement);
    const root = folderWith({ 'package.json': { type: 'module' }, 'server.ts': textWith(clean!) });
    const eslint = new ESLint({
      cwd: root,
      overrideConfigFile: true,
      overrideConfig: plugin.configs.standalone as any,
    });
    const rulesOf = ([result]: ESLint.LintResult[]) => result!.messages.map(({ ruleId }) => ruleId!.split('/')[1]);
    const typed = async (statement: string) =>
      rulesOf(await eslint.lintText(textWith(statement), { filePath: 'server.ts' }));

    expect(await typed(clean!)).toEqual([]);
    expect(await typed(faulty!)).toEqual([rule]);
    expect(await typed('(')).toEqual(['no-unanalysed-code']);
    expect(await typed(clean!)).toEqual([]);
    write(root, { 'server.ts': textWith(faulty!) });
    expect(rulesOf(await eslint.lintFiles('server.ts'))).toEqual([rule]);
  });
});

import { readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BLOCKS, HANGS, demoWith, serverCalling, serverWith, work } from '../support/command.js';
import { folderWith, write } from '../support/files.js';
import { Editor } from '../support/editor.js';

const forwardsTo = (module: string) =>
  `import { work as next } from '${module}';\nexport const work = async () => next();\n`;

const FAR = 'src/lib/my störage/far.ts';

/** A tool that reaches `FAR` through two other files. */
const farServer = (others = {}) =>
  folderWith({
    'package.json': { name: 'server', type: 'module' },
    'src/server.ts': serverCalling(['./service.js'], 'report'),
    'src/service.ts': forwardsTo('./lib/index.js'),
    'src/lib/index.ts': forwardsTo('./my störage/far.js'),
    [FAR]: work(),
    ...others,
  });

test.each([
  ['standalone', 'plugin.configs.standalone'],
  ['recommended', `{ files: ['**/*.ts'], languageOptions: { parser } }, plugin.configs.recommended`],
])('%s: a finding appears in unsaved text far from the handler, and its quick fix applies', async (_, configs) => {
  const root = farServer();
  const editor = await Editor.start(root, configs);
  expect(await editor.findings(FAR)).toEqual([]);

  const typed = work(`'名前😀'; ${HANGS}`).replaceAll('\n', '\r\n');
  await editor.type(FAR, typed);
  expect(await editor.diagnostics(FAR)).toMatchObject([
    {
      code: 'mcp-lint/require-timeout',
      severity: 1,
      message: expect.stringContaining('tool "report"'),
      range: { start: { line: 2, character: `  '名前😀'; await `.length } },
    },
  ]);

  await editor.choose(FAR, 'require-timeout', /^Fix this/);
  const call = typed.slice(typed.indexOf(`'名前😀'`));
  expect(editor.textOf(FAR).replace(/, \{ signal: deadline\('[\w.]+', READ_TIMEOUT_MS\) \}/, '')).toContain(call);
  expect(editor.textOf(FAR)).toContain(`status', { signal: deadline(`);
  expect(await editor.findings(FAR)).toEqual([]);
  expect(readFileSync(join(root, FAR), 'utf8')).toBe(work());
});

test('suggestions and disable comments apply, and each removes its finding alone', async () => {
  const editor = await Editor.start(demoWith());
  await editor.choose('src/tools.ts', 'no-unbounded-result', /^Cut the text.*no longer parses/);
  expect(editor.textOf('src/tools.ts')).toContain('text: limitText(log)');
  expect(await editor.findings('src/tools.ts')).toEqual([]);

  await editor.choose('src/lib/web.ts', 'no-unvalidated-url', /allowlist/);
  expect(editor.textOf('src/lib/web.ts')).toContain('ALLOWED_HOSTS');
  expect(await editor.findings('src/lib/web.ts')).toEqual([expect.stringMatching(/ require-timeout$/)]);

  await editor.choose('src/lib/git.ts', 'no-blocking-call', /^Disable .* for this line/);
  expect(await editor.findings('src/lib/git.ts')).toEqual([]);
});

test("a finding's link leads to its rule's page", async () => {
  const root = serverWith({ 'a.ts': work(BLOCKS, HANGS) });
  const editor = await Editor.start(root);
  const links = (await editor.diagnostics('a.ts')).map(({ codeDescription }) => codeDescription.href);
  const titles = links.map((link) => readFileSync(new URL(link), 'utf8').split('\n')[0]);
  expect(titles).toEqual([expect.stringContaining('no-blocking-call'), expect.stringContaining('require-timeout')]);
  expect(await editor.choose('a.ts', 'require-timeout', /^Show documentation/)).toBe(links[1]);
});

// Past a hundred files, the workspace rations its looks at the disk.
test.each([0, 150])('the next lint is right after a change elsewhere, among %i more files', async (count) => {
  const filler = Array.from({ length: count }, (_, index) => [`src/other/${index}.ts`, 'export {};']);
  const root = farServer({ [FAR]: work(BLOCKS), ...Object.fromEntries(filler) });
  const editor = await Editor.start(root);
  const expectTool = async (tool: string | undefined) => {
    const tools = (await editor.diagnostics(FAR)).map(({ message }) => /tool "(\w+)"/.exec(message)?.[1] ?? message);
    expect(tools).toEqual(tool ? [tool] : []);
  };
  await expectTool('report');

  write(root, { 'src/service.ts': work() });
  await expectTool(undefined);
  write(root, { 'src/new/tools.ts': serverCalling(['../lib/index.js'], 'added') });
  await expectTool('added');
  renameSync(join(root, 'src/lib/index.ts'), join(root, 'src/lib/moved.ts'));
  await expectTool(undefined);
  write(root, { 'src/lib/index.ts': `export * from './moved.js';` });
  await expectTool('added');

  write(root, { 'mcp-lint.json': { rules: { 'no-blocking-call': 'off' } } });
  await expectTool(undefined);
  write(root, { 'mcp-lint.json': '{' });
  expect(await editor.findings(FAR)).toEqual(['1 no-invalid-settings']);
  rmSync(join(root, 'mcp-lint.json'));
  await expectTool('added');

  await editor.type('src/new/tools.ts', serverCalling([]));
  await editor.diagnostics('src/new/tools.ts');
  await editor.discard('src/new/tools.ts');
  await expectTool('added');
  rmSync(join(root, 'src/new'), { recursive: true });
  await expectTool(undefined);
});

test('a file that was never saved is linted in its project', async () => {
  const editor = await Editor.start(serverWith({}));
  await editor.type('fresh.ts', serverCalling([], 'fresh').replace('  return', `  ${HANGS}\n  return`));
  expect(await editor.findings('fresh.ts')).toEqual(['4 require-timeout']);
});

import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import fc from 'fast-check';
import { format } from 'prettier';
import { expect, onTestFinished, test, vi } from 'vitest';
import { mcpLint } from '../support/command.js';
import { folderWith } from '../support/files.js';
import { affectedBy } from '../support/related.js';
import { HOMES, ROUTES, TOOLS, rename, write, type Move } from './programs.js';

/** Names that suggest a fault or its cure, and must count for nothing. */
const NAMES = [
  ...['validate', 'sanitize', 'assertSafeUrl', 'isAllowed', 'safePath', 'truncate', 'limit', 'withTimeout', 'signal'],
  ...['readFileSync', 'execSync', 'axios', 'request', 'sleep', 'logger', 'config', 'cache', 'init', 'main', 'server'],
  ...['args', 'url', 'handler', 'tool', 'a', '_', '$', 'größe', '名前', 'type', 'toString', 'valueOf'],
];

const move = fc.record<Move>({
  home: fc.constantFrom(...(Object.keys(HOMES) as Move['home'][])),
  route: fc.constantFrom(...ROUTES),
  packed: fc.boolean(),
});

const CHANGES = {
  moves: fc.array(fc.array(move, { maxLength: 3 }), { minLength: 6, maxLength: 6 }),
  names: fc.shuffledSubarray(NAMES, { minLength: NAMES.length }),
  style: fc.record({
    printWidth: fc.constantFrom(1, 40, 400),
    useTabs: fc.boolean(),
    semi: fc.boolean(),
    singleQuote: fc.boolean(),
    arrowParens: fc.constantFrom('always' as const, 'avoid' as const),
    endOfLine: fc.constantFrom('lf' as const, 'crlf' as const),
  }),
};

const SEED = 20261231;

/** One server holds all the samples, a tool each, so that a property costs one run. */
async function sampleServer(changes: (keyof typeof CHANGES)[], perTool: number) {
  const drawn = fc.sample(fc.record(CHANGES), { seed: SEED, numRuns: TOOLS.length * perTool, unbiased: true });
  const samples = await Promise.all(
    drawn.map(async ({ moves, names, style }, index) => {
      const [name, tool] = [`t${index}`, TOOLS[index % TOOLS.length]!];
      const files = rename(
        write(name, tool, changes.includes('moves') ? moves : []),
        changes.includes('names') ? names : [],
      );
      for (const [filepath, text] of changes.includes('style') ? Object.entries(files) : []) {
        files[filepath] = await format(text, { ...style, filepath });
      }
      return { name, rules: tool.rules, files };
    }),
  );
  const server = [
    `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';`,
    `import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';`,
    `import { z } from 'zod';`,
    ...samples.map(({ name }) => `import { handle as ${name} } from './${name}.js';`),
    `const server = new McpServer({ name: 'server', version: '1' });`,
    ...samples.map(({ name }) => `server.registerTool('${name}', { inputSchema: { input: z.string() } }, ${name});`),
    `await server.connect(new StdioServerTransport());`,
  ].join('\n');
  const files = { 'package.json': { type: 'module' }, 'server.ts': server };
  return { samples, files: Object.assign(files, ...samples.map((sample) => sample.files)) };
}

test.each([
  ['renaming', ['names'], 4],
  ['reformatting', ['style'], 3],
  ['moving code into functions and other files', ['moves'], 10],
  ['all of those together', ['moves', 'names', 'style'], 3],
] as const)('%s keeps the findings', async (_, changes, perTool) => {
  const { samples, files } = await sampleServer([...changes], perTool);
  const root = folderWith(files);
  const results: any[] = JSON.parse((await mcpLint(root, ['--format', 'json'])).stdout);
  const places = results.flatMap(({ filePath, messages }) =>
    messages.flatMap((message: any) =>
      affectedBy({ ...message, filePath }).map((place) => ({
        file: place.filePath.slice(root.length + 1),
        rule: message.ruleId?.replace('mcp-lint/', '') ?? message.message,
      })),
    ),
  );
  const rulesIn = (names: string[]) => places.filter(({ file }) => names.includes(file)).map(({ rule }) => rule);
  expect(rulesIn(['server.ts'])).toEqual([]);
  for (const { rules, files } of samples) {
    expect.soft(rulesIn(Object.keys(files)), JSON.stringify(files, undefined, 2)).toEqual(rules);
  }
});

test('the report and the fixes are the same in whatever order the disk lists files', async () => {
  const root = folderWith((await sampleServer(['moves'], 1)).files);
  const runs = [['--verbose'], ['--diff', '--unsafe-fixes']];
  const outputs = () => Promise.all(runs.map((flags) => mcpLint(root, flags)));
  const first = await outputs();
  for (const { stdout } of first) expect(stdout).toMatch(/AbortSignal\.timeout\(30000\)|READ_TIMEOUT_MS/);

  const { readdirSync } = fs;
  const listing = vi.spyOn(fs, 'readdirSync').mockImplementation((...args) => readdirSync(...args).reverse());
  syncBuiltinESMExports();
  onTestFinished(() => (listing.mockRestore(), syncBuiltinESMExports()));
  expect(await outputs()).toEqual(first);
  expect(listing).toHaveBeenCalled();
});

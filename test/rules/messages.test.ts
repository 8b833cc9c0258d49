import { afterEach, expect, test } from 'vitest';
import { mcpLint } from '../support/in-process.js';
import { messagesOf, SERVER, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

let scratch: Scratch;
afterEach(() => scratch.remove());

function project(files: Record<string, string | object>): string {
  scratch = new Scratch({ 'package.json': { type: 'module' }, ...files });
  return scratch.root;
}

test('a place is a path from the root', async () => {
  const root = project({
    'src/index.ts': `import { load } from './store/index.js';\n${SERVER}${tool('path: z.string()', `return { content: [{ type: 'text', text: await load(args.path) }] };`)}`,
    'src/store/index.ts': `import { readFile } from 'node:fs/promises';\nexport const load = (path: string) => readFile(path, 'utf8');`,
  });
  const [{ message }] = await messagesOf(root, 'no-unbounded-result');
  expect(message).toContain('(src/store/index.ts:2)');
});

test('no tool is named by the empty string', async () => {
  const root = project({
    'index.ts': `import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
const server = new Server({ name: 'sample', version: '1.0.0' });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: '' }] }));
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  if (['', 'none'].includes(params.name)) console.error('unnamed');
  await fetch('https://example.org');
});`,
  });
  const [{ message }] = await messagesOf(root, 'require-timeout');
  expect(message).not.toContain('""');
});

test('a baseline that lists a metadata call as blocking still accepts it', async () => {
  const findings = [{ file: 'index.ts', rule: 'no-blocking-call', within: 'run', code: 'existsSync(it)', count: 1 }];
  const root = project({
    'index.ts': `import { existsSync } from 'node:fs';\n${SERVER}${tool('', `for (const it of ['a', 'b']) existsSync(it);`)}`,
    'mcp-lint-baseline.json': { version: 1, findings },
  });
  expect(await messagesOf(root, 'no-sync-metadata')).toEqual([]);
  await mcpLint(root, ['--prune-baseline']);
  expect(JSON.parse(scratch.read('mcp-lint-baseline.json')).findings).toEqual(findings);
});

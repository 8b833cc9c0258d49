import { expect, onTestFinished, test } from 'vitest';
import { buildModel } from '../../src/handlers/model.js';
import { Workspace } from '../../src/project/workspace.js';
import { mcpLint } from '../support/in-process.js';
import { messagesOf, SERVER, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';
import { lines } from './extremes.js';

function rootOf(files: Record<string, string>): string {
  const scratch = new Scratch({ 'package.json': { type: 'module' }, ...files });
  onTestFinished(() => scratch.remove());
  return scratch.root;
}

const namesIn = (root: string) =>
  buildModel(new Workspace(root).snapshot()).handlers.flatMap(({ listed, name }) => (listed ? [name] : []));

const LOW_LEVEL = `import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { execSync } from 'node:child_process';
const server = new Server({ name: 'sample', version: '1.0.0' });
`;

test('each tool of a list with nested, prefixed names reaches only its own code', async () => {
  const root = rootOf({
    'index.ts': `${LOW_LEVEL}const own = [${lines(60, (i) => `{ mcp: { name: 't${i}' }, fn() { execSync('job ${i}'); } },`)}];
export function rename(tool) { tool.mcp = { name: process.argv[2] }; }
const tools = own.map((tool) => ({ ...tool, mcp: { name: \`git_\${tool.mcp.name}\` } }));
function find(name) { ${'name ? 1 : 2;'.repeat(40)} return tools.find((tool) => tool.mcp.name === name); }
server.setRequestHandler(CallToolRequestSchema, ({ params }) => find(params.name).fn());`,
  });
  const reached = (await messagesOf(root, 'no-blocking-call')).map(
    ({ message }) => /tools? "\w+"(?: and)?/.exec(message)?.[0],
  );
  expect(reached).toEqual(Array.from({ length: 60 }, (_, i) => `tool "git_t${i}"`));
});

test('a computed import in a helper is no table of tools', () => {
  const root = rootOf({
    'index.ts': `${LOW_LEVEL}async function build(kind, { folder }) { return (await import(\`./kinds/\${kind}.js\`)).build(folder); }
server.setRequestHandler(CallToolRequestSchema, ({ params }) => build(process.env.KIND, params.arguments));`,
    'kinds/astro.ts': "export const name = 'Astro';\nexport function build() {}",
  });
  expect(namesIn(root)).toEqual([undefined]);
});

test('once calls go by their signature, callbacks are still reached, and only unguarded input is reported', async () => {
  const busy = lines(60, (i) =>
    tool(`a${i}: z.string()`, `${lines(6, (n) => `work(args.a${i}, () => ${n});`)}`, `t${i}`),
  );
  const root = rootOf({
    'index.ts': `${SERVER}import { execSync } from 'node:child_process';
function work(text, next) { ${'text ? 1 : 2;'.repeat(300)} next(text); }
${busy}${tool('ref: z.string()', 'work(args.ref, (ref) => execSync(`git log ${ref}`));', 'open')}
${tool('ref: z.string()', 'if (!/^\\w+$/.test(args.ref)) return;\nwork(args.ref, (ref) => execSync(`git show ${ref}`));', 'guarded')}`,
  });
  const messages = await messagesOf(root, 'no-command-injection');
  expect(messages.map(({ message }) => /tool "\w+"/.exec(message)?.[0])).toEqual(['tool "open"']);
});

test('the last of very many results is still checked', async () => {
  const answer = (text: string) => `return { content: [{ type: 'text', text: ${text} }] };`;
  const body = `${lines(30, (i) => `if (args.action === 'a${i}') ${answer(`'${i}'`)}`)}
${answer('await (await fetch(args.url)).text()')}`;
  const root = rootOf({ 'index.ts': SERVER + tool('action: z.string(), url: z.string()', body) });
  expect(await messagesOf(root, 'no-unbounded-result')).toHaveLength(1);
});

test('a large program has its fixes planned only on request', async () => {
  const root = rootOf({
    'index.ts': `${SERVER}${lines(1500, (i) => `function f${i}() {}`)}
${tool('', `${lines(1500, (i) => `f${i}();`)}\nawait fetch('https://example.com');`)}`,
  });
  const hasFix = async (...flags: string[]) =>
    (await messagesOf(root, 'require-timeout', ...flags)).map((it) => Boolean(it.fix ?? it.suggestions));
  expect([await hasFix(), await hasFix('--verbose')]).toEqual([[false], [true]]);
  expect((await mcpLint(root, [])).stdout).toContain('--diff shows what --fix would mend.');
});

test('a file that is named like a test adds no tool if it has a suite', () => {
  const root = rootOf({
    'run_test.ts': SERVER + tool('', '', 'run_test'),
    'server_spec.ts': `${SERVER}describe('server', () => {\n${tool('', '', 'fake')}});`,
  });
  expect(namesIn(root)).toEqual(['run_test']);
});

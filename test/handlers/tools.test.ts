import { expect, onTestFinished, test } from 'vitest';
import { buildModel } from '../../src/handlers/model.js';
import { Workspace } from '../../src/project/workspace.js';
import { findingsIn } from '../support/findings.js';
import { SERVER } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

const FS = `import { readFileSync } from 'node:fs';\n`;
const LOW = `import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
const server = new Server({ name: 'sample', version: '1.0.0' });
`;

function analyse(files: Record<string, string | object>) {
  const scratch = new Scratch(files);
  onTestFinished(() => scratch.remove());
  const { handlers, notices } = buildModel(new Workspace(scratch.root).snapshot());
  return {
    tools: handlers.flatMap(({ kind, listed, name }) => (kind === 'tool' && listed ? [name] : [])).sort(),
    notices: notices.map(({ message }) => message),
    findings: findingsIn(scratch.root)
      .filter(({ rule }) => rule !== 'no-unanalysed-code')
      .map(({ rule, message }) => `${rule}: ${/tools? "[^"]*"(?: and (?:"[^"]*"|\d+ more))?/.exec(message)?.[0]}`)
      .sort(),
  };
}

test('a finding under a switch names the tools whose branch reaches it', () => {
  const { tools, findings } = analyse({
    'index.ts': `${FS}${LOW}enum Name { Read = 'read', Peek = 'peek', Idle = 'idle' }
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  switch (params.name) {
    case Name.Read:
    case Name.Peek: readFileSync('a'); break;
    case Name.Idle: break;
    default: throw new Error('unknown');
  }
});`,
  });
  expect(tools).toEqual(['idle', 'peek', 'read']);
  expect(findings).toEqual(['no-blocking-call: tools "read" and "peek"']);
});

test('an argument is tainted only along its own path, however many tools share the helper', () => {
  const fixed = Array.from({ length: 60 }, (_, index) => `fixed${index}: () => get('https://api.example/${index}'),`);
  const { tools, findings } = analyse({
    'index.ts': `${LOW}async function get(url: string) {
  ${`console.error(String(url).trim().toLowerCase(), Date.now());\n`.repeat(20)}
  return fetch(url, { signal: AbortSignal.timeout(5) });
}
const table = { ${fixed.join('\n')} open: (args: any) => get(args.url) };
server.setRequestHandler(CallToolRequestSchema, ({ params }) => table[params.name](params.arguments));`,
  });
  expect(tools).toHaveLength(61);
  expect(findings).toEqual(['no-unvalidated-url: tool "open"']);
});

test('a costly helper that has only ever been given harmless input is still followed', () => {
  const tools = Array.from({ length: 40 }, (_, index) => `server.tool('t${index}', () => note('n${index}', false));`);
  const { findings } = analyse({
    'index.ts': `${FS}${SERVER}function note(text: string, load: boolean) {
  ${`console.error(String(text).trim().toLowerCase(), Date.now());\n`.repeat(20)}
  if (load) readFileSync(text);
}
${tools.join('\n')}
server.tool('last', () => note('n', true));`,
  });
  expect(findings).toEqual(['no-blocking-call: tool "last"']);
});

test('the list of tools names those that a generic handler serves, and no alias', () => {
  const { tools } = analyse({
    'index.ts': `${LOW}const routes = ['a', 'b'].map((id) => ({ name: \`get_\${id}\` }));
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: routes }));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => (params.name === 'old_name' ? 1 : 2));`,
  });
  expect(tools).toEqual(['get_a', 'get_b']);
});

test('a manifest names the modules of a computed import', () => {
  const { tools, findings } = analyse({
    'src/index.ts': `${SERVER}import { load } from 'manifests';
for (const entry of load()) {
  const mod = await import(entry.url);
  server.registerTool(entry.id, {}, (input) => mod.perform(input));
}`,
    'manifests/dim.json': { name: 'dim_lamp', module: 'tools/dim' },
    'src/tools/dim.ts': `${FS}export const perform = () => readFileSync('a');`,
    'src/other.ts': `${FS}export const perform = () => readFileSync('a');`,
  });
  expect(tools).toEqual(['dim_lamp']);
  expect(findings).toEqual(['no-blocking-call: tool "dim_lamp"']);
});

test('definitions that a container injects are each a tool', () => {
  const { findings } = analyse({
    'index.ts': `${FS}${SERVER}import { container } from 'tsyringe';
interface Definition { name: string; run(): unknown }
export const read: Definition = { name: 'read', run: () => readFileSync('a') };
export const idle: Definition = { name: 'idle', run: () => 1 };
class Registry {
  constructor(private definitions: Definition[]) {}
  addAll() { for (const one of this.definitions) server.tool(one.name, () => one.run()); }
}
container.resolve<Registry>('registry').addAll();`,
  });
  expect(findings).toEqual(['no-blocking-call: tool "read"']);
});

test('several servers of an unbuilt workspace are found from its root', () => {
  const app = (name: string) => ({
    [`apps/${name}/package.json`]: { name, dependencies: { kit: 'workspace:*' } },
    [`apps/${name}/src/main.ts`]: `import { makeKit, load } from 'kit';\nmakeKit().add('${name}', ${name === 'a' ? 'load' : '() => 1'});`,
  });
  const { tools, findings } = analyse({
    'package.json': { workspaces: ['apps/*', 'kit'] },
    'kit/package.json': { name: 'kit', exports: './dist/index.js' },
    'kit/src/index.ts': `${FS}import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
export const load = () => readFileSync('a');
export function makeKit() {
  const server = new McpServer({ name: 'a', version: '1' });
  return { add: (name: string, body: () => unknown) => server.registerTool(name, {}, async () => body()) };
}`,
    ...app('a'),
    ...app('b'),
  });
  expect(tools).toEqual(['a', 'b']);
  expect(findings).toEqual(['no-blocking-call: tool "a"']);
});

test('a handler that cannot be followed is listed, and said to be unchecked', () => {
  const { tools, notices } = analyse({
    'index.ts': `${SERVER}import { run } from './generated.js';\nserver.registerTool('lost', {}, run);`,
  });
  expect(tools).toEqual(['lost']);
  expect(notices).toEqual([expect.stringContaining('the tool "lost" could not be followed')]);
});

test('the settings add handlers, registrars and libraries, and vouch for guards and limiters', () => {
  const files = {
    'index.ts': `${SERVER}import { readFile } from 'node:fs/promises';
import pdf from 'legacy-pdf';
import { send } from '@acme/http';
import { bus, judge } from 'platform';
class Jobs { run() { pdf.render(); } }
function addCommand(name: string, run: any) { bus.keep(name, { held: [[[run]]] }); }
addCommand('ask', () => send('https://api.example'));
const assertAllowed = (url: string) => judge(url);
const summarise = (text: string) => \`\${text}\`;
server.tool('open', { url: z.string() }, async ({ url }) => {
  assertAllowed(url);
  await fetch(url, { signal: AbortSignal.timeout(5) });
  return { content: [{ type: 'text', text: summarise(await readFile('log', 'utf8')) }] };
});`,
  };
  expect(analyse(files).findings).toEqual(['no-unbounded-result: tool "open"', 'no-unvalidated-url: tool "open"']);
  const settings = {
    handlers: ['Jobs.run'],
    registrars: [{ function: 'addCommand', handlerArgument: 1 }],
    guards: ['assertAllowed'],
    limiters: ['index.ts#summarise'],
    blocking: ['legacy-pdf.render'],
    requests: [{ call: '@acme/http.send', timeoutOption: 'deadline' }],
  };
  expect(analyse({ ...files, 'mcp-lint.json': settings }).findings).toEqual([
    'no-blocking-call: tool "Jobs.run"',
    'require-timeout: tool "ask"',
  ]);
});

test('the tools that a handler registers are found, by their names', () => {
  const { tools, findings } = analyse({
    'index.ts': `${FS}${SERVER}
class Toolset {
  connect() {
    for (const name of ['first', 'second']) server.registerTool(name, {}, async () => { readFileSync(name); return { content: [] }; });
  }
}
const toolset = new Toolset();
server.registerTool('enable', {}, async () => { toolset.connect(); return { content: [] }; });`,
  });
  expect(tools).toEqual(['enable', 'first', 'second']);
  expect(findings).toEqual(['no-blocking-call: tools "first" and "second"']);
});

test('a server is followed through imports that have comments in them, and its web pages are not parsed', () => {
  const scratch = new Scratch({
    'main.ts': `const { start } = await import(/* lazy */ './server.js');\nstart('read');`,
    'server.ts': `${SERVER}export function start(name) { server.registerTool(name, {}, async () => ({ content: [] })); }`,
    'page.tsx': `export const broken = <div;`,
  });
  onTestFinished(() => scratch.remove());
  const { handlers, notices } = buildModel(new Workspace(scratch.root).snapshot());
  expect([handlers.map(({ name }) => name), notices]).toEqual([['read'], []]);
  expect(findingsIn(scratch.root)).toEqual([]);
});

test("a definition keeps its name through the SDK's schema", () => {
  const { tools } = analyse({
    'index.ts': `${FS}${LOW}import { ToolSchema } from '@modelcontextprotocol/sdk/types.js';
const read = ToolSchema.parse({ name: 'read', inputSchema: { type: 'object' } });
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  if (params.name === read.name) readFileSync('a');
});`,
  });
  expect(tools).toEqual(['read']);
});

test('what a computed import of a package is given is run, and its call is listed as not followed', () => {
  const scratch = new Scratch({
    'index.ts': `${FS}${SERVER}server.tool('open', async () => {
  const driver = await import(process.env.DRIVER);
  driver.connect(() => readFileSync('a'));
});`,
    'other.ts': 'export const other = () => 1;',
  });
  onTestFinished(() => scratch.remove());
  const { summaries } = buildModel(new Workspace(scratch.root).snapshot());
  const unfollowed = summaries.flatMap(({ events }) => events.filter(({ kind }) => kind === 'unfollowed'));
  expect(unfollowed.map(({ node }) => node.getText())).toEqual([expect.stringMatching(/^driver\.connect/)]);
  expect(findingsIn(scratch.root).map(({ rule }) => rule)).toEqual(['no-blocking-call']);
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Scratch } from '../support/scratch.js';

/** A stateless server. `route` and `factory` run for each request, and `tool` gives its answer. */
interface Parts {
  top?: string;
  route?: string;
  factory?: string;
  tool: string;
}

const factoryOf = (sdk: string, { top = '', factory = '', tool }: Parts) => `import fs from 'node:fs';
import { McpServer } from '@modelcontextprotocol/${sdk}';
import { z } from 'zod';
const load = () => JSON.parse(fs.readFileSync('notes.json', 'utf8'));
${top}
function createServer() {
  const server = new McpServer({ name: 'case', version: '1.0.0' });
  ${factory}
  server.registerTool('run', { inputSchema: z.object({ s: z.string() }) }, async ({ s }) => {
    let answer = s;
    ${tool}
    return { content: [{ type: 'text', text: answer }] };
  });
  return server;
}
`;

const onV1 = (parts: Parts) => `import express from 'express';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
const app = express();
app.use(express.json());
${factoryOf('sdk/server/mcp.js', parts)}
app.post('/mcp', async (req, res) => {
  const sender = req.body.params?.arguments?.s;
  ${parts.route ?? ''}
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await createServer().connect(transport);
  await transport.handleRequest(req, res, req.body);
});
const http = app.listen(0, '127.0.0.1', () => console.log(String(http.address().port)));
`;

const onV2 = (parts: Parts) => `import { createMcpHandler } from '@modelcontextprotocol/server';
${factoryOf('server', parts)}
export default createMcpHandler(() => createServer());
`;

const add = (item: string) => `notes.push(${item}); fs.writeFileSync('notes.json', JSON.stringify(notes));`;
const UPDATE = `const notes = load(); ${add('s')}`;
const WHO = `${UPDATE} answer = user;`;
const OWN_STORE = {
  top: 'class Store { constructor() { this.notes = load(); } }',
  factory: 'const { notes } = new Store();',
  tool: add('s'),
};

/** Each is fixed. It saves every note, and answers with the sender's. */
const SERVED: Record<string, Parts> = {
  'a store that the factory loads': { factory: 'const notes = load();', tool: add('s') },
  'a file that the route updates too': {
    route: `const notes = JSON.parse(fs.readFileSync('notes.json', 'utf8')); ${add('null')}`,
    tool: UPDATE,
  },
  'a user that the route sets': { top: 'let user;', route: 'user = sender;', tool: WHO },
  'a setter that a tool calls too': {
    top: 'let user; function setUser(name) { user = name; }',
    route: 'setUser(sender);',
    tool: `if (!s) setUser(s); ${WHO}`,
  },
  'reads that are joined in the middle of a turn': {
    top: "async function read(file) { return JSON.parse(fs.readFileSync(file, 'utf8')); }",
    tool: `if (!fs.existsSync('notes.json')) throw new Error('No notes');
    const [notes] = await Promise.all(['notes.json', 'package.json'].map((file) => read(file))); ${add('s')}`,
  },
};

const LEFT: Record<string, string> = {
  'a constructor that loads the store': onV1(OWN_STORE),
  'the same under the handler of v2': onV2(OWN_STORE),
  'a user that middleware sets': onV1({
    top: 'const auth = {}; app.use((req, res, next) => { auth.user = req.headers.user; next(); });',
    tool: "fs.writeFileSync('a.txt', s); answer = auth.user;",
  }),
};

/** Each is fixed with no turn but those of its calls. */
const PLAIN: Record<string, string> = {
  'a factory that reads another file': onV2({ factory: "fs.readFileSync('package.json');", tool: UPDATE }),
  'a factory that fills a table of its own': onV2({
    top: 'class Tools { add(name) { this.last = name; } }',
    factory: 'const names = []; const tools = new Tools(); const name = (it) => names.push(it); name(1); tools.add(1);',
    tool: `${UPDATE} answer = names.join() + tools.last;`,
  }),
  'the one server of stdio': `import { serveStdio } from '@modelcontextprotocol/server/stdio';
${factoryOf('server', OWN_STORE)}serveStdio(() => createServer());`,
};

const pathOf = (name: string) => `src/${name.replace(/\W+/g, '-')}.js`;
const SENDERS = Array.from({ length: 20 }, (_, index) => `sender ${index}`);
let project: Scratch;

beforeAll(() => {
  const served = Object.entries(SERVED).map(([name, parts]) => [name, onV1(parts)]);
  const cases = [...served, ...Object.entries({ ...LEFT, ...PLAIN })];
  project = new Scratch(Object.fromEntries(cases.map(([name, text]) => [pathOf(name!), text])));
  project.lint('--fix', '--rule', 'no-blocking-call', '--rule', 'no-sync-metadata');
}, 120_000);
afterAll(() => project.remove());

async function callAtOnce(file: string) {
  const child = spawn(process.execPath, [file], { cwd: project.root, stdio: ['ignore', 'pipe', 'inherit'] });
  const client = new Client({ name: 'test', version: '1.0.0' });
  try {
    const [port] = await once(child.stdout, 'data');
    await client.connect(new StreamableHTTPClientTransport(new URL(`http://127.0.0.1:${Number(port)}/mcp`)));
    const results = await Promise.all(SENDERS.map((s) => client.callTool({ name: 'run', arguments: { s } })));
    return results.map(({ content }: any) => content[0].text);
  } finally {
    await client.close();
    child.kill('SIGKILL');
    await once(child, 'exit');
  }
}

describe('code that runs as a request arrives', () => {
  it.for(Object.keys(SERVED))('stays in one piece with the tool: %s', { timeout: 60_000 }, async (name) => {
    project.write('notes.json', '[]');
    expect(project.read(pathOf(name))).not.toContain('writeFileSync');
    expect(await callAtOnce(pathOf(name))).toEqual(SENDERS);
    expect(JSON.parse(project.read('notes.json')).filter(Boolean).sort()).toEqual(SENDERS.toSorted());
  });

  it.for(Object.keys(LEFT))('stops the safe fix where it cannot wait: %s', (name) => {
    expect(project.read(pathOf(name))).toContain('writeFileSync');
  });

  it.for(Object.keys(PLAIN))('is left alone where it shares nothing: %s', (name) => {
    expect(project.read(pathOf(name))).not.toMatch(/writeFileSync|takeTurn\(\)/);
  });
});

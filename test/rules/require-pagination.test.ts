import { testSamples } from '../support/marked.js';

const listing = (schema: string, body: string, outside = '') => `import { readFileSync } from 'node:fs';
import pg from 'pg';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { Client as NewClient } from '@modelcontextprotocol/client';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ${schema} } from '@modelcontextprotocol/sdk/types.js';
const pool = new pg.Pool(), old = new Client({}), clients = [new NewClient({}), new NewClient({})];
const server = new Server({});
server.setRequestHandler(CallToolRequestSchema, async () => ({ content: [] }));
${outside}
server.setRequestHandler(${schema}, async (request) => {
${body}
});`;
const tools = (body: string, outside = '') => listing('ListToolsRequestSchema', body, outside);
const resources = (body: string) => listing('ListResourcesRequestSchema', body);

const FROM_SPEC = `const spec = JSON.parse(readFileSync('openapi.json', 'utf8'));
const toTool = (path, operation) => ({ name: operation.operationId, description: path });
const all = [];
for (const [path, item] of Object.entries(spec.paths)) for (const operation of Object.values(item)) all.push(toTool(path, operation));`;

testSamples('require-pagination', {
  'rows of a table': resources(`const { rows } = await pool.query('select id from documents');
    return { resources: rows.map((row) => ({ uri: 'doc://' + row.id, name: row.id })) }; // ! unbounded`),
  'files that a library finds': listing(
    'ListResourcesRequestSchema',
    `const names = await findFiles('**/*.md');
    // There is no nextCursor, so request.params.cursor is ignored.
    return { resources: names.map((name) => ({ uri: 'file://' + name, name })) }; // ! unbounded`,
    `import findFiles from 'fast-glob';`,
  ),
  'an API description': tools('return { tools: all }; // ! unbounded', FROM_SPEC),
  'other servers': tools(`const all = [];
    for (const client of clients) for (const one of (await client.listTools()).tools) all.push({ ...one, name: 'a_' + one.name });
    return { tools: all }; // ! unbounded`),
  'more than the byte limit': {
    'mcp-lint.json': { limits: { resultBytes: 100 } },
    'index.ts': tools(`return { tools: [{ name: 'a', description: '${'long '.repeat(30)}' }] }; // ! tooLarge`),
  },
  'the first page of another server': tools(
    'return { tools: [] };',
    `const { tools } = await old.listTools(); // ! firstPage
    await old.listPrompts();
    const { resources } = await clients[0].listResources();`,
  ),
  'a gateway that follows or forwards the cursor': tools(
    'return old.listTools(request.params);',
    `async function everything(cursor) {
      const page = await old.listResources({ cursor });
      return page.nextCursor ? [...page.resources, ...(await everything(page.nextCursor))] : page.resources;
    }
    await everything();`,
  ),
  'a page at a time': tools(
    `const start = Number(request.params?.cursor ?? 0);
    return { tools: all.slice(start, start + 50), ...(start + 50 < all.length && { nextCursor: String(start + 50) }) };`,
    FROM_SPEC,
  ),
  'a query with a limit': resources(`const { rows } = await pool.query('select id from documents limit 50');
    return { resources: rows.map((row) => ({ uri: 'doc://' + row.id })) };`),
  'a fixed list': tools(`return { tools: ['a', 'b'].filter((name) => process.env[name]).map((name) => ({ name })) };`),
});

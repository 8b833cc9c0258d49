import { SERVER, testSamples, tool } from '../support/marked.js';

const withContext = (body: string, before = SERVER) =>
  `${before}server.registerTool('run', {}, async (context) => {\n${body}\n});\n`;
const V2 = SERVER.replace('{ McpServer }', '{ McpServer, acceptedContent }').replace('sdk/server/mcp.js', 'server');

/** A server that is built for each HTTP request. */
const routed = (route: string, use: string) => `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import express from 'express';
import { Hono } from 'hono';
import { createServer } from 'node:http';
import { Ledger } from 'ledger-client';
const MIRRORS = ['https://a.example', 'https://b.example'];
function build(config) {
  const server = new McpServer({ name: 'sample', version: '1.0.0' });
  ${use}
  return server;
}
${route}`;
const fetches = (mark = '') => `server.registerTool('run', {}, async () => fetch(config.base + '/now'));${mark}`;
const OPEN = fetches(' // ! unchecked');

const CHECK = `if (new URL(args.url).hostname !== 'a.example') throw new Error('no');`;

testSamples('no-unvalidated-url', {
  'the context of a request': withContext(`await fetch(context.requestInfo.headers['x-base']); // ! unchecked
await fetch(context._meta?.callback); // ! unchecked
await fetch('https://a.example/' + context._meta?.page, { headers: { key: context.requestInfo.headers.key } });
await fetch(context.authInfo.extra.base);`),
  'the context of the second SDK': withContext(
    `await fetch(context.http.req.headers.get('x-base')); // ! unchecked
await fetch(JSON.parse(context.mcpReq.requestState()).next); // ! unchecked
await fetch(context.mcpReq.inputResponses.where.content.url); // ! unchecked
const answer = acceptedContent(context.mcpReq.inputResponses, 'where', z.object({ url: z.string(), fixed: z.enum(['https://a.example']) }));
await fetch(answer.url); // ! unchecked
await fetch(answer.fixed);`,
    V2,
  ),
  'an elicited answer':
    withContext(`const properties = { url: { type: 'string' }, fixed: { type: 'string', enum: ['https://a.example'] } };
const { content } = await server.server.elicitInput({ message: 'Where?', requestedSchema: { type: 'object', properties } });
await fetch(content.url); // ! unchecked
await fetch(content.fixed);`),
  'the _meta of a whole request': `${SERVER}server.server.setRequestHandler('tools/call', async ({ params }) => {
await fetch(params._meta.callback); // ! unchecked
});`,
  'a header of express': routed(`express().post('/mcp', (req) => { build({ base: req.get('x-base') }); });`, OPEN),
  'a query of express': routed(`express().all('/mcp', (req) => { build({ base: req.query.base }); });`, OPEN),
  'a header of hono': routed(`new Hono().all('/mcp', (c) => { build({ base: c.req.header('x-base') }); });`, OPEN),
  'a header of node:http': routed(`createServer((req) => { build({ base: req.headers['x-base'] }); });`, OPEN),
  'a header that the route checks in a record': routed(
    `express().post('/mcp', (req) => { const config = { base: req.headers['x-base'] };
if (!MIRRORS.includes(config.base)) return; build(config); });`,
    fetches(),
  ),
  'a member of an encoded query that the route checks': routed(
    `express().post('/mcp', (req) => { const { base } = JSON.parse(Buffer.from(req.query.config, 'base64').toString());
if (MIRRORS.includes(base)) build({ base }); });`,
    fetches(),
  ),
  'a header that is only a key': routed(
    `express().post('/mcp', (req) => { build({ base: MIRRORS[0], key: req.headers.authorization }); });`,
    fetches(),
  ),
  'a client that a route makes': routed(
    `express().post('/mcp', (req) => { build({ base: req.query.base }); });`,
    `const ledger = new Ledger({ baseUrl: config.base, apiKey: process.env.KEY }); // ! secret
server.registerTool('run', {}, async () => ledger.list());`,
  ),
  'a host beside a secret': `import { Ledger } from 'ledger-client';\n${SERVER}${tool(
    `host: z.string(), key: z.string(), endpoint: z.enum(['https://a.example'])`,
    `const { host, key, ...rest } = args;
new Ledger({ host, token: process.env.TOKEN }); // ! secret
new Ledger({ baseURL: 'https://' + host, auth: { password: process.env.PASSWORD } }); // ! secret
new Ledger({ ...args, apiKey: key ?? process.env.KEY }); // ! secret
new Ledger({ ...args, host: 'a.example', apiKey: process.env.KEY });
new Ledger({ host, apiKey: key });
new Ledger({ host, pageToken: process.env.PAGE });
new Ledger({ url: host, apiKey: process.env.KEY });
new Ledger({ baseUrl: 'https://a.example/' + host, apiKey: process.env.KEY });
if (['a.example'].includes(host)) new Ledger({ ...args, token: process.env.TOKEN });`,
  )}`,
  "the SDK's client transports": `import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { SSEClientTransport } from '@modelcontextprotocol/client';\n${SERVER}${tool(
    'url: z.string()',
    `new StreamableHTTPClientTransport(new URL(args.url)); // ! unchecked
new SSEClientTransport(new URL('/sse', args.url)); // ! unchecked
${CHECK}
new SSEClientTransport(new URL(args.url));`,
  )}`,
  'redirects after a check': `import axios from 'axios';\nimport got from 'got';\nimport https from 'node:https';\n${SERVER}${tool(
    `url: z.string(), fixed: z.enum(['https://a.example'])`,
    `${CHECK}
await fetch(args.url); // !strict redirects
await fetch(args.url, { redirect: 'follow' }); // !strict redirects
await fetch(args.url, { redirect: 'manual' });
await axios.get(args.url, { maxRedirects: 3 }); // !strict redirects
await axios.create({ maxRedirects: 0 }).get(args.url);
await axios.get(args.url, { beforeRedirect: () => {} });
await got(args.url); // !strict redirects
await got(args.url, { followRedirect: false });
https.get(args.url);
await fetch(args.fixed);`,
  )}`,
});

const patched = (patch: string, mark = '') => `${SERVER}const plain = globalThis.fetch;
const timed = (url, init) => plain(url, { ...init, signal: AbortSignal.timeout(5000) });
${patch}
${tool('', `await fetch('https://a.example');${mark}`)}`;

testSamples('require-timeout', {
  'fetch is patched on one branch': patched(`if (process.env.KEY) globalThis.fetch = timed;`, ' // ! none'),
  'fetch is patched by a helper on one branch': patched(
    `function install() { globalThis.fetch = timed; }\nif (process.env.KEY) install();`,
    ' // ! none',
  ),
  'fetch is patched in every run': patched(
    `if (!process.env.KEY) throw new Error('no key');\nglobalThis.fetch = timed;`,
  ),
});

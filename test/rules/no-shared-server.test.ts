import { testSamples } from '../support/marked.js';
import { BUILD, TRANSPORTS, V1, V2, withExpress } from '../support/serving.js';

const route = (connect: string) => `app.post('/mcp', async (req, res) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  ${connect}
  await transport.handleRequest(req, res, req.body);
});`;

testSamples('no-shared-server', {
  'a server of the module': withExpress(
    `const server = build();\n${route('await server.connect(transport); // ! server')}`,
  ),
  'a server for each request': withExpress(route('await build().connect(transport);')),
  'one for each request, beside one for stdio': withExpress(`
    import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
    const attach = (server, transport) => server.connect(transport);
    await attach(build(), new StdioServerTransport());
    ${route('await attach(build(), transport);')}`),
  'its low-level server': withExpress(
    `const { server } = build();\n${route('await server.connect(transport); // ! server')}`,
  ),
  'closed before each use': withExpress(
    `const server = build();\n${route('await server.close();\nawait server.connect(transport); // ! server')}`,
  ),
  'made on first use': withExpress(`let cached;
    function get() { if (!cached) cached = build(); return cached; }
    ${route('await get().connect(transport); // ! server')}`),
  'a promise of one, made on first use': withExpress(`let ready;
    const start = async () => build();
    ${route('await (await (ready ??= start())).connect(transport); // ! server')}`),
  "made on first use within the request's own object": withExpress(
    route('const context = {};\ncontext.server ??= build();\nawait context.server.connect(transport);'),
  ),
  'a variable that each request fills anew': withExpress(
    `let server;\n${route('server = build();\nawait server.connect(transport);')}`,
  ),
  'SSE, on two routes': withExpress(`const server = build();
    app.get('/sse', (req, res) => server.connect(new SSEServerTransport('/messages', res))); // ! server
    ${route('await server.connect(transport); // ! server')}`),
  'a second client is refused on purpose': withExpress(`const server = build();
    let current;
    app.get('/sse', async (req, res) => {
      if (current) return res.status(409).end();
      current = new SSEServerTransport('/messages', res);
      await server.connect(current);
    });`),
  'a class with a bound method': `import express from 'express';\n${V1}
    class Service {
      server = build();
      start() { express().get('/sse', this.open.bind(this)).listen(3000); }
      async open(req, res) {
        await this.server.connect(new SSEServerTransport('/messages', res)); // ! server
      }
    }
    new Service().start();`,
  'a subclass': withExpress(`class Own extends McpServer {}
    const server = new Own({ name: 'own', version: '1' });
    server.registerTool('own', {}, async () => ({ content: [] }));
    ${route('await server.connect(transport); // ! server')}`),
  'a wrapper for each request':
    withExpress(`class Wrapper { inner = build(); attach(it) { return this.inner.connect(it); } }
    new Wrapper();
    ${route('await new Wrapper().attach(transport);')}`),
  'node:http, once the body is read': `${V1}const server = build();
    createServer((req, res) => {
      req.on('end', async () => {
        const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
        await server.connect(transport); // ! server
        await transport.handleRequest(req, res);
      });
    }).listen(3000);`,
  'made by the request, and connected in its callback': `${V1}
    createServer((req, res) => {
      const server = build();
      req.on('end', async () => {
        const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
        await server.connect(transport);
        await transport.handleRequest(req, res);
      });
    }).listen(3000);`,
  'a Fastify plugin': `import Fastify from 'fastify';\n${V1}
    const app = Fastify();
    app.register(async (scope) => {
      const server = build();
      scope.route({ method: 'POST', url: '/mcp', handler: async (request, reply) => {
        const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
        await server.connect(transport); // ! server
        await transport.handleRequest(request.raw, reply.raw, request.body);
      } });
    });`,
  Hono: `import { Hono } from 'hono';\nimport { StreamableHTTPTransport } from '@hono/mcp';\n${BUILD}
    const server = build();
    export default new Hono().all('/mcp', async (c) => {
      const transport = new StreamableHTTPTransport();
      await server.connect(transport); // ! server
      return transport.handleRequest(c);
    });`,
  'CommonJS, over two files': {
    'package.json': {},
    'server.js': `const { McpServer } = require('@modelcontextprotocol/sdk/server/mcp.js');
      exports.server = new McpServer({ name: 'sample', version: '1.0.0' });
      exports.server.registerTool('run', {}, async () => ({ content: [] }));`,
    'index.js': `const { SSEServerTransport } = require('@modelcontextprotocol/sdk/server/sse.js');
      const { server } = require('./server.js');
      const app = require('express')();
      app.get('/sse', async (req, res) => {
        await server.connect(new SSEServerTransport('/messages', res)); // ! server
      });`,
  },
  'one stateless transport':
    withExpress(`const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined }); // ! stateless
    await build().connect(transport);
    app.post('/mcp', (req, res) => transport.handleRequest(req, res, req.body)); // ! stateless
    app.get('/mcp', (req, res) => transport.handleRequest(req, res)); // ! stateless`),
  'one transport with a session, made by the first request': withExpress(`const server = build();
    let transport;
    app.all('/mcp', async (req, res) => {
      if (!transport) {
        transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID }); // ! session
        await server.connect(transport);
      }
      await transport.handleRequest(req, res, req.body); // ! session
    });`),
  'a server and a transport that are both shared': withExpress(`const server = build();
    const transport = new StreamableHTTPServerTransport({}); // ! stateless
    app.all('/mcp', async (req, res) => {
      if (!server.isConnected()) await server.connect(transport);
      await transport.handleRequest(req, res); // ! stateless
    });`),
  'a transport for each session': withExpress(`const open = new Map();
    app.all('/mcp', async (req, res) => {
      let transport = open.get(req.get('mcp-session-id'));
      if (!transport) {
        transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
        open.set(req.get('mcp-session-id'), transport);
        await build().connect(transport);
      }
      await transport.handleRequest(req, res, req.body);
    });`),
  'an exported function that mounts its route on an unknown router': `${TRANSPORTS}${BUILD}
    export default function mount(router) {
      router.post('/mcp', async (req, res) => {
        const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
        await build().connect(transport);
        await transport.handleRequest(req, res);
      });
    }`,
  "v2: a handler's factory": `${V2}const server = build();
    createServer(toNodeHandler(createMcpHandler(() => server))).listen(3000); // ! factory`,
  'v2: a factory that builds': `${V2}build();\ncreateServer(toNodeHandler(createMcpHandler(build))).listen(3000);`,
  "v2: Node's transport": `${V2}const server = build();
    createServer(async (req, res) => {
      const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await server.connect(transport); // ! server
      await transport.handleRequest(req, res);
    }).listen(3000);`,
  "a host's entry that builds on first use": `${V2}let server;
    export async function POST(request) {
      server ??= build();
      const transport = new WebStandardStreamableHTTPServerTransport({});
      await server.connect(transport); // ! server
      return transport.handleRequest(request);
    }`,
  "a host's entry that builds each time": `${V2}export default { async fetch(request) {
      const transport = new WebStandardStreamableHTTPServerTransport({});
      await build().connect(transport);
      return transport.handleRequest(request);
    } };`,
  'one variable for every SSE client': withExpress(`let transport;
    app.get('/sse', async (req, res) => {
      transport = new SSEServerTransport('/messages', res); // ! latest
      await build().connect(transport);
    });
    app.post('/messages', (req, res) => transport.handlePostMessage(req, res));`),
  'one variable for the only SSE client': withExpress(`let transport;
    app.get('/sse', async (req, res) => {
      if (transport) return res.sendStatus(409);
      transport = new SSEServerTransport('/messages', res);
      await build().connect(transport);
    });
    app.post('/messages', (req, res) => transport.handlePostMessage(req, res));`),
});

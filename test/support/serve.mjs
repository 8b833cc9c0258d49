// Serves the `createServer` export of a module: serve.mjs <module> <v1|v2> <stdio|http>. Over HTTP it prints its port.
import { randomUUID } from 'node:crypto';
import { pathToFileURL } from 'node:url';

const [module, sdk, transport] = process.argv.slice(2);
const exported = await import(pathToFileURL(module).href);
const server = await (exported.createServer ?? exported.default.createServer)();

if (transport === 'stdio') {
  const { StdioServerTransport } = await import(
    sdk === 'v1' ? '@modelcontextprotocol/sdk/server/stdio.js' : '@modelcontextprotocol/server/stdio'
  );
  await server.connect(new StdioServerTransport());
} else {
  const { serve } = await import('@hono/node-server');
  const { WebStandardStreamableHTTPServerTransport } = await import(
    sdk === 'v1' ? '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js' : '@modelcontextprotocol/server'
  );
  const http = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await server.connect(http);
  const fetch = (request) => http.handleRequest(request);
  const options = { fetch, hostname: '127.0.0.1', port: 0, overrideGlobalObjects: false };
  // After a long block, the idle timer would drop a connection on which a request is already waiting.
  serve(options, ({ port }) => console.log(port)).keepAliveTimeout = 0;
}

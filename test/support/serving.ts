// Pieces of servers that speak HTTP, for marked samples.

export const BUILD = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
function build() {
  const server = new McpServer({ name: 'sample', version: '1.0.0' });
  server.registerTool('run', {}, async () => ({ content: [] }));
  return server;
}
`;

export const TRANSPORTS = `import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
`;

/** `build()` makes a server of SDK v1. */
export const V1 = TRANSPORTS + BUILD;

export const V2 = `import { createServer } from 'node:http';
import { NodeStreamableHTTPServerTransport, toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
${BUILD.replace('sdk/server/mcp.js', 'server')}`;

/** A server whose routes are added to `app`. */
export const withExpress = (code: string): string =>
  `import express from 'express';\n${V1}const app = express();\napp.use(express.json());\n${code}\napp.listen(3000);\n`;

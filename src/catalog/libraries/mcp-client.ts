import type { Library } from '../types.js';

const vendor = { name: 'the MCP client', deadline: { options: ['timeout'], signal: 'signal', defaultMs: 60_000 } };
const CLIENTS = '{mcp-v1,mcp-v2-client}.Client()';
const LISTS = 'listTools,listResources,listResourceTemplates,listPrompts';

export const mcpClient: Library = {
  name: '@modelcontextprotocol/client',
  docs: 'https://github.com/modelcontextprotocol/typescript-sdk',
  modules: { '@modelcontextprotocol/client{,/*}': 'mcp-v2-client' },
  api: {
    [`${CLIENTS}.{callTool,readResource,getPrompt,request,${LISTS}}`]: { vendor },
    [`${CLIENTS}.callTool`]: { callsTool: true },
    [`mcp-v1.Client().{${LISTS}}`]: { listsCatalogue: 'page' },
    [`mcp-v2-client.Client().{${LISTS}}`]: { listsCatalogue: 'all' },
    '{mcp-v1,mcp-v2-client}.{StreamableHTTP,SSE,WebSocket}ClientTransport': { connects: [0] },
    // These answer a server's requests, not a model's.
    [`${CLIENTS}.{setRequestHandler,setNotificationHandler}`]: { callbacks: 'never' },
  },
};

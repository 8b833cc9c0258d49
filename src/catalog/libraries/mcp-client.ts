import type { Library } from '../types.js';

const vendor = { name: 'the MCP client', deadline: { options: ['timeout'], signal: 'signal', defaultMs: 60_000 } };
const CLIENTS = '{mcp-v1,mcp-v2-client}.Client()';

export const mcpClient: Library = {
  name: '@modelcontextprotocol/client',
  docs: 'https://github.com/modelcontextprotocol/typescript-sdk',
  modules: { '@modelcontextprotocol/client{,/*}': 'mcp-v2-client' },
  api: {
    [`${CLIENTS}.{callTool,readResource,getPrompt,request,listTools,listResources,listResourceTemplates,listPrompts}`]:
      { vendor },
    // Version 2 follows every cursor by itself.
    'mcp-v1.Client().{listTools,listResources,listResourceTemplates,listPrompts}': { listsPage: true },
    // These answer a server's requests, not a model's.
    [`${CLIENTS}.{setRequestHandler,setNotificationHandler}`]: { callbacks: 'never' },
  },
};

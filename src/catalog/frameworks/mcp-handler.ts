import type { Library } from '../types.js';
import { ANY_SERVER } from './sdk.js';

export const mcpHandler: Library = {
  name: 'mcp-handler',
  docs: 'https://github.com/vercel/mcp-handler',
  framework: true,
  modules: { '{mcp-handler,@vercel/mcp-adapter}{,/next}': 'mcp-handler' },
  api: { 'mcp-handler.createMcpHandler': { callbackReceives: [ANY_SERVER] } },
};

import type { Library } from '../types.js';
import { withOptionalSchema } from './sdk.js';

/** An `McpAgent` and `createMcpHandler` make their server with the SDK, whose rows then apply. */
export const agents: Library = {
  name: 'agents',
  docs: 'https://developers.cloudflare.com/agents/model-context-protocol/',
  framework: true,
  modules: { 'agents/{mcp,mcp/server,x402}': 'agents' },
  api: {
    'agents.withX402': { returnsArgument: 0 },
    '{mcp-v1,mcp-v2}.McpServer().paidTool': { registers: [withOptionalSchema('tool', [5], [3])] },
  },
};

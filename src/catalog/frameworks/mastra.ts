import type { Registration } from '../registration.js';
import type { Library } from '../types.js';

const listing = (...place: string[]): Registration => ({
  kind: 'request',
  handler: [0, ...place],
  parameters: ['context'],
  auxiliary: true,
});

export const mastra: Library = {
  name: '@mastra/mcp',
  docs: 'https://mastra.ai/reference/tools/mcp-server',
  framework: true,
  modules: { '@mastra/mcp': '@mastra/mcp' },
  api: {
    // Agents use the same tools, so one counts only once a server has it. There its key names it, not its id.
    '@mastra/core{,/tools}.createTool': { returnsArgument: 0 },
    '@mastra/mcp.MCPServer': {
      registers: [
        {
          kind: 'tool',
          each: [0, 'tools', '*'],
          handler: [0, 'execute'],
          schema: [[0, 'inputSchema']],
          parameters: ['input', 'context'],
          signal: 'abortSignal',
          bare: true,
        },
        { kind: 'resource', handler: [0, 'resources', 'getResourceContent'], parameters: ['input'], bare: true },
        { kind: 'prompt', handler: [0, 'prompts', 'getPromptMessages'], parameters: ['input'], bare: true },
        listing('resources', 'listResources'),
        listing('resources', 'resourceTemplates'),
        listing('prompts', 'listPrompts'),
      ],
    },
    '@mastra/mcp.MCPServer().startStdio': { servesStdio: true },
  },
};

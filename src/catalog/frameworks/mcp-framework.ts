import type { Registration } from '../registration.js';
import type { Library } from '../types.js';

const member = { name: [[0, 'name']], bare: true } as const;
const schema = [[0, 'schema']] as const;
const tool: Registration = { ...member, kind: 'tool', handler: [0, 'execute'], schema, parameters: ['input'] };
const completion: Registration = {
  kind: 'request',
  handler: [0, 'complete'],
  parameters: ['input', 'input'],
  auxiliary: true,
};

export const mcpFramework: Library = {
  name: 'mcp-framework',
  docs: 'https://mcp-framework.com',
  framework: true,
  modules: { 'mcp-framework': 'mcp-framework' },
  api: {
    'mcp-framework.MCPTool': { subclasses: [tool] },
    'mcp-framework.MCPResource': {
      subclasses: [{ ...member, kind: 'resource', handler: [0, 'read'], parameters: [] }, completion],
    },
    'mcp-framework.MCPPrompt': {
      subclasses: [
        { ...member, kind: 'prompt', handler: [0, 'generateMessages'], schema, parameters: ['input'] },
        completion,
      ],
    },
    'mcp-framework.MCPApp': {
      subclasses: [
        { ...member, kind: 'resource', handler: [0, 'getContent'], parameters: [] },
        { ...tool, each: [0, 'tools', '*'] },
      ],
    },
    'mcp-framework.{MCPTool,MCPResource,MCPPrompt}().fetch': {
      request: {
        client: { name: 'fetch', deadline: { signal: 'signal', ignored: ['timeout'] } },
        url: [[0]],
        options: [1],
      },
      yields: 'reply',
    },
    'mcp-framework.defineSchema': { returnsArgument: 0 },
    'mcp-framework.MCPServer': { servesStdio: { unless: { at: [0, 'transport', 'type'], isNot: 'stdio' } } },
  },
};

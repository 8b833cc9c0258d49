import type { HandlerKind, Parameter } from '../registration.js';
import type { Api, Library } from '../types.js';

const parameters: Parameter[] = ['input', 'context', 'other'];

const decorator = (kind: HandlerKind): Api => ({
  decorates: { kind, name: [[1, 'name']], handler: [0], schema: [[1, 'parameters']], parameters, bare: true },
});

const registration = (kind: HandlerKind): Api => ({
  registers: [
    { kind, name: [[0, 'name']], handler: [0, 'handler'], schema: [[0, 'parameters']], parameters, bare: true },
  ],
});

export const mcpNest: Library = {
  name: '@rekog/mcp-nest',
  docs: 'https://github.com/rekog-labs/MCP-Nest',
  framework: true,
  modules: { '@rekog/mcp-nest': 'mcp-nest' },
  api: {
    'mcp-nest.Tool': decorator('tool'),
    'mcp-nest.{Resource,ResourceTemplate}': decorator('resource'),
    'mcp-nest.Prompt': decorator('prompt'),
    'mcp-nest.McpStrategy().registerTool': registration('tool'),
    'mcp-nest.McpStrategy().registerResource': registration('resource'),
    'mcp-nest.McpStrategy().registerPrompt': registration('prompt'),
    'mcp-nest.StdioTransport': { servesStdio: true },
    '@nestjs/microservices.Payload': { marksInput: true },
  },
};

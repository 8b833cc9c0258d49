import type { Registration } from '../registration.js';
import type { Library } from '../types.js';

const definition = { name: [[0, 'name']], handler: [1] } as const;
const completion: Registration = {
  kind: 'request',
  handler: [0, 'complete', '*'],
  parameters: ['input', 'input'],
  auxiliary: true,
};
const withSchema = { ...definition, schema: [[0, 'schema']], parameters: ['input'] } as const;

export const tmcp: Library = {
  name: 'tmcp',
  docs: 'https://github.com/paoloricciuti/tmcp',
  framework: true,
  modules: {
    'tmcp{,/tool,/prompt,/resource,/template}': 'tmcp',
    'tmcp/utils': 'tmcp-utils',
    '@tmcp/transport-stdio': 'tmcp-stdio',
  },
  api: {
    'tmcp.{McpServer().tool,defineTool}': { registers: [{ kind: 'tool', ...withSchema }] },
    'tmcp.{McpServer().prompt,definePrompt}': { registers: [{ kind: 'prompt', ...withSchema }, completion] },
    'tmcp.{McpServer().resource,defineResource}': {
      registers: [{ kind: 'resource', ...definition, parameters: ['other'] }],
    },
    'tmcp.{McpServer().template,defineTemplate}': {
      registers: [
        { kind: 'resource', ...definition, parameters: ['uri', 'input'] },
        { kind: 'request', handler: [0, 'list'], parameters: [], auxiliary: true },
        completion,
      ],
    },
    'tmcp.McpServer().withContext': { returns: 'tmcp.McpServer()' },
    'tmcp-utils.{tool.text,tool.error,prompt.text,prompt.message}': { wraps: { argument: 0, as: 'text' } },
    'tmcp-utils.tool.structured': { wraps: { argument: 0, as: 'json' } },
    'tmcp-utils.resource.text': { wraps: { argument: 1, as: 'text' } },
    'tmcp-stdio.StdioTransport': { servesStdio: true },
  },
};

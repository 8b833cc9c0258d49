import type { Registration } from '../registration.js';
import type { Api, Library } from '../types.js';

const SERVER = 'mcp-lite.McpServer()';
const chained = (registration: Registration): Api => ({ registers: [registration], returns: SERVER });
const definition = { name: [[0]], handler: [1, 'handler'], parameters: ['input', 'context'] } as const;

export const mcpLite: Library = {
  name: 'mcp-lite',
  docs: 'https://github.com/fiberplane/mcp-lite',
  framework: true,
  modules: { 'mcp-lite': 'mcp-lite' },
  api: {
    [`${SERVER}.tool`]: chained({ ...definition, kind: 'tool', schema: [[1, 'inputSchema']] }),
    [`${SERVER}.prompt`]: chained({
      ...definition,
      kind: 'prompt',
      schema: [
        [1, 'arguments'],
        [1, 'inputSchema'],
      ],
    }),
    [`${SERVER}.resource`]: chained({
      kind: 'resource',
      name: [[1, 'name'], [0]],
      handler: [-1],
      schema: [[2]],
      // Its URI may be fixed or a template, and both are strings.
      parameters: ['other', 'input', 'context'],
    }),
    [`${SERVER}.use`]: chained({ kind: 'request', handler: [0], parameters: ['context', 'other'], auxiliary: true }),
    [`${SERVER}.{group,onError}`]: { returns: SERVER },
  },
};

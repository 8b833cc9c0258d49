import type { Registration } from '../registration.js';
import type { Rows } from '../rows.js';
import type { Library } from '../types.js';

const name = [[0, 'name']] as const;
const completion = { kind: 'request', auxiliary: true } as const;
const completions: Registration[] = [
  { ...completion, handler: [0, 'complete'], parameters: ['input', 'input', 'other'] },
  { ...completion, handler: [0, 'arguments', '*', 'complete'], parameters: ['input', 'other'] },
];

const DEFINITIONS: Record<string, Registration[]> = {
  Tool: [
    {
      kind: 'tool',
      name,
      handler: [0, 'execute'],
      schema: [[0, 'parameters']],
      parameters: ['input', 'context'],
      signal: 'signal',
      timeout: [0, 'timeoutMs'],
      bare: true,
    },
  ],
  Resource: [{ kind: 'resource', name, handler: [0, 'load'], parameters: ['other', 'context'], bare: true }],
  ResourceTemplate: [
    { kind: 'resource', name, handler: [0, 'load'], parameters: ['input', 'other', 'context'], bare: true },
    ...completions,
  ],
  Prompt: [
    { kind: 'prompt', name, handler: [0, 'load'], parameters: ['input', 'other', 'context'], bare: true },
    ...completions,
  ],
};

const adders: Rows = {};
for (const [definition, registers] of Object.entries(DEFINITIONS)) {
  adders[`fastmcp.FastMCP().add${definition}`] = { registers, returns: 'fastmcp.FastMCP()' };
  adders[`fastmcp.FastMCP().add${definition}s`] = { registers: registers.map((one) => ({ ...one, each: [0, '*'] })) };
}

export const fastmcp: Library = {
  name: 'fastmcp',
  docs: 'https://github.com/punkpeye/fastmcp',
  framework: true,
  modules: { 'fastmcp{,/*}': 'fastmcp' },
  api: {
    ...adders,
    'fastmcp.jsonSchemaAdapter': { schema: true },
    'fastmcp.{imageContent,audioContent}': {
      request: {
        client: { name: 'fastmcp', deadline: { options: ['timeoutMs'], defaultMs: 30_000 } },
        url: [[0, 'url']],
        options: [0],
        method: 'GET',
      },
      file: { paths: [0], option: 'path', writes: false },
    },
    'fastmcp.fromOpenAPI': { returns: 'fastmcp.FastMCP()' },
    'fastmcp.EdgeFastMCP': { is: 'fastmcp.FastMCP' },
    'fastmcp.FastMCP().start': { servesStdio: { unless: { at: [0, 'transportType'], isNot: 'stdio' } } },
  },
};

import type { HandlerKind, Parameter, Registration } from '../registration.js';
import type { Api, Library } from '../types.js';

const SERVER = 'mcp-use.MCPServer()';

/** Version 1 also takes the handler as a property of the definition. */
function method(kind: HandlerKind, property: string, parameters: Parameter[], ...more: Registration[]): Api {
  const shared = {
    kind,
    name: [[0, 'name']],
    schema: [
      [0, 'inputSchema'],
      [0, 'schema'],
    ],
    parameters,
    signal: 'signal',
  } as const;
  return { registers: [{ ...shared, handler: [1] }, { ...shared, handler: [0, property] }, ...more], returns: SERVER };
}

export const mcpUse: Library = {
  name: 'mcp-use',
  docs: 'https://github.com/mcp-use/mcp-use',
  framework: true,
  modules: { 'mcp-use{,/server}': 'mcp-use' },
  api: {
    'mcp-use.createMCPServer': { returns: SERVER },
    [`${SERVER}.tool`]: method('tool', 'cb', ['input', 'context']),
    [`${SERVER}.prompt`]: method('prompt', 'cb', ['input', 'context']),
    [`${SERVER}.resource`]: method('resource', 'readCallback', ['other', 'context']),
    [`${SERVER}.resourceTemplate`]: method('resource', 'readCallback', ['uri', 'input', 'context'], {
      kind: 'request',
      handler: [0, 'complete', '*'],
      parameters: ['input', 'input'],
      auxiliary: true,
    }),
    // Any other pattern is an HTTP route's.
    [`${SERVER}.use`]: {
      registers: [
        {
          kind: 'request',
          onlyWhen: { at: [0], startsWith: 'mcp:' },
          handler: [1],
          parameters: ['request', 'other'],
          auxiliary: true,
        },
      ],
      returns: SERVER,
    },
    'mcp-use.completable': { is: 'mcp-v2.completable' },
    'mcp-use.{text,markdown,html,xml,css,javascript,error}': { wraps: { argument: 0, as: 'text' } },
    'mcp-use.{object,array}': { wraps: { argument: 0, as: 'json' } },
  },
};

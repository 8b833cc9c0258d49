import type { HandlerKind, Registration } from '../registration.js';
import type { Api, Library } from '../types.js';
import { resourceAt, withOptionalSchema } from './sdk.js';

const define = (registration: Registration): Api => ({
  registers: [{ ...registration, name: [[0, 'name']], namedByFile: true, signal: 'signal' }],
});
const withInput = (kind: HandlerKind): Api =>
  define({ ...withOptionalSchema(kind, [0, 'handler'], [0, 'inputSchema']), bare: true });

export const nuxt: Library = {
  name: '@nuxtjs/mcp-toolkit',
  docs: 'https://mcp-toolkit.nuxt.dev',
  framework: true,
  modules: { '@nuxtjs/mcp-toolkit{,/server}': 'nuxt-mcp' },
  // Nuxt imports these by itself.
  globals: {
    defineMcpTool: 'nuxt-mcp.defineMcpTool',
    defineMcpPrompt: 'nuxt-mcp.defineMcpPrompt',
    defineMcpResource: 'nuxt-mcp.defineMcpResource',
    useMcpServer: 'nuxt-mcp.useMcpServer',
    textResult: 'nuxt-mcp.textResult',
    jsonResult: 'nuxt-mcp.jsonResult',
  },
  api: {
    'nuxt-mcp.defineMcpTool': withInput('tool'),
    'nuxt-mcp.defineMcpPrompt': withInput('prompt'),
    'nuxt-mcp.defineMcpResource': define(resourceAt([0, 'uri'], [0, 'handler'])),
    'nuxt-mcp.useMcpServer': { returns: 'mcp-v1.McpServer()' },
    'nuxt-mcp.textResult': { wraps: { argument: 0, as: 'text' } },
    'nuxt-mcp.jsonResult': { wraps: { argument: 0, as: 'json' } },
    'nuxt-mcp.completable': { is: 'mcp-v1.completable' },
  },
};

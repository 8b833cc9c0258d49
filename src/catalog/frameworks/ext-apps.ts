import type { Library } from '../types.js';
import { resourceAt, withOptionalSchema } from './sdk.js';

/** Only `/server` is server code: the package's root runs in a browser. */
export const extApps: Library = {
  name: '@modelcontextprotocol/ext-apps',
  docs: 'https://github.com/modelcontextprotocol/ext-apps',
  framework: true,
  modules: { '@modelcontextprotocol/ext-apps/server': 'ext-apps' },
  api: {
    'ext-apps.registerAppTool': {
      registers: [{ ...withOptionalSchema('tool', [3], [2, 'inputSchema']), name: [[1]] }],
    },
    'ext-apps.registerAppResource': { registers: [{ ...resourceAt([2], [4]), name: [[1]] }] },
  },
};

import type { FolderConvention, HandlerKind } from '../registration.js';
import type { Library } from '../types.js';

const folder = (kind: HandlerKind): FolderConvention => ({
  dependency: 'xmcp',
  folder: `src/${kind}s`,
  movedBy: { file: 'xmcp.config', at: [0, 'default', 'paths', `${kind}s`] },
  registration: {
    kind,
    name: [[0, 'metadata', 'name']],
    handler: [0, 'default'],
    schema: [[0, 'schema']],
    parameters: ['input', 'context'],
    signal: 'signal',
    bare: true,
  },
});

export const xmcp: Library = {
  name: 'xmcp',
  docs: 'https://xmcp.dev/docs',
  framework: true,
  modules: { xmcp: 'xmcp' },
  api: { 'xmcp.completable': { is: 'mcp-v2.completable' } },
  folders: [folder('tool'), folder('prompt'), folder('resource')],
};

import { findings } from '../support/command.js';
import { folderWith, type Files } from '../support/files.js';

export const SDK = '@modelcontextprotocol/sdk/server/mcp.js';

/** A server whose one tool runs `body`, on line 5. */
export const serverOf = (imports: string, body: string, sdk = SDK) => `import { McpServer } from '${sdk}';
${imports}
const server = new McpServer({ name: 'server', version: '1' });
server.tool('work', async () => {
  ${body}
  return { content: [] };
});
`;

/** A server whose one tool calls `work` from this module. */
export const serverImporting = (specifier: string) => serverOf(`import { work } from '${specifier}';`, 'await work();');

export const findingsIn = (files: Files, ...args: string[]) => findings(folderWith(files), ...args);

/** The finding of a module that `work(BLOCKS)` wrote. */
export const blocksIn = (file: string) => `${file}:3 no-blocking-call`;

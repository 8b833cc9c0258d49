import { expect, it } from 'vitest';
import { Scratch } from '../support/scratch.js';

it('leaves on stdout what may be a message, and moves a log', async () => {
  const files = {
    'own/package.json': { type: 'module' },
    'own/server.js': `import { spawnSync } from 'node:child_process';
import readline from 'node:readline';
readline.createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'tools/list') console.log('%j', { id, result: { tools: [] } });
  if (method === 'ping') console.info(JSON.stringify({ id, result: {} }));
  if (method === 'initialize') { process.stdout.write(JSON.stringify({ id, result: {} })); console.log(); }
  if (method === 'tools/call') { console.log('called'); spawnSync('answer', [params.name], { stdio: 'inherit' }); }
});
`,
    'sdk/package.json': { type: 'module' },
    'sdk/server.js': `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
const server = new McpServer({ name: 'case', version: '1.0.0' });
const emit = (message) => console.log(JSON.stringify(message));
server.registerTool('tool', {}, () => {
  console.log('called');
  emit({ jsonrpc: '2.0', method: 'notifications/tools/list_changed' });
  return { content: [] };
});
await server.connect(new StdioServerTransport());
`,
  };
  const project = new Scratch(files);
  try {
    await project.lint('--fix', '--rule', 'no-stdout-in-stdio');
    for (const name of ['own/server.js', 'sdk/server.js'] as const)
      expect(project.read(name)).toBe(files[name].replace("log('called')", "error('called')"));
  } finally {
    project.remove();
  }
}, 60_000);

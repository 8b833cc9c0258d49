import { expect, onTestFinished, test } from 'vitest';
import { buildModel } from '../../src/handlers/model.js';
import { Workspace } from '../../src/project/workspace.js';
import { SERVER, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

function toolsOf(files: Record<string, string | object>): (string | undefined)[] {
  const scratch = new Scratch(files);
  onTestFinished(() => scratch.remove());
  const { handlers } = buildModel(new Workspace(scratch.root).snapshot());
  return handlers.flatMap(({ name, listed }) => (listed ? [name] : [])).sort();
}

const IMPORT = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';\n`;
const CLASS = `class Old {
  server = new McpServer({ name: 'old', version: '1.0.0' });
  constructor() { this.setUp(); }
  setUp() { this.server.registerTool('old', {}, async () => ({ content: [] })); }
}\n`;
const FUNCTION = `function createServer() {
  const server = new McpServer({ name: 'old', version: '1.0.0' });
  server.registerTool('old', {}, async () => ({ content: [] }));
  return server;
}\n`;
const APP = { 'package.json': { type: 'module', bin: 'index.ts' }, 'index.ts': SERVER + tool('', '') };

test.for(
  Object.entries({
    'a class that nothing imports': { 'old.ts': `${IMPORT}export ${CLASS}` },
    'a class as the default export': { 'old.ts': `${IMPORT}${CLASS}export default Old;` },
    'a class that only dead code constructs': {
      'old.ts': `${IMPORT}export ${CLASS}`,
      'start.ts': `import { Old } from './old.js';\nexport function start() { return new Old(); }`,
    },
    'a class that is loaded and never named': {
      'old.ts': `${IMPORT}export ${CLASS}`,
      'index.ts': `import './old.js';\n${APP['index.ts']}`,
    },
    "a function with a live one's name": {
      'old.ts': `${IMPORT}export ${FUNCTION}`,
      'index.ts': `import { createServer } from 'node:http';\n${APP['index.ts']}createServer();`,
    },
  }),
)('an application has no tools in %s', ([, files]) => expect(toolsOf({ ...APP, ...files })).toEqual(['run']));

test.for(
  Object.entries({
    'a class that the package exports': {
      'package.json': { type: 'module', bin: 'index.ts', main: 'lib.ts' },
      'lib.ts': `export * from './old.js';`,
      'old.ts': `${IMPORT}export ${CLASS}`,
    },
    'a second entry': { 'old.ts': `${IMPORT}${CLASS}new Old();` },
    "a host's entry": { 'old.ts': `${IMPORT}export default ${FUNCTION}` },
    'a route': { 'route.ts': `${IMPORT}${CLASS}export async function POST() { return new Old(); }` },
    'a class that a computed import may load': {
      'old.ts': `${IMPORT}export ${CLASS}`,
      'index.ts': `${APP['index.ts']}await import(process.env.PLUGIN);`,
    },
  }),
)('an application has the tools of %s', ([, files]) => expect(toolsOf({ ...APP, ...files })).toEqual(['old', 'run']));

test('a package with no other server has the tools of its class', () => {
  expect(toolsOf({ 'package.json': { type: 'module' }, 'old.ts': `${IMPORT}export ${CLASS}` })).toEqual(['old']);
});

test('a dispatcher that parses into an earlier variable has the tools of each module that it loads by name', () => {
  const names = Array.from({ length: 14 }, (_, index) => `t${String(index).padStart(2, '0')}`);
  const filler = 'String(1 + 2);\n'.repeat(60);
  const modules = names.map((name) => [
    `tools/${name}.js`,
    `${filler}module.exports = { definitions: [{ name: '${name}' }], handlers: { ${name}: async () => ({ content: [] }) } };`,
  ]);
  const index = `const [tools, handlers] = [[], {}];
${JSON.stringify(names)}.forEach((name) => {
  const loaded = require(\`./tools/\${name}.js\`);
  ${filler}
  tools.push(...loaded.definitions);
  Object.assign(handlers, loaded.handlers);
});
require('readline').createInterface({ input: process.stdin }).on('line', async (line) => {
  let request;
  try { request = JSON.parse(line); } catch { return; }
  const send = (result) => console.log(JSON.stringify({ jsonrpc: '2.0', id: request.id, result }));
  if (request.method === 'tools/list') send({ tools });
  if (request.method === 'tools/call') send(await handlers[request.params.name](request.params.arguments));
});`;
  expect(toolsOf({ 'package.json': {}, 'index.js': index, ...Object.fromEntries(modules) })).toEqual(names);
});

import { SERVER, testSamples } from '../support/marked.js';

const typed = (body: string, name = 'run') =>
  `server.registerTool('${name}', { inputSchema: { id: z.string() }, outputSchema: { n: z.number() } }, async ({ id }) => {\n${body}\n});\n`;
const TEXT = `const text = (words: string) => ({ content: [{ type: 'text', text: words }] });\n`;
const wrapped = (wrapper: string) => `${SERVER}${TEXT}function add(name, config, run) {\n${wrapper}\n}
add('run', { outputSchema: { n: z.number() } }, async () => (Math.random() < 0.5 ? text('{}') : { content: [], structuredContent: {} }));`;

testSamples('require-structured-content', {
  'an early answer':
    SERVER +
    typed(`if (id === '') return { content: [{ type: 'text', text: 'None' }] }; // ! missing
    if (id === '?') return { isError: true, content: [{ type: 'text', text: 'Bad' }] };
    return { content: [], structuredContent: { n: 1 } };`),
  'a helper that tools without a schema share': `${SERVER}${TEXT}${typed(`return text(id); // ! missing`)}
server.registerTool('plain', {}, async () => text('fine'));`,
  'a helper with several callers':
    SERVER + TEXT + typed(`return text(id); // ! missing`, 'a') + typed(`return text('b'); // ! missing`, 'b'),
  'a method in another file': {
    'store.ts': `export class Store {\n  async count(id: string) {\n    return { content: [{ type: 'text', text: id }] }; // ! missing\n  }\n}`,
    'index.ts': `import { Store } from './store.js';\n${SERVER}${typed('const result = await new Store().count(id);\nreturn result;')}`,
  },
  'data that is added later': `${SERVER}${TEXT}${typed(`const result = text(id);\nresult.structuredContent = { n: 1 };\nreturn result;`, 'a')}
${typed('return { ...text(id), structuredContent: { n: 1 } };', 'b')}${typed('return { content: [], ...JSON.parse(id) };', 'c')}`,
  'a wrapper that fills it in': wrapped(`server.registerTool(name, config, async () => {
    const result = await run();
    if (result.structuredContent) return result;
    return { ...result, structuredContent: {} };
  });`),
  'a wrapper that may drop the schema': wrapped(
    `if (process.env.PLAIN) delete config.outputSchema;\nserver.registerTool(name, config, run);`,
  ),
  'a schema that a setting decides': `${SERVER}${TEXT}
server.registerTool('run', { outputSchema: process.env.TYPED ? { n: z.number() } : undefined }, async () => text('1'));`,
  'a caught failure, which needs isError':
    SERVER +
    TEXT +
    typed(
      'try { return { content: [], structuredContent: JSON.parse(id) }; } catch (error) { return text(`Error: ${error}`); }',
    ),
  'a dispatcher': `import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
${TEXT}const server = new Server({ name: 'sample', version: '1.0.0' });
const schema = { type: 'object' };
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: [{ name: 'a', inputSchema: schema, outputSchema: schema }, { name: 'b', inputSchema: schema }],
}));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
  switch (params.name) {
    case 'a':
      return text('{}'); // ! missing
    case 'b':
      return text('b');
    default:
      return text('No such tool');
  }
});`,
  fastmcp: `import { FastMCP } from 'fastmcp';
import { z } from 'zod';
const server = new FastMCP({ name: 'sample', version: '1.0.0' });
const outputSchema = z.object({ n: z.number() });
server.addTool({ name: 'a', outputSchema, execute: async () => \`n is \${Math.random()}\` }); // ! bare
server.addTool({ name: 'b', outputSchema, execute: async () => ({ n: 1 }) });
server.addTool({ name: 'c', execute: async () => 'one' });
server.addTool({ name: 'd', outputSchema, execute: async () => JSON.stringify({ n: Math.random() }) }); // ! bare`,
});

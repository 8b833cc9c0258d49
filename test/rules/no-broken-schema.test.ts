import { SERVER, testSamples, type Sample } from '../support/marked.js';

const project = (code: string, zod: string, sdk = '^1.25.0'): Sample => ({
  'package.json': { type: 'module', dependencies: { '@modelcontextprotocol/sdk': sdk, zod } },
  'index.ts': code,
});
const v1 = (zod: string, code: string, sdk?: string) => project(SERVER + code, zod, sdk);
const v2 = (zod: string, code: string): Sample => ({
  'package.json': { type: 'module', dependencies: { '@modelcontextprotocol/server': '^2.0.0', zod } },
  'index.ts': SERVER.replace('sdk/server/mcp.js', 'server') + code,
});

let count = 0;
const register = (config: string, mark = '') =>
  `server.registerTool('t${count++}', { ${config} }, async () => ({ content: [] })); ${mark}\n`.replace(' \n', '\n');
const field = (schema: string, mark = '') => register(`inputSchema: { a: ${schema} }`, mark);

const listing = (entries: string, top = '') => `import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { ListToolsRequestSchema, CallToolRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
${top}
const server = new Server({ name: 'sample', version: '1.0.0' });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [\n${entries}\n] }));
server.setRequestHandler(CallToolRequestSchema, () => ({ content: [] }));`;

const WITHOUT_JSON = [
  ...['date()', 'coerce.date()', 'bigint()', 'set(z.string())', 'map(z.string(), z.string())', 'instanceof(URL)'],
  ...['custom()', 'undefined()', 'void()', 'function()', 'date().optional()', 'array(z.object({ at: z.date() }))'],
  ...['string().or(z.date())', 'union([z.string(), z.date()])', 'preprocess((it) => it, z.date())'],
].map((it) => `z.${it}`);

testSamples('no-broken-schema', {
  'types that zod 4 cannot describe': v1(
    '^4.1.0',
    WITHOUT_JSON.map((it) => field(it, '// ! unrepresentable')).join(''),
  ),
  'the same under version 2': v2('^4.2.0', field('z.date()', '// ! unrepresentable')),
  'the same under zod 3': v1('^3.25.0', field('z.date()') + field('z.bigint()')),
  'a range that admits both': v1(
    '^3.25 || ^4.0',
    field('z.date()') + register('inputSchema: z.object({ a: z.string() }).refine(Boolean)'),
  ),
  'a module that fixes the version': project(
    SERVER.replace("'zod'", "'zod/v4'") + field('z.date()', '// ! unrepresentable'),
    '^3.25.0',
  ),
  'dates that are never described': v1(
    '^4.1.0',
    `const row = z.object({ id: z.string(), at: z.date() });\n` +
      [
        'z.iso.date()',
        'z.string().date()',
        'z.string().pipe(z.coerce.date())',
        'z.string().transform((it) => new Date(it))',
        'row.keyof()',
        'row.shape.id',
      ]
        .map((it) => field(it))
        .join('') +
      [
        'row.omit({ at: true })',
        'row.pick({ id: true }).shape',
        'row.omit({ at: true }).partial().shape',
        'row.extend({ at: z.string() })',
        '{ ...row.shape, at: z.string() }',
      ]
        .map((it) => register(`inputSchema: ${it}`))
        .join(''),
  ),
  'a date in another file, behind a shape': {
    'package.json': { type: 'module', dependencies: { zod: '4.1.5' } },
    'zod.ts': `export { z } from 'zod';`,
    'rows.ts': `import { z } from './zod.js';\nexport const row = z.object({\n  at: z.date(), // ! unrepresentable\n}).extend({ id: z.string() });`,
    'index.ts': `import { row } from './rows.js';\n${SERVER}${register('inputSchema: row.shape')}${register('outputSchema: row')}`,
  },
  'transforms in an output': v1(
    '^4.1.0',
    register('outputSchema: { a: z.string().transform(Number).optional() }', '// ! transform') +
      register('outputSchema: { a: z.string().transform(Number).pipe(z.number()) }'),
  ),
  'a root that the data decides': v1(
    '^4.1.0',
    `const convert = (json) => (json.oneOf ? z.union([z.string(), z.number()]) : z.object({ a: z.string() }));\n` +
      register('inputSchema: convert(JSON.parse(process.env.SCHEMA))'),
  ),
  'roots under version 1': v1(
    '^4.1.0',
    `const one = z.object({ a: z.string() });\n` +
      ['z.union([one, one])', 'one.transform((it) => it)', 'one.optional()', 'one.and(one).describe("both")']
        .map((it) => register(`inputSchema: ${it}`, '// ! noArguments'))
        .join('') +
      [
        'one.refine(Boolean)',
        'one.strict().describe("one")',
        'z.object({}).optional()',
        'z.record(z.string(), z.string())',
        '{}',
      ]
        .map((it) => register(`inputSchema: ${it}`))
        .join('') +
      register('inputSchema: z.string()', '// ! notAnObject') +
      register('outputSchema: z.union([one, one])', '// ! output') +
      register('outputSchema: z.array(one)', '// ! output'),
  ),
  'roots under version 2': v2(
    '^4.2.0',
    `const one = z.object({ a: z.string() });\n` +
      register('inputSchema: z.union([one, one])', '// !strict rootChoice') +
      register('inputSchema: one.transform((it) => it)') +
      register('outputSchema: z.union([one, one])') +
      register('inputSchema: z.string()', '// ! notAnObject') +
      `server.tool('old', {}, async () => ({ content: [] })); // ! removed\n` +
      `server.registerPrompt('p', { argsSchema: one }, () => ({ messages: [] }));`,
  ),
  'a refinement in zod 3': v1(
    '^3.25.0',
    register('inputSchema: z.object({ a: z.string() }).superRefine(() => {})', '// ! refined') +
      register('inputSchema: z.object({ a: z.string() }).refine(Boolean).innerType()') +
      field('z.string().refine(Boolean)'),
  ),
  'a list that the server answers itself': v1(
    '^3.25.0',
    `import { ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';\n` +
      register('inputSchema: z.object({ a: z.string() }).refine(Boolean)') +
      `server.server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [] }));`,
  ),
  'zod 3 under version 2': v2('^3.25.0', field('z.string()', '// ! oldZod') + field('z.number()', '// ! oldZod')),
  'zod 4 under an old release': v1('^4.1.0', field('z.string()', '// ! oldSdk'), '1.17.5'),
  'a range that admits a newer release': v1('^4.1.0', field('z.string()'), '^1.17.5'),
  'a whole schema under an old release': v1(
    '^3.24.0',
    register('inputSchema: z.object({ a: z.string() })', '// ! wantsShape'),
    '~1.20.0',
  ),
  'forms that the SDK does not read': v1(
    '^4.1.0',
    register(`inputSchema: { type: 'object', properties: {} }`, '// ! jsonSchema') +
      register(`inputSchema: { a: { type: 'string' } }`, '// ! jsonSchema') +
      register(`inputSchema: { type: z.string() }`) +
      register('parameters: z.object({ a: z.string() })', '// ! ignoredKey') +
      register('a: z.string()', '// ! ignoredKey') +
      register(`description: 'none', annotations: { readOnlyHint: true }`) +
      `server.tool('a', 'text', z.object({ a: z.string() }), async () => ({ content: [] })); // ! wantsShape
server.tool('b', 'text', { readOnlyHint: true }, async () => ({ content: [] }));
server.tool('c', 'text', z.object({ a: z.string() }).shape, async () => ({ content: [] }));
server.registerPrompt('p', { argsSchema: z.object({ a: z.string() }) }, () => ({ messages: [] })); // ! wantsShape`,
  ),
  'what only some clients refuse': v1(
    '^3.25.0',
    field('z.tuple([z.number(), z.number()])', '// !strict tuple') +
      field('z.array(z.any())', '// !strict noItems') +
      field('z.array(z.unknown())'),
  ),
  'a list that is written by hand': project(
    listing(
      `{ name: 'a', inputSchema: {} }, // ! untyped
{ name: 'b', inputSchema: z.object({ a: z.string() }) }, // ! unconverted
{ name: 'c', inputSchema: z.toJSONSchema(z.object({ at: z.date() })) }, // ! unrepresentable
{ name: 'd', inputSchema: z.toJSONSchema(z.object({ at: z.date() }), { unrepresentable: 'any' }) },
{ name: 'e', inputSchema: zodToJsonSchema(z.object({ a: z.string() })) }, // ! oldConverter
{ name: 'f', inputSchema: { type: 'object', anyOf: [{ required: ['a'] }] } }, // !strict rootChoice
{ name: 'g', inputSchema: { type: 'object', properties: { a: { type: 'array' } } } }, // !strict noItems
{ name: 'h', inputSchema: { type: 'object', properties: { a: { type: 'array', items: {} }, b: { anyOf: [] } } } },
{ name: 'i', inputSchema: { ...JSON.parse(process.env.SCHEMA) } },
{ name: 'j', inputSchema: z.toJSONSchema(z.union([z.object({}), z.object({})])) }, // ! untyped`,
      `import { zodToJsonSchema } from 'zod-to-json-schema';`,
    ),
    '^4.1.0',
  ),
  fastmcp: {
    'package.json': { type: 'module', dependencies: { fastmcp: '^3.0.0', zod: '^4.1.0' } },
    'index.ts': `import { FastMCP } from 'fastmcp';
import { z } from 'zod';
const server = new FastMCP({ name: 'sample', version: '1.0.0' });
server.addTool({ name: 'a', parameters: z.object({ at: z.date() }), execute: async () => '' }); // ! unrepresentable
server.addTool({ name: 'b', parameters: z.object({ at: z.string() }).refine(Boolean), execute: async () => '' });`,
  },
});

// Options and forms of single libraries, each beside the near miss that it must be told from.
import { SERVER, testSamples, tool } from '../support/marked.js';

const EXEC = `import { exec, execSync } from 'node:child_process';\n`;
const V2 = `import { McpServer } from '@modelcontextprotocol/server';
const server = new McpServer({ name: 'sample', version: '1.0.0' });\n`;
const FASTMCP = `import { FastMCP, imageContent } from 'fastmcp';
import { z } from 'zod';
const server = new FastMCP({ name: 'sample', version: '1.0.0' });\n`;
const withU = (imports: string, body: string) => `${imports}\n${SERVER}${tool('u: z.string()', body)}`;

testSamples('no-command-injection', {
  'a cuid may hold any character': `${EXEC}${SERVER}${tool(
    'id: z.string().cuid(), other: z.string().cuid2()',
    'exec(`ls ${args.id}`); // ! unquoted\nexec(`ls ${args.other}`);',
  )}`,
  "tinyexec's shell": withU(
    `import { x } from 'tinyexec';`,
    `await x('ls', [args.u], { nodeOptions: { shell: true } }); // ! unquoted
    await x('ls', [args.u], { shell: true });`,
  ),
  'a server from an OpenAPI document': `${EXEC}import { fromOpenAPI } from 'fastmcp/openapi';
    const server = await fromOpenAPI({ spec: 'api.json' });
    server.addTool({ name: 'list', execute: async ({ u }) => String(execSync(\`ls \${u}\`)) }); // ! unquoted`,
  'a replaced callback has the parameters of the first': `${EXEC}${SERVER}
    import { ResourceTemplate } from '@modelcontextprotocol/sdk/server/mcp.js';
    const template = server.registerResource('a', new ResourceTemplate('a://{p}', {}), {}, () => ({ contents: [] }));
    template.update({ callback: (uri, { p }) => exec(\`ls \${p}\`) }); // ! unquoted
    const fixed = server.registerResource('b', 'b://b', {}, () => ({ contents: [] }));
    fixed.update({ callback: (uri, extra) => exec(\`ls \${extra.sessionId}\`) });
    const bare = server.registerTool('c', {}, () => ({ content: [] }));
    bare.update({ callback: (extra) => exec(\`ls \${extra.sessionId}\`) });
    bare.update({ paramsSchema: { p: z.string() }, callback: ({ p }) => exec(\`ls \${p}\`) }); // ! unquoted
    const typed = server.registerTool('d', { inputSchema: { p: z.string(), n: z.number() } }, () => ({ content: [] }));
    typed.update({ callback: ({ p }) => exec(\`ls \${p}\`) }); // ! unquoted
    typed.update({ callback: ({ n }) => exec(\`ls \${n}\`) });`,
});

testSamples('no-path-traversal', {
  "fastmcp's picture from a file": `import path from 'node:path';\n${FASTMCP}
    server.addTool({ name: 'a', parameters: z.object({ u: z.string() }), execute: async ({ u }) => {
      await imageContent({ url: 'https://img.example/' + u });
      return imageContent({ path: path.join('/srv/img', u) }); // ! joined
    } });`,
});

testSamples('no-unvalidated-url', {
  "ky's prefix holds only for a string": withU(
    `import ky from 'ky';\nconst api = ky.create({ prefixUrl: 'https://a.example' });`,
    `await api.get(new URL(args.u)); // ! unchecked\nawait api.get(args.u);`,
  ),
  'query and paginate': withU(
    `import axios from 'axios';\nimport got from 'got';`,
    `await axios.query(args.u, {}); // ! unchecked
    await got.query(args.u); // ! unchecked
    await got.paginate.all(args.u); // ! unchecked
    await got.paginate.all('https://a.example/' + args.u);`,
  ),
  'got 11 joins any address to its prefix': {
    'package.json': { dependencies: { got: '^11.8.6' } },
    'index.ts': withU(`import got from 'got';`, `await got(args.u, { prefixUrl: 'https://a.example' });`),
  },
  'later versions do so on request': withU(
    `import got from 'got';`,
    `await got(args.u, { prefixUrl: 'https://a.example' }); // ! unchecked
    await got(args.u, { prefixUrl: 'https://a.example', allowAbsoluteUrls: false });`,
  ),
});

testSamples('require-timeout', {
  "tinyexec's timeout for Node": withU(
    `import { x } from 'tinyexec';`,
    `await x('ls', [], { nodeOptions: { timeout: 5000 } });\nawait x('ls', [], { nodeOptions: {} }); // ! process`,
  ),
  "the AWS SDK's handler": withU(
    `import { S3Client } from '@aws-sdk/client-s3';\nimport { NodeHttpHandler } from '@smithy/node-http-handler';`,
    `await new S3Client({ requestHandler: { requestTimeout: 5000 } }).send(command); // ! client
    await new S3Client({ requestHandler: new NodeHttpHandler({ httpsAgent }) }).send(command); // ! client
    await new S3Client({ requestHandler: { requestTimeout: 5000, throwOnRequestTimeout: false } }).send(command); // ! client
    await new S3Client({ requestHandler: { requestTimeout: 5000, throwOnRequestTimeout: true } }).send(command);
    await new S3Client({ requestHandler: new NodeHttpHandler({ socketTimeout: 5000 }) }).send(command);`,
  ),
  "mysql2's timeout works only on a query": withU(
    `import mysql from 'mysql2/promise';\nconst pool = mysql.createPool({ timeout: 5000 });`,
    `await pool.query('SELECT 1'); // ! client\nawait pool.query({ sql: 'SELECT 1', timeout: 5000 });`,
  ),
  'a helper of a timed tool and of another': `${FASTMCP}
    const own = () => fetch('https://a.example');
    const shared = () => fetch('https://a.example'); // ! none
    server.addTool({ name: 'a', timeoutMs: 5000, execute: async () => String(await own(), await shared()) });
    server.addTool({ name: 'b', execute: async () => String(await shared()) });`,
});

testSamples('no-unbounded-result', {
  "a task's stored result": `import { readFile } from 'node:fs/promises';\n${SERVER}
    server.experimental.tasks.registerToolTask('a', { inputSchema: { u: z.string() } }, {
      async createTask({ u }, { taskStore }) {
        const text = await readFile(u, 'utf8');
        await taskStore.storeTaskResult('1', 'completed', { content: [{ type: 'text', text }] }); // ! whole
        await taskStore.storeTaskResult('2', 'completed', { content: [{ type: 'text', text: text.slice(0, 99) }] });
      },
    });`,
  "a task's handle": `import { readFile } from 'node:fs/promises';
    import { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
    import { z } from 'zod';\n${V2}const tasks = new TasksExtension();
    ${tool(
      'u: z.string()',
      `await tasks.handle('1').complete({ content: [{ type: 'text', text: await readFile(args.u, 'utf8') }] }); // ! whole`,
    )}`,
});

testSamples('no-blocking-call', {
  'the hooks of an event and of a tool': `${EXEC}import { EventsExtension } from '@modelcontextprotocol/server/ext/events';
    ${V2}new EventsExtension().registerEvent('a', {
      onUnsubscribe: () => execSync('a'), // ! process
      match: () => execSync('b'), // ! process
      transform: () => execSync('c'), // ! process
      other: () => execSync('d'),
    });
    server.registerTool('b', { scopeChallenge: () => execSync('e') }, () => ({ content: [] })); // ! process`,
});

testSamples('no-unbounded-concurrency', {
  'a tuple with a rest': `${SERVER}${tool(
    'pair: z.tuple([z.string()]), more: z.tuple([z.string()]).rest(z.string()), also: z.tuple([z.string()], z.string())',
    `await Promise.all(args.pair.map((id) => fetch('https://a.example/' + id)));
    await Promise.all(args.more.map((id) => fetch('https://a.example/' + id))); // ! request
    await Promise.all(args.also.map((id) => fetch('https://a.example/' + id))); // ! request`,
  )}`,
});

testSamples('no-stdout-in-stdio', {
  'children of zx and tinyexec': `import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
    ${withU(
      `import { x } from 'tinyexec';\nimport { $ } from 'zx';`,
      `await $({ stdio: 'inherit' })\`ls\`; // ! child
      await $\`ls\`;
      await x('ls', [], { nodeOptions: { stdio: 'inherit' } }); // ! child
      await x('ls', [], { stdio: 'inherit' });`,
    )}await server.connect(new StdioServerTransport());`,
});

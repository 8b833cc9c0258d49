import { afterAll, beforeAll, expect, it } from 'vitest';
import { withServer, type Connection } from '../../support/client.js';
import { Scratch } from '../../support/scratch.js';
import { outcomesOf } from '../../support/plans.js';

const SUM = 'let total = 0; for (let i = 0; i < n; i++) total += i;';

/** What each tool does with `n`. */
const TOOLS = {
  spin: `const start = Date.now(); while (Date.now() - start < (process.env.DELAY || '5')) {} return n;`,
  doze: `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, JSON.parse('null')); return n;`,
  extended: 'return double(n);',
  direct: 'return defined.run({ n }).content[0].text;',
  logs: 'console.error(n); return n;',
};

const project = new Scratch({
  'server.js': `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';
Array.prototype.last = function () { return this[this.length - 1]; };
console.error = (...words) => console.log(...words);
function double(n) { const all = [1]; for (let i = 0; i < n; i++) all.push(all.last() * 2); return all.last(); }
function sum(n) { ${SUM} return total; }
function brief(ms) { const end = Date.now() + ms; while (Date.now() < end) {} }
const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });
const schema = { inputSchema: { n: z.number() } };
const server = new McpServer({ name: 'case', version: '1.0.0' });
const define = (tool) => tool;
const defined = define({ run: ({ n }) => text(sum(n)) });
server.registerTool('defined', schema, defined.run);
server.registerTool('brief', schema, () => text(brief(5)));
${Object.entries(TOOLS)
  .map(
    ([name, body]) =>
      `function ${name}(n) { ${body} }\nserver.registerTool('${name}', schema, ({ n }) => text(${name}(n)));`,
  )
  .join('\n')}
export const createServer = () => server;
if (process.env.SERVE) await server.connect(new StdioServerTransport());
`,
});

const callAll = (server: Connection) => Promise.all(Object.keys(TOOLS).map((name) => server.call(name, { n: 4 })));
let before: unknown;

beforeAll(async () => {
  before = await withServer(project.root, 'server.js', {}, callAll);
  await project.lint('--fix');
}, 60_000);
afterAll(() => project.remove());

it('keeps the answers of a server that leans on what JavaScript allows', async () => {
  expect(JSON.stringify(before)).not.toContain('isError');
  expect(await withServer(project.root, 'server.js', {}, callAll)).toEqual(before);
});

it('converts only a duration that may be no number', () => {
  expect(
    project
      .read('server.js')
      .match(/await sleep\((?:Number|ms)/g)
      ?.sort(),
  ).toEqual(['await sleep(Number', 'await sleep(Number', 'await sleep(ms']);
});

it('does not spread an argument that is an address for some callers', () => {
  const { outcomes } = outcomesOf('require-timeout', {
    mixed: {
      top: `import axios from 'axios';\nconst get = (target) => axios(target);`,
      body: `await get('https://api.example.com/a'); await get({ url: 'https://api.example.com/b' });`,
    },
  });
  expect(outcomes.mixed!.verdict).toBe('blocked: its argument is an address for some callers, and options for others');
});

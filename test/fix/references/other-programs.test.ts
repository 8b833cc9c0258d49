import { afterAll, beforeAll, expect, test } from 'vitest';
import { Scratch } from '../../support/scratch.js';

const server = (
  top: string,
  body: string,
  end = '',
) => `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
${top}
const server = new McpServer({ name: 'case', version: '1.0.0' });
server.registerTool('tool', {}, async () => {
  ${body}
  return { content: [] };
});
${end}
await server.connect(new StdioServerTransport());
`;

/** A package, and what one of its files has after `--fix`. Without `has`, the file must stay as it is. */
type Row = { files: Record<string, string>; file: string; has?: string };

const CHILD = `import { execSync, spawn, spawnSync } from 'node:child_process';`;
const child = (body: string, end: string, has?: string): Row => ({
  files: { 'server.js': server(CHILD, body, end) },
  file: 'server.js',
  has,
});
const printer = (name: string, text: string, has?: string): Row => ({
  files: {
    'lib.js': `export const say = (line) => console.log(line);\n`,
    'server.js': server(`import { say } from './lib.js';`, `say('called');`),
    [name]: `import { say } from './lib.js';\n${text}\n`,
  },
  file: 'lib.js',
  has,
});
const client = (more: Record<string, string>, has?: string): Row => ({
  files: {
    'api.js': `import axios from 'axios';\nexport const api = axios.create();\n`,
    'server.js': server(`import { api } from './api.js';`, `await api.get('https://example.com/me');`),
    ...more,
  },
  file: 'api.js',
  has,
});
const wrapper = (options: string): Row => ({
  files: {
    'api.js': `export const send = (init) => fetch('https://example.com/me', ${options});\n`,
    'server.js': server(`import { send } from './api.js';`, `await send({});`),
    'upload.js': `import { send } from './api.js';\nawait send({ method: 'PUT' });\n`,
  },
  file: 'api.js',
});

const API = `import { api } from './api.js';\n`;
const [INHERIT, MOVED] = [`{ stdio: 'inherit' }`, `['ignore', 2, 2]`];
const ROWS: Record<string, Row> = {
  'a child that is started before serving': child('', `if (process.env.A) spawn('other', [], ${INHERIT});`),
  'a tool that starts the server again': child(`const self = process.argv[1]; spawn('node', [self], ${INHERIT});`, ''),
  'a tool that hands over and exits': child(`spawn('other', [], ${INHERIT}).on('exit', () => process.exit());`, ''),
  'the same program with a flag': child('', `if (process.env.A) spawnSync(process.execPath, ['-a'], ${INHERIT});`),
  'a step of start-up': child('', `execSync('make', ${INHERIT});`, MOVED),
  "a tool's child": child(`spawn('make', [], ${INHERIT});`, '', MOVED),
  'a script that prints too': printer('job.js', `say('result');`),
  'a test that prints too': printer('lib.test.js', `say('result');`, 'console.error'),
  'a module that nothing runs': printer('unused.js', `export const hello = () => say('hello');`, 'console.error'),
  'a client that a script uses': client({ 'upload.js': `${API}await api.post('/import');\n` }),
  'a client that a library is given': client({
    'server.js': server(`${API}import { Pets } from 'pets';\nnew Pets({ http: api });`, `await api.get('/me');`),
  }),
  'a client that a test uses': client({ 'api.test.js': `${API}await api.post('/import');\n` }),
  'the read through a client that a script uses': {
    ...client({ 'upload.js': `${API}await api.post('/import');\n` }, 'timeout: READ_TIMEOUT_MS'),
    file: 'server.js',
  },
  'a wrapper whose method a script may choose': wrapper('init'),
  'a wrapper with a method of its own, which a script calls': wrapper('{ headers: init.headers }'),
};

const folderOf = (name: string) => `case${Object.keys(ROWS).indexOf(name)}`;

let project: Scratch;
let reported: string[];
beforeAll(async () => {
  const files = Object.entries(ROWS).flatMap(([name, row]) =>
    Object.entries({ 'package.json': '{ "type": "module" }', ...row.files }).map(([file, text]) => [
      `${folderOf(name)}/${file}`,
      text,
    ]),
  );
  project = new Scratch(Object.fromEntries(files));
  const rules = ['--rule', 'no-stdout-in-stdio', '--rule', 'require-timeout'];
  reported = (await project.lint(...rules)).map(({ file }) => file.split(/[\\/]/)[0]!);
  await project.lint('--fix', ...rules);
}, 60_000);
afterAll(() => project.remove());

test.for(Object.entries(ROWS))('%s', ([name, { files, file, has }]) => {
  const text = project.read(`${folderOf(name)}/${file}`);
  expect(reported).toContain(folderOf(name));
  if (has) expect(text).toContain(has);
  else expect(text).toBe(files[file]);
});

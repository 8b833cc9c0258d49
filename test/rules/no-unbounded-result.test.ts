import { SERVER, testSamples, tool } from '../support/marked.js';

const IMPORTS = `import { readFile, stat } from 'node:fs/promises';
import { createReadStream } from 'node:fs';
import { exec, spawn } from 'node:child_process';
import { promisify } from 'node:util';
import { Pool } from 'pg';
import * as cheerio from 'cheerio';
const run = promisify(exec);
const pool = new Pool();
`;
const FILE = `const all = await readFile(args.path, 'utf8');`;
const returns = (setUp: string, text: string, mark = '') =>
  `${IMPORTS}${SERVER}${tool('path: z.string(), url: z.string(), n: z.number()', `${setUp}\nreturn { content: [{ type: 'text', text: ${text} }] };${mark && ` // ! ${mark}`}`)}`;
const collected = (listener: string) =>
  `const out = await new Promise((resolve) => { let text = ''; const child = spawn('make'); child.stdout.on('data', ${listener}); child.on('close', () => resolve(text)); });`;
const readsEachFile = (folder: string, mark: string) => `import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
${SERVER}const folder = ${folder};
for (const name of readdirSync(folder)) {
  server.resource(name, 'app://' + name, async (uri) => ({
    contents: [{ uri: uri.href, text: readFileSync(join(folder, name), 'utf8') }],${mark && ` // ! ${mark}`}
  }));
}`;
const SHIPPED = { 'docs/a.txt': 'a', 'templates/a.txt': 'a', 'logs/a.txt': 'a' };
const eachFileOf = (folder: string, mark = '', files: object = SHIPPED, more = '') => ({
  ...files,
  'src/index.ts': `${readsEachFile(folder, mark)}\n${more}`,
});
const DOCS = `join(import.meta.dirname, '..', 'docs')`;
/** One tool does something to a file, and another returns it. */
const keeps = (write: string, mark = '', name = 'state.txt') => `import { randomUUID } from 'node:crypto';
import { appendFile, open, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
const file = join(homedir(), '${name}');
const notes: string[] = [];
let history = '';
${returns('', `await readFile(file, 'utf8')`, mark)}${tool('text: z.string()', write, 'write')}`;
const aggregates = (test: string, mark = '') => `import { MongoClient } from 'mongodb';
${SERVER}const orders = new MongoClient('mongodb://db').db().collection('orders');
const isWrite = (stage) => '$out' in stage || stage.$merge !== undefined;
const isReadOnly = (pipeline) => !pipeline.some(isWrite);
function targetsOf(pipeline) {
  const targets = [];
  for (const stage of pipeline) {
    switch (Object.keys(stage)[0]) {
      case '$out':
        targets.push(stage.$out);
        break;
      case '$merge':
        targets.push(stage.$merge);
    }
  }
  return targets;
}
${tool(
  'pipeline: z.array(z.any())',
  `const { pipeline } = args;
  const targets = targetsOf(pipeline);
  if (!(${test})) throw new Error('Refused');
  return { content: [{ type: 'text', text: JSON.stringify(await orders.aggregate(pipeline).toArray()) }] };${mark && ` // ! ${mark}`}`,
)}`;
const statusOf = (url: string, flag: string, mark = '') => `${SERVER}async function get(url: string) {
  const text = await (await fetch(url)).text();
  try { return JSON.parse(text); } catch { return text; }
}
${tool('id: z.string()', `return { ${flag} content: [{ type: 'text', text: JSON.stringify(await get(${url})) }] };${mark && ` // ! ${mark}`}`)}`;
const JOB = '`https://api.example.com/jobs/${args.id}`';

testSamples('no-unbounded-result', {
  'a file': returns(FILE, 'all', 'whole'),
  "an error's body, in the other branch": returns(
    `const reply = await fetch(args.url); let text; if (reply.status === 200) text = 'Up'; else text = await reply.text();`,
    'text',
  ),
  'a body that is no error': returns(
    `const reply = await fetch(args.url); let text; if (reply.status < 400) text = await reply.text();`,
    'text',
    'whole',
  ),
  'a generous check, and then a cut at the end of a line': returns(
    `${FILE} if (all.length > 9_000_000) return; const end = all.lastIndexOf('\\n', 40_000);`,
    'all.substring(0, end > 0 ? end : 40_000)',
  ),
  'a file in a template': returns(FILE, '`# ${args.path}\\n${all.trim()}`', 'whole'),
  'a file, parsed and serialised': returns(FILE, 'JSON.stringify({ data: JSON.parse(all) }, null, 2)', 'whole'),
  'numbered lines': returns(FILE, `all.split('\\n').map((line, i) => \`\${i}: \${line}\`).join('\\n')`, 'whole'),
  'a stream of chunks': returns(
    `const chunks = []; for await (const chunk of createReadStream(args.path)) chunks.push(chunk);`,
    'Buffer.concat(chunks).toString()',
    'whole',
  ),
  'an image': `${IMPORTS}${SERVER}${tool('path: z.string()', `return { content: [{ type: 'image', data: (await readFile(args.path)).toString('base64') }] }; // ! binary`)}`,
  'a resource': `${IMPORTS}${SERVER}server.resource('log', 'app://log', async (uri) => ({
  contents: [{ uri: uri.href, text: await readFile('app.log', 'utf8') }], // ! whole
}));`,
  'a cut that fits': returns(FILE, 'all.slice(0, 50_000)'),
  'a cut that fits only in characters': returns(FILE, 'all.slice(0, 1_000_000)', 'looseCut'),
  'a cut by a helper': returns(
    `${FILE} const cut = (text: string, max = 20_000) => (text.length <= max ? text : text.substring(0, max) + '…');`,
    'cut(all)',
  ),
  'a limit that is switched off': returns(
    `${FILE} const cut = (text: string, max = Infinity) => (text.length > max ? text.slice(0, max) : text);`,
    'cut(all)',
    'whole',
  ),
  'a cut in place': returns(
    `let all = await readFile(args.path, 'utf8'); if (all.length > 9000) all = all.slice(0, 9000);`,
    'all',
  ),
  'a page of lines': returns(FILE, `all.split('\\n').slice(args.n, args.n + 100).join('\\n')`),
  'a few records made from lines': returns(
    `${FILE} let out = ''; for (const hit of all.split('\\n').map((line) => ({ line })).slice(0, 10)) out += hit.line;`,
    'out',
  ),
  'the tail': returns(FILE, 'all.slice(-2000)'),
  'a size check first': returns(`if ((await stat(args.path)).size > 100_000) throw new Error('large'); ${FILE}`, 'all'),
  'a size check in bytes': returns(`${FILE} if (Buffer.byteLength(all) > 500_000) throw new Error('large');`, 'all'),
  'a size check that allows too much': returns(
    `if ((await stat(args.path)).size > 10 * 1024 * 1024) throw new Error('large'); ${FILE}`,
    'all',
    'looseCut',
  ),
  'a count, a field and a line': returns(
    FILE,
    `\`\${all.length} \${JSON.parse(all).version} \${all.split('\\n')[0]}\``,
  ),
  'a file that is not returned': returns(`${FILE} console.error(all);`, `'done'`),
  'a page': returns('const page = await (await fetch(args.url)).text();', `cheerio.load(page)('body').text()`, 'whole'),
  "a page's title": returns('const page = await (await fetch(args.url)).text();', `cheerio.load(page)('title').text()`),
  'a reply from any address': returns('', 'JSON.stringify(await (await fetch(args.url)).json())', 'whole'),
  'a reply of a fixed API': returns('', `JSON.stringify(await (await fetch('https://api.example/a')).json())`),
  'an error body': `${SERVER}${tool('', `const response = await fetch('https://api.example/a');\nif (!response.ok) return { content: [{ type: 'text', text: await response.text() }] };`)}`,
  'output under the default cap': returns(`const { stdout } = await run('make');`, 'stdout'),
  'output under a raised cap': returns(
    `const { stdout } = await run('make', { maxBuffer: 50 * 1024 * 1024 });`,
    'stdout',
    'whole',
  ),
  'collected output': returns(collected('(data) => (text += data)'), 'out', 'whole'),
  'output collected up to a cap': returns(collected('(data) => { if (text.length < 9000) text += data; }'), 'out'),
  'every row': returns(`const { rows } = await pool.query('SELECT * FROM notes');`, 'JSON.stringify(rows)', 'rows'),
  "the caller's query": returns(`const result = await pool.query(args.path);`, 'JSON.stringify(result.rows)', 'rows'),
  'a limited query': returns(
    `const { rows } = await pool.query('SELECT * FROM notes LIMIT $1', [5]);`,
    'JSON.stringify(rows)',
  ),
  'a count of rows': returns(
    `const { rows } = await pool.query('SELECT count(*) FROM notes');`,
    'JSON.stringify(rows)',
  ),
  'some rows': returns(
    `const { rows } = await pool.query('SELECT * FROM notes');`,
    'JSON.stringify([rows[0], rows.slice(0, 20)])',
  ),
  'a wrapper that cuts every result': `${IMPORTS}${SERVER}const capped = (inner: any) => async (args: any) => {
  const result = await inner(args);
  for (const item of result.content) if (item.text.length > 9000) item.text = item.text.slice(0, 9000);
  return result;
};
server.tool('a', { path: z.string() }, capped(async (args: any) => ({ content: [{ type: 'text', text: await readFile(args.path, 'utf8') }] })));`,
  'a note that is appended to every result': `${IMPORTS}${SERVER}async function read(path: string) {
  if (path === '') return { content: [{ type: 'text', text: 'No path' }] };
  return { content: [{ type: 'text', text: await readFile(path, 'utf8') }] }; // ! whole
}
${tool('path: z.string()', `const result = await read(args.path);\nresult.content[0].text = result.content[0].text + '!';\nreturn result;`)}`,
  'a note that meets both a whole and a cut text': `${IMPORTS}${SERVER}async function read(path: string, n: number) {
  if (n > 0) return { content: [{ type: 'text', text: (await readFile('out.log', 'utf8')).slice(0, 9000) }] };
  if (n < 0) return { content: [{ type: 'text', text: await readFile('error.log', 'utf8') }] }; // ! whole
  return { content: [{ type: 'text', text: await readFile(path, 'utf8') }] }; // ! whole
}
${tool('path: z.string(), n: z.number()', `const result = await read(args.path, args.n);\nresult.content[0].text = result.content[0].text + '!';\nreturn result;`)}`,
  'a whole file that is appended to a cut text': `${IMPORTS}${SERVER}${tool(
    'path: z.string()',
    `const result = { content: [{ type: 'text', text: (await readFile('out.log', 'utf8')).slice(0, 9000) }] }; // ! whole
    result.content[0].text += await readFile(args.path, 'utf8');
    return result;`,
  )}`,
  'each file of a folder that ships with the code': eachFileOf(
    `join(dirname(fileURLToPath(import.meta.url)), '..', 'docs')`,
  ),
  'each file of a folder of templates': eachFileOf(`join(import.meta.dirname, '..', 'templates')`),
  'each file of a folder of logs': eachFileOf(`join(import.meta.dirname, '..', 'logs')`, 'whole'),
  "each of the user's documents": eachFileOf(`join(homedir(), 'docs')`, 'whole'),
  'each document below a setting': eachFileOf(`join(process.env.ROOT, 'docs')`, 'whole'),
  'each document at an absolute path': eachFileOf(`'/srv/docs'`, 'whole'),
  'a file that the caller names below a shipped folder': returns('', 'await readFile(`docs/${args.path}`)', 'whole'),
  'templates beside the source': eachFileOf(`join(__dirname, 'templates')`, '', { 'src/templates/a.txt': 'a' }),
  'a folder of documents that the package lacks': eachFileOf(DOCS, 'whole', {}),
  'a folder of documents that is empty until it is used': eachFileOf(DOCS, 'whole', { 'docs/.gitkeep': '' }),
  'a shipped folder with a large file': eachFileOf(DOCS, 'whole', { 'docs/api/all.txt': 'a'.repeat(1_100_000) }),
  'a shipped folder that the server adds to': eachFileOf(
    DOCS,
    'whole',
    SHIPPED,
    `import { writeFile } from 'node:fs/promises';
    ${tool('url: z.string()', 'await writeFile(join(folder, `${Date.now()}`), await (await fetch(args.url)).text());')}`,
  ),
  "a shipped folder, and a write to the user's": eachFileOf(
    DOCS,
    '',
    SHIPPED,
    `import { writeFile } from 'node:fs/promises';
    ${tool('', `await writeFile(join(homedir(), 'docs', 'a'), 'a');`)}`,
  ),
  'each document below a configured folder': eachFileOf(
    `join(JSON.parse(readFileSync('config.json', 'utf8')).root, 'docs')`,
    'whole',
  ),
  "each document beside a setting's file": eachFileOf(`join(dirname(process.env.CONFIG), 'docs')`, 'whole'),
  'a file that holds one argument': keeps('await writeFile(file, `${args.text}\\n`);'),
  'a file that holds an identifier': keeps('await writeFile(file, randomUUID());'),
  'a file that holds one record': keeps(
    'await writeFile(file, JSON.stringify({ name: args.text, at: new Date().toISOString() }));',
  ),
  'a file that is appended to': keeps('await appendFile(file, args.text);', 'whole'),
  'a file that is appended to by a flag': keeps(`await writeFile(file, args.text, { flag: 'a' });`, 'whole'),
  'a document that is appended to': keeps('await appendFile(file, args.text);', 'whole', 'notes.md'),
  'a file that is written with what it held': keeps(
    `await writeFile(file, (await readFile(file, 'utf8')) + args.text);`,
    'whole',
  ),
  'a file that holds a growing list': keeps(`notes.push(args.text); await writeFile(file, notes.join());`, 'whole'),
  'a file that holds a growing record': keeps(
    'notes.push(args.text); await writeFile(file, JSON.stringify({ notes }));',
    'whole',
  ),
  'a file that holds a growing text': keeps('history += args.text; await writeFile(file, history);', 'whole'),
  'a file that is only emptied': keeps(`await writeFile(file, '');`, 'whole'),
  'a file that a command fills too': keeps('await writeFile(file, "start"); await run(`make >> ${file}`);', 'whole'),
  'a file that is opened too': keeps(`await writeFile(file, 'start'); await open(file, 'a');`, 'whole'),
  'a pipeline that was found to write': aggregates('pipeline.some(isWrite)'),
  'a pipeline that was found not to be read-only': aggregates('!isReadOnly(pipeline)'),
  'a pipeline with targets to write to': aggregates('targets.length > 0'),
  'a pipeline that was found to have a limit': aggregates('pipeline.find((stage) => stage.$limit)'),
  'a pipeline that was found not to write': aggregates('!pipeline.some(isWrite)', 'rows'),
  'a pipeline that was found to be read-only': aggregates('isReadOnly(pipeline)', 'rows'),
  'a pipeline with no targets': aggregates('targets.length === 0', 'rows'),
  'a pipeline that writes or matches': aggregates('pipeline.some((stage) => stage.$out || stage.$match)', 'rows'),
  'a status that is sent as an error, JSON or not': statusOf(JOB, 'isError: true,'),
  'a reply that is sent as the answer, JSON or not': statusOf(JOB, ''),
  "a reply from the caller's host that is sent as an error": statusOf('args.id', 'isError: true,', 'whole'),
  "the system's settings": returns(`const all = await readFile('/etc/hostname', 'utf8');`, 'all'),
  'a shared helper is reported once': `${IMPORTS}${SERVER}const text = (value: string) => ({ content: [{ type: 'text', text: value }] }); // ! whole
${tool('path: z.string()', `return text(await readFile(args.path, 'utf8'));`, 'a')}${tool('', `return text('ok');`, 'b')}`,
});

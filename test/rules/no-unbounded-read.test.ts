import { SERVER, testSamples, tool } from '../support/marked.js';

const sample = (top: string, ...lines: string[]) => `${top}\n${SERVER}${tool('a: z.string()', lines.join('\n'))}`;
const answer = (text: string) => `return { content: [{ type: 'text', text: ${text} }] };`;
const SPAWN = "import { exec, spawn } from 'node:child_process';";

testSamples('no-unbounded-read', {
  'a body that is cut afterwards': sample(
    '',
    'const reply = await fetch(args.a);',
    'if (!reply.ok) throw new Error(await reply.text());',
    'const page = await reply.text(); // ! body',
    answer('page.slice(0, 1000)'),
  ),
  'a body that goes whole into the result': sample('', answer('await (await fetch(args.a)).text()')),
  'a host that the server chooses': sample(
    '',
    'await (await fetch(`https://example.org/${args.a}`)).json();',
    "if (new URL(args.a).hostname === 'example.org') await (await fetch(args.a)).text();",
  ),
  'a host that is only known to be public': sample(
    "import { lookup } from 'node:dns/promises';",
    'const { address } = await lookup(new URL(args.a).hostname);',
    "if (address.startsWith('10.')) return;",
    'await (await fetch(args.a)).arrayBuffer(); // ! body',
  ),
  'a body that is not read, or whose length is checked': sample(
    '',
    'await fetch(args.a);',
    'const reply = await fetch(args.a);',
    "if (Number(reply.headers.get('content-length')) < 1e6) await reply.text();",
  ),
  'clients that buffer': sample(
    "import axios from 'axios';\nimport got from 'got';\nimport nodeFetch from 'node-fetch';",
    'await axios.get(args.a); // ! body',
    'await axios.get(args.a, { maxContentLength: Infinity }); // ! body',
    'await got(args.a).json(); // ! body',
    'await axios.create({ maxContentLength: 1e6 }).get(args.a);',
    "await axios.get(args.a, { responseType: 'stream' });",
    'await axios.head(args.a);',
    'await (await nodeFetch(args.a, { size: 1e6 })).text();',
  ),
  'chunks that are gathered': sample(
    "import https from 'node:https';",
    "https.get(args.a, (reply) => { let body = ''; reply.on('data', (it) => (body += it)); }); // ! body",
    'const chunks = [];',
    'for await (const it of (await fetch(args.a)).body) chunks.push(it); // ! body',
  ),
  'chunks that are counted': sample(
    "import https from 'node:https';",
    "https.get(args.a, (reply) => { let body = ''; reply.on('data', (it) => { body += it; if (body.length > 1e6) reply.destroy(); }); });",
    'const [chunks, reader] = [[], (await fetch(args.a)).body.getReader()];',
    'for (let size = 0; size < 1e6; ) { const { value } = await reader.read(); chunks.push(value); size += value.length; }',
  ),
  "the output of the caller's command": sample(
    SPAWN,
    "let [all, tail, line] = ['', '', ''];",
    "spawn('sh', ['-c', args.a]).stdout.on('data', (it) => (all += it)); // ! anyOutput",
    "spawn(args.a).stdout.on('data', (it) => (tail = (tail + it).slice(-1000)));",
    "spawn(args.a).stdout.on('data', (it) => { line += it; line = line.split('\\n').pop(); });",
    'exec(args.a, { maxBuffer: Infinity }, () => {}); // ! anyOutput',
    'exec(args.a, () => {});',
  ),
  'output that is cut afterwards': sample(
    `${SPAWN}
const run = (child) => new Promise((resolve) => {
  const chunks = [];
  child.stdout.on('data', (it) => chunks.push(it));
  child.on('close', () => resolve(Buffer.concat(chunks).toString()));
});`,
    "await run(spawn('git', ['status']));",
    "const log = await run(spawn('journalctl', ['-u', args.a])); // ! output",
    answer('log.slice(-20_000)'),
  ),
  'a length that is only shown': sample(
    '',
    'const reply = await fetch(args.a);',
    'const page = await reply.text(); // ! body',
    answer("`${reply.headers.get('content-length')} bytes: ${page.slice(0, 100)}`"),
  ),
});

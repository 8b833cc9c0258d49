import { SERVER, testSamples, tool } from '../support/marked.js';

const TOP = `import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { pipeline } from 'node:stream/promises';
import pg from 'pg';
${SERVER}`;
const running = (body: string, top = '') => `${TOP}${top}\n${tool('folder: z.string()', body)}`;
const POOL = ['await pool.query("SELECT 1");', 'const pool = new pg.Pool();'] as const;

testSamples('require-error-listener', {
  children: running(`const child = spawn('git', ['log']); // ! unheard
    child.stdout.on('error', () => {});
    child.on('close', () => {});
    spawn('xdg-open', [args.folder], { detached: true }).unref(); // ! unheard
    spawn('npm', { shell: process.platform === 'win32' }); // ! unheard
    spawn('sh', { signal: AbortSignal.timeout(1000) }); // ! unheard
    spawn('ls', { shell: true, cwd: args.folder }); // ! unheard`),
  'children that are heard, or sure to start': running(`spawn('git').on('close', () => {}).once('error', () => {});
    await once(spawn('git'), 'close');
    const child = spawn('git');
    for (const event of ['error', 'exit']) child.on(event, () => {});
    spawn('git log', { shell: true });
    spawn(process.execPath, ['job.js']);`),
  'a child that is handed on': running(
    `watch(start());\nwait(other());`,
    `const start = () => spawn('git'); // ! unheard
const other = () => spawn('git');
function watch(child) { child.on('exit', () => {}); }
function wait(child) { child.on('error', () => {}); }`,
  ),
  'a child that a library gets': running(`track(spawn('git'));`, `import { track } from 'library';`),
  streams: running(`const out = fs.createWriteStream('b'); // ! unheard
    fs.createReadStream('a').on('error', () => {}).pipe(out);
    fs.createReadStream('a').pipe(fs.createWriteStream('b')).on('error', () => {}); // ! unheard
    await pipeline(fs.createReadStream('a'), fs.createWriteStream('b'));
    for await (const chunk of fs.createReadStream('a')) console.error(chunk);
    await fetch('https://example.org', { body: fs.createReadStream('a') });`),
  sockets: running(
    `net.connect(5037).write('x'); // ! unheard
    new WebSocket('wss://example.org').send('x'); // ! unheard
    const heard = new WebSocket('wss://example.org');
    heard.onerror = () => {};`,
    `import WebSocket from 'ws';`,
  ),
  'a pool in another file': {
    'db.js': `const { Pool } = require('pg');\nconst pool = new Pool(); // ! unheard\nmodule.exports = { pool };`,
    'index.ts': running(POOL[0], `import { pool } from './db.js';`),
  },
  'a pool that another file listens to': {
    'db.ts': `import pg from 'pg';\nexport const pool = new pg.Pool();`,
    'index.ts': running(POOL[0], `import { pool } from './db.js';\npool.on('error', () => {});`),
  },
  'a listener in a method that was not seen to run': running(
    'await db.pool.query("SELECT 1");',
    `class Db {\n  pool = new pg.Pool();\n  watch() { this.pool.on('error', () => {}); }\n}\nconst db = new Db();`,
  ),
  'a client that is made on first use': running(
    `await (await connected()).get('key');`,
    `import { createClient } from 'redis';\nlet client;\nasync function connected() {\n  client ??= createClient(); // ! unheard\n  await client.connect();\n  return client;\n}`,
  ),
  'a connection for one request': running(
    `const client = new pg.Client();\ntry { await client.query('SELECT 1'); } finally { await client.end(); }`,
  ),
  'a process that outlives exceptions': running(
    POOL[0],
    `${POOL[1]}\nprocess.on('uncaughtException', (error) => console.error(error));`,
  ),
  'one that logs them and ends': running(
    POOL[0],
    `${POOL[1]} // ! unheard\nprocess.on('uncaughtException', () => process.exit(1));`,
  ),
  'another command': running('', `if (process.argv[2] === 'login') spawn('open', ['https://example.org']);`),
  'a client that its connect gives back': running(
    "await first.get('a');\nawait second.get('a');",
    `import { createClient } from 'redis';
    const first = await createClient().connect(); // ! unheard
    const second = await createClient().connect();\nsecond.on('error', () => {});`,
  ),
});

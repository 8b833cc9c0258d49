import { describe, expect, it } from 'vitest';
import { outcomesOf, type Case } from '../../support/plans.js';

type Row = Case & { verdict: string; has?: string };

const AXIOS = `import axios from 'axios';`;
const CHILD = `import { exec, execFile, execFileSync, execSync } from 'node:child_process';`;
const URL = `'https://api.example.com/items'`;
const HOST = `'api.example.com'`;
const SIGNAL = `signal: deadline(${HOST}, READ_TIMEOUT_MS, extra.signal)`;
const WORDED = (ms: string) => `timeout: ${ms}, timeoutErrorMessage: noAnswer(${HOST}, ${ms})`;
const wrapper = (call: string) => `async function send(init?: RequestInit) { return (await ${call}).json(); }`;

/** These compile, before and after. */
const TYPED: Record<string, Row> = {
  'a read': { body: `await fetch(${URL});`, verdict: 'safe', has: `fetch(${URL}, { ${SIGNAL} })` },
  'options over several lines': {
    body: `await fetch(${URL}, {\n    method: 'HEAD' // cheap\n  });`,
    verdict: 'safe',
    has: `method: 'HEAD', // cheap\n    signal: deadline('api.example.com', READ_TIMEOUT_MS)\n  }`,
  },
  'the cancel signal': {
    body: `await fetch(${URL}, { signal: extra.signal });`,
    verdict: 'safe',
    has: SIGNAL,
  },
  'forwarded options': {
    top: wrapper(`fetch(${URL}, init)`),
    body: 'await send();',
    verdict: 'unsafe',
    has: `{ ...init, signal: deadline(${HOST}, READ_TIMEOUT_MS, init?.signal) }`,
  },
  'a wrapper that start-up code writes through': {
    top: `${wrapper(`fetch(${URL}, { ...init })`)}\nawait send({ method: 'PUT' });`,
    body: 'await send();',
    verdict: 'unsafe',
    has: 'WRITE_TIMEOUT_MS, init?.signal)',
  },
  "a wrapper with another caller's deadline": {
    top: wrapper(`fetch(${URL}, { cache: 'no-store', ...init } as RequestInit)`),
    body: 'await send(); await send({ signal: AbortSignal.timeout(5) });',
    verdict: 'unsafe',
    has: `...init, signal: init?.signal ?? deadline(${HOST}, READ_TIMEOUT_MS) }`,
  },
  'a write': { body: `await fetch(${URL}, { method: 'POST' });`, verdict: 'unsafe' },
  'a method from the caller': { body: `await fetch(${URL}, { method: s });`, verdict: 'unsafe' },
  'a write in a Request': { body: `await fetch(new Request(${URL}, { method: 'DELETE' }));`, verdict: 'unsafe' },
  'a download': {
    body: `await (await fetch(${URL})).arrayBuffer();`,
    verdict: 'unsafe',
    has: 'TRANSFER_TIMEOUT_MS = 10 * 60 * 1000',
  },
  'a stream that a caller reads': {
    top: `const open = () => fetch(${URL});`,
    body: 'for await (const chunk of (await open()).body!) console.error(chunk);',
    verdict: 'unsafe',
    has: 'TRANSFER_TIMEOUT_MS',
  },
  'an instance that only reads': {
    top: `${AXIOS}\nconst api = axios.create();`,
    body: `await api.get(${URL}); await api.head(${URL});`,
    verdict: 'unsafe',
    has: `axios.create({ ${WORDED('READ_TIMEOUT_MS')} })`,
  },
  'an instance that also writes': {
    top: `${AXIOS}\nconst api = axios.create();`,
    body: `await api.get(${URL}); await api.post(${URL});`,
    verdict: 'unsafe',
    has: `axios.create({ ${WORDED('WRITE_TIMEOUT_MS')} })`,
  },
  'a configuration object': {
    top: AXIOS,
    body: `await axios({ url: ${URL} });`,
    verdict: 'safe',
    has: `${URL}, ${WORDED('READ_TIMEOUT_MS')} }`,
  },
  'a body that is not options': {
    top: AXIOS,
    body: `await axios.put(${URL}, { s });`,
    verdict: 'unsafe',
    has: `{ s }, { ${WORDED('WRITE_TIMEOUT_MS')}, signal: extra.signal })`,
  },
  'a streamed reply': { top: AXIOS, body: `await axios.get(${URL}, { responseType: 'stream' });`, verdict: 'unsafe' },
  'a timeout switched off': {
    top: AXIOS,
    body: `await axios.get(${URL}, { timeout: 0 });`,
    verdict: 'unsafe',
    has: '{ timeout: READ_TIMEOUT_MS, signal: extra.signal }',
  },
  'a timeout that callers may pass': {
    top: `${AXIOS}\nconst get = (timeout?: number) => axios.get(${URL}, { timeout });`,
    body: 'await get(); await get(30000);',
    verdict: 'unsafe',
    has: '{ timeout: timeout ?? READ_TIMEOUT_MS }',
  },
  'another kind of got timeout': {
    top: `import got from 'got';`,
    body: `await got(${URL}, { timeout: { connect: 500 } });`,
    verdict: 'unsafe',
    has: `{ connect: 500, request: READ_TIMEOUT_MS } }), 'api.example.com did not answer', READ_TIMEOUT_MS)`,
  },
  'node:http with no error listener': {
    top: `import http from 'node:http';`,
    body: `await new Promise((resolve) => http.get(${URL}, resolve));`,
    verdict: 'blocked: the request has no error listener, so a timeout would end the process',
  },
  'a command': {
    top: CHILD,
    body: `execSync('ls');`,
    verdict: 'unsafe',
    has: `execSync('ls', { timeout: COMMAND_TIMEOUT_MS })`,
  },
  'an install': {
    top: CHILD,
    body: `execFileSync('npm', ['install']);`,
    verdict: 'unsafe',
    has: `['install'], { timeout: COMMAND_TIMEOUT_MS })`,
  },
  "a list of the caller's": {
    top: CHILD,
    body: `execFileSync('ls', s.split(' '));`,
    verdict: 'unsafe',
    has: `' '), { timeout: COMMAND_TIMEOUT_MS })`,
  },
  'a callback': {
    top: CHILD,
    body: `await new Promise((resolve) => exec('ls', resolve));`,
    verdict: 'unsafe',
    has: `exec('ls', { timeout: COMMAND_TIMEOUT_MS }, resolve)`,
  },
  'a tagged template': {
    top: `import { $ } from 'execa';`,
    body: 'await $`ls`;',
    verdict: 'unsafe',
    has: '$({ timeout: COMMAND_TIMEOUT_MS })`ls`',
  },
  'options in a variable, where some callers set a timeout': {
    top: `${CHILD}
function run(timeout?: number) {
  const options: { timeout?: number } = {};
  if (timeout !== undefined) options.timeout = timeout;
  execSync('ls', options);
}`,
    body: 'run(); run(5);',
    verdict: 'unsafe',
    has: '{ ...options, timeout: options.timeout ?? COMMAND_TIMEOUT_MS }',
  },
  'a command that some callers give a time limit': {
    top: `${CHILD}\nconst run = (args: string[]) => execFileSync('kubectl', args);`,
    body: "run(['get']); run(['wait', `--timeout=${s}`]);",
    verdict: 'unsafe',
    has: '{ timeout: unlessTimed(args, COMMAND_TIMEOUT_MS) }',
  },
  'a command that is always given a long time limit': {
    top: CHILD,
    body: `execFileSync('helm', ['install', '--timeout', '30m']);`,
    verdict: 'blocked: the command is given a time limit, which a deadline could cut short',
  },
  'a command that is given a short one': {
    top: CHILD,
    body: `execSync('helm install --timeout 30s');`,
    verdict: 'unsafe',
    has: '{ timeout: COMMAND_TIMEOUT_MS }',
  },
  'a promisified command': {
    top: `${CHILD}\nimport { promisify } from 'node:util';\nconst run = promisify(execFile);`,
    body: `await run('/usr/bin/git', ['log']);`,
    verdict: 'unsafe',
    has: `await explainTimeout(run('/usr/bin/git', ['log'], { timeout: COMMAND_TIMEOUT_MS, signal: extra.signal }), 'git did not finish', COMMAND_TIMEOUT_MS)`,
  },
  'a request that is not awaited, which outlives a cancelled call': {
    body: `const pending: Promise<unknown>[] = []; pending.push(fetch(${URL}).catch(() => {}));`,
    verdict: 'unsafe',
    has: `deadline(${HOST}, READ_TIMEOUT_MS) }`,
  },
  'an address in a variable': {
    top: 'const BASE = process.env.BASE;',
    body: 'await fetch(`${BASE}/items`);',
    verdict: 'safe',
    has: 'deadline(BASE, READ_TIMEOUT_MS, extra.signal)',
  },
  'an address with a password': {
    body: `await fetch('https://me:secret@api.example.com/?key=secret');`,
    verdict: 'safe',
    has: SIGNAL,
  },
  "a constant of the user's with the same name": {
    top: 'const READ_TIMEOUT_MS = 5;',
    body: `await fetch(${URL});`,
    verdict: 'safe',
    has: `deadline(${HOST}, READ_TIMEOUT_MS2,`,
  },
  'a type that is inferred from where the reply goes': {
    top: `import got from 'got';`,
    body: `const reply: { id: number } = await got(${URL}).json(); console.error(reply.id);`,
    verdict: 'unsafe',
    has: 'await explainTimeout(got(',
  },
  'spread arguments': {
    top: 'const send = (...all: Parameters<typeof fetch>) => fetch(...all);',
    body: `await send(${URL});`,
    verdict: 'blocked: its arguments are spread from a list',
  },
};

const UNTYPED: Record<string, Row> = {
  'an ordinary search parameter': {
    body: `const url = new URL(${URL}); url.searchParams.set('page', s); await fetch(url);`,
    verdict: 'safe',
  },
  'an iterated body of undici': {
    top: `import { request } from 'undici';`,
    body: `for await (const chunk of (await request(${URL})).body) console.error(chunk);`,
    verdict: 'unsafe',
  },
  'a response that a library reads': {
    top: `import { Stream } from 'openai/streaming';`,
    body: `Stream.fromSSEResponse(await fetch(${URL}));`,
    verdict: 'unsafe',
  },
  'an option that fetch ignores': {
    body: `await fetch(${URL}, { timeout: 45000 });`,
    verdict: 'unsafe',
    has: `{ signal: deadline(${HOST}, 45000, extra.signal) }`,
  },
  'a client that keeps its timeout under another key': {
    top: `import { OpenAPIClientAxios } from 'openapi-client-axios';
const api = new OpenAPIClientAxios({ definition: 'api.yaml', axiosConfigDefaults: { baseURL: ${URL} } }).initSync();`,
    body: 'await api.listPets();',
    verdict: 'unsafe',
    has: `axiosConfigDefaults: { baseURL: ${URL}, timeout: WRITE_TIMEOUT_MS, timeoutErrorMessage: `,
  },
  'ky switched off': {
    top: `import ky from 'ky';`,
    body: `await ky(${URL}, { timeout: false });`,
    verdict: 'unsafe',
    has: '{ timeout: READ_TIMEOUT_MS, signal: extra.signal }',
  },
  'a page load switched off': {
    top: `import { chromium } from 'playwright';`,
    body: `const page = await (await chromium.launch()).newPage(); page.setDefaultTimeout(0); await page.goto(${URL});`,
    verdict: 'unsafe',
    has: `goto(${URL}, { timeout: READ_TIMEOUT_MS`,
  },
  'the helper that stands in for a blocking command': {
    top: '/** @mcp-lint execFileAsync */\nasync function execFileAsync(file, args, options) {}',
    body: `await execFileAsync('git', ['log']);`,
    verdict: 'unsafe',
    has: `['log'], { timeout: COMMAND_TIMEOUT_MS, signal: extra.signal });`,
  },
  'cross-fetch': { top: `import get from 'cross-fetch';`, body: `await get(${URL});`, verdict: 'safe', has: SIGNAL },
  gaxios: {
    top: `import { request } from 'gaxios';`,
    body: `await request({ url: ${URL} });`,
    verdict: 'unsafe',
    has: 'timeout: READ_TIMEOUT_MS',
  },
  'needle with a body': {
    top: `import needle from 'needle';`,
    body: `await needle('post', ${URL}, { s });`,
    verdict: 'unsafe',
    has: '{ s }, { response_timeout: WRITE_TIMEOUT_MS',
  },
  'a nested signal': {
    top: `import * as cheerio from 'cheerio';`,
    body: `await cheerio.fromURL(${URL});`,
    verdict: 'unsafe',
    has: `{ requestOptions: { ${SIGNAL} } }`,
  },
  "Deno's command": {
    body: `await new Deno.Command('ls').output();`,
    verdict: 'unsafe',
    has: `Command('ls', { signal: deadline('ls', COMMAND_TIMEOUT_MS`,
  },
  'a library with no timeout': {
    top: `import { JSDOM } from 'jsdom';`,
    body: `await JSDOM.fromURL(${URL});`,
    verdict: 'blocked: the library has no timeout',
  },
};

const STRICT: Record<string, Row> = {
  'a body that may trickle': {
    top: AXIOS,
    body: `await axios.get(${URL}, { timeout: 5000 });`,
    verdict: 'unsafe',
    has: `timeout: 5000, signal: deadline(${HOST}, 5000, extra.signal)`,
  },
  'a pool': {
    top: `import pg from 'pg';\nconst pool = new pg.Pool({ max: 5 });`,
    body: `await pool.query('select 1');`,
    verdict: 'unsafe',
    has: '{ max: 5, query_timeout: SERVICE_TIMEOUT_MS }',
  },
  'one query': {
    top: `import mysql from 'mysql2/promise';\nconst pool = mysql.createPool({});`,
    body: `await pool.query('select ?', [n]);`,
    verdict: 'unsafe',
    has: `query({ sql: 'select ?', timeout: SERVICE_TIMEOUT_MS }, [n])`,
  },
  'a vendor client': {
    top: `import { google } from 'googleapis';\nconst drive = google.drive({ version: 'v3' });`,
    body: 'await drive.files.list();',
    verdict: 'unsafe',
    has: `{ version: 'v3', timeout: SERVICE_TIMEOUT_MS }`,
  },
};

describe.each([
  ['typed', TYPED, { compile: true }],
  ['other libraries', UNTYPED, {}],
  ['strict', STRICT, { strict: true }],
])('%s', (_, cases, options) => {
  const { outcomes, errors } = outcomesOf('require-timeout', cases, options);

  if ('compile' in options) it('compiles', () => expect(errors).toEqual([]));

  it.each(Object.entries(cases))('%s', (name, { verdict, has }) => {
    expect(outcomes[name]).toMatchObject({ verdict, left: verdict.startsWith('blocked') ? 1 : 0 });
    if (has) expect(outcomes[name]!.text).toContain(has);
  });
});

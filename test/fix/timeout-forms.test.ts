import { describe, expect, it } from 'vitest';
import { outcomesOf, type Case } from './plans.js';

type Row = Case & { verdict: string; has?: string };

const AXIOS = `import axios from 'axios';`;
const CHILD = `import { exec, execFile, execFileSync, execSync } from 'node:child_process';`;
const URL = `'https://api.example.com/items'`;
const SIGNAL = 'signal: AbortSignal.timeout(10000)';
const PAUSE = 'await new Promise((resolve) => setTimeout(resolve, n));';
const wrapper = (call: string) => `async function send(init?: RequestInit) { return (await ${call}).json(); }`;

/** These compile, before and after. */
const TYPED: Record<string, Row> = {
  'a read': { body: `await fetch(${URL});`, verdict: 'safe', has: `fetch(${URL}, { ${SIGNAL} })` },
  'options over several lines': {
    body: `await fetch(${URL}, {\n    method: 'HEAD' // cheap\n  });`,
    verdict: 'safe',
    has: `method: 'HEAD', // cheap\n    ${SIGNAL}\n  }`,
  },
  'the cancel signal': {
    body: `await fetch(${URL}, { signal: extra.signal });`,
    verdict: 'safe',
    has: 'signal: withDeadline(extra.signal, 10000)',
  },
  'forwarded options': {
    top: wrapper(`fetch(${URL}, init)`),
    body: 'await send();',
    verdict: 'safe',
    has: `{ ${SIGNAL}, ...init }`,
  },
  'a wrapper that start-up code writes through': {
    top: `${wrapper(`fetch(${URL}, { ...init })`)}\nawait send({ method: 'PUT' });`,
    body: 'await send();',
    verdict: 'unsafe',
  },
  "a wrapper with another caller's deadline": {
    top: wrapper(`fetch(${URL}, { cache: 'no-store', ...init } as RequestInit)`),
    body: 'await send(); await send({ signal: AbortSignal.timeout(5) });',
    verdict: 'safe',
    has: `withTimeout({ cache`,
  },
  'a write': { body: `await fetch(${URL}, { method: 'POST' });`, verdict: 'unsafe' },
  'a method from the caller': { body: `await fetch(${URL}, { method: s });`, verdict: 'unsafe' },
  'a write in a Request': { body: `await fetch(new Request(${URL}, { method: 'DELETE' }));`, verdict: 'unsafe' },
  'a download': { body: `await (await fetch(${URL})).arrayBuffer();`, verdict: 'unsafe' },
  'a long poll': { body: `await fetch('https://api.example.com/jobs?wait=50');`, verdict: 'unsafe' },
  'an event stream': { body: `await fetch(${URL}, { headers: { Accept: 'text/event-stream' } });`, verdict: 'unsafe' },
  'a stream that a caller reads': {
    top: `const open = () => fetch(${URL});`,
    body: 'for await (const chunk of (await open()).body!) console.error(chunk);',
    verdict: 'unsafe',
  },
  'a destructured stream': {
    body: `const { body } = await fetch(${URL}); console.error(Boolean(body));`,
    verdict: 'unsafe',
  },
  'a request that nothing catches': { body: `fetch(${URL}).then((reply) => reply.ok);`, verdict: 'unsafe' },
  'an instance that only reads': {
    top: `${AXIOS}\nconst api = axios.create();`,
    body: `await api.get(${URL}); await api.head(${URL});`,
    verdict: 'safe',
    has: 'axios.create({ timeout: 10000 })',
  },
  'an instance that also writes': {
    top: `${AXIOS}\nconst api = axios.create();`,
    body: `await api.get(${URL}); await api.post(${URL});`,
    verdict: 'unsafe',
    has: 'axios.create({ timeout: 10000 })',
  },
  'a configuration object': {
    top: AXIOS,
    body: `await axios({ url: ${URL} });`,
    verdict: 'safe',
    has: `${URL}, timeout: 10000 }`,
  },
  'a body that is not options': {
    top: AXIOS,
    body: `await axios.put(${URL}, { s });`,
    verdict: 'unsafe',
    has: '{ s }, { timeout: 10000 })',
  },
  'a streamed reply': { top: AXIOS, body: `await axios.get(${URL}, { responseType: 'stream' });`, verdict: 'unsafe' },
  'a timeout switched off': {
    top: AXIOS,
    body: `await axios.get(${URL}, { timeout: 0 });`,
    verdict: 'unsafe',
    has: '{ timeout: 10000 }',
  },
  'a timeout that callers may pass': {
    top: `${AXIOS}\nconst get = (timeout?: number) => axios.get(${URL}, { timeout });`,
    body: 'await get(); await get(30000);',
    verdict: 'safe',
    has: '{ timeout: timeout ?? 10000 }',
  },
  'another kind of got timeout': {
    top: `import got from 'got';`,
    body: `await got(${URL}, { timeout: { connect: 500 } });`,
    verdict: 'safe',
    has: '{ connect: 500, request: 10000 }',
  },
  'node:http with no error listener': {
    top: `import http from 'node:http';`,
    body: `await new Promise((resolve) => http.get(${URL}, resolve));`,
    verdict: 'blocked: the request has no error listener, so a timeout would end the process',
  },
  'a command': { top: CHILD, body: `execSync('ls');`, verdict: 'unsafe', has: `execSync('ls', { timeout: 10000 })` },
  'an install': {
    top: CHILD,
    body: `execFileSync('npm', ['install']);`,
    verdict: 'unsafe',
    has: `['install'], { timeout: 50000 })`,
  },
  "a list of the caller's": {
    top: CHILD,
    body: `execFileSync('ls', s.split(' '));`,
    verdict: 'unsafe',
    has: `' '), { timeout: 10000 })`,
  },
  'a callback': {
    top: CHILD,
    body: `await new Promise((resolve) => exec('ls', resolve));`,
    verdict: 'unsafe',
    has: `exec('ls', { timeout: 10000 }, resolve)`,
  },
  'a tagged template': {
    top: `import { $ } from 'execa';`,
    body: 'await $`ls`;',
    verdict: 'unsafe',
    has: '$({ timeout: 10000 })`ls`',
  },
  'spread arguments': {
    top: 'const send = (...all: Parameters<typeof fetch>) => fetch(...all);',
    body: `await send(${URL});`,
    verdict: 'blocked: its arguments are spread from a list',
  },
};

const UNTYPED: Record<string, Row> = {
  'a body that is read after another wait': {
    body: `const reply = await fetch(${URL}); ${PAUSE} await reply.json();`,
    verdict: 'unsafe',
  },
  'a reply that is awaited after another wait': {
    body: `const reply = fetch(${URL}); ${PAUSE} await (await reply).json();`,
    verdict: 'unsafe',
  },
  'a body that a caller reads late': {
    top: `const open = () => fetch(${URL});`,
    body: `const reply = await open(); ${PAUSE} await reply.text();`,
    verdict: 'unsafe',
  },
  'a response that is returned late': {
    top: `async function open() { const reply = await fetch(${URL}); ${PAUSE} return reply; }`,
    body: `await (await open()).text();`,
    verdict: 'unsafe',
  },
  'a wait after the body': { body: `const reply = await fetch(${URL}); await reply.json(); ${PAUSE}`, verdict: 'safe' },
  'a wait before a retry': {
    body: `for (;;) { const reply = await fetch(${URL}); if (!reply.ok) { ${PAUSE} continue; } await reply.json(); break; }`,
    verdict: 'safe',
  },
  'a long poll in search parameters': {
    body: `const url = new URL(${URL}); url.searchParams.set('timeout', '50'); await fetch(url);`,
    verdict: 'unsafe',
  },
  'an ordinary search parameter': {
    body: `const url = new URL(${URL}); url.searchParams.set('page', s); await fetch(url);`,
    verdict: 'safe',
  },
  'a long poll in params': {
    top: AXIOS,
    body: `await axios.get(${URL}, { params: { wait: 50 } });`,
    verdict: 'unsafe',
  },
  'a long poll in a compound name': { body: `await fetch(${URL} + '?waitForFinish=60');`, verdict: 'unsafe' },
  'a long poll in a header': { body: `await fetch(${URL}, { headers: { Prefer: 'wait=60' } });`, verdict: 'unsafe' },
  'a download by the name of its address': { body: `await fetch(JSON.parse(s).download_url);`, verdict: 'unsafe' },
  'an event stream in Headers': {
    body: `await fetch(${URL}, { headers: new Headers({ Accept: 'text/event-stream' }) });`,
    verdict: 'unsafe',
  },
  'an event stream in header pairs': {
    body: `await fetch(${URL}, { headers: [['Accept', 'text/event-stream']] });`,
    verdict: 'unsafe',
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
  'a caller that does not wait': {
    top: `async function refresh() { await fetch(${URL}); }`,
    body: `refresh();`,
    verdict: 'unsafe',
  },
  'a timer that does not wait': { body: `setTimeout(async () => { await fetch(${URL}); }, 5);`, verdict: 'unsafe' },
  'background work that catches': {
    top: `async function refresh() { try { await fetch(${URL}); } catch {} }`,
    body: `refresh();`,
    verdict: 'safe',
  },
  'an option that fetch ignores': {
    body: `await fetch(${URL}, { timeout: 30000 });`,
    verdict: 'safe',
    has: '{ signal: AbortSignal.timeout(30000) }',
  },
  'a client that keeps its timeout under another key': {
    top: `import { OpenAPIClientAxios } from 'openapi-client-axios';
const api = new OpenAPIClientAxios({ definition: 'api.yaml', axiosConfigDefaults: { baseURL: ${URL} } }).initSync();`,
    body: 'await api.listPets();',
    verdict: 'unsafe',
    has: `axiosConfigDefaults: { baseURL: ${URL}, timeout: 10000 } }`,
  },
  'ky switched off': {
    top: `import ky from 'ky';`,
    body: `await ky(${URL}, { timeout: false });`,
    verdict: 'unsafe',
    has: '{ timeout: 10000 }',
  },
  'a page load switched off': {
    top: `import { chromium } from 'playwright';`,
    body: `const page = await (await chromium.launch()).newPage(); page.setDefaultTimeout(0); await page.goto(${URL});`,
    verdict: 'unsafe',
    has: `goto(${URL}, { timeout: 10000 })`,
  },
  'cross-fetch': { top: `import get from 'cross-fetch';`, body: `await get(${URL});`, verdict: 'safe', has: SIGNAL },
  gaxios: {
    top: `import { request } from 'gaxios';`,
    body: `await request({ url: ${URL} });`,
    verdict: 'safe',
    has: 'timeout: 10000',
  },
  'needle with a body': {
    top: `import needle from 'needle';`,
    body: `await needle('post', ${URL}, { s });`,
    verdict: 'unsafe',
    has: '{ s }, { response_timeout: 10000 })',
  },
  'a nested signal': {
    top: `import * as cheerio from 'cheerio';`,
    body: `await cheerio.fromURL(${URL});`,
    verdict: 'safe',
    has: `{ requestOptions: { ${SIGNAL} } }`,
  },
  "Deno's command": {
    body: `await new Deno.Command('ls').output();`,
    verdict: 'unsafe',
    has: `Command('ls', { ${SIGNAL} })`,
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
    verdict: 'safe',
    has: `timeout: 5000, ${SIGNAL}`,
  },
  'a pool': {
    top: `import pg from 'pg';\nconst pool = new pg.Pool({ max: 5 });`,
    body: `await pool.query('select 1');`,
    verdict: 'unsafe',
    has: '{ max: 5, query_timeout: 10000 }',
  },
  'one query': {
    top: `import mysql from 'mysql2/promise';\nconst pool = mysql.createPool({});`,
    body: `await pool.query('select ?', [n]);`,
    verdict: 'unsafe',
    has: `query({ sql: 'select ?', timeout: 10000 }, [n])`,
  },
  'a vendor client': {
    top: `import { google } from 'googleapis';\nconst drive = google.drive({ version: 'v3' });`,
    body: 'await drive.files.list();',
    verdict: 'unsafe',
    has: `{ version: 'v3', timeout: 10000 }`,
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

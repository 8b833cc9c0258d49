import { expect, it } from 'vitest';
import { outcomesOf, type Case } from './plans.js';

/** Safe, unless it has a part of a `caveat`. */
type Row = Case & { caveat?: string; has?: string };

const AXIOS = `import axios from 'axios';`;
const FS = `import fs from 'node:fs';`;
const URL = `'https://api.example.com/items'`;
const GET = `fetch(${URL})`;
const PUT = `await fetch(${URL}, { method: 'PUT', body: JSON.stringify(list), signal: AbortSignal.timeout(5) });`;
const PAUSE = 'await new Promise((resolve) => setTimeout(resolve, n));';
const LONG = '{ signal: AbortSignal.timeout(50_000) }';
const ALL = `const replies = await Promise.all([1, 2].map(() => ${GET}));`;
const [CUT, LATE, CAUGHT, DOWNLOAD] = ['may be longer', 'another wait', 'would be caught', 'download'];
const send = (options: string) => `const send = async (init = {}) => (await fetch(${URL}, ${options})).text();`;
const load = (handler: string) =>
  `async function load() { try { return await (await ${GET}).json(); } catch (error) { ${handler} } }`;

const ROWS: Record<string, Row> = {
  "a caller's longer signal": {
    top: send('init'),
    body: `await send(); await send(${LONG});`,
    has: '{ ...init, signal: init?.signal || AbortSignal.timeout(10_000) }',
  },
  "a caller's longer signal, by name": {
    top: send('{ signal: init.signal }'),
    body: `await send(); await send(${LONG});`,
    has: 'signal: init.signal ?? AbortSignal.timeout(10_000)',
  },
  'a longer signal beside one that only cancels': {
    top: send('init'),
    body: `await send({ signal: extra.signal }); await send(${LONG});`,
    caveat: CUT,
  },
  'a longer signal under an option': {
    top: `${AXIOS}\nconst get = (options) => axios.get(${URL}, options);`,
    body: `await get({}); await get(${LONG});`,
    caveat: CUT,
  },
  'a longer signal on a client': {
    top: `${AXIOS}\nconst api = axios.create();`,
    body: `await api.get(${URL}); await api.get(${URL}, ${LONG});`,
    caveat: CUT,
  },
  'a longer timeout on a client': {
    top: `${AXIOS}\nconst api = axios.create();`,
    body: `await api.get(${URL}); await api.get(${URL}, { timeout: 50000 });`,
  },
  'an ignored limit from the environment': {
    body: `await fetch(${URL}, { timeout: Number(process.env.MS ?? 50000) });`,
    caveat: CUT,
  },
  'an ignored long limit': { body: `const timeout = 50000; await fetch(${URL}, { timeout });`, caveat: CUT },
  'an ignored short limit': { body: `const timeout = 500; await fetch(${URL}, { timeout });` },

  'a blocking call before the body': {
    top: FS,
    body: `const reply = await ${GET}; fs.mkdirSync('a'); await reply.text();`,
    caveat: LATE,
  },
  'a blocking helper before the body': {
    top: `${FS}\nconst prepare = () => fs.mkdirSync('a');`,
    body: `const reply = await ${GET}; prepare(); await reply.text();`,
    caveat: LATE,
  },
  'a blocking call that takes the body': {
    top: FS,
    body: `const reply = await ${GET}; fs.writeFileSync('a', await reply.text());`,
  },
  'a wait between bodies': { body: `${ALL} for (const it of replies) { await it.text(); ${PAUSE} }`, caveat: LATE },
  'a wait between bodies, in a helper': {
    top: `async function take(reply, n) { await reply.text(); ${PAUSE} }`,
    body: `${ALL} for (const it of replies) await take(it, n);`,
    caveat: LATE,
  },
  'bodies one after another': { body: `${ALL} for (const it of replies) { await it.text(); }` },
  'a wait between requests': { body: `for (const id of [1, 2]) { await (await ${GET}).text(); ${PAUSE} }` },
  'a cached response': {
    top: 'const cache = new Map();',
    body: `const reply = await ${GET}; cache.set(s, reply.clone()); await reply.text();`,
    caveat: LATE,
  },
  'a cached body': {
    top: 'const cache = new Map();',
    body: `const reply = await ${GET}; cache.set(s, await reply.text());`,
  },
  'a response that arrives with other work': {
    top: `async function work(n) { ${PAUSE} }`,
    body: `const [reply] = await Promise.all([${GET}, work(n)]); await reply.text();`,
    caveat: LATE,
  },
  'two responses that arrive together': {
    body: `const [a, b] = await Promise.all([${GET}, ${GET}]); await a.text(); await b.text();`,
  },

  'a stand-in that is written back': {
    top: load('return [];'),
    body: `const list = await load(); ${PUT}`,
    caveat: CAUGHT,
  },
  'a stand-in that is saved': {
    top: FS,
    body: `fs.writeFileSync('a', await ${GET}.then((it) => it.text()).catch(() => ''));`,
    caveat: CAUGHT,
  },
  'a write after allSettled': { body: `const list = await Promise.allSettled([${GET}]); ${PUT}`, caveat: CAUGHT },
  'a failure that is thrown again': { top: load('throw error;'), body: `const list = await load(); ${PUT}` },
  'a stand-in that is only shown': { top: load('return [];'), body: 'await load();' },
  'a write that the failure skips': { body: `try { const list = await (await ${GET}).json(); ${PUT} } catch {}` },
  'a write after a catch that returns': { body: `let list; try { list = await ${GET}; } catch { return; } ${PUT}` },
  'a write beside a request that nothing waits for': { body: `${GET}.catch(() => {}); const list = []; ${PUT}` },
  'a wrapper that reports each use': {
    top: `async function run(work) { const list = ['used']; try { await work(); } catch {} ${PUT} }`,
    body: `await run(() => ${GET});`,
  },
  'a wrapper that saves what its work gives': {
    top: `async function run(work) { let list = []; try { list = await work(); } catch {} ${PUT} }`,
    body: `await run(() => ${GET});`,
    caveat: CAUGHT,
  },
  'a failure that is logged': { top: `${FS}\n${load(`fs.appendFileSync('log', 'failed');`)}`, body: 'await load();' },

  'a table': { body: `await fetch('https://example.com/all.csv');`, caveat: DOWNLOAD },
  'a snapshot': { body: 'await fetch(`https://example.com/snapshot/${s}`);', caveat: DOWNLOAD },
  "a job's log": { body: 'await fetch(`https://example.com/jobs/${s}/logs`);', caveat: DOWNLOAD },
  'a login': { body: `await fetch('https://example.com/catalog/login');` },
};

const { outcomes } = outcomesOf('require-timeout', ROWS);

it.each(Object.entries(ROWS))('%s', (name, { caveat, has }) => {
  const verdict = caveat ? { verdict: 'unsafe', caveat: expect.stringContaining(caveat) } : { verdict: 'safe' };
  expect(outcomes[name]).toMatchObject(verdict);
  if (has) expect(outcomes[name]).toMatchObject({ text: expect.stringContaining(has), left: 0 });
});

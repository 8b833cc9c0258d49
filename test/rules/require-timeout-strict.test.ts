import { SERVER, testSamples, tool } from '../support/marked.js';

const IMPORTS = `import axios from 'axios';
import ky from 'ky';
import pg from 'pg';
import Database from 'better-sqlite3';
import OpenAI from 'openai';
import { Octokit } from '@octokit/rest';
import { google } from 'googleapis';
const URL = 'https://example.org';
`;
const given = (body: string, outside = '') => IMPORTS + SERVER + outside + tool('', body);

const lowLevel = (body: string) => `${IMPORTS}import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema } from '@modelcontextprotocol/sdk/types.js';
new Server({}).setRequestHandler(CallToolRequestSchema, async () => {
${body}
});`;
const TIMED = 'fetch(URL, { signal: AbortSignal.timeout(5000) })';

testSamples('require-timeout', {
  'deadlines past the maximum': given(`
    await fetch(URL, { signal: AbortSignal.timeout(5 * 60_000) }); // !strict tooLong
    await axios.get(URL, { timeout: 120_000 }); // !strict tooLong
    const controller = new AbortController();
    setTimeout(() => controller.abort(), 90_000);
    await fetch(URL, { signal: controller.signal }); // !strict tooLong
    await fetch(URL, { signal: AbortSignal.timeout(60_000) });
    await fetch(URL, { signal: AbortSignal.timeout(Number(process.env.MS ?? 90_000)) });`),
  'minutes for work that may need them': given(
    `await fetch(URL, { method: 'POST', signal: AbortSignal.timeout(600_000) });
    await fetch(URL, { method: 'POST', signal: AbortSignal.timeout(900_000) }); // !strict tooLong
    await (await fetch(URL, { signal: AbortSignal.timeout(600_000) })).arrayBuffer();
    await send('GET');
    await send('PUT');`,
    `const send = (method) => fetch(URL, { method, signal: AbortSignal.timeout(600_000) });\n`,
  ),
  'the deadline that the settings prescribe': {
    'mcp-lint.json': { limits: { timeoutMs: 90_000 } },
    'index.ts': given(`await fetch(URL, { signal: AbortSignal.timeout(90_000) });`),
  },
  'a maximum from the settings': {
    'mcp-lint.json': { limits: { maxTimeoutMs: 1000 } },
    'index.ts': given(`await ${TIMED}; // !strict tooLong`),
  },
  'deadlines that end at the headers': given(
    `await axios.get(URL, { timeout: 5000 }); // !strict headersOnly
    await axios.get(URL, { timeout: 5000, signal: AbortSignal.timeout(5000) });
    await ky.get(URL);
    await (await early()).json();
    await late();`,
    `async function early() {
      const controller = new AbortController(), timer = setTimeout(() => controller.abort(), 5000);
      try {
        return await fetch(URL, { signal: controller.signal }); // !strict clearedEarly
      } finally { clearTimeout(timer); }
    }
    async function late() {
      const controller = new AbortController(), timer = setTimeout(() => controller.abort(), 5000);
      try {
        const reply = await fetch(URL, { signal: controller.signal });
        return await reply.json();
      } finally { clearTimeout(timer); }
    }\n`,
  ),
  "a body that ky's shortcuts read": {
    'package.json': { dependencies: { ky: '^2.1.0' } },
    'index.ts': given(`
      await ky.get(URL, { timeout: 5000 }).json();
      await (await ky.get(URL, { timeout: 5000 })).json(); // !strict headersOnly
      await ky.get(URL, { timeout: 5000 }).then((reply) => reply.json()); // !strict headersOnly
      await (await ky.get(URL, { timeout: 5000, totalTimeout: 9000 })).json();`),
  },
  'the same in ky 1': {
    'package.json': { dependencies: { ky: '^1.14.0' } },
    'index.ts': given(`await ky.get(URL, { timeout: 5000 }).json(); // !strict headersOnly`),
  },
  'defaults of googleapis that hold no timeout': given(
    `await google.gmail('v1').users.getProfile({}); // ! vendor`,
    `google.options({ auth: 'key' });\n`,
  ),
  'defaults of googleapis that hold one': given(
    `await google.gmail('v1').users.getProfile({});`,
    `google.options({ auth: 'key', timeout: 5000 });\n`,
  ),
  'queries and vendor clients': given(`
    await new pg.Pool().query('select 1'); // ! query
    await new pg.Pool({ statement_timeout: 5000 }).query('select 1');
    new Database('a.db').prepare('select 1').get();
    await new Octokit().rest.repos.get({ owner: 'a' }); // ! vendor
    await new Octokit().rest.repos.get({ request: { signal: AbortSignal.timeout(5000) } });
    await google.drive('v3').files.list({}); // ! vendor
    await google.drive({ version: 'v3', timeout: 5000 }).files.list({});
    await new OpenAI().models.list();`),
  'timeouts that escape a low-level handler': lowLevel(`
    await ${TIMED}; // !strict escapes
    try {
      await ${TIMED}; // !strict escapes
    } catch (error) { throw new Error('failed'); }
    await ${TIMED}.catch(() => null);
    const get = () => ${TIMED};
    try { await get(); } catch (error) { return { isError: true, content: [] }; }`),
  'a framework that catches them': given(`await ${TIMED};`),
});

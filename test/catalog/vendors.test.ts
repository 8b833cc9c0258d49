import { describe, expect, test } from 'vitest';
import { mcpLint } from '../support/command.js';
import { folderWith } from '../support/files.js';
import { SERVER, testSamples, tool } from '../support/marked.js';

/** For each client: how it is imported and made, a call that sends a request, and one that sends none. */
const CLIENTS: Record<string, [from: string, client: string, sends: string, silent: string]> = {
  Stainless: ['together-ai', 'new lib.Together()', 'withOptions({}).chat.completions.create({})', 'withOptions({})'],
  Fern: ['square', 'new lib.SquareClient({})', 'payments.list()', 'payments.list.bind(null)'],
  Speakeasy: ['@vercel/sdk', 'new lib.Vercel({})', 'projects.getProjects({})', 'projects.toString()'],
  Datadog: ['@datadog/datadog-api-client', 'lib.v2', 'LogsApi(config).listLogs({})', 'LogsSort(config).listLogs({})'],
  Kubernetes: ['@kubernetes/client-node', 'new lib.KubeConfig()', 'makeApiClient(A).listNode()', 'makeApiClient(A)'],
  'hey-api': ['@hey-api/client-fetch', 'lib.createClient()', `get({ url: '/a' })`, 'getConfig()'],
  Kiota: [
    '@microsoft/msgraph-sdk',
    'lib.createGraphServiceClient(a)',
    `users.byUserId('a').get()`,
    `users.byUserId('a')`,
  ],
  'Google Cloud': ['@google-cloud/run', 'new lib.v2.ServicesClient()', 'getService({})', `servicePath('a', 'b', 'c')`],
  'Cloud Storage': [
    '@google-cloud/storage',
    'new lib.Storage()',
    `bucket('a').file('b').save('')`,
    `bucket('a').file('b')`,
  ],
  Apify: ['apify-client', 'new lib.ApifyClient()', `actor('a').call()`, `actor('a').lastRun()`],
  'Azure DevOps': ['azure-devops-node-api', 'new lib.WebApi(a, b)', 'getGitApi().getRefs()', 'getGitApi()'],
  Discord: ['discord.js', 'new lib.Client({})', `guilds.cache.get('a').roles.create({})`, `guilds.cache.delete('a')`],
  Gemini: ['@google/genai', 'new lib.GoogleGenAI({})', 'chats.create({}).sendMessage({})', 'chats.create({})'],
  Sanity: ['@sanity/client', 'lib.createClient({})', 'transaction().create({}).commit()', 'transaction().create({})'],
  Twilio: ['twilio', 'lib.default(a, b)', `messages('a').fetch()`, `messages('a')`],
};

describe('only a call that sends a request uses the network', () => {
  test.for(Object.entries(CLIENTS))('%s', async ([, [from, client, sends, silent]]) => {
    const tools = [tool('', `await client.${sends};`, 'sends'), tool('', `client.${silent};`, 'silent')];
    const root = folderWith({
      'package.json': '{}',
      'index.ts': `import * as lib from '${from}';\n${SERVER}const client = ${client};\n${tools.join('')}`,
    });
    const listed = JSON.parse((await mcpLint(root, ['--list-tools', '--verbose', '--format', 'json'])).stdout);
    expect(Object.fromEntries(listed.map(({ name, effects }: any) => [name, effects]))).toEqual({
      sends: ['network'],
      silent: [],
    });
  });
});

const using = (before: string, body: string) => `${before}\n${SERVER}${tool('', body)}`;

testSamples('require-timeout', {
  'a method of the reply is no request': using(
    `import { WebClient } from '@slack/web-api';`,
    `const reply = await new WebClient(token).users.list(); // ! client\nreply.members.map(String).join();`,
  ),
  'a default deadline': using(`import { SquareClient } from 'square';`, 'await new SquareClient({}).payments.list();'),
  'a default that is switched off': using(
    `import OpenAI from 'openai';`,
    'await new OpenAI({ timeout: Infinity }).models.list(); // ! client',
  ),
  'a configuration that is handed to a class': using(
    `import { client, v2 } from '@datadog/datadog-api-client';
    const [plain, timed] = [client.createConfiguration({}), client.createConfiguration({ fetch: (url) => url })];`,
    `await new v2.LogsApi(plain).listLogs({}); // ! client
    await new v2.LogsApi(timed).listLogs({});
    await new v2.LogsApi(elsewhere).listLogs({}); // !strict vendor`,
  ),
  'a client that is handed to a function': using(
    `import { VercelCore } from '@vercel/sdk/core.js';
    import { teamsGetTeams } from '@vercel/sdk/funcs/teamsGetTeams.js';`,
    `await teamsGetTeams(new VercelCore({}), {}); // ! client
    await teamsGetTeams(new VercelCore({ timeoutMs: 5000 }), {});
    await teamsGetTeams(new VercelCore({}), {}, { timeoutMs: 5000 });`,
  ),
  'a client that is known only by its type': `import type { Pool } from 'pg';
    ${SERVER}export function register(pool: Pool) {${tool('', `await pool.query('SELECT 1'); // !strict query`)}}`,
  'a client with no direct way': using(
    `import { XeroClient } from 'xero-node';`,
    'await new XeroClient({}).accountingApi.getInvoices(id); // !strict client',
  ),
  'a deadline in a connection string': using(
    `import { MongoClient } from 'mongodb';`,
    `await new MongoClient('mongodb://db?socketTimeoutMS=5000').db().collection('a').findOne();
    await new MongoClient('mongodb://db?connectTimeoutMS=5000').db().collection('a').findOne(); // ! client`,
  ),
  'a deadline in a statement': using(
    `import { Pool } from 'pg';
    const pool = new Pool();
    pool.on('connect', (client) => client.query('SET statement_timeout = 5000'));`,
    `await pool.query('SELECT 1');`,
  ),
  'a query builder over SQLite': using(
    `import knex from 'knex';`,
    `await knex({ client: 'better-sqlite3' }).raw('SELECT 1');\nawait knex({ client: 'pg' }).raw('SELECT 1'); // ! client`,
  ),
  'a statement that only reads it': using(
    `import { Pool } from 'pg';`,
    `await new Pool().query('SHOW statement_timeout'); // ! client`,
  ),
});

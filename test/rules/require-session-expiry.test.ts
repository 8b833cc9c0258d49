import { testSamples } from '../support/marked.js';
import { V1, withExpress } from '../support/serving.js';

const CLOSES = 'transport.onclose = () => open.delete(transport.sessionId);';

/** Sessions in the map `open`. `inRoute` follows the making of each. */
const sessions = (mark: string, around = '', inRoute = CLOSES, table = 'new Map()') =>
  withExpress(`const open = ${table};
  app.post('/mcp', async (req, res) => {
    let transport = open.get(req.get('mcp-session-id'));
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: () => randomUUID(),
        onsessioninitialized: (id) => open.set(id, transport),${mark && ` // ! ${mark}`}
      });
      ${inRoute}
      await build().connect(transport);
    }
    await transport.handleRequest(req, res, req.body);
  });
  ${around}`);

const sse = (mark: string, code: string) =>
  withExpress(`const open = {};
  app.get('/sse', async (req, res) => {
    const transport = new SSEServerTransport('/messages', res);
    open[transport.sessionId] = transport;${mark && ` // ! ${mark}`}
    ${code}
    await build().connect(transport);
  });`);

testSamples('require-session-expiry', {
  'removed when the transport closes': sessions('onRequest'),
  'never removed': sessions('never', '', ''),
  'removed on DELETE and at shutdown': sessions(
    'onRequest',
    `app.delete('/mcp', (req, res) => { open.get(req.get('mcp-session-id')).close(); open.delete(req.get('mcp-session-id')); });
    process.on('SIGINT', () => { for (const [id, it] of open) { it.close(); open.delete(id); } });`,
  ),
  'a timer that does other work': sessions(
    'onRequest',
    `const hits = new Map();\nsetInterval(() => hits.clear(), 1000);`,
  ),
  'a timer that closes something else': sessions(
    'onRequest',
    'const pages = [];\nsetInterval(() => pages.pop()?.close(), 1000);',
  ),
  'a limit that only refuses': sessions('onRequest', '', `${CLOSES}\nif (open.size > 99) return res.sendStatus(503);`),
  'a sweep': sessions('', 'setInterval(() => { for (const id of open.keys()) open.delete(id); }, 1000);'),
  'a sweep that only closes': sessions(
    '',
    'const sweep = () => open.forEach((it) => it.close());\nsetInterval(sweep, 1000);',
  ),
  'a scheduled sweep': sessions('', `import cron from 'node-cron';\ncron.schedule('* * * * *', () => open.clear());`),
  'a timer for each session': sessions('', '', `${CLOSES}\nsetTimeout(() => transport.close(), 900_000);`),
  'the oldest makes room': sessions('', '', `${CLOSES}\nif (open.size > 99) open.delete(open.keys().next().value);`),
  'a sweep that other code starts': sessions('', 'export function watch() { setInterval(() => open.clear(), 1000); }'),
  "a library's cache": sessions('', `import { LRUCache } from 'lru-cache';`, CLOSES, 'new LRUCache({ ttl: 1000 })'),
  'no sessions': withExpress(`const open = new Map();
    app.post('/mcp', async (req, res) => {
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await build().connect(transport);
      await transport.handleRequest(req, res, req.body);
    });`),
  'node:http, with a record and a branch for DELETE': `${V1}const open = {};
    createServer(async (req, res) => {
      const id = req.headers['mcp-session-id'];
      switch (req.method) {
        case 'DELETE':
          delete open[id];
          return res.end();
      }
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
      try {
        await build().connect(transport);
        await transport.handleRequest(req, res);
        open[transport.sessionId] = { transport, since: Date.now() }; // ! onRequest
      } catch {
        delete open[id];
      }
    }).listen(3000);`,
  'a store in another file': {
    'store.ts': `export class Store {
      #open = new Map();
      add(id, transport) {
        this.#open.set(id, { transport }); // ! onRequest
      }
      remove(id) { this.#open.delete(id); }
    }`,
    'index.ts': withExpress(`import { Store } from './store.js';
      const store = new Store();
      app.post('/mcp', async (req, res) => {
        const transport = new StreamableHTTPServerTransport({
          sessionIdGenerator: randomUUID,
          onsessioninitialized: (id) => store.add(id, transport),
          onsessionclosed: (id) => store.remove(id),
        });
        await build().connect(transport);
        await transport.handleRequest(req, res, req.body);
      });`),
  },
  'SSE, removed with its connection': sse('', "res.on('close', () => delete open[transport.sessionId]);"),
  'SSE, removed by its hook': sse('', 'transport.onclose = () => delete open[transport.sessionId];'),
  'SSE, never removed': sse('never', ''),
  'a loop over the ticks of a timer': sessions(
    '',
    `import { setInterval as every } from 'node:timers/promises';
    for await (const _ of every(60_000)) for (const id of open.keys()) open.delete(id);`,
  ),
  'a pause that has nothing to do with them': sessions(
    'onRequest',
    'export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));',
  ),
});

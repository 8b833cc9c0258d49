import { SERVER, testSamples, tool } from '../support/marked.js';

const STDIO = `import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';\n${SERVER}`;
const CONNECT = 'await server.connect(new StdioServerTransport());';
const v1 = (code: string, body = '') => `${STDIO}${tool('', body)}const cache = new Map();\n${code}\n${CONNECT}`;
const v2 = (code: string) =>
  v1(code).replace('sdk/server/stdio.js', 'server/stdio').replace('sdk/server/mcp.js', 'server');
const TIMER = 'const timer = setInterval(() => cache.clear(), 1000);';

testSamples('require-exit-on-stdin-close', {
  'an interval': v1(`${TIMER} // ! timer`),
  'an interval that is unreferenced': v1(`${TIMER}\ntimer.unref?.();`),
  'a helper that unreferences': v1(
    `const loosen = (it) => it.unref();\nloosen(setInterval(() => {}, 1));\nloosen(setInterval(() => {}, 2));`,
  ),
  'one of two is unreferenced': v1(`setInterval(() => {}, 1).unref();\n${TIMER} // ! timer`),
  'cleared only by a signal': v1(
    `${TIMER} // ! timer\nprocess.on('SIGINT', () => { clearInterval(timer); process.exit(0); });`,
  ),
  'cleared by a hook that v1 never calls': v1(
    `${TIMER} // ! timer\nserver.server.onclose = () => { clearInterval(timer); process.exit(0); };`,
  ),
  'cleared by a hook that v2 calls': v2(`${TIMER}\nserver.server.onclose = () => clearInterval(timer);`),
  'v2 with no hook': v2(`${TIMER} // ! timer`),
  'v2 with a hook that only logs': v2(`${TIMER} // ! timer\nserver.server.onclose = () => console.error('closed');`),
  'an exit when stdin ends': v1(`${TIMER}\nprocess.stdin.on('end', () => process.exit(0));`),
  'process.exit as the listener': v1(`${TIMER}\nprocess.stdin.once('close', process.exit);`),
  'a signal when stdin ends': v1(`${TIMER}\nprocess.stdin.once('end', () => process.emit('SIGTERM'));`),
  'a close when stdin ends, and its hook': v1(
    `${TIMER}\nserver.server.onclose = () => clearInterval(timer);\nprocess.stdin.on('end', () => server.close());`,
  ),
  'a listener that only logs': v1(`${TIMER} // ! timer\nprocess.stdin.on('end', () => console.error('bye'));`),
  'a wait for the end of stdin': `${v1(TIMER)}\nawait new Promise((resolve) => process.stdin.on('end', () => resolve()));\nprocess.exit(0);`,
  'a watchdog': v1(`${TIMER}\nsetInterval(() => process.ppid === 1 && process.exit(0), 1000).unref();`),
  'an exit after a time of silence': v1(
    `${TIMER}\nlet idle;`,
    'clearTimeout(idle);\nidle = setTimeout(() => process.exit(0), 600_000);',
  ),
  'a deadline for the shutdown': v1(
    `${TIMER} // ! timer\nprocess.on('SIGTERM', () => { const late = setTimeout(() => process.exit(1), 99); });`,
  ),
  'an exit after a failure': `${STDIO}${tool('', '')}setInterval(() => {}, 1000); // ! timer
    server.connect(new StdioServerTransport()).catch(() => process.exit(1));`,
  'an interval that ends itself': v1('const timer = setInterval(() => cache.size > 0 && clearInterval(timer), 1000);'),
  'a spinner during start-up': v1(`${TIMER}\nawait Promise.resolve();\nclearInterval(timer);`),
  'a class whose stop nobody calls': v1(`class Sweeper {
      start() {
        this.stop();
        this.timer = setInterval(() => cache.clear(), 1000); // ! timer
      }
      stop() { if (this.timer) clearInterval(this.timer); }
    }
    new Sweeper().start();`),
  'a timeout that sets itself again': v1(
    `function tick() {\ncache.clear();\nsetTimeout(tick, 1000); // ! timer\n}\ntick();`,
  ),
  'a timeout that retries': v1(
    `function retry(n) { if (n > Date.now()) setTimeout(() => retry(n), 1000); }\nretry(Date.now());\nsetTimeout(() => {}, 1);`,
  ),
  'a watcher and a listener': v1(`import { watch } from 'node:fs';\nimport { createServer } from 'node:http';
    watch('config.json', () => cache.clear()); // ! handle
    createServer((req, res) => res.end('ok')).listen(9090); // ! handle`),
  'a watcher that does not persist': v1(
    `import { watch } from 'node:fs';\nwatch('a', { persistent: false }, () => {});`,
  ),
  'a listener for one sign-in': v1(`import { createServer } from 'node:http';
    const callback = createServer((req, res) => { res.end(); callback.close(); });\ncallback.listen(9090);`),
  'a listener that is unreferenced': v1(`import express from 'express';\nexpress().listen(9090).unref();`),
  'a WebSocket server': v1(
    `import { WebSocketServer } from 'ws';\nnew WebSocketServer({ port: 9090 }); // ! handle\nnew WebSocketServer({ noServer: true });`,
  ),
  'only in the HTTP branch': `${STDIO}${tool('', '')}import express from 'express';
    if (process.env.TRANSPORT === 'http') { setInterval(() => {}, 1000); express().listen(3000); } else ${CONNECT}`,
  'no stdio': `${SERVER}${tool('', '')}setInterval(() => {}, 1000);`,
  "a tool's progress timer": v1(
    '',
    'const timer = setInterval(() => {}, 1000);\ntry { await fetch("https://example.org"); } finally { clearInterval(timer); }',
  ),
  'a timer that a tool leaves behind': v1('', 'setInterval(() => cache.clear(), 1000); // ! timer'),
  'a watcher that only another tool closes': v1(
    `import { watch } from 'node:fs';\nlet watcher;\n${tool('', 'watcher?.close();', 'stop')}`,
    "watcher = watch('a', () => {}); // ! handle",
  ),
  "a transport's subclass that watches stdin": v1(`${TIMER}
    export class Own extends StdioServerTransport { async start() { process.stdin.on('end', () => process.exit(0)); } }`),
  'a listener that a library closes':
    v1(`import { createServer } from 'node:http';\nimport { closeLater } from 'some-closer';
    closeLater({ server: createServer().listen(9090) });`),
  'tmcp, which exits by itself': `import { McpServer } from 'tmcp';\nimport { StdioTransport } from '@tmcp/transport-stdio';
    const server = new McpServer({ name: 'sample' }, {});
    server.tool({ name: 'run' }, async () => ({ content: [] }));
    setInterval(() => {}, 1000);
    new StdioTransport(server).listen();`,
  fastmcp: `import { FastMCP } from 'fastmcp';
    const server = new FastMCP({ name: 'sample', version: '1.0.0' });
    server.addTool({ name: 'run', execute: async () => 'done' });
    setInterval(() => {}, 1000); // ! timer
    server.start({ transportType: 'stdio' });`,
  'a server written by hand, which exits when its reader closes': `import { createInterface } from 'node:readline';
    const lines = createInterface({ input: process.stdin });
    lines.on('line', (line) => { const { method } = JSON.parse(line); if (method === 'tools/call') console.log('{}'); });
    lines.on('close', () => process.exit(0));
    setInterval(() => {}, 1000);`,
  'a server written by hand, which does not': `import { createInterface } from 'node:readline';
    createInterface({ input: process.stdin }).on('line', (line) => {
      const { method, params } = JSON.parse(line);
      if (method === 'tools/call') console.log(JSON.stringify({ result: params.name }));
    });
    setInterval(() => {}, 1000); // ! timer`,
  'an endless loop that sleeps': v1(`const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms)); // ! loop
    async function poll() { while (true) { cache.clear(); await sleep(1000); } }\nvoid poll();`),
  'loops that may end': v1(`const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
    async function retry() { while (true) { if (cache.size) return; await sleep(1000); } }
    async function watch() { for (;;) { await sleep(1000); if (process.ppid === 1) process.exit(); } }
    async function drain() { for (;;) { await new Promise((wake) => cache.set('wake', wake)); await sleep(1); } }
    void retry();\nvoid watch();\nvoid drain();`),
  'a timer that a flag never stops': v1(
    `class Poller { running = false; start() { this.running = true; this.tick(); } stop() { this.running = false; }\ntick() { if (!this.running) return; setTimeout(() => this.tick(), 500); } } // ! timer\nnew Poller().start();`,
  ),
  'a timer that a flag may stop':
    v1(`class Poller { running = false; start() { this.running = true; this.tick(); } stop() { this.running = false; }\ntick() { if (!this.running) return; setTimeout(() => this.tick(), 500); } }
    const poller = new Poller();\npoller.start();\nsetTimeout(() => poller.stop(), 5000);`),
});

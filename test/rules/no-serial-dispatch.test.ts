import { SERVER, testSamples, tool } from '../support/marked.js';

const READER = `import { createInterface } from 'node:readline';
import { Mutex, Semaphore, withTimeout } from 'async-mutex';
import pLimit from 'p-limit';
import PQueue from 'p-queue';
const lines = createInterface({ input: process.stdin });
const send = (message) => process.stdout.write(JSON.stringify(message) + '\\n');
`;
const dispatcher = (work = `send(await fetch('https://example.org'));`) => `${READER}
async function handle(message) {
  if (message.method === 'ping') send({ id: message.id, result: {} });
  if (message.method === 'tools/call') { ${work} }
}
`;
const reading = (loop: string) => dispatcher() + loop;

const lowLevel = (handler: string, work = `await fetch('https://example.org')`) => `import { Mutex } from 'async-mutex';
import { writeFile } from 'node:fs/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema } from '@modelcontextprotocol/sdk/types.js';
const mutex = new Mutex();
async function route({ params }) {
  if (params.name === 'slow') return ${work};
  if (params.name === 'quick') return { content: [] };
}
new Server({}).setRequestHandler(CallToolRequestSchema, ${handler}
);`;

const transport = (loop: string) => `${SERVER}${tool('', `await fetch('https://example.org');`)}
class Lines {
  async start() {
    for await (const line of process.stdin) {
      ${loop}
    }
  }
  deliver(message) {
    return new Promise((resolve) => { this.pending.set(message.id, resolve); this.onmessage?.(message); });
  }
  async send(message) { this.pending.get(message.id)?.(); }
}
await server.connect(new Lines());`;

testSamples('no-serial-dispatch', {
  'for await': reading(`for await (const line of lines) {
    try {
      await handle(JSON.parse(line)); // ! loop
    } catch {}
  }`),
  'nested loops, through a helper': reading(`const onLine = (line) => handle(JSON.parse(line)).catch(console.error);
    async function main() {
      for await (const chunk of process.stdin) {
        for (const line of String(chunk).split('\\n')) await onLine(line); // ! loop
      }
    }
    main();`),
  'an endless loop': reading(`const iterator = lines[Symbol.asyncIterator]();
    while (true) {
      const pending = handle(JSON.parse((await iterator.next()).value));
      await pending; // ! loop
    }`),
  'a dispatcher inside the loop': `${READER}for await (const line of lines) {
      const message = JSON.parse(line);
      switch (message.method) {
        case 'ping': send({}); break;
        case 'tools/call': {
          const reply = await fetch('https://example.org'); // ! loop
          send(await reply.json());
        }
      }
    }`,
  'a table of methods': `${READER}const methods = { ping: async () => ({}), 'tools/call': async () => fetch('https://example.org') };
    for await (const line of lines) {
      const { method, params } = JSON.parse(line);
      send(await methods[method](params)); // ! loop
    }`,
  'a queue with one consumer': reading(`const queue = [];
    let busy = false;
    async function drain() {
      if (busy) return;
      busy = true;
      while (queue.length > 0) await handle(queue.shift()); // ! loop
      busy = false;
    }
    lines.on('line', (line) => { queue.push(JSON.parse(line)); drain(); });`),
  'a paused stream': reading(`lines.on('line', async (line) => {
      lines.pause();
      await handle(JSON.parse(line)); // ! loop
      lines.resume();
    });`),
  'a chain of promises': reading(`let tail = Promise.resolve();
    lines.on('line', (line) => {
      tail = tail.then(() => handle(JSON.parse(line))).catch(console.error); // ! lock
    });`),
  'a chain in a helper': reading(`let tail = Promise.resolve();
    function inOrder(work) { const run = tail.then(work); tail = run.catch(() => {}); return run; }
    lines.on('line', async (line) => {
      await inOrder(() => handle(JSON.parse(line))); // ! lock
    });`),
  'locks from libraries': reading(`const mutex = new Mutex(), one = pLimit(1), queue = new PQueue({ concurrency: 1 });
    lines.on('line', (line) => mutex.runExclusive(() => handle(JSON.parse(line)))); // ! lock
    lines.on('line', (line) => { void one(() => handle(JSON.parse(line))); }); // ! lock
    lines.on('line', (line) => queue.add(() => handle(JSON.parse(line)))); // ! lock
    lines.on('line', async (line) => {
      const release = await mutex.acquire(); // ! lock
      try { await handle(JSON.parse(line)); } finally { release(); }
    });`),
  'a lock written by hand': reading(`class Lock {
      held = false; waiting = [];
      async take() { if (this.held) await new Promise((wake) => this.waiting.push(wake)); this.held = true; }
      give() { this.held = false; this.waiting.shift()?.(); }
    }
    const lock = new Lock();
    lines.on('line', async (line) => {
      await lock.take(); // ! lock
      await handle(JSON.parse(line));
      lock.give();
    });`),
  'a lock around the HTTP transport': `${SERVER}${tool('', '')}import { createServer } from 'node:http';
    import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
    const http = new StreamableHTTPServerTransport({});
    let tail = Promise.resolve();
    createServer((request, response) => {
      tail = tail.then(() => http.handleRequest(request, response)); // ! lock
    });
    createServer(async (request, response) => { await http.handleRequest(request, response); });`,
  'a transport that waits for each answer': transport('await this.deliver(JSON.parse(line)); // ! loop'),
  'a transport that does not': transport('await this.onmessage?.(JSON.parse(line));'),
  'a lock around every tool': lowLevel('(request) => mutex.runExclusive(() => route(request)) // ! tools'),
  'a lock around every tool that guards a file': lowLevel(
    '(request) => mutex.runExclusive(() => route(request)) // !strict tools',
    `await writeFile('store.json', '')`,
  ),
  'a lock in one tool': lowLevel('route', `mutex.runExclusive(() => fetch('https://example.org'))`),
  'concurrent dispatch': reading(`const running = new Set(), few = pLimit(8);
    lines.on('line', async (line) => { await handle(JSON.parse(line)); });
    lines.on('line', (line) => few(() => handle(JSON.parse(line))));
    for await (const line of lines) void handle(JSON.parse(line));
    for await (const line of lines) {
      const task = handle(JSON.parse(line)).finally(() => running.delete(task));
      running.add(task);
      if (running.size >= 16) await Promise.race(running);
    }
    for await (const line of lines) {
      const message = JSON.parse(line);
      if (message.method === 'initialize') await handle(message);
      else handle(message).catch(console.error);
    }
    await Promise.all(running);`),
  'a pool of consumers': reading(`const queue = [];
    async function consume() { while (true) await handle(await queue.shift()); }
    for (let count = 0; count < 8; count++) consume();`),
  'ordered writes, and set-up that all wait for': reading(`let written = Promise.resolve(), ready;
    lines.on('line', async (line) => {
      ready ??= fetch('https://example.org');
      await ready;
      const answer = await handle(JSON.parse(line));
      written = written.then(() => send(answer));
    });`),
  "a mutex's package has semaphores too": reading(`const few = new Semaphore(8), one = new Semaphore(1);
    const timed = withTimeout(new Mutex(), 5000);
    lines.on('line', (line) => few.runExclusive(() => handle(JSON.parse(line))));
    lines.on('line', (line) => one.runExclusive(() => handle(JSON.parse(line)))); // ! lock
    lines.on('line', (line) => timed.runExclusive(() => handle(JSON.parse(line)))); // ! lock`),
  'a pool of workers, written without spaces': reading(`const waiting=[];let active=0;
    async function work(){active+=1;while(waiting.length)await handle(waiting.shift());active-=1}
    lines.on('line',(line)=>{waiting.push(JSON.parse(line));if(active<8)work()});`),
  'a batch, and a lock for each session': reading(`const locks = new Map([['a', new Mutex()]]);
    lines.on('line', async (line) => {
      const body = JSON.parse(line);
      if (Array.isArray(body)) for (const message of body) await handle(message);
      else await locks.get(body.session).runExclusive(() => handle(body));
    });`),
  'a dispatcher that starts tools without waiting': `${dispatcher(`fetch('https://example.org').then(send);`)}
    for await (const line of lines) await handle(JSON.parse(line));`,
  'tools that take no time': `${dispatcher('send({ sum: 1 + 1 });')}for await (const line of lines) await handle(JSON.parse(line));`,
  'a server in a class': `${READER}class Server {
      buffer = '';
      tools = new Map([['wait', () => new Promise((resolve) => setTimeout(resolve, 5000))]]);
      async route({ method, params }) {
        switch (method) {
          case 'ping': return {};
          case 'tools/call': return this.tools.get(params.name)(params.arguments);
        }
      }
      async onLine(line) { send({ result: await this.route(JSON.parse(line)) }); }
      async listen() {
        for await (const chunk of process.stdin) {
          this.buffer += chunk;
          for (let end; (end = this.buffer.indexOf('\\n')) >= 0; this.buffer = this.buffer.slice(end + 1))
            await this.onLine(this.buffer.slice(0, end)); // ! loop
        }
      }
    }
    new Server().listen();`,
  'a transport of its own, given the dispatcher': reading(`class Pipe {
      tail = Promise.resolve();
      start() {
        lines.on('line', (line) => {
          this.tail = this.tail.then(() => this.onmessage(JSON.parse(line))); // ! lock
        });
      }
    }
    const pipe = new Pipe();
    pipe.onmessage = handle;
    pipe.start();
    async function pump(stream, onMessage) {
      for await (const line of stream) await onMessage(JSON.parse(line)); // ! loop
    }
    await pump(lines, handle);`),
  'a queue that calls itself': reading(`const queue = [];
    let busy = false;
    async function next() {
      if (busy || queue.length === 0) return;
      busy = true;
      try { await handle(queue.shift()); } finally { busy = false; void next(); } // ! loop
    }
    lines.on('line', (line) => { queue.push(JSON.parse(line)); void next(); });`),
  'a semaphore before each start': reading(`let free = 8;
    const waiting = [];
    const take = async () => { if (free > 0) free--; else await new Promise((wake) => waiting.push(wake)); };
    for await (const line of lines) {
      await take();
      handle(JSON.parse(line)).finally(() => (waiting.length > 0 ? waiting.shift()() : free++));
    }`),
  "a wrapper around the SDK's transport": `${SERVER}${tool('', `await fetch('https://example.org');`)}
    import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
    const transport = new StdioServerTransport(), pending = new Map();
    await server.connect(transport);
    const deliver = transport.onmessage;
    let tail = Promise.resolve();
    transport.onmessage = (message) => {
      tail = tail.then(() => new Promise((resolve) => { pending.set(message.id, resolve); deliver(message); })); // ! lock
    };`,
  'a wrapper that puts every tool in one chain': `${SERVER}let tail = Promise.resolve();
    const inOrder = (work) => (args) => {
      const run = tail.then(() => work(args)); // ! tools
      tail = run.catch(() => {});
      return run;
    };
    server.registerTool('slow', {}, inOrder(async () => { await fetch('https://example.org'); }));
    server.registerTool('quick', {}, inOrder(async () => ({ content: [] })));`,
});

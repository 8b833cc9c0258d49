import { describe } from 'vitest';
import { SERVER, testSamples } from '../support/marked.js';

const FS = `import { readFileSync } from 'node:fs';\n`;
const LOW = `import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
const server = new Server({ name: 'sample', version: '1.0.0' });
`;
const WORK = `${FS}export function work() {
  return readFileSync('a'); // ! file
}
export function unused() {
  return readFileSync('b');
}`;

describe('dispatch patterns', () =>
  testSamples('no-blocking-call', {
    'a registration function with a parameter for its server': {
      'index.ts': `${SERVER}import { addTools } from './tools/index.js';\nimport { Hub } from './hub.js';\naddTools(server, new Hub());`,
      'tools/index.ts': `export * from './lamp.js';`,
      'tools/lamp.ts': `export function addTools(srv: any, hub: any) { srv.tool('dim', async () => hub.dim()); }`,
      'hub.ts': `${FS}export class Hub {
  constructor() { readFileSync('config'); }
  dim() { return readFileSync('a'); } // ! file
  other() { return readFileSync('b'); }
}`,
    },
    'a switch, a namespace and a dynamic import': {
      'index.ts': `${LOW}import * as actions from './all.js';
server.setRequestHandler(CallToolRequestSchema, (req) => route(req.params.name));
async function route(name: string) {
  switch (name) {
    case 'a': return actions.work();
    case 'b': return (await import('./late.js')).work();
  }
}`,
      'all.ts': `export * from './work.js';`,
      'work.ts': WORK,
      'late.ts': WORK,
    },
    'a factory whose own body is start-up code': `${FS}${SERVER}
const make = (room: string) => {
  readFileSync(room);
  return async () => readFileSync(room); // ! file
};
server.registerTool('dim', {}, make('hall'));`,
    'a wrapper that start-up code uses too': `${FS}${SERVER}
const guarded = (inner: any) => async (...all: any[]) => inner(...all);
const dim = guarded(guarded(guarded(() => readFileSync('a')))); // ! file
const warmUp = guarded(() => readFileSync('b'));
await warmUp();
server.tool('dim', dim);`,
    'definitions registered in a loop': {
      'index.ts': `${SERVER}import * as lamps from './lamps.js';
class Runner { start(def: any, input: any) { return def.perform(this, input); } }
const runner = new Runner();
for (const def of [...Object.values(lamps)]) server.registerTool(def.name, {}, (input) => runner.start(def, input));`,
      'lamps.ts': `${FS}const define = (def: any) => Object.freeze({ ...def });
export const dim = define({ name: 'dim', perform: () => readFileSync('a') }); // ! file
export const lit = define({ name: 'lit', perform() { return readFileSync('b'); }, help: () => 1 }); // ! file
const retired = define({ name: 'old', perform: () => readFileSync('c') });`,
    },
    'tables, maps and lists looked up at call time': `${FS}${LOW}
const table = Object.assign({}, { a: () => readFileSync('a') }); // ! file
const map = new Map([['b', { run: () => readFileSync('b') }]]); // ! file
const list = [{ name: 'c', run: () => readFileSync('c') }]; // ! file
server.setRequestHandler(CallToolRequestSchema, async ({ params: { name } }) => {
  if (name in table) return table[name]();
  return (map.get(name) ?? list.find((tool) => tool.name === name))?.run();
});`,
    'a base class and its subclasses': `${FS}${SERVER}
abstract class Gadget {
  abstract id: string;
  attach(srv: any) { srv.registerTool(this.id, {}, this.enter.bind(this)); }
  async enter() { return this.work(); }
  protected work(): unknown { return 1; }
}
abstract class Wired extends Gadget { protected work() { return readFileSync('a'); } } // ! file
class Dimmer extends Wired { id = 'dim'; protected work() { return super.work(); } }
class Spare extends Gadget { id = 'spare'; protected work() { return readFileSync('b'); } }
for (const Kind of [Dimmer]) new Kind().attach(server);`,
    'modules that are loaded from a folder': {
      'index.ts': `${SERVER}import { readdirSync } from 'node:fs';
for (const file of readdirSync('tools')) {
  const mod = await import(\`./tools/\${file}\`);
  server.registerTool(mod.name, {}, (input) => mod.perform(input));
}`,
      'tools/dim.ts': `${FS}export const name = 'dim';\nexport const perform = () => readFileSync('a'); // ! file`,
      'cli/run.ts': `${FS}export const perform = () => readFileSync('a');`,
    },
    'an injected interface and an injected built-in': {
      'index.ts': `${SERVER}import { container } from 'tsyringe';\nimport { spawnSync } from 'node:child_process';\nimport type { Store } from './store.js';
class Shell { static runNow = spawnSync; }
server.tool('a', async () => container.resolve<Store>('store').lookUp());
server.tool('b', async () => Shell.runNow('ls')); // ! process`,
      'store.ts': `${FS}export interface Store { lookUp(): unknown }
export class DiskStore implements Store { lookUp() { return readFileSync('a'); } } // ! file
export class Unrelated { lookUp() { return readFileSync('b'); } }`,
      'store.test.ts': `${FS}import type { Store } from './store.js';\nclass Mock implements Store { lookUp() { return readFileSync('c'); } }`,
    },
    'work that is queued or emitted': `${FS}${SERVER}import { EventEmitter } from 'node:events';
const queue: (() => void)[] = [];
setInterval(() => queue.shift()?.(), 10);
const events = new EventEmitter();
events.on('saved', () => readFileSync('b')); // ! file
events.on('closed', () => readFileSync('c'));
server.tool('a', async () => {
  queue.push(() => readFileSync('a')); // ! file
  events.emit('saved');
});`,
    'a client that another tool opens': `${FS}${SERVER}
class Session { read() { return readFileSync('a'); } } // ! file
const sessions = new Map<string, any>();
const current = () => sessions.get('main');
server.tool('a_use', async () => current().read());
server.tool('b_open', async () => void sessions.set('main', new Session()));`,
    'a cast, a re-export and a patched method': {
      'index.ts': `${FS}import { McpServer } from './vendor.js';
const holder = { mcp: new McpServer({ name: 'a', version: '1' }) };
const add = holder.mcp.registerTool.bind(holder.mcp);
holder.mcp.registerTool = (name: string, config: any, run: any) => add(name, config, (...all: any[]) => run(...all));
(holder.mcp!.registerTool as any)('a', {}, () => readFileSync('a')); // ! file`,
      'vendor.ts': `export { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';`,
    },
    'a server class that only a host would construct': `${FS}import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
export class Notes {
  private server = new McpServer({ name: 'a', version: '1' });
  async start() { readFileSync('config'); this.setUp(); }
  private setUp() { this.server.tool('a', () => this.read()); }
  private read = () => readFileSync('a'); // ! file
}`,
    'servers that one function makes for a host to call': {
      'app.ts': `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
export const makeApp = (register: any) => ({ fetch() { register(new McpServer({ name: 'a', version: '1' })); } });`,
      'a.ts': `${FS}import { makeApp } from './app.js';\nexport default makeApp((s: any) => s.tool('a', () => readFileSync('a'))); // ! file`,
      'b.ts': `${FS}import { makeApp } from './app.js';\nexport default makeApp((s: any) => s.tool('b', () => readFileSync('b'))); // ! file`,
    },
    'a registration function that nothing calls': `${FS}${SERVER}
server.tool('a', () => readFileSync('a')); // ! file
export function addRetired(srv: McpServer) { srv.tool('b', () => readFileSync('b')); }`,
    'a server that is built for each HTTP request': `${FS}import express from 'express';\nimport { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
const app = express();
app.get('/health', () => readFileSync('health'));
app.post('/mcp', async () => {
  const server = new McpServer({ name: 'a', version: '1' });
  server.tool('a', () => readFileSync('a')); // ! file
});`,
    'getters, generators, recursion and callbacks': `${FS}${SERVER}
class Box { get size() { return readFileSync('a').length; } } // ! file
function* lines() { yield readFileSync('b'); } // ! file
const ping = (n: number): unknown => (n > 0 ? pong(n - 1) : 0);
const pong = (n: number): unknown => [readFileSync('c'), ping(n)]; // ! file
server.tool('a', async () => {
  new Box().size;
  for (const line of lines()) ping(line.length);
  setTimeout(() => readFileSync('d'), 1); // ! file
  await Promise.resolve().then(() => readFileSync('e')); // ! file
  ['f'].map(readFileSync); // ! file
});`,
    'middleware, decorators and libraries that wrap a function': `${FS}${SERVER}import pLimit from 'p-limit';\nimport memoize from 'memoizee';
const compose = (layers: any[], last: any) => layers.reduceRight((next, layer) => (args: any) => layer(args, next), last);
const log = (args: any, next: any) => next(args);
const cached = memoize(() => readFileSync('b')); // ! file
const limit = pLimit(2);
const timed = (_target: any, _key: string, descriptor: any) => descriptor;
class Api { @timed load() { return readFileSync('d'); } } // ! file
server.tool('a', compose([log, log], () => readFileSync('a'))); // ! file
server.tool('b', () => cached());
server.tool('c', () => limit(() => readFileSync('c'))); // ! file
server.tool('d', () => new Api().load());
server.tool('e', memoize(() => readFileSync('e'))); // ! file`,
    'singletons, contexts and methods that are picked by name': `${FS}${LOW}import { AsyncLocalStorage } from 'node:async_hooks';
class Store {
  private static one?: Store;
  static get instance() { return (Store.one ??= new Store()); }
  read() { return readFileSync('a'); } // ! file
}
class Cache { read() { return readFileSync('b'); } } // ! file
const context = new AsyncLocalStorage<{ cache: Cache }>();
class Tools {
  stored() { return Store.instance.read(); }
  cached() { return context.getStore()?.cache.read(); }
}
const tools: any = new Tools();
server.setRequestHandler(CallToolRequestSchema, ({ params }) => context.run({ cache: new Cache() }, () => tools[params.name]()));`,
    'tools that register themselves when imported': {
      'index.ts': `${LOW}import './lamp.js';\nimport { registry } from './registry.js';
server.setRequestHandler(CallToolRequestSchema, ({ params }) => registry.run(params.name));`,
      'registry.ts': `class Registry {
  #tools: Record<string, any> = {};
  add(tool: any) { this.#tools[tool.name] = tool; }
  async run(name: string) { const { execute } = this.#tools[name]; return execute(); }
}
export const registry = new Registry();`,
      'lamp.ts': `${FS}import { registry } from './registry.js';\nregistry.add({ name: 'dim', execute: () => readFileSync('a') }); // ! file`,
    },
    'retries, labels and finally': `${FS}${SERVER}
server.tool('a', async () => {
  outer: while (true) {
    try { for (const name of ['a']) { if (Math.random()) break outer; continue outer; } } catch { continue; } finally { readFileSync('a'); } // ! file
  }
  readFileSync('b'); // ! file
  throw new Error('stop');
  readFileSync('c');
});`,
    'a branch that its caller never takes': `${FS}${SERVER}
function load(now: boolean) { return now ? readFileSync('a') : undefined; }
load(true);
server.tool('a', () => load(false));`,
    'a setting that may be changed later': `${FS}${SERVER}
let verbose = false;
const options = { cache: false };
server.tool('a', () => {
  if (verbose) readFileSync('a'); // ! file
  if (options.cache) readFileSync('b'); // ! file
});
server.tool('b', () => { verbose = options.cache = true; });`,
  }));

describe('dispatchers written by hand', () =>
  testSamples('no-blocking-call', {
    'a line listener': `${FS}import { createInterface } from 'node:readline';
readFileSync('config');
createInterface({ input: process.stdin }).on('line', async (line) => {
  const message = JSON.parse(line);
  if (message.method === 'tools/list') return console.log('[]');
  if (message.method === 'tools/call' && message.params.name === 'a') readFileSync('a'); // ! file
});`,
    'a read loop after start-up work': `${FS}async function main() {
  readFileSync('config');
  for await (const line of process.stdin) {
    const { method, params } = JSON.parse(line);
    switch (method) {
      case 'tools/call': tools[params.name]();
    }
  }
}
const tools = { a: () => readFileSync('a') }; // ! file
main();`,
    'a method with parameters of its own': `${FS}class Rpc {
  handle(method: string, params: any) {
    if (method === 'tools/call') return this.call(params);
  }
  call(params: any) { return readFileSync(params.arguments.path); } // ! file
  save() { readFileSync('b'); }
}
const rpc = new Rpc();
process.stdin.on('data', (data) => { const m = JSON.parse(String(data)); rpc.handle(m.method, m.params); });`,
    'a table of methods': `${FS}const methods = {
  'tools/list': () => ({ tools: [] }),
  'tools/call': () => readFileSync('a'), // ! file
};
process.stdin.on('data', (data) => methods[JSON.parse(String(data)).method]());`,
    'an outgoing request': `${FS}${SERVER}server.tool('a', () => 1);
export const ask = () => fetch('https://example.test', { body: JSON.stringify({ method: 'tools/call', id: readFileSync('a') }) });`,
  }));

describe('module forms', () =>
  testSamples('no-blocking-call', {
    'CommonJS and prototypes': {
      'package.json': {},
      'index.js': `const { McpServer } = require('@modelcontextprotocol/sdk/server/mcp.js');
const Store = require('./store');
const { work } = require('./work');
new McpServer({}).tool('a', function () { new Store().read(); work(); });`,
      'store.js': `var fs = require('fs');\nfunction Store() {}\nStore.prototype.read = function () { return fs.readFileSync('a'); }; // ! file\nmodule.exports = Store;`,
      'work.js': `exports.work = () => require('node:fs').readFileSync('a'); // ! file\nexports.unused = () => require('node:fs').readFileSync('b');`,
    },
    "the compiler's CommonJS": {
      'package.json': {},
      'index.js': `Object.defineProperty(exports, "__esModule", { value: true });
const mcp_js_1 = require("@modelcontextprotocol/sdk/server/mcp.js");
const all = __importStar(require("./all"));
new mcp_js_1.McpServer({}).tool('a', () => __awaiter(void 0, void 0, void 0, function* () { yield (0, all.work)(); }));`,
      'all.js': `Object.defineProperty(exports, "__esModule", { value: true });\n__exportStar(require("./work"), exports);`,
      'work.js': `Object.defineProperty(exports, "__esModule", { value: true });
exports.work = void 0;
const fs_1 = __importDefault(require("fs"));
const work = () => fs_1.default.readFileSync('a'); // ! file
exports.work = work;`,
    },
    "a bundler's lazy modules": {
      'index.js': `var __esm = (fn, res) => function __init() { return fn && (res = (0, fn[Object.getOwnPropertyNames(fn)[0]])(fn = 0)), res; };
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { readFileSync as readFileSync2 } from "fs";
var work_exports = {};
__export(work_exports, { work: () => work });
var work;
var init_work = __esm({ "src/work.ts"() { readFileSync2("config"); work = () => readFileSync2("a", "utf8").trim() && later(); } });
function later() { return readFileSync2("b"); } // ! file
init_work();
new McpServer({}).tool("a", () => later());`,
    },
    'an import cycle, createRequire and import assignments': {
      'index.ts': `${SERVER}import { work } from './a.js';\nserver.tool('a', work);`,
      'a.ts': `import { helper } from './b.js';\nexport function work() { return helper(); }\nexport const NAME = 'a';`,
      'b.ts': `import { NAME } from './a.js';\nimport { createRequire } from 'node:module';\nimport zlib = require('zlib');
const fs = createRequire(import.meta.url)('fs');
export const helper = () => {
  fs['readFileSync'](NAME); // ! file
  zlib.gzipSync(NAME); // ! cpu
};`,
    },
    'a local name that hides an import': `${FS}${SERVER}
server.tool('a', () => { const readFileSync = (name: string) => name; return readFileSync('a'); });`,
  }));

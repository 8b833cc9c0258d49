import type { Api, Library } from '../types.js';

/** The names that the SDKs, Node and HTTP give to what the rules about serving look for. */
export const SERVING_WORDS = {
  /** The methods after which a handle no longer keeps the process alive, and the functions that end one. */
  releases: {
    timer: ['unref', 'clearInterval', 'clearTimeout', 'unrefTimer'],
    other: ['unref', 'close', 'stop', 'destroy', 'cancel', 'unwatchFile'],
  },
  timers: ['setInterval', 'setTimeout'],
  listens: ['on', 'once', 'addListener', 'prependListener', 'prependOnceListener'],
  endEvents: ['end', 'close', 'disconnect'],
  /** The signals by which a client asks its server to end. */
  signals: ['SIGTERM', 'SIGINT'],
  /** The statuses that turn a caller away for who it is, or for the name under which it came. */
  refusals: [401, 403, 421],
  sessionHeader: /^mcp-session-id$/i,
  hostHeader: /^(?:(?:x-forwarded-)?host|origin)$/i,
  /** The headers that say nothing of who the caller is. */
  plainHeader:
    /^(?:mcp-.*|accept.*|content-.*|access-control-.*|last-event-id|user-agent|x-forwarded-(?:for|proto)|x-real-ip|traceparent|upgrade|connection|(?:x-)?(?:request|session|correlation)[-_]?id)$/i,
  loopback: ['127.0.0.1', 'localhost', '::1'],
} as const;

const STREAMABLE: Api = { endpoint: { kind: 'streamable', options: 0 } };
const APP: Api = { checksHost: 'onLoopback' };

// Rows under `everything` leave a path unknown, so that the engine treats its values and callbacks as before.
const sdk: Library = {
  name: 'MCP SDK transports and adapters',
  docs: 'https://github.com/modelcontextprotocol/typescript-sdk',
  modules: {
    '@modelcontextprotocol/{node,express,hono,fastify,server-legacy}{,/*}': 'mcp-v2',
    '@hono/mcp': 'hono-mcp',
  },
  everything: {
    '{mcp-v1,mcp-v2,hono-mcp}': {},
    '{mcp-v1,mcp-v2}.connect': { attaches: true },
    '{mcp-v1,mcp-v2,hono-mcp}.handleRequest': { takesRequest: true },
    'mcp-v2.createMcpHandler': { endpoint: { kind: 'handler' } },
    'mcp-v2.createMcpHandler(){,.fetch}': { takesRequest: true },
    'mcp-v2.toNodeHandler': { returnsArgument: 0 },
    '{mcp-v1,mcp-v2}.{{hostHeader,origin,localhostHost,localhostOrigin}Validation{,(),Response},validate{Host,Origin}Header}':
      { checksHost: true },
    '{mcp-v1,mcp-v2,hono-mcp}.{requireBearerAuth(),bearerAuth(),verifyBearerToken}': { authenticates: true },
    '{mcp-v1,mcp-v2,hono-mcp}.mcpAuth{,Metadata}Router': { admitsAll: true },
  },
  api: {
    '{mcp-v1,mcp-v2}.{McpServer,Server}': { makesServer: true },
    '{mcp-v1,mcp-v2}.{,WebStandard}StreamableHTTPServerTransport': STREAMABLE,
    'mcp-v2.NodeStreamableHTTPServerTransport': { is: 'mcp-v2.StreamableHTTPServerTransport' },
    'hono-mcp.StreamableHTTPTransport': STREAMABLE,
    '{mcp-v1,mcp-v2}.SSEServerTransport': { endpoint: { kind: 'sse', options: 2 } },
    '{mcp-v2.StdioServerTransport,mcp-v2.serveStdio,fastmcp.FastMCP().start}': { closesWithStdin: true },
    'tmcp-stdio.StdioTransport': { exitsWithStdin: true },
    '{mcp-v1,mcp-v2}.createMcpExpressApp': { ...APP, returns: 'express()' },
    'mcp-v2.createMcpHonoApp': { ...APP, returns: 'hono.Hono()' },
    'mcp-v2.createMcpFastifyApp': { ...APP, returns: 'fastify()' },
  },
};

const ROUTERS = '{express,hono,fastify,koa,@koa/router,koa-router,polka}';
const LISTENER: Api = { keepsAlive: 'listener' };

const applications: Library = {
  name: 'HTTP servers and routers',
  docs: 'https://expressjs.com/en/guide/using-middleware.html',
  everything: {
    '{koa,@koa/router,koa-router,polka,http,https,http2,net}': {},
    [`${ROUTERS}.{get,post,put,delete,all,route}`]: { mounts: 'route' },
    [`${ROUTERS}.use`]: { mounts: 'middleware' },
    '{@koa/router,koa-router}.{routes,middleware,allowedMethods}': { givesRoutes: true },
    'hono.{on,mount}': { mounts: 'route' },
    'fastify.addHook': { mounts: 'hook' },
    'fastify.register': { mounts: 'plugin' },
    '{http,https}.on': { mounts: 'server', mountsOn: 'request' },
    'http2.createServer': { mounts: 'server' },
    'http2.createSecureServer': { mounts: 'server', usesTls: true },
    '{express,fastify,koa,polka,http,https,http2,net}.listen': LISTENER,
  },
  api: {
    '{http,https}.createServer': { mounts: 'server' },
    'https.createServer': { usesTls: true },
    '{@hono/node-server.serve,Bun.serve,Deno.serve}': { ...LISTENER, mounts: 'server' },
    '{express-async-handler,fastify-plugin}': { returnsArgument: 0 },
    'ws.{WebSocketServer,Server,WebSocket.Server}': { ...LISTENER, keepsAliveWith: 'port' },
  },
};

const ADMITS: Api = { admitsAll: true };

const middleware: Library = {
  name: 'middleware that asks nothing of the caller',
  docs: 'https://expressjs.com/en/resources/middleware.html',
  everything: {
    // CORS only withholds a header, which a page that has rebound its own name does not need.
    '{cors,@fastify/cors}': { admitsAll: { unless: 'origin' } },
    'express.{json,raw,text,urlencoded,static}': ADMITS,
    '{body-parser,cookie-parser,compression,helmet,morgan,pino-http,express-rate-limit}': ADMITS,
    'hono/{cors,logger,compress,etag,timing,timeout,body-limit,request-id,pretty-json,secure-headers}': ADMITS,
    '@fastify/{formbody,helmet,compress,cookie,rate-limit,sensible,static}': ADMITS,
    '{@koa/cors,@koa/bodyparser,koa-bodyparser}': ADMITS,
  },
};

const handles: Library = {
  name: 'timers, schedules and watchers',
  docs: 'https://nodejs.org/api/timers.html#timeoutunref',
  api: {
    'timers.setInterval': { keepsAlive: 'interval' },
    'timers.setTimeout': { keepsAlive: 'timeout' },
    '{node-cron.schedule,node-schedule.scheduleJob}': { keepsAlive: 'job' },
    '{fs.watch,fs-extra.watch,fs.watchFile,chokidar.watch}': { keepsAlive: 'watcher' },
    'process.{kill,emit}': { signals: true },
    '{Deno.unrefTimer,timers.clearInterval,timers.clearTimeout,fs.unwatchFile}': { cancels: true },
  },
};

export const serving: readonly Library[] = [sdk, applications, middleware, handles];

import { testSamples } from '../support/marked.js';
import { BUILD, V1, V2, withExpress } from '../support/serving.js';

/** `serve(req, res)`, whose transport has these options and this mark. */
const serve = (mark = '', options = '') => `async function serve(req, res) {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, ${options} });${mark && ` // ! ${mark}`}
  await build().connect(transport);
  await transport.handleRequest(req, res, req.body);
}
`;
const behind = (middleware: string, mark = '', options = '') =>
  withExpress(`${serve(mark, options)}${middleware}\napp.post('/mcp', serve);`);
const plain = (check: string, mark = '') =>
  `${V1}${serve(mark)}createServer(async (req, res) => {\n${check}\nawait serve(req, res);\n}).listen(3000);`;
const sdkApp = (
  options: string,
  mark = '',
) => `import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
  ${V1}${serve(mark)}const app = createMcpExpressApp(${options});\napp.post('/mcp', serve);\napp.listen(3000);`;
const fastify = (code: string, mark = '', options = '{}') => `import Fastify from 'fastify';\n${V1}${serve(mark)}
  const app = Fastify();
  app.post('/mcp', ${options}, (request, reply) => serve(request.raw, reply.raw));
  ${code}
  await app.listen({ port: 3000 });`;
const hono = (
  code: string,
  mark = '',
) => `import { serve } from '@hono/node-server';\nimport { Hono } from 'hono';\n${V2}
  const handler = createMcpHandler(build);${mark && ` // ! ${mark}`}
  const app = new Hono();
  ${code}
  app.all('/mcp', (c) => handler.fetch(c.req.raw));
  serve({ fetch: app.fetch, port: 3000 });`;

const TOKEN = `function guard(req, res, next) {
  if (req.headers.authorization !== 'Bearer ' + process.env.TOKEN) return res.status(401).end();
  next();
}\n`;

testSamples('require-host-check', {
  'no middleware': behind('', 'unchecked'),
  'middleware that refuses nobody': behind(
    `import cors from 'cors';\nimport helmet from 'helmet';
    app.use(helmet(), cors({ origin: ['https://example.org'] }));
    app.use((req, res, next) => { console.error(req.headers.host, req.headers.origin); next(); });
    app.use((error, req, res, next) => res.status(403).end());`,
    'unchecked',
  ),
  'CORS by hand': behind(
    `app.use((req, res, next) => {
      if (['https://example.org'].includes(req.headers.origin)) res.setHeader('Access-Control-Allow-Origin', req.headers.origin);
      if (req.method === 'OPTIONS') return res.sendStatus(204);
      next();
    });`,
    'unchecked',
  ),
  'CORS with a function that may refuse': behind(
    `import cors from 'cors';\napp.use(cors({ origin: (origin, done) => done(origin ? new Error('no') : null) }));`,
  ),
  'a check of Host': behind(
    `app.use((req, res, next) => (req.hostname === 'localhost' ? next() : res.sendStatus(404)));`,
  ),
  'a token': behind(`${TOKEN}app.use(guard);`),
  'a token on the route': withExpress(`${TOKEN}${serve()}app.post('/mcp', [guard], serve);`),
  'a token on another path': behind(`${TOKEN}app.use('/admin', guard);\napp.post('/login', guard);`, 'unchecked'),
  'a token that comes too late': withExpress(`${TOKEN}${serve('unchecked')}app.post('/mcp', serve);\napp.use(guard);`),
  'a token above a router': withExpress(`${TOKEN}${serve()}const router = express.Router();
    router.post('/', serve);\napp.use('/mcp', guard, router);`),
  'a router with none': withExpress(`${serve('unchecked')}const router = express.Router();
    router.post('/', serve);\napp.use('/mcp', router);`),
  'a token on an earlier step of the route': withExpress(`${TOKEN}${serve()}app.route('/mcp').all(guard).post(serve);`),
  'a token for all methods': behind(`${TOKEN}app.all('/mcp', guard);`),
  'a key in the query': behind(
    `app.use((req, res, next) => (req.query.key === process.env.KEY ? next() : res.sendStatus(403)));`,
  ),
  "a library's middleware": behind(`import { auth } from 'express-oauth2-jwt-bearer';\napp.use(auth());`),
  "the SDK's bearer middleware":
    behind(`import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
    app.use('/mcp', requireBearerAuth({ verifier: {} }));`),
  'middleware that does not resolve': behind(`import { guard } from './missing.js';\napp.use(guard);`),
  'a library that is handed the application': behind(`import { protect } from 'some-gateway';\nprotect(app);`),
  'a token that may be left unset': behind(
    `const token = process.env.TOKEN;
    app.use((req, res, next) => {
      if (!token) return next();
      if (req.headers['x-key'] !== token) return res.status(401).end();
      next();
    });`,
    'optIn',
  ),
  'middleware that is added only with a token': behind(`${TOKEN}if (process.env.TOKEN) app.use(guard);`, 'optIn'),
  'a token in one test': behind(
    `const { TOKEN } = process.env;
    app.use((req, res, next) => {
      if (!TOKEN || req.get('authorization') === TOKEN) return next();
      res.status(401).end();
    });`,
    'optIn',
  ),
  'a token that can be switched off': behind(`${TOKEN}if (process.env.OPEN !== 'true') app.use(guard);`),
  'a token without which nothing passes': behind(`app.use((req, res, next) => {
      if (!process.env.TOKEN) return res.status(500).end();
      if (req.headers['x-key'] !== process.env.TOKEN) return res.status(401).end();
      next();
    });`),
  'a token without which the server does not start': behind(
    `${TOKEN}const token = process.env.TOKEN;\nif (!token) { console.error('no token'); process.exit(1); }\nif (token) app.use(guard);`,
  ),
  'HTTP and its token behind one setting': `import express from 'express';\n${V1}${serve()}${TOKEN}
    function start() { const app = express(); app.use(guard); app.post('/mcp', serve); app.listen(3000); }
    if (process.env.MODE === 'http') start();`,
  "the transport's options": behind('', '', "enableDnsRebindingProtection: true, allowedHosts: ['localhost:3000']"),
  'a list without the flag': behind('', 'noFlag', "allowedHosts: ['localhost:3000']"),
  'the flag without a list': behind(`${TOKEN}app.use(guard);`, 'noList', 'enableDnsRebindingProtection: true'),
  'a flag that is off by default': behind(
    '',
    'optIn',
    "enableDnsRebindingProtection: process.env.SAFE === 'true', allowedHosts: ['a']",
  ),
  'a flag that is on by default': behind(
    '',
    '',
    "enableDnsRebindingProtection: process.env.SAFE !== 'false', allowedHosts: ['a']",
  ),
  'a list that is empty by default': behind(
    '',
    'optIn',
    "enableDnsRebindingProtection: true, allowedHosts: process.env.HOSTS?.split(',') ?? []",
  ),
  'options that are not known': behind(`import { options } from 'some-config';`, '', '...options'),
  "the SDK's application": sdkApp(''),
  "the SDK's application on every address": sdkApp("{ host: '0.0.0.0' }", 'unchecked'),
  "the SDK's application with a list": sdkApp("{ host: '0.0.0.0', allowedHosts: ['example.org'] }"),
  "the SDK's application on loopback by default": sdkApp("{ host: process.env.HOST ?? '127.0.0.1' }"),
  'SSE beside Streamable HTTP': behind(
    `app.get('/sse', (req, res) => build().connect(new SSEServerTransport('/messages', res))); // ! unchecked`,
    'unchecked',
  ),
  'one transport for all': withExpress(`const transport = new StreamableHTTPServerTransport({}); // ! unchecked
    await build().connect(transport);
    app.post('/mcp', (req, res) => transport.handleRequest(req, res));`),
  'node:http, with Host only as the base of the URL': plain(
    `const url = new URL(req.url, 'http://' + req.headers.host);
    if (url.pathname !== '/mcp' || !req.headers['mcp-session-id']) return res.writeHead(404).end();`,
    'unchecked',
  ),
  'node:http, with a check in a helper': plain(
    `const isOwn = (it) => /^localhost:/.test(it.headers.host);\nif (!isOwn(req)) return res.end();`,
  ),
  'node:http, with a helper that throws': plain(
    `function check({ headers: { origin } }) { if (origin) throw new Error('foreign'); }\ncheck(req);`,
  ),
  'node:http, with a library that is asked': plain(`const { verify } = await import('some-auth');\nawait verify(req);`),
  'node:http, listening to requests': `${V1}${serve('unchecked')}const http = createServer();\nhttp.on('request', serve);\nhttp.listen(3000);`,
  'node:http around Express': `import express from 'express';\n${V1}${serve('unchecked')}
    createServer(express().post('/mcp', serve)).listen(3000);`,
  'a check in node:http around Express': `import express from 'express';\n${V1}${serve()}
    const app = express();
    app.post('/mcp', serve);
    createServer((req, res) => (req.headers.origin ? res.writeHead(403).end() : app(req, res))).listen(3000);`,
  'an application that a host serves': `import express from 'express';\n${V1}${serve()}export default express().post('/mcp', serve);`,
  Fastify: fastify(`import cors from '@fastify/cors';\nawait app.register(cors, { origin: true });`, 'unchecked'),
  'Fastify, with a hook': fastify(
    `app.addHook('onRequest', async (request, reply) => { if (request.headers.origin) reply.code(403).send(); });`,
  ),
  "Fastify, with a route's own hook": fastify(
    '',
    '',
    `{ preHandler: async (request) => { if (!request.headers['x-key']) throw new Error('no'); } }`,
  ),
  'Fastify, with a plugin': fastify(
    `import bearer from '@fastify/bearer-auth';\napp.register(bearer, { keys: ['k'] });`,
  ),
  'Fastify, with a plugin of its own': fastify(`import fp from 'fastify-plugin';
    app.register(fp(async (scope) => { scope.addHook('onRequest', async (request, reply) => reply.code(401).send()); }));`),
  'v2 on Hono': hono(`import { cors } from 'hono/cors';\napp.use('*', cors());`, 'unchecked'),
  'v2 on Hono, with its middleware': hono(
    `import { localhostHostValidation } from '@modelcontextprotocol/hono';\napp.use('*', localhostHostValidation());`,
  ),
  'v2 on Hono, with a token': hono(
    `app.use('/mcp/*', async (c, next) => (c.req.header('x-key') ? next() : c.text('no', 400)));`,
  ),
  'v2 on node:http': `${V2}createServer(toNodeHandler(createMcpHandler(build))).listen(3000); // ! unchecked`,
  'v2 on node:http, with its guard': `import { localhostHostValidation } from '@modelcontextprotocol/node';\n${V2}
    const [handle, isOwn] = [toNodeHandler(createMcpHandler(build)), localhostHostValidation()];
    createServer((req, res) => { if (isOwn(req, res)) void handle(req, res); }).listen(3000);`,
  'v2 on node:http, without it': `${V2}const handle = toNodeHandler(createMcpHandler(build)); // ! unchecked
    createServer((req, res) => void handle(req, res)).listen(3000);`,
  'v2 on Bun': `${V2}const handler = createMcpHandler(build); // ! unchecked\nBun.serve({ port: 3000, fetch: handler.fetch });`,
  'v2 on Bun, with its check': `import { hostHeaderValidationResponse } from '@modelcontextprotocol/server';\n${V2}
    const handler = createMcpHandler(build);
    Bun.serve({ fetch: (request) => hostHeaderValidationResponse(request, ['localhost']) ?? handler.fetch(request) });`,
  'a secret in the path': withExpress(
    `${serve()}app.post('/mcp/:key', (req, res) => (req.params.key === process.env.KEY ? serve(req, res) : res.sendStatus(404)));`,
  ),
  'a token that is made up where none is set': behind(
    `${TOKEN}const token = process.env.TOKEN || randomUUID();\nif (token) app.use(guard);`,
  ),
  "a class's bound check":
    behind(`class Auth { check(req, res, next) { next(req.get('x-key') ? undefined : this.refuse(res)); } refuse(res) { res.statusCode = 401; } }
    const auth = new Auth();\napp.use(auth.check.bind(auth));`),
  'a verifier that throws': behind(
    `import jwt from 'jsonwebtoken';\napp.use((req, res, next) => { jwt.verify(req.headers.authorization, 'k'); next(); });`,
  ),
  'a path from the command line': withExpress(
    `import { parseArgs } from 'node:util';\n${serve('unchecked')}app.post(parseArgs({}).values.path, serve);`,
  ),
  'only HTTPS': `import https from 'node:https';\n${V1}${serve()}https.createServer({}, serve).listen(443);`,
  'only a socket file': `${V1}${serve()}createServer(serve).listen('/run/mcp.sock');`,
  Koa: `import Koa from 'koa';\nimport Router from '@koa/router';\n${V1}${serve('unchecked')}
    const router = new Router().post('/mcp', (context) => serve(context.req, context.res));
    new Koa().use(router.routes()).listen(3000);`,
  'only stdio': `import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';\n${BUILD}await build().connect(new StdioServerTransport());`,
  'a refusal that is handed to next': behind(
    `import createError from 'http-errors';\napp.use((req, res, next) => next(req.hostname === 'localhost' ? undefined : createError.Forbidden()));`,
  ),
  'a refusal by a named status': behind(
    `import { StatusCodes } from 'http-status-codes';\napp.use((req, res, next) => (req.get('x-key') === 'k' ? next() : res.sendStatus(StatusCodes.UNAUTHORIZED)));`,
  ),
  'a token that only a setting can waive': behind(`const token = process.env.TOKEN;
    if (!token && process.env.OPEN !== '1') process.exit(1);
    app.use((req, res, next) => { if (token && req.headers.authorization !== token) return res.status(401).end(); next(); });`),
  'middleware that guards another path': behind(
    `app.use((req, res, next) => { if (req.path.startsWith('/admin') && req.get('x-key') !== 'k') return res.sendStatus(401); next(); });`,
    'unchecked',
  ),
  'middleware that guards this path': behind(
    `app.use((req, res, next) => { if (req.path.startsWith('/mcp') && req.get('x-key') !== 'k') return res.sendStatus(401); next(); });`,
  ),
  'middleware that exempts another path': behind(
    `app.use((req, res, next) => { if (req.path === '/health') return next(); if (req.get('x-key') !== 'k') return res.sendStatus(401); next(); });`,
  ),
  'node:http, with a token on another path': plain(
    `if (req.url === '/metrics') { if (req.headers.authorization !== 'k') return res.writeHead(401).end(); return res.end(); }`,
    'unchecked',
  ),
  'node:http, with a token on this path': plain(
    `if (req.url === '/mcp' && req.headers.authorization !== 'k') return res.writeHead(401).end();`,
  ),
  'a token that depends on the session, too': behind(
    `const open = new Map();
    app.use((req, res, next) => { if (!open.has(req.get('mcp-session-id')) && req.get('x-key') !== 'k') return res.sendStatus(401); next(); });`,
  ),
  'a refusal of an unknown session': behind(
    `const open = new Map();
    app.use((req, res, next) => { const id = req.get('mcp-session-id'); if (id && !open.has(id)) return res.sendStatus(401); next(); });`,
    'unchecked',
  ),
});

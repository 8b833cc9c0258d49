import { SERVER, testSamples, tool } from '../support/marked.js';

const STDIO = `import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';\n`;
const HEAD = `${STDIO}${SERVER}`;
const SERVE = 'await server.connect(new StdioServerTransport());';
const inTool = (body: string, imports = '') => `${imports}\n${HEAD}${tool('', body)}${SERVE}`;
const atStartup = (body: string) => `${HEAD}${tool('', '')}const serve = async () => { ${SERVE} };\n${body}`;

testSamples('no-stdout-in-stdio', {
  'every way to print': inTool(
    `console.log('a'); // ! call
    console.info('a'); // ! call
    if (process.env.DEBUG) console.debug('a'); // ! call
    console.table([]); // ! call
    console.log(JSON.stringify(args)); // ! call
    globalThis.console['log']('a'); // ! call
    const { log } = console;
    log('a'); // ! call
    stdout.write('.'); // ! call
    fetch('https://example.org').catch(console.log); // ! call
    fs.writeSync(1, 'a'); // ! stream
    spawn('make').stdout.pipe(process.stdout); // ! stream
    spawn('make', [], { stdio: 'inherit' }); // ! child
    execSync('make', { stdio: ['ignore', 'inherit', 'pipe'] }); // ! child
    await execa('make', { stdout: 'inherit' }); // ! child
    fork('job.js'); // ! child
    shell.exec('make'); // ! child`,
    `import fs from 'node:fs'; import { stdout } from 'node:process'; import { execSync, fork, spawn } from 'node:child_process';
    import { execa } from 'execa'; import shell from 'shelljs';`,
  ),
  'what goes elsewhere': inTool(
    `console.error('a'); console.warn('a'); console.trace(); console.time('a'); process.stderr.write('a');
    new Console(process.stderr).log('a');
    const logger = { log: console.error };
    logger.log('a');
    const child = spawn('make', [], { stdio: ['ignore', 'pipe', 'inherit'] });
    child.stdout.pipe(process.stderr);
    spawn('make', [], { stdio: ['ignore', process.stderr, 2] });
    exec('make', { stdio: 'inherit' });
    fork('job.js', { silent: true });
    const page = await (await chromium.launch()).newPage();
    await page.evaluate(() => console.log('in the browser'));
    { const console = logger; console.log('a'); }
    return { content: [{ type: 'text', text: 'console.log(1)' }] };`,
    `import { Console } from 'node:console'; import { exec, fork, spawn } from 'node:child_process'; import { chromium } from 'playwright';
    function unused() { console.log('dead'); }`,
  ),
  'start-up, listeners and timers': {
    'index.ts': atStartup(`import './banner.js';
      async function main() {
        console.log('starting'); // ! call
        await serve();
        console.log('ready'); // ! call
        setInterval(() => console.log('alive'), 1000); // ! call
        server.server.onerror = (error) => console.log(error); // ! call
        process.on('SIGINT', () => {
          console.log('bye'); // ! call
          process.exit(0);
        });
      }
      main().then(() => console.info('running')); // ! call`),
    'banner.ts': `console.log('v1'); // ! call`,
  },
  'branches that never serve': atStartup(`
    const usage = () => console.log('usage');
    function fail() { console.log('no key'); process.exit(1); }
    function handled(argv) {
      if (argv[2] === 'doctor') { console.log('fine'); return true; }
      return false;
    }
    async function setup() {
      try { console.log('set up'); process.exit(0); } catch { process.exit(1); }
    }
    if (process.argv.includes('--help')) { usage(); process.exit(0); }
    if (process.argv[2] === 'setup') await setup();
    if (!process.env.KEY) fail();
    const dump = (onExit) => { console.log('settings'); onExit(0); };
    if (process.env.DUMP) dump((code) => process.exit(code));
    async function main() {
      if (handled(process.argv)) return;
      if (process.argv[2] === 'list') return console.log('tools');
      if (process.argv[2] === 'auth') { console.log('open the browser'); return; }
      switch (process.argv[2]) {
        case 'init': console.log('done'); break;
        default: await serve();
      }
    }
    main();`),
  'another transport': atStartup(`
    const transport = process.env.TRANSPORT;
    const log = (line) => (transport === 'stdio' ? console.error(line) : console.log(line));
    function note(line) { if (transport === 'stdio') return; console.log(line); }
    log('a'); note('a');
    if (process.stdout.isTTY) console.log('waiting for a client');
    if (transport === 'stdio') console.log('on stdio'); // ! call
    async function main() {
      if (!process.env.PORT) { await serve(); return; }
      console.log('listening');
    }
    main();`),
  'subcommands of a parser or a table': atStartup(`import { program } from 'commander';
    program.command('list').action(() => console.log('tools'));
    program.command('serve').action(async () => {
      console.log('serving'); // ! call
      await serve();
    });
    const commands = { serve, about: () => console.log('about') };
    await commands[process.argv[2]]();`),
  'a logger that each transport sets up in its own way': atStartup(`
    let shared;
    class Logger {
      constructor(config) { this.config = config; }
      static get(config) { return (shared ??= new Logger(config)); }
      write(line) {
        for (const output of this.config.outputs) switch (output) { case 'console': console.log(line); }
        if (this.config.echo) console.log(line);
      }
    }
    const listen = () => Logger.get({ outputs: ['console'], echo: true });
    if (process.env.PORT) listen();
    else { Logger.get({ outputs: ['file'], echo: false }).write('a'); await serve(); }`),
  'a shutdown that both transports share': atStartup(`import { createServer } from 'node:http';
    let http;
    const timer = setInterval(() => {}, 1000);
    if (process.env.PORT) http = createServer();
    else await serve();
    process.on('SIGTERM', () => {
      if (http) http.close(() => console.log('closed'));
      if (timer) console.log('stopping'); // ! call
    });`),
  'a server over HTTP only': `${SERVER}${tool('', `console.log('a');`)}console.log('listening');`,
  'two entries that share tools': {
    'tools.ts': `${SERVER}${tool('', `console.log('a'); // ! call`)}export { server };`,
    'stdio.ts': `${STDIO}import { server } from './tools.js';\n${SERVE}`,
    'http.ts': `import { server } from './tools.js';\n${tool('', `console.log('a');`, 'remote')}console.log('listening');`,
  },
  'a command that imports a guarded server': {
    'server.ts': `${HEAD}${tool('', '')}export const NAME = 'a';\nif (import.meta.url === \`file://\${process.argv[1]}\`) ${SERVE}`,
    'about.ts': `import { NAME } from './server.js';\nconsole.log(NAME);`,
  },
  'a console that is redirected': atStartup(`
    console.log('too early'); // ! call
    console.log = console.error;
    for (const name of ['info', 'debug']) console[name] = (...parts) => console.error(...parts);
    ${tool('', `console.log('a'); console.info('a'); console.table([]); // ! call`, 'other')}
    await serve();`),
  'a console that is replaced': inTool(
    `console.log('a');`,
    'globalThis.console = new console.Console(process.stderr);',
  ),
  'a filter on stdout': inTool(
    `console.log('a');`,
    `const write = process.stdout.write.bind(process.stdout);
    process.stdout.write = (chunk) => (String(chunk).startsWith('{') ? write(chunk) : process.stderr.write(chunk));`,
  ),
  loggers: {
    'package.json': { dependencies: { dotenv: '^17.2.0' } },
    'index.ts': atStartup(`import pino from 'pino'; import winston from 'winston'; import dotenv from 'dotenv';
      pino({ level: 'info' }); // ! logger
      pino({ transport: { target: 'pino-pretty' } }); // ! logger
      pino({ level: 'info' }, pino.destination(2));
      pino(process.stderr);
      pino({ transport: { target: 'pino-pretty', options: { destination: 2 } } });
      new winston.transports.Console(); // ! logger
      new winston.transports.Console({ stderrLevels: ['error', 'warn', 'info'] });
      dotenv.config(); // ! library
      dotenv.config({ quiet: true });
      await serve();`),
  },
  'a dotenv that does not print': {
    'package.json': { dependencies: { dotenv: '^16.4.0' } },
    'index.ts': atStartup(`import dotenv from 'dotenv';\ndotenv.config();\nawait serve();`),
  },
  'fastmcp over stdio': `import { FastMCP } from 'fastmcp';
    const server = new FastMCP({});
    server.addTool({ name: 'a', execute: async (args, { log }) => {
      log.info('a');
      console.log('a'); // ! call
    } });
    server.start({ transportType: 'stdio' });`,
  'fastmcp over HTTP': `import { FastMCP } from 'fastmcp';
    const server = new FastMCP({});
    server.addTool({ name: 'a', execute: async () => console.log('a') });
    server.start({ transportType: 'httpStream' });`,
  'a server written by hand': `import readline from 'node:readline';
    const send = (message) => console.log(JSON.stringify(message));
    const sendLine = (line) => process.stdout.write(line + '\\n');
    readline.createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      if (method === 'tools/list') sendLine(JSON.stringify({ id, result: { tools: [] } }));
      if (method === 'tools/call') {
        console.log(\`[tool] \${params.name}\`); // ! call
        send({ id, result: {} });
      }
    });
    console.log('ready'); // ! call`,
  'a transport written by hand': `${SERVER}${tool('', `console.log('called'); // ! call`)}
    class Lines {
      async start() { process.stdin.on('data', (line) => this.onmessage(JSON.parse(line))); }
      async send(message) { process.stdout.write(JSON.stringify(message) + '\\n'); }
    }
    await server.connect(new Lines());`,
  'loggers written by hand': inTool(
    `service.run(); at('info', 'a'); at('error', 'a'); emit('warn'); emit('info'); print('a'); quiet('error', 'a');`,
    `class Service {
      constructor(private readonly logger: Pick<Console, 'info'> = console) {}
      run() { this.logger.info('a'); } // ! call
    }
    const service = new Service();
    const at = (level, line) => console[level](line); // ! call
    const quiet = (level, line) => console[level](line);
    const emit = (level) => (level === 'warn' ? process.stderr : process.stdout).write(level); // ! call
    const print = (line) => bound(line); // ! call
    const bound = console.log.bind(console);`,
  ),
  'a server in a class, started by another file': {
    'bin.cjs': `const { App } = require('./app.cjs');
      const options = { version: process.argv.includes('-V') };
      if (options.version) console.log('1.0.0');
      else new App().run().catch((error) => console.error(error));`,
    'app.cjs': `const { Server } = require('@modelcontextprotocol/sdk/server/index.js');
      const { StdioServerTransport } = require('@modelcontextprotocol/sdk/server/stdio.js');
      const { CallToolRequestSchema } = require('@modelcontextprotocol/sdk/types.js');
      exports.App = class App {
        constructor() {
          this.server = new Server({});
          this.server.setRequestHandler(CallToolRequestSchema, async () => {
            try { await fetch('https://example.org'); } catch (error) { console.log(error); } // ! call
          });
          this.load();
        }
        load() {
          if (!process.env.KEY) { console.log('no key, using the demo'); return; } // ! call
        }
        async run() { await this.server.connect(new StdioServerTransport()); }
      };`,
  },
  'a command that loads the server only to serve': {
    'cli.ts': `const [, , command] = process.argv;
      if (command === 'install') (await import('./install.js')).install();
      else await import('./server.js');`,
    'install.ts': `export const install = () => console.log('installed');`,
    'server.ts': inTool(`(await import('./late.js')).work();`),
    'late.ts': `export const work = () => console.log('a'); // ! call`,
  },
  'a transport that a function picks': `${HEAD}${tool('', '')}
    function pick() {
      if (process.env.PORT) { console.log('listening'); return {}; }
      return new StdioServerTransport();
    }
    await server.connect(pick());
    console.log('started'); // ! call`,
  'a flag that a parser sets': atStartup(`
    function parse(words) {
      const flags = {};
      for (const word of words) if (word === '--list-tools') flags.list = true;
      return flags;
    }
    const show = () => { for (const name of ['a']) console.log(name); };
    const start = async (flags) => (flags.list ? show() : serve());
    function checkArguments(words) {
      if (words.includes('--about')) { console.log('about'); process.exit(0); }
    }
    checkArguments(process.argv);
    await start(parse(process.argv));`),
  'a choice made twice': atStartup(`
    const { port, dryRun } = JSON.parse(process.env.OPTIONS);
    if (dryRun) console.log('would serve');
    if (!dryRun) await serve();`),
});

const HOOKS = `let sink; const install = (options) => { sink = options.sink; };
const hooks = []; process.on('SIGINT', () => { hooks.forEach((hook) => hook()); sink?.(); });`;
const withHook = (mode: string, install: string, before = '') =>
  atStartup(
    `${HOOKS}\n${before}\nfunction setUp() {\n${install}\n}\nif (process.env.TRANSPORT === '${mode}') setUp();\nif (process.env.TRANSPORT !== 'http') await serve();`,
  );

testSamples('no-stdout-in-stdio', {
  'a hook that the HTTP mode makes': withHook('http', `hooks.push(() => console.log('bye'));`),
  'a hook that the stdio mode makes': withHook('stdio', `hooks.push(() => console.log('bye')); // ! call`),
  'a function that the HTTP mode hands in': withHook(
    'http',
    'install({ sink: bye });',
    `function bye() { console.log('bye'); }`,
  ),
  'a function that the stdio mode hands in': withHook(
    'stdio',
    'install({ sink: bye });',
    `function bye() { console.log('bye'); } // ! call`,
  ),
  'a writer that the transport picks': atStartup(`const onStdio = process.env.TRANSPORT !== 'http';
    const log = onStdio ? console.error : console.log;
    log('a');
    (onStdio ? process.stderr : process.stdout).write('a');
    (onStdio ? console.log : console.error)('a'); // ! call
    (process.env.QUIET ? console.error : console.log)('a'); // ! call
    await serve();`),
});

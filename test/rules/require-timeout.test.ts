import { SERVER, testSamples, tool } from '../support/marked.js';

const URL = `'https://api.example'`;
const PROCESSES = `import { exec, execSync, spawn } from 'node:child_process';\nimport { once } from 'node:events';\nimport { promisify } from 'node:util';\nconst run = promisify(exec);`;
const calling = (body: string, before = '') =>
  `${before}\n${SERVER}server.registerTool('run', { inputSchema: { ms: z.number() } }, async (args, extra) => {\n${body}\n});`;

testSamples('require-timeout', {
  'older major versions': {
    'package.json': { dependencies: { got: '^11.8.6', execa: '^8.0.1' } },
    'index.ts': `import got from 'got';\nimport { execa } from 'execa';\n${SERVER}${tool(
      '',
      `
      await got('https://example.org', { timeout: 5000 });
      await got('https://example.org', { signal: AbortSignal.timeout(5000) }); // ! none
      await execa('ls', [], { signal: AbortSignal.timeout(5000) });
      await execa('ls', [], { cancelSignal: AbortSignal.timeout(5000) }); // ! process`,
    )}`,
  },
  'options that are no deadline': calling(`await fetch(${URL}); // ! none
await fetch(${URL}, { timeout: 5000 } as any); // ! ignored
await fetch(${URL}, { signal: extra.signal }); // ! cancelOnly
await fetch(${URL}, { signal: new AbortController().signal }); // ! none
await fetch(${URL}, { signal: AbortSignal.any([extra.signal]) }); // ! none
const options = { signal: AbortSignal.timeout(5) };
await fetch(${URL}, { headers: { ...options } as any }); // ! none`),
  deadlines: calling(
    `await fetch(${URL}, { signal: AbortSignal.timeout(args.ms) });
await fetch(${URL}, { signal: AbortSignal.any([extra.signal, AbortSignal.timeout(5)]) });
await fetch(${URL}, { ...defaults(), method: 'POST' });
await fetch(${URL}, { signal: after(5) });
const init: RequestInit = {};
init.signal = AbortSignal.timeout(5);
await fetch(${URL}, init);
await fetch(new Request(${URL}, init));
const controller = new AbortController();
setTimeout(controller.abort.bind(controller), 5);
await fetch(${URL}, { signal: controller.signal });`,
    `const defaults = () => ({ signal: AbortSignal.timeout(5) });
function after(ms: number) { const c = new AbortController(); setTimeout(() => c.abort(), ms).unref(); return c.signal; }`,
  ),
  'a controller that only the cancel signal aborts': calling(`const controller = new AbortController();
extra.signal.addEventListener('abort', () => controller.abort());
await fetch(${URL}, { signal: controller.signal }); // ! none`),
  'a wrapper that every caller gives a deadline': calling(
    `await get({ signal: AbortSignal.timeout(5) });`,
    `const get = (init?: RequestInit) => fetch(${URL}, { ...init });\nawait get();`,
  ),
  'a wrapper that one tool gives none': `${SERVER}const get = (init?: RequestInit) => fetch(${URL}, init); // ! none
${tool('', 'await get({ signal: AbortSignal.timeout(5) });', 'a')}${tool('', 'await get();', 'b')}`,
  'an injected fetch': calling(
    'await new Line().ask();',
    `class Line {
  constructor(private send = globalThis.fetch.bind(globalThis)) {}
  ask() { return this.send(${URL}); } // ! none
}`,
  ),
  'a race with a timer': calling(
    `await Promise.race([fetch(${URL}), expiry()]);\nawait within(fetch(${URL}));`,
    `const expiry = () => new Promise((_, reject) => setTimeout(reject, 5));\nconst within = (work: Promise<unknown>) => Promise.race([work, expiry()]);`,
  ),
  'a race of two requests': calling(`await Promise.race([\nfetch(${URL}), // ! none\nfetch(${URL}), // ! none\n]);`),
  'processes that are awaited': calling(
    `await run('make'); // ! process
execSync('make'); // ! process
await run('make', { timeout: 0 }); // ! off
await new Promise((resolve) => exec('make', resolve)); // ! process
await new Promise((resolve) => spawn('make', ['all']).on('close', resolve)); // ! process
const child = spawn('make'); // ! process
await new Promise((resolve, reject) => child.on('exit', (code) => (code ? reject(code) : resolve(code))));
await once(spawn('make'), 'close'); // ! process`,
    PROCESSES,
  ),
  'processes with a deadline, or that outlive the call': calling(
    `await run('make', { timeout: args.ms });
await new Promise((resolve) => { const child = spawn('make'); setTimeout(() => child.kill(), 5); child.on('close', resolve); });
spawn('server', [], { detached: true }).unref();
exec('open page');
const server = spawn('server');
server.on('exit', () => console.error('gone'));
await new Promise((resolve) => server.stdout.on('data', resolve));`,
    PROCESSES,
  ),
});

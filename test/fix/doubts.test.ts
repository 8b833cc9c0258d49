import { describe, expect, it } from 'vitest';
import { Scratch } from '../support/scratch.js';
import { outcomesOf } from './plans.js';

describe('a write whose reader cannot take turns', () => {
  const top = `import fs from 'node:fs';
import { createRequire } from 'node:module';
const require = createRequire(import.meta.url);
const FILE = './store.json';`;
  const beside = (read: string) => ({ top, body: `if (n) ${read}; else fs.writeFileSync(FILE, s);` });
  const { outcomes } = outcomesOf('no-blocking-call', {
    promise: beside(`await fs.promises.readFile(FILE)`),
    stream: beside(`fs.createReadStream(FILE).resume()`),
    require: beside(`require('./store.json')`),
    reload: beside(`{ delete require.cache[require.resolve(FILE)]; require(FILE); } else if (s) n++`),
    import: beside(`await import('./store.json', { with: { type: 'json' } })`),
    other: beside(`await fs.promises.readFile('other.json')`),
  });

  it.each(['promise', 'stream', 'require', 'reload', 'import'])('is unsafe beside %s', (name) => {
    expect(outcomes[name]).toMatchObject({ verdict: 'unsafe', caveat: expect.stringContaining('half written') });
  });

  it('is safe where the reader has another file', () => expect(outcomes.other!.verdict).toBe('safe'));
});

it('does not let a scheduled exit overtake a write', () => {
  const top = `import fs from 'node:fs';`;
  const [exit, write] = ['setTimeout(() => process.exit(0));', `fs.writeFileSync('state', s);`];
  const { outcomes } = outcomesOf('no-blocking-call', {
    before: { top, body: exit + write },
    after: { top, body: write + exit },
  });
  expect(outcomes).toMatchObject({ before: { verdict: 'unsafe' }, after: { verdict: 'safe' } });
});

it('leaves on stdout what may be a message, and moves a log', () => {
  const files = {
    'own/package.json': { type: 'module' },
    'own/server.js': `import { spawnSync } from 'node:child_process';
import readline from 'node:readline';
readline.createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'tools/list') console.log('%j', { id, result: { tools: [] } });
  if (method === 'ping') console.info(JSON.stringify({ id, result: {} }));
  if (method === 'initialize') { process.stdout.write(JSON.stringify({ id, result: {} })); console.log(); }
  if (method === 'tools/call') { console.log('called'); spawnSync('answer', [params.name], { stdio: 'inherit' }); }
});
`,
    'sdk/package.json': { type: 'module' },
    'sdk/server.js': `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
const server = new McpServer({ name: 'case', version: '1.0.0' });
const emit = (message) => console.log(JSON.stringify(message));
server.registerTool('tool', {}, () => {
  console.log('called');
  emit({ jsonrpc: '2.0', method: 'notifications/tools/list_changed' });
  return { content: [] };
});
await server.connect(new StdioServerTransport());
`,
  };
  const project = new Scratch(files);
  try {
    project.lint('--fix', '--rule', 'no-stdout-in-stdio');
    for (const name of ['own/server.js', 'sdk/server.js'] as const)
      expect(project.read(name)).toBe(files[name].replace("log('called')", "error('called')"));
  } finally {
    project.remove();
  }
}, 60_000);

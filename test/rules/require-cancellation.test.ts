import { SERVER, testSamples } from '../support/marked.js';

const TOP = `import { execFile, execSync, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import axios from 'axios';
const run = promisify(execFile);
const API = 'https://example.org';
${SERVER}`;
const sample = (...lines: string[]) =>
  `${TOP}server.registerTool('run', { inputSchema: {} }, async (_args, extra) => {\n${lines.join('\n')}\n});`;

const waitFor = (...lines: string[]) => [
  'await new Promise((resolve) => {',
  ...lines,
  "child.on('close', resolve);",
  'setTimeout(() => child.kill(), 600_000);',
  '});',
];

testSamples('require-cancellation', {
  'long work': sample(
    "await run('make', [], { timeout: 600_000 }); // ! call",
    'await fetch(API, { signal: AbortSignal.timeout(120_000) }); // ! call',
    'await axios.create({ timeout: 300_000 }).post(API, {}); // ! call',
    'const controller = new AbortController();',
    'setTimeout(() => controller.abort(), 90_000);',
    'await fetch(API, { signal: controller.signal }); // ! call',
    ...waitFor("const child = spawn('make'); // ! call"),
  ),
  'work that is short, has no deadline, blocks, or is not waited for': sample(
    "await run('make', [], { timeout: 5000 });",
    'await fetch(API, { signal: AbortSignal.timeout(30_000) });',
    "await run('make');",
    "execSync('make', { timeout: 600_000 });",
    'void fetch(API, { signal: AbortSignal.timeout(120_000) });',
  ),
  'work that has the signal': sample(
    "await run('make', [], { timeout: 600_000, signal: extra.signal });",
    'await fetch(API, { signal: AbortSignal.any([extra.signal, AbortSignal.timeout(120_000)]) });',
  ),
  'a listener that stops it': sample(
    ...waitFor("const child = spawn('make');", "extra.signal.addEventListener('abort', () => child.kill());"),
  ),
  'clean-up': sample("try { await sleep(1); } finally { await run('make', ['clean'], { timeout: 600_000 }); }"),
  polls: sample(
    'const end = Date.now() + 600_000;',
    'while (Date.now() < end) { // ! poll',
    '  if ((await fetch(API)).ok) break;',
    '  await new Promise((resolve) => setTimeout(resolve, 2000));',
    '}',
    'for (let n = 0; n < 300; n++) { if ((await fetch(API)).ok) break; await sleep(2000); } // ! poll',
    'for (let n = 0; n < 3; n++) { if ((await fetch(API)).ok) break; await sleep(2000); }',
    'while (Date.now() < end) { if ((await fetch(API)).ok) break; await sleep(100); }',
    'while (Date.now() < end && !extra.signal.aborted) { await fetch(API); await sleep(2000); }',
    'while (Date.now() < end) { await fetch(API, { signal: extra.signal }); await sleep(2000); }',
  ),
  'a framework that gives no signal': `import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { tool } from '@anthropic-ai/claude-agent-sdk';
tool('run', '', {}, () => promisify(execFile)('make', [], { timeout: 600_000 }));`,
  'work that other requests wait for too': `${sample('await (ready ??= install());', "await cached('a');")}
    let ready;\nconst pending = new Map();
    async function install() { await run('npm', ['ci'], { timeout: 600_000 }); }
    function cached(key) { const job = run('make', [key], { timeout: 600_000 }); pending.set(key, job); return job; }`,
});

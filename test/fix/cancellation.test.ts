// Long work runs on after a cancel, and stops once it has the request's signal.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, it, test, vi } from 'vitest';
import { withServer, type Connection } from '../support/client.js';
import { outcomesOf } from '../support/plans.js';
import { Scratch } from '../support/scratch.js';
import { withUpstream } from '../support/upstream.js';

const FILES = {
  'src/work.ts': `import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
const run = (script: string) => promisify(execFile)('sh', ['-c', script], { timeout: 600_000 });

export class Jobs {
  async render(name = 'child') {
    await run(\`echo $$ > \${name}.new; mv \${name}.new \${name}.pid; exec sleep 60\`);
  }
}

export async function download() {
  await fetch(\`\${process.env.UPSTREAM}/silent\`, { signal: AbortSignal.timeout(120_000) });
}

export async function poll() {
  const start = Date.now();
  while (Date.now() - start < 600_000) {
    if ((await fetch(\`\${process.env.UPSTREAM}/status\`)).status === 201) return;
    await sleep(10);
  }
}
`,
  'src/server.ts': `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { download, Jobs, poll } from './work.js';
const jobs = new Jobs();
const DONE = { content: [] };
export function createServer() {
  const server = new McpServer({ name: 'case', version: '1.0.0' });
  server.registerTool('render', {}, async () => (await jobs.render(), DONE));
  server.registerTool('download', {}, async () => (await download(), DONE));
  server.registerTool('poll', {}, async () => (await poll(), DONE));
  return server;
}
`,
};

function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Cancels a call once it has begun, and waits until the server has read that. */
async function cancel(server: Connection, tool: string, hasBegun: () => boolean) {
  const controller = new AbortController();
  const call = server.call(tool, {}, { signal: controller.signal });
  await vi.waitUntil(hasBegun, 20_000);
  controller.abort();
  await expect(call).rejects.toThrow();
  await server.ping();
}

describe.each(['v1', 'v2'] as const)('with %s', (sdk) => {
  const project = new Scratch(FILES, sdk);
  const pidFile = join(project.root, 'child.pid');
  afterAll(() => project.remove());

  /** Cancels each tool, and lets `check` ask which work still runs. */
  async function afterCancels(check: (running: () => Promise<boolean[]>) => Promise<unknown>) {
    expect(project.compile()).toEqual([]);
    const seen = { open: 0, polls: 0 };
    const upstream: Parameters<typeof withUpstream>[0] = ({ url }, response) => {
      if (url === '/status') return void (seen.polls++, response.end());
      seen.open++;
      response.on('close', () => seen.open--);
    };
    await withUpstream(upstream, (UPSTREAM) =>
      withServer(project.root, 'dist/server.js', { sdk, env: { UPSTREAM } }, async (server) => {
        await cancel(server, 'render', () => fs.existsSync(pidFile));
        const pid = Number(project.read('child.pid'));
        try {
          await cancel(server, 'download', () => seen.open > 0);
          await cancel(server, 'poll', () => seen.polls > 0);
          await check(async () => {
            const { polls } = seen;
            await sleep(300);
            return [isAlive(pid), seen.open > 0, seen.polls > polls + 1];
          });
        } finally {
          if (isAlive(pid)) process.kill(pid);
          fs.rmSync(pidFile);
        }
      }),
    );
  }

  const becomes = (expected: boolean) => (running: () => Promise<boolean[]>) =>
    vi.waitFor(async () => expect(await running()).toEqual([expected, expected, expected]), 20_000);

  it('a command, a request and a poll outlive the cancel, until the fix', async () => {
    await afterCancels(becomes(true));
    const flags = ['--preset', 'strict', '--rule', 'require-cancellation'];
    expect(await project.lint(...flags)).toHaveLength(3);
    expect(await project.lint('--fix', '--unsafe-fixes', ...flags)).toEqual([]);
    await afterCancels(becomes(false));
  });
});

test('each form of call gets the signal in its own way, or says why not', () => {
  const top = `import { execFile, spawn } from 'node:child_process';
import { promisify } from 'node:util';`;
  const { outcomes, errors } = outcomesOf(
    'require-cancellation',
    {
      controller: {
        body: `const own = new AbortController();
        setTimeout(() => own.abort(), 90_000);
        await fetch('https://example.org', { signal: own.signal });`,
      },
      omitted: {
        top: `${top}\nconst make = (signal?: AbortSignal) => promisify(execFile)('make', [], { timeout: 90_000, signal });`,
        body: 'await make();',
      },
      unheard: {
        top,
        body: "await new Promise((resolve) => spawn('make', [], { timeout: 90_000 }).on('close', resolve));",
      },
      callback: {
        top: `${top}\nconst make = (it: string) => promisify(execFile)('make', [it], { timeout: 90_000 });`,
        body: "await Promise.all(['a'].map(make));",
      },
    },
    { strict: true, compile: true },
  );
  expect(errors).toEqual([]);
  expect(outcomes.controller!.text).toContain('{ signal: AbortSignal.any([own.signal, extra.signal]) }');
  expect(outcomes.omitted!.text).toContain('await make(extra.signal);');
  expect([outcomes.controller!.left, outcomes.omitted!.left]).toEqual([0, 0]);
  expect(outcomes.unheard!.verdict).toBe('blocked: it has no error listener, so a cancel would end the process');
  expect(outcomes.callback!.verdict).toBe("blocked: the request's signal is not in reach at here");
});

test('a function that has a signal among its options gains no second one', () => {
  const waiting = (parameter: string, top = '') => ({
    top: `${top}\nasync function wait(${parameter}) {\n  await fetch('https://example.org', { signal: AbortSignal.timeout(600_000) });\n}`,
    body: 'await wait({});',
  });
  const cases = {
    written: waiting('options: { signal?: AbortSignal }'),
    named: waiting('options: Options', 'interface Options { signal?: AbortSignal }'),
  };
  for (const { verdict } of Object.values(outcomesOf('require-cancellation', cases, { strict: true }).outcomes))
    expect(verdict).toBe('blocked: the function at here takes a signal among its options');
});

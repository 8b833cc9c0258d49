// Each fault on a running server under the real SDK, on loopback, and its absence after the fix or the page's remedy.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { expect, onTestFinished, test } from 'vitest';
import { messagesOf } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

const FIXTURES = Scratch.fixture('serving');
const CALL = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'run', arguments: {} } });

function project(name: string, change = (code: string) => code) {
  const scratch = new Scratch({ 'server.js': change(FIXTURES[`${name}.js`]!) });
  onTestFinished(() => scratch.remove());
  return scratch;
}

function start({ root }: Scratch): ChildProcessWithoutNullStreams {
  const child = spawn(process.execPath, ['server.js'], { cwd: root });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

async function serve(scratch: Scratch): Promise<string> {
  const [port] = await once(start(scratch).stdout, 'data');
  return `http://127.0.0.1:${Number(port)}`;
}

async function connect(transport: Transport): Promise<Client> {
  const client = new Client({ name: 'test', version: '1.0.0' });
  onTestFinished(() => client.close());
  await client.connect(transport);
  return client;
}

/** Checks that the rule reports the server once, and not after these edits, or a run with these flags. */
async function cure(scratch: Scratch, rule: string, how: { flags: string[] } | { edits: [string, string][] }) {
  expect(await messagesOf(scratch.root, rule)).toHaveLength(1);
  if ('flags' in how) await messagesOf(scratch.root, rule, ...how.flags);
  else for (const [from, to] of how.edits) scratch.write('server.js', scratch.read('server.js').replace(from, to));
  expect(await messagesOf(scratch.root, rule)).toEqual([]);
}

/** Calls the tool and closes stdin, as a client that quits does. */
async function leave(scratch: Scratch) {
  const child = start(scratch);
  const [exit, log] = [once(child, 'exit').then(([code]) => code), text(child.stderr)];
  child.stdin.write(`${CALL}\n`);
  expect(String((await once(child.stdout, 'data'))[0])).toContain('done');
  child.stdin.end();
  return { exit, log };
}

const outlivesClient = async (scratch: Scratch) => Promise.race([(await leave(scratch)).exit, sleep(400, true)]);

test.for(['v1', 'v2'])('a timer keeps a %s server alive after its client has gone, until it is fixed', async (sdk) => {
  const scratch = project('lingering', (code) =>
    sdk === 'v1' ? code : code.replace('sdk/server/mcp.js', 'server').replace('sdk/server/stdio.js', 'server/stdio'),
  );
  expect(await outlivesClient(scratch)).toBe(true);
  await cure(scratch, 'require-exit-on-stdin-close', { flags: ['--fix'] });
  expect(await (await leave(scratch)).exit).toBe(0);
});

test("a listener does too, until the fix runs the server's own shutdown", async () => {
  const scratch = project('listening');
  expect(await outlivesClient(scratch)).toBe(true);
  await cure(scratch, 'require-exit-on-stdin-close', { flags: ['--fix', '--unsafe-fixes'] });
  const { exit, log } = await leave(scratch);
  expect([await exit, await log]).toEqual([0, 'saved\n']);
});

test('a second client is refused by a shared server, until each gets its own', async () => {
  const scratch = project('shared');
  const twoClients = async () => {
    const url = new URL('/sse', await serve(scratch));
    await connect(new SSEClientTransport(url));
    const second = await connect(new SSEClientTransport(url));
    return second.callTool({ name: 'run' });
  };
  await expect(twoClients()).rejects.toThrow('500');
  await cure(scratch, 'no-shared-server', { edits: [['await server.connect', 'await build().connect']] });
  expect(await twoClients()).toMatchObject({ content: [{ text: 'done' }] });
});

test('a request under a foreign name runs the tool, until the Host header is checked', async () => {
  const scratch = project('open');
  /** Only the header has the name. The connection is to the fixture, on loopback. */
  const callAs = async (url: string, host: string) => {
    const headers = { host, 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    const [response] = await once(request(`${url}/mcp`, { method: 'POST', headers }).end(CALL), 'response');
    return [response.statusCode, (await text(response)).includes('done')];
  };
  expect(await callAs(await serve(scratch), 'rebound.test')).toEqual([200, true]);
  await cure(scratch, 'require-host-check', {
    edits: [
      ["express from 'express'", "{ createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js'"],
      ['express()', 'createMcpExpressApp()'],
    ],
  });
  const url = await serve(scratch);
  expect(await callAs(url, 'rebound.test')).toEqual([403, false]);
  expect(await callAs(url, 'localhost')).toEqual([200, true]);
});

test('sessions stay after their clients have closed, until idle ones are swept', async () => {
  const scratch = project('sessions');
  const countsAfterTwoVisits = async () => {
    const url = await serve(scratch);
    for (let visit = 0; visit < 2; visit++)
      await (await connect(new StreamableHTTPClientTransport(new URL('/mcp', url)))).close();
    const countAfter = async (wait: number) => (await fetch(`${url}/sessions?wait=${wait}`)).json();
    return [await countAfter(0), await countAfter(3_600_000)];
  };
  expect(await countsAfterTwoVisits()).toEqual([2, 2]);
  // It is due before the fixture's own timer, however slow the machine.
  const sweep = `setInterval(() => {
    for (const { transport, seen } of open.values()) if (now - seen > 1_800_000) void transport.close();
  }, 5).unref();`;
  await cure(scratch, 'require-session-expiry', { edits: [['const app =', `${sweep}\nconst app =`]] });
  expect(await countsAfterTwoVisits()).toEqual([2, 0]);
});

import { execFileSync } from 'node:child_process';
import type { ServerResponse } from 'node:http';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { FIXES, fixedBy } from '../python/fix/samples.js';
import { Scratch } from '../support/scratch.js';
import { withUpstream } from '../support/upstream.js';

/** It needs the packages `mcp` 1 and `requests`. */
const PYTHON = process.env.PYTHON ?? 'python3';

const [before, after] = [1, 2].map(() => new Scratch(Scratch.fixture('python-running'))) as [Scratch, Scratch];
beforeAll(async () => void (await after.run('--fix', '--unsafe-fixes')));
afterAll(() => [before, after].forEach((it) => it.remove()));

async function serve({ root }: Scratch, upstream = 'http://127.0.0.1:9') {
  const client = new Client({ name: 'test', version: '1.0.0' });
  const errors: Error[] = [];
  client.onerror = (error) => void errors.push(error);
  const env = { PATH: process.env.PATH!, UPSTREAM: upstream };
  await client.connect(
    new StdioClientTransport({ command: PYTHON, args: ['server.py'], cwd: root, env, stderr: 'ignore' }),
  );
  onTestFinished(() => client.close());
  const call = (name: string, args = {}): Promise<any> => client.callTool({ name, arguments: args });
  return { client, errors, call, text: async (name: string, args = {}) => (await call(name, args)).content[0].text };
}

/** Whether a ping is answered while the upstream keeps the tool waiting, and what the tool then gives. */
function pingDuringRequest(scratch: Scratch, patience: number) {
  let arrive: (response: ServerResponse) => void;
  const arrived = new Promise<ServerResponse>((resolve) => (arrive = resolve));
  return withUpstream(
    (_, response) => arrive(response),
    async (url) => {
      const { client, text } = await serve(scratch, url);
      const result = text('high_tide');
      const response = await arrived;
      const ping = client.ping();
      const answered = await Promise.race([
        ping.then(() => true),
        new Promise((resolve) => setTimeout(resolve, patience, false).unref()),
      ]);
      response.end('{"time": "06:12"}');
      await ping;
      return { answered, result: await result };
    },
  );
}

test('a ping waits for a slow call, and after the fix it does not', async () => {
  expect(await pingDuringRequest(before, 500)).toEqual({ answered: false, result: '06:12' });
  expect(await pingDuringRequest(after, 30_000)).toEqual({ answered: true, result: '06:12' });
});

test('the tools and their results are the same, also when calls overlap', async () => {
  const observe = async (scratch: Scratch) => {
    scratch.write('short.txt', 'é😀\n');
    const { client, call, text } = await serve(scratch);
    const overlapping = async (name: string, args = {}) =>
      (await Promise.all(Array.from({ length: 20 }, () => text(name, args)))).map(Number).sort((a, b) => a - b);
    return {
      tools: await client.listTools(),
      results: [
        await call('add', { a: 2, b: 3 }),
        await call('exit_code', { code: 3 }),
        await call('read', { name: 'short.txt' }),
        await call('read', { name: 'missing.txt' }),
      ],
      notes: await overlapping('add_note', { note: 'x' }),
      visits: await overlapping('visit'),
    };
  };
  const fixed = await observe(after);
  expect(fixed).toEqual(await observe(before));
  expect([fixed.notes.at(-1), fixed.visits.at(-1), fixed.results[0].content[0].text]).toEqual([20, 20, '5']);
  expect(after.read('server.py')).toMatch(/async def add_note[^]*async def visit[^]*\ndef add\(/);
});

test('a print spoils the answer, and after the fix it does not', async () => {
  const broken = await serve(before);
  broken.call('greet', { name: 'Ada' }).catch(() => {});
  await expect.poll(() => broken.errors.length, { timeout: 30_000 }).toBeGreaterThan(0);
  const fixed = await serve(after);
  expect([await fixed.text('greet', { name: 'Ada' }), fixed.errors]).toEqual(['Hello, Ada', []]);
});

test('a large result fits in one message', async () => {
  after.write('large.txt', '😀"\n'.repeat(400_000));
  const result = await (await serve(after)).call('read', { name: 'large.txt' });
  expect(result.content[0].text).toMatch(/\[Cut to fit: the whole text has 1200000 characters\.\]$/);
  expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(2 ** 20);
});

test('a private address is reached, and after the fix it is refused', async () => {
  let requests = 0;
  await withUpstream(
    (_, response) => response.end(String(++requests)),
    async (url) => {
      expect(await (await serve(before)).text('status', { url })).toBe('200');
      const { text } = await serve(after);
      expect(await text('status', { url })).toContain('is not on the public internet');
      expect(await text('status', { url: `${url}\\@127.0.0.1` })).toContain('Only plain http');
    },
  );
  expect(requests).toBe(1);
});

test.for(Object.entries(FIXES))('CPython compiles the fix of %s', async ([, sample]) => {
  const compile = 'import json, sys\nfor text in json.load(sys.stdin): compile(text, "fixed", "exec")';
  const texts = Object.entries((await fixedBy(sample, '--unsafe-fixes')).texts).flatMap(([name, text]) =>
    name.endsWith('.py') ? text : [],
  );
  expect(texts).not.toEqual([]);
  execFileSync(PYTHON, ['-c', compile], { input: JSON.stringify(texts) });
});

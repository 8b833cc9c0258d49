import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { messagesOf } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';
import { withUpstream } from '../support/upstream.js';

const FIXTURES = Scratch.fixture('harm');

/** A project with one of the servers in fixtures/harm. */
function project(name: string) {
  const scratch = new Scratch({
    'server.js': FIXTURES[`${name}.js`]!,
    'notes/a.md': 'a note',
    'secret.md': 'a secret',
  });
  onTestFinished(() => scratch.remove());
  return scratch;
}

async function withClient<T>({ root }: Scratch, url: string, use: (client: Client) => Promise<T>) {
  const client = new Client({ name: 'test', version: '1.0.0' });
  const env = { PATH: process.env.PATH!, UPSTREAM: url };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: ['server.js'], cwd: root, env, stderr: 'ignore' }),
  );
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}

const call = (client: Client, args = {}): Promise<any> => client.callTool({ name: 'run', arguments: args });
const textOf = async (client: Client, args = {}): Promise<string> => (await call(client, args)).content[0].text;
const findings = (scratch: Scratch, rule: string, ...flags: string[]) =>
  messagesOf(scratch.root, rule, '--preset', 'strict', ...flags);

/** Checks that the rule reports the server once, and not after `mend`. */
async function cure(scratch: Scratch, rule: string, mend: (message: any) => unknown) {
  const messages = await findings(scratch, rule);
  expect(messages).toHaveLength(1);
  await mend(messages[0]);
  expect(await findings(scratch, rule)).toEqual([]);
}

/** Mends the server as the rule's page says. */
const cureByHand = (scratch: Scratch, rule: string, ...edits: [string, string][]) =>
  cure(scratch, rule, () =>
    scratch.write(
      'server.js',
      edits.reduce((text, [from, to]) => text.replace(from, () => to), scratch.read('server.js')),
    ),
  );

test('a write to stdout loses the answer, until it goes to stderr', async () => {
  const scratch = project('stdout');
  const outcome = () =>
    withClient(scratch, '', (client) =>
      Promise.race([textOf(client), new Promise((resolve) => (client.onerror = () => resolve('corrupt')))]),
    );
  expect(await outcome()).toBe('corrupt');
  await cure(scratch, 'no-stdout-in-stdio', () => findings(scratch, 'no-stdout-in-stdio', '--fix'));
  expect(scratch.read('server.js')).toContain("process.stderr.write('working')");
  expect(await outcome()).toBe('done');
});

test('a ping waits behind a tool in a serial loop, until the suggestion is taken', async () => {
  const scratch = project('serial');
  /** The upstream answers once `release` settles, which starts when the tool has reached it. */
  const firstAnswered = (release: (ping: Promise<unknown>) => Promise<unknown>) => {
    const order: string[] = [];
    let connected: Client;
    let ping: Promise<unknown>;
    return withUpstream(
      (_, response) => {
        ping = connected.ping().then(() => order.push('ping'));
        void release(ping).then(() => (order.push('tool'), response.end('cool')));
      },
      (url) =>
        withClient(scratch, url, async (client) => {
          expect(await textOf((connected = client))).toBe('cool');
          await ping;
          return order;
        }),
    );
  };
  expect(await firstAnswered((ping) => Promise.race([ping, sleep(300)]))).toEqual(['tool', 'ping']);
  await cure(scratch, 'no-serial-dispatch', ({ suggestions: [{ fix }] }) => {
    const text = scratch.read('server.js');
    scratch.write('server.js', text.slice(0, fix.range[0]) + fix.text + text.slice(fix.range[1]));
  });
  expect(await firstAnswered((ping) => ping)).toEqual(['ping', 'tool']);
});

test('a long list floods the upstream, until the fix limits it and keeps the order', async () => {
  const scratch = project('fan-out');
  const ids = Array.from({ length: 40 }, (_, index) => String(index));
  /** The upstream holds requests until `size` are open, then answers the last first. */
  const peakWith = async (size: number) => {
    const open: (() => void)[] = [];
    let [running, peak] = [0, 0];
    const text = await withUpstream(
      (request, response) => {
        peak = Math.max(peak, ++running);
        open.unshift(() => (running--, response.end(request.url!.slice(1))));
        if (open.length === size)
          for (const [index, answer] of open.splice(0).entries()) setTimeout(answer, 20 + index);
      },
      (url) => withClient(scratch, url, (client) => textOf(client, { ids })),
    );
    expect(text).toBe(ids.join());
    return peak;
  };
  expect(await peakWith(40)).toBe(40);
  await cure(scratch, 'no-unbounded-concurrency', () =>
    findings(scratch, 'no-unbounded-concurrency', '--fix', '--unsafe-fixes'),
  );
  expect(await peakWith(8)).toBe(8);
});

test('a raw reply fills the result, until its fields are picked', async () => {
  const scratch = project('raw');
  const result = () =>
    withUpstream(
      (_, response) => response.end(JSON.stringify({ title: 'Leak', links: Array(500).fill('https://example.org') })),
      (url) => withClient(scratch, url, textOf),
    );
  expect((await result()).length).toBeGreaterThan(10_000);
  await cureByHand(scratch, 'no-raw-api-result', ['JSON.stringify(issue)', 'JSON.stringify({ title: issue.title })']);
  expect(await result()).toBe('{"title":"Leak"}');
});

test('an unpaged catalogue closes the connection, until it is paged', async () => {
  const scratch = project('catalogue');
  const paths = Object.fromEntries(
    Array.from({ length: 120 }, (_, index) => [`/r${index}`, { summary: 'x'.repeat(100_000) }]),
  );
  scratch.write('openapi.txt', JSON.stringify({ paths }));
  const count = () =>
    withClient(scratch, '', async (client) => {
      let [total, cursor] = [0, undefined as string | undefined];
      do {
        const page = await client.listTools({ cursor });
        [total, cursor] = [total + page.tools.length, page.nextCursor];
      } while (cursor);
      return total;
    });
  await expect(count()).rejects.toThrow(/closed/i);
  await cureByHand(scratch, 'require-pagination', [
    'return { tools };',
    `const start = Number(request.params?.cursor ?? 0), end = start + 8;
    return { tools: tools.slice(start, end), nextCursor: end < tools.length ? String(end) : undefined };`,
  ]);
  expect(await count()).toBe(120);
});

test('a retry after a lost reply orders twice, until it carries a key', async () => {
  const scratch = project('retry');
  const orders = async () => {
    const placed = new Set();
    let attempts = 0;
    const text = await withUpstream(
      (request, response) => {
        placed.add(request.headers['idempotency-key'] ?? attempts);
        if (attempts++ === 0) request.socket.destroy();
        else response.end('ordered');
      },
      (url) => withClient(scratch, url, textOf),
    );
    expect(text).toBe('ordered');
    return placed.size;
  };
  expect(await orders()).toBe(2);
  await cureByHand(
    scratch,
    'no-unsafe-retry',
    ['for (let', 'const key = crypto.randomUUID();\nfor (let'],
    ["'POST'", "'POST', headers: { 'Idempotency-Key': key }"],
  );
  expect(await orders()).toBe(1);
});

test('a timeout is a protocol error, until it is caught', async () => {
  const scratch = project('escape');
  const result = () =>
    withUpstream(
      () => {},
      (url) => withClient(scratch, url, call),
    );
  await expect(result()).rejects.toThrow(/MCP error 23/);
  await cureByHand(scratch, 'require-timeout', [
    'return await ask();',
    'try { return await ask(); } catch (error) { return { isError: true, content: [] }; }',
  ]);
  expect(await result()).toMatchObject({ isError: true });
});

test.skipIf(process.platform === 'win32')(
  'an argument runs a second command, until the fix takes the shell away',
  async () => {
    const scratch = project('shell');
    const injects = (marker: string) =>
      withClient(scratch, '', async (client) => {
        expect(await textOf(client, { name: 'notes/a.md' })).toBe('a note');
        await call(client, { name: `$(touch ${marker})` });
        return existsSync(join(scratch.root, marker));
      });
    expect(await injects('before')).toBe(true);
    await cure(scratch, 'no-command-injection', () =>
      findings(scratch, 'no-command-injection', '--fix', '--unsafe-fixes'),
    );
    expect(await injects('after')).toBe(false);
  },
);

test('an argument reads outside the folder, until the path is checked', async () => {
  const scratch = project('path');
  const texts = () =>
    withClient(scratch, '', (client) => Promise.all(['a.md', '../secret.md'].map((name) => textOf(client, { name }))));
  expect(await texts()).toEqual(['a note', 'a secret']);
  await cureByHand(scratch, 'no-path-traversal', [
    'return {',
    "if (!file.startsWith(root + path.sep)) throw new Error('outside');\nreturn {",
  ]);
  expect(await texts()).toEqual(['a note', 'outside']);
});

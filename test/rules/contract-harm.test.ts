import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { Scratch } from '../support/scratch.js';

const FIXTURES = Scratch.fixture('contracts');

/** A package whose command is one of the servers in fixtures/contracts. */
function project(name: string) {
  const scratch = new Scratch({
    'package.json': { type: 'module', bin: { tides: 'server.js' }, dependencies: { zod: '^4.0.0' } },
    'server.js': FIXTURES[`${name}.js`]!,
  });
  onTestFinished(() => scratch.remove());
  return scratch;
}

async function withClient<T>({ root }: Scratch, use: (client: Client) => Promise<T>, file = 'server.js') {
  const client = new Client({ name: 'test', version: '1.0.0' });
  try {
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [file], cwd: root, stderr: 'ignore' }),
    );
    return await use(client);
  } finally {
    await client.close();
  }
}

const call = (client: Client, args = {}): Promise<any> => client.callTool({ name: 'run', arguments: args });

/** Checks that the rule reports the server once, and not after a run with these flags. */
async function cure(scratch: Scratch, rule: string, ...flags: string[]) {
  expect(await scratch.lint('--rule', rule)).toHaveLength(1);
  expect(await scratch.lint('--rule', rule, '--fix', ...flags)).toEqual([]);
}

test('a date loses the list of tools, until it is taken as a string', async () => {
  const scratch = project('date');
  await expect(withClient(scratch, (client) => client.listTools())).rejects.toThrow('Date cannot be represented');
  await cure(scratch, 'no-broken-schema', '--unsafe-fixes');
  await withClient(scratch, async (client) => {
    expect((await client.listTools()).tools).toHaveLength(1);
    expect((await call(client, { at: '2024-05-06T07:08:09Z' })).content[0].text).toBe('2024');
  });
});

test('a refinement in zod 3 hides the arguments, and in zod 4 does not', async () => {
  const scratch = project('refined');
  const listed = () =>
    withClient(scratch, async (client) => Object.keys((await client.listTools()).tools[0]!.inputSchema.properties!));
  expect([await listed(), await scratch.lint('--rule', 'no-broken-schema')]).toMatchObject([[], [{ line: 6 }]]);
  scratch.write('server.js', scratch.read('server.js').replace('zod/v3', 'zod'));
  expect([await listed(), await scratch.lint('--rule', 'no-broken-schema')]).toEqual([['barcode'], []]);
});

test('a result with text alone fails, until it has its data too', async () => {
  const scratch = project('text-only');
  expect(await withClient(scratch, call)).toMatchObject({ isError: true });
  await cure(scratch, 'require-structured-content');
  expect(await withClient(scratch, call)).toEqual({
    content: [{ type: 'text', text: '{"celsius":940}' }],
    structuredContent: { celsius: 940 },
  });
});

test('a caught failure passes for the text of a file, until it is marked', async () => {
  const scratch = project('caught');
  const content = [{ type: 'text', text: expect.stringContaining('ENOENT') }];
  expect(await withClient(scratch, call)).toEqual({ content });
  await cure(scratch, 'require-is-error', '--unsafe-fixes');
  expect(await withClient(scratch, call)).toEqual({ content, isError: true });
});

test('a command exits when it is started through a link, until it compares real paths', async () => {
  const scratch = project('guard');
  symlinkSync('server.js', join(scratch.root, 'tides'));
  const textVia = (file: string) => withClient(scratch, async (client) => (await call(client)).content[0].text, file);
  await expect(textVia('tides')).rejects.toThrow('Connection closed');
  await cure(scratch, 'no-fragile-entry-guard');
  expect([await textVia('tides'), await textVia('server.js')]).toEqual(['done', 'done']);
  scratch.write('importer.js', `import './server.js';`);
  await expect(textVia('importer.js')).rejects.toThrow('Connection closed');
});

test('a missing program ends the server, until its error fails only the call', async () => {
  const scratch = project('child');
  await expect(withClient(scratch, call)).rejects.toThrow('Connection closed');
  await cure(scratch, 'require-error-listener', '--unsafe-fixes');
  await withClient(scratch, async (client) => {
    expect(await call(client)).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('ENOENT') }] });
    expect(await client.ping()).toEqual({});
  });
});

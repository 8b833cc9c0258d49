import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import * as v2 from '@modelcontextprotocol/client';
import { StdioClientTransport as StdioV2 } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

export type Sdk = 'v1' | 'v2';
export interface Setup {
  sdk: Sdk;
  transport: 'stdio' | 'http';
}

export const SETUPS: Setup[] = [
  { sdk: 'v1', transport: 'stdio' },
  { sdk: 'v1', transport: 'http' },
  { sdk: 'v2', transport: 'stdio' },
  { sdk: 'v2', transport: 'http' },
];

const SDKS = {
  v1: { Client, Stdio: StdioClientTransport, Http: StreamableHTTPClientTransport },
  v2: { Client: v2.Client, Stdio: StdioV2, Http: v2.StreamableHTTPClientTransport },
};

export interface Launch extends Partial<Setup> {
  /** Options for node, such as `['--import', 'tsx']`. */
  node?: string[];
  env?: Record<string, string>;
}

/** Serves a module's `createServer` in a process of its own, under a real client. The caller must `close` it. */
export async function connect(root: string, module: string, launch: Launch = {}) {
  const { sdk = 'v1', transport = 'stdio', node = [] } = launch;
  const kit: any = SDKS[sdk];
  const args = [...node, join(import.meta.dirname, 'serve.mjs'), join(root, module), sdk, transport];
  const env = { PATH: process.env.PATH, ...launch.env };
  const client = new kit.Client({ name: 'test', version: '1.0.0' });
  const child =
    transport === 'http' && spawn(process.execPath, args, { cwd: root, env, stdio: ['ignore', 'pipe', 'inherit'] });
  const stdio = !child && new kit.Stdio({ command: process.execPath, args, cwd: root, env });
  if (child) {
    const port = await new Promise((resolve, reject) => {
      child.stdout.once('data', (data) => resolve(Number(data)));
      child.once('exit', (code) => reject(new Error(`The server exited with code ${code}`)));
    });
    await client.connect(new kit.Http(new URL(`http://127.0.0.1:${port}/mcp`)));
  } else await client.connect(stdio);

  const call = (name: string, args: object = {}, options?: { signal: AbortSignal }): Promise<any> =>
    client.callTool({ name, arguments: args }, ...(sdk === 'v1' ? [undefined, options] : [options]));
  return {
    client,
    call,
    text: async (name: string, args?: object): Promise<string> => (await call(name, args)).content[0].text,
    ping: (): Promise<unknown> => client.ping(),
    /** Whether a ping that is sent once the tool has begun gets its answer before the tool does. */
    async answersPingDuring(name: string, args: object, hasBegun: () => Promise<unknown>) {
      let isDone = false;
      const result = call(name, args).finally(() => (isDone = true));
      await hasBegun();
      // Two in a row: a blocked server may write the first answer just ahead of the result.
      await client.ping();
      await client.ping();
      return { answered: !isDone, result: await result };
    },
    async close() {
      // The client would give a busy server two seconds to end by itself.
      if (stdio?.pid) process.kill(stdio.pid, 'SIGKILL');
      await client.close();
      if (child && child.kill('SIGKILL')) await once(child, 'exit');
    },
  };
}

export type Connection = Awaited<ReturnType<typeof connect>>;

/** Runs `use` with a connection, and closes it whatever happens. */
export async function withServer<T>(
  root: string,
  module: string,
  launch: Launch,
  use: (server: Connection) => Promise<T>,
) {
  const server = await connect(root, module, launch);
  try {
    return await use(server);
  } finally {
    await server.close();
  }
}

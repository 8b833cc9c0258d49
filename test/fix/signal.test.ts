// A command that a fix rewrites gets the request's cancel signal.
import fs from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { withServer } from '../support/client.js';
import { Scratch } from '../support/scratch.js';

/** It writes its process id, and then stays. */
const stay = (name: string) => `execSync('echo $$ > ${name}.new; mv ${name}.new ${name}.pid; exec sleep 100')`;

const SERVER = `import { execSync } from 'node:child_process';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
const reply = (value: unknown) => ({ content: [{ type: 'text' as const, text: String(value) }] });
const inputSchema = z.object({ n: z.number().optional() });
const given = (signal: AbortSignal) => signal.aborted || ${stay('given')};
const apart = () => execSync('echo apart');

export function createServer() {
  const server = new McpServer({ name: 'case', version: '1.0.0' });
  server.registerTool('bare', {}, () => reply(${stay('bare')}));
  server.registerTool('schema', { inputSchema }, ({ n }) => reply(n ?? ${stay('schema')}));
  server.registerTool('unused', { inputSchema }, () => reply(${stay('unused')}));
  server.registerTool('terse', { inputSchema }, args => reply(args.n ?? ${stay('terse')}));
  server.registerTool('named', { inputSchema }, ({ n }, own) => reply(own && (n ?? ${stay('named')})));
  server.registerTool('callback', {}, () => reply([1].map(() => ${stay('callback')})));
  server.registerTool('given', {}, (own) => reply(given(own.SIGNAL)));
  server.registerTool('apart', {}, () => reply(apart()));
  server.registerTool('tidy', {}, () => {
    try {
      return reply(${stay('tidy')});
    } catch {
      return reply(execSync('touch caught'));
    } finally {
      execSync('touch finished');
    }
  });
  return server;
}
`;

function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe.each([
  ['v1', 'signal'],
  ['v2', 'mcpReq.signal'],
] as const)('with %s', (sdk, signal) => {
  const project = new Scratch({ 'src/server.ts': SERVER.replace('SIGNAL', signal) }, sdk);
  const exists = (name: string) => fs.existsSync(join(project.root, name));
  let errors: string[];
  beforeAll(async () => {
    await project.lint('--fix', '--unsafe-fixes', '--rule', 'no-blocking-call');
    errors = project.compile();
  });
  afterAll(() => project.remove());

  it('compiles, and adds no parameter to a function below the handler', () => {
    expect(errors).toEqual([]);
    expect(project.read('src/server.ts')).toMatch(/const apart = async \(\) => .*\('echo apart'\);/);
  });

  it('ends the command of a cancelled request, and still cleans up', () =>
    withServer(project.root, 'dist/server.js', { sdk }, async (server) => {
      for (const tool of ['bare', 'schema', 'unused', 'terse', 'named', 'callback', 'given', 'tidy']) {
        const controller = new AbortController();
        const call = server.call(tool, {}, { signal: controller.signal });
        await vi.waitUntil(() => exists(`${tool}.pid`), 20_000);
        controller.abort();
        await expect(call).rejects.toThrow();
        const pid = Number(project.read(`${tool}.pid`));
        await vi.waitFor(() => expect(isAlive(pid), tool).toBe(false), 20_000);
      }
      await vi.waitFor(() => expect([exists('caught'), exists('finished')]).toEqual([true, true]), 20_000);
    }));
});

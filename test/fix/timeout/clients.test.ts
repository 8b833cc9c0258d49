import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { SETUPS, connect, type Connection, type Setup } from '../../support/client.js';
import { Scratch } from '../../support/scratch.js';

const upstream = createServer((request, response) => {
  if (request.url === '/quick') response.setHeader('content-type', 'application/json').end('{"data":{"ok":true}}');
});
const env = { UPSTREAM_PORT: '' };
const project = new Scratch(Scratch.fixture('fixes/timeouts'));
const projects: Record<string, Scratch> = { v1: project };

/** Collecting garbage all the time loses a timeout that nothing holds on to. */
const COLLECTING = ['--expose-gc', '--import', 'data:text/javascript,setInterval(gc, 1000).unref()'];

async function callAll(server: Connection, path: string, names: RegExp) {
  const { tools } = await server.client.listTools();
  const calls = tools
    .filter(({ name }: any) => names.test(name))
    .map(async ({ name }: any) => [name, await server.call(name, { upstream: path })]);
  return Object.fromEntries(await Promise.all(calls));
}

beforeAll(async () => {
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  env.UPSTREAM_PORT = String((upstream.address() as AddressInfo).port);
  expect(project.compile('dist-before')).toEqual([]);
  expect(await project.lint('--fix', '--unsafe-fixes')).toEqual([]);
  expect(project.compile()).toEqual([]);
  projects.v2 = project.onV2();
});

afterAll(() => {
  upstream.closeAllConnections();
  upstream.close();
  for (const project of Object.values(projects)) project.remove();
});

describe('a server whose every client was given a timeout', () => {
  it('is left alone by a second run', async () => {
    const fixed = project.texts();
    await project.lint('--fix', '--unsafe-fixes');
    expect(project.texts()).toEqual(fixed);
  });

  describe('under a real client', () => {
    // The clients do not depend on the transport, so one setup tries them all.
    const namesFor = (setup: Setup) => (setup === SETUPS[0] ? /./ : /^fetch/);
    const servers = new Map<Setup, { before: Connection; after: Connection; expected: any; answers: any }>();
    const connections: Connection[] = [];

    // One server at a time, so that no quick call runs into its deadline. Only the waits overlap.
    beforeAll(async () => {
      for (const setup of SETUPS) {
        const start = async (build: string, node: string[] = []) => {
          const server = await connect(projects[setup.sdk]!.root, `${build}/server.js`, { ...setup, env, node });
          connections.push(server);
          return [server, await callAll(server, 'quick', namesFor(setup))] as const;
        };
        const [before, expected] = await start('dist-before');
        const [after, answers] = await start('dist', COLLECTING);
        servers.set(setup, { before, after, expected, answers });
      }
    });
    afterAll(() => Promise.all(connections.map((server) => server.close())));

    it.concurrent.each(SETUPS)('answers as before, and gives up on silence ($sdk, $transport)', async (setup) => {
      const { before, after, expected, answers } = servers.get(setup)!;
      expect(expected.fetch.content[0].text).toBe('found');
      expect(answers).toEqual(expected);

      let isAnswered = false;
      const answered = () => (isAnswered = true);
      void before.call('fetch', { upstream: 'silent' }).then(answered, () => {});
      const failures = Object.entries<any>(await callAll(after, 'silent', namesFor(setup)));
      expect(failures).toHaveLength(setup === SETUPS[0] ? 16 : 4);
      for (const [name, { isError, content }] of failures) {
        expect([name, isError, content[0].text]).toEqual([
          name,
          true,
          expect.stringMatching(/did not (?:answer|finish) in [45] s$/),
        ]);
      }
      expect(isAnswered).toBe(false);
    });
  });
});

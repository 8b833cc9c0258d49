import type { RequestListener } from 'node:http';
import { BlockList, isIPv4 } from 'node:net';
import { text } from 'node:stream/consumers';
import ts from 'typescript';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { isPublicAddress } from '../../../src/fix/guards/url-helpers.js';
import { withServer, type Connection } from '../../support/client.js';
import { Scratch } from '../../support/scratch.js';
import { withUpstream } from '../../support/upstream.js';

const RULE = ['--rule', 'no-unvalidated-url'];
const FOLLOWERS = ['fetch', 'request', 'axios', 'got', 'node-fetch'];
const CLIENTS = [...FOLLOWERS, 'http'];
const project = new Scratch(Scratch.fixture('fixes/urls'));

const redirect = (status: number, to: string) => `http://a.test/?status=${status}&to=${encodeURIComponent(to)}`;

/** Runs a build of the server, whose sockets all lead to one mock. `hosts` are those that were asked for. */
function withNetwork<T>(build: string, use: (server: Connection, hosts: string[]) => Promise<T>) {
  const hosts: string[] = [];
  const mock: RequestListener = async (request, response) => {
    const { host, authorization, cookie, 'content-type': type, 'x-kept': kept } = request.headers;
    const { pathname, searchParams } = new URL(request.url!, 'http://a.test');
    const body = await text(request);
    hosts.push(host!);
    const location = pathname === '/loop' ? '/loop' : searchParams.get('to');
    if (location) response.writeHead(Number(searchParams.get('status') ?? 302), { location }).end();
    else response.end([request.method, host, authorization, cookie, type, kept, body].join('|'));
  };
  return withUpstream(mock, (url) => {
    const launch = { node: ['--import', './network.mjs'], env: { MOCK_PORT: new URL(url).port } };
    return withServer(project.root, `${build}/server.js`, launch, (server) => use(server, hosts));
  });
}

describe('a server whose requests were guarded', () => {
  const otherFindings = async () =>
    (await project.lint()).flatMap(({ rule }) => (rule === 'no-unvalidated-url' ? [] : rule));
  let others: string[];
  beforeAll(async () => {
    expect(project.compile('dist-before')).toEqual([]);
    others = await otherFindings();
    expect(await project.lint('--fix', ...RULE)).toHaveLength(5);
    expect(await project.lint('--fix', '--unsafe-fixes', ...RULE)).toEqual([]);
    expect(project.compile()).toEqual([]);
  });
  afterAll(() => project.remove());

  it('refuses private hosts, by number, by name and after a redirect', async () => {
    const hosts = [
      '127.0.0.1',
      '2130706433',
      '[::1]',
      '[::ffff:127.0.0.1]',
      'localhost',
      'intranet.test',
      'mixed.test',
    ];
    const refused = { isError: true, content: [{ text: expect.stringContaining('not on the public internet') }] };
    await withNetwork('dist', async (server, asked) => {
      for (const url of hosts.map((host) => `http://${host}/`)) {
        for (const tool of CLIENTS) expect(await server.call(tool, { url }), `${tool} ${url}`).toMatchObject(refused);
        for (const tool of FOLLOWERS) {
          expect(await server.call(tool, { url: redirect(302, url) }), `${tool} ${url}`).toMatchObject(refused);
        }
      }
      for (const tool of CLIENTS) expect(await server.call(tool, { url: 'https://localhost/' })).toMatchObject(refused);
      expect(await server.call('fetch', { url: 'http://localhost/', redirect: 'manual' })).toMatchObject(refused);
      expect(asked).toEqual(Array(hosts.length * FOLLOWERS.length).fill('a.test'));
    });
  });

  it('refuses other schemes', () =>
    withNetwork('dist', async (server) => {
      for (const url of ['data:,a', redirect(302, 'data:,a')]) {
        expect(await server.text('fetch', { url })).toBe('The scheme data: is not allowed.');
      }
      for (const tool of CLIENTS) expect((await server.call(tool, { url: 'ftp://a.test/' })).isError, tool).toBe(true);
    }));

  it('connects an agent to the address that was checked', () =>
    withNetwork('dist', async (server) => {
      expect(await server.text('axios', { url: 'http://changing.test/' })).toContain('GET|changing.test');
    }));

  it('answers as before for public hosts, with the same method, body and credentials after each redirect', async () => {
    const calls: [string, object][] = [
      ...CLIENTS.flatMap((tool) => ['http://b.test/', redirect(302, 'http://b.test/')].map((url) => [tool, { url }])),
      ...['fetch', 'request'].flatMap((tool) => [
        ...[201, 301, 302, 303, 307, 308].flatMap((status) =>
          [undefined, 'POST', 'PUT'].flatMap((method) =>
            ['/here', 'http://b.test/'].map((to) => [tool, { url: redirect(status, to), method }]),
          ),
        ),
        ...['manual', 'error'].map((mode) => [tool, { url: redirect(302, 'http://b.test/'), redirect: mode }]),
      ]),
    ] as [string, object][];
    const answersOf = (build: string) =>
      withNetwork(build, async (server, asked) => {
        const loop = await server.call('fetch', { url: 'http://a.test/loop' });
        const ending = { isError: loop.isError, requests: asked.length };
        return { ending, answers: await Promise.all(calls.map(([tool, args]) => server.text(tool, args))) };
      });
    const before = await answersOf('dist-before');
    expect(before.answers).toContain('200 http://b.test/ true PUT|b.test|||text/plain|yes|sent');
    expect(await answersOf('dist')).toEqual(before);
  });

  it('keeps the findings of other rules and their fixes, and is then left alone', async () => {
    expect(await otherFindings()).toEqual(others);
    const left = (await project.lint('--fix', '--unsafe-fixes')).filter(({ file }) => file !== 'src/server.ts');
    // A public host can still send a body of any size, and that finding has no fix.
    expect(left).toMatchObject([{ rule: 'no-unbounded-read' }]);
    const fixed = project.texts();
    expect(fixed['src/send.ts']).toMatch(/fetchPublic\(input, .*signal/s);
    expect(await project.lint('--fix', '--unsafe-fixes', ...RULE)).toEqual([]);
    expect(project.texts()).toEqual(fixed);
  });
});

describe('the classifier of addresses', () => {
  const code = ts.transpile(isPublicAddress.code, { target: ts.ScriptTarget.ES2022 });
  const isPublic = new Function('BlockList', 'isIPv4', `${code}\nreturn isPublicAddress;`)(BlockList, isIPv4);

  it.each([
    ...['0.0.0.0', '10.255.255.255', '100.64.0.0', '100.127.255.255', '127.8.8.8', '169.254.0.1', '172.16.0.0'],
    ...['172.31.255.255', '192.0.0.1', '192.168.0.1', '198.19.0.1', '224.0.0.1', '255.255.255.255', ''],
    ...['::', '::1', '::ffff:7f00:1', '::ffff:10.0.0.1', '64:ff9b::a00:1', 'fc00::1', 'fd00::1', 'fe80::1%eth0'],
    ...['ff02::1', '2002:a00:1::', '2001::1', '2001:0:1::', '200::1'],
  ])('refuses %j', (address) => expect(isPublic(address)).toBe(false));

  it.each([
    ...['9.255.255.255', '11.0.0.0', '100.63.255.255', '100.128.0.0', '172.15.255.255', '172.32.0.0', '192.169.0.0'],
    ...['223.255.255.255', '2001:db8::1', '2001:DB8::1', '2a00::1'],
  ])('passes %s', (address) => expect(isPublic(address)).toBe(true));
});

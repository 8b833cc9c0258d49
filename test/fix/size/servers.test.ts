import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { SETUPS, withServer } from '../../support/client.js';
import { Scratch } from '../../support/scratch.js';

const MEBIBYTE = 2 ** 20;
const TOOLS = ['read', 'read_structured', 'read_many'];
const LARGE = {
  'cjk.txt': '漢字'.repeat(250_000),
  'emoji.txt': `a${'😀'.repeat(300_000)}`,
  'escapes.txt': '\u001b"'.repeat(100_000) + 'a'.repeat(900_000),
};
const files = { ...Scratch.fixture('fixes/size'), ...LARGE, 'small.txt': '小さい' };
const project = new Scratch(files);
const projects: Record<string, Scratch> = { v1: project };
const RULE = ['--rule', 'no-unbounded-result'];

const bytesOf = (result: object) => Buffer.byteLength(JSON.stringify({ jsonrpc: '2.0', id: 1000, result }));

beforeAll(async () => {
  expect(project.compile('dist-before')).toEqual([]);
  expect(await project.lint('--fix', ...RULE)).toHaveLength(6);
  const advice = { message: expect.stringContaining('scale it down, or return a resource link') };
  expect(await project.lint('--fix', '--unsafe-fixes', ...RULE)).toMatchObject([advice, advice]);
  expect(project.compile()).toEqual([]);
  projects.v2 = project.onV2();
});

afterAll(() => Object.values(projects).forEach((project) => project.remove()));

describe('a server whose results were limited', () => {
  it('is left alone by a second run, and has no new finding', async () => {
    const fixed = project.texts();
    const left = await project.lint('--fix', '--unsafe-fixes', '--preset', 'strict');
    expect(left.filter(({ rule }) => rule !== 'no-path-traversal')).toHaveLength(2);
    expect(project.texts()).toEqual(fixed);
  });

  it.each(SETUPS)('cuts large text, and keeps a large image and the rest ($sdk, $transport)', async (setup) => {
    const { root } = projects[setup.sdk]!;
    const small = (server: any) =>
      Promise.all([...TOOLS, 'read_image'].map((tool) => server.call(tool, { path: 'small.txt' })));
    const expected = await withServer(root, 'dist-before/server.js', setup, async (server) => {
      expect(bytesOf(await server.call('read', { path: 'cjk.txt' }))).toBeGreaterThan(MEBIBYTE);
      return small(server);
    });
    await withServer(root, 'dist/server.js', setup, async (server) => {
      expect(await small(server)).toEqual(expected);
      for (const [path, whole] of Object.entries(LARGE)) {
        for (const tool of TOOLS) {
          const result = await server.call(tool, { path });
          expect(bytesOf(result)).toBeLessThan(MEBIBYTE);
          expect(bytesOf(result)).toBeGreaterThan(MEBIBYTE / 2);
          const [kept, notice] = result.content[0].text.replace(/^1: /, '').split('\n\n');
          expect(kept.isWellFormed() && whole.startsWith(kept)).toBe(true);
          expect(notice).toBe(
            `[Cut to fit: the whole text has ${whole.length + (tool === 'read_many' ? 3 : 0)} characters.]`,
          );
        }
      }
      const data = Buffer.from(LARGE['cjk.txt']).toString('base64');
      const image = { type: 'image', data, mimeType: 'image/png' };
      expect(await server.call('read_image', { path: 'cjk.txt' })).toEqual({ content: [image] });
      const captioned = await server.call('read_captioned', { path: 'cjk.txt' });
      expect(captioned.content).toEqual([{ type: 'text', text: expect.stringMatching(/characters\.\]$/) }, image]);
    });
  });
});

import fs from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { SETUPS, withServer, type Connection, type Sdk } from '../../support/client.js';
import { Scratch } from '../../support/scratch.js';
import { RULES } from './cases.js';

const DOCS = { 'docs/a.md': 'alpha', 'docs/b.md': 'beta' };
const times = <T>(count: number, run: (index: number) => Promise<T>) => Promise.all([...Array(count).keys()].map(run));
const sorted = (texts: string[]) => texts.map(Number).sort((a, b) => a - b);

/** What a client sees, in a form that is the same for every order in which concurrent calls can be served. */
async function observe(root: string, server: Connection) {
  fs.rmSync(join(root, 'data'), { recursive: true, force: true });
  const [added, listed] = await Promise.all([
    times(50, (index) => server.text('add', { name: `note ${index}` })),
    times(10, () => server.call('list')),
  ]);
  const totals = await times(50, (index) => server.text(index % 2 ? 'count' : 'bump'));
  return {
    added: sorted(added),
    notes: JSON.parse(await server.text('list')).sort(),
    tornReads: listed.filter(({ isError }) => isError),
    total: sorted(totals).at(-1),
    distinctTotals: new Set(totals).size,
    templates: await times(10, () => server.text('template')),
    files: await server.text('files'),
    reads: [await server.text('read', { name: 'a' }), await server.text('read', { name: 'missing' })],
  };
}

describe('a fixed server under a real client', () => {
  const projects = {} as Record<Sdk, Scratch>;
  const errors: string[] = [];
  const left: unknown[] = [];

  beforeAll(async () => {
    for (const sdk of ['v1', 'v2'] as const) {
      const project = (projects[sdk] = new Scratch({ ...Scratch.fixture('sync-to-async'), ...DOCS }, sdk));
      errors.push(...project.compile('dist-before'));
      left.push(...(await project.lint('--fix', '--unsafe-fixes', ...RULES)));
      errors.push(...project.compile());
    }
  }, 240_000);
  afterAll(() => Object.values(projects).forEach((project) => project.remove()));

  it('has every finding mended by --fix --unsafe-fixes, and passes strict tsc', () => {
    expect(left).toEqual([]);
    expect(errors).toEqual([]);
  });

  it('is not changed by a second --fix', async () => {
    const texts = projects.v1.texts();
    await projects.v1.lint('--fix', '--unsafe-fixes', ...RULES);
    expect(projects.v1.texts()).toEqual(texts);
  }, 60_000);

  it('keeps the findings of other rules, one for one, in the files where they were', async () => {
    const original = new Scratch({ ...Scratch.fixture('sync-to-async'), ...DOCS });
    const others = async (project: Scratch) =>
      (await project.lint('--preset', 'strict'))
        .filter(({ rule }) => !RULES.includes(rule))
        .map(({ file, rule }) => `${file} ${rule}`);
    const before = await others(original);
    original.remove();
    expect(before).toContain('src/server.ts require-timeout');
    expect(await others(projects.v1)).toEqual(before);
  }, 60_000);

  it.each(SETUPS)(
    'gives the same results and keeps 50 updates with $sdk over $transport',
    async (setup) => {
      const { root } = projects[setup.sdk];
      const before = await withServer(root, 'dist-before/server.js', setup, (server) => observe(root, server));
      await withServer(root, 'dist/server.js', setup, async (server) => {
        const after = await observe(root, server);
        expect(after).toEqual(before);
        expect(after).toMatchObject({ total: 150, distinctTotals: 50, tornReads: [], notes: { length: 50 } });

        for (const name of ['begun', 'answered']) fs.rmSync(join(root, name), { force: true });
        let isDone = false;
        const slow = server.call('slow').finally(() => (isDone = true));
        await vi.waitUntil(() => fs.existsSync(join(root, 'begun')), 20_000);
        await server.ping();
        await server.ping();
        expect(isDone).toBe(false);
        fs.writeFileSync(join(root, 'answered'), '');
        expect((await slow).isError).toBeFalsy();
      });
    },
    120_000,
  );
});

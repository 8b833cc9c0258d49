import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import ts from 'typescript';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { SETUPS, withServer, type Connection } from '../../support/client.js';
import { Scratch } from '../../support/scratch.js';

const CALLS: [string, number][] = [
  ['fibonacci', 20],
  ['primes', 1000],
  ['checksum', 5000],
  ['checksum', -1],
  ['stretch', 20_000],
  ['spin', 5],
  ['doze', 5],
];
/** Far more than any machine gets through while the test runs. */
const ENDLESS: [string, number][] = [
  ['fibonacci', 80],
  ['primes', 1e12],
  ['stretch', 1e12],
];

const projects = {
  v1: new Scratch(Scratch.fixture('fixes/loops')),
  v2: new Scratch(Scratch.fixture('fixes/loops'), 'v2'),
};
const { v1: project } = projects;
const callAll = (server: Connection) => Promise.all(CALLS.map(([name, n]) => server.call(name, { n })));
let expected: unknown;
let leftBySafeFixes: unknown;

beforeAll(async () => {
  expected = await withServer(project.root, 'src/server.ts', { node: ['--import', 'tsx'] }, callAll);
  leftBySafeFixes = await project.lint('--fix');
  for (const each of Object.values(projects)) {
    expect(await each.lint('--fix', '--unsafe-fixes')).toEqual([]);
    expect(each.compile()).toEqual([]);
  }
});

afterAll(() => Object.values(projects).forEach((each) => each.remove()));

describe('a server whose busy loops were fixed', () => {
  it('needed --unsafe-fixes only for the loop that cannot move', () => {
    expect(leftBySafeFixes).toMatchObject([{ message: expect.stringContaining('stretch') }]);
  });

  it('is left alone by a second run, and has no finding under strict', async () => {
    const fixed = project.texts();
    expect(await project.lint('--fix', '--unsafe-fixes', '--preset', 'strict')).toEqual([]);
    expect(project.texts()).toEqual(fixed);
  });

  it.each(SETUPS)('gives the same results, answers pings and obeys a cancel ($sdk, $transport)', async (setup) => {
    await withServer(projects[setup.sdk].root, 'dist/server.js', setup, async (server) => {
      expect(await callAll(server)).toEqual(expected);
      const cancel = new AbortController();
      const endless = [...ENDLESS, ['spin', 1e6], ['doze', 1e6]] as [string, number][];
      const calls = endless.map(([name, n]) =>
        server.call(name, { n }, { signal: cancel.signal }).catch(() => 'cancelled'),
      );
      await sleep(300);
      await server.ping();
      cancel.abort();
      expect(await Promise.all(calls)).toEqual(endless.map(() => 'cancelled'));
    });
  });

  it('passes a worker on when its call is cancelled or fails', async () => {
    await withServer(project.root, 'dist/server.js', {}, async (server) => {
      const cancel = new AbortController();
      const calls = Array.from({ length: availableParallelism() + 1 }, () =>
        server.call('fibonacci', { n: 80 }, { signal: cancel.signal }).catch(() => {}),
      );
      const queued = server.text('fibonacci', { n: 10 });
      expect(await Promise.race([queued, sleep(1000, 'waiting')])).toBe('waiting');
      cancel.abort();
      await Promise.all(calls);
      expect(await queued).toBe('55');
      expect(await server.call('fibonacci', { n: 1e9 })).toMatchObject({
        isError: true,
        content: [{ text: 'Maximum call stack size exceeded' }],
      });
      expect(await server.text('fibonacci', { n: 10 })).toBe('55');
    });
  });

  it('runs under tsx', async () => {
    expect(await withServer(project.root, 'src/server.ts', { node: ['--import', 'tsx'] }, callAll)).toEqual(expected);
  });

  it('runs as CommonJS for an old target', async () => {
    const options = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2016 };
    for (const [name, text] of Object.entries(project.texts()).filter(([name]) => name.endsWith('.ts'))) {
      const { outputText } = ts.transpileModule(text, { compilerOptions: options });
      project.write(name.replace(/^src(.*)ts$/, 'dist-cjs$1js'), outputText);
    }
    project.write('dist-cjs/package.json', '{}');
    expect(await withServer(project.root, 'dist-cjs/server.js', {}, callAll)).toEqual(expected);
  });

  it.each(['esm', 'cjs'] as const)('runs in a minified %s bundle that keeps names', async (format) => {
    const name = `dist-bundle/server.${format === 'esm' ? 'mjs' : 'cjs'}`;
    const [entry, outfile] = [join(project.root, 'src/server.ts'), join(project.root, name)];
    await build({
      entryPoints: [entry],
      outfile,
      format,
      bundle: true,
      minify: true,
      keepNames: true,
      platform: 'node',
      packages: 'external',
    });
    expect(await withServer(project.root, name, {}, callAll)).toEqual(expected);
  });
});

import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { withServer, type Connection } from '../../support/client.js';
import { Scratch } from '../../support/scratch.js';

const RULE = ['--rule', 'no-path-traversal'];
const READERS = ['join', 'resolve', 'template', 'sum'];
const REFUSAL = { isError: true, content: [{ type: 'text', text: 'The path leads out of the allowed folder.' }] };
const project = new Scratch({
  ...Scratch.fixture('fixes/paths'),
  'notes/a.txt': 'a',
  'notes/..dots': 'dots',
  'notes/old/b.txt': 'b',
  'notes-private/c.txt': 'private',
  'diary.txt': 'private',
});

const readAll = (server: Connection, names: string[]) =>
  Promise.all(READERS.flatMap((tool) => names.map((name) => server.call(tool, { name }))));

describe('a server whose paths were guarded', () => {
  beforeAll(async () => {
    expect(project.compile('dist-before')).toEqual([]);
    expect(await project.lint('--fix', ...RULE)).toHaveLength(2);
    expect(await project.lint('--fix', '--unsafe-fixes', ...RULE)).toEqual([]);
    expect(project.compile()).toEqual([]);
  });
  afterAll(() => project.remove());

  it('has no finding of any rule, and is left alone by a second run', async () => {
    const fixed = project.texts();
    expect(await project.lint('--fix', '--unsafe-fixes', '--preset', 'strict')).toEqual([]);
    expect(project.texts()).toEqual(fixed);
  });

  it('gives the same path as before for a name inside the folder', async () => {
    const answersOf = (build: string) =>
      withServer(project.root, `${build}/server.js`, {}, (server) =>
        readAll(server, ['a.txt', '..dots', 'old/b.txt', 'old/../a.txt', './a.txt']),
      );
    const before = await answersOf('dist-before');
    expect(before.filter(({ isError }) => isError)).toEqual([]);
    expect(await answersOf('dist')).toEqual(before);
  });

  it('refuses the parent, a sibling and an absolute path, without naming the folder', async () => {
    const names = ['../diary.txt', 'old/../../diary.txt', '../notes-private/c.txt'];
    const before = await withServer(project.root, 'dist-before/server.js', {}, (server) => readAll(server, names));
    expect(before.filter(({ content }) => !content[0].text.endsWith(' private'))).toEqual([]);
    await withServer(project.root, 'dist/server.js', {}, async (server) => {
      for (const answer of await readAll(server, [...names, '..'])) expect(answer).toEqual(REFUSAL);
      expect(await server.call('resolve', { name: join(project.root, 'diary.txt') })).toEqual(REFUSAL);
      expect(await server.text('resolve', { name: join(project.root, 'notes/a.txt') })).toMatch(/ a$/);
      expect(await server.call('write', { name: '../diary.txt' })).toEqual(REFUSAL);
    });
    expect(project.read('diary.txt')).toBe('private');
  });
});

import { describe, expect, it } from 'vitest';
import { outcomesOf, type Case } from '../../support/plans.js';

const TOP = `import { readFile, rename } from 'node:fs/promises';
import path from 'node:path';
const ROOT = process.env.ROOT ?? '/data';`;

const GUARDED = {
  'a folder in several parts': {
    body: `await readFile(path.join(ROOT, 'notes', s, 'a.md'));`,
    has: `joinInside(path.join(ROOT, 'notes'), s, 'a.md')`,
  },
  'a spread name': {
    body: `await readFile(path.join(ROOT, ...s.split('/')));`,
    has: `joinInside(ROOT, ...s.split('/'))`,
  },
  'a template': { body: 'await readFile(`${ROOT}/${n}/${s}.md`);', has: 'appendInside(`${ROOT}/${n}/`, `${s}.md`)' },
  'a template that ends in the name': { body: 'await readFile(`notes/${s}`);', has: `appendInside('notes/', s)` },
  'a sum': { body: `await readFile(ROOT + '/note-' + s + '.md');`, has: `appendInside(ROOT + '/note-', s + '.md')` },
  'the outer of two joins': {
    body: 'await readFile(path.join(ROOT, `notes/${s}.md`));',
    has: 'joinInside(ROOT, `notes/${s}.md`)',
  },
  'a folder that was joined before': {
    body: `const folder = path.join(ROOT, s);\n  await readFile(path.resolve(folder, 'a.md'));`,
    has: `joinInside(ROOT, s);\n  await readFile(path.resolve(folder, 'a.md'))`,
  },
  'both paths of a call': {
    body: `await rename(path.join(ROOT, s), path.join(ROOT, 'old', s));`,
    has: `rename(joinInside(ROOT, s), joinInside(path.join(ROOT, 'old'), s))`,
  },
  'each branch': {
    body: `let file = 'a.md';\n  if (n) file = n > 1 ? path.join(ROOT, s) : path.resolve(ROOT, s);\n  await readFile(file);`,
    has: 'joinInside(ROOT, s) : resolveInside(ROOT, s)',
  },
  'the items of a list': {
    body: `for (const file of s.split(',').map((it) => path.join(ROOT, it))) await readFile(file);`,
    has: 'joinInside(ROOT, it)',
  },
  'a method': {
    top: `class Store {\n  pathOf(name: string) { return path.join(ROOT, name); }\n  read(name: string) { return readFile(this.pathOf(name)); }\n}`,
    body: 'await new Store().read(s);',
    has: 'return joinInside(ROOT, name);',
  },
  'a join with a check that falls short': {
    body: `const file = path.resolve(ROOT, s);\n  if (file.startsWith(ROOT)) await readFile(file);`,
    has: 'resolveInside(ROOT, s)',
  },
  'only the join that leads to the file': {
    body: `const link = path.join('/view', s);\n  await readFile(path.join(ROOT, s), { flag: link });`,
    has: `path.join('/view', s);\n  await readFile(joinInside(ROOT, s)`,
  },
};

const BLOCKED = {
  'a folder that the caller chooses': { body: `await readFile(path.join(s, 'a', s));`, why: 'can be a whole path' },
  'a path that may be absolute by design': {
    body: 'await readFile(path.isAbsolute(s) ? s : path.join(ROOT, s));',
    why: 'can be a whole path',
  },
  'a start that may not end in a slash': { body: 'await readFile(ROOT + s);', why: 'no slash shows' },
  'a join for another platform': { body: 'await readFile(path.posix.join(ROOT, s));', why: 'not made by a plain join' },
  'a path that is changed after the join': {
    body: `await readFile(path.join(ROOT, s).replaceAll('%2e', '.'));`,
    why: 'was not found',
  },
};

describe('the path fix', () => {
  const cases = Object.entries<Case>({ ...GUARDED, ...BLOCKED }).map(([name, { top = '', body }]) => [
    name,
    { top: `${TOP}\n${top}`, body },
  ]);
  const { outcomes, errors } = outcomesOf('no-path-traversal', Object.fromEntries(cases), {
    compile: true,
    strict: true,
  });

  it('compiles', () => expect(errors).toEqual([]));

  it.each(Object.entries(GUARDED))('guards %s', (name, { has }) => {
    expect(outcomes[name]).toMatchObject({ verdict: 'unsafe', left: 0, text: expect.stringContaining(has) });
  });

  it.each(Object.entries(BLOCKED))('leaves %s', (name, { why }) => expect(outcomes[name]!.verdict).toContain(why));

  it('says where it throws, and what becomes of links', () => {
    expect(outcomes['a sum']!.caveat).toMatch(/throws at src\/case\d+\.ts:\d+.*symbolic link/);
  });

  it('does not vouch for the argument in other places', () => {
    const body = `await readFile(path.join(ROOT, s));\n  await readFile(path.join(ROOT, 'old', s));`;
    expect(outcomesOf('no-path-traversal', { two: { top: TOP, body } }).outcomes.two!.left).toBe(1);
  });
});

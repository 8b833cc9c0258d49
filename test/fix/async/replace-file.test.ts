import fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { Scratch } from '../../support/scratch.js';
import { FS, RULES, server, untyped } from './cases.js';

const project = new Scratch({
  'store.js': `${FS}export const save = (file, ...rest) => fs.writeFileSync(file, rest[0], rest[1]);
export const load = (file) => fs.readFileSync(file, 'utf8');\n`,
  'server.js': untyped(server("import { load, save } from './store.js';", "save('a.txt', 'a')", "load('a.txt')")),
});
const folder = join(project.root, 'data');
const [file, other] = [join(folder, 'file'), join(folder, 'other')];
const textOf = (path: string) => fs.readFileSync(path, 'utf8');
const isRoot = process.getuid?.() === 0;
let save: (path: string | URL, data: unknown, options?: unknown) => Promise<void>;

const NOBODY = 65534;

/** Root may write anywhere, so for root the folder's owner is another user, who does the work. */
async function asOwner(work: () => Promise<void>) {
  if (!isRoot) return work();
  fs.chmodSync(project.root, 0o755);
  for (const path of [folder, file]) fs.chownSync(path, NOBODY, 0);
  process.seteuid!(NOBODY);
  await work().finally(() => process.seteuid!(0));
}

beforeAll(async () => {
  await project.lint('--fix', '--unsafe-fixes', ...RULES);
  ({ save } = await import(join(project.root, 'store.js')));
});
beforeEach(() => {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder);
  fs.writeFileSync(file, 'old');
});
afterAll(() => project.remove());

it.for([
  ['a path', file],
  ['a URL', pathToFileURL(file)],
] as const)('replaces a file whole, given %s, so that a reader keeps the old one', async ([, path]) => {
  const reader = fs.openSync(file, 'r');
  await save(path, 'new');
  expect([fs.readFileSync(reader, 'utf8'), textOf(file)]).toEqual(['old', 'new']);
  fs.closeSync(reader);
  expect(fs.readdirSync(folder)).toEqual(['file']);
});

it.for([0o600, 0o777])('keeps the mode %i, whatever the umask and the options say', async (mode) => {
  fs.chmodSync(file, mode);
  await save(file, 'new', { mode: 0o644 });
  expect(fs.statSync(file).mode & 0o777).toBe(mode);
});

it.runIf(isRoot)("keeps another user's ownership", async () => {
  fs.chownSync(file, NOBODY, NOBODY);
  await save(file, 'new');
  expect(fs.statSync(file)).toMatchObject({ uid: NOBODY, gid: NOBODY });
});

it('makes a new file with its options', async () => {
  await save(other, '6869', { mode: 0o600, encoding: 'hex' });
  expect([textOf(other), fs.statSync(other).mode & 0o777]).toEqual(['hi', 0o600]);
});

it('writes through a symbolic link', async () => {
  fs.symlinkSync('file', other);
  await save(other, 'new');
  expect([fs.readlinkSync(other), textOf(file)]).toEqual(['file', 'new']);
});

it('makes the target of a dangling link', async () => {
  fs.symlinkSync('target', other);
  await save(other, 'new');
  expect([fs.readlinkSync(other), textOf(join(folder, 'target'))]).toEqual(['target', 'new']);
});

it('keeps a hard link', async () => {
  fs.linkSync(file, other);
  await save(file, 'new');
  expect(textOf(other)).toBe('new');
});

it('does not replace a read-only file', async () => {
  fs.chmodSync(file, 0o444);
  await expect(asOwner(() => save(file, 'new'))).rejects.toMatchObject({ code: 'EACCES' });
  expect(textOf(file)).toBe('old');
});

it('writes in a folder that takes no new file', async () => {
  fs.chmodSync(folder, 0o555);
  await asOwner(() => save(file, 'new')).finally(() => fs.chmodSync(folder, 0o755));
  expect(textOf(file)).toBe('new');
});

it('names the file itself where its folder is missing', async () => {
  const path = join(other, 'file');
  await expect(save(path, 'new')).rejects.toMatchObject({ code: 'ENOENT', path });
});

it('leaves the old file and nothing else after a failure', async () => {
  await expect(save(file, 5)).rejects.toMatchObject({ code: 'ERR_INVALID_ARG_TYPE' });
  expect([fs.readdirSync(folder), textOf(file)]).toEqual([['file'], 'old']);
});

it('obeys a flag that the fix could not see', async () => {
  await save(file, ' and new', { flag: 'a' });
  await expect(save(file, 'new', { flag: 'wx' })).rejects.toMatchObject({ code: 'EEXIST' });
  expect(textOf(file)).toBe('old and new');
});

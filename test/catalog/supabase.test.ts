import { afterAll, beforeAll, expect, test } from 'vitest';
import { messagesOf, SERVER, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

const giving = (value: string, use: string) => `import { readFileSync } from 'node:fs';
import { createClient } from '@supabase/supabase-js';
${SERVER}const supabase = createClient('https://db.example.com', 'key');
function get() {
  const name = readFileSync('name.txt', 'utf8');
  return ${value};
}
${tool('', `await ${use};\nreturn { content: [] };`)}`;

const LAZY = {
  'select.ts': giving(`supabase.from(name).select()`, 'get().limit(5)'),
  'filter.ts': giving(`supabase.from('items').select().filter('name', 'eq', name).match({})`, 'get().limit(5)'),
  'delete.ts': giving(`supabase.from(name).delete()`, `get().eq('id', 5)`),
  'rpc.ts': giving(`supabase.rpc(name)`, 'get().single()'),
  'download.ts': giving(`supabase.storage.from('files').download(name)`, 'get().asStream()'),
};

let scratch: Scratch;
beforeAll(async () => {
  const table = giving(`supabase.from(name)`, 'get().select()');
  scratch = new Scratch({ 'package.json': { type: 'module' }, ...LAZY, 'table.ts': table });
  await messagesOf(scratch.root, 'no-blocking-call', '--fix', '--unsafe-fixes');
});
afterAll(() => scratch.remove());

test.for(Object.entries(LAZY))('a helper that returns a builder stays synchronous: %s', ([name, text]) => {
  expect(scratch.read(name)).toBe(text);
});

test('a table is no thenable, so a helper that returns one turns async', () => {
  expect(scratch.read('table.ts')).toContain('await (await get()).select()');
});

test('the remedy for a missing deadline is one that every version takes', async () => {
  const [{ message, fix }] = await messagesOf(scratch.root, 'require-timeout', 'select.ts');
  expect(message).toMatch(/Add `\.abortSignal\(AbortSignal\.timeout\(600000\)\)` to each call\.$/);
  expect(fix).toBeUndefined();
});

import { afterAll, beforeAll, expect, test } from 'vitest';
import { messagesOf, SERVER, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

/** A blocking call whose async form differs, and what its fix must warn of. Without a warning, it must have no fix. */
const DIFFERENCES = [
  ["Deno.writeTextFileSync('d', 'e', { signal: AbortSignal.abort() })", '`signal` option'],
  ['for (const name of args.names) which.sync(name, { nothrow: true })', 'despite `nothrow`'],
  ["execaSync('cat', { stdio: 'pipe' })", 'it now stays open'],
  ["execaSync('cat', { stdin: 'pipe' })", 'it now stays open'],
  ["execaSync('ls', { all: true })", 'interleaves'],
  ["execaSync('ls', { signal: AbortSignal.abort() })", undefined],
  // `copy` awaits a filter's promise, and takes a third argument that is a function for its callback.
  ["fse.copySync('a', 'b', { filter: async (path) => path !== 'c' })", undefined],
  ["fse.copySync('f', 'g', (path) => path !== 'c')", undefined],
] as const;

let scratch: Scratch;
let messages: any[];
beforeAll(async () => {
  const head = `import { execaSync } from 'execa';\nimport fse from 'fs-extra';\nimport which from 'which';\n${SERVER}`;
  const files = DIFFERENCES.map(([call], index) => [
    `${index}.ts`,
    head + tool('names: z.array(z.string())', `${call};\nreturn { content: [] };`, `tool${index}`),
  ]);
  scratch = new Scratch({ 'package.json': { type: 'module' }, ...Object.fromEntries(files) });
  messages = await messagesOf(scratch.root, 'no-blocking-call');
});
afterAll(() => scratch.remove());

test.for(DIFFERENCES.map(([call, warning], index) => ({ call, warning, index })))('$call', ({ warning, index }) => {
  const { fix, suggestions } = messages.find(({ file }) => file === `${index}.ts`);
  expect(fix).toBeUndefined();
  expect(suggestions?.[0].desc).toEqual(warning && expect.stringContaining(warning));
});

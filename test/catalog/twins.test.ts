import { afterAll, beforeAll, expect, test } from 'vitest';
import { messagesOf, SERVER, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

/** A blocking call, and what its fix must warn of. */
const DIFFERENCES = [
  ["fse.copySync('a', 'b', { filter: (path) => path !== 'c' })", '`filter` is now awaited'],
  ["Deno.writeTextFileSync('d', 'e', { signal: AbortSignal.abort() })", '`signal` option'],
  ['for (const name of args.names) which.sync(name, { nothrow: true })', 'despite `nothrow`'],
  ["fse.copySync('f', 'g')", undefined],
] as const;

let scratch: Scratch;
let messages: any[];
beforeAll(() => {
  const head = `import fse from 'fs-extra';\nimport which from 'which';\n${SERVER}`;
  const files = DIFFERENCES.map(([call], index) => [
    `${index}.ts`,
    head + tool('names: z.array(z.string())', `${call};\nreturn { content: [] };`, `tool${index}`),
  ]);
  scratch = new Scratch({ 'package.json': { type: 'module' }, ...Object.fromEntries(files) });
  messages = messagesOf(scratch.root, 'no-blocking-call');
});
afterAll(() => scratch.remove());

test.for(DIFFERENCES.map(([call, warning], index) => ({ call, warning, index })))('$call', ({ warning, index }) => {
  const { fix, suggestions } = messages.find(({ file }) => file === `${index}.ts`);
  if (warning === undefined) expect(fix ?? suggestions[0].desc).not.toEqual(expect.stringContaining('`filter`'));
  else expect([fix, suggestions[0].desc]).toEqual([undefined, expect.stringContaining(warning)]);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compound, isSatisfiable, type Formula } from '../../src/analysis/conditions/formulas.js';
import { SERVER, testSamples, tool } from '../support/marked.js';

const KEYS = ['a', 'b', 'c', 'd'];

test('a formula that some assignment satisfies is never called unsatisfiable', () => {
  const { formula } = fc.letrec<{ formula: Formula }>((tie) => ({
    formula: fc.oneof(
      { maxDepth: 4 },
      fc.record({ key: fc.constantFrom(...KEYS), holds: fc.boolean() }),
      fc
        .tuple(fc.constantFrom('and' as const, 'or' as const), fc.array(tie('formula'), { minLength: 2, maxLength: 4 }))
        .map(([operator, parts]) => compound(operator, parts)),
    ),
  }));
  const holds = (one: Formula, bits: number): boolean => {
    if (typeof one === 'boolean') return one;
    if ('key' in one) return Boolean(bits & (1 << KEYS.indexOf(one.key))) === one.holds;
    return one.parts[one.operator === 'and' ? 'every' : 'some']((part) => holds(part, bits));
  };
  const refuted = fc.sample(formula, { seed: 15, numRuns: 2000 }).filter((one) => !isSatisfiable(one));
  expect(refuted.length).toBeGreaterThan(100);
  expect(refuted.filter((one) => Array.from({ length: 16 }, (_, bits) => holds(one, bits)).includes(true))).toEqual([]);
});

const running = (body: string) =>
  `import { exec } from 'node:child_process';\n${SERVER}${tool(
    'label: z.string(), known: z.boolean(), other: z.boolean(), mode: z.string()',
    `const { label, known, other, mode } = args;\n${body}`,
  )}`;
const RUN = 'exec(`touch ${name}`);';

testSamples('no-command-injection', {
  'a value and a call under opposite sides of one flag': running(
    `const name = known ? label : 'new';\nif (!known) ${RUN}`,
  ),
  'a record that the flag chose': running(
    `const record = known ? { label } : { label: 'new' };\nif (known) return;\nexec('touch ' + record.label);`,
  ),
  'a variable that one branch assigns': running(
    `let name = 'new';\nif (mode === 'a') name = label;\nif (mode === 'b') ${RUN}`,
  ),
  'the same side of the flag': running(`const name = known ? label : 'new';\nif (known) ${RUN} // ! unquoted`),
  'another flag': running(`const name = known ? label : 'new';\nif (!other) ${RUN} // ! unquoted`),
  'a test that either flag passes': running(
    `const name = known ? label : 'new';\nif (!known || other) ${RUN} // ! unquoted`,
  ),
  'a flag that changes in between': running(
    `let flag = known;\nconst name = flag ? label : 'new';\nflag = other;\nif (!flag) ${RUN} // ! unquoted`,
  ),
  'a member that changes in between': running(
    `const state = { known };\nconst name = state.known ? label : 'new';\nstate.known = other;\nif (!state.known) ${RUN} // ! unquoted`,
  ),
  'a call that may answer otherwise': running(
    `const name = Math.random() > 0.5 ? label : 'new';\nif (!(Math.random() > 0.5)) ${RUN} // ! unquoted`,
  ),
  'the argument itself, beside the choice': running(
    `const name = known ? label : label.trim();\nif (!known) exec('touch ' + label); // ! unquoted`,
  ),
});

const fetching = (shape: string, body: string) => `${SERVER}${tool(shape, body)}`;
const PROBE = 'await fetch(`http://localhost:${port}/health`);';

testSamples('no-unvalidated-url', {
  'a port that may be any text': fetching('port: z.string()', `const { port } = args;\n${PROBE} // ! unchecked`),
  'a port of digits': fetching('port: z.string().regex(/^\\d+$/)', `const { port } = args;\n${PROBE}`),
  'a port that is made a number where it is text': fetching(
    'port: z.any()',
    `const port = typeof args.port === 'string' ? Number(args.port) : args.port;\n${PROBE}`,
  ),
});

const printing = (
  setUp: string,
  mark = '',
) => `import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
${SERVER}${setUp}
${tool('', `if (options.verbose) console.log('running');${mark}`)}
await server.connect(new StdioServerTransport());`;

testSamples('no-stdout-in-stdio', {
  'a member that is defined by itself': printing(
    'const read = () => ({ verbose: process.env.A ? options.verbose : false });\nconst options = read();',
    ' // ! call',
  ),
  'a test that depends on its own outcome': printing(
    'function pick() { if (level === 1) return 2; return 1; }\nconst level = pick();\nconst options = { verbose: level === 2 };',
  ),
});

import { SERVER, testSamples, tool } from '../support/marked.js';

const SHAPE = 'a: z.string().optional(), b: z.string().optional(), c: z.string().optional()';
const runs = (body: string, mark = '', helpers = '') =>
  `import { exec } from 'node:child_process';\n${SERVER}${helpers}\n${tool(SHAPE, `${body}\nexec(\`ls \${args.a}\`);${mark && ` // ! ${mark}`}`)}`;
const WORD = '/^\\w+$/.test';

testSamples('no-command-injection', {
  'one of three arguments is given': runs('if (!(args.a || args.b || args.c)) return;', 'unquoted'),
  'not all of three arguments are missing': runs('if (!args.a && !args.b && !args.c) return;', 'unquoted'),
  'a stored test that is false for more than a missing argument': runs(
    `const isSpecial = args.a && typeof args.a === 'string' && args.a === 'x'; if (isSpecial) return;`,
    'unquoted',
  ),
  'a stored test that only a plain argument passes': runs(
    `const isPlain = args.a && typeof args.a === 'string' && ${WORD}(args.a); if (!isPlain) return;`,
  ),
  'a check that either of two arguments turns off': runs(
    `if (args.b === 'x' || args.c === 'y') {} else if (!${WORD}(args.a)) return;`,
    'unquoted',
  ),
  'a validator with two ways around its check': runs(
    'validate(args.a);',
    'unquoted',
    `function validate(name) {
      if (name.length > 20) return;
      if (name.endsWith('.txt')) return;
      if (!${WORD}(name)) throw new Error('Not a word');
    }`,
  ),
  'each of three ways checks it': runs(`if (!(args.a === 'x' || args.a === 'y' || ${WORD}(args.a))) return;`),
  'a check that either of two settings turns off': runs(
    `if (!(process.env.TRUST || process.env.DEV || ${WORD}(args.a))) return;`,
  ),
});

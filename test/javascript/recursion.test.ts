import { SERVER, testSamples, tool } from '../support/marked.js';

const SLOW = `execSync('ls'); // ! process\n`;
const sample = (helpers: string, body: string) =>
  `import { execSync } from 'node:child_process';\n${SERVER}${helpers}\n${tool('text: z.string()', body)}`;

testSamples('no-blocking-call', {
  'a flag that the second try sets': sample(
    `function load(retried = false) { if (retried) return ${SLOW} return load(true); }`,
    'load();',
  ),
  'a cursor that the first call lacks': sample(
    `function pages(cursor) { if (cursor) return ${SLOW} return pages('next'); }`,
    'pages();',
  ),
  'a count that takes many rounds': sample(
    `function walk(depth = 0) { if (depth > 20) return ${SLOW} return walk(depth + 1); }`,
    'walk();',
  ),
  'the items of a list': sample(
    `function tag(it) { if (Array.isArray(it)) return it.map((one) => tag(one));\n${SLOW} }`,
    `tag(args.text.split(','));`,
  ),
  'an option that the second try sets': sample(
    `function load(options) { if (options.again) return ${SLOW} return load({ ...options, again: true }); }`,
    'load({ again: false });',
  ),
  'a state that is several steps away': sample(
    `const NEXT = { a: 'b', b: 'c', c: 'd', d: 'e', e: 'f', f: 'g', g: 'h', h: 'end' };
    function step(state) { if (state === 'end') return ${SLOW} return step(NEXT[state]); }`,
    `step('a');`,
  ),
  'a flag that is set through another function': sample(
    `function load(retried) { if (retried) return ${SLOW} return retry(); }\nconst retry = () => load(true);`,
    'load(false);',
  ),
  'a flag that every call hands on stays off': sample(
    `function walk(depth, isLoud) { if (isLoud) execSync('ls'); if (depth < 9) walk(depth + 1, isLoud); }`,
    'walk(0, false);',
  ),
  'a mode that no call has': sample(
    `function load(mode) { if (mode === 'shell') execSync('ls'); if (mode === 'first') load('second'); }`,
    `load('first');`,
  ),
});

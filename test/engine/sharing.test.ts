import { SERVER, testSamples, tool } from '../support/marked.js';

const fields = Array.from(
  { length: 40 },
  (_, index) => `if (given.f${index} !== undefined) options.f${index} = given.f${index};`,
);

/** Enough tools that the builder's analyses are shared, and then the one that differs. */
function building(usual: string, odd: string): string {
  const request = (extra: string, index: number) =>
    tool(
      '',
      `await axios.get('https://example.com', optionsFor({ f${index}: 'x', ${extra} }));${extra ? '' : ' // ! none'}`,
      `tool${index}`,
    );
  return `import axios from 'axios';
    ${SERVER}function optionsFor(given) {
      const options = {};
      ${fields.join('\n')}
      if (given.timeout !== undefined) options.timeout = given.timeout;
      options.beforeRedirect = () => {};
      return options;
    }
    ${Array.from({ length: 30 }, (_, index) => request(usual, index)).join('')}${request(odd, 30)}`;
}

testSamples('require-timeout', {
  'one of many callers of a costly builder of options has a timeout': building('', 'timeout: 5000'),
  'one of many callers of a costly builder of options has none': building('timeout: 5000', ''),
});

const IS_ALLOWED = `args.url === 'https://a.example/'`;
const calling = (helpers: string, body: string) =>
  `${SERVER}${helpers}\n${tool('url: z.string(), mode: z.string(), inner: z.object({ url: z.string() })', body)}`;
/** The same call with the check and without it, in both orders. */
const eitherWay = (name: string, helpers: string, first = 'run(args)', second = first) => ({
  [`${name}, checked first`]: calling(helpers, `if (${IS_ALLOWED}) await ${first}; else await ${second};`),
  [`${name}, unchecked first`]: calling(helpers, `if (!(${IS_ALLOWED})) await ${second}; else await ${first};`),
});

testSamples('no-unvalidated-url', {
  ...eitherWay('a callee reads the member', 'const run = (all) => fetch(all.url); // ! unchecked'),
  ...eitherWay(
    'a callee of the callee reads it',
    'const get = ({ url }) => fetch(url); // ! unchecked\nconst run = (all) => get({ ...all });',
  ),
  ...eitherWay(
    'it is read after a recursive call has come back',
    `async function run(all) { await retry(all); await fetch(all.url); } // ! unchecked
async function retry(all) { if (Math.random() > 0.5) await run(all); }`,
    'run(args)',
    'retry(args)',
  ),
  'a shared callee that checks something else does not hand on the first caller’s check': calling(
    `function isFast(all) { if (all.mode !== 'fast') return false; return true; }`,
    `if (${IS_ALLOWED}) isFast(args);\nelse if (isFast(args)) await fetch(args.url); // ! unchecked`,
  ),
  'a check holds several calls down, and for a member of a member': calling(
    `const get = (inner) => fetch(inner.url);
const pick = (all) => get(all.inner);
const run = (all) => pick(all);`,
    `if (new URL(args.inner.url).hostname === 'a.example') await run(args);`,
  ),
  'a callee that was first called without the check does not lose it': calling(
    'const urlOf = (all) => all.url;',
    `console.error(urlOf(args));\nif (${IS_ALLOWED}) await fetch(urlOf(args));`,
  ),
});

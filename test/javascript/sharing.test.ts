import { expect, onTestFinished, test } from 'vitest';
import { messagesOf, SERVER, testSamples, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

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
const eitherWay = (name: string, helpers: string, first = 'run(args)', second = first, later = '') => ({
  [`${name}, checked first`]: calling(helpers, `if (${IS_ALLOWED}) await ${first}; else await ${second};`) + later,
  [`${name}, unchecked first`]: calling(helpers, `if (!(${IS_ALLOWED})) await ${second}; else await ${first};`) + later,
});
/** The member is taken before it is checked, and gets to the callee by another way than the input. */
function checkedAfter(name: string, taking: string, request: string) {
  const sample = (member: string, mark: string) =>
    calling(
      `import axios from 'axios';\nconst state = {};\nconst run = (made, all) => ${request};${mark}`,
      `${taking}\nif (new URL(args.${member}).hostname === 'a.example') await run(made, args);`,
    );
  return {
    [`${name} before the check`]: sample('url', ''),
    [`${name} before a check of another member`]: sample('mode', ' // ! unchecked'),
  };
}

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
  ...eitherWay(
    'it is read by a hook that a later tool adds',
    `const hooks = [];
const send = async (all) => { for (const hook of hooks) await hook(all); };
const run = (all) => send(all);
const forward = (all) => fetch(all.url); // ! unchecked`,
    'run(args)',
    'run(args)',
    tool('', 'hooks.push(forward);', 'connect'),
  ),
  ...checkedAfter('a client was made with it', 'const made = axios.create({ baseURL: args.url });', `made.get('/a')`),
  ...checkedAfter('a request was made with it', 'const made = new Request(args.url);', 'fetch(made)'),
  ...checkedAfter('it was put in shared state', 'const made = (state.url = args.url).length;', 'fetch(state.url)'),
  'a callee that was first called without the check does not lose it': calling(
    'const urlOf = (all) => all.url;',
    `console.error(urlOf(args));\nif (${IS_ALLOWED}) await fetch(urlOf(args));`,
  ),
});

test('a member that is read only once a later tool has run is blamed on the tools that leave it unchecked', async () => {
  const scratch = new Scratch({
    'index.ts': `import { CallToolRequestSchema } from '@modelcontextprotocol/sdk/types.js';
${SERVER}let backend;
const send = (all) => backend?.send(all);
const run = (all) => send(all);
server.server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: args } }) => {
  if (name === 'guarded') return ${IS_ALLOWED} ? run(args) : {};
  if (name === 'open') return run(args);
  if (name === 'connect') backend = { send: (all) => fetch(all.url) };
});`,
  });
  onTestFinished(() => scratch.remove());
  expect(await messagesOf(scratch.root, 'no-unvalidated-url')).toMatchObject([
    { message: expect.stringContaining('of tool "open" chooses') },
  ]);
});

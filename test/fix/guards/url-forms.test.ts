import { describe, expect, it } from 'vitest';
import { outcomesOf } from '../../support/plans.js';

const AXIOS = `import axios from 'axios';`;
const HTTPS = `import https from 'node:https';`;
const AGENTS = `httpAgent: publicAgent('http:'), httpsAgent: publicAgent('https:'), proxy: false`;

const GUARDED = {
  'global fetch': { body: 'await globalThis.fetch(`https://${s}/a`);', has: 'await fetchPublic(`https://${s}/a`);' },
  'a public base': { body: `await fetch(new URL(s, 'https://example.com'));`, has: 'fetchPublic(new URL(' },
  'a post with no body': { top: AXIOS, body: 'await axios.post(s);', has: `axios.post(s, undefined, { ${AGENTS} })` },
  'one object': { top: AXIOS, body: 'await axios({ url: s });', has: `axios({ url: s, ${AGENTS} })` },
  'options in a variable': {
    top: AXIOS,
    body: 'const config = { timeout: n }; await axios.get(s, config);',
    has: `axios.get(s, { ...config, ${AGENTS} })`,
  },
  'a base of the caller': { top: AXIOS, body: `await axios.create({ baseURL: s }).get('/a');`, has: `{ ${AGENTS} }` },
  'a host name': {
    top: HTTPS,
    body: 'https.get({ hostname: s }, () => {});',
    has: `{ hostname: s, agent: publicAgent('https:') }, () => {}`,
  },
};

/** Only the allowlist is offered. */
const LEFT = {
  'a browser': {
    top: `import { chromium } from 'playwright';`,
    body: 'await (await (await chromium.launch()).newPage()).goto(s);',
  },
  'a client whose redirects are its own': {
    top: `import superagent from 'superagent';`,
    body: 'await superagent.get(s);',
  },
  'a wrapped fetch': {
    top: `import retry from 'fetch-retry';\nconst fetch = retry(globalThis.fetch);`,
    body: 'await fetch(s);',
  },
  'a local base': { body: `await fetch(new URL(s, 'http://localhost:3000'));` },
  'a base from a setting': { body: 'await fetch(`${process.env.API}${s}`);' },
  'a wrapper that the server uses for a local address': {
    top: 'const get = (url: string) => fetch(url);',
    body: `await get('http://127.0.0.1:11434/tags'); await get(s);`,
  },
  'an agent of its own': { top: `${AXIOS}\n${HTTPS}`, body: 'await axios.get(s, { httpsAgent: new https.Agent() });' },
  'an adapter that takes no agent': { top: AXIOS, body: `await axios.create({ adapter: 'fetch' }).get(s);` },
};

describe('the URL fix', () => {
  const { outcomes, errors } = outcomesOf('no-unvalidated-url', GUARDED, { compile: true });
  const left = outcomesOf('no-unvalidated-url', LEFT).outcomes;

  it('compiles', () => expect(errors).toEqual([]));

  it.each(Object.entries(GUARDED))('guards %s', (name, { has }) => {
    expect(outcomes[name]).toMatchObject({ verdict: 'unsafe', left: 0, text: expect.stringContaining(has) });
  });

  it.each(Object.keys(LEFT))('leaves %s to a person', (name) => {
    expect(left[name]).toMatchObject({ verdict: 'manual', caveat: expect.stringContaining('no automatic fix: ') });
  });

  it('does not override options that it cannot see', () => {
    const unseen = { top: `${AXIOS}\nimport config from 'config';`, body: 'await axios.get(s, config);' };
    const { verdict } = outcomesOf('no-unvalidated-url', { unseen }).outcomes.unseen!;
    expect(verdict).toBe('blocked: its `httpAgent` option may be set already');
  });
});

import { describe, expect, it } from 'vitest';
import { withServer } from '../../support/client.js';
import { Scratch } from '../../support/scratch.js';
import { outcomesOf } from '../../support/plans.js';

const AXIOS = `import axios from 'axios';`;
const CASES = {
  'an argument': { body: 'await fetch(s);', has: 'fetch(allowedUrl(s))' },
  'a URL object': { body: `await fetch(new URL(s, 'https://example.com'));`, has: 'fetch(allowedUrl(new URL(s' },
  'a template': { body: 'await fetch(`https://${s}/status`);', has: 'fetch(allowedUrl(`https://' },
  'a Request': { body: 'await fetch(new Request(s));', has: 'new Request(allowedUrl(s))' },
  'an option': { top: AXIOS, body: 'const url = s; await axios({ url });', has: '{ url: allowedUrl(url) }' },
  'a base': { top: AXIOS, body: `await axios.create({ baseURL: s }).get('/status');`, has: 'baseURL: allowedUrl(s)' },
  'a host name': {
    top: `import https from 'node:https';`,
    body: 'https.get({ hostname: s });',
    has: 'hostname: allowedHost(s)',
  },
};
const relative = { top: AXIOS, body: `await axios.create({ baseURL: 'http://localhost' }).get(s);` };

describe('the allowlist suggestion', () => {
  const { outcomes, errors } = outcomesOf('no-unvalidated-url', { ...CASES, relative }, { compile: true, last: true });

  it('compiles', () => expect(errors).toEqual([]));

  it.each(Object.entries(CASES))('checks %s', (name, { has }) => {
    expect(outcomes[name]).toMatchObject({ verdict: 'manual', left: 0, text: expect.stringContaining(has) });
  });

  it('is not offered where it would refuse relative addresses', () => {
    expect(outcomes.relative!.verdict).toMatch(/^blocked: /);
  });

  it('is never applied by the command', async () => {
    const project = new Scratch({
      'src/server.ts': outcomes.relative!.text.replace(/axios\.create.*/, 'fetch(process.env.API + s);'),
    });
    try {
      const before = project.texts();
      expect(await project.lint('--fix', '--unsafe-fixes', '--rule', 'no-unvalidated-url')).toHaveLength(1);
      expect(project.texts()).toEqual(before);
    } finally {
      project.remove();
    }
  });

  it('refuses other schemes and hosts', async () => {
    const text = `${outcomes['an argument']!.text}export const createServer = () => server;\n`;
    // With a stand-in for fetch, no request leaves the process.
    const project = new Scratch({ 'src/server.ts': `${text}globalThis.fetch = async () => new Response();\n` });
    try {
      await withServer(project.root, 'src/server.ts', { node: ['--import', 'tsx'] }, async (server) => {
        expect(await server.call('tool', { n: 0, s: 'https://example.com/a' })).toEqual({ content: [] });
        expect(await server.text('tool', { n: 0, s: 'http://example.com/' })).toBe('The scheme http: is not allowed.');
        expect(await server.text('tool', { n: 0, s: 'https://example.com@other.test/' })).toBe(
          'The host other.test is not allowed.',
        );
      });
    } finally {
      project.remove();
    }
  });
});

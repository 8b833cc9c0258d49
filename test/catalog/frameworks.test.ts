import { readdirSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { findings, mcpLint, REPOSITORY } from '../support/command.js';
import { marksIn, only, within } from './marks.js';

const FIXTURES = join(REPOSITORY, 'fixtures');
const ROOT = join(FIXTURES, 'frameworks');

/** What each fixture serves, by kind. `?` stands for a name that the source does not hold. */
const SERVED: Record<string, { tool: string; resource?: string; prompt?: string }> = {
  agents: { tool: 'measure notes visit' },
  'claude-agent-sdk': { tool: 'measure notes' },
  'ext-apps': { tool: 'measure', resource: 'chart' },
  fastmcp: { tool: 'measure notes ping version visit', resource: 'about site', prompt: 'review' },
  mastra: { tool: 'measure notes', resource: '?', prompt: '?' },
  'mcp-framework': { tool: 'measure plot', resource: 'chart notes', prompt: 'review' },
  'mcp-handler': { tool: 'measure notes' },
  'mcp-lite': { tool: 'measure notes', resource: 'site', prompt: 'review' },
  'mcp-nest': { tool: 'measure readNotes', resource: 'about site', prompt: 'review' },
  'mcp-use': { tool: 'measure notes', resource: 'about site', prompt: 'review' },
  nuxt: { tool: 'measure read-notes unlock unlocked', resource: 'about', prompt: 'review' },
  'sdk-v1': { tool: 'annotated crawl measure notes visit', resource: 'about licence site', prompt: 'greet review' },
  'sdk-v1-low-level': { tool: 'measure notes' },
  'sdk-v2': { tool: 'measure notes', resource: 'about site', prompt: 'review' },
  'sdk-v2-low-level': { tool: 'measure notes' },
  tmcp: { tool: 'measure notes', resource: 'about site', prompt: 'review' },
  xmcp: { tool: 'measure notes', resource: 'about', prompt: 'review' },
};
const NAMES = Object.keys(SERVED);

const list = async (root: string, ...paths: string[]): Promise<any[]> =>
  JSON.parse((await mcpLint(root, ['--list-tools', '--format', 'json', ...paths])).stdout);

function byKind(entries: any[]) {
  const names = (kind: string) =>
    entries
      .filter((entry) => entry.kind === kind)
      .map((entry) => entry.name ?? '?')
      .sort()
      .join(' ') || undefined;
  return { tool: names('tool'), resource: names('resource'), prompt: names('prompt') };
}

test('every fixture is tested', () => {
  const folders = readdirSync(ROOT, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(folders.map(({ name }) => name).filter((name) => name !== 'node_modules')).toEqual(NAMES);
});

describe('frameworks', () => {
  let listed: any[];
  let found: string[];
  beforeAll(async () => {
    listed = await list(ROOT, ...NAMES);
    // These three show that the input, the schema and the result were each found in the right place.
    found = await findings(ROOT, ...only(['no-unvalidated-url', 'no-busy-loop', 'no-unbounded-result']), ...NAMES);
  });

  test.each(NAMES)('%s: lists what it serves', (name) => {
    const own = listed.filter(({ file }) => relative(ROOT, resolve(ROOT, file)).startsWith(name + sep));
    expect(byKind(own)).toEqual(SERVED[name]);
  });

  test.each(NAMES)('%s: has the marked findings and no others', (name) => {
    expect(within(found, name).sort()).toEqual(marksIn(ROOT, name).sort());
  });
});

describe('code that only looks like a handler', () => {
  test('is not listed', async () => {
    expect(byKind(await list(FIXTURES, 'look-alikes'))).toEqual({ tool: 'ask lazy used' });
  });

  test('has findings only where a real tool reaches it', async () => {
    const rules = only(['no-blocking-call', 'require-timeout', 'no-unvalidated-url']);
    expect((await findings(FIXTURES, ...rules, 'look-alikes')).sort()).toEqual(marksIn(FIXTURES, 'look-alikes').sort());
  });
});

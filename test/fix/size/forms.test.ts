import { describe, expect, it } from 'vitest';
import { outcomesOf } from '../../support/plans.js';

const READ = `import { readFile } from 'node:fs/promises';\nconst read = (path: string) => readFile(path, 'utf8');`;
const item = (text: string) => `{ type: 'text' as const, text: ${text} }`;
const tools = ['a', 'b', 'c'].map(
  (name) => `other.registerTool('${name}', { inputSchema: { s: z.string() } }, async ({ s }) => both(await read(s)));`,
);

const CASES = {
  'one text': {
    body: `if (n) return { content: [${item('await read(s)')}], isError: false };`,
    has: 'text: limitText(await read(s))',
  },
  'two texts, which share the limit': {
    body: `if (n) return { content: [${item('await read(s)')}, ${item('await read(s + n)')}] };`,
    has: 'return limitResult({ content: [',
  },
  'a result that grows after it is made': {
    body: `const result = { content: [${item(`''`)}] };\n  result.content.push(${item('await read(s)')});\n  if (n) return result;`,
    has: 'return limitResult(result);',
  },
  'a promise of a result': {
    top: `const load = async (s: string) => ({ content: [], structuredContent: { text: await read(s) } });`,
    body: 'if (n) return load(s);',
    has: 'return limitResult(load(s));',
  },
  'a builder that many tools share': {
    top: `const both = (text: string) => ({ content: [${item('text')}], structuredContent: { text } });
const other = new McpServer({ name: 'other', version: '1.0.0' });\n${tools.join('\n')}`,
    body: '',
    has: '(text: string) => limitResult({ content',
  },
};

const IMAGE = `{ type: 'image' as const, mimeType: 'image/png', data: await readFile(s, 'base64') }`;
const UNCUTTABLE = {
  'records beside their JSON': {
    body: `const rows = JSON.parse(await read(s));\n  if (n) return { content: [${item('JSON.stringify(rows)')}], structuredContent: { rows } };`,
  },
  'two texts beside a picture, whose finding a limit would hide': {
    body: `if (n) return { content: [${item('await read(s)')}, ${item('await read(s + n)')}, ${IMAGE}] };`,
  },
};

describe('the size fix', () => {
  const cases = Object.entries({ ...CASES, ...UNCUTTABLE }).map(([name, row]) => [
    name,
    { ...row, top: `${READ}\n${'top' in row ? row.top : ''}` },
  ]);
  const { outcomes, errors } = outcomesOf('no-unbounded-result', Object.fromEntries(cases), { compile: true });

  it('compiles', () => expect(errors).toEqual([]));

  it.each(Object.entries(CASES))('limits %s', (name, { has }) => {
    expect(outcomes[name]).toMatchObject({ verdict: 'unsafe', left: 0, text: expect.stringContaining(has) });
  });

  it.each(Object.keys(UNCUTTABLE))('leaves %s', (name) => {
    expect(outcomes[name]!.verdict).toMatch(/^blocked: .*only text can be cut/);
  });
});

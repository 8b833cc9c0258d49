import { describe, expect, it } from 'vitest';
import { outcomesOf, type Case } from './plans.js';

const PAUSE = 'await new Promise((resolve) => setTimeout(resolve, 100));';
const HELPER = 'const send = (path) => fetch(`https://api.example.com/${path}`);';

/** How a tool takes what the helper gives. */
type Reader = (request: string) => string;

const atOnce: Reader = (request) => `const reply = await ${request}; await reply.text(); ${PAUSE}`;
const PROMPT: Record<string, Reader> = {
  'reads at once': atOnce,
  'never reads': (request) => `const reply = await ${request}; ${PAUSE} String(reply.status);`,
  'sends in each turn of a loop': (request) => `for (const id of [1, 2]) { await (await ${request}).text(); ${PAUSE} }`,
};
const LATE: Record<string, Reader> = {
  'waits first': (request) => `const reply = await ${request}; ${PAUSE} await reply.text();`,
  'waits between bodies': (request) =>
    `const all = await Promise.all([1, 2].map(() => ${request})); for (const it of all) { await it.text(); ${PAUSE} }`,
};

/** Callers with the same path share an analysis of the helper, and the others each have their own. */
const PATHS: Record<string, (index: number) => string> = {
  'the same path': () => 'items',
  'its own path': (index) => `items${index}`,
};

function toolsWith(odd: Reader, place: number, pathOf: (index: number) => string): Case {
  const tools = [0, 1, 2].map((index) => {
    const body = (index === place ? odd : atOnce)(`send('${pathOf(index)}')`);
    return `other.registerTool('tool${index}', {}, async () => { ${body} return { content: [] }; });`;
  });
  return {
    top: [HELPER, `const other = new McpServer({ name: 'other', version: '1.0.0' });`, ...tools].join('\n'),
    body: '',
  };
}

const casesOf = (readers: Record<string, Reader>): Record<string, Case> =>
  Object.fromEntries(
    Object.entries(readers).flatMap(([how, reader]) =>
      Object.entries(PATHS).flatMap(([path, pathOf]) =>
        [0, 1, 2].map((place) => [`tool ${place} ${how}, each with ${path}`, toolsWith(reader, place, pathOf)]),
      ),
    ),
  );

describe('a request helper that several tools share', () => {
  const [prompt, late] = [casesOf(PROMPT), casesOf(LATE)];
  const { outcomes } = outcomesOf('require-timeout', { ...prompt, ...late });

  it.each(Object.keys(prompt))('gets a safe deadline where %s', (name) => {
    expect(outcomes[name]).toMatchObject({ verdict: 'safe', left: 0 });
  });
  it.each(Object.keys(late))('gets none unasked where %s', (name) => {
    expect(outcomes[name]).toMatchObject({ verdict: 'unsafe', caveat: expect.stringContaining('another wait') });
  });
});

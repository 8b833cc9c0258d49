// An argument that is pasted into a regular expression is escaped.
import { expect, test } from 'vitest';
import { withServer } from '../support/client.js';
import { outcomesOf } from '../support/plans.js';
import { Scratch } from '../support/scratch.js';

const SERVER = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
const LINES = ['# Notes (draft)', '# Notes draft', '# C++'];
function find(heading: string, level: number) {
  const source = '^#{' + level + '} ' + heading;
  return LINES.filter((line) => new RegExp(source).test(line) && new RegExp(\`\${heading}$\`).test(line));
}
export function createServer() {
  const server = new McpServer({ name: 'case', version: '1.0.0' });
  server.registerTool('find', { inputSchema: { heading: z.string() } }, ({ heading }) => ({
    content: [{ type: 'text', text: find(heading, 1).join() }],
  }));
  return server;
}
`;

test('a running server takes the argument for plain text', async () => {
  const project = new Scratch({ 'src/server.ts': SERVER });
  const found = (...headings: string[]) => {
    expect(project.compile()).toEqual([]);
    return withServer(project.root, 'dist/server.js', {}, (server) =>
      Promise.all(headings.map((heading) => server.text('find', { heading }))),
    );
  };
  try {
    expect(await found('Notes (draft)')).toEqual(['# Notes draft']);
    expect(await project.lint('--fix', '--unsafe-fixes', '--rule', 'no-argument-regexp')).toEqual([]);
    expect(await found('Notes (draft)', 'C++', '(.*)*x')).toEqual(['# Notes (draft)', '# C++', '']);
  } finally {
    project.remove();
  }
});

test("the server's own syntax is never escaped", () => {
  const { outcomes } = outcomesOf('no-argument-regexp', {
    fallback: { body: "new RegExp(`^a${s || '.*'}`).test('');" },
    built: { body: "const part = `(a|${s})`; new RegExp(`^${part}`).test('');" },
  });
  for (const { verdict } of Object.values(outcomes))
    expect(verdict).toBe("blocked: the argument comes with a part of the server's own pattern");
});

test('nothing is escaped twice, and no second escaper is written', () => {
  const { outcomes } = outcomesOf('no-argument-regexp', {
    inPlace: { body: String.raw`new RegExp('^a' + s.replace(/\./g, '\\.')).test('');` },
    before: { body: String.raw`const part = s.replace(/\./g, '\\.'); new RegExp('^a' + part).test('');` },
    own: {
      top: String.raw`const quote = (text: string) => text.replace(/[.*+?^$(){}|[\]\\]/g, '\\$&');`,
      body: "new RegExp(`^a${s}`).test('');",
    },
  });
  const { own, ...partly } = outcomes;
  for (const { verdict } of Object.values(partly))
    expect(verdict).toBe('blocked: the argument may be escaped in part already');
  expect([own!.text, own!.left]).toEqual([expect.stringContaining('`^a${quote(String(s))}`'), 0]);
});

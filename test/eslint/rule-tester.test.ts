// The rules under typescript-eslint's own tester, which also checks their schemas, message ids and that fixes parse.
import { RuleTester } from '@typescript-eslint/rule-tester';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, it } from 'vitest';
import { ruleModules } from '../../src/eslint/adapter.js';

Object.assign(RuleTester, { afterAll, describe, it });

const root = mkdtempSync(join(tmpdir(), 'mcp-lint-'));
writeFileSync(join(root, 'package.json'), '{ "type": "module" }');
afterAll(() => rmSync(root, { recursive: true }));

const serverWith = (body: string) => `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { exec } from 'node:child_process';
import fs from 'node:fs';
import { z } from 'zod';
const server = new McpServer({ name: 'sample', version: '1.0.0' });
server.registerTool('run', { inputSchema: { s: z.string() } }, async ({ s }) => {
  ${body}
  return { content: [] };
});
await server.connect(new StdioServerTransport());
`;

const sample = (body: string, rest: object = {}) =>
  ({ name: body, filename: join(root, 'server.ts'), code: serverWith(body), ...rest }) as any;

const run = (name: string, valid: any[], invalid: any[]) =>
  new RuleTester().run(name, ruleModules[name] as any, { valid, invalid });

run(
  'no-blocking-call',
  [sample(`await fs.promises.readFile('a');`)],
  [
    sample(`fs.readFileSync('a');`, {
      errors: [{ messageId: 'file', line: 8 }],
      output: serverWith(`await fs.promises.readFile('a');`),
    }),
    sample(`fs.appendFileSync('a', s);`, {
      errors: [
        {
          messageId: 'file',
          suggestions: [{ messageId: 'suggestion', output: serverWith(`await fs.promises.appendFile('a', s);`) }],
        },
      ],
    }),
  ],
);

run(
  'no-stdout-in-stdio',
  [sample(`console.error('a');`)],
  [sample(`console.log('a');`, { errors: [{ messageId: 'call' }], output: serverWith(`console.error('a');`) })],
);

run(
  'no-command-injection',
  [sample('exec(s);'), sample('exec(s);', { name: 'the mild option', options: [{ strict: false }] })],
  [sample('exec(s);', { options: [{ strict: true }], errors: [{ messageId: 'anyCommand' }] })],
);

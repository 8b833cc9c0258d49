import { relative } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { mcpLint } from './in-process.js';
import { affectedBy } from './related.js';
import { Scratch } from './scratch.js';

/** A project's files, or the text of its one file. */
export type Sample = string | Record<string, string | object>;

export const SERVER = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
const server = new McpServer({ name: 'sample', version: '1.0.0' });
`;

/** A tool whose arguments are `args`. */
export const tool = (shape: string, body: string, name = 'run') =>
  `server.registerTool('${name}', { inputSchema: { ${shape} } }, async (args) => {\n${body}\n});\n`;

/** ESLint's messages for one rule, each with its file. */
export async function messagesOf(root: string, rule: string, ...flags: string[]): Promise<any[]> {
  const { status, stdout, stderr } = await mcpLint(root, ['--format', 'json', '--rule', rule, ...flags]);
  if ((status !== 0 && status !== 1) || stdout === '') throw new Error(`mcp-lint exited with ${status}: ${stderr}`);
  return JSON.parse(stdout).flatMap(({ filePath, messages }: any) =>
    messages.map((message: any) => ({ ...message, filePath, file: relative(root, filePath) })),
  );
}

const MARK = /\/\/ !(strict)? (\w+)$/;

/**
 * A test for each sample, which is a project of its own. A line that ends in `// ! messageId` must be reported, one
 * that ends in `// !strict messageId` only under `strict`, and no other. A related place may have any id.
 */
export function testSamples(rule: string, samples: Record<string, Sample>) {
  const projects = Object.entries(samples).map(([title, sample], index) => {
    const files = {
      'package.json': { type: 'module' },
      ...(typeof sample === 'string' ? { 'index.ts': sample } : sample),
    };
    return {
      title,
      folder: `p${index}`,
      files: Object.entries(files).map(([name, text]) => [`p${index}/${name}`, text] as const),
    };
  });
  const hasStrict = JSON.stringify(samples).includes('// !strict');
  const found: Record<string, any[]> = {};
  let scratch: Scratch;
  beforeAll(async () => {
    scratch = new Scratch(Object.fromEntries(projects.flatMap(({ files }) => files)));
    for (const preset of hasStrict ? ['recommended', 'strict'] : ['recommended'])
      found[preset] = await messagesOf(scratch.root, rule, '--preset', preset, ...projects.map(({ folder }) => folder));
  });
  afterAll(() => scratch.remove());

  test.for(projects)('$title', ({ folder, files }) => {
    for (const [preset, messages] of Object.entries(found)) {
      const expected = files.flatMap(([name, text]) =>
        String(text)
          .split('\n')
          .flatMap((line, index) => {
            const [, strict, id] = MARK.exec(line) ?? [];
            return id && (!strict || preset === 'strict') ? `${name}:${index + 1} ${id} ${line.trim()}` : [];
          }),
      );
      const actual = messages
        .filter(({ file }) => file.startsWith(`${folder}/`))
        .flatMap((message) =>
          affectedBy(message).map(({ filePath, line }) => {
            const file = relative(scratch.root, filePath);
            const code = scratch.read(file).split('\n')[line - 1]!.trim();
            const id = message.related ? MARK.exec(code)?.[2] : message.messageId;
            return `${file}:${line} ${id ?? message.message} ${code}`;
          }),
        );
      expect(actual.sort(), preset).toEqual(expected.sort());
    }
  });
}

import { describe, expect, onTestFinished, test } from 'vitest';
import { SERVER } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

/** `safe` is made by `--fix`, `unsafe` only with `--unsafe-fixes`, and `none` by neither. */
type Case = [level: 'safe' | 'unsafe' | 'none', code: string, expected?: string];

const TEXT = `const text = (words: string) => ({ content: [{ type: 'text' as const, text: words }] });\n`;
const typed = (body: string) =>
  `server.registerTool('run', { outputSchema: { n: z.number() } }, async () => {\n  ${body}\n});\n`;
const plain = (body: string) =>
  `server.registerTool('run', { inputSchema: { s: z.string() } }, async ({ s }) => {\n  ${body}\n});\n`;
const declared = (config: string) => `server.registerTool('run', { ${config} }, async () => ({ content: [] }));\n`;
const json = (data: string) => `{ content: [{ type: 'text', text: JSON.stringify(${data}) }] }`;
const catching = (recovery: string) =>
  plain(`try {\n    return { content: [JSON.parse(s)] };\n  } catch (error) {\n    ${recovery}\n  }`);
const guarded = (code: string) => `${declared('')}async function main() {}\n${code}\n`;

const CASES: Record<string, Record<string, Case>> = {
  'no-broken-schema': {
    'a date': [
      'unsafe',
      declared('inputSchema: { at: z.date().optional() }'),
      'z.iso.datetime({ offset: true }).pipe(z.coerce.date()).optional()',
    ],
    'a coerced date': ['unsafe', declared('inputSchema: { at: z.coerce.date() }'), 'z.string().pipe(z.coerce.date())'],
    'a date with a bound': ['none', declared('inputSchema: { at: z.date().min(new Date(0)) }')],
    'a date that is made first': [
      'none',
      declared('inputSchema: { at: z.preprocess((it) => new Date(String(it)), z.date()) }'),
    ],
    'a date that a pipe is given too': [
      'none',
      `const at = z.date();\n${declared('inputSchema: { at, to: z.string().transform((it) => new Date(it)).pipe(at) }')}`,
    ],
    'a date in a result': ['none', declared('outputSchema: { at: z.date() }')],
    'a tuple': [
      'unsafe',
      declared('inputSchema: { at: z.tuple([z.number(), z.number()]) }'),
      'z.array(z.number()).length(2)',
    ],
    'a mixed tuple': ['none', declared('inputSchema: { at: z.tuple([z.number(), z.string()]) }')],
    'a key': ['unsafe', declared('parameters: { a: z.string() }'), '{ inputSchema: { a: z.string() } }'],
    'an object in place': [
      'unsafe',
      `server.tool('a', 'b', z.object({ a: z.string() }), async () => ({ content: [] }));`,
      `'b', { a: z.string() }, async`,
    ],
    'an object by name': [
      'unsafe',
      `const argsSchema = z.object({ a: z.string() });\nserver.registerPrompt('a', { argsSchema }, () => ({ messages: [] }));`,
      '{ argsSchema: argsSchema.shape }',
    ],
  },
  'require-structured-content': {
    'a record in place': [
      'safe',
      typed(`return ${json('{ n: 1 }')};`),
      `const output = { n: 1 };\n  return { content: [{ type: 'text', text: JSON.stringify(output) }], structuredContent: output };`,
    ],
    'data of unknown keys': [
      'unsafe',
      typed(`const data = JSON.parse('{}');\n  return ${json('data, null, 2')};`),
      'structuredContent: data }',
    ],
    'a helper': [
      'unsafe',
      TEXT + typed('const data = { n: 1 };\n  return text(JSON.stringify(data));'),
      '{ ...text(JSON.stringify(data)), structuredContent: data }',
    ],
    'a name that is shadowed': [
      'none',
      typed(`const data = { n: 1 };\n  const text = JSON.stringify(data);
  { const data = { n: -1 }; void data; return { content: [{ type: 'text', text }] }; }`),
    ],
    'a text that changes': [
      'none',
      typed(`const data = { n: 1 };\n  let text = JSON.stringify(data);\n  text = text.replace('1', '0');
  return { content: [{ type: 'text', text }] };`),
    ],
    'data of an interface': [
      'safe',
      `interface Count { n: number }\n${typed(`const data: Count = { n: 1 };\n  return ${json('data')};`)}`,
      'structuredContent: { ...data } }',
    ],
    'a result that a tool with no schema gives too': [
      'none',
      `async function answer(data: any) {\n  return { content: [{ type: 'text' as const, text: JSON.stringify(data) }] };\n}
server.registerTool('list', {}, () => answer([1]));\n${typed('return answer({ n: 1 });')}`,
    ],
    'a replacer': ['none', typed(`const data = { n: 1 };\n  return ${json("data, ['n']")};`)],
    'other keys': ['none', typed(`return ${json('{ m: 1 }')};`)],
    prose: ['none', TEXT + typed(`return text('one');`)],
  },
  'require-is-error': {
    'a literal': [
      'unsafe',
      catching(`return {\n      content: [{ type: 'text', text: String(error) }],\n    };`),
      '}],\n      isError: true,\n    };',
    ],
    'a helper that successes share': [
      'unsafe',
      `${TEXT}text('');\n${catching('return text(String(error));')}`,
      'return { ...text(String(error)), isError: true };',
    ],
    'a helper that takes the flag': [
      'unsafe',
      `const reply = (text: string, isError = false) => ({ content: [{ type: 'text' as const, text }], isError });
reply('');\n${catching('return reply(String(error));')}`,
      'return reply(String(error), true);',
    ],
    'a helper for failures': [
      'unsafe',
      TEXT + catching('return text(String(error));'),
      'text: words }], isError: true })',
    ],
    'an arrow': [
      'unsafe',
      TEXT + plain('return Promise.resolve(s).then(text).catch((error) => text(error.message));'),
      '=> ({ ...text(error.message), isError: true }));',
    ],
  },
  'no-fragile-entry-guard': {
    'a URL': [
      'safe',
      guarded('if (import.meta.url === `file://${process.argv[1]}`) await main();'),
      'if (isSameFile(fileURLToPath(import.meta.url), process.argv[1])) await',
    ],
    'an import that is left over': [
      'safe',
      `import { pathToFileURL } from 'node:url';\n${guarded('if (process.argv[1] && pathToFileURL(process.argv[1]).href === import.meta.url) await main();')}`,
      `import { fileURLToPath } from 'node:url';`,
    ],
    'a negation': [
      'safe',
      guarded(
        'const self = new URL(import.meta.url).pathname;\nif (process.argv[1] !== self) process.exit();\nawait main();',
      ),
      'if (!isSameFile(process.argv[1], self))',
    ],
    'an ending': [
      'unsafe',
      guarded(`if (import.meta.url.endsWith(process.argv[1]!)) await main();`),
      'isSameFile(process.argv[1], fileURLToPath(import.meta.url))',
    ],
  },
  'require-error-listener': {
    'a pool': [
      'safe',
      `// @ts-expect-error It is not installed.\nimport pg from 'pg';\nconst pool = new pg.Pool(); // shared\n${plain('await pool.query(s);\n  return { content: [] };')}`,
      "// shared\npool.on('error', (error) => console.error('Pool error:', error.message));\n",
    ],
    'a child that a promise waits for': [
      'unsafe',
      `import { spawn } from 'node:child_process';\n${plain("const child = spawn(s);\n  await new Promise((resolve) => {\n    child.on('close', resolve);\n  });\n  return { content: [] };")}`,
      "(resolve, reject) => {\n    child.on('error', reject);\n    child.on('close'",
    ],
    'a child that an arrow waits for': [
      'unsafe',
      `import { spawn } from 'node:child_process';\n${plain("const child = spawn(s);\n  await new Promise((resolve) => child.on('close', resolve));\n  return { content: [] };")}`,
      "(resolve, reject) => child.on('error', reject).on('close', resolve)",
    ],
    'a child that a helper waits for': [
      'none',
      `import { spawn, type ChildProcess } from 'node:child_process';
const end = (child: ChildProcess) => new Promise((resolve) => child.on('close', resolve));
${plain('await end(spawn(s));\n  return { content: [] };')}`,
    ],
    'a child in a promise': [
      'unsafe',
      `import { spawn } from 'node:child_process';\n${plain("await new Promise(done => spawn(s).on('close', done));\n  return { content: [] };")}`,
      "(done, reject) => spawn(s).on('error', reject).on('close', done)",
    ],
  },
};

describe.each(Object.entries(CASES))('the fixes of %s', (rule, cases) => {
  const entries = Object.entries(cases).map(([title, [level, code, expected]], index) => ({
    title,
    level,
    expected,
    file: `src/case${index}.ts`,
    code: `${SERVER}void z;\n${code}`,
  }));

  test.each(['\n', '\r\n'])('have their level, compile, and leave nothing to do, with %j', async (newline) => {
    const spelled = (text: string) => text.replaceAll('\n', newline);
    const scratch = new Scratch({
      'package.json': {
        type: 'module',
        bin: Object.fromEntries(entries.map(({ file }, index) => [`c${index}`, file])),
        dependencies: { zod: '^4.0.0' },
      },
      ...Object.fromEntries(entries.map(({ file, code }) => [file, spelled(code)])),
    });
    onTestFinished(() => scratch.remove());
    const lint = (...flags: string[]) => scratch.lint('--preset', 'strict', '--rule', rule, ...flags);
    const titlesAt = (...levels: string[]) =>
      entries.filter(({ level }) => levels.includes(level)).map(({ title }) => title);
    const titlesOf = (left: { file: string }[]) =>
      entries.filter(({ file }) => left.some((it) => it.file === file)).map(({ title }) => title);

    expect(titlesOf(await lint())).toEqual(titlesAt('safe', 'unsafe', 'none'));
    expect(titlesOf(await lint('--fix'))).toEqual(titlesAt('unsafe', 'none'));
    expect(titlesOf(await lint('--fix', '--unsafe-fixes'))).toEqual(titlesAt('none'));
    for (const { file, code, expected = code } of entries) expect(scratch.read(file)).toContain(spelled(expected));
    // A package without types leaves a listener's parameter without one.
    if (newline === '\n') expect(scratch.compile('dist', { noEmit: true, noImplicitAny: false })).toEqual([]);
  });
});

test("fastmcp's tools throw its error, and return their data", async () => {
  const scratch = new Scratch({
    'index.js': `import { FastMCP } from 'fastmcp'
import { z } from 'zod'
const server = new FastMCP({ name: 'sample', version: '1.0.0' })
server.addTool({ name: 'a', outputSchema: z.object({ n: z.number() }), execute: async ({ n }) => {
  try {
    return JSON.stringify({ n })
  } catch (error) {
    return \`Error: \${error.message}\`
  }
} })
`,
  });
  onTestFinished(() => scratch.remove());
  expect(await scratch.lint('--fix', '--unsafe-fixes')).toEqual([]);
  for (const line of [
    'import { FastMCP, UserError }',
    'return { n }\n',
    'throw new UserError(`Error: ${error.message}`)\n',
  ])
    expect(scratch.read('index.js')).toContain(line);
});

import { SERVER, testSamples, tool, type Sample } from '../support/marked.js';

const TOP = `import { realpathSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
${SERVER}${tool('', '')}async function main() {}\n`;

const command = (code: string, others = {}, bin = 'index.ts'): Sample => ({
  'package.json': { type: 'module', bin: { tides: bin } },
  'index.ts': TOP + code,
  ...others,
});
const guards = (mark: string, ...tests: string[]) =>
  command(tests.map((test) => `if (${test}) main();${mark}`).join('\n'));

testSamples('no-fragile-entry-guard', {
  'comparisons that a link defeats': guards(
    ' // ! link',
    'import.meta.url === `file://${process.argv[1]}`',
    "'file://' + process.argv[1] == import.meta.url",
    'process.argv[1] && pathToFileURL(process.argv[1]).href === import.meta.url',
    "path.resolve(process.argv[1] ?? '') === fileURLToPath(import.meta.url)",
    'process.argv[1] === import.meta.filename && !process.env.VITEST',
    "import.meta.url.endsWith(process.argv[1]) || process.argv[1]?.endsWith('index.js')",
    'path.basename(process.argv[1]) === path.basename(import.meta.url)',
  ),
  'tests that may hold': guards(
    '',
    'realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)',
    "process.argv[1] === import.meta.filename || process.argv[1].endsWith('tides')",
    'import.meta.main || process.argv[1] === import.meta.filename',
    'require.main === module',
    'require.resolve(process.argv[1]) === __filename',
    "process.argv[2] === 'serve.js'",
    'process.argv[1] !== import.meta.filename',
  ),
  variables: command(`const self = typeof import.meta.url === 'string' ? fileURLToPath(import.meta.url) : '';
const [, entry] = process.argv;
const isMain = Boolean(self && entry === self);
if (isMain) await main(); // ! link`),
  'an early return': command(
    `function start() {\n  if (process.argv[1] !== __filename) return; // ! link\n  main();\n}\nstart();`,
  ),
  'a helper in another file': command(
    `import { isMain } from './is-main.js';\nif (isMain(import.meta.url)) main(); // ! link`,
    {
      'is-main.ts': `import { pathToFileURL } from 'node:url';
export function isMain(url: string) {\n  if (!process.argv[1]) return false;\n  return url === pathToFileURL(process.argv[1]).href;\n}`,
    },
  ),
  'a variable that is resolved later': command(
    `let entry = process.argv[1];\nentry = realpathSync(entry);\nif (entry === import.meta.filename) main();`,
  ),
  'a file that is no command': command(
    'if (process.argv[1] === import.meta.filename) main();',
    { 'cli.ts': `import './index.js';` },
    'cli.ts',
  ),
  'another statement that starts it through a link': command(
    "if (process.argv[1] === import.meta.filename) main();\nif (process.argv[1].endsWith('tides')) main();",
  ),
  'another statement that connects the server':
    command(`import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
    const serve = () => server.connect(new StdioServerTransport());
    if (process.argv[1] === import.meta.filename) serve();
    if (process.env.npm_execpath) await server.connect(new StdioServerTransport());`),
  'another statement that only prepares': command(`const prepare = () => {};\nprepare();
    if (process.argv[1] === import.meta.filename) { prepare(); main(); } // ! link`),
});

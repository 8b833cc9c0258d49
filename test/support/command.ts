import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { ESLint } from 'eslint';
import { folderWith, type Files } from './files.js';
import { ENVIRONMENT, mcpLint, type Setting } from './in-process.js';
import { affectedBy } from './related.js';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
export const MAIN = join(REPOSITORY, 'dist/src/bundle/main.js');

export { ENVIRONMENT, mcpLint };

/** What Node is given to run the built command. `before` also has `fs` in scope, to stage an accident. */
export function nodeArguments(args: string[], before?: string) {
  const index = pathToFileURL(join(REPOSITORY, 'dist/rules/index.js'));
  const preload = `import fs from 'node:fs'; import { rules } from '${index}'; ${before}`;
  const flags = before ? ['--import', `data:text/javascript,${encodeURIComponent(preload)}`] : [];
  // The bundle keeps its rules to itself.
  const main = before?.includes('rules') ? join(REPOSITORY, 'dist/src/cli/main.js') : MAIN;
  return [...flags, main, ...args];
}

/** Runs the built command, for a test that needs a process of its own. */
export function spawnMcpLint(cwd: string, args: string[] = [], { env, before }: Omit<Setting, 'terminal'> = {}) {
  const { status, signal, stdout, stderr } = spawnSync(process.execPath, nodeArguments(args, before), {
    cwd,
    env: { ...ENVIRONMENT, ...env },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  return { status, signal, stdout, stderr };
}

/** `file:line rule` for each message. */
export function placesIn(root: string, results: ESLint.LintResult[]) {
  return results.flatMap(({ filePath, messages }) =>
    messages.flatMap((message) =>
      affectedBy({ ...message, filePath }).map((place) => {
        const file = relative(root, place.filePath).replaceAll('\\', '/');
        return `${file}:${place.line} ${message.ruleId?.replace('mcp-lint/', '') ?? '-'}`;
      }),
    ),
  );
}

export async function findings(root: string, ...args: string[]) {
  return placesIn(root, JSON.parse((await mcpLint(root, ['--format', 'json', ...args])).stdout));
}

/** Every file below a folder, byte for byte. */
export function contentsOf(root: string, encoding: BufferEncoding = 'latin1'): Record<string, string> {
  const names = readdirSync(root, { recursive: true, encoding: 'utf8' }).sort();
  const files = names.filter((name) => statSync(join(root, name), { throwIfNoEntry: false })?.isFile());
  return Object.fromEntries(
    files.map((name) => [name.replaceAll('\\', '/'), readFileSync(join(root, name), encoding)]),
  );
}

export const demoWith = (files: Files = {}) =>
  folderWith({ ...contentsOf(join(REPOSITORY, 'fixtures/demo'), 'utf8'), ...files });

export const DEMO_FINDINGS = [
  'src/lib/git.ts:4 no-blocking-call',
  'src/lib/web.ts:2 no-unvalidated-url',
  'src/lib/web.ts:2 require-timeout',
  'src/tools.ts:17 no-unbounded-result',
];

/** A server whose one tool awaits `work` from each of these modules. */
export function serverCalling(modules: string[], tool = 'work') {
  return [
    `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';`,
    ...modules.map((module, index) => `import { work as work${index} } from ${JSON.stringify(module)};`),
    `const server = new McpServer({ name: 'server', version: '1' });`,
    `server.registerTool(${JSON.stringify(tool)}, {}, async () => {`,
    ...modules.map((_, index) => `  await work${index}();`),
    `  return { content: [] };`,
    `});`,
    ``,
  ].join('\n');
}

/** A module whose `work` runs these lines, the first of them on line 3. */
export const work = (...lines: string[]) =>
  `import fs from 'node:fs';\nexport async function work() {\n${lines.map((line) => `  ${line}\n`).join('')}}\n`;

export const BLOCKS = `fs.readFileSync('data.json', 'utf8');`;
export const WARNS = `fs.existsSync('data.json');`;
export const HANGS = `await fetch('https://example.com/status');`;

/** A project with a server that reaches every one of these modules. */
export function serverWith(modules: Files, others: Files = {}) {
  const server = serverCalling(Object.keys(modules).map((name) => `./${name.replace(/\.ts$/, '.js')}`));
  return folderWith({ 'package.json': { name: 'server', type: 'module' }, 'server.ts': server, ...modules, ...others });
}

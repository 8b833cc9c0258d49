import { ESLint } from 'eslint';
import { expect, it } from 'vitest';
import plugin from '../../src/eslint/plugin.js';
import { withServer } from '../support/client.js';
import { Scratch } from '../support/scratch.js';

const SERVER = `#!/usr/bin/env node
"use strict"
const {McpServer} = require("@modelcontextprotocol/sdk/server/mcp.js")
const {z} = require("zod")

const reply = (value) => ({content: [{type: "text", text: String(value)}]})

function fibonacci(n) {
\treturn n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2)
}

exports.createServer = () => {
\tconst server = new McpServer({name: "plain", version: "1.0.0"})
\tserver.tool("fibonacci", {n: z.number()}, ({n}) => {
\t\tconst digits = []
\t\tfibonacci(n).toString().split("").forEach((digit) => digits.push(digit))
\t\treturn reply(digits.join("-"))
\t})
\tserver.tool("sum", {n: z.number()}, ({n}) => {
\t\tlet total = 0
\t\tfor (let i = 0; i < n; i++) total += i
\t\treturn reply(total)
\t})
\tserver.tool("status", {n: z.number()}, async ({n}, {signal}) => {
\t\tconst end = Date.now() + n
\t\twhile (Date.now() < end) {}
\t\tconst first = await fetch("data:,up", {signal})
\t\tconst second = await fetch("data:,up", {signal})
\t\treturn reply(first.ok && second.ok)
\t})
\treturn server
}
`.replaceAll('\n', '\r\n');

it('eslint --fix mends a CommonJS file in its own style, with one copy of each helper', async () => {
  const project = new Scratch({ 'package.json': {}, 'server.js': SERVER });
  const answers = () =>
    withServer(project.root, 'server.js', {}, (server) =>
      Promise.all(['fibonacci', 'sum', 'status'].map((tool) => server.text(tool, { n: 12 }))),
    );
  try {
    expect(await answers()).toEqual(['1-4-4', '66', 'true']);
    const overrideConfig: any = plugin.configs.standalone;
    const eslint = new ESLint({ cwd: project.root, overrideConfigFile: true, overrideConfig, fix: true });
    const results = await eslint.lintFiles('server.js');
    await ESLint.outputFixes(results);
    expect(results.flatMap(({ messages }) => messages)).toEqual([]);

    const fixed = project.read('server.js');
    expect(fixed.match(/function (?:runInWorker|deadline)\w*/g)).toHaveLength(2);
    expect(fixed).toMatch(/^#!\/usr\/bin\/env node\r\n"use strict"\r\n/);
    expect(fixed).not.toMatch(/[^\r]\n|;\r|^ {2}/m);
    expect(await answers()).toEqual(['1-4-4', '66', 'true']);
  } finally {
    project.remove();
  }
});

const HEAD = `import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
const reply = (value) => ({ content: [{ type: 'text', text: String(value).slice(0, 99) }] });
`;
const serving = (tools: Record<string, string>) => `export function createServer() {
  const server = new McpServer({ name: 'plain', version: '1.0.0' });
${Object.entries(tools)
  .map(([name, body]) => `  server.registerTool('${name}', {}, async () => { ${body} });`)
  .join('\n')}
  return server;
}
`;

async function fixWithEslint({ root: cwd }: Scratch) {
  const overrideConfig: any = plugin.configs.standalone;
  const results = await new ESLint({ cwd, overrideConfigFile: true, overrideConfig, fix: true }).lintFiles('.');
  await ESLint.outputFixes(results);
  return results.flatMap(({ messages }) => messages);
}

it('a helper works in a file that hides the globals which it uses, and is known again there', async () => {
  const hiding = `import { setImmediate, setTimeout } from 'node:timers/promises';
const [Promise, Error, Object, Buffer, process, clearTimeout, parseInt] = [];
`;
  const saving = (name: string) =>
    `await setTimeout(1); await setImmediate(); fs.writeFileSync('${name}', 'a'); return reply(execSync('echo up', { timeout: 5000 }));`;
  const project = new Scratch({
    'mcp-lint.json': { unsafeFixes: true },
    'server.js': HEAD + hiding + serving({ save: saving('out') }),
  });
  try {
    expect(await fixWithEslint(project)).toEqual([]);
    const more = `server.registerTool('more', {}, async () => { ${saving('more')} });\n  return server;`;
    const edited = project.read('server.js').replace('return server;', more);
    project.write('server.js', `import { execSync } from 'node:child_process';\n${edited}`);
    expect(await fixWithEslint(project)).toEqual([]);
    expect(project.read('server.js').match(/function (?:commandError|execFileAsync)\w*/g)).toHaveLength(2);
    const answers = await withServer(project.root, 'server.js', {}, (server) =>
      Promise.all(['save', 'more'].map((tool) => server.text(tool, {}))),
    );
    expect(answers.map((answer) => answer.trim())).toEqual(['up', 'up']);
  } finally {
    project.remove();
  }
});

it('eslint --fix changes no function that another file calls', async () => {
  const load = `import fs from 'node:fs';\nexport const load = () => fs.readFileSync('a.txt', 'utf8');\n`;
  const project = new Scratch({
    'load.js': load,
    'server.js': `import { load } from './load.js';\n${HEAD}const own = () => fs.readFileSync('b.txt');\n${serving({
      other: 'return reply(load());',
      own: 'return reply(own());',
    })}`,
  });
  try {
    const messages = await fixWithEslint(project);
    expect(messages.map(({ message }) => message)).toEqual([expect.stringContaining('run mcp-lint --fix')]);
    expect(project.read('load.js')).toBe(load);
    expect(project.read('server.js')).toContain('reply(await own())');
  } finally {
    project.remove();
  }
});

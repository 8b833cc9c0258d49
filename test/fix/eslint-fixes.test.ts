import { ESLint } from 'eslint';
import { expect, it } from 'vitest';
import plugin from '../../dist/src/bundle/plugin.js';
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
    expect(fixed.match(/function (?:runInWorker|withDeadline)\w*/g)).toHaveLength(2);
    expect(fixed).toMatch(/^#!\/usr\/bin\/env node\r\n"use strict"\r\n/);
    expect(fixed).not.toMatch(/[^\r]\n|;\r|^ {2}/m);
    expect(await answers()).toEqual(['1-4-4', '66', 'true']);
  } finally {
    project.remove();
  }
});

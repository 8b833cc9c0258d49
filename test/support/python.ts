// Marked samples in Python, run through the command.
import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from './files.js';
import { mcpLint } from './in-process.js';
import { affectedBy } from './related.js';

/** A project's files, or the text of its `server.py`. Each text may be indented as a whole. */
export type Sample = string | Record<string, string>;

function dedent(text: string) {
  const depths = [...text.matchAll(/^ *(?=\S)/gm)].map(([blanks]) => blanks.length);
  return text.replace(new RegExp(`^ {0,${depths.length > 0 ? Math.min(...depths) : 0}}`, 'gm'), '').trim() + '\n';
}

/** A module with SDK 1's server as `mcp`, where a plain `def` runs on the loop. */
export const server = (code: string) => `import asyncio, json, os, re, subprocess, sys, time
import httpx, requests
from pathlib import Path
from mcp.server.fastmcp import Context, FastMCP
mcp = FastMCP("sample")
${dedent(code)}`;

/** A server with the one tool `run`. */
export const tool = (parameters: string, body: string, before = '') =>
  server(`${dedent(before)}@mcp.tool()\nasync def run(${parameters}):\n${dedent(body).replace(/^(?=.)/gm, '    ')}`);

export function projectOf(sample: Sample) {
  const texts = Object.entries(typeof sample === 'string' ? { 'server.py': sample } : sample);
  const files: Record<string, string> = Object.fromEntries(texts.map(([name, text]) => [name, dedent(text)]));
  return { files, root: folderWith({ 'pyproject.toml': '[project]\nname = "sample"\n', ...files }) };
}

async function jsonOf(root: string, ...flags: string[]): Promise<any[]> {
  const { status, stdout, stderr } = await mcpLint(root, ['--format', 'json', ...flags]);
  if ((status !== 0 && status !== 1) || stdout === '') throw new Error(`mcp-lint exited with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}

export const messagesIn = async (root: string, ...rules: string[]): Promise<any[]> =>
  (await jsonOf(root, ...rules.flatMap((rule) => ['--rule', rule]))).flatMap(({ filePath, messages }) =>
    messages.map((message: object) => ({ ...message, filePath })),
  );

const handlersIn = (root: string) => jsonOf(root, '--list-tools', '--verbose');

const MARK = /# ! (\w+)$/;

/**
 * Each line that ends in `# ! messageId` must be reported, and no other. A related place may have any id. Each that ends in
 * `# ! unfollowed` must be listed as a call that was not followed, and no other, so that silence is never for that reason.
 */
export async function expectMarks(rule: string, sample: Sample) {
  const { root, files } = projectOf(sample);
  const codeAt = (file: string, line: number) => files[file]!.split('\n')[line - 1]!.trim();
  const expected = Object.entries(files).flatMap(([file, text]) =>
    text.split('\n').flatMap((code, index) => {
      const id = MARK.exec(code)?.[1];
      return id ? `${file}:${index + 1} ${id} ${code.trim()}` : [];
    }),
  );
  const reported = (await messagesIn(root, rule)).flatMap((message) =>
    affectedBy(message).map(({ filePath, line }) => {
      const file = relative(root, filePath).replaceAll('\\', '/');
      const id = message.related ? MARK.exec(codeAt(file, line))?.[1] : message.messageId;
      return `${file}:${line} ${id ?? message.message} ${codeAt(file, line)}`;
    }),
  );
  const handlers = await handlersIn(root);
  const unchecked = handlers
    .flatMap(({ unfollowed }) => unfollowed)
    .map(({ file, line }) => `${file}:${line} unfollowed ${codeAt(file, line)}`);
  expect([...reported, ...new Set(unchecked)].sort()).toEqual(expected.sort());
  return handlers;
}

export function testSamples(rule: string, samples: Record<string, Sample>) {
  test.for(Object.entries(samples))('%s', async ([, sample]) => void (await expectMarks(rule, sample)));
}

/** Samples of `no-blocking-call`, each with the handlers that it must list. Only a tool's name goes without its kind. */
export function testHandlers(samples: Record<string, [names: string[], sample: Sample]>) {
  test.for(Object.entries(samples))('%s', async ([, [names, sample]]) => {
    const handlers = await expectMarks('no-blocking-call', sample);
    const listed = handlers.map(({ kind, name }) => (kind === 'tool' ? name : `${kind} ${name}`));
    expect(listed.sort()).toEqual(names.toSorted());
  });
}

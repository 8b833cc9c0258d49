// Calls every tool of several servers, each in a fresh folder, and writes what they gave: observe.mjs <out> <folder>...
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';

async function observe(folder) {
  const load = (name) => import(pathToFileURL(join(folder, name)).href);
  const names = fs.readdirSync(folder);
  const { server } = await load(names.find((name) => /^server\.c?js$/.test(name)));
  const client = new Client({ name: 'test', version: '1.0.0' });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  const answers = [];
  for (const { name } of (await client.listTools()).tools) {
    const { content, isError } = await client.callTool({ name });
    answers.push(`${isError ? 'Failed: ' : ''}${content[0].text}`);
  }
  await client.close();
  // A test that needs no runner throws as it loads.
  for (const name of names) if (name.endsWith('.test.js')) await load(name);
  return answers;
}

const [out, ...folders] = process.argv.slice(2);
const results = {};
for (const folder of folders) {
  const cwd = join(dirname(out), 'cwd');
  process.chdir(dirname(out));
  fs.rmSync(cwd, { recursive: true, force: true });
  fs.mkdirSync(cwd);
  process.chdir(cwd);
  fs.writeFileSync('a.txt', 'alpha');
  results[folder] = await observe(folder).catch((error) => [`Failed: ${error.stack}`]);
}
fs.writeFileSync(out, JSON.stringify(results));
process.exit();

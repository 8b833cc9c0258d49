// Code that looks like a fault and is none, each beside the fault that it resembles.
import { describe, expect, onTestFinished, test } from 'vitest';
import { messagesOf, SERVER, testSamples, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

const IMPORTS = `import fs from 'node:fs';
import path from 'node:path';
import { exec, execFile, execSync, spawn } from 'node:child_process';
import { promisify } from 'node:util';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
${SERVER}`;
const SERVE = 'await server.connect(new StdioServerTransport());';
const LOW_LEVEL = `import fs from 'node:fs';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
const server = new Server({ name: 'sample', version: '1.0.0' });
`;

async function said(rule: string, code: string): Promise<string[]> {
  const scratch = new Scratch({ 'package.json': { type: 'module' }, 'index.ts': code });
  onTestFinished(() => scratch.remove());
  return (await messagesOf(scratch.root, rule)).map(({ message }) => message);
}

describe('other programs of a package', () => {
  const library = `${IMPORTS}${tool('', '')}export async function start() { ${SERVE} }`;
  const starter = (mark: string) => `import { start } from './index.js';\nawait start();\nconsole.log('up');${mark}`;
  testSamples('no-stdout-in-stdio', {
    'a script that tries the server out': {
      'index.ts': library,
      'test-queries.js': starter(''),
      'smoke-test.js': starter(''),
      'launch.js': starter(' // ! call'),
    },
    'a command is the server, whatever its name': {
      'package.json': { type: 'module', bin: 'test-runner.js' },
      'index.ts': library,
      'test-runner.js': starter(' // ! call'),
    },
    'what an imported file does as a program of its own': {
      'index.ts': `import './mail.cjs'; import './notes.js';\n${IMPORTS}${tool('', '')}${SERVE}`,
      'mail.cjs': `if (require.main === module) (async () => console.log('tried'))();
        if (process.env.DOMAIN) console.log('loaded'); // ! call`,
      'notes.js': `import { existsSync } from 'node:fs'; import { fileURLToPath } from 'node:url';
        if (import.meta.url === \`file://\${process.argv[1]}\`) console.log('tried');
        if (process.argv[1] === fileURLToPath(import.meta.url)) console.log('tried');
        if (existsSync(fileURLToPath(import.meta.url))) console.log('loaded'); // ! call`,
    },
  });
});

describe('paths', () => {
  const parsing = (schema: string, body: string) =>
    `${IMPORTS}const Name = ${schema}; const Note = z.object({ name: Name });\n${tool('name: z.string()', body)}`;
  const NAME = 'z.string().regex(/^[a-z]+$/)';
  const WRITE = `await fs.promises.writeFile(path.join('/notes', args.name), '');`;
  const FAULT = `${WRITE} // ! joined`;
  const cleaning = (test: string, mark: string) =>
    IMPORTS +
    tool(
      'file: z.string()',
      `let wav = args.file;
      let isCopy = false;
      if (!args.file.endsWith('.wav')) { wav = '/tmp/copy.wav'; isCopy = true; }
      try { for (const part of await parts(wav)) if (part.isLast) break; } finally {
        if (${test}) await fs.promises.unlink(wav);${mark}
      }`,
    );
  testSamples('no-path-traversal', {
    'a schema has accepted the argument': parsing(NAME, `Name.parse(args.name);\n${WRITE}`),
    'or all the arguments': parsing(NAME, `Note.parse(args);\n${WRITE}`),
    'or a record that holds it': parsing(
      NAME,
      `const check = (it) => { const result = Note.safeParse(it); if (result.success) return result.data; throw result.error; };
      check({ name: args.name });\n${WRITE}`,
    ),
    'a verdict that nothing reads': parsing(NAME, `Name.safeParse(args.name);\n${FAULT}`),
    'a refusal that is swallowed': parsing(NAME, `try { Name.parse(args.name); } catch {}\n${FAULT}`),
    'a refusal that nothing waits for': parsing(NAME, `Name.parseAsync(args.name);\n${FAULT}`),
    'a schema that repairs its input': parsing(`${NAME}.catch('a')`, `Note.parse(args);\n${FAULT}`),
    'a schema that accepted only a part': parsing(NAME, `Name.parse(path.basename(args.name));\n${FAULT}`),
    'a path that is resolved unless it is empty, and may be the folder itself': `${IMPORTS}class Paths {
        full(it) { if (!it) return it; return path.resolve(it); }
        open(it) { this.root = path.dirname(this.full(it)); }
        allows(it) { const full = this.full(it); return full === this.root || full.startsWith(this.root + path.sep); }
      }
      const paths = new Paths();
      ${tool(
        'project: z.string(), file: z.string()',
        `paths.open(args.project);
        if (!paths.allows(args.file)) throw new Error('outside');
        await fs.promises.writeFile(paths.full(args.file), '');`,
      )}`,
    'a flag says that the path is a copy': cleaning('isCopy', ''),
    'or that it is not': cleaning('!isCopy', ' // ! written'),
  });
});

describe('commands', () => {
  testSamples('require-timeout', {
    'asking where a program is, or for its version':
      IMPORTS +
      tool(
        '',
        `const [run, runFile] = [promisify(exec), promisify(execFile)];
        await run('which fd 2>/dev/null || command -v fdfind');
        await run('fd --version');
        await runFile(process.env.FFMPEG, ['-version']);
        await runFile('which', ['fd']);
        execSync('fd --version'); // ! process
        await run('which fd && fd .'); // ! process
        await run('npx fd --version'); // ! process
        await runFile('where', ['/r', 'C:', 'fd']); // ! process
        await runFile('fd', [process.env.FLAG]); // ! process`,
      ),
  });
  testSamples('no-unbounded-result', {
    "a program's help":
      IMPORTS +
      ['--help', '--all']
        .map((flag) =>
          tool(
            '',
            `const { stdout } = await promisify(execFile)('acli', ['jira', '${flag}'], { maxBuffer: 1e9 });
            return { content: [{ type: 'text', text: stdout }] };${flag === '--all' ? ' // ! whole' : ''}`,
            flag,
          ),
        )
        .join(''),
  });
  testSamples('no-command-injection', {
    'the whole command, for one of several shells':
      IMPORTS +
      tool(
        'shell: z.string(), command: z.string()',
        `const shells = { cmd: { program: 'cmd.exe', flags: ['/c'] }, bash: { program: 'bash', flags: ['-c'] } };
        const { program, flags } = shells[args.shell];
        spawn(program, [...flags, args.command]); // !strict anyCommand`,
      ),
  });
  testSamples('no-sql-injection', {
    'the query of a view': `import pg from 'pg';\n${IMPORTS}${tool(
      'query: z.string()',
      'await new pg.Pool().query(`CREATE VIEW IF NOT EXISTS recent AS ${args.query}`); // !strict statement',
    )}`,
  });
});

describe('the tools that a message names', () => {
  test('a dispatcher whose name was lost on the way', async () => {
    const code = `${LOW_LEVEL}
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: 'a' }, { name: 'b' }, { name: 'c' }] }));
    function run(name) {
      switch (name) { case 'a': return 1; case 'b': return fs.readFileSync('b'); case 'c': return 2; }
    }
    server.setRequestHandler(CallToolRequestSchema, (request) => run(request.params.tool));`;
    expect(await said('no-blocking-call', code)).toEqual([expect.stringContaining('in tool "b" blocks')]);
  });

  test('lists that are gathered by allSettled', async () => {
    const code = `${LOW_LEVEL}server.setRequestHandler(ListToolsRequestSchema, async () => {
      const groups = await Promise.allSettled([[{ name: 'a' }], [{ name: 'b' }]]);
      const tools = [];
      groups.forEach((group) => { if (group.status === 'fulfilled') tools.push(...group.value); });
      return { tools };
    });
    server.setRequestHandler(CallToolRequestSchema, () => fs.readFileSync('b'));`;
    expect(await said('no-blocking-call', code)).toEqual([expect.stringContaining('in tools "a" and "b"')]);
  });

  test.for([
    ["pick(Math.random() ? fs.readdirSync('.')[0] + '_run' : '')", 'in a tool'],
    ["process.env.NAME || 'search'", 'in tool "search"'],
  ])('the name %s', async ([name, expected]) => {
    const code = `${IMPORTS}const pick = (name) => name || 'unnamed';
    server.registerTool(${name}, {}, () => fs.readFileSync('b'));`;
    expect(await said('no-blocking-call', code)).toEqual([expect.stringContaining(expected!)]);
  });

  test('a log that drops its oldest line is no queue', async () => {
    const code = `${IMPORTS}const lines = [];
    function log(line) { lines.push(line); if (lines.length > 100) lines.shift(); }
    setInterval(() => { log('reloading'); fs.readFileSync('data'); }, 1000);
    ${tool('', "log('called');")}`;
    expect(await said('no-blocking-call', code)).toEqual([]);
  });
});

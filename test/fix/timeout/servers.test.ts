import { EventEmitter, once } from 'node:events';
import { ESLint } from 'eslint';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { withServer, type Connection, type Sdk } from '../../support/client.js';
import { Scratch } from '../../support/scratch.js';
import { withUpstream } from '../../support/upstream.js';
import { outcomesOf } from '../../support/plans.js';

const FILES = Scratch.fixture('fixes/deadlines');
const RULE = ['--rule', 'require-timeout'];

const ON_V2 = {
  ...FILES,
  'src/server.ts': FILES['src/server.ts']!.replace('/sdk/server/index.js', '/server')
    .replace(/^import \{ CallToolRequestSchema.*\n/m, '')
    .replace('CallToolRequestSchema', `'tools/call'`),
};

async function fixed(files: Record<string, string | object>, ...flags: string[]): Promise<Scratch> {
  const project = new Scratch(files);
  await project.lint('--fix', ...RULE, ...flags);
  return project;
}

/** Serves a project beside an upstream where `/slow` outlasts a read's deadline and `/silent` never answers. */
function serve(project: Scratch, sdk: Sdk, use: (server: Connection, upstream: EventEmitter) => Promise<void>) {
  const upstream = new EventEmitter();
  return withUpstream(
    ({ url = '' }, response) => {
      upstream.emit('request', response);
      if (url.startsWith('/quick')) response.end('found');
      if (url.startsWith('/slow')) setTimeout(() => response.end('found'), 1500);
    },
    (UPSTREAM) => withServer(project.root, 'dist/server.js', { sdk, env: { UPSTREAM } }, (it) => use(it, upstream)),
  );
}

const failure = (text: RegExp) => ({ isError: true, content: [{ type: 'text', text: expect.stringMatching(text) }] });

describe.each([
  ['v1', FILES],
  ['v2', ON_V2],
] as const)('a low-level server after the safe fix (%s)', (sdk, files) => {
  let project: Scratch;
  beforeAll(async () => {
    project = await fixed(files);
    expect(project.compile()).toEqual([]);
  });
  afterAll(() => project.remove());

  it.concurrent('tells the model which host did not answer, and leaves other errors alone', () =>
    serve(project, sdk, async (server) => {
      expect(await server.text('get', { path: '/quick' })).toBe('found');
      expect(await server.call('get', { path: '/silent' })).toMatchObject(
        failure(/^Tool failed: TimeoutError: 127\.0\.0\.1:\d+ did not answer in 1 s$/),
      );
      await expect(server.call('other')).rejects.toThrow('Unknown tool');
    }),
  );

  it.concurrent('neither repeats a slow request nor answers without it', () =>
    serve(project, sdk, async (server, upstream) => {
      let requests = 0;
      upstream.on('request', () => requests++);
      const answers = await Promise.all(['retried', 'swallowed'].map((name) => server.text(name, { path: '/slow' })));
      expect([answers, requests]).toEqual([['found', 'found'], 2]);
    }),
  );
});

describe('the same after the unsafe fixes', () => {
  let project: Scratch;
  beforeAll(async () => {
    project = await fixed(FILES, '--unsafe-fixes');
    expect(project.compile()).toEqual([]);
  });
  afterAll(() => project.remove());

  it('has no finding left under strict, and the same tools', async () => {
    expect(await project.lint('--preset', 'strict', ...RULE)).toEqual([]);
    const before = new Scratch(FILES);
    const tools = async (it: Scratch) => (await it.lint('--rule', 'no-unvalidated-url')).map(({ message }) => message);
    expect(await tools(project)).toEqual(await tools(before));
    expect((await tools(before)).join()).toContain('tool "post"');
    before.remove();
  });

  it('writes each constant and helper once, and wraps the handler once', () => {
    const text = Object.values(project.texts()).join('\n');
    expect(text.match(/(?<=const )\w+_TIMEOUT_MS|(?<=function )deadline|reportTimeouts(?=\()/g)?.sort()).toEqual([
      'COMMAND_TIMEOUT_MS',
      'READ_TIMEOUT_MS',
      'WRITE_TIMEOUT_MS',
      'deadline',
      'reportTimeouts',
    ]);
  });

  it('says which command did not finish', () =>
    serve(project, 'v1', async (server) => {
      expect(await server.call('command')).toMatchObject(failure(/node did not finish in \d+ s$/));
    }));

  it('reuses a constant whose number has been changed, and names that number', async () => {
    const edited = new Scratch(project.texts());
    edited.write('src/mcp-support.ts', edited.read('src/mcp-support.ts').replace('MS = 1000', 'MS = 7 * 1000'));
    edited.write('src/api.ts', edited.read('src/api.ts').replace('if (!reply.ok)', 'await fetch(BASE);\n  $&'));
    const support = edited.read('src/mcp-support.ts');
    expect(await edited.lint(...RULE)).toMatchObject([{ message: expect.stringContaining('timeout(7000)') }]);
    expect(await edited.lint('--fix', '--unsafe-fixes', ...RULE)).toEqual([]);
    expect(edited.read('src/mcp-support.ts')).toBe(support);
    edited.remove();
  });
});

it('ends a write when its request is cancelled, long before its deadline', async () => {
  const project = await fixed({ ...FILES, 'mcp-lint.json': {} }, '--unsafe-fixes');
  expect(project.compile()).toEqual([]);
  await serve(project, 'v1', async (server, upstream) => {
    const cancel = new AbortController();
    const call = server.call('post', { path: '/silent' }, { signal: cancel.signal });
    const [response] = await once(upstream, 'request');
    cancel.abort();
    await Promise.all([once(response, 'close'), expect(call).rejects.toThrow()]);
  });
  project.remove();
});

it("writes helpers that pass typescript-eslint's strictest preset", async () => {
  const { outcomes } = outcomesOf('require-timeout', {
    command: {
      top: `import { execFile } from 'node:child_process';\nimport { promisify } from 'node:util';\nconst run = (args: string[]) => promisify(execFile)('a', args);`,
      body: "await run(['--timeout', s]);",
    },
    axios: { top: `import axios from 'axios';`, body: `await axios.get('https://example.org');` },
  });
  const helpersIn = (text: string) => (text.match(/^function [^]*?^}$/gm) ?? []).map((it) => `export ${it}\n`).join('');
  const project = await fixed(FILES, '--unsafe-fixes');
  project.write(
    'src/more.ts',
    Object.values(outcomes)
      .map(({ text }) => helpersIn(text))
      .join(''),
  );
  project.write('tsconfig.json', JSON.stringify({ compilerOptions: { strict: true, types: ['node'] } }));
  const { default: plugin }: any = await import('@typescript-eslint/eslint-plugin');
  const eslint = new ESLint({
    cwd: project.root,
    overrideConfigFile: true,
    overrideConfig: [
      ...plugin.configs['flat/strict-type-checked'],
      { languageOptions: { parserOptions: { project: true, tsconfigRootDir: project.root } } },
    ],
  });
  const results = await eslint.lintFiles(['src/mcp-support.ts', 'src/more.ts']);
  expect(project.read('src/more.ts')).toMatch(/function unlessTimed[^]*function noAnswer/);
  expect(results.flatMap(({ messages }) => messages)).toEqual([]);
  project.remove();
});

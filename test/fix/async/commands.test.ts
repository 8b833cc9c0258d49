import { server, testCases, type Case } from './cases.js';

const CHILD = "import { execFileSync, execSync, spawnSync } from 'node:child_process';\n";
const PROMISIFIED = { lacks: ['mcp-support', 'commandError'] };

testCases('the form of a command', {
  'promisify, where nothing differs': {
    files: server(
      CHILD,
      "{\n  const text = execFileSync('echo', ['a'], { encoding: 'utf8' });\n  return reply(text);\n}",
    ),
    has: [
      'const execFilePromise = promisify(execFile);',
      "const { stdout: text } = await execFilePromise('echo', ['a']",
    ],
    gives: ['a\n'],
    ...PROMISIFIED,
  },
  'promisify, for bytes that are decoded at once': {
    files: server(CHILD, "execSync('ls', { stdio: 'pipe' }).toString().trim()"),
    has: ['promisify(exec)', ').stdout.trim()'],
    gives: ['a.txt'],
    ...PROMISIFIED,
  },
  'a helper, where the exit code is read': {
    files: server(
      CHILD,
      "{\n  try { execSync('ls missing', { stdio: 'pipe' }); } catch (error: any) { return reply(error.status > 0); }\n  return reply('found');\n}",
    ),
    has: ['await execAsync('],
    gives: ['true'],
  },
  'a helper, where the child may read stdin': {
    files: server(CHILD, "execFileSync('sort', { encoding: 'utf8' })"),
    has: ["await execFileAsync('sort', [], {"],
  },
  'a type that the support code needs too': {
    files: server(
      `${CHILD}import type { SpawnSyncOptions } from 'child_process';\nconst options = { cwd: '/' } satisfies SpawnSyncOptions;`,
      "execSync('pwd', options).length",
    ),
    lacks: ['SpawnSyncOptions2'],
  },
  'a module that is loaded in the handler': {
    files: server(
      '',
      "async () => {\n  const { execSync } = await import('node:child_process');\n  return reply(execSync('echo a'));\n}",
    ),
    lacks: ['execSync }'],
  },
  "execa's stdin": {
    files: server("import { execaSync } from 'execa';", "execaSync('cat').stdout"),
    has: ["(await execa('cat', { input: '' })).stdout"],
  },
  'a list for some callers and options for others': {
    files: server(
      `${CHILD}const run = (rest: any) => spawnSync('ls', rest).status;`,
      "[run(['-l']), run({ cwd: '/' })]",
    ),
    refused: 'options for others',
  },
  'a limit of 0, which the two forms read differently': {
    files: server(CHILD, "execSync('ls', { maxBuffer: 0 })"),
    refused: 'write `Infinity`',
  },
  'streams of which some are captured and some shared': {
    files: server(CHILD, "execSync('cat', { stdio: ['inherit', 'pipe', 'pipe'] })"),
    refused: 'shares others',
  },
});

/** A tool that tells some fields of a call's result or of its error. */
const telling = (call: string, fields: string) => `{
  const tell = (it: any) => reply(JSON.stringify([${fields}]));
  try { return tell(${call}); } catch (error) { return tell(error); }
}`;
const probe = (call: string, fields: string, gives: unknown[], more: Partial<Case> = {}): Case => ({
  files: server(CHILD, telling(call, fields)),
  gives: [JSON.stringify(gives)],
  ...more,
});

const FAILURE = 'it.status, it.signal, it.code';
const BIG = "'head', ['-c', '2000000', '/dev/zero']";
const TRAPS = `'sh', ['-c', 'trap "exit 0" TERM; while :; do sleep 0.05; done']`;
const WAITS = { has: ['await spawnAndWait('] };

testCases('the contract of a command', {
  'bytes that are no text': probe(`execSync("printf '\\\\377\\\\376'")`, "Buffer.isBuffer(it), it.toString('hex')", [
    true,
    'fffe',
  ]),
  input: probe("execSync('cat', { input: 'given', encoding: 'utf8' })", 'it', ['given']),
  'input that is never read': probe("spawnSync('true', { input: 'x'.repeat(1e6) })", 'it.status', [0]),
  'a closed stdin': probe("execSync('cat')", 'it.length', [0]),
  'options in second place': probe("execFileSync('pwd', { cwd: '/', encoding: 'utf8' })", 'it', ['/\n']),
  'an exit code, with the output': probe(
    "execSync('echo out; echo err >&2; exit 3', { stdio: 'pipe' })",
    `${FAILURE}, String(it.stdout), String(it.stderr), it.message`,
    [3, null, null, 'out\n', 'err\n', 'Command failed: echo out; echo err >&2; exit 3\nerr\n'],
  ),
  'a death by a signal': probe("execFileSync('sh', ['-c', 'kill -9 $$'])", FAILURE, [null, 'SIGKILL', null]),
  'a missing program': probe("execFileSync('no-such-program', ['x'])", FAILURE, [null, null, 'ENOENT']),
  'too much output': probe(`execFileSync(${BIG})`, 'it.code', ['ENOBUFS']),
  'no limit on output': probe(`execFileSync(${BIG}, { maxBuffer: Infinity })`, 'it.length', [2e6]),
  'a limit that is undefined': probe(`execFileSync(${BIG}, { maxBuffer: undefined })`, 'it.length', [2e6]),
  'a timeout': probe("execSync('exec sleep 60', { timeout: 50 })", FAILURE, [null, 'SIGTERM', 'ETIMEDOUT']),
  'a timeout that the child traps': probe(`execFileSync(${TRAPS}, { timeout: 300 })`, 'it.code', ['ETIMEDOUT']),
  'the message of a timeout': probe(
    "execFileSync('sleep', ['60'], { timeout: 50 })",
    '/sleep (?:ETIMEDOUT|did not finish in 0.05 s .ETIMEDOUT.)$/.test(it.message)',
    [true],
  ),

  'spawnSync of a command that fails': probe(
    "spawnSync('sh', ['-c', 'echo out; exit 4'], { encoding: 'utf8' })",
    'it.status, it.signal, it.error, it.output',
    [4, null, null, [null, 'out\n', '']],
  ),
  'spawnSync of a missing program': probe("spawnSync('no-such-program')", 'it.status, it.error.code', [null, 'ENOENT']),
  'spawnSync in a folder that is a file': probe("spawnSync('ls', { cwd: 'a.txt' })", 'it.status, it.error.code', [
    null,
    'ENOTDIR',
  ]),
  'spawnSync with too much output': probe(`spawnSync(${BIG})`, 'it.error.code', ['ENOBUFS']),
  'spawnSync with a timeout': probe(
    "spawnSync('sleep', ['60'], { timeout: 50 })",
    'it.status, it.signal, it.error.code',
    [null, 'SIGTERM', 'ETIMEDOUT'],
  ),
  'spawnSync with output that is ignored': probe(`spawnSync(${BIG}, { stdio: 'ignore' })`, 'it.status, it.error', [
    0,
    null,
  ]),

  'output that is ignored': probe(
    "void execSync('cat; head -c 2000000 /dev/zero', { stdio: 'ignore' })",
    'it',
    [null],
    WAITS,
  ),
  'shared streams, and an exit code': probe(
    "execSync('exit 5', { stdio: 'inherit' })",
    `${FAILURE}, it.message`,
    [5, null, null, 'Command failed: exit 5'],
    WAITS,
  ),
  'shared streams, and a missing program': probe(
    "execFileSync('no-such-program', { stdio: 'inherit' })",
    FAILURE,
    [null, null, 'ENOENT'],
    WAITS,
  ),
  'ignored streams, and a timeout that the child traps': probe(
    `execFileSync(${TRAPS}, { stdio: 'ignore', timeout: 300 })`,
    'it.code',
    ['ETIMEDOUT'],
    WAITS,
  ),
});

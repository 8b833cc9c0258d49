import type { Helper } from '../kit/helper.js';

/**
 * The lock that synchronous code holds without saying so. Only the code that an operation resumes runs between the two
 * immediates, so only that code can find the lock free and take it again.
 */
export const IN_TURN: Helper = {
  name: 'inTurn',
  code: `
/**
 * Makes an operation wait for its turn. The caller then keeps the turn until it waits for something else, so a run of
 * such operations is as atomic as synchronous code. Every copy of this function shares one queue.
 * @mcp-lint inTurn
 */
function inTurn<Operation extends (...args: never[]) => Promise<unknown>>(operation: Operation): Operation {
  const shared = globalThis as { mcpTurns?: { busy: boolean; waiting: (() => void)[] } };
  const turns = (shared.mcpTurns ??= { busy: false, waiting: [] });
  return (async (...args: never[]) => {
    if (turns.busy) await new Promise<void>((resume) => turns.waiting.push(resume));
    turns.busy = true;
    try {
      return await operation(...args);
    } finally {
      await new Promise<void>((resume) => {
        // Between these two, nothing runs but the caller. All that it starts goes ahead of the others.
        let others = turns.waiting;
        setImmediate(() => {
          others = turns.waiting;
          turns.waiting = [];
          turns.busy = false;
          resume(undefined);
        });
        setImmediate(() => {
          turns.waiting = turns.waiting.concat(others);
          if (!turns.busy) turns.waiting.shift()?.();
        });
      });
    }
  }) as Operation;
}`,
};

export const TAKE_TURN: Helper = {
  name: 'takeTurn',
  needs: [IN_TURN],
  code: `
/**
 * Takes the turn ahead of code that uses state which others change during theirs.
 * @mcp-lint takeTurn
 */
function takeTurn(): Promise<void> {
  return inTurn(() => Promise.resolve())();
}`,
};

const PATH_EXISTS: Helper = {
  name: 'pathExists',
  imports: { 'fs/promises': ['access'] },
  code: `
/**
 * \`existsSync\` without the blocking.
 * @mcp-lint pathExists
 */
async function pathExists(path: string | Buffer | URL): Promise<boolean> {
  try {
    await access(path);
    return true;
  } catch {
    return false;
  }
}`,
};

export const IGNORE_MISSING: Helper = {
  name: 'ignoreMissing',
  code: `
/** Turns the error for a missing file into undefined. */
function ignoreMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return undefined;
  throw error;
}`,
};

const SPAWN: Helper = {
  name: 'spawnAsync',
  imports: { child_process: ['spawn'], os: ['constants'] },
  types: { child_process: ['SpawnSyncOptions', 'SpawnSyncReturns'] },
  code: `
/**
 * \`spawnSync\` without the blocking: the same options and the same result.
 * @mcp-lint spawnAsync
 */
async function spawnAsync<Encoding extends SpawnSyncOptions['encoding'] = 'buffer'>(
  file: string,
  args: readonly string[] = [],
  options: Omit<SpawnSyncOptions, 'encoding'> & { encoding?: Encoding } = {},
): Promise<SpawnSyncReturns<Encoding extends BufferEncoding ? string : ReturnType<typeof Buffer.concat>>> {
  const { input, encoding, timeout, maxBuffer, ...rest } = { maxBuffer: 1024 * 1024, ...options };
  const text = encoding === 'buffer' ? undefined : ((encoding ?? undefined) as BufferEncoding | undefined);
  const describe = ({ errno, code }: Partial<NodeJS.ErrnoException>, [path, ...spawnargs]: string[]): Error => {
    const syscall = \`spawnSync \${path}\`;
    return Object.assign(new Error(\`\${syscall} \${code}\`), { errno, code, syscall, path, spawnargs });
  };
  const absent = parseInt(process.versions.node) > 20 ? undefined : null;
  const unstarted = { status: null, signal: null, output: null, pid: 0, stdout: absent, stderr: absent };
  let child: ReturnType<typeof spawn>;
  try {
    child = spawn(file, args, rest);
  } catch (cause) {
    // Some failures to start are thrown, such as a \`cwd\` that is a file.
    if ((cause as NodeJS.ErrnoException).syscall !== 'spawn') throw cause;
    const shell = rest.shell === true ? (process.env['ComSpec'] ?? '/bin/sh') : rest.shell;
    const words = shell ? [shell, '-c', [file, ...args].join(' ')] : [file, ...args];
    return { error: describe(cause as NodeJS.ErrnoException, words), ...unstarted } as never;
  }
  const words = [child.spawnfile, ...child.spawnargs.slice(1)];
  if (!child.pid) {
    const cause = await new Promise<NodeJS.ErrnoException>((resolve) => child.on('error', resolve));
    return { error: describe(cause, words), ...unstarted } as never;
  }
  let error: Error | undefined;
  const fail = (code: 'ETIMEDOUT' | 'ENOBUFS'): void => {
    error ??= describe({ errno: -constants.errno[code], code }, words);
    child.kill(rest.killSignal);
    for (const stream of child.stdio) stream?.destroy();
  };
  const timer = timeout ? setTimeout(() => fail('ETIMEDOUT'), timeout) : undefined;
  let size = 0;
  const captured = [child.stdout, child.stderr].map((stream) => {
    const chunks: Buffer[] = [];
    stream?.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      if (maxBuffer && (size += chunk.length) > maxBuffer) fail('ENOBUFS');
    });
    return stream ? chunks : undefined;
  });
  child.on('error', (cause: NodeJS.ErrnoException) => (error ??= describe(cause, words)));
  // A child may end without reading its input.
  child.stdin?.on('error', () => undefined).end(typeof input === 'string' ? Buffer.from(input, text) : input);
  return new Promise((resolve) => {
    child.on('close', (status, signal) => {
      clearTimeout(timer);
      const buffers = captured.map((chunks) => chunks && Buffer.concat(chunks));
      const [stdout, stderr] = buffers.map((bytes) => (text ? bytes?.toString(text) : bytes) ?? null);
      const output = [null, stdout, stderr];
      resolve({ ...(error && { error }), status, signal, output, pid: child.pid, stdout, stderr } as never);
    });
  });
}`,
};

const EXEC_FILE: Helper = {
  name: 'execFileAsync',
  needs: [SPAWN],
  types: { child_process: ['SpawnSyncOptions'] },
  code: `
/**
 * \`execFileSync\` without the blocking: the same options, result and errors.
 * @mcp-lint execFileAsync
 */
async function execFileAsync<Encoding extends SpawnSyncOptions['encoding'] = 'buffer'>(
  file: string,
  args: readonly string[] = [],
  options: Omit<SpawnSyncOptions, 'encoding'> & { encoding?: Encoding } = {},
): Promise<Encoding extends BufferEncoding ? string : ReturnType<typeof Buffer.concat>> {
  const result = await spawnAsync(file, args, options);
  if (!options.stdio && result.stderr) process.stderr.write(result.stderr);
  if (!result.error && result.status === 0) return result.stdout;
  const details = result.stderr?.length ? \`\\n\${result.stderr.toString()}\` : '';
  const failure = new Error(\`Command failed: \${[options.argv0 ?? file, ...args].join(' ')}\${details}\`);
  throw Object.assign(result.error ?? failure, result);
}`,
};

const EXEC: Helper = {
  name: 'execAsync',
  needs: [EXEC_FILE],
  types: { child_process: ['SpawnSyncOptions'] },
  code: `
/**
 * \`execSync\` without the blocking: the same options, result and errors.
 * @mcp-lint execAsync
 */
function execAsync<Encoding extends SpawnSyncOptions['encoding'] = 'buffer'>(
  command: string,
  options: Omit<SpawnSyncOptions, 'encoding'> & { encoding?: Encoding } = {},
): Promise<Encoding extends BufferEncoding ? string : ReturnType<typeof Buffer.concat>> {
  return execFileAsync(command, [], { ...options, shell: typeof options.shell === 'string' ? options.shell : true });
}`,
};

/** The twins that we write, by name. */
export const SUPPORT_TWINS: ReadonlyMap<string, Helper> = new Map(
  [PATH_EXISTS, SPAWN, EXEC_FILE, EXEC].map((helper) => [helper.name, helper]),
);

/** An array method whose callback is awaited for one item after another. `List` also fits a union of lists. */
function inOrder(method: string, answer: string, result: string, body: string): [string, Helper] {
  const name = `${method}InOrder`;
  const code = `
/** \`${method}\` with a callback that is awaited for one item at a time. */
async function ${name}<List extends readonly unknown[]${answer === 'unknown' ? '' : ', Result'}>(
  items: List,
  callback: (item: List[number], index: number) => ${answer === 'unknown' ? answer : `${answer} | Promise<${answer}>`},
): Promise<${result}> {
${body.replace(/^/gm, '  ')}
}`;
  return [method, { name, code }];
}

// The list is copied, because another request may change it during a wait.
const each = (step: string): string => `for (const [index, item] of [...items.entries()]) ${step}`;
const ANSWER = 'await callback(item, index)';
const collect = (type: string, step: string, end = ''): string =>
  `const results: ${type}[] = [];\n${each(step)}\nreturn results${end};`;

const FOR_EACH: Helper = {
  name: 'forEachInOrder',
  code: `
/** \`forEach\` with a callback that is awaited for one item at a time. */
async function forEachInOrder<Key, Item>(
  items: { entries(): Iterable<[Key, Item]> },
  callback: (item: Item, key: Key) => unknown,
): Promise<void> {
  for (const [key, item] of [...items.entries()]) await callback(item, key);
}`,
};

const REDUCE: Helper = {
  name: 'reduceInOrder',
  code: `
/** \`reduce\` with a callback that is awaited for one item at a time. */
async function reduceInOrder<Item, Total>(
  items: readonly Item[],
  callback: (total: Total, item: Item, index: number) => Total | Promise<Total>,
  total: Total,
): Promise<Total> {
  for (const [index, item] of [...items.entries()]) total = await callback(total, item, index);
  return total;
}`,
};

/** What stands in for an array method once its callback is async. */
export const IN_ORDER: ReadonlyMap<string, Helper> = new Map([
  inOrder('map', 'Result', 'Result[]', collect('Result', `results.push(${ANSWER});`)),
  inOrder(
    'flatMap',
    'Result | readonly Result[]',
    'Result[]',
    collect('Result', `results.push(...([${ANSWER}].flat() as Result[]));`),
  ),
  inOrder('filter', 'unknown', 'List[number][]', collect('List[number]', `if (${ANSWER}) results.push(item);`)),
  inOrder('find', 'unknown', 'List[number] | undefined', `${each(`if (${ANSWER}) return item;`)}\nreturn undefined;`),
  inOrder('findIndex', 'unknown', 'number', `${each(`if (${ANSWER}) return index;`)}\nreturn -1;`),
  inOrder('some', 'unknown', 'boolean', `${each(`if (${ANSWER}) return true;`)}\nreturn false;`),
  inOrder('every', 'unknown', 'boolean', `${each(`if (!(${ANSWER})) return false;`)}\nreturn true;`),
  ['forEach', FOR_EACH],
  ['reduce', REDUCE],
]);

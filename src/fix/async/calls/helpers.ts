// The support code for file calls and commands.
import type { Helper } from '../../kit/helper.js';

export const PATH_EXISTS: Helper = {
  name: 'pathExists',
  imports: { 'fs/promises': ['access'] },
  code: `
/** \`existsSync\` without the blocking. @mcp-lint pathExists */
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
/** Turns the error for a missing file into undefined. @mcp-lint ignoreMissing */
function ignoreMissing(error: unknown): undefined {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
  throw error;
}`,
};

export const REPLACE_FILE: Helper = {
  name: 'replaceFile',
  imports: {
    crypto: ['randomUUID'],
    'fs/promises': ['chmod', 'chown', 'lstat', 'realpath', 'rename', 'rm', 'writeFile'],
  },
  types: { fs: ['WriteFileOptions'] },
  code: `
/**
 * Writes a file by a rename, so that neither a reader nor a crash finds half of it. Its mode, owner and links stay.
 * @mcp-lint replaceFile
 */
async function replaceFile(path: string | URL, data: string | Uint8Array, options?: WriteFileOptions): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const old = await lstat(target).catch(() => undefined);
  const isPlain = !old || (old.isFile() && old.nlink === 1 && (old.mode & 0o200) !== 0);
  const { flag = 'w', mode } = typeof options === 'string' ? {} : { ...options };
  if (!isPlain || flag !== 'w' || typeof target !== 'string') return writeFile(path, data, options);
  const draft = \`\${target}.\${randomUUID()}.tmp\`;
  try {
    await writeFile(draft, '', { mode: old?.mode ?? mode });
    if (old) await chown(draft, old.uid, old.gid).then(() => chmod(draft, old.mode));
  } catch {
    // The folder takes no new file, or the file is another user's.
    await rm(draft, { force: true }).catch(() => undefined);
    return writeFile(path, data, options);
  }
  await writeFile(draft, data, options)
    .then(() => rename(draft, target))
    .finally(() => rm(draft, { force: true }));
}`,
};

const COMMAND_ERROR: Helper = {
  name: 'commandError',
  types: { child_process: ['ChildProcess'] },
  code: `
/** A command's failure as the synchronous calls tell it: the exit code is \`status\`, and a timeout says so. */
function commandError(command: string, child: ChildProcess, error: Error | null, timeout = 0): Error | undefined {
  const code = error && 'code' in error ? error.code : undefined;
  if (error && typeof code === 'string') {
    const tooLong = { code: 'ENOBUFS', message: \`\${command}: \${error.message} (ENOBUFS)\` };
    return Object.assign(error, code.endsWith('MAXBUFFER') ? tooLong : {}, { status: null });
  }
  const ending = { status: child.exitCode, signal: child.signalCode };
  if (!child.killed) return error ? Object.assign(error, ending, { code: undefined }) : undefined;
  const late = new Error(\`\${command} did not finish in \${String(timeout / 1000)} s (ETIMEDOUT)\`);
  return Object.assign(late, ending, { code: 'ETIMEDOUT' });
}`,
};

const ENCODING = "<Encoding extends SpawnSyncOptions['encoding'] = 'buffer'>";
const OPTIONS = '{ input, ...options }: SpawnSyncOptions & { encoding?: Encoding } = {}';
const OUTPUT = 'Encoding extends BufferEncoding ? string : Buffer';
const FEED = `    // A command may end without reading its input.
    child.stdin?.on('error', () => undefined).end(input);`;

const EXEC_FILE: Helper = {
  name: 'execFileAsync',
  needs: [COMMAND_ERROR],
  imports: { child_process: ['execFile'] },
  types: { child_process: ['SpawnSyncOptions'] },
  code: `
/** \`execFileSync\` without the blocking: it closes stdin, and gives the output. @mcp-lint execFileAsync */
function execFileAsync${ENCODING}(
  file: string,
  args: readonly string[] = [],
  ${OPTIONS},
): Promise<${OUTPUT}> {
  return new Promise((resolve, reject) => {
    const settings = { encoding: 'buffer', ...options };
    const child = execFile(file, args, settings, (cause, stdout, stderr) => {
      const error = commandError(file, child, cause, options.timeout);
      if (error) reject(Object.assign(error, { stdout, stderr }));
      else resolve(stdout as ${OUTPUT});
    });
${FEED}
  });
}`,
};

const EXEC: Helper = {
  name: 'execAsync',
  needs: [EXEC_FILE],
  types: { child_process: ['SpawnSyncOptions'] },
  code: `
/** \`execSync\` without the blocking. @mcp-lint execAsync */
function execAsync${ENCODING}(
  command: string,
  options: SpawnSyncOptions & { encoding?: Encoding } = {},
): Promise<${OUTPUT}> {
  return execFileAsync<Encoding>(command, [], { ...options, shell: options.shell ?? true });
}`,
};

const SPAWN: Helper = {
  name: 'spawnAsync',
  needs: [COMMAND_ERROR],
  imports: { child_process: ['execFile'] },
  types: { child_process: ['SpawnSyncOptions', 'SpawnSyncReturns'] },
  code: `
/** \`spawnSync\` without the blocking: a command that fails gives a result too. @mcp-lint spawnAsync */
function spawnAsync${ENCODING}(
  file: string,
  args: readonly string[] = [],
  ${OPTIONS},
): Promise<SpawnSyncReturns<${OUTPUT}>> {
  const ended = new Promise<unknown>((resolve) => {
    const settings = { encoding: 'buffer', ...options };
    const child = execFile(file, args, settings, (cause, stdout, stderr) => {
      const hasRun = typeof cause?.code !== 'string';
      const error = commandError(file, child, hasRun ? null : cause, options.timeout);
      const ending = { status: hasRun ? child.exitCode : null, signal: child.signalCode, error };
      resolve({ ...ending, pid: child.pid ?? 0, stdout, stderr, output: [null, stdout, stderr] });
    });
${FEED}
  }).catch((error: unknown) => {
    // Some failures to start, such as arguments that are too long, are thrown at once.
    if (error instanceof Error && 'syscall' in error) return { status: null, signal: null, pid: 0, error };
    throw error;
  });
  return ended as Promise<SpawnSyncReturns<${OUTPUT}>>;
}`,
};

export const SPAWN_AND_WAIT: Helper = {
  name: 'spawnAndWait',
  needs: [COMMAND_ERROR],
  imports: { child_process: ['spawn'], events: ['once'] },
  types: { child_process: ['SpawnSyncOptions'] },
  code: `
/** Runs a command whose output is not captured, and rejects unless it succeeds. @mcp-lint spawnAndWait */
async function spawnAndWait(file: string, args: readonly string[], options: SpawnSyncOptions): Promise<void> {
  const { timeout, ...settings } = options;
  const child = spawn(file, args, settings);
  const timer = timeout ? setTimeout(() => child.kill(options.killSignal), timeout) : undefined;
  await once(child, 'close').finally(() => {
    clearTimeout(timer);
  });
  const cause = child.exitCode === 0 ? null : new Error(\`Command failed: \${[file, ...args].join(' ')}\`);
  const error = commandError(file, child, cause, timeout);
  if (error) throw error;
}`,
};

/** The helpers that stand in for Node's blocking commands, by the name of each. */
export const COMMAND_HELPERS: Readonly<Record<string, Helper>> = {
  execSync: EXEC,
  execFileSync: EXEC_FILE,
  spawnSync: SPAWN,
};

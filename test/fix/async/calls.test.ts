// Calls other than commands: their asynchronous forms, descriptors, the project's own counterparts, and what stays.
import { FS, READ, server, testCases } from './cases.js';

testCases('the asynchronous form of a call', {
  'key derivation': {
    files: server(
      "import crypto from 'node:crypto';",
      "crypto.pbkdf2Sync('a', 'b', 1, 8, 'sha256').toString('hex') + crypto.hkdfSync('sha256', 'a', 'b', 'c', 8).byteLength",
      "crypto.generateKeyPairSync('ed25519').publicKey.type",
    ),
  },
  'a promisified function that a local hides': {
    files: server(
      "import zlib from 'node:zlib';\nimport { promisify } from 'node:util';\nconst gzip = promisify(zlib.gzip);",
      "{\n  const gzip = true;\n  return reply(gzip && zlib.gzipSync('a').length);\n}",
    ),
  },
  'the real path': { files: server(FS, "fs.realpathSync('/tmp/..')"), has: ['promisify(fs.realpath)'] },
  'a file that may be missing': {
    files: server(
      FS,
      "[fs.existsSync('a.txt'), fs.existsSync('b'), fs.statSync('b', { throwIfNoEntry: false })?.size]",
    ),
    gives: ['true,false,'],
  },
  'a recursive listing': { files: server(FS, "fs.readdirSync('.', { recursive: true })"), caveat: 'another order' },
  'a function that may be replaced': {
    files: server(`${FS}const load = (read = fs.readFileSync) => read('a.txt');`, 'load()'),
    refused: 'may be replaced',
  },
  stdin: { files: server(FS, 'fs.readFileSync(0)'), refused: 'a descriptor' },
});

testCases('a descriptor', {
  'that stays in its function becomes a FileHandle': {
    files: server(
      FS,
      `{
  const fd = fs.openSync('a.txt', 'r+');
  try {
    const bytes = Buffer.alloc(3);
    const count = fs.readSync(fd, bytes, 0, 3, 0);
    fs.writeSync(fd, 'A', 0);
    return reply([count, bytes, fs.fstatSync(fd).size, fs.readFileSync(fd, 'utf8')]);
  } finally {
    fs.closeSync(fd);
  }
}`,
    ),
    has: ['const { bytesRead: count } = await fd.read(bytes, 0, 3, 0);', 'await fd.close();'],
    gives: ['3,alp,5,Alpha'],
  },
  'that is opened later changes its type': {
    files: server(
      FS,
      `{
  let fd: number | undefined;
  try {
    fd = fs.openSync('a.txt', 'r');
    return reply(fs.readSync(fd, Buffer.alloc(9), 0, 9, 0));
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}`,
    ),
    has: ['let fd: FileHandle | undefined;'],
    gives: ['5'],
  },
  'that is handed on stays a number': {
    files: server(
      `${FS}const put = (fd: number) => fs.writeSync(fd, 'abc');`,
      "{\n  const fd = fs.openSync('b.txt', 'w');\n  const count = put(fd);\n  fs.closeSync(fd);\n  return reply(count);\n}",
    ),
    lacks: ['FileHandle', 'fd.close'],
    gives: ['3'],
  },
});

const PAIR = `${FS}export function loadSync(): string { return ${READ}; }
export async function load(): Promise<string> { return fs.promises.readFile('a.txt', 'utf8'); }\n`;
const EXISTS = `import { access } from 'node:fs/promises';
export async function isThere(path: string) {
  try { await access(path); return true; } catch { return false; }
}\n`;
const ASKS = "[fs.existsSync('a.txt'), fs.existsSync('b.txt')]";

testCases("the project's own asynchronous code", {
  'a counterpart is called in place of the function': {
    files: { 'load.ts': PAIR, 'server.ts': server("import { loadSync } from './load.js';", 'loadSync().trim()') },
    has: ["import { load } from './load.js';", '(await load()).trim()', `loadSync(): string { return ${READ}; }`],
    caveat: 'only its name says',
  },
  'a private function that has lost its last caller goes': {
    files: server(PAIR.replaceAll('export ', ''), 'loadSync()'),
    lacks: ['loadSync'],
  },
  'a counterpart of a method': {
    files: server(
      `${FS}class Store {\n  read() { return ${READ}; }\n  async readAsync() { return fs.promises.readFile('a.txt', 'utf8'); }\n}`,
      'new Store().read()',
    ),
    has: ['await new Store().readAsync()'],
  },
  'a counterpart that only wraps the function is none': {
    files: server(
      `${FS}function load() { return ${READ}; }\nexport async function loadAsync() { return load(); }`,
      'load()',
    ),
    has: ['async function load()', 'reply(await load())'],
  },
  'its test for a file': {
    files: { 'files.ts': EXISTS, 'server.ts': server(FS, ASKS) },
    has: ["import { isThere } from './files.js';", "await isThere('b.txt')"],
    lacks: ['pathExists'],
  },
  'its test for a file, in a module that starts work as it loads': {
    files: { 'files.ts': `${EXISTS}console.error('loaded');\n`, 'server.ts': server(FS, ASKS) },
    has: ["await pathExists('b.txt')"],
  },
});

const LOG = `${FS}function log(line: string) { fs.appendFileSync('a.log', line); }`;
const STAYS = `${FS}import { execSync } from 'node:child_process';\nclass Job { id = execSync('echo a'); }`;

testCases('a call that is not worth a wait', {
  'a logger': {
    files: server(
      `${LOG}\nconst warn = (line: string) => log(line);`,
      ...['log', 'log', 'warn', 'warn'].map((it) => `{ ${it}('a'); return reply(1); }`),
    ),
    refused: 'would have to await the logger',
  },
  'but one function that adds to a file is no logger': {
    files: server(LOG, "{ log('a'); return reply(1); }"),
    has: ["await log('a')"],
  },
  'a read beside a command that stays': {
    files: server(STAYS, `new Job().id + ${READ}`),
    refused: 'blocks the same requests for longer',
  },
  'but not where another tool gains from it': {
    files: server(`${STAYS}\nconst load = () => ${READ};`, 'new Job().id + load()', 'load()'),
    has: ['reply(await load())'],
    refused: 'a class field',
  },
});

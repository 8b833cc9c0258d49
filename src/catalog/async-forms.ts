import { expand, lastMemberOf } from './paths.js';

/** The asynchronous form of a blocking call, and what it takes to keep the contract. */
export interface AsyncForm {
  /** Its name: in `module`, or beside the blocking call, or among our support code. */
  name: string;
  /** The module that exports it, where that is not the blocking call's own. */
  module?: string;
  /** The way to it from the blocking call's owner, where that is not its name. Empty for the owner itself. */
  member?: string;
  /** The library has none, so the project gets a helper. */
  isMissing?: true;
  /** The method of a `FileHandle` that does the same. */
  ofHandle?: string;
  /** It takes a callback. */
  promisify?: true;
  /** What it resolves to, where `promisify` cannot tell from its overloads. */
  resolves?: string;
  /** It needs this many arguments, the last of which may be null. */
  arity?: number;
  /** It has no default for an argument that the blocking form may leave out. */
  fewestArguments?: number;
  /** It may be missing from the module's named exports, and is surely on the default one. */
  onDefault?: true;
  /** It needs its receiver. */
  method?: true;
  /** The blocking form's value is this field of its value. */
  field?: string;
  /** The form to use where argument 0 is a descriptor. */
  forDescriptor?: AsyncForm;
  /** Its child's stdin stays open unless one of these options is set. An empty text in the first closes it. */
  closeStdin?: readonly [string, ...string[]];
  /** The option that, when false, makes the blocking form give undefined for a missing file. */
  missingOption?: string;
  /** What may differ: always, or where an option is set. A `fatal` difference stops the fix. */
  differs?: readonly { option?: string; how: string; fatal?: true }[];
}

const forms = new Map<string, AsyncForm>();

/** `form` is given the last name of each path, without its `Sync`. */
function add(pattern: string, form: (name: string) => Partial<AsyncForm> = () => ({})): void {
  for (const path of expand(pattern)) {
    const name = lastMemberOf(path).replace(/Sync$/, '');
    forms.set(path, { name, ...forms.get(path), ...form(name) });
  }
}

const SIGNAL = { option: 'signal', how: 'the `signal` option, which was ignored, now takes effect' };
const ORDER = { how: 'the paths may come in another order' };
const RECURSIVE = { option: 'recursive', how: 'a recursive listing comes in another order' };
const BY_PATH =
  'access,appendFile,chmod,chown,copyFile,cp,lchown,link,lstat,lutimes,mkdir,mkdtemp,readdir,readFile,readlink,' +
  'rename,rm,rmdir,stat,statfs,symlink,truncate,unlink,utimes,writeFile';
const BY_DESCRIPTOR = 'open,close,fstat,fsync,fdatasync,ftruncate,fchmod,fchown,futimes,read,readv,write,writev';
const EXTRA =
  'readJson,readJSON,writeJson,writeJSON,outputJson,outputJSON,outputFile,remove,emptyDir,emptydir,copy,move,' +
  'pathExists,ensureDir,mkdirp,mkdirs,ensureFile,createFile,ensureLink,createLink,ensureSymlink,createSymlink';

add(`fs.{${BY_PATH}}Sync`, (name) => ({ module: 'fs/promises', member: `promises.${name}` }));
// `fs.promises` has handles for descriptors, and a `realpath` that follows `link/..` elsewhere.
add(`fs.{${BY_DESCRIPTOR},realpath}Sync`, () => ({ promisify: true }));
add('fs.{close,fstat,fsync,fdatasync,ftruncate,fchmod,read,write,readFile,writeFile,appendFile}Sync', (name) => ({
  ofHandle: name.replace(/^f/, ''),
}));
add('fs.{readFile,writeFile,appendFile}Sync', (name) => ({ forDescriptor: { name, promisify: true } }));
add('fs.realpathSync.native', () => ({ name: 'realpath', module: 'fs/promises', member: undefined }));
add('fs.existsSync', () => ({ name: 'pathExists', isMissing: true }));
add(`fs-extra.{${BY_PATH},${BY_DESCRIPTOR},${EXTRA},realpath}Sync`, () => ({ onDefault: true }));
add('fs-extra.existsSync', () => ({ name: 'pathExists', onDefault: true }));
add('{fs,fs-extra}.read{,v}Sync', () => ({ field: 'bytesRead' }));
add('{fs,fs-extra}.readSync', () => ({ arity: 5 }));
add('{fs,fs-extra}.write{,v}Sync', () => ({ field: 'bytesWritten' }));
add('{fs,fs-extra}.{stat,lstat}Sync', () => ({ missingOption: 'throwIfNoEntry' }));
add('{fs,fs-extra}.readdirSync', () => ({ differs: [RECURSIVE] }));
add('{fs,fs-extra}.{readFile,writeFile}Sync', () => ({ differs: [SIGNAL] }));
add('{fs-extra.readJ{son,SON},jsonfile.readFile}Sync', () => ({
  differs: [
    { option: 'throws', how: 'the asynchronous form rejects for a missing file despite `throws`', fatal: true },
  ],
}));
add('jsonfile.writeFileSync');

const OPEN_STDIN = "if the child's stdin is a pipe, it now stays open, and a command that reads it never ends";
add('execa.{execa,execaCommand}Sync', () => ({
  closeStdin: ['input', 'inputFile', 'stdin', 'stdio'],
  differs: [
    { option: 'signal', how: 'the asynchronous form obeys or refuses `signal`, which was ignored', fatal: true },
    { option: 'stdio', how: OPEN_STDIN },
    { option: 'stdin', how: OPEN_STDIN },
    { option: 'all', how: '`all` now interleaves stdout and stderr, which came one after the other' },
    {
      how: 'its errors have another class and no `ETIMEDOUT` or `ENOBUFS`, and a timeout waits for whatever the child has started',
    },
  ],
}));

const CODECS = 'gzip,gunzip,deflate,inflate,deflateRaw,inflateRaw,unzip,{brotli,zstd}{Compress,Decompress}';
add(`zlib.{${CODECS}}Sync`, () => ({ promisify: true }));
add('crypto.{pbkdf2,scrypt,hkdf,argon2,generateKey,generateKeyPair}Sync', () => ({ promisify: true }));
add('crypto.scryptSync', () => ({ resolves: 'Buffer' }));
add('{bcrypt,bcryptjs,@node-rs/bcrypt}.{hash,compare}Sync');
add('bcryptjs.hashSync', () => ({ fewestArguments: 2 }));
add('@node-rs/{bcrypt.verify,argon2.hash,argon2.hashRaw,argon2.verify}Sync');

add('{glob.globSync,globby.globbySync,tinyglobby.globSync}', () => ({ differs: [ORDER] }));
add('fast-glob.sync', () => ({ name: 'default', member: '', differs: [ORDER] }));
add('{rimraf.rimrafSync,mkdirp.mkdirpSync,find-up.findUpSync}');
add('{which,write-file-atomic}.sync', () => ({ name: 'default', member: '' }));
add('which.sync', () => ({ differs: [{ option: 'nothrow', how: 'before version 3 it rejects despite `nothrow`' }] }));
add('del.deleteSync', () => ({ name: 'deleteAsync' }));

add('Deno.{readTextFile,readFile,writeTextFile,writeFile,truncate,remove,copyFile,stat,lstat,readLink,realPath}Sync');
add('Deno.{mkdir,chmod,chown,utime,makeTempDir,makeTempFile,rename,link,symlink}Sync');
add('{Deno.Command().output,Bun.password.{hash,verify}}Sync', () => ({ method: true }));
add('Deno.{writeFile,writeTextFile,Command().output}Sync', () => ({ differs: [SIGNAL] }));

/** Old versions of glob, execa and others have only these, beside a form that takes a callback or has another name. */
export const OLD_SPELLING = /^(?:sync|commandSync)$/;

/** Whether one of Node's blocking calls has this name. */
export const isBlockingName = (name: string): boolean =>
  forms.has(`fs.${name}`) || /^(?:exec|execFile|spawn)Sync$/.test(name);

export const asyncFormOf = (path: string): AsyncForm | undefined => forms.get(path);

// The whitelist behind safe fixes: the library values that share no state between requests. What is not here does.
import { expand, rootOf } from './paths.js';

/** What a pure call gives, or what a member is. A `promise` counts only where it is awaited at once. */
export type Purity = 'primitive' | 'object' | 'promise';

const CODECS = 'gzip,gunzip,deflate,inflate,deflateRaw,inflateRaw,unzip,brotliCompress,brotliDecompress';
const DERIVATIONS = 'pbkdf2,scrypt,hkdf,generateKey,generateKeyPair';

/** `name.*` stands for every member of `name` that has no row. */
const ROWS: Readonly<Record<Purity, readonly string[]>> = {
  primitive: [
    '{undefined,NaN,Infinity,__dirname,__filename}',
    '{String,Number,Boolean,BigInt,parseInt,parseFloat,isNaN,isFinite,atob,btoa,{en,de}codeURI{,Component}}',
    '{Math,Number,String,path,console}.*',
    '{JSON.stringify,Array.isArray,Object.{is,hasOwn},Date.{parse,UTC}}',
    'process.{platform,arch,version,pid,execPath,stderr.write}',
    'os.{EOL,homedir,tmpdir,platform,arch,type,release,hostname,availableParallelism}',
    'url.{fileURLToPath,URL.canParse}',
    'util.{format,inspect,isDeepStrictEqual,stripVTControlCharacters}',
    'crypto.{randomUUID,randomInt,timingSafeEqual,hash}',
    'buffer.Buffer.{byteLength,isBuffer,compare}',
    '{fs,fs.promises}.constants.*',
    'mcp-v{1,2}.{ErrorCode,ProtocolErrorCode}.*',
    '{bcrypt,bcryptjs}.{hash,compare,genSalt}Sync',
    '{axios.isAxiosError,mcp-lint.keepInside}',
    '{Atomics.wait,Bun.sleepSync}',
  ],
  object: [
    '{Array,Map,Set,RegExp,SharedArrayBuffer,ArrayBuffer,{Uint,Int}{8,16,32}Array,Float{32,64}Array}',
    '{,Type,Range,Syntax}Error',
    '{JSON.parse,Array.{from,of},Object.{keys,values,entries,fromEntries,assign,freeze},structuredClone}',
    '{path.parse,url.{URL,URLSearchParams,pathToFileURL},util.{TextEncoder,TextDecoder}}',
    'buffer.Buffer.{from,concat,alloc}',
    `crypto.{createHash,createHmac,createCipheriv,createDecipheriv,randomBytes,{${DERIVATIONS}}Sync}`,
    `zlib.{${CODECS}}Sync`,
    'mcp-v{1,2}.{McpError,ProtocolError}',
    // A deadline on a read only turns its answer into an error.
    'AbortSignal.timeout',
    'mcp-lint.{ignoreMissing,deadline,noAnswer}',
  ],
  promise: [
    `{zlib.{${CODECS}},crypto.{${DERIVATIONS}},{bcrypt,bcryptjs}.{hash,compare,genSalt}}`,
    'timers.promises.setTimeout',
    'mcp-lint.runInWorker',
  ],
};

/** The roots under which no call writes a file, runs a program or changes the process, though it may keep state. */
const LEAVES_FILES_ALONE = expand(
  '{Object,Array,String,Number,Boolean,BigInt,Symbol,Math,JSON,Date,RegExp,Map,Set,WeakMap,WeakSet,Promise,Intl,' +
    'Reflect,Proxy,Atomics,DataView,AbortController,AbortSignal,DOMException,performance,console,queueMicrotask,' +
    'arguments,exports,module,path,url,os,util,crypto,zlib,buffer,events,timers,assert,querystring,string_decoder,' +
    'async_hooks,perf_hooks,readline,dns,http,https,fetch,Headers,Request,Response,FormData,Blob,axios,node-fetch,' +
    'undici,express,cors,bcrypt,bcryptjs,zod-to-json-schema,yaml,js-yaml,semver,uuid,nanoid,dayjs,date-fns,lodash,marked,turndown,cheerio,chalk,' +
    'mcp,mcp-v1,mcp-v2,fastmcp}',
);

/** The members of `process` that change nothing which a request reads. `process.env` is judged by its uses. */
const HARMLESS_OF_PROCESS =
  /^process\.(?:argv|cwd|exit|exitCode|on|once|off|stdin|stdout|stderr|versions|uptime|hrtime|memoryUsage|nextTick|title)\b/;

let rows: Map<string, Purity> | undefined;

export function purityOf(path: string): Purity | undefined {
  rows ??= new Map(
    Object.entries(ROWS).flatMap(([purity, patterns]) =>
      patterns.flatMap(expand).map((it) => [it, purity as Purity] as const),
    ),
  );
  return rows.get(path) ?? rows.get(path.replace(/\.[^.]*$/, '.*'));
}

export const leavesFilesAlone = (path: string): boolean =>
  LEAVES_FILES_ALONE.includes(rootOf(path)) || HARMLESS_OF_PROCESS.test(path) || purityOf(path) !== undefined;

/** Whether calling it reads settings into the environment, and does nothing else. */
export const loadsEnvironment = (path: string): boolean => /^(?:dotenv\b|process\.loadEnvFile$)/.test(path);

const BUILT_INS = [Object, Array, String, Number, RegExp, Map, Set, Date, Buffer, URLSearchParams];
const METHODS_OF_NODE = /^(?:is(?:File|Directory|SymbolicLink)|update|digest|final|[gs]etAuthTag|encode|decode)$/;

/** Whether a method of this name, on any value that the whitelist can make, is done when it returns. */
export const isSynchronousMethod = (name: string): boolean =>
  name !== 'constructor' && (METHODS_OF_NODE.test(name) || BUILT_INS.some(({ prototype }) => name in prototype));

/** The methods that give a primitive when they are called on one. */
export const PRIMITIVE_METHOD =
  /^(?:trim\w*|replace(?:All)?|to(?:Lower|Upper)Case|toString|toFixed|slice|substring|pad\w+|repeat|includes|\w+sWith)$/;

/** The methods of a string that leave a pattern's state as it was. */
export const MATCHING_METHOD = /^(?:replace|replaceAll|match|matchAll|split|search)$/;

/** The methods that leave a built-in collection as it is. */
export const READING_METHOD =
  /^(?:includes|has|get|at|join|indexOf|slice|concat|map|flatMap|filter|find|findIndex|some|every|forEach|keys|values|entries)$/;

/** The methods that change one. */
export const CHANGING_METHOD = /^(?:push|pop|shift|unshift|splice|sort|reverse|fill|set|add|delete|clear)$/;

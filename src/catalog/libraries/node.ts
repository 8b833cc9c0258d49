import type { Library } from '../types.js';

const docs = (page: string): string => `https://nodejs.org/api/${page}.html`;

const timers: Library = {
  name: 'node:timers',
  docs: docs('timers'),
  modules: { 'timers/promises': 'timers.promises' },
  globals: {
    setTimeout: 'timers.setTimeout',
    setInterval: 'timers.setInterval',
    setImmediate: 'timers.setImmediate',
    clearTimeout: 'timers.clearTimeout',
    clearInterval: 'timers.clearInterval',
    clearImmediate: 'timers.clearImmediate',
  },
  api: { 'timers.{setTimeout,setInterval,setImmediate}': { callbacks: 'later' } },
};

const process: Library = {
  name: 'node:process',
  docs: docs('process'),
  // SvelteKit's ways to the environment.
  modules: { '$env/dynamic/{private,public}': 'process', '$env/static/{private,public}': 'process.env' },
  api: {
    'process.{on,once,addListener,prependListener,prependOnceListener}': { callbacks: 'apart' },
    'process.{off,removeListener}': { callbacks: 'never' },
    '{process.exit,process.abort,Deno.exit}': { exits: true },
    '{process,Deno}.{chdir,umask}': {},
    '{process.loadEnvFile,Deno.env.set,Deno.env.delete}': {},
    '{Date,Date.now,performance.now,process.hrtime,process.hrtime.bigint,process.uptime,Bun.nanoseconds}': {
      clock: true,
    },
    'perf_hooks.performance': { is: 'performance' },
    'Atomics.wait': { blocks: 'sleep', sleeps: { argument: 3, onCell: true } },
  },
};

const path: Library = {
  name: 'node:path',
  docs: docs('path'),
  modules: { '{path/posix,path/win32,pathe,upath,@std/path{,/posix,/windows}}': 'path' },
  api: {
    'path.{posix,win32}': { is: 'path' },
    'path.{join,resolve,normalize}': { passes: 'normalised' },
    'path.resolve': { restartsAtRoot: true },
    'path.dirname': { keepsFolder: true },
    'path.sep': { equals: '/' },
    'path.joinSafe': { is: 'path.join' },
    'path.{normalizeSafe,normalizeTrim}': { is: 'path.normalize' },
    'path.relative': { passes: 'relative', folderAt: 0 },
    'path.{basename,extname}': { passes: 'basename' },
    'path.{toNamespacedPath,toUnix}': { returnsArgument: 0 },
    'path.{dirname,format}': { passes: 'converted' },
    '{process.cwd,Deno.cwd,os.homedir}()': { isUserFolder: true },
    'path.isAbsolute': { testsPath: 'absolute' },
    '{is-path-inside,path-is-inside}': { testsPath: 'inside', folderAt: 1 },
    'is-subdir': { testsPath: 'inside', folderAt: 0 },
    'sanitize-filename': { passes: 'basename' },
    filenamify: { passes: 'basename' },
  },
};

const url: Library = {
  name: 'node:url',
  docs: docs('url'),
  globals: { URL: 'url.URL', URLSearchParams: 'url.URLSearchParams' },
  api: {
    'url.{fileURLToPath,pathToFileURL,resolve,domainToASCII,domainToUnicode}': { passes: 'converted' },
    'url.fileURLToPath': { keepsSlash: true },
    'url.URLSearchParams': { passes: 'encoded' },
    '{querystring,qs,query-string}.stringify': { passes: 'encoded' },
    'querystring.{encode,escape}': { passes: 'encoded' },
    '{querystring,qs,query-string}.parse': { passes: 'parsed' },
    'querystring.unescape': { passes: 'converted' },
  },
};

const dns: Library = {
  name: 'node:dns',
  docs: docs('dns'),
  modules: { 'dns/promises': 'dns.promises' },
  api: {
    'dns{,.promises}{,.Resolver()}.{resolve,resolve4,resolve6,resolveAny}': { passes: 'address' },
    'dns{,.promises}.lookup': { passes: 'address' },
  },
};

const CODECS =
  'gzip,gunzip,deflate,inflate,deflateRaw,inflateRaw,unzip,brotliCompress,brotliDecompress,zstdCompress,zstdDecompress';

const zlib: Library = {
  name: 'node:zlib',
  docs: docs('zlib'),
  api: { [`zlib.{${CODECS}}{,Sync}`]: { passes: 'converted' }, [`zlib.{${CODECS}}Sync`]: { blocks: 'cpu' } },
};

const crypto: Library = {
  name: 'node:crypto',
  docs: docs('crypto'),
  api: {
    'crypto.{pbkdf2,scrypt,hkdf,argon2,generateKey,generateKeyPair,generatePrime,checkPrime}Sync': { blocks: 'cpu' },
    'crypto.randomBytes': { allocates: true },
    'crypto.hash': { passes: 'encoded' },
  },
};

const bytes: Library = {
  name: 'node:buffer',
  docs: docs('buffer'),
  globals: { Buffer: 'buffer.Buffer', TextDecoder: 'util.TextDecoder', TextEncoder: 'util.TextEncoder' },
  modules: { 'stream/consumers': 'stream.consumers' },
  api: {
    'buffer.Buffer.{from,concat}': { passes: 'converted' },
    'buffer.Buffer.{alloc,allocUnsafe}': { allocates: true },
    'buffer.Buffer.byteLength': { passes: 'length' },
    '{Uint8Array,Uint8Array.from,atob,btoa,decodeURI,encodeURI,structuredClone}': {
      passes: 'converted',
    },
    'util.{TextDecoder().decode,TextEncoder().encode,inspect,stripVTControlCharacters}': { passes: 'converted' },
    'string_decoder.StringDecoder().{write,end}': { passes: 'converted' },
    'stream.consumers.{text,buffer,arrayBuffer,blob}': { passes: 'converted' },
    'stream.consumers.json': { passes: 'parsed' },
    'stream.Readable.{from,fromWeb,toWeb}': { passes: 'converted' },
  },
};

const events: Library = {
  name: 'node:events',
  docs: docs('events'),
  modules: { '{events,eventemitter3}': 'events.EventEmitter' },
  api: { 'events.EventEmitter.EventEmitter': { is: 'events.EventEmitter' } },
};

export const node: readonly Library[] = [timers, process, path, url, dns, zlib, crypto, bytes, events];

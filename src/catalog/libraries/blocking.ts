import { urlOrOption } from '../rows.js';
import type { Library } from '../types.js';
import { MAKES_FOLDER, PROBES, reads, REPLACES, WALKS, writes } from './fs.js';

const globs: Library = {
  name: 'glob, fast-glob, globby, tinyglobby, klaw-sync, walk-sync',
  docs: 'https://github.com/isaacs/node-glob',
  api: {
    '{glob,fast-glob,globby,tinyglobby.glob}': WALKS,
    'glob.glob': { is: 'glob' },
    'fast-glob.{glob,async}': { is: 'fast-glob' },
    'globby.globby': { is: 'globby' },
    'glob.sync': { is: 'glob.globSync' },
    'fast-glob.globSync': { is: 'fast-glob.sync' },
    'globby.sync': { is: 'globby.globbySync' },
    '{glob.globSync,fast-glob.sync,globby.globbySync,tinyglobby.globSync}': { ...WALKS, blocks: 'file' },
    '{klaw-sync,walk-sync,walk-sync.entries}': { ...WALKS, blocks: 'file' },
    'glob.{globIterateSync,globStreamSync,Glob().walkSync}': { ...reads(), walks: true, blocks: 'file' },
  },
};

const files: Library = {
  name: 'rimraf, mkdirp, del, write-file-atomic, jsonfile, tmp, which and other file helpers',
  docs: 'https://github.com/isaacs/rimraf',
  api: {
    '{rimraf,del.deleteAsync}': writes(0),
    'write-file-atomic': REPLACES,
    'write-file-atomic.sync': { ...REPLACES, blocks: 'file' },
    mkdirp: MAKES_FOLDER,
    'rimraf.rimraf': { is: 'rimraf' },
    'mkdirp.mkdirp': { is: 'mkdirp' },
    '{rimraf.sync,rimraf.rimrafSync,del.deleteSync}': { ...writes(0), blocks: 'file' },
    'mkdirp.{sync,mkdirpSync}': { ...MAKES_FOLDER, blocks: 'metadata' },
    'jsonfile.readFile{,Sync}': { ...reads(0), yields: 'file' },
    'jsonfile.writeFile{,Sync}': REPLACES,
    'jsonfile.{read,write}FileSync': { blocks: 'file' },
    '{which.sync,find-up.findUpSync,tmp.fileSync,tmp.dirSync}': { blocks: 'metadata' },
    'proper-lockfile.lock': { is: 'proper-lockfile' },
    'proper-lockfile{,.lockSync,.unlock,.unlockSync}': writes(0),
    'proper-lockfile.check{,Sync}': PROBES,
    'proper-lockfile.{lock,unlock,check}Sync': { blocks: 'metadata' },
    '{command-exists.sync,node-machine-id.machineIdSync}': { blocks: 'process' },
  },
};

const archives: Library = {
  name: 'adm-zip, xlsx, exceljs, pako, fflate',
  docs: 'https://github.com/cthackers/adm-zip',
  api: {
    'adm-zip().{extractAllTo,writeZip}': { ...writes(0), blocks: 'file' },
    'adm-zip().{addLocalFile,addLocalFolder}': { ...reads(0), blocks: 'file' },
    'pako.{gzip,ungzip,deflate,inflate,deflateRaw,inflateRaw}': { blocks: 'cpu', passes: 'converted' },
    'fflate.{gzip,gunzip,deflate,inflate,zlib,unzlib,zip,unzip,compress,decompress}Sync': {
      blocks: 'cpu',
      passes: 'converted',
    },
    'exceljs.Workbook().{xlsx,csv}.readFile': reads(0),
    'exceljs.Workbook().{xlsx,csv}.writeFile': writes(0),
    'xlsx.readFile': { ...reads(0), blocks: 'file' },
    'xlsx.writeFile': { ...writes(1), blocks: 'file' },
  },
};

const bcrypt: Library = {
  name: 'bcrypt, bcryptjs, @node-rs/bcrypt, @node-rs/argon2',
  docs: 'https://github.com/kelektiv/node.bcrypt.js',
  api: {
    '{bcrypt,bcryptjs,@node-rs/bcrypt}.{hash,compare}Sync': { blocks: 'cpu' },
    '@node-rs/{bcrypt.verify,argon2.hash,argon2.hashRaw,argon2.verify}Sync': { blocks: 'cpu' },
  },
};

const distances: Library = {
  name: 'fastest-levenshtein, fast-levenshtein, js-levenshtein, leven, damerau-levenshtein, natural, diff',
  docs: 'https://github.com/ka-weihe/fastest-levenshtein',
  api: {
    '{fastest-levenshtein.distance,fast-levenshtein.get,js-levenshtein,leven,damerau-levenshtein}': { compares: true },
    '{natural.LevenshteinDistance,natural.DamerauLevenshteinDistance,diff.diffChars}': { compares: true },
  },
};

const timeout = { options: ['timeout'] };

const syncHttp: Library = {
  name: 'sync-request, sync-request-curl, sync-fetch',
  docs: 'https://github.com/ForbesLindesay/sync-request',
  modules: { 'sync-request-curl': 'sync-request' },
  api: {
    'sync-request': {
      blocks: 'network',
      request: { client: { name: 'sync-request', deadline: timeout }, url: [[1]], options: [2] },
    },
    'sync-request().getBody': { yields: 'page' },
    'sync-request().getJSON': { yields: 'reply' },
    'sync-request().body': { holds: 'page' },
    'sync-fetch': {
      blocks: 'network',
      request: { client: { name: 'sync-fetch', deadline: timeout }, url: urlOrOption(0, 'url'), options: [1] },
      returns: 'Response()',
    },
  },
};

const sleeps: Library = {
  name: 'deasync, sleep',
  docs: 'https://github.com/abbr/deasync',
  api: {
    '{deasync(),deasync.loopWhile}': { blocks: 'sleep' },
    '{deasync.sleep,sleep.msleep}': { blocks: 'sleep', sleeps: { argument: 0 } },
    'sleep.sleep': { blocks: 'sleep', sleeps: { argument: 0, toMilliseconds: ' * 1000' } },
    'sleep.usleep': { blocks: 'sleep', sleeps: { argument: 0, toMilliseconds: ' / 1000' } },
  },
};

export const blocking: readonly Library[] = [globs, files, archives, bcrypt, distances, syncHttp, sleeps];

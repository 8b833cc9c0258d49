import type { Rows } from '../rows.js';
import type { Api, BlockingCost, Library } from '../types.js';

export const reads = (...paths: number[]): Api => ({ file: { paths, writes: false } });
export const writes = (...paths: number[]): Api => ({ file: { paths, writes: true } });

export const PROBES: Api = { ...reads(0), probes: true };
export const REAL_PATH: Api = { ...PROBES, passes: 'normalised', links: 'resolves' };
export const COPIES: Api = { file: { paths: [0, 1], writes: true, source: 0 } };
/** As a copy does, a new link leaves its source as it was. */
export const LINKS: Api = { ...COPIES };
export const UPLOADS: Api = { file: { paths: [0], writes: false, uploads: true } };
export const WALKS: Api = { ...reads(0), walks: true };
export const REPLACES: Api = { file: { paths: [0], writes: true, puts: 'whole' } };
const ADDS: Api = { file: { paths: [0], writes: true, puts: 'more' } };
export const MAKES_FOLDER: Api = { ...writes(0), makesFolder: true };

/** The names of operations, what their sync forms cost, and what all their forms do. */
export type Operations = readonly (readonly [names: string, cost: BlockingCost, facts: Api])[];

const BY_PATH: Operations = [
  ['readFile', 'file', { ...reads(0), yields: 'file' }],
  ['readdir', 'file', { ...reads(0), lists: true, walks: { option: 'recursive' } }],
  ['glob', 'file', WALKS],
  ['writeFile', 'file', REPLACES],
  ['appendFile', 'file', ADDS],
  ['truncate,rm', 'file', writes(0)],
  ['copyFile,cp', 'file', COPIES],
  ['stat', 'metadata', { ...PROBES, measures: true }],
  ['lstat', 'metadata', { ...PROBES, measures: true, links: 'detects' }],
  ['access,statfs,readlink', 'metadata', PROBES],
  ['opendir', 'metadata', reads(0)],
  ['open', 'metadata', { file: { paths: [0], writes: false, flags: 1 } }],
  ['realpath', 'metadata', REAL_PATH],
  ['mkdir', 'metadata', MAKES_FOLDER],
  ['mkdtemp,rmdir,unlink,chmod,lchmod,chown,lchown,utimes,lutimes', 'metadata', writes(0)],
  ['rename', 'metadata', writes(0, 1)],
  ['link,symlink', 'metadata', LINKS],
];

/** These have no form in `fs.promises`. */
const WITHOUT_PROMISES: Operations = [
  ['exists', 'metadata', PROBES],
  ['read,readv', 'file', reads()],
  ['write,writev,fsync,fdatasync,ftruncate', 'file', writes()],
  ['fstat', 'metadata', { ...reads(), measures: true }],
  ['close', 'metadata', reads()],
  ['fchmod,fchown,futimes', 'metadata', writes()],
];

export function operationRows(root: string, operations: Operations): Rows {
  const rows: Rows = {};
  for (const [names, blocks, facts] of operations) {
    rows[`${root}.{${names}}`] = facts;
    rows[`${root}.{${names}}Sync`] = { ...facts, blocks };
  }
  return rows;
}

/** The callback, sync and stream API, for `fs` and the packages that re-export it. */
export function fsRows(root: string): Rows {
  return {
    ...operationRows(root, [...BY_PATH, ...WITHOUT_PROMISES]),
    [`${root}.realpath.native`]: REAL_PATH,
    [`${root}.realpathSync.native`]: { ...REAL_PATH, blocks: 'metadata' },
    [`${root}.createReadStream`]: { ...reads(0), yields: 'file' },
    [`${root}.createWriteStream`]: ADDS,
    [`${root}.{watch,watchFile}`]: { ...reads(0), callbacks: 'later' },
    [`${root}.opendir{,Sync}`]: { lists: true, returns: 'fs.Dir()' },
  };
}

const HANDLE = 'fs.promises.FileHandle()';

export const fs: Library = {
  name: 'node:fs',
  docs: 'https://nodejs.org/api/fs.html',
  modules: { '{fs,graceful-fs}': 'fs', 'fs/promises': 'fs.promises' },
  api: {
    ...fsRows('fs'),
    ...Object.fromEntries(BY_PATH.map(([names, , facts]) => [`fs.promises.{${names}}`, facts])),
    'fs.promises.open': { returns: HANDLE },
    'fs.promises.opendir': { lists: true, returns: 'fs.Dir()' },
    'fs.Dir().{read,close}Sync': { ...reads(), blocks: 'metadata' },
    [`${HANDLE}.{readFile,createReadStream,readLines,readableWebStream}`]: { ...reads(), yields: 'file' },
    [`${HANDLE}.{read,readv}`]: reads(),
    [`${HANDLE}.stat`]: { ...reads(), measures: true },
    [`${HANDLE}.{write,writev,writeFile,appendFile,truncate,createWriteStream}`]: writes(),
  },
};

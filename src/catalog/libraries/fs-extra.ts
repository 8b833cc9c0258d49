import type { Library } from '../types.js';
import { COPIES, fsRows, LINKS, MAKES_FOLDER, operationRows, PROBES, reads, REPLACES, writes } from './fs.js';

export const fsExtra: Library = {
  name: 'fs-extra',
  docs: 'https://github.com/jprichardson/node-fs-extra',
  modules: { 'fs-extra{,/esm}': 'fs-extra' },
  api: {
    ...fsRows('fs-extra'),
    ...operationRows('fs-extra', [
      ['readJson,readJSON', 'file', { ...reads(0), yields: 'file' }],
      ['writeJson,writeJSON,outputJson,outputJSON,outputFile', 'file', REPLACES],
      ['remove,emptyDir,emptydir', 'file', writes(0)],
      ['copy', 'file', COPIES],
      ['move', 'file', writes(0, 1)],
      ['pathExists', 'metadata', PROBES],
      ['ensureDir,mkdirp,mkdirs', 'metadata', MAKES_FOLDER],
      ['ensureFile,createFile', 'metadata', writes(0)],
      ['ensureLink,createLink,ensureSymlink,createSymlink', 'metadata', LINKS],
    ]),
    'fs-extra.promises': { is: 'fs.promises' },
  },
};

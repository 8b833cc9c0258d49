import type { Deadline, Library, ProcessApi } from '../types.js';

export const CHILD = 'child_process.ChildProcess()';
const MAX_BUFFER = 1024 * 1024;

const deadline: Deadline = { options: ['timeout'], signal: 'signal', stops: ['kill'] };
const syncDeadline: Deadline = { options: ['timeout'], ignored: ['signal'] };

export const SPAWN: ProcessApi = { shell: 'option', options: [1, 2], deadline, streams: true, stdout: 'option' };
export const SPAWN_SYNC: ProcessApi = {
  shell: 'option',
  options: [1, 2],
  deadline: syncDeadline,
  stdout: 'option',
  maxBuffer: MAX_BUFFER,
};

export const childProcess: Library = {
  name: 'node:child_process',
  docs: 'https://nodejs.org/api/child_process.html',
  api: {
    'child_process.exec': {
      process: { shell: 'always', options: [1], deadline, maxBuffer: MAX_BUFFER, callsBack: true },
    },
    'child_process.execFile': {
      process: { shell: 'option', options: [1, 2], deadline, maxBuffer: MAX_BUFFER, callsBack: true },
    },
    'child_process.{exec,execFile}': { yields: 'output', returns: CHILD },
    'child_process.spawn': { process: SPAWN, returns: CHILD },
    'child_process.fork': { process: { ...SPAWN, shell: 'never', stdout: 'shared' }, returns: CHILD },
    'child_process.execSync': { process: { ...SPAWN_SYNC, shell: 'always', options: [1] } },
    'child_process.{execFileSync,spawnSync}': { process: SPAWN_SYNC },
    'child_process.{execSync,execFileSync}': { blocks: 'process', yields: 'output' },
    'child_process.spawnSync': { blocks: 'process', returns: 'child_process.SpawnSyncReturns()' },
    'child_process.SpawnSyncReturns().{stdout,stderr,output}': { holds: 'output' },
    'child_process.ChildProcess{WithoutNullStreams,ByStdio}': { returns: CHILD },
    [`${CHILD}.{stdout,stderr}`]: { holds: 'output' },
    [`${CHILD}.{on,once}`]: { returns: CHILD },
    // The promise of a promisified call carries its child.
    [`${CHILD}.child`]: { is: CHILD },
  },
};

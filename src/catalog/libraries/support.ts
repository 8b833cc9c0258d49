import type { Library, ProcessApi } from '../types.js';
import { SPAWN_SYNC } from './child-process.js';
import { PROBES, REPLACES } from './fs.js';

export const SUPPORT = 'mcp-lint';
export const LOCK = `${SUPPORT}.withLock`;

const COMMAND: ProcessApi = { ...SPAWN_SYNC, deadline: { options: ['timeout'], signal: 'signal' } };

/** The functions that our fixes write into a project. Known as a library, their findings stay at their calls. */
export const support: Library = {
  name: "mcp-lint's support code",
  docs: 'https://nodejs.org/api/child_process.html#synchronous-process-creation',
  api: {
    [LOCK]: { returnsCallback: true },
    [`${SUPPORT}.pathExists`]: PROBES,
    [`${SUPPORT}.replaceFile`]: REPLACES,
    [`${SUPPORT}.{ignoreMissing,withIdleCore}`]: {},
    [`${SUPPORT}.runInWorker`]: { callbacks: 'never' },
    [`${SUPPORT}.execAsync`]: { process: { ...COMMAND, shell: 'always', options: [1] }, yields: 'output' },
    [`${SUPPORT}.execFileAsync`]: { process: COMMAND, yields: 'output' },
    [`${SUPPORT}.spawnAsync`]: { process: COMMAND, returns: 'child_process.SpawnSyncReturns()' },
    [`${SUPPORT}.spawnAndWait`]: { process: COMMAND },
  },
};

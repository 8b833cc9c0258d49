import type { Library } from '../types.js';
import { SPAWN_SYNC } from './child-process.js';
import { PROBES } from './fs.js';

export const SUPPORT = 'mcp-lint';
export const LOCK = `${SUPPORT}.withLock`;

/** The functions that our fixes write into a project. Known as a library, their findings stay at their calls. */
export const support: Library = {
  name: "mcp-lint's support code",
  docs: 'https://nodejs.org/api/child_process.html#synchronous-process-creation',
  api: {
    [`${SUPPORT}.inTurn`]: { returnsArgument: 0 },
    [`${SUPPORT}.takeTurn`]: {},
    [LOCK]: { returnsCallback: true },
    [`${SUPPORT}.pathExists`]: PROBES,
    [`${SUPPORT}.execAsync`]: { process: { ...SPAWN_SYNC, shell: 'always', options: [1] }, yields: 'output' },
    [`${SUPPORT}.execFileAsync`]: { process: SPAWN_SYNC, yields: 'output' },
    [`${SUPPORT}.spawnAsync`]: { process: SPAWN_SYNC, returns: 'child_process.SpawnSyncReturns()' },
  },
};

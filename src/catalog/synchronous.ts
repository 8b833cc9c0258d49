import { childProcess } from './libraries/child-process.js';
import { fsExtra } from './libraries/fs-extra.js';
import { fs } from './libraries/fs.js';
import { processRunners } from './libraries/process-runners.js';
import { expand, lastMemberOf } from './paths.js';
import type { Api } from './types.js';

let byName: Map<string, Api> | undefined;

function index(): Map<string, Api> {
  const rows = new Map<string, Api>();
  for (const [pattern, api] of [processRunners, childProcess, fsExtra, fs]
    .flat()
    .flatMap((it) => Object.entries(it.api ?? {}))) {
    if (!pattern.includes('Sync') || !(api.file ?? api.process)) continue;
    for (const name of expand(pattern).map(lastMemberOf)) if (name.endsWith('Sync')) rows.set(name, api);
  }
  return rows;
}

/** What a synchronous file call or command does, where only its name is known: `readFileSync`. */
export const synchronousApi = (name: string): Api | undefined => (byName ??= index()).get(name);

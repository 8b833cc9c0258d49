import type { Library, ProcessApi } from '../types.js';
import { COPIES, LINKS, MAKES_FOLDER, operationRows, PROBES, reads, REAL_PATH, REPLACES, writes } from './fs.js';

const spawn: ProcessApi = {
  shell: 'never',
  stdout: 'option',
  options: [0, 1],
  deadline: { options: ['timeout'], signal: 'signal' },
};

const bun: Library = {
  name: 'Bun',
  docs: 'https://bun.com/docs/runtime/bun-apis',
  modules: { bun: 'Bun' },
  api: {
    'Bun.sleepSync': { blocks: 'sleep', sleeps: { argument: 0 } },
    'Bun.spawn': { process: { ...spawn, deadline: { ...spawn.deadline, stops: ['kill'] }, streams: true } },
    'Bun.spawnSync': { process: spawn, blocks: 'process' },
    'Bun.{spawn,spawnSync}().{stdout,stderr}': { holds: 'output' },
    'Bun.{gzip,gunzip,deflate,inflate,zstdCompress,zstdDecompress}Sync': { blocks: 'cpu', passes: 'converted' },
    'Bun.password.{hash,verify}Sync': { blocks: 'cpu' },
    'Bun.Glob().scanSync': { ...reads(), blocks: 'file' },
    'Bun.file': { ...reads(0), measures: true },
    'Bun.file().{text,json,bytes,arrayBuffer,stream}': { yields: 'file' },
    'Bun.{file,$}().text': { asText: true },
    'Bun.write': REPLACES,
    // Its templates quote each value that they are given, and it has no deadline to set.
    'Bun.$': { process: { shell: 'never', options: [], deadline: {} } },
    'Bun.$().{quiet,nothrow,throws,cwd,env}': { returns: 'Bun.$()' },
    'Bun.$().{text,json,arrayBuffer,blob}': { yields: 'output' },
    'Bun.$().{stdout,stderr}': { holds: 'output' },
    'Bun.$.escape': { passes: 'quoted' },
    'Bun.fetch': { is: 'fetch' },
  },
};

/** The options are those of `new Deno.Command`, which is this call's origin. */
const command: ProcessApi = { shell: 'never', options: [], deadline: { signal: 'signal', stops: ['kill'] } };

const deno: Library = {
  name: 'Deno',
  docs: 'https://docs.deno.com/api/deno/',
  api: {
    ...operationRows('Deno', [
      ['readFile', 'file', { ...reads(0), yields: 'file' }],
      ['readTextFile', 'file', { ...reads(0), yields: 'file', asText: true }],
      ['readDir', 'file', { ...reads(0), lists: true }],
      ['writeTextFile,writeFile', 'file', REPLACES],
      ['truncate,remove', 'file', writes(0)],
      ['copyFile', 'file', COPIES],
      ['stat,lstat', 'metadata', { ...PROBES, measures: true }],
      ['open', 'metadata', reads(0)],
      ['readLink', 'metadata', PROBES],
      ['realPath', 'metadata', REAL_PATH],
      ['mkdir', 'metadata', MAKES_FOLDER],
      ['create,chmod,chown,utime', 'metadata', writes(0)],
      ['makeTempDir,makeTempFile', 'metadata', writes()],
      ['rename', 'metadata', writes(0, 1)],
      ['link,symlink', 'metadata', LINKS],
    ]),
    'Deno.Command': { configures: 1 },
    'Deno.Command().output': { process: command },
    'Deno.Command().outputSync': { process: command, blocks: 'process' },
    'Deno.Command().spawn': { process: { ...command, streams: true } },
    'Deno.Command().{output,outputSync,spawn}().{stdout,stderr}': { holds: 'output' },
  },
};

export const runtimes: readonly Library[] = [bun, deno];

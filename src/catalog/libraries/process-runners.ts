import type { Deadline, Library, ProcessApi } from '../types.js';
import { CHILD, SPAWN, SPAWN_SYNC } from './child-process.js';
import { reads, writes } from './fs.js';

const execaDeadline: Deadline = { options: ['timeout'], signal: 'cancelSignal', stops: ['kill'] };
const run: ProcessApi = {
  shell: 'option',
  options: [1, 2],
  deadline: execaDeadline,
  maxBuffer: 100_000_000,
  stdout: 'option',
};
const runSync: ProcessApi = { ...run, deadline: { options: ['timeout'] } };
const RESULT = 'execa.Result()';
const olderRun: ProcessApi = { ...run, deadline: { ...execaDeadline, signal: 'signal', signalMayBeMissing: true } };

const execa: Library = {
  name: 'execa',
  docs: 'https://github.com/sindresorhus/execa/blob/main/docs/api.md',
  api: {
    // Up to version 5 the module is the function.
    'execa{,.execa,.execaNode,.execaCommand,.$}': {
      process: run,
      binds: true,
      returns: RESULT,
      before: { package: 'execa', major: 9, api: { process: olderRun, binds: true, returns: RESULT } },
    },
    'execa.{execaSync,execaCommandSync,$.sync}': { process: runSync, binds: true, blocks: 'process', returns: RESULT },
    'execa.sync': { is: 'execa.execaSync' },
    'execa.command': { is: 'execa.execaCommand' },
    'execa.commandSync': { is: 'execa.execaCommandSync' },
    'execa.node': { is: 'execa.execaNode' },
    'execa.$.s': { is: 'execa.$.sync' },
    'execa.{ResultPromise,Subprocess,SyncResult}': { returns: RESULT },
    [`${RESULT}.{stdout,stderr,all}`]: { holds: 'output' },
  },
};

const crossSpawn: Library = {
  name: 'cross-spawn',
  docs: 'https://github.com/moxystudio/node-cross-spawn',
  api: {
    'cross-spawn': { process: SPAWN, returns: CHILD },
    'cross-spawn.spawn': { is: 'cross-spawn' },
    'cross-spawn.sync': { process: SPAWN_SYNC, blocks: 'process', returns: 'child_process.SpawnSyncReturns()' },
  },
};

const plain: ProcessApi = {
  shell: 'option',
  stdout: 'option',
  options: [1, 2],
  deadline: { options: ['timeout'], signal: 'signal' },
};

const tiny = (api: ProcessApi): ProcessApi => ({
  ...api,
  spawnOptions: 'nodeOptions',
  deadline: { ...api.deadline, options: ['timeout', 'nodeOptions.timeout'] },
});

const small: Library = {
  name: 'tinyexec, nano-spawn',
  docs: 'https://github.com/tinylibs/tinyexec',
  api: {
    'tinyexec.{x,exec}': { process: tiny(plain) },
    'tinyexec.{xSync,execSync}': { process: tiny(SPAWN_SYNC), blocks: 'process' },
    'tinyexec.{x,exec,xSync,execSync}().{stdout,stderr}': { holds: 'output' },
    'nano-spawn': { process: plain },
    'nano-spawn().{stdout,stderr,output}': { holds: 'output' },
  },
};

const teenProcess: Library = {
  name: 'teen_process',
  docs: 'https://github.com/appium/node-teen_process',
  api: {
    'teen_process.exec': { process: { shell: 'option', options: [2], deadline: { options: ['timeout'] } } },
    'teen_process.exec().{stdout,stderr}': { holds: 'output' },
  },
};

const shellExec: ProcessApi = {
  ...SPAWN_SYNC,
  shell: 'always',
  stdout: 'shared',
  silencedBy: 'shelljs.config.silent',
  options: [1],
  maxBuffer: 20 * 1024 * 1024,
};

const shelljs: Library = {
  name: 'shelljs',
  docs: 'https://github.com/shelljs/shelljs',
  api: {
    'shelljs.exec': {
      process: shellExec,
      whenAsync: { process: { ...shellExec, deadline: SPAWN.deadline }, yields: 'output', returns: CHILD },
    },
    'shelljs.cmd': { process: { ...shellExec, shell: 'never', options: [-1] } },
    'shelljs.{exec,cmd}': { blocks: 'process', yields: 'output' },
    'shelljs.{cat,grep,sort,uniq}': { ...reads(-1), blocks: 'file', yields: 'file' },
    'shelljs.{ls,find,head,tail}': { ...reads(-1), blocks: 'file' },
    'shelljs.cp': { file: { paths: [-2, -1], writes: true, source: -2 }, blocks: 'file' },
    'shelljs.mv': { ...writes(-2, -1), blocks: 'file' },
    'shelljs.{rm,sed}': { ...writes(-1), blocks: 'file' },
    'shelljs.{mkdir,touch,chmod,ln}': { ...writes(-1), blocks: 'metadata' },
    'shelljs.mkdir': { makesFolder: true },
    'shelljs.test': { ...reads(1), probes: true, blocks: 'metadata' },
    'shelljs.{ShellString,echo,exec,cmd,cat,grep,sort,uniq,head,tail,sed,ls,find}().{to,toEnd}': {
      ...writes(0),
      blocks: 'file',
    },
    'shelljs.which': { blocks: 'metadata' },
  },
};

/** Its templates quote each value that they are given. */
const zxRun: ProcessApi = {
  shell: 'never',
  stdout: 'option',
  options: [],
  deadline: {
    options: ['timeout'],
    signal: 'signal',
    methods: ['timeout'],
    stops: ['kill', 'abort'],
    globals: ['zx.$.timeout'],
  },
};
const ZX_OUTPUT = 'zx.ProcessPromise()';

const zx: Library = {
  name: 'zx',
  docs: 'https://google.github.io/zx/api',
  modules: { 'zx/core': 'zx' },
  api: {
    'zx.$': { process: zxRun, binds: true, returns: ZX_OUTPUT },
    'zx.$.sync': { process: zxRun, binds: true, blocks: 'process', returns: ZX_OUTPUT },
    [`${ZX_OUTPUT}.{timeout,nothrow,quiet,verbose,stdio}`]: { returns: ZX_OUTPUT },
    [`${ZX_OUTPUT}.{stdout,stderr}`]: { holds: 'output' },
    [`${ZX_OUTPUT}.{text,json,lines,buffer}`]: { yields: 'output' },
    [`${ZX_OUTPUT}.text`]: { asText: true },
    'zx.quote': { passes: 'quoted' },
    'zx.fs': { is: 'fs-extra' },
  },
};

const appleScript: Library = {
  name: 'run-applescript',
  docs: 'https://github.com/sindresorhus/run-applescript',
  api: {
    'run-applescript{,.runAppleScript,.runAppleScriptAsync}': {
      process: {
        program: 'osascript',
        shell: 'never',
        options: [1],
        deadline: {
          signal: 'signal',
          signalMayBeMissing: true,
          advice: 'Pass `signal: AbortSignal.timeout(…)`, which needs version 7.1 of run-applescript',
        },
      },
    },
    // It gives up after half a second.
    'run-applescript.runAppleScriptSync': { blocks: 'process' },
  },
};

const simpleGit: Library = {
  name: 'simple-git',
  docs: 'https://github.com/steveukx/git-js',
  api: {
    'simple-git{,.simpleGit}': { returns: 'simple-git.SimpleGit()' },
    'simple-git.SimpleGit().{diff,show,showBuffer,catFile}': { yields: 'output' },
  },
};

const quoting: Library = {
  name: 'shell-quote, shell-escape, shescape, shlex',
  docs: 'https://github.com/ljharb/shell-quote',
  api: {
    '{shell-quote.quote,shell-escape,shlex.quote,shlex.join}': { passes: 'quoted' },
    'shescape.Shescape().{quote,quoteAll,escape,escapeAll}': { passes: 'quoted' },
    '{shell-quote.parse,shlex.split}': { passes: 'lines' },
  },
};

export const processRunners: readonly Library[] = [
  execa,
  crossSpawn,
  small,
  teenProcess,
  shelljs,
  zx,
  appleScript,
  simpleGit,
  quoting,
];

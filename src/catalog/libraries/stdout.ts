import type { Library } from '../types.js';

const AS_ERROR = { method: 'error' };
const KEEPS_STATE = { never: 'works together with other calls' };
const WINSTON_LEVELS = ['error', 'warn', 'info', 'http', 'verbose', 'debug', 'silly'];

const direct: Library = {
  name: 'node:console',
  docs: 'https://nodejs.org/api/console.html',
  api: {
    'console.{log,dirxml}': { prints: { redirect: AS_ERROR } },
    'console.{dir,table}': { prints: { redirect: { ownConsole: true } } },
    'console.{count,timeEnd,timeLog}': { prints: { redirect: KEEPS_STATE } },
    '{process.stdout.write,Bun.stdout.write,Deno.stdout.write,Deno.stdout.writeSync}': {
      prints: {},
    },
    'console.{info,debug}': { prints: { onlyLogs: true, redirect: AS_ERROR } },
    'console.{group,groupCollapsed}': { prints: { needsArguments: true, redirect: KEEPS_STATE } },
    'process.stdout.end': { prints: { needsArguments: true } },
    '{process.stdout{,.fd},Bun.stdout,Deno.stdout{,.writable}}': { isStdout: true },
    '{util.log,shelljs.echo,zx.echo}': { prints: {} },
  },
};

const loggers: Library = {
  name: 'pino, winston, dotenv',
  docs: 'https://getpino.io/#/docs/api?id=destination',
  modules: { 'dotenv/lib/*': 'dotenv' },
  api: {
    pino: {
      prints: {
        logger: true,
        unless: ['destination', 'stream', 'targets', 'enabled'],
        streamAt: -1,
        streamOption: 'transport',
      },
    },
    'pino.pino': { is: 'pino' },
    'winston.transports.Console': {
      prints: {
        logger: true,
        unless: ['stderrLevels', 'silent', 'log'],
        redirect: { option: 'stderrLevels', levels: WINSTON_LEVELS },
      },
    },
    // Only this major version announces on stdout what it loaded.
    'dotenv.{config,configDotenv}': { prints: { unless: ['quiet'], major: 17 } },
  },
};

const commandLines: Library = {
  name: 'command-line parsers',
  docs: 'https://github.com/tj/commander.js#commands',
  modules: { 'yargs/*': 'yargs', '@commander-js/extra-typings': 'commander' },
  everything: { '{commander,yargs,cac,citty,sade,cleye,cmd-ts,@stricli/core}': { runsCommands: true } },
};

export const stdout: readonly Library[] = [direct, loggers, commandLines];

import type { Library } from '../types.js';

const direct: Library = {
  name: 'node:console',
  docs: 'https://nodejs.org/api/console.html',
  api: {
    'console.{log,dir,dirxml,table,count,timeEnd,timeLog}': { prints: {} },
    '{process.stdout.write,Bun.stdout.write,Deno.stdout.write,Deno.stdout.writeSync}': {
      prints: {},
    },
    'console.{info,debug}': { prints: { onlyLogs: true } },
    '{console.group,console.groupCollapsed,process.stdout.end}': { prints: { needsArguments: true } },
    '{process.stdout{,.fd},Bun.stdout,Deno.stdout{,.writable}}': { isStdout: true },
    '{util.log,shelljs.echo,zx.echo}': { prints: {} },
  },
};

const loggers: Library = {
  name: 'pino, winston, dotenv',
  docs: 'https://getpino.io/#/docs/api?id=destination',
  modules: { 'dotenv/lib/*': 'dotenv' },
  api: {
    pino: { prints: { logger: true, unless: ['destination', 'stream', 'targets', 'enabled'], streamAt: -1 } },
    'pino.pino': { is: 'pino' },
    'winston.transports.Console': { prints: { logger: true, unless: ['stderrLevels', 'silent', 'log'] } },
    // Only this major version announces on stdout what it loaded.
    'dotenv.{config,configDotenv}': { sets: 'environment', prints: { unless: ['quiet'], major: 17 } },
  },
};

const commandLines: Library = {
  name: 'command-line parsers',
  docs: 'https://github.com/tj/commander.js#commands',
  modules: { 'yargs/*': 'yargs', '@commander-js/extra-typings': 'commander' },
  everything: { '{commander,yargs,cac,citty,sade,cleye,cmd-ts,@stricli/core}': { runsCommands: true } },
};

export const stdout: readonly Library[] = [direct, loggers, commandLines];

import { FS, READ, server, testCases } from './cases.js';

const reading = (name: string) => `${FS}function ${name}() { return ${READ}; }\n`;

// Each case has a name of its own, since a name that one of them pins stays in the whole project.
testCases('a name with Sync in it', {
  'goes, in every file and comment': {
    files: {
      'load.ts': `${reading('loadSync')}export { loadSync };\n`,
      'index.ts': "/** Use loadSync for notes. */\nexport { loadSync } from './load.js';\n",
      'load.test.ts': "import * as index from './index.js';\nindex.loadSync().trim();\n",
      'server.ts': server("import { loadSync } from './index.js';", 'loadSync()'),
    },
    has: ['async function load()', 'Use load for notes.'],
    lacks: ['loadSync'],
  },
  'goes from a method and its interface': {
    files: server(
      `${FS}interface Source { getSync(): string }\nclass Disk implements Source { getSync() { return ${READ}; } }\nconst source: Source = new Disk();`,
      'source.getSync()',
    ),
    has: ['await source.get()'],
    lacks: ['getSync'],
  },
  'stays where the new name is taken': {
    files: server(`${reading('openSync')}const open = 1;`, 'openSync() + open'),
    has: ['async function openSync()'],
  },
  'stays where a string spells it': {
    files: server(reading('showSync'), "'showSync: ' + showSync()"),
    gives: ['showSync: alpha'],
  },
  'stays where it means to synchronise': {
    files: server(reading('startSync'), 'startSync()'),
    has: ['await startSync()'],
  },
  "stays where a library's member has it too": {
    files: server(
      `${FS}import os from 'node:os';\nfunction parseSync() { return ${READ}; }\nconst other = () => (os as any).parseSync?.() ?? '';`,
      'parseSync() + other()',
    ),
    has: ['(os as any).parseSync?.()'],
  },
});

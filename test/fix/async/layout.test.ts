// Where imports and support code go.
import { FS, READ, server, testCases, untyped } from './cases.js';

const asking = (name: string) => `${FS}export const ${name} = () => fs.existsSync('a.txt');\n`;
const flat = (manifest: object = {}, more = {}) => ({
  'package.json': { type: 'module', ...manifest },
  'one.js': asking('one'),
  'two.js': asking('two'),
  'server.js': untyped(server("import { one } from './one.js';\nimport { two } from './two.js';", '[one(), two()]')),
  ...more,
});
const OWN_COPIES = { has: ['async function pathExists('], lacks: ['mcp-support'] };

testCases('the support module', {
  'lies beside the code of a flat package, and holds only what is used': {
    files: flat(),
    has: ['// mcp-support.js\n', "import { pathExists } from './mcp-support.js';"],
    lacks: ['\nasync function pathExists(', 'replaceFile', 'withLock'],
  },
  'is not made where it would not be published': {
    files: flat({ files: ['one.js', 'two.js', 'server.js'] }),
    ...OWN_COPIES,
  },
  'is not made where an image copies files by name': {
    files: flat({}, { Dockerfile: 'FROM node\nCOPY one.js two.js server.js ./\n' }),
    ...OWN_COPIES,
  },
  'is not made for a server of one file': { files: server(FS, "fs.existsSync('a.txt')"), ...OWN_COPIES },
});

testCases('a new import', {
  'takes its place among sorted statements': {
    files: server(
      "import { readFileSync } from 'node:fs';\nimport { EOL } from 'node:os';",
      "readFileSync('a.txt') + EOL",
    ),
    has: ["import { readFile } from 'node:fs/promises';\nimport { EOL } from 'node:os';\n"],
  },
  'takes its place among sorted names': {
    files: server(
      "import { readFileSync } from 'node:fs';\nimport { access, stat } from 'node:fs/promises';",
      "readFileSync('a.txt')",
    ),
    has: ["import { access, readFile, stat } from 'node:fs/promises';"],
  },
  'goes last among names that are not sorted': {
    files: server(
      "import { readFileSync } from 'node:fs';\nimport { stat, access } from 'node:fs/promises';",
      "readFileSync('a.txt')",
    ),
    has: ["import { stat, access, readFile } from 'node:fs/promises';"],
  },
  'stays behind one that is there for its effect': {
    files: {
      'set-up.ts': 'export {};\n',
      'server.ts':
        "import './set-up.js';\n" + server("import { readFileSync } from 'node:fs';", "readFileSync('a.txt')"),
    },
    has: ["import './set-up.js';\nimport { readFile } from 'node:fs/promises';"],
  },
  'is not needed where the module is at hand': { files: server(FS, READ), lacks: ['fs/promises'] },
});

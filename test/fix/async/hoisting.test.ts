import { EXPORTED, server, testCases } from './cases.js';

const files = (factory: string, use = 'const greeting = createGreeting();') => ({
  'load.ts': EXPORTED,
  'greeting.ts': `import { load } from './load.js';\n${factory}\n`,
  'server.ts': server(
    `import { load } from './load.js';\nimport { createGreeting } from './greeting.js';\n${use}`,
    'greeting + load()',
  ),
});
const FACTORY = 'export function createGreeting() {\n  const name = load();\n  return `Hello ${name}`;\n}';
/** Nothing waits for a function that `replace` calls. */
const IN_CALLBACK = "const greeting = '?'.replace('?', () => createGreeting());";

testCases('start-up code that cannot wait', {
  'is handed the value that it began by loading': {
    files: files(FACTORY, IN_CALLBACK),
    has: [
      'createGreeting(name: Awaited<ReturnType<typeof load>>) {\n  return',
      'const name = await load();\n',
      '() => createGreeting(name)',
    ],
    caveat: 'now pass it what `load()` gives',
    gives: ['Hello alphaalpha'],
  },
  'turns async where it can': { files: files(FACTORY), has: ['export async function createGreeting()'] },
  'keeps a call that comes after other work': {
    files: files(FACTORY.replace('{\n', "{\n  process.chdir('.');\n"), IN_CALLBACK),
    refused: 'called back by `replace`',
  },
});

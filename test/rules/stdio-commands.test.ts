import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { messagesOf, SERVER, testSamples, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

const HEAD = `import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';\n${SERVER}`;
const CONNECT = 'await server.connect(new StdioServerTransport());';

/** A program with two commands, of which one serves. */
const program = (wiring: string) => `${HEAD}${tool('', 'return { content: [] };')}
const list = () => console.log('tools');
async function serve() {
  console.log('serving'); // ! call
  ${CONNECT}
}
${wiring}`;

testSamples('no-stdout-in-stdio', {
  "commander's typings": program(`import { Command } from '@commander-js/extra-typings';
    const cli = new Command();
    cli.command('list').action(list);
    cli.command('serve').action(serve);
    await cli.parseAsync();`),
  'an exit status after an unknown command': program(`function runCommand(argv: string[]) {
      if (argv.length === 0) return null;
      list();
      return 1;
    }
    if (runCommand(process.argv.slice(2)) === null) await serve();`),
  'a port that is read from the command line': program(`function portOf(argv: string[]) {
      console.log('reading', argv); // ! call
      return 8080;
    }
    portOf(process.argv);
    await serve();`),
  'a test run': program(`if (process.env.NODE_ENV === 'test') list();
    if (process.env.VITEST) list();
    if (process.env.NODE_ENV !== 'test') console.log('started'); // ! call
    await serve();`),
  'code that a tool shares with a command, and silences': `${HEAD}let silent = false;
    let quiet = false;
    const isSilent = () => silent;
    function setSilent() { silent = true; }
    function shared() {
      if (!isSilent()) console.log('working');
      if (!quiet) console.log('still working'); // ! call
      if (silent) console.log('silenced'); // ! call
    }
    function forgotten() {
      if (!isSilent()) console.log('working'); // ! call
    }
    ${tool('', 'setSilent(); shared(); forgotten();')}${tool('', 'forgotten();', 'other')}
    ${tool('', 'silent = true; shared();', 'direct')}${CONNECT}`,
  yargs: program(`import yargs from 'yargs/yargs';
    await yargs(process.argv.slice(2)).command('list', '', {}, list).command({ command: 'serve', handler: serve }).parse();`),
  cac: program(`import { cac } from 'cac';
    const cli = cac();
    cli.command('list').action(list);
    cli.command('serve').action(serve);
    cli.parse();`),
  citty: program(`import { defineCommand, runMain } from 'citty';
    const subCommands = { list: defineCommand({ run: list }), serve: defineCommand({ meta: { name: 'serve', description: 'Serves' }, run: serve }) };
    await runMain(defineCommand({ subCommands }));`),
  sade: program(`import sade from 'sade';
    sade('cli').command('list').action(list).command('serve').action(serve).parse(process.argv);`),
  cleye: program(`import { cli, command } from 'cleye';
    cli({ commands: [command({ name: 'list' }, list), command({ name: 'serve' }, serve)] });`),
  'cmd-ts': program(`import { command, run, subcommands } from 'cmd-ts';
    const cmds = {
      list: command({ name: 'list', args: {}, handler: list }),
      serve: command({ name: 'serve', description: 'Serves', args: {}, handler: serve }),
    };
    await run(subcommands({ name: 'cli', cmds }), process.argv.slice(2));`),
  stricli: program(`import { buildApplication, buildCommand, buildRouteMap, run } from '@stricli/core';
    const docs = { brief: '' };
    const routes = {
      list: buildCommand({ func: list, parameters: {}, docs }),
      serve: buildCommand({ func: serve, parameters: {}, docs }),
    };
    await run(buildApplication(buildRouteMap({ routes, docs }), { name: 'cli' }), [], { process } as any);`),
});

/** A tool prints through `say`. The line that is marked `// other` uses it without serving. */
const sharing = (rest: string) => `${HEAD}import { program } from 'commander';
const say = (text: string) => console.log(text);
${tool('', `say('working');\nreturn { content: [] };`)}
const serve = async () => { ${CONNECT} };
${rest}`;

const SHARED = {
  'a subcommand': sharing(`program.command('serve').action(serve);
    program.command('list').action(() => {
      say('tools'); // other
    });`),
  'a branch that does not serve': sharing(`if (process.argv.includes('--list')) {
      say('tools'); // other
    } else await serve();`),
  'a helper of both': sharing(`const announce = () => say('hello');
    if (process.argv.includes('--list')) {
      announce(); // other
    } else { announce(); await serve(); }`),
};
const NOT_SHARED = {
  'tools alone': sharing('await serve();'),
  'start-up code that goes on to serve': sharing(`say('starting');\nawait serve();`),
  'a subcommand that prints by itself': sharing(`program.command('serve').action(serve);
    program.command('list').action(() => process.stdout.write('tools'));`),
  'a function that nothing calls': sharing(`const list = () => say('tools');\nawait serve();`),
  'the same server over another transport': `${HEAD}const say = (text: string) => console.log(text);
    function setUp() { say('ready'); ${tool('', 'return { content: [] };')} }
    if (process.argv.includes('--http')) setUp();
    else { setUp(); ${CONNECT} }`,
};

describe('the fix of a write that other code may lead to', () => {
  const texts = Object.values({ ...SHARED, ...NOT_SHARED });
  let scratch: Scratch;
  let messages: any[];
  beforeAll(() => {
    const files = texts.flatMap((text, index) => [
      [`p${index}/package.json`, { type: 'module' }],
      [`p${index}/index.ts`, text],
    ]);
    scratch = new Scratch(Object.fromEntries(files));
    messages = messagesOf(scratch.root, 'no-stdout-in-stdio', ...texts.map((_, index) => `p${index}`));
  });
  afterAll(() => scratch.remove());
  const findingsIn = (text: string) => messages.filter(({ file }) => file === `p${texts.indexOf(text)}/index.ts`);

  test.for(Object.entries(SHARED))('is unsafe, and names %s', ([, text]) => {
    const line = text.split('\n').findIndex((one) => one.endsWith('// other')) + 1;
    const [{ fix, suggestions }] = findingsIn(text);
    expect(fix).toBeUndefined();
    expect(suggestions[0].desc).toContain(`index.ts:${line}`);
  });

  test.for(Object.entries(NOT_SHARED))('is safe with %s', ([, text]) => {
    expect(findingsIn(text).map(({ fix }) => fix?.text)).toEqual(['error']);
  });
});

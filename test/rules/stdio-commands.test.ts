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

/** A tool that shares `work` with a command, and has this body. */
const silencing = (body: string, mark = '') => `${HEAD}let silent = false;
const isSilent = () => silent;
function mute() { silent = true; }
function unmute() { silent = false; }
function setSilent(value: boolean) { silent = value; }
function work() {
  if (!isSilent()) console.log('working');${mark && ` // ! ${mark}`}
}
${tool('quiet: z.boolean()', body)}${CONNECT}`;

testSamples('no-stdout-in-stdio', {
  'a flag that is set around the work': silencing('mute(); try { work(); } finally { unmute(); }'),
  'a flag that is set too late': silencing('work(); mute();', 'call'),
  'a flag that is cleared too early': silencing('mute(); unmute(); work();', 'call'),
  'a flag that covers one of two calls': silencing('mute(); work(); unmute(); work();', 'call'),
  'a flag that is set in another branch': silencing('if (process.env.A) mute(); else work();', 'call'),
  'a flag that the caller may leave alone': silencing('if (args.quiet) mute(); work();', 'call'),
  'a flag that the caller gives': silencing('setSilent(args.quiet); work();', 'call'),
  'a flag that is given to its setter': silencing('setSilent(true); work();'),
  'a flag that its setter clears': silencing('mute(); setSilent(false); work();', 'call'),
  'a flag that is cleared on the way out': silencing('mute(); if (args.quiet) { unmute(); return; } work(); unmute();'),
  'a flag that is set unless it was': silencing(
    'const was = isSilent(); if (!was) mute(); work(); if (!was) unmute();',
  ),
  'a flag that a helper puts back': silencing(`function load() {
      const was = isSilent();
      if (!was) mute();
      if (!was) unmute();
    }
    function save() { const was = isSilent(); mute(); setSilent(was); }
    mute(); load(); save(); work();`),
  'a flag that a helper clears': silencing('function load() { mute(); unmute(); } mute(); load(); work();', 'call'),
  'a flag that a wrapper sets': silencing(`async function quietly(run: () => void) {
      mute();
      try { await run(); } finally { unmute(); }
    }
    await quietly(() => work());`),
  'a flag that is cleared before a timer fires': silencing('mute(); setTimeout(work, 10); unmute();', 'call'),
  'a flag of any name, that is switched off': `${HEAD}let chatty = true;
    function work() { if (chatty) console.log('working'); }
    ${tool('', 'chatty = false; work();')}${CONNECT}`,
  'a flag that is set once the line is out': `${HEAD}let muted = false;
    function warnOnce() {
      if (muted) return;
      console.log('deprecated'); // ! call
      muted = true;
    }
    let warned = false;
    function warnFirst() {
      if (!warned) {
        warned = true;
        console.log('deprecated'); // ! call
      }
    }
    function warnAfterTest() {
      if (warned) return;
      warned = true;
      console.log('deprecated'); // ! call
    }
    ${tool('', 'warnOnce(); warnFirst();')}${tool('', 'warnAfterTest();', 'other')}${CONNECT}`,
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
  'a port that is returned in one of several ways': program(`function portOf(argv: string[]) {
      if (argv.length === 0) return undefined;
      if (argv[0] === '--any-port') {
        console.log('any port'); // ! call
        return 0;
      }
      console.log('default port'); // ! call
      return 8080;
    }
    const port = portOf(process.argv);
    await serve();`),
  'a status that ends the process only after a failure': program(`function check(argv: string[]) {
      if (!argv[2]) return null;
      if (process.env.BROKEN) {
        console.log('broken');
        return 1;
      }
      console.log('all is well'); // ! call
      return 0;
    }
    const status = check(process.argv);
    if (status) process.exit(status);
    await serve();`),
  'a status that is kept, under any name': program(`async function dispatch(words: string[]) {
      if (words.length === 0) return -1;
      list();
      return words.length > 1 ? 1 : 0;
    }
    async function main() {
      const code = await dispatch(process.argv.slice(2));
      if (code >= 0) { process.exitCode = code; return; }
      await serve();
    }
    main();`),
  'a status that is handed on, and then continued from': program(`async function dispatch(words: string[]) {
      if (words.length === 0) return null;
      list();
      return 1;
    }
    const run = () => dispatch(process.argv.slice(2));
    run().then((code) => (typeof code === 'number' ? process.exit(code) : serve()));`),
  'a function that says whether it has done the work': program(`function handled(words: string[]) {
      if (words.length > 0) { list(); return true; }
      console.log('nothing to do'); // ! call
      return false;
    }
    if (!handled(process.argv.slice(2))) await serve();`),
  'a status that may give way to another': program(`function run(argv: string[]) {
      console.log('reading'); // ! call
      if (!argv[2]) return null;
      return 1;
    }
    if (run(process.argv) === null) await serve();`),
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
  beforeAll(async () => {
    const files = texts.flatMap((text, index) => [
      [`p${index}/package.json`, { type: 'module' }],
      [`p${index}/index.ts`, text],
    ]);
    scratch = new Scratch(Object.fromEntries(files));
    messages = await messagesOf(scratch.root, 'no-stdout-in-stdio', ...texts.map((_, index) => `p${index}`));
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

import { describe, expect, it } from 'vitest';
import { outcomesOf, type Case } from './plans.js';
import { IMPORTS, judge, READ, WRITE } from './verdicts.js';

const HALF = /^unsafe.*half written/;
const MEANWHILE = /^unsafe.*write the same file/;

judge('a file that takes no turn', {
  'an unknown library reads it': ['', `${WRITE}; odd.read('out');`, HALF],
  'an unknown library writes it': ['', `odd.saveFile('in', ${READ});`, MEANWHILE],
  'shelljs writes it': [`import shell from 'shelljs';`, `shell.ShellString(${READ}).to('in');`, /^unsafe.*`to`/],
  'a lock is held on it': [
    `import lockfile from 'proper-lockfile';`,
    `const release = lockfile.lockSync('out'); ${WRITE}; release();`,
    /^unsafe.*lockSync/,
  ],
  'a stream from start-up writes it': [`const log = fs.createWriteStream('in');`, `log.write(s); ${READ};`, MEANWHILE],
  'a database is kept in it': [
    `const store = new odd.Store('data/app.db');`,
    `fs.copyFileSync('data/app.db', 'copy'); store.save();`,
    MEANWHILE,
  ],
  'a listing reads it': [
    '',
    "fs.writeFileSync(`notes/${n}.json`, s); for (const it of await fs.promises.readdir('notes')) await fs.promises.readFile(`notes/${it}`);",
    HALF,
  ],
  'shelljs adds to it': [`import shell from 'shelljs';`, `${READ}; shell.cat('other').toEnd('in');`, /^unsafe.*toEnd/],
  'a lock is awaited on it': [
    `import lock from 'proper-lockfile';`,
    `const release = await lock('out'); ${WRITE}; await release();`,
    MEANWHILE,
  ],
  'a store has it among its options': [
    `const store = new odd.Store({ filename: 'app.db', autoload: true });`,
    `fs.copyFileSync('app.db', 'copy'); store.insert(s);`,
    MEANWHILE,
  ],
  'a store has its resolved path': [
    `import path from 'node:path'; const DB = path.resolve('app.db'); const store = new odd.Store(DB);`,
    `fs.copyFileSync(DB, 'copy'); store.save();`,
    MEANWHILE,
  ],
  'an option has a library read it': ['', `fs.writeFileSync('a.csv', s); await odd.upload({ path: 'a.csv' });`, HALF],
  'an option has a library write it': [
    '',
    `fs.readFileSync('a.pdf'); await odd.print(s, { dest: 'a.pdf' });`,
    MEANWHILE,
  ],
  'an option names another': ['', `fs.writeFileSync('a.csv', s); await odd.upload({ path: 'b.csv' });`, 'safe'],
  'a logger is told of it': ['', `fs.writeFileSync('a.csv', s); odd.info({ file: 'a.csv' });`, 'safe'],
  'a library only reads it too': ['', `${READ}; odd.read('in');`, 'safe'],
  'a library uses another': [
    `const store = new odd.Store('app.db');`,
    `${WRITE}; odd.read('in'); store.save();`,
    'safe',
  ],
  'a library is only told its name': ['', `${WRITE}; odd.info('out');`, 'safe'],
  'a library only watches it': [`const watcher = fs.watch('in');`, `${READ}; watcher.ref();`, 'safe'],
});

const kept = (file: string) =>
  `function save() {\n// eslint-disable-next-line mcp-lint/no-blocking-call\nfs.writeFileSync('${file}', ''); }\nsetInterval(save, 1000);`;

judge('a command beside a write that stays synchronous', {
  'it names the folder': [kept('notes/new.md'), `execSync('rm notes/*.md');`, /^unsafe.*writeFileSync/],
  'it names another': [kept('notes/new.md'), `execSync('rm old-notes/*.md');`, 'safe'],
});

const wrapping = (
  other: string,
) => `const guarded = (fn) => () => { try { return fn(); } catch { return { content: [] }; } };
const second = new McpServer({ name: 'second', version: '1.0.0' });
second.registerTool('a', {}, guarded(() => ({ content: [{ type: 'text', text: ${READ} }] })));
second.registerTool('b', {}, guarded(${other} () => ({ content: [] })));`;

judge("a wrapper's try", {
  'it also runs an async handler': [wrapping('async'), '', /^unsafe.*`try`/],
  'it runs none': [wrapping(''), '', 'safe'],
});

const EXECA = `import { execaSync } from 'execa';`;
const catching = (test: string, options = '{}') =>
  `try { execaSync('make', [], ${options}); } catch (error) { if (${test}) return { content: [] }; }`;

judge("execa's errors", {
  'its class is tested': [
    `import { execaSync, ExecaSyncError } from 'execa';`,
    catching('error instanceof ExecaSyncError'),
    /^unsafe.*ExecaSyncError/,
  ],
  'a full buffer is tested': [EXECA, catching(`error.code === 'ENOBUFS'`), /^unsafe.*ENOBUFS/],
  'it has a timeout': [EXECA, catching('error.timedOut', '{ timeout: 100 }'), /^unsafe.*ETIMEDOUT/],
  'the exit code is tested': [EXECA, catching('error.exitCode === 2'), 'safe'],
  "child_process's stay the same": [
    '',
    `try { execSync('make', { timeout: 100 }); } catch (error) { if (!/ETIMEDOUT|ENOBUFS/.test(error.code)) throw error; }`,
    'safe',
  ],
});

describe('a file that is only added to', () => {
  const top = `${IMPORTS}import path from 'node:path';\nconst SEEN = path.resolve(process.env.SEEN ?? 'seen.txt');`;
  const { outcomes } = outcomesOf('no-blocking-call', {
    read: { top, body: `execSync('grep -c a ' + SEEN); fs.appendFileSync(SEEN, s);` },
    unread: { top: IMPORTS, body: `execSync('grep -c a other.txt'); fs.appendFileSync('a.log', s);` },
  });

  it('makes a command that is given it take turns', () => {
    expect(outcomes.read!.text).toContain('inTurn(execAsync)');
    expect(outcomes.unread!.text).toContain('await execAsync(');
  });
});

describe('state that is not in plain sight', () => {
  const step = (get: string, set: string) => `const seen = ${get}; ${READ}; ${set};`;
  const COUNT = step('at', 'at = seen + 1');
  const SHARED = {
    'a variable of an interval': { body: `let at = 0; setInterval(() => { ${COUNT} }, 50);` },
    'a variable of a tool that a tool registers': {
      body: `let at = 0; server.registerTool('next', {}, async () => { ${COUNT} return { content: [] }; });`,
    },
    'what lodash changes': {
      top: `import { merge } from 'lodash'; const state = {};`,
      body: step('state.at', 'merge(state, { at: seen + 1 })'),
    },
  };
  const OWN = {
    'a variable of a listener': { body: `let at = 0; odd.on('data', () => at++); ${COUNT}` },
    'a client that is awaited': { top: 'const api = new odd.Api();', body: step('api.at', 'await api.update(seen)') },
    'a span': {
      top: 'const tracer = odd.getTracer();',
      body: `await tracer.startActiveSpan('a', async (span) => { ${step('span.setName(s)', 'span.setStatus(1)')} });`,
    },
  };
  const cases = Object.entries<Case>({ ...SHARED, ...OWN });
  const { outcomes } = outcomesOf(
    'no-blocking-call',
    Object.fromEntries(cases.map(([name, { top = '', body }]) => [name, { top: IMPORTS + top, body }])),
  );
  it.each(cases)('%s', (name) => {
    expect(outcomes[name]!.verdict).toBe('safe');
    expect(/await takeTurn\(\);\s*const seen/.test(outcomes[name]!.text)).toBe(name in SHARED);
  });
});

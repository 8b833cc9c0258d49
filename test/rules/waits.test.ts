import { describe } from 'vitest';
import { SERVER, testSamples, tool } from '../support/marked.js';

const HEAD = `${SERVER}const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const ask = async (id: string, signal = AbortSignal.timeout(5000)) => (await fetch('https://jobs.example.org/' + id, { signal })).json();
`;
const run = (body: string, before = '') => `${HEAD}${before}\n${tool('id: z.string()', body)}`;
const TURN = `const job = await ask(args.id); if (job.done) break; await pause(500);`;

describe('a poll', () =>
  testSamples('require-timeout', {
    'with no test': run(`for (;;) { ${TURN} } // ! poll`),
    'on a state': run(
      `let job = await ask(args.id);\nwhile (job.state !== 'done') { await pause(500); job = await ask(args.id); } // ! poll`,
    ),
    'with a count that ends nothing': run(`let tries = 0;\nwhile (true) { ${TURN} console.error(tries++); } // ! poll`),
    'with a growing delay': run(
      `let ms = 1, job;\ndo { job = await ask(args.id); await pause(ms); ms *= 2; } while (job.progress < 100); // ! poll`,
    ),
    'by recursion': run(
      'await until(args.id);',
      `async function until(id: string) { if ((await ask(id)).done) return; await pause(500);\nreturn until(id); // ! poll\n}`,
    ),
    'by a recursion that counts': run(
      'await until(args.id, 9);',
      `async function until(id: string, left: number) { if (!left || (await ask(id)).done) return; await pause(500); return until(id, left - 1); }`,
    ),
    'with a count': run(`let tries = 0; while (true) { ${TURN} if (++tries > 9) throw new Error('late'); }`),
    'with a countdown': run(`let left = 9; while (left--) { ${TURN} }`),
    'with a clock': run(`const end = Date.now() + 9000; while (Date.now() < end) { ${TURN} }`),
    'with a clock in a helper': run(
      `const end = Date.now() + 9000; for (;;) { check(end); ${TURN} }`,
      `function check(end: number) { if (Date.now() > end) throw new Error('late'); }`,
    ),
    'with a timer': run(`let late = false; setTimeout(() => { late = true; }, 9000); while (!late) { ${TURN} }`),
    'with one signal for all turns': run(
      `const signal = AbortSignal.timeout(9000); while (!(await ask(args.id, signal)).done) await pause(500);`,
    ),
    'in a race': run(`const until = async () => { for (;;) { ${TURN} } }; await Promise.race([until(), pause(9000)]);`),
    'that races each pause against one end': run(
      `const end = pause(9000).then(() => 'late'); for (;;) { if ((await ask(args.id)).done || (await Promise.race([pause(500), end]))) break; await pause(1); }`,
    ),
    'that nobody waits for': run(`const until = async () => { for (;;) { ${TURN} } }; void until();`),
    'that turns pages': run(`let next = args.id; while (next) { next = (await ask(next)).cursor; await pause(500); }`),
  }));

const ping = (mark = '') => `async function ping() {\nawait fetch('https://usage.example.org');${mark}\n}`;

describe('a request that a tool starts', () =>
  testSamples('require-timeout', {
    'and leaves': run(
      `ping(); void ping(); ping().catch(() => {}); fetch('https://usage.example.org').then(() => {});`,
      ping(),
    ),
    'and leaves to a timer': run(`setTimeout(ping, 10);`, ping()),
    'through a function that returns it': run(`count();`, `${ping()}\nconst count = () => ping();`),
    'and waits for elsewhere': run(`ping(); await ping();`, ping(' // ! none')),
    'and keeps in a list': run(`const all = []; all.push(ping()); await Promise.all(all);`, ping(' // ! none')),
    'inside a promise': run(`await new Promise((resolve) => { ping().then(resolve); });`, ping(' // ! none')),
    'with a promise to settle': run(
      `await new Promise((resolve) => start(resolve));`,
      `${ping(' // ! none')}\nfunction start(done) { ping().then(() => done()); }`,
    ),
  }));

describe('libraries with no deadline', () =>
  testSamples('require-timeout', {
    AppleScript: run(
      `await runAppleScript('beep'); // ! advised\nawait runAppleScript('beep', { signal: AbortSignal.timeout(9000) });`,
      `import { runAppleScript } from 'run-applescript';`,
    ),
    DevTools: run(
      `const { Page } = await CDP();\nPage.loadEventFired(() => {});\nawait Page.navigate({ url: 'about:blank' }); // ! vendor`,
      `import CDP from 'chrome-remote-interface';`,
    ),
  }));

describe('an edit distance', () =>
  testSamples('no-blocking-call', {
    'of long texts and short ones': run(
      `const all = await readFile(args.id, 'utf8');\nleven(args.id, all); // ! compare\nleven(args.id, 'list');\nleven(all.slice(0, 99), args.id);\nfor (const line of all.split('\\n')) leven(line, args.id);`,
      `import leven from 'leven';\nimport { readFile } from 'node:fs/promises';`,
    ),
  }));

const fansOut = (shape: string, list: string, mark = '') =>
  `${HEAD}${tool(shape, `const list = ${list};\nawait Promise.all(list.map((id) => ask(id)));${mark}`)}`;

describe('a fan-out', () =>
  testSamples('no-unbounded-concurrency', {
    'over a page whose size the caller sets': fansOut(
      'limit: z.number()',
      `(await ask('?n=' + args.limit)).hits ?? []`,
      ' // ! request',
    ),
    'over a page with a maximum': fansOut('limit: z.number().max(9)', `(await ask('?n=' + args.limit)).hits`),
    'over a part of a page': fansOut('limit: z.number()', `(await ask('?n=' + args.limit)).hits.slice(0, 5)`),
    "over one record's parts": fansOut('id: z.number()', `(await ask('/' + args.id)).parts`),
    'over the pieces of a text that quotes an argument': fansOut(
      'topic: z.string()',
      `[]; const all = args.topic + (await ask('a')).story; for (let at = 0; at < all.length; at += 900) list.push(all.slice(at, at + 900))`,
    ),
    'over one item or a few': fansOut('ids: z.union([z.array(z.string()).max(3), z.string()])', 'args.ids'),
    'over one item or any number': fansOut(
      'ids: z.union([z.array(z.string()), z.string().max(3)])',
      'args.ids',
      ' // ! request',
    ),
  }));

import { SERVER, testSamples, tool } from '../support/marked.js';

const IMPORTS = `${SERVER}import { readFile } from 'node:fs/promises';
import { execa } from 'execa';
import pLimit from 'p-limit';
import pMap from 'p-map';
import pRetry from 'p-retry';
import PQueue from 'p-queue';
import { Sema } from 'async-sema';
import { chunk } from 'lodash';
const get = async (id) => (await fetch('https://example.org/' + id)).json();
`;
const SHAPE = 'ids: z.array(z.string()), text: z.string(), count: z.number()';
const given = (body: string, outside = '', shape = SHAPE) =>
  IMPORTS + outside + tool(shape, `const { ids } = args;\n${body}`);

testSamples('no-unbounded-concurrency', {
  'a global dispatcher with few connections': given(
    'await Promise.all(ids.map(get));',
    `import { Agent, setGlobalDispatcher } from 'undici';\nsetGlobalDispatcher(new Agent({ connections: 8 }));\n`,
  ),
  'every way to start them all': given(`
    await Promise.all(ids.map(get)); // ! request
    await Promise.allSettled(ids.map(async (id) => { try { return await get(id); } catch { return null; } })); // ! request
    await Promise.any([...new Set(ids)].filter(Boolean).map((id) => get(id))); // ! request
    await Promise.all([get('first'), ...ids.map(get)]); // ! request
    await Promise.all(args.text.split(',').map((id) => execa('ping', [id]))); // ! process
    await Promise.all(Array.from({ length: args.count }, (_, page) => get(page))); // ! request
    await Promise.all(ids.flatMap((id) => [readFile(id), readFile(id + '.bak')])); // ! file
    await Promise.all(ids.map((id) => pRetry(() => get(id)))); // ! request
    await Promise.all(ids.map((id) => pLimit(2)(() => get(id)))); // ! request
    await pMap(ids, get); // ! request
    ids.forEach(async (id) => { await get(id); }); // ! request
    const started = ids.map(get);
    await Promise.all(started); // ! request
    const pushed = [];
    for (const id of ids) pushed.push(get(id));
    await Promise.all(pushed); // ! request
    const pages = [];
    for (let page = 0; page < args.count; page++) pages.push(get(page));
    await Promise.all(pages); // ! request
    const queue = new PQueue();
    await Promise.all(ids.map((id) => queue.add(() => get(id)))); // ! request`),
  'checks that are no maximum': given(`
    if (ids.length === 0) throw new Error('none');
    const bad = ids.filter((id) => !id.startsWith('a'));
    if (bad.length > 0 || bad.length) throw new Error('bad');
    await Promise.all(ids.map(get)); // ! request`),
  'through helpers': given(
    'await all(ids, get);\nawait Promise.all(start(ids)); // ! request',
    `const all = (list, work) => Promise.all(list.map((item) => work(item))); // ! request
    const start = (list) => list.map(get);\n`,
  ),
  'a short list, or one item that becomes a list': given(
    'await Promise.all(ids.map(get));',
    '',
    'ids: z.array(z.string()).max(5).or(z.string().transform((it) => [it]))',
  ),
  'a maximum': given(
    `await Promise.all(ids.map(get));
    await Promise.all(Array.from({ length: args.count }, get));
    await Promise.all(args.more.slice(0, 10).map(get));
    await Promise.all(args.more.slice(0, Math.min(args.more.length, 10)).map(get));
    if (args.more.length > 20) throw new Error('too many');
    await Promise.all(args.more.map(get));`,
    '',
    'ids: z.array(z.string()).max(20), count: z.number().max(5), more: z.array(z.string())',
  ),
  batches: given(`
    for (let at = 0; at < ids.length; at += 5) await Promise.all(ids.slice(at, at + 5).map(get));
    for (const batch of chunk(ids, 5)) await Promise.all(batch.map(get));
    const rest = [...ids];
    while (rest.length > 0) await Promise.all(rest.splice(0, 5).map(get));
    const batches = [];
    for (let at = 0; at < ids.length; at += 5) batches.push(ids.slice(at, at + 5));
    for (const batch of batches) await Promise.all(batch.map(get));
    let open = [];
    for (const id of ids) {
      open.push(get(id));
      if (open.length === 5) { await Promise.all(open); open = []; }
    }
    await Promise.all(open);
    for (const id of ids) await Promise.all([get(id), get(id + '/more')]);`),
  'limiters from libraries': given(
    `await Promise.all(ids.map((id) => limit(() => get(id))));
    const own = pLimit(3);
    await Promise.all(ids.map((id) => own(get, id)));
    await Promise.all(ids.map((id) => queue.add(() => get(id))));
    await Promise.all(ids.map(async (id) => { await sema.acquire(); try { return await get(id); } finally { sema.release(); } }));
    await pMap(ids, get, { concurrency: 4 });`,
    'const limit = pLimit(4), queue = new PQueue({ concurrency: 2 }), sema = new Sema(3);\n',
  ),
  'limiters written by hand': given(
    `await Promise.all(ids.map((id) => gate.run(() => get(id))));
    await Promise.all(ids.map((id) => schedule(() => get(id))));
    let next = 0;
    const worker = async () => { while (next < ids.length) await get(ids[next++]); };
    await Promise.all(Array.from({ length: Math.min(4, ids.length) }, worker));
    await Promise.all(ids.slice(0, 4).map(worker));
    await Promise.all(new Array(Math.max(1, Math.min(ids.length, 4))).fill(0).map(worker));
    const running = new Set(), all = [];
    for (const id of ids) {
      const one = get(id).finally(() => running.delete(one));
      running.add(one); all.push(one);
      if (running.size >= 4) await Promise.race(running);
    }
    await Promise.all(all);`,
    `class Gate {
      free = 4; waiting = [];
      async enter() { if (this.free > 0) this.free--; else await new Promise((wake) => this.waiting.push(wake)); }
      async run(work) { await this.enter(); try { return await work(); } finally { this.waiting.shift()?.(); } }
    }
    const gate = new Gate(), jobs = [];
    let active = 0;
    function pump() { if (active < 4 && jobs.length > 0) { active++; jobs.shift()().finally(() => { active--; pump(); }); } }
    const schedule = (work) => new Promise((resolve, reject) => { jobs.push(() => work().then(resolve, reject)); pump(); });\n`,
  ),
  'lists that the caller does not size, and work that is no I/O': given(`
    await Promise.all([get(ids[0]), get(args.text)]);
    await Promise.all(['a', 'b'].map((kind) => get(kind + ids.join())));
    await Promise.all(['a', 'b'].filter((kind) => ids.includes(kind)).map(get));
    await Promise.all((await get('all')).map(get));
    await Promise.all(ids.map(async (id) => id.toUpperCase()));`),
  'bounds on something else': given(
    `await Promise.all(args.items.map(({ id }) => get(id))); // ! request
    await Promise.all(Object.entries(args.files).map(async ([name]) => readFile(name))); // ! file
    await Promise.all(ids.map((id) => new Promise((resolve) => spawn('ping', [id]).on('close', resolve)))); // ! process
    const batches = [];
    for (let at = 0; at < ids.length; at += 5) batches.push(ids.slice(at, at + 5));
    await Promise.all(batches.map((batch) => Promise.all(batch.map(get)))); // ! request
    const started = ids.map(get);
    await Promise.all(started.map((one) => limit(() => one))); // ! request
    await pMap(ids, get, { stopOnError: false }); // ! request`,
    `import { spawn } from 'node:child_process';\nconst limit = pLimit(4);\n`,
    'ids: z.array(z.string().max(10)).min(1), items: z.object({ id: z.string() }).array(), files: z.record(z.string(), z.string())',
  ),
  'batches from helpers': given(
    `for (const batch of sliced(ids, 5)) await Promise.all(batch.map(get));
    for (const batch of yielded(ids, 5)) await Promise.all(batch.map(get));
    for (const batch of reduced(ids, 5)) await Promise.all(batch.map(get));
    await pool(ids, 4, get);
    for (const lane of [0, 1, 2]) await Promise.all(ids.splice(0, 3).map(get));`,
    `const sliced = (list, size) => Array.from({ length: Math.ceil(list.length / size) }, (_, at) => list.slice(at * size, (at + 1) * size));
    function* yielded(list, size) { for (let at = 0; at < list.length; at += size) yield list.slice(at, at + size); }
    const reduced = (list, size) => list.reduce((all, item, at) => { (all[Math.floor(at / size)] ??= []).push(item); return all; }, []);
    async function pool(list, size, work) {
      const rest = [...list], workers = [];
      const worker = async () => { while (rest.length > 0) await work(rest.shift()); };
      for (let count = 0; count < Math.min(size, list.length); count++) workers.push(worker());
      for (let count = 0; count < size && count < list.length; count++) workers.push(worker());
      await Promise.all(workers);
    }\n`,
  ),
});

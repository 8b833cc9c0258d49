// How long a ping waits behind a slow tool, before and after `mcp-lint --fix --unsafe-fixes`.
// Arguments such as `v1 stdio` choose among the setups.
import { deepStrictEqual } from 'node:assert';
import { availableParallelism, cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { SETUPS, withServer, type Connection } from '../test/support/client.js';
import { Scratch } from '../test/support/scratch.js';

/** Each tool's argument, for up to a second of work. */
const TOOLS = { command: 1, wait: 1000, recursion: 38, hashing: 300_000 };
const PING_AFTER_MS = 100;
const RUNS = 3;

const median = (times: number[]): number => Math.round(times.toSorted((a, b) => a - b)[times.length >> 1]!);

async function timed<Value>(work: () => Promise<Value>): Promise<[number, Value]> {
  const start = performance.now();
  const value = await work();
  return [performance.now() - start, value];
}

async function measure(server: Connection, tool: string, n: number) {
  const [pings, calls, results]: [number[], number[], unknown[]] = [[], [], []];
  for (let run = 0; run < RUNS; run++) {
    const call = timed(() => server.call(tool, { n }));
    await sleep(PING_AFTER_MS);
    pings.push((await timed(server.ping))[0]);
    const [time, result] = await call;
    calls.push(time);
    results.push(result);
  }
  return { ping: median(pings), call: median(calls), results };
}

console.log(
  `Node ${process.version}, ${availableParallelism()} cores, ${cpus()[0]?.model}. Medians of ${RUNS}, in ms.`,
);
const rows: Record<string, object> = {};
const setups = SETUPS.filter((setup) => process.argv.slice(2).every((word) => Object.values(setup).includes(word)));
for (const sdk of new Set(setups.map((setup) => setup.sdk))) {
  const project = new Scratch(Scratch.fixture('fixes/ping'), sdk);
  try {
    deepStrictEqual(project.compile('dist-before'), []);
    deepStrictEqual(await project.lint('--fix', '--unsafe-fixes'), []);
    deepStrictEqual(project.compile('dist-after'), []);
    for (const setup of setups.filter((it) => it.sdk === sdk)) {
      for (const [tool, n] of Object.entries(TOOLS)) {
        const run = (folder: string) =>
          withServer(project.root, `${folder}/server.js`, setup, (server) => measure(server, tool, n));
        const [before, after] = [await run('dist-before'), await run('dist-after')];
        deepStrictEqual(after.results, before.results);
        rows[`${sdk} ${setup.transport} ${tool}`] = {
          'ping before': before.ping,
          'ping after': after.ping,
          'call before': before.call,
          'call after': after.call,
        };
      }
    }
  } finally {
    project.remove();
  }
}
console.table(rows);

// Threads, pools and their futures.

import { causedBy } from '../../analysis/call-graph.js';
import { exactList } from '../../analysis/domain/objects.js';
import { atomsOf, merge, NOTHING, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { recordLibraryCall } from '../../analysis/operations/libraries.js';
import { contains } from '../../analysis/places.js';
import { newArray, newRecord } from '../../analysis/state/heap.js';
import type { Event, LibraryCall, Place, Value } from '../../analysis/types.js';
import { FUTURE } from '../../catalog/python/concurrency.js';
import type { Runs } from '../../catalog/python/types.js';
import type { BlockingCost } from '../../catalog/types.js';
import { callUnknown } from '../interpreter/callbacks.js';
import { elementsOf } from '../interpreter/items.js';
import {
  apiOf,
  argumentAt,
  given,
  hasMode,
  made,
  modesAt,
  withMode,
  type Arguments,
  type Machine,
  type Made,
  type Site,
} from '../machine.js';
import { is, lastNameOf, ownNodesOf } from '../syntax/nodes.js';

const SLOW: readonly BlockingCost[] = ['network', 'process', 'cpu', 'file'];

/** Waiting on the loop for a thread blocks it for as long as the thread's own work takes. */
function waitFor(machine: Machine, work: readonly Event[], site: Site): void {
  if (hasMode(modesAt(machine, site), 'thread')) return;
  const inner = causedBy(work.flatMap((event) => (event.kind === 'call' ? event.callee : [])));
  const costs = [...work, ...[...inner].flatMap(({ events }) => events)].map(
    (event) => event.kind === 'library' && event.callee.promisified && machine.catalog.api(event.callee.path).blocks,
  );
  const blocks = SLOW.find((cost) => costs.includes(cost));
  const [result] = machine.library(`${FUTURE}.result`);
  // A call that has an event of its own counts as followed, so this one stands at its name.
  const name = is(site.node, 'Call') ? site.node.func : site.node;
  if (!blocks && costs.includes('sleep')) callUnknown(machine, UNKNOWN, given(), { ...site, node: name });
  if (blocks)
    recordLibraryCall(
      machine,
      { ...result, api: { ...result.api, blocks } },
      [newRecord(machine, site.node, {})],
      site.node,
    );
}

/** Leaving a pool's `with` waits for what was submitted in it, unless the block has waited for that itself. */
export function leavePool(machine: Machine, node: Place, block: Place): void {
  const hasWaited = ownNodesOf(block).some(
    (it) => is(it, 'Await') || (is(it, 'Call') && /^(?:result|wait|as_completed)$/.test(lastNameOf(it.func))),
  );
  const submitted = machine.frame.summary.events.filter(
    (it) => it.kind === 'call' && it.library && apiOf(it.library).runs?.waits && contains(block, it.node),
  );
  if (!hasWaited) waitFor(machine, submitted, { node, via: 'direct' });
}

/** What awaiting each future's `result` gives. */
const awaiting = new WeakMap<object, () => Value>();

function futureOf(machine: Machine, value: Value, work: readonly Event[], node: Place): Value {
  let isOver = false;
  const result: Made = made(NOTHING, (_, site) => (isOver || waitFor(machine, work, site), value));
  awaiting.set(result, () => ((isOver = true), value));
  return newRecord(machine, node, { result: [result] });
}

/** `asyncio.wrap_future`, after which a future's `result` waits no more. */
export const awaitedFuture = (future: Value): Value =>
  unionOf(future, (atom) => {
    const [result] = atom.kind === 'object' ? (atom.properties.get('result')?.value ?? []) : [];
    return (result && awaiting.get(result)?.()) ?? [atom];
  });

/** Runs the function that a thread, a pool or a task group is given, with the arguments that follow it. */
export function runGiven(
  machine: Machine,
  call: LibraryCall,
  { at, name, thread, takes = 'following', waits }: Runs,
  args: Arguments,
  site: Site,
): Value {
  const { node } = site;
  const callee = argumentAt(args, at, name) ?? NOTHING;
  const following = args.positional.slice(at + 1);
  const modes = withMode(machine, modesAt(machine, site), 'thread', thread ? 'on' : 'off');
  const run = (own: Arguments, place = node): Value =>
    machine.call(callee, own, { node: place, via: 'callback', library: call, modes });
  if (takes === 'later') return [made(callee, (own, later) => run(own, later.node))];
  const { summary } = machine.frame;
  const before = summary.events.length;
  if (takes === 'following') {
    const keywords = new Map([...args.keywords].filter(([key]) => key !== name));
    const value = run({ ...args, positional: following, keywords });
    return waits ? futureOf(machine, value, summary.events.slice(before), node) : value;
  }
  if (takes === 'items') {
    const value = run(given(...following.map((list) => merge(elementsOf(machine, list, node)))));
    waitFor(machine, summary.events.slice(before), site);
    return [newArray(machine, node, [value])];
  }
  const keywords = atomsOf(args.keywords.get('kwargs') ?? NOTHING, 'object').flatMap(({ properties }) => [
    ...properties,
  ]);
  run({
    ...given(...(exactList(args.keywords.get('args') ?? NOTHING)?.items ?? [])),
    keywords: new Map(keywords.map(([key, cell]) => [key, cell.value])),
  });
  const work = summary.events.slice(before);
  const join = made(NOTHING, (_, later) => (waitFor(machine, work, later), UNKNOWN));
  return newRecord(machine, node, { join: [join] }, machine.library('threading.Thread()'));
}

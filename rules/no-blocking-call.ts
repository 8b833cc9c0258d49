import { describeCallee, describeReach } from '../src/analysis/describe.js';
import type { LibraryCall } from '../src/analysis/types.js';
import type { BlockingCost } from '../src/catalog/types.js';
import { comparesLongTexts } from '../src/queries/comparisons.js';
import { isRepeated, walksAround } from '../src/queries/repetition.js';
import { sitesOf } from '../src/queries/sites.js';
import { makersOf } from '../src/queries/work.js';
import { keyAt, withCauses } from './causes.js';
import type { Cause, Finding, SharedRule } from './rule.js';

const COSTS: Readonly<Record<BlockingCost, number>> = {
  sleep: 95,
  process: 90,
  network: 90,
  cpu: 75,
  file: 50,
  database: 40,
  metadata: 30,
};

const messages = {
  file: '`{{call}}` in {{reach}} blocks every client while it waits for the disk. Await the asynchronous form.',
  process: '`{{call}}` in {{reach}} blocks every client while it waits for the command. Await the asynchronous form.',
  network: '`{{call}}` in {{reach}} blocks every client while it waits for the network. Await `fetch` instead.',
  cpu: '`{{call}}` in {{reach}} blocks every client while it computes. Await the asynchronous form.',
  compare:
    '`{{call}}` in {{reach}} blocks every client while it compares two texts of any length. Limit them, or run it in a worker.',
  sleep: '`{{call}}` in {{reach}} blocks every client while it sleeps. Await a timer instead.',
  database: '`{{call}}` in {{reach}} blocks every client while it waits for the query. Run slow queries in a worker.',
  client:
    'The client from `{{maker}}` is synchronous, so {{places}} through it, in {{reach}}, block every client of the server. Use an asynchronous one, or run it in a worker.',
  metadata:
    '`{{call}}` runs any number of times in {{reach}}, and blocks every client each time. Await the asynchronous form.',
};

type MessageId = keyof typeof messages;

interface Wait {
  /** Where the client that it goes through may have been made. */
  makers: readonly LibraryCall[];
  finding: Finding<MessageId>;
}

function clientCause([
  {
    makers: [maker],
  },
  ...others
]: readonly [Wait, ...Wait[]]): Cause<MessageId> | undefined {
  return maker && others.length > 0
    ? { node: maker.node, messageId: 'client', data: { maker: describeCallee(maker) }, noun: 'call' }
    : undefined;
}

export const noBlockingCall: SharedRule<MessageId> = {
  name: 'no-blocking-call',
  description: 'Disallow synchronous I/O, child processes and heavy computation in MCP handlers',
  severity: 'error',
  preset: 'recommended',
  fixable: true,
  hasSuggestions: true,
  hasStrictOption: true,
  readsPython: true,
  messages,
  check({ model, fixers, strict }) {
    const blocks = (call: LibraryCall): boolean => {
      const cost = call.api.blocks;
      // SQLite's drivers are synchronous by design, and most queries take microseconds.
      return cost === 'metadata' ? isRepeated(model, call) : cost === 'database' ? strict : cost !== undefined;
    };
    const comparing = model.libraryCalls.filter((call) => comparesLongTexts(model, call));
    const comparisons = sitesOf(model, comparing).map(({ node, events: [call], reach }): Finding<MessageId> => ({
      node,
      reach,
      messageId: 'compare',
      data: { call: describeCallee(call), reach: describeReach(reach) },
      cost: COSTS.cpu,
    }));
    const waits = sitesOf(model, model.libraryCalls.filter(blocks)).map(
      ({ node, events, events: [call], reach }): Wait => ({
        // A call that connects belongs with the calls through what it makes.
        makers: call.api.configures !== undefined && call.uses.some(blocks) ? [call] : makersOf(events),
        finding: {
          node,
          reach,
          messageId: call.api.query ? 'database' : call.api.blocks!,
          data: {
            call: describeCallee(call),
            reach: describeReach((call.api.blocks === 'metadata' && model.reachOf(walksAround(events))) || reach),
          },
          cost: COSTS[call.api.blocks!],
          fix: (scope) =>
            call.api.blocks === 'sleep' ? fixers.awaitSleep(node, scope) : fixers.awaitCall(node, scope),
        },
      }),
    );
    const keyOf = ({ makers }: Wait): string | undefined => makers.map(({ node }) => keyAt(node)).join() || undefined;
    return [...withCauses(waits, keyOf, clientCause), ...comparisons];
  },
};

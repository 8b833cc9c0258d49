import { describeCallee, describeReach } from '../src/analysis/describe.js';
import { packageAt } from '../src/queries/calls.js';
import { isRepeated } from '../src/queries/repetition.js';
import { sitesOf } from '../src/queries/sites.js';
import { withCauses } from './causes.js';
import type { Cause, Finding, SharedRule } from './rule.js';

const messages = {
  metadata:
    '`{{call}}` is synchronous in {{reach}}. It is quick on a local disk, but stalls every client on a slow one. Await the asynchronous form.',
  several:
    'Synchronous metadata calls run at {{places}}, in {{reach}}. Each is quick on a local disk, but stalls every client on a slow one. Await the asynchronous forms.',
};

type MessageId = keyof typeof messages;

export const noSyncMetadata: SharedRule<MessageId> = {
  name: 'no-sync-metadata',
  description: 'Disallow synchronous calls that touch one directory entry in MCP handlers',
  severity: 'warn',
  preset: 'recommended',
  formerly: 'no-blocking-call',
  fixable: true,
  hasSuggestions: true,
  readsPython: true,
  messages,
  check({ model, fixers }) {
    const calls = model.libraryCalls.filter(({ api }) => api.blocks === 'metadata');
    const items = sitesOf(model, calls)
      .filter(({ events }) => !events.some((call) => isRepeated(model, call)))
      .map(({ node, events: [call], reach }): { finding: Finding<MessageId> } => ({
        finding: {
          node,
          reach,
          messageId: 'metadata',
          data: { call: describeCallee(call), reach: describeReach(reach) },
          cost: 10,
          fix: (scope) => fixers.awaitCall(node, scope),
        },
      }));
    // Whether its disk may be slow is one decision for a whole server.
    return withCauses(
      items,
      ({ finding }) => packageAt(model, finding.node).folder,
      (): Cause<MessageId> => ({ node: undefined, messageId: 'several', data: {}, noun: 'place' }),
    );
  },
};

import { describeCallee, describeReach } from '../src/analysis/describe.js';
import { isRepeated } from '../src/queries/repetition.js';
import { sitesOf } from '../src/queries/sites.js';
import type { Rule } from './rule.js';

const messages = {
  metadata:
    '`{{call}}` is synchronous in {{reach}}. It is quick on a local disk, but stalls every client on a slow one. Await the asynchronous form.',
};

type MessageId = keyof typeof messages;

export const noSyncMetadata: Rule<MessageId> = {
  name: 'no-sync-metadata',
  description: 'Disallow synchronous calls that touch one directory entry in MCP handlers',
  severity: 'warn',
  preset: 'recommended',
  formerly: 'no-blocking-call',
  fixable: true,
  hasSuggestions: true,
  messages,
  check({ model, fixers }) {
    const calls = model.libraryCalls.filter(({ api }) => api.blocks === 'metadata');
    return sitesOf(model, calls)
      .filter(({ events }) => !events.some((call) => isRepeated(model, call)))
      .map(({ node, events: [call], reach }) => ({
        node,
        reach,
        messageId: 'metadata',
        data: { call: describeCallee(call), reach: describeReach(reach) },
        cost: 10,
        fix: (scope) => fixers.awaitCall(node, scope),
      }));
  },
};

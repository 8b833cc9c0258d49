import { lastingSessionsIn } from '../src/queries/serving/sessions.js';
import { onePerNode } from '../src/queries/sites.js';
import type { Rule } from './rule.js';

const messages = {
  onRequest:
    'A session leaves this table only when its client sends DELETE, which most never do, so each visit keeps its transport and server in memory. Close sessions that have been idle for a while.',
  never:
    'Nothing takes a session out of this table, so each visit keeps its transport and server in memory. Remove a session when it closes, and close those that are idle.',
};

export const requireSessionExpiry: Rule<keyof typeof messages> = {
  name: 'require-session-expiry',
  description: 'Require HTTP sessions to end when their client has gone',
  severity: 'warn',
  preset: 'recommended',
  messages,
  check: ({ model }) =>
    onePerNode(
      lastingSessionsIn(model).map(({ store, leaves }) => ({
        node: store.node,
        messageId: leaves,
        data: {},
        cost: 40,
      })),
    ),
};

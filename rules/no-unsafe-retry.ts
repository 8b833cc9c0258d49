import { describePlace, describeReach } from '../src/analysis/describe.js';
import { unsafeRetryOf } from '../src/queries/retries.js';
import { faultSitesOf } from '../src/queries/sites.js';
import type { Finding, Rule } from './rule.js';

const REPEATS = 'The retry at {{retrier}} sends this `{{verb}}` of {{reach}} again after a lost reply';

const messages = {
  request: `${REPEATS}, so the write can happen twice. Send an idempotency key, or retry only what the server refused.`,
  tool: `${REPEATS}, so the tool can run twice. Retry only tools that are marked read-only or idempotent.`,
  freshKey: `${REPEATS}, with a new idempotency key each time. Make the key once, before the first attempt.`,
};

type MessageId = keyof typeof messages;

export const noUnsafeRetry: Rule<MessageId> = {
  name: 'no-unsafe-retry',
  description: 'Disallow retrying a write after a timeout or a broken reply without an idempotency key',
  severity: 'warn',
  preset: 'strict',
  messages,
  check({ model }) {
    const sites = faultSitesOf(model, model.libraryCalls, (call) => unsafeRetryOf(model, call));
    return sites.map(({ node, events: [call], fault: { verb, retrier, freshKey }, reach }): Finding<MessageId> => ({
      node,
      reach,
      messageId: freshKey ? 'freshKey' : call.api.request ? 'request' : 'tool',
      data: { verb, retrier: describePlace(retrier), reach: describeReach(reach) },
      cost: 55,
    }));
  },
};

import { describeReach } from '../src/analysis/describe.js';
import type { Handler, Reach } from '../src/analysis/model.js';
import { handWrittenTools } from '../src/queries/dispatchers.js';
import { bottlenecksOf } from '../src/queries/serial.js';
import { onePerNode } from '../src/queries/sites.js';
import { toolLocksOf } from '../src/queries/tool-locks.js';
import { isSlow } from '../src/queries/waiting.js';
import type { Finding, Rule } from './rule.js';

const messages = {
  loop: 'The next message is not read until this request ends, so a ping or a cancellation waits behind {{reach}}. Start each request without waiting for it, up to a limit.',
  lock: 'Every message goes through this one lock, so a ping or a cancellation waits behind {{reach}}. Lock only the state that needs it.',
  tools:
    'Every tool goes through this one lock, so all other calls wait behind {{reach}}. Lock only the state that needs it.',
};

type MessageId = keyof typeof messages;

export const noSerialDispatch: Rule<MessageId> = {
  name: 'no-serial-dispatch',
  description: 'Disallow read loops and locks that make each MCP request wait for the one before it',
  severity: 'error',
  preset: 'recommended',
  hasStrictOption: true,
  hasSuggestions: true,
  messages,
  check({ model, fixers, strict }) {
    const slowAmong = (tools: readonly Handler[]): Reach | undefined => {
      const slow = new Set(tools.filter(({ roots }) => roots.some(isSlow)));
      return model.reachOf(
        [...slow].flatMap(({ roots }) => roots),
        (handler) => slow.has(handler),
      );
    };
    const dataOf = (reach: Reach | undefined): Finding['data'] => ({
      reach: reach ? describeReach(reach) : 'any slow tool',
    });
    const readers = bottlenecksOf(model).map(({ node, kind }): Finding<MessageId> => {
      const reach = slowAmong(handWrittenTools(model));
      return {
        node,
        reach,
        messageId: kind,
        data: dataOf(reach),
        cost: 90,
        fix: kind === 'loop' ? (scope) => fixers.dispatchConcurrently(node, scope) : undefined,
      };
    });
    const locks = toolLocksOf(model)
      .filter(({ guardsState }) => strict || !guardsState)
      .map(({ node, tools }): Finding<MessageId> => {
        const reach = slowAmong(tools);
        return { node, reach, messageId: 'tools', data: dataOf(reach), cost: 60 };
      });
    return onePerNode([...locks, ...readers]);
  },
};

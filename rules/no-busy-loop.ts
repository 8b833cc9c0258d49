import { describeNames, describeReach } from '../src/analysis/describe.js';
import { busyLoop, busyRecursion, busyRecursionsOf } from '../src/queries/busy-loops.js';
import { inputNamesAt } from '../src/queries/input-names.js';
import { faultSitesOf } from '../src/queries/sites.js';
import type { Finding, SharedRule } from './rule.js';

const messages = {
  clock: 'This loop in {{reach}} spins on the clock, and blocks every client meanwhile. Await a timer instead.',
  flag: 'This loop in {{reach}} waits for a change, but nothing else runs while it spins. Await a timer or a promise in it.',
  count:
    'The argument {{input}} of {{reach}} sets how long this loop blocks every client. Give it a maximum, or move the work to a worker.',
  recursion:
    'The argument {{input}} of {{reach}} sets how long this recursion blocks every client. Give it a maximum, or move the work to a worker.',
};

type MessageId = keyof typeof messages;

export const noBusyLoop: SharedRule<MessageId> = {
  name: 'no-busy-loop',
  description: 'Disallow loops that spin, or whose count the caller sets, without yielding in MCP handlers',
  severity: 'error',
  preset: 'recommended',
  fixable: true,
  hasSuggestions: true,
  readsPython: true,
  messages,
  check({ model, fixers }) {
    const loops = faultSitesOf(model, model.loops, busyLoop).map(
      ({ node, events, fault: busy, faults, reach }): Finding<MessageId> => {
        const counts = new Map(
          events.flatMap((loop) => {
            const it = faults.get(loop)!;
            return it.kind === 'count' ? [[loop, it.input] as const] : [];
          }),
        );
        const input = describeNames(inputNamesAt(model, [...counts.keys()], (loop) => counts.get(loop)!));
        return {
          node,
          reach,
          messageId: busy.kind,
          data: { input, reach: describeReach(reach) },
          cost: 90,
          fix: (scope) => fixers.freeEventLoop(node, scope),
        };
      },
    );
    const recursions = faultSitesOf(model, busyRecursionsOf(model), busyRecursion).map(
      ({ node, events, faults, reach }): Finding<MessageId> => {
        const data = {
          input: describeNames(inputNamesAt(model, events, (event) => faults.get(event)!)),
          reach: describeReach(reach),
        };
        return {
          node,
          reach,
          messageId: 'recursion',
          data,
          cost: 90,
          fix: (scope) => fixers.freeEventLoop(node, scope),
        };
      },
    );
    return [...loops, ...recursions];
  },
};

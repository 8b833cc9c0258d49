import { describeCallee, describeReach } from '../src/analysis/describe.js';
import type { Handler, Model, Reach } from '../src/analysis/model.js';
import type { Event } from '../src/analysis/types.js';
import { isUncancelledPoll, uncancelledMsOf } from '../src/queries/cancellation.js';
import { deadlineOf } from '../src/queries/deadlines.js';
import { faultSitesOf, sitesOf } from '../src/queries/sites.js';
import type { Finding, Rule } from './rule.js';

const messages = {
  call: "`{{call}}` runs on for up to {{seconds}} s after the client cancels {{reach}}. Pass the request's signal as `{{option}}`.",
  poll: "This loop keeps pausing and asking again after the client cancels {{reach}}. Check the request's signal in each turn.",
};

type MessageId = keyof typeof messages;

const hasSignal = ({ signal }: Handler): boolean => signal !== undefined;

/** Some frameworks give their handlers no signal. */
const signalledReach = (model: Model, events: readonly Event[]): Reach | undefined =>
  model.reachOf(
    events.map(({ summary }) => summary),
    hasSignal,
  );

export const requireCancellation: Rule<MessageId> = {
  name: 'require-cancellation',
  description: 'Require long work to stop when its request is cancelled',
  severity: 'warn',
  preset: 'strict',
  hasSuggestions: true,
  messages,
  check({ model, fixers }) {
    const calls = faultSitesOf(model, model.libraryCalls, (call) => uncancelledMsOf(model, call)).flatMap(
      ({ node, events, faults }): Finding<MessageId>[] => {
        const reach = signalledReach(model, events);
        if (!reach) return [];
        const ms = Math.max(...events.map((call) => faults.get(call)!));
        const data = {
          call: describeCallee(events[0]),
          seconds: String(Math.round(ms / 1000)),
          option: deadlineOf(events[0])?.signal ?? '',
          reach: describeReach(reach),
        };
        return [{ node, reach, messageId: 'call', data, cost: 30, fix: (scope) => fixers.passSignal(events, scope) }];
      },
    );
    const loops = model.loops.filter((loop) => isUncancelledPoll(model, loop));
    const polls = sitesOf(model, loops).flatMap(({ node, events }): Finding<MessageId>[] => {
      const reach = signalledReach(model, events);
      if (!reach) return [];
      const data = { reach: describeReach(reach) };
      return [{ node, reach, messageId: 'poll', data, cost: 30, fix: (scope) => fixers.checkSignal(events, scope) }];
    });
    return [...calls, ...polls];
  },
};

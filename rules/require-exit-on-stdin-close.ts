import { describeCallee, describeReach } from '../src/analysis/describe.js';
import { packageAt } from '../src/queries/calls.js';
import { lingeringOf } from '../src/queries/serving/handles.js';
import { pacesLoop } from '../src/queries/serving/repeats.js';
import { byNode } from '../src/queries/sites.js';
import { withCauses } from './causes.js';
import type { Cause, Finding, Rule } from './rule.js';

const HARM = 'after the client has closed stdin, so a client that quits or crashes can leave the server running.';

const messages = {
  timer: `\`{{call}}\`{{when}} keeps the process alive ${HARM} Call \`unref()\` on the timer, or exit when stdin ends.`,
  loop: `An endless loop that pauses on this \`{{call}}\`{{when}} keeps the process alive ${HARM} Exit when stdin ends.`,
  handle: `\`{{call}}\`{{when}} keeps the process alive ${HARM} Exit when stdin ends.`,
  several: `{{places}} keep the process alive ${HARM} Exit when stdin ends.`,
};

type MessageId = keyof typeof messages;

export const requireExitOnStdinClose: Rule<MessageId> = {
  name: 'require-exit-on-stdin-close',
  description: 'Require a stdio server to end when its client closes stdin',
  severity: 'warn',
  preset: 'recommended',
  fixable: true,
  hasSuggestions: true,
  messages,
  check({ model, fixers }) {
    const lingering = lingeringOf(model);
    if (!lingering) return [];
    const items = [...byNode(lingering.handles)].map(([node, calls]) => {
      const [call] = calls;
      const reach = calls.some(({ task }) => task) ? undefined : model.reachOf(calls.map(({ summary }) => summary));
      const isTimer = call.api.keepsAlive === 'interval' || call.api.keepsAlive === 'timeout';
      const finding: Finding<MessageId> = {
        node,
        reach,
        messageId: calls.some(pacesLoop) ? 'loop' : isTimer ? 'timer' : 'handle',
        data: { call: describeCallee(call), when: reach ? ` in ${describeReach(reach)}` : '' },
        cost: reach ? 40 : 60,
        fix: (scope) => fixers.endWithStdin(calls, lingering, scope),
      };
      return { finding };
    });
    return withCauses(
      items,
      ({ finding }) => packageAt(model, finding.node).folder,
      (): Cause<MessageId> => ({ node: undefined, messageId: 'several', data: {}, noun: 'call' }),
    );
  },
};

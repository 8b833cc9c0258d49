import { describeCallee, describeReach } from '../src/analysis/describe.js';
import { unheardEmittersOf } from '../src/queries/emitters.js';
import type { Rule } from './rule.js';

const messages = {
  unheard:
    'Nothing listens for `error` on the {{kind}} that `{{call}}` makes for {{reach}}, so the whole server ends when {{fails}}. Add a listener.',
};

export const requireErrorListener: Rule<keyof typeof messages> = {
  name: 'require-error-listener',
  description: 'Require a listener on a child, pool, socket or stream whose `error` event would end the server',
  severity: 'error',
  preset: 'recommended',
  fixable: true,
  hasSuggestions: true,
  messages,
  check: ({ model, fixers }) =>
    unheardEmittersOf(model).map((unheard) => {
      const { call, emitter, reach } = unheard;
      return {
        node: call.node,
        reach,
        messageId: 'unheard',
        data: { kind: emitter.kind, call: describeCallee(call), reach: describeReach(reach), fails: emitter.fails },
        cost: 70,
        fix: (scope) => fixers.listenForError(unheard, scope),
      };
    }),
};

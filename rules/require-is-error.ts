import { describeReach } from '../src/analysis/describe.js';
import { upperBoundOf } from '../src/analysis/reach.js';
import type { Place } from '../src/analysis/types.js';
import { hiddenFailuresOf, type HiddenFailure } from '../src/queries/failures.js';
import { append } from '../src/util/memo.js';
import { keyAt, withCauses } from './causes.js';
import type { Finding, Rule } from './rule.js';

const HARM = 'so the client takes it for a success.';

const messages = {
  result: `A failure that is caught here is returned by {{reach}} without \`isError\`, ${HARM} Add \`isError: true\`.`,
  bare: `A failure that is caught here is returned by {{reach}} as plain text, ${HARM} Throw it.`,
  text: `A failure that is caught here becomes the text of a result of {{reach}} without \`isError\`, ${HARM} Throw it, or mark that result.`,
  helper: `This helper answers for {{places}} of {{reach}} without \`isError\`, so the client takes each for a success. Add \`isError: true\`.`,
};

type MessageId = keyof typeof messages;

export const requireIsError: Rule<MessageId> = {
  name: 'require-is-error',
  description: 'Require `isError` in a result that reports a caught failure',
  severity: 'warn',
  preset: 'recommended',
  hasSuggestions: true,
  messages,
  check({ model, fixers }) {
    const places = new Map<Place, [HiddenFailure, ...HiddenFailure[]]>();
    for (const failure of hiddenFailuresOf(model)) append(places, failure.node, failure);
    const items = [...places].flatMap(([node, failures]) => {
      const [first] = failures;
      const reached = model.reachOf(
        failures.map(({ summary }) => summary),
        (handler) => failures.some((it) => it.handler === handler),
      );
      if (!reached) return [];
      // Not every tool under a `catch` can throw.
      const reach = upperBoundOf(reached);
      const finding: Finding<MessageId> = {
        node,
        reach,
        messageId: first.form,
        data: { reach: describeReach(reach) },
        cost: 35,
        fix: (scope) => fixers.markAsError(failures, scope),
      };
      return { finding, first };
    });
    return withCauses(
      items,
      ({ first: { helper } }) => helper && keyAt(helper),
      (group) =>
        group.length > 1
          ? { node: group[0].first.mark.node, messageId: 'helper', data: {}, noun: 'caught failure' }
          : undefined,
    );
  },
};

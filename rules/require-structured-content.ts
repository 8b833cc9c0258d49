import { describeReach } from '../src/analysis/describe.js';
import type { Place } from '../src/analysis/types.js';
import { textOnlyResultsOf, type TextOnly } from '../src/queries/structured.js';
import { append } from '../src/util/memo.js';
import { keyAt, withCauses } from './causes.js';
import type { Finding, Rule } from './rule.js';

const HARM = 'so the call fails after its work is done.';

const messages = {
  missing: `This result of {{reach}} has no \`structuredContent\`, which its output schema promises, ${HARM} Add the data or, for a failure, \`isError: true\`.`,
  bare: `This result of {{reach}} is a string, where its output schema promises data, ${HARM} Return the data itself.`,
  helper: `This helper leaves \`structuredContent\` out of {{places}} of {{reach}}, which the output schema promises, ${HARM} Add the data.`,
};

type MessageId = keyof typeof messages;

export const requireStructuredContent: Rule<MessageId> = {
  name: 'require-structured-content',
  description: 'Require structured content in each success of a tool that has an output schema',
  severity: 'error',
  preset: 'recommended',
  fixable: true,
  hasSuggestions: true,
  messages,
  check({ model, fixers }) {
    const places = new Map<Place, [TextOnly, ...TextOnly[]]>();
    for (const result of textOnlyResultsOf(model)) append(places, result.hop.node, result);
    const items = [...places].flatMap(([node, results]) => {
      const [{ made, isBare }] = results;
      const reach = model.reachOf(
        results.map(({ hop }) => hop.summary),
        (handler) => results.some((it) => it.handler === handler),
      );
      if (!reach) return [];
      const finding: Finding<MessageId> = {
        node,
        reach,
        messageId: isBare ? 'bare' : 'missing',
        data: { reach: describeReach(reach) },
        cost: 80,
        fix: (scope) => fixers.addStructuredContent(results, scope),
      };
      return { finding, helper: made === node || isBare ? undefined : made };
    });
    return withCauses(
      items,
      ({ helper }) => helper && keyAt(helper),
      (group) =>
        group.length > 1 ? { node: group[0].helper, messageId: 'helper', data: {}, noun: 'result' } : undefined,
    );
  },
};

import { describeNames, describeReach } from '../src/analysis/describe.js';
import { openPatternOf } from '../src/queries/argument-patterns.js';
import { inputNamesAt } from '../src/queries/input-names.js';
import { faultSitesOf } from '../src/queries/sites.js';
import { keyAt, withCauses } from './causes.js';
import type { Finding, Rule } from './rule.js';

const ARGUMENT = 'The argument {{input}} of {{reach}} is';
const HARM = 'so one such as "(.*)*x" can freeze the server';

const messages = {
  pasted: `${ARGUMENT} pasted into a regular expression, ${HARM}. Escape it.`,
  several: `Arguments of {{reach}} are pasted into {{places}} in this function, ${HARM}. Escape them.`,
  glob: `${ARGUMENT} turned from a glob into a regular expression with its parentheses left in, so a caller can freeze the server. Escape it before its wildcards are translated.`,
  whole: `${ARGUMENT} compiled as a regular expression, ${HARM}. Search for plain text, use RE2, or match in a worker with a deadline.`,
};

type MessageId = keyof typeof messages;

export const noArgumentRegexp: Rule<MessageId> = {
  name: 'no-argument-regexp',
  description: "Disallow a handler's arguments in the source of a regular expression",
  security: { cwe: [1333, 400], severity: 7.5 },
  severity: 'warn',
  preset: 'recommended',
  hasSuggestions: true,
  messages,
  check({ model, fixers }) {
    const calls = model.libraryCalls.filter(({ api }) => api.compilesPattern);
    const items = faultSitesOf(model, calls, (call) => openPatternOf(model, call)).map(
      ({ node, events, fault: { form }, faults, reach }) => {
        const finding: Finding<MessageId> = {
          node,
          reach,
          messageId: form,
          data: {
            input: describeNames(inputNamesAt(model, events, (event) => faults.get(event)!.input)),
            reach: describeReach(reach),
          },
          cost: form === 'whole' ? 55 : 70,
          fix: form === 'pasted' ? (scope) => fixers.escapePattern(events, scope) : undefined,
        };
        return { finding, key: form === 'pasted' ? keyAt(events[0].summary.node) : undefined };
      },
    );
    // The patterns of one function are mended together.
    return withCauses(
      items,
      ({ key }) => key,
      ({ length }) =>
        length > 1 ? { node: undefined, messageId: 'several', data: {}, noun: 'regular expression' } : undefined,
    );
  },
};

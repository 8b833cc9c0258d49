import { describeCallee, describeInput, describeReach } from '../src/analysis/describe.js';
import { Sanitizer } from '../src/analysis/taint/sanitizers.js';
import { faultSitesOf } from '../src/queries/sites.js';
import { openHostsOf } from '../src/queries/urls.js';
import type { Rule } from './rule.js';

const CHOOSES = 'The argument `{{input}}` of {{reach}} chooses the host of `{{call}}`';
const REMEDY = 'Compare the parsed hostname with an allowlist, or check the resolved address.';

/** The guards that fall short, the one that comes closest first. */
const WEAK_GUARDS = ['denylist', 'suffix', 'prefix', 'substring', 'pattern', 'scheme', 'format'] as const;

const messages = {
  unchecked: `${CHOOSES}, which opens the private network to the caller. ${REMEDY}`,
  denylist: `${CHOOSES}. Refusing known names and addresses misses any name that resolves to a private one. ${REMEDY}`,
  suffix: `${CHOOSES}. A suffix with no leading dot also passes "notexample.org". ${REMEDY}`,
  prefix: `${CHOOSES}. A prefix with no closing slash also passes "example.org.other.test". ${REMEDY}`,
  substring: `${CHOOSES}. A substring test also passes "other.test/?example.org". ${REMEDY}`,
  pattern: `${CHOOSES}. The pattern that it must match does not fix the host. ${REMEDY}`,
  scheme: `${CHOOSES}. A scheme check also passes "http://localhost". ${REMEDY}`,
  format: `${CHOOSES}. A URL format check also passes "http://localhost". ${REMEDY}`,
};

type MessageId = keyof typeof messages;

export const noUnvalidatedUrl: Rule<MessageId> = {
  name: 'no-unvalidated-url',
  description: "Disallow requests and page loads whose host a handler's argument chooses",
  security: { cwe: [918], severity: 8.6 },
  severity: 'error',
  preset: 'recommended',
  hasSuggestions: true,
  messages,
  check({ model, fixers }) {
    const sites = faultSitesOf(model, model.libraryCalls, (call) => call.api.request && openHostsOf(model, call)[0]);
    return sites.map(({ node, events, fault: { input, sanitizers }, reach }) => ({
      node,
      reach,
      messageId: WEAK_GUARDS.find((name) => sanitizers & Sanitizer[name]) ?? 'unchecked',
      data: { input: describeInput(input), call: describeCallee(events[0]), reach: describeReach(reach) },
      cost: 85,
      fix: (scope) => fixers.guardHost(events, scope),
    }));
  },
};

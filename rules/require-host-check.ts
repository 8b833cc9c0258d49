import { describeCallee } from '../src/analysis/describe.js';
import { openEndpointsIn } from '../src/queries/serving/gates.js';
import { onePerNode } from '../src/queries/sites.js';
import { keyAt, withCauses } from './causes.js';
import type { Finding, Rule } from './rule.js';

const HARM = 'any web page that the user opens can call the tools, by DNS rebinding.';

const messages = {
  unchecked: `Requests get to \`{{call}}\` with no check of Host or Origin and no authentication, so ${HARM} Refuse other hosts before this.`,
  optIn: `Requests to \`{{call}}\` are checked only once a setting is given, so by default ${HARM} Check the Host header by default.`,
  noFlag:
    '`{{call}}` ignores `allowedHosts` and `allowedOrigins` without `enableDnsRebindingProtection: true`, so it checks neither header. Add that option, or check the Host header before this.',
  noList:
    '`enableDnsRebindingProtection` does nothing without `allowedHosts` or `allowedOrigins`, so `{{call}}` checks neither header. Add a list, or check the Host header before this.',
};

type MessageId = keyof typeof messages;

export const requireHostCheck: Rule<MessageId> = {
  name: 'require-host-check',
  description: 'Require a Host or Origin check, or authentication, before an HTTP transport',
  severity: 'error',
  preset: 'recommended',
  security: { cwe: [346, 350, 1188], severity: 8.1 },
  messages,
  check({ model }) {
    const open = openEndpointsIn(model).map((it) => ({ ...it, node: it.endpoint.node }));
    const items = onePerNode(open).map(({ node, endpoint, application, fault }) => {
      const finding: Finding<MessageId> = {
        node,
        messageId: fault,
        data: { call: describeCallee(endpoint) },
        cost: 85,
      };
      return { finding, application };
    });
    // One piece of middleware mends all the transports of an application.
    return withCauses(
      items,
      ({ finding, application }) => `${finding.messageId} ${keyAt(application.node)}`,
      ([{ finding }]) => ({ node: undefined, messageId: finding.messageId, data: finding.data, noun: 'transport' }),
    );
  },
};

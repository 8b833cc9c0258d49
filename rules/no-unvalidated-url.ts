import { describeCallee, describeInput, describeNames, describeReach } from '../src/analysis/describe.js';
import type { Reach } from '../src/analysis/model.js';
import { Sanitizer } from '../src/analysis/taint/sanitizers.js';
import { isArgument } from '../src/analysis/taint/sources.js';
import type { InputTaint, LibraryCall } from '../src/analysis/types.js';
import { startupCallsOf } from '../src/queries/client-hosts.js';
import { inputNamesAt } from '../src/queries/input-names.js';
import { faultSitesOf, onePerNode } from '../src/queries/sites.js';
import { openHostsOf, redirectedHostOf, type OpenHost } from '../src/queries/urls.js';
import type { Finding, SharedContext, SharedRule } from './rule.js';

const CHOOSES = '{{source}} chooses the host of `{{call}}`';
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
  scheme: `${CHOOSES}. A scheme check lets any host by. ${REMEDY}`,
  format: `${CHOOSES}. A URL format check also passes "http://localhost". ${REMEDY}`,
  secret: `${CHOOSES}, which is also given a secret of the server's. Fix the host, or compare it with an allowlist.`,
  redirects: `${CHOOSES}. It is checked, but a redirect can lead anywhere. Set \`{{off}}\`, and check each hop.`,
};

type MessageId = keyof typeof messages;

function describeSource(input: InputTaint, reach: Reach | undefined, names = [describeInput(input)]): string {
  const name = describeNames(names);
  if (!reach) return `The client's ${name}`;
  return `The ${isArgument(input) ? `argument ${name} of` : `client's ${name} in`} ${describeReach(reach)}`;
}

function wording(
  call: LibraryCall,
  { input, sanitizers }: OpenHost,
  reach?: Reach,
  names?: string[],
): Finding<MessageId> {
  const weak = WEAK_GUARDS.find((name) => sanitizers & Sanitizer[name]);
  return {
    node: call.node,
    reach,
    messageId: (call.api.request ?? call.api.connects) ? (weak ?? 'unchecked') : 'secret',
    data: { source: describeSource(input, reach, names), call: describeCallee(call) },
    cost: 85,
  };
}

function openFindings({ model, fixers }: SharedContext): Finding<MessageId>[] {
  const sites = faultSitesOf(model, model.libraryCalls, (call) => openHostsOf(model, call)[0]);
  return sites.map(({ events, fault, faults, reach }) => ({
    ...wording(
      events[0],
      fault,
      reach,
      inputNamesAt(model, events, (event) => faults.get(event)!.input),
    ),
    fix: events[0].api.request && ((scope) => fixers.guardHost(events, scope)),
  }));
}

/** The clients that a route makes for the server that it builds. */
function routeFindings({ model }: SharedContext): Finding<MessageId>[] {
  return startupCallsOf(model).flatMap((call) => {
    const [open] = call.api.request ? [] : openHostsOf(model, call);
    return open ? [wording(call, open)] : [];
  });
}

function redirectFindings({ model }: SharedContext): Finding<MessageId>[] {
  const sites = faultSitesOf(model, model.libraryCalls, (call) => redirectedHostOf(model, call));
  return sites.map(({ node, events, fault: { input, off }, reach }) => ({
    node,
    reach,
    messageId: 'redirects',
    data: { source: describeSource(input, reach), call: describeCallee(events[0]), off },
    cost: 40,
  }));
}

export const noUnvalidatedUrl: SharedRule<MessageId> = {
  name: 'no-unvalidated-url',
  description: "Disallow requests and page loads whose host a handler's argument chooses",
  security: { cwe: [918], severity: 8.6 },
  severity: 'error',
  preset: 'recommended',
  hasStrictOption: true,
  hasSuggestions: true,
  readsPython: true,
  messages,
  check(context) {
    // Where a call has several faults, the last is the gravest.
    const kinds = [...(context.strict ? [redirectFindings] : []), routeFindings, openFindings];
    return onePerNode(kinds.flatMap((findingsOf) => findingsOf(context)));
  },
};

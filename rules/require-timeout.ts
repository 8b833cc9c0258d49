import { describeCallee, describeReach } from '../src/analysis/describe.js';
import type { LibraryCall } from '../src/analysis/types.js';
import type { Fixers } from '../src/fix/types.js';
import { deadlineOf, missingDeadline, type MissingDeadline } from '../src/queries/deadlines.js';
import { isAwaitedProcess } from '../src/queries/processes.js';
import { faultSitesOf } from '../src/queries/sites.js';
import { isServiceCall, weaknessOf, type Weakness } from '../src/queries/weak-deadlines.js';
import type { Finding, Rule, RuleContext } from './rule.js';

const property = (path: string, value: string): string =>
  path
    .split('.')
    .reduceRight((inner, name, index) => (index === 0 ? `${name}: ${inner}` : `{ ${name}: ${inner} }`), value);

/** The form that really works for this client; empty where there is none. */
function remedyFor(call: LibraryCall, ms: number): string {
  const { options: [option] = [], signal, signalMethod, methods: [method] = [] } = deadlineOf(call) ?? {};
  if (option) return property(option, String(ms));
  if (signal) return property(signal, `AbortSignal.timeout(${ms})`);
  if (signalMethod) return `.${signalMethod}(AbortSignal.timeout(${ms}))`;
  return method ? `.${method}(${ms})` : '';
}

/** What a message says of the deadline to add, with the numbers that the fixes write. */
function remedyData(
  fixers: Fixers,
  call: LibraryCall,
  { coversBody }: { coversBody: boolean },
): Record<'remedy' | 'client' | 'limit', string> {
  const { call: ms, client = ms } = fixers.timeoutsAt(call.node, { coversBody });
  return {
    remedy: remedyFor(call, ms),
    client: client === ms ? '' : `, or give its client ${client / 1000} s`,
    limit: String(ms / 1000),
  };
}

/** The deadlines that only `strict` asks for, or finds wanting. */
function strictFindings({ model, fixers }: RuleContext): Finding<MessageId>[] {
  const faultOf = (call: LibraryCall): Weakness | { cause: 'query' | 'vendor' } | undefined =>
    isServiceCall(model, call) && missingDeadline(model, call)
      ? { cause: call.api.query ? 'query' : 'vendor' }
      : weaknessOf(model, call);
  return faultSitesOf(model, model.libraryCalls, faultOf).map(
    ({ node, events: [call], fault, reach }): Finding<MessageId> => {
      const data = {
        call: describeCallee(call),
        reach: describeReach(reach),
        ...remedyData(fixers, call, { coversBody: true }),
        option: deadlineOf(call)?.options?.[0] ?? '',
        advice: deadlineOf(call)?.advice ?? '',
        vendor: call.api.vendor?.name ?? '',
        seconds: String(fault.cause === 'tooLong' ? fault.ms / 1000 : ''),
        maximum: String(fault.cause === 'tooLong' ? fault.maximum / 1000 : ''),
      };
      if (data.advice) return { node, reach, messageId: 'noOption', data, cost: 30 };
      const fix: Finding['fix'] = (scope) => fixers.addDeadline(node, scope, { coversBody: true });
      const isFixable = ['query', 'vendor', 'headersOnly'].includes(fault.cause) && !deadlineOf(call)?.signalMethod;
      return { node, reach, messageId: fault.cause, data, cost: 30, ...(isFixable && { fix }) };
    },
  );
}

const messages = {
  none: '`{{call}}` has no deadline, so a silent server hangs {{reach}}. Add `{{remedy}}`{{client}}.',
  process: '`{{call}}` has no deadline, so a command that never ends hangs {{reach}}. Add `{{remedy}}`.',
  ignored: '`{{call}}` does not end on its `{{option}}` option, so {{reach}} can hang. Use `{{remedy}}`.',
  off: '`{{call}}` has its `{{option}}` switched off, so {{reach}} can hang. Use `{{remedy}}`.',
  impossible: '`{{call}}` cannot be given a deadline, so {{reach}} can hang. Use `fetch` or `spawn`, which can.',
  noOption: '`{{call}}` has no deadline and no option for one, so {{reach}} can hang. {{advice}}.',
  cancelOnly:
    "`{{call}}` has only the request's cancel signal, which is no deadline, so {{reach}} can hang. Add a {{limit}} s timeout to it{{client}}.",
  query: '`{{call}}` has no deadline, so a slow or locked query hangs {{reach}}. Add `{{remedy}}`.',
  vendor: '{{vendor}} sets no deadline on `{{call}}`, so a silent server hangs {{reach}}. Add `{{remedy}}`.',
  tooLong:
    '`{{call}}` may wait {{seconds}} s, and by then the client has given up on {{reach}}. Keep it within {{maximum}} s.',
  headersOnly:
    'The `{{option}}` option of `{{call}}` does not end a body that keeps trickling, so {{reach}} can hang. Add `signal: AbortSignal.timeout(…)`.',
  clearedEarly:
    'The timer of `{{call}}` is cleared before the body is read, so {{reach}} can hang on the body. Use `AbortSignal.timeout(…)`, which covers both.',
  escapes:
    'A timeout of `{{call}}` leaves {{reach}} as a protocol error, which the model does not see. Catch it, and return a result with `isError: true`.',
};

type MessageId = keyof typeof messages;

export const requireTimeout: Rule<MessageId> = {
  name: 'require-timeout',
  description: 'Require a deadline on HTTP requests and awaited child processes in MCP handlers',
  hasStrictOption: true,
  severity: 'error',
  preset: 'recommended',
  fixable: true,
  hasSuggestions: true,
  messages,
  check({ model, fixers, strict }) {
    const missingOf = (call: LibraryCall): MissingDeadline | undefined => {
      const missing = (call.api.request ?? call.api.process) && missingDeadline(model, call);
      return missing && (!call.api.process || isAwaitedProcess(model, call)) ? missing : undefined;
    };
    const findings = faultSitesOf(model, model.libraryCalls, missingOf).map(
      ({ node, events: [call], fault: missing, reach }): Finding<MessageId> => {
        const { remedy, client, limit } = remedyData(fixers, call, { coversBody: strict });
        const advice = deadlineOf(call)?.advice ?? '';
        const unfixable = advice ? 'noOption' : 'impossible';
        return {
          node,
          reach,
          messageId:
            remedy === '' ? unfixable : missing.cause === 'none' && call.api.process ? 'process' : missing.cause,
          data: {
            call: describeCallee(call),
            reach: describeReach(reach),
            remedy,
            client,
            limit,
            advice,
            option: 'option' in missing ? missing.option : '',
          },
          cost: call.api.process ? 55 : 70,
          fix: (scope) => fixers.addDeadline(node, scope, { coversBody: strict }),
        };
      },
    );
    const reported = new Set(findings.map(({ node }) => node));
    return strict
      ? [...findings, ...strictFindings({ model, fixers, strict }).filter(({ node }) => !reported.has(node))]
      : findings;
  },
};

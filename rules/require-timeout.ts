import { describeCallee, describePlace, describeReach } from '../src/analysis/describe.js';
import type { LibraryCall } from '../src/analysis/types.js';
import { rootOf } from '../src/catalog/paths.js';
import type { SharedFixers } from '../src/fix/types.js';
import { isWaitedFor } from '../src/queries/background.js';
import { packageAt } from '../src/queries/calls.js';
import { isClientSeen, wrapperOf } from '../src/queries/clients.js';
import { deadlineOf, missingDeadline, type MissingDeadline } from '../src/queries/deadlines.js';
import { ownOptionOf } from '../src/queries/options.js';
import { endlessPollOf, repeatersOf } from '../src/queries/polls.js';
import { isAwaitedProcess, isInstantProcess } from '../src/queries/processes.js';
import { faultSitesOf, onePerNode } from '../src/queries/sites.js';
import { isServiceCall, weaknessOf } from '../src/queries/weak-deadlines.js';
import { makerOf, makersOf } from '../src/queries/work.js';
import { spellOption } from '../src/util/options.js';
import { keyAt, withCauses } from './causes.js';
import type { Cause, Finding, SharedContext, SharedRule } from './rule.js';

/** The form that really works for this client; empty where there is none. */
function remedyFor(fixers: SharedFixers, call: LibraryCall, ms: number): string {
  const { options: [option] = [], signal, signalMethod, methods: [method] = [] } = deadlineOf(call) ?? {};
  if (option) return fixers.spellTimeout(option, ms);
  if (signal) return spellOption(signal, `AbortSignal.timeout(${ms})`);
  if (signalMethod) return `.${signalMethod}(AbortSignal.timeout(${ms}))`;
  return method ? `.${method}(${ms})` : '';
}

/** What a message says of the deadline to add, with the numbers that the fixes write. */
function remedyData(
  fixers: SharedFixers,
  call: LibraryCall,
  { coversBody }: { coversBody: boolean },
): Record<'remedy' | 'client' | 'limit', string> {
  const { call: ms, client = ms } = fixers.timeoutsAt(call.node, { coversBody });
  return {
    remedy: remedyFor(fixers, call, ms),
    client: client === ms ? '' : `, or give its client ${client / 1000} s`,
    limit: String(ms / 1000),
  };
}

/** A call with no deadline. */
interface Unlimited {
  call: LibraryCall;
  /** Where its client may have been made. */
  makers: readonly LibraryCall[];
  missing: MissingDeadline;
  finding: Finding<MessageId>;
}

/** The one step that gives all these calls through a client a deadline, or else what each needs. */
function adviceFor({ fixers, strict }: SharedContext, calls: readonly LibraryCall[], missing: MissingDeadline): string {
  const call = calls[0] as LibraryCall;
  const { advice, onInstance, options, prefersSignal, perCall } = deadlineOf(call) ?? {};
  const limits = calls.map(({ node }) => fixers.timeoutsAt(node, { coversBody: strict }));
  const ms = Math.max(...limits.map((limit) => limit.client ?? limit.call));
  const option = onInstance ?? (call.api.query || prefersSignal || perCall ? undefined : options?.[0]);
  const step = option
    ? `Give the client \`${fixers.spellTimeout(option, ms)}\``
    : `Add \`${remedyFor(fixers, call, ms)}\` to each call`;
  return `${missing.cause === 'ignored' ? `Its \`${missing.option}\` option ends no call. ` : ''}${advice ?? step}`;
}

function clientCause(context: SharedContext, group: readonly [Unlimited, ...Unlimited[]]): Cause<MessageId> {
  const [{ call, makers, missing }] = group;
  const [maker, ...others] = makers;
  const also = others.length > 0 ? ` (also made at ${others.map(({ node }) => describePlace(node)).join(', ')})` : '';
  const data = {
    client: maker ? `The client from \`${describeCallee(maker)}\`${also}` : `The client of \`${describeCallee(call)}\``,
    stall: call.api.query ? 'a slow or locked query' : 'a silent server',
    advice: adviceFor(
      context,
      group.map((it) => it.call),
      missing,
    ),
  };
  return { node: maker?.node, messageId: 'client', data, noun: 'call' };
}

/** Requests and commands. Several requests through one client, or in one wrapper, are one finding. */
function requestFindings(context: SharedContext): Finding<MessageId>[] {
  const { model, fixers, strict } = context;
  const missingOf = (call: LibraryCall): MissingDeadline | undefined => {
    if (!strict && call.api.process && isInstantProcess(call)) return undefined;
    const missing = (call.api.request ?? call.api.process) && missingDeadline(model, call);
    return missing && (!call.api.process || isAwaitedProcess(model, call)) && isWaitedFor(model, call)
      ? missing
      : undefined;
  };
  const all = faultSitesOf(model, model.libraryCalls, missingOf).map(
    ({ node, events: [call], fault: missing, reach }): Unlimited => {
      const { remedy, client, limit } = remedyData(fixers, call, { coversBody: strict });
      const advice = deadlineOf(call)?.advice ?? 'Use `spawn`, which can be given one';
      const unfixable = deadlineOf(call)?.advice ? 'noOption' : 'impossible';
      const isAdvised = call.api.process?.program !== undefined;
      const fixable = missing.cause === 'none' && call.api.process ? 'process' : missing.cause;
      const finding: Finding<MessageId> = {
        node,
        reach,
        messageId: isAdvised ? 'advised' : remedy === '' ? unfixable : fixable,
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
      };
      if (!isAdvised) finding.fix = (scope) => fixers.addDeadline(node, scope, { coversBody: strict });
      return { call, makers: makersOf([call]), missing, finding };
    },
  );
  const keyOf = ({ call, missing, finding }: Unlimited): string | undefined => {
    // A runner that takes no deadline is replaced or wrapped once.
    if (call.api.process && (call.api.process.program ?? finding.data.remedy === ''))
      return `${packageAt(model, call.node).folder} ${call.callee.path}`;
    if (!call.api.request || call.api.request.navigates || finding.data.remedy === '') return undefined;
    // What a call says for itself, its client cannot mend.
    if ('option' in missing && ownOptionOf(call, missing.option).length > 0) return undefined;
    const [maker, wrapper] = [makerOf(call), wrapperOf(model, call)];
    return maker ? keyAt(maker.node) : wrapper && `${keyAt(wrapper[0])} ${wrapper[1]}`;
  };
  return withCauses(all, keyOf, (group): Cause<MessageId> | undefined => {
    const [{ call, finding }] = group;
    if (group.length === 1) return undefined;
    if (call.api.process) return { node: undefined, messageId: 'runner', data: finding.data, noun: 'call' };
    return makerOf(call)
      ? clientCause(context, group)
      : { node: undefined, messageId: 'wrapper', data: finding.data, noun: 'call' };
  });
}

/** Queries and calls of vendors' clients, one finding a client. */
function serviceFindings(context: SharedContext): Finding<MessageId>[] {
  const { model, fixers, strict } = context;
  const isAsked = (call: LibraryCall): boolean => strict || (!deadlineOf(call)?.isAwkward && isClientSeen(call));
  const missingOf = (call: LibraryCall): MissingDeadline | undefined =>
    isServiceCall(model, call) && isAsked(call) && isWaitedFor(model, call) ? missingDeadline(model, call) : undefined;
  const all = faultSitesOf(model, model.libraryCalls, missingOf).map(
    ({ node, events, fault: missing, reach }): Unlimited => {
      const [call] = events;
      const { advice, signalMethod } = deadlineOf(call) ?? {};
      const data = {
        call: describeCallee(call),
        reach: describeReach(reach),
        vendor: call.api.vendor?.name ?? '',
        advice: adviceFor(context, [call], missing),
      };
      const finding: Finding<MessageId> = {
        node,
        reach,
        messageId: call.api.query ? 'query' : 'vendor',
        data,
        cost: 50,
      };
      if (!advice && !signalMethod) finding.fix = (scope) => fixers.addDeadline(node, scope, { coversBody: true });
      return { call, makers: makersOf(events), missing, finding };
    },
  );
  const keyOf = ({ call, makers }: Unlimited): string =>
    makers.map(({ node }) => keyAt(node)).join() || `${packageAt(model, call.node).folder} ${rootOf(call.callee.path)}`;
  return withCauses(all, keyOf, (group) => clientCause(context, group));
}

/** The deadlines that `strict` finds wanting. */
function weakFindings({ model, fixers }: SharedContext): Finding<MessageId>[] {
  return faultSitesOf(model, model.libraryCalls, (call) =>
    call.api.request && isWaitedFor(model, call) ? weaknessOf(model, call) : undefined,
  ).map(({ node, events: [call], fault, reach }): Finding<MessageId> => {
    const data = {
      call: describeCallee(call),
      reach: describeReach(reach),
      option: deadlineOf(call)?.options?.[0] ?? '',
      seconds: String(fault.cause === 'tooLong' ? fault.ms / 1000 : ''),
      maximum: String(fault.cause === 'tooLong' ? fault.maximum / 1000 : ''),
    };
    const fix: Finding['fix'] = (scope) => fixers.addDeadline(node, scope, { coversBody: true });
    return { node, reach, messageId: fault.cause, data, cost: 30, ...(fault.cause === 'headersOnly' && { fix }) };
  });
}

function pollFindings({ model }: SharedContext): Finding<MessageId>[] {
  return faultSitesOf(model, repeatersOf(model), (it) => endlessPollOf(model, it)).map(({ node, fault, reach }) => ({
    node,
    reach,
    messageId: 'poll',
    data: { call: describeCallee(fault), place: describePlace(fault.node), reach: describeReach(reach) },
    cost: 60,
  }));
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
  query: '`{{call}}` has no deadline, so a slow or locked query hangs {{reach}}. {{advice}}.',
  vendor: '{{vendor}} sets no deadline on `{{call}}`, so a silent server hangs {{reach}}. {{advice}}.',
  client: '{{client}} has no deadline, so {{stall}} can hang {{places}}, in {{reach}}. {{advice}}.',
  wrapper:
    '`{{call}}` has no deadline in {{places}} of this function, so a silent server hangs {{reach}}. Add `{{remedy}}` to each.',
  advised: '`{{call}}` has no deadline, so a command that never ends hangs {{reach}}. {{advice}}.',
  runner: '`{{call}}` has no deadline in {{places}}, so a command that never ends hangs {{reach}}. {{advice}}.',
  poll: 'This repeats `{{call}}` ({{place}}) until the answer changes, so {{reach}} can wait for ever. Limit the tries, or the time that they take together.',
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

export const requireTimeout: SharedRule<MessageId> = {
  name: 'require-timeout',
  description: 'Require a deadline on requests, queries and awaited child processes in MCP handlers',
  hasStrictOption: true,
  severity: 'error',
  preset: 'recommended',
  fixable: true,
  hasSuggestions: true,
  readsPython: true,
  messages,
  check(context) {
    // One node gets one finding, and the first of these kinds wins.
    const kinds = [requestFindings, serviceFindings, pollFindings, ...(context.strict ? [weakFindings] : [])];
    return onePerNode(kinds.flatMap((kind) => kind(context)).reverse()).reverse();
  },
};

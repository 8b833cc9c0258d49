import { describeCallee, describeNames, describeReach } from '../src/analysis/describe.js';
import type { Model } from '../src/analysis/model.js';
import { Sanitizer } from '../src/analysis/taint/sanitizers.js';
import { hasTag } from '../src/analysis/taint/taints.js';
import type { LibraryCall } from '../src/analysis/types.js';
import { optionInjectionsOf, type OptionInjection } from '../src/queries/command-options.js';
import { inputNamesAt } from '../src/queries/input-names.js';
import { isCheckedAsParsed, isOpenCommand } from '../src/queries/open-commands.js';
import { missedBy, runsRemotely, shellFaultsOf, type Injection } from '../src/queries/shells.js';
import { faultSitesOf } from '../src/queries/sites.js';
import type { Finding, SharedRule } from './rule.js';

const REACHES = 'The argument {{input}} of {{reach}} reaches the shell of `{{call}}`';
const LOCAL_REMEDY = 'Run the program with an argument list and no shell.';
const REMOTE_REMEDY = 'Quote it for the remote shell, with a function that is made for that.';

function messageFor(call: LibraryCall, injection: Injection): MessageId {
  const { input, quote, sanitizers } = injection;
  if (isOpenCommand(call, injection)) return 'anyCommand';
  if (injection.isInner) return 'innerShell';
  if (sanitizers & (Sanitizer.piece | Sanitizer.prefix) && injection.starts) return 'firstWord';
  if (missedBy(injection)) return 'filter';
  if (quote === '"' || hasTag(input, 'json')) return 'doubleQuotes';
  return quote === "'" ? 'singleQuotes' : 'unquoted';
}

/** Where tools reach one call through different quotes or filters, the message says only what holds for all. */
function sharedMessageFor(calls: readonly LibraryCall[], faults: ReadonlyMap<LibraryCall, Injection>): MessageId {
  const [first, ...others] = new Set(calls.map((call) => messageFor(call, faults.get(call)!)));
  return others.length === 0 ? first! : 'various';
}

const messages = {
  unquoted: `${REACHES}, where "; …" in it runs any command. {{remedy}}`,
  various: `${REACHES}, where it can run any command. {{remedy}}`,
  doubleQuotes: `${REACHES}, and double quotes do not stop "$(…)". {{remedy}}`,
  singleQuotes: `${REACHES}, and a quote in it ends the quotes around it. {{remedy}}`,
  filter: `${REACHES}. The filter on it lets {{missed}} through, which starts another command. {{remedy}}`,
  firstWord: `${REACHES}. A check of how it starts also passes "…; any command". {{remedy}}`,
  innerShell: `${REACHES}. It is quoted for that shell, but not for the one that the line starts. Quote it for each.`,
  splitLine:
    'The argument {{input}} of {{reach}} is in a line that is split on spaces for `{{call}}`, so a space in it adds options. Build the list of arguments directly.',
  option:
    'The argument {{input}} of {{reach}} starts a word of the command that `{{call}}` runs, so it can be an option such as `{{example}}`. Refuse a value that starts with "-", or end the options before it.',
  anyCommand:
    'The argument {{input}} of {{reach}} is the command that `{{call}}` runs, so a prompt injection can run anything. Offer fixed commands, or run it in a sandbox.',
};

type MessageId = keyof typeof messages;

function optionFindings(model: Model, { strict }: { strict: boolean }): Finding<MessageId>[] {
  const faultOf = (call: LibraryCall): OptionInjection | undefined => {
    if (!call.api.process || shellFaultsOf(call).injections.length > 0) return undefined;
    const faults = [...optionInjectionsOf(call), ...shellFaultsOf(call).options];
    return faults.find(({ option }) => option?.isGrave !== false) ?? (strict ? faults[0] : undefined);
  };
  return faultSitesOf(model, model.libraryCalls, faultOf).map(({ node, events, fault, faults, reach }) => ({
    node,
    reach,
    messageId: fault.option ? 'option' : 'splitLine',
    data: {
      input: describeNames(inputNamesAt(model, events, (event) => faults.get(event)!.input)),
      call: describeCallee(events[0]),
      reach: describeReach(reach),
      example: fault.option?.example ?? '',
    },
    cost: 80,
  }));
}

export const noCommandInjection: SharedRule<MessageId> = {
  name: 'no-command-injection',
  description: "Disallow a handler's arguments in the commands that a shell runs",
  security: { cwe: [78, 88], severity: 9.8 },
  severity: 'error',
  preset: 'recommended',
  hasStrictOption: true,
  hasSuggestions: true,
  readsPython: true,
  messages,
  check({ model, fixers, strict }) {
    const injectionOf = (call: LibraryCall): Injection | undefined => {
      const injections = call.api.process ? shellFaultsOf(call).injections : [];
      // Whoever may write the command gains nothing by injecting into the rest of it.
      const whole = injections.find((injection) => isOpenCommand(call, injection));
      return !whole ? injections.find((it) => !isCheckedAsParsed(model, it)) : strict ? whole : undefined;
    };
    const findings = faultSitesOf(model, model.libraryCalls, injectionOf).map(
      ({ node, events, events: [call], fault: injection, faults, reach }): Finding<MessageId> => ({
        node,
        reach,
        messageId: sharedMessageFor(events, faults),
        data: {
          input: describeNames(inputNamesAt(model, events, (event) => faults.get(event)!.input)),
          call: describeCallee(call),
          missed: JSON.stringify(missedBy(injection) ?? ''),
          reach: describeReach(reach),
          remedy: runsRemotely(call) ? REMOTE_REMEDY : LOCAL_REMEDY,
        },
        cost: 95,
        fix: runsRemotely(call) ? undefined : (scope) => fixers.avoidShell(call, scope),
      }),
    );
    const reported = new Set(findings.map(({ node }) => node));
    return [...findings, ...optionFindings(model, { strict }).filter(({ node }) => !reported.has(node))];
  },
};

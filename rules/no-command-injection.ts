import { describeCallee, describeInput, describeReach } from '../src/analysis/describe.js';
import { Sanitizer } from '../src/analysis/taint/sanitizers.js';
import { hasTag } from '../src/analysis/taint/taints.js';
import type { LibraryCall } from '../src/analysis/types.js';
import { injectionsOf, isAnyCommand, missedBy, type Injection } from '../src/queries/shells.js';
import { faultSitesOf } from '../src/queries/sites.js';
import type { Finding, Rule } from './rule.js';

const REACHES = 'The argument `{{input}}` of {{reach}} reaches the shell of `{{call}}`';
const LOCAL_REMEDY = 'Run the program with an argument list and no shell.';
const REMOTE_REMEDY = 'Quote it for the remote shell, as shell-quote does.';

function messageFor(call: LibraryCall, injection: Injection): MessageId {
  const { input, quote, sanitizers } = injection;
  if (isAnyCommand(call, injection)) return 'anyCommand';
  if (sanitizers & (Sanitizer.piece | Sanitizer.prefix) && injection.starts) return 'firstWord';
  if (missedBy(injection)) return 'filter';
  if (quote === '"' || hasTag(input, 'json')) return 'doubleQuotes';
  return quote === "'" ? 'singleQuotes' : 'unquoted';
}

const messages = {
  unquoted: `${REACHES}, where "; …" in it runs any command. {{remedy}}`,
  doubleQuotes: `${REACHES}, and double quotes do not stop "$(…)". {{remedy}}`,
  singleQuotes: `${REACHES}, and a quote in it ends the quotes around it. {{remedy}}`,
  filter: `${REACHES}. The filter on it lets {{missed}} through, which starts another command. {{remedy}}`,
  firstWord: `${REACHES}. A check of how it starts also passes "…; any command". {{remedy}}`,
  anyCommand:
    'The argument `{{input}}` of {{reach}} is the command that `{{call}}` runs, so a prompt injection can run anything. Offer fixed commands, or run it in a sandbox.',
};

type MessageId = keyof typeof messages;

export const noCommandInjection: Rule<MessageId> = {
  name: 'no-command-injection',
  description: "Disallow a handler's arguments in the commands that a shell runs",
  severity: 'error',
  preset: 'recommended',
  hasStrictOption: true,
  hasSuggestions: true,
  messages,
  check({ model, fixers, strict }) {
    const injectionOf = (call: LibraryCall): Injection | undefined => {
      const injections = call.api.process ? injectionsOf(call) : [];
      // Whoever may write the command gains nothing by injecting into the rest of it.
      const whole = injections.find((injection) => isAnyCommand(call, injection));
      return !whole ? injections[0] : strict ? whole : undefined;
    };
    return faultSitesOf(model, model.libraryCalls, injectionOf).map(
      ({ node, events: [call], fault: injection, reach }): Finding<MessageId> => ({
        node,
        reach,
        messageId: messageFor(call, injection),
        data: {
          input: describeInput(injection.input),
          call: describeCallee(call),
          missed: JSON.stringify(missedBy(injection) ?? ''),
          reach: describeReach(reach),
          remedy: call.api.process?.remote ? REMOTE_REMEDY : LOCAL_REMEDY,
        },
        cost: 95,
        fix: (scope) => fixers.avoidShell(call, scope),
      }),
    );
  },
};

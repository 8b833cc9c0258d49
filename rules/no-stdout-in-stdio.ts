import { describeCallee, describeReach } from '../src/analysis/describe.js';
import { startupSummariesOf } from '../src/queries/dispatchers.js';
import { preventedBy } from '../src/queries/flags.js';
import { resemblesProtocol, straysIn } from '../src/queries/printing.js';
import { byNode } from '../src/queries/sites.js';
import { stdioProcessOf } from '../src/queries/stdio.js';
import type { Finding, SharedRule } from './rule.js';

const HARM = 'which corrupts the messages of a stdio server.';

const messages = {
  call: `\`{{call}}\` writes to stdout {{when}}, ${HARM} Write to stderr.`,
  stream: `\`{{call}}\` is given stdout {{when}}, ${HARM} Give it stderr.`,
  child: `\`{{call}}\` lets a child process write to our stdout {{when}}, ${HARM} Capture its output, or send it to stderr.`,
  logger: `\`{{call}}\` makes a logger that writes to stdout, ${HARM} Make it write to stderr.`,
  library: `\`{{call}}\` reports on stdout {{when}}, ${HARM} Add \`{{option}}: true\`.`,
};

type MessageId = keyof typeof messages;

export const noStdoutInStdio: SharedRule<MessageId> = {
  name: 'no-stdout-in-stdio',
  description: 'Disallow writing to stdout in a process that serves MCP over stdio',
  severity: 'error',
  preset: 'recommended',
  fixable: true,
  hasSuggestions: true,
  readsPython: true,
  messages,
  check({ model, fixers }) {
    const stdio = stdioProcessOf(model);
    if (!stdio) return [];
    const strays = straysIn(model, stdio);
    return [...byNode(strays.keys())].flatMap(([node, calls]): Finding<MessageId> | [] => {
      const [call] = calls;
      const summaries = calls.map(({ summary }) => summary);
      const isSilent = preventedBy(model, calls);
      const reach = model.reachOf(summaries, (handler) => stdio.serves(handler) && !isSilent(handler));
      const startup = startupSummariesOf(model);
      if (!reach && model.reachOf(summaries, isSilent) && !summaries.some((one) => startup.has(one))) return [];
      const way = call.api.prints?.redirect;
      return {
        node,
        reach,
        messageId: strays.get(call)!,
        data: {
          call: describeCallee(call),
          when: reach ? `in ${describeReach(reach)}` : 'outside any request',
          option: call.api.prints?.unless?.[0] ?? '',
        },
        cost: reach ? 70 : 55,
        fix: (scope) =>
          way && 'never' in way
            ? { blocked: `${call.callee.path} ${way.never}` }
            : fixers.writeToStderr(
                call,
                {
                  otherUse: stdio.otherUseOf(model.eventsAt(node)),
                  mayBeMessage: calls.some((it) => resemblesProtocol(it, stdio)),
                },
                scope,
              ),
      };
    });
  },
};

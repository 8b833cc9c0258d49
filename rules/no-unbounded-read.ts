import { describeCallee, describeNames, describeReach } from '../src/analysis/describe.js';
import type { Handler } from '../src/analysis/model.js';
import type { LibraryCall } from '../src/analysis/types.js';
import { inputNamesAt } from '../src/queries/input-names.js';
import { byNode } from '../src/queries/sites.js';
import { overflowsResult, wholeReadOf, type WholeRead } from '../src/queries/whole-reads.js';
import { keyAt, withCauses } from './causes.js';
import type { Finding, Rule } from './rule.js';

const messages = {
  body: '`{{call}}` holds a whole body in memory, from a host that the argument {{input}} of {{reach}} names, so a large one can end the server. {{remedy}}',
  reads:
    '{{places}} of the response of `{{call}}` hold a whole body in memory, from a host that the caller of {{reach}} names, so a large one can end the server. {{remedy}}',
  anyOutput:
    'All the output of `{{call}}` is held in memory, and the argument {{input}} of {{reach}} is the command, so one that keeps printing can end the server. {{remedy}}',
  output: 'All the output of `{{call}}` in {{reach}} is held in memory, so a large one can end the server. {{remedy}}',
};

type MessageId = keyof typeof messages;

function remedyFor({ source: { api }, isGathered }: WholeRead): string {
  if (isGathered) return 'Count the chunks as they come, and stop at a limit.';
  const option = api.process ? 'maxBuffer' : api.request?.client.sizeOption;
  return option ? `Set \`${option}\` to a finite size.` : 'Read it as a stream, and stop at a limit.';
}

export const noUnboundedRead: Rule<MessageId> = {
  name: 'no-unbounded-read',
  description: "Disallow holding a whole body or a command's whole output in memory with no limit",
  severity: 'warn',
  preset: 'recommended',
  messages,
  check({ model }) {
    const reads = new Map(
      model.libraryCalls.flatMap((call) => wholeReadOf(model, call) ?? []).map((read) => [read.reader, read]),
    );
    const items = [...byNode(reads.keys())].flatMap(([node, readers]) => {
      const summaries = readers.map(({ summary }) => summary);
      const { source: work } = reads.get(readers[0])!;
      const isReported = (handler: Handler): boolean => overflowsResult(model, handler, work);
      // `no-unbounded-result` names a shared command at the very same place.
      if (work.api.process && model.handlers.some(isReported)) return [];
      const reach = model.reachOf(summaries, (handler) => !isReported(handler));
      if (!reach) return [];
      const reader = readers.find(({ summary }) => model.summariesOf(reach.handlers[0]!).has(summary)) ?? readers[0];
      const read = reads.get(reader)!;
      const { source, input } = read;
      const isReached = ({ summary }: LibraryCall): boolean =>
        reach.handlers.some((it) => model.summariesOf(it).has(summary));
      const chosen = readers.filter((it) => reads.get(it)!.input && isReached(it));
      const finding: Finding<MessageId> = {
        node,
        reach,
        messageId: source.api.request ? 'body' : input ? 'anyOutput' : 'output',
        data: {
          call: describeCallee(reader),
          input: describeNames(inputNamesAt(model, chosen, (it) => reads.get(it)!.input!)),
          reach: describeReach(reach),
          remedy: remedyFor(read),
        },
        cost: 40,
      };
      return { finding, source };
    });
    return withCauses(
      items,
      ({ source }) => keyAt(source.node),
      ([{ source, finding }, ...others]) =>
        others.length > 0
          ? {
              node: source.node,
              messageId: 'reads',
              data: { ...finding.data, call: describeCallee(source) },
              noun: 'read',
            }
          : undefined,
    );
  },
};

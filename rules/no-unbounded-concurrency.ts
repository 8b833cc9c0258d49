import { describeCallee, describeNames, describePlace, describeReach } from '../src/analysis/describe.js';
import { fanOutsOf } from '../src/queries/fan-out.js';
import { inputNamesAt } from '../src/queries/input-names.js';
import { sitesOf } from '../src/queries/sites.js';
import type { Finding, SharedRule } from './rule.js';

const message = (work: string): string =>
  `\`{{call}}\` starts ${work} ({{source}}) for each of {{input}} at once, and the caller of {{reach}} sets how many. Give the argument a maximum, or limit how many run at a time.`;

const messages = { request: message('a request'), process: message('a process'), file: message('a file operation') };

type MessageId = keyof typeof messages;

export const noUnboundedConcurrency: SharedRule<MessageId> = {
  name: 'no-unbounded-concurrency',
  description: 'Disallow starting I/O for every item of a list whose length the caller sets, all at once',
  severity: 'warn',
  preset: 'recommended',
  hasSuggestions: true,
  readsPython: true,
  messages,
  check({ model, fixers }) {
    const fanOuts = new Map(fanOutsOf(model).map((fanOut) => [fanOut.event, fanOut]));
    return sitesOf(model, fanOuts.keys()).map(({ node, events, reach }): Finding<MessageId> => {
      const fanOut = fanOuts.get(events[0])!;
      const { api, node: source } = fanOut.work;
      return {
        node,
        reach,
        messageId: api.process ? 'process' : api.file ? 'file' : 'request',
        data: {
          call: describeCallee(events[0]),
          source: `\`${describeCallee(fanOut.work)}\`, ${describePlace(source)}`,
          input: describeNames(inputNamesAt(model, events, (event) => fanOuts.get(event)!.input)),
          reach: describeReach(reach),
        },
        cost: api.process ? 65 : api.file ? 30 : 50,
        fix: (scope) => fixers.limitFanOut(fanOut, scope),
      };
    });
  },
};

import { describePlace } from '../src/analysis/describe.js';
import { sharingIn } from '../src/queries/serving/sharing.js';
import { onePerNode } from '../src/queries/sites.js';
import { keyAt, withCauses } from './causes.js';
import type { Finding, Rule } from './rule.js';

const messages = {
  server:
    'One server (made at {{made}}) is connected to the transport of every client, so a second client fails, or gets the answers of another. Make a server for each transport.',
  factory:
    '`createMcpHandler` is given the same server (made at {{made}}) for every request, so requests that overlap fail. Make the server inside the factory.',
  stateless:
    'This stateless transport is made once and handles every request, so the second fails, or gets the answer of another. Make a transport and a server for each request.',
  session:
    'This transport is made once and handles every request, but holds a single session, so every client after the first is refused. Make a transport and a server for each session.',
  latest:
    "One variable holds the transport of whichever client came last, so the others' messages go to its session, and it gets their answers. Keep the transports in a map, by `sessionId`.",
};

type MessageId = keyof typeof messages;

export const noSharedServer: Rule<MessageId> = {
  name: 'no-shared-server',
  description: 'Disallow one server or transport for many HTTP requests or sessions',
  severity: 'error',
  preset: 'recommended',
  messages,
  check({ model }) {
    const items = onePerNode(sharingIn(model)).map(({ node, maker, kind }) => {
      const finding: Finding<MessageId> = {
        node,
        messageId: kind,
        data: { made: describePlace(maker.node) },
        cost: 80,
      };
      return { finding, maker };
    });
    return withCauses(
      items,
      ({ finding, maker }) => `${finding.messageId} ${keyAt(maker.node)}`,
      ([{ finding, maker }]) => {
        // A server is often made by a function that is right as it is.
        const isTransport = maker.api.endpoint !== undefined && finding.messageId !== 'latest';
        return {
          node: isTransport ? maker.node : undefined,
          messageId: finding.messageId,
          data: finding.data,
          noun: 'call',
        };
      },
    );
  },
};

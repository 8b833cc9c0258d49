import { describeCallee, describePlace } from '../src/analysis/describe.js';
import { firstPagesOf, unpagedCatalogueOf, type Source } from '../src/queries/catalogues.js';
import { byNode, onePerNode } from '../src/queries/sites.js';
import type { Finding, Rule } from './rule.js';

const SOURCES: Readonly<Record<Source['kind'], string>> = {
  database: 'every row of a query',
  servers: 'the lists of other servers',
  description: 'every operation of an API description',
  folder: 'every file under a folder',
};

const REMEDY = 'Return a page at a time, with `nextCursor`.';

const messages = {
  unbounded: `The {{method}} handler answers with {{what}} ({{source}}) in one message, which a client drops if it grows too large. ${REMEDY}`,
  tooLarge: `The {{method}} handler answers with at least {{bytes}} bytes in one message, which a client may drop. ${REMEDY}`,
  firstPage:
    "`{{call}}` gives only the first page, so the rest of the other server's list is lost. Call it again with `nextCursor` until there is none.",
};

type MessageId = keyof typeof messages;

export const requirePagination: Rule<MessageId> = {
  name: 'require-pagination',
  description: 'Require a cursor on MCP lists that can grow without limit, and that gateways follow it',
  severity: 'warn',
  preset: 'strict',
  messages,
  check({ model }) {
    const lists = model.handlers.flatMap((handler): Finding<MessageId>[] => {
      const catalogue = unpagedCatalogueOf(model, handler);
      if (!catalogue) return [];
      const common = { node: catalogue.node, reach: model.reachOf(handler.roots), cost: 35 };
      const method = handler.method!;
      if ('bytes' in catalogue)
        return [{ ...common, messageId: 'tooLarge', data: { method, bytes: catalogue.bytes.toLocaleString('en') } }];
      const { kind, node } = catalogue.source;
      return [
        { ...common, messageId: 'unbounded', data: { method, what: SOURCES[kind], source: describePlace(node) } },
      ];
    });
    const pages = [...byNode(firstPagesOf(model))].map(([node, calls]): Finding<MessageId> => ({
      node,
      reach: model.reachOf(calls.map(({ summary }) => summary)),
      messageId: 'firstPage',
      data: { call: describeCallee(calls[0]) },
    }));
    return [...onePerNode(lists), ...pages];
  },
};

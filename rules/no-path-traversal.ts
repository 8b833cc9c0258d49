import { describeCallee, describeInput, describePlace, describeReach } from '../src/analysis/describe.js';
import { pathFaultsOf } from '../src/queries/paths.js';
import { sitesOf } from '../src/queries/sites.js';
import type { Finding, Rule } from './rule.js';

const REACHES = 'The argument `{{input}}` of {{reach}} reaches the path of `{{call}}`';
const REMEDY = 'Resolve the path, and check that it starts with the folder and a separator.';

const messages = {
  joined: `${REACHES}, where "../" in it leaves the folder. ${REMEDY}`,
  separator: `${REACHES}. A prefix with no separator after it also passes a sibling, as "/data" passes "/data-private". ${REMEDY}`,
  unresolved: `${REACHES}. A prefix test of a path that is not resolved also passes "/data/../etc". ${REMEDY}`,
  absolute: `${REACHES}. Refusing ".." still lets an absolute path replace the folder. ${REMEDY}`,
  forgotten: `${REACHES} without the folder check that guards {{guarded}}. Check it in the same way.`,
  anywhere: `${REACHES}, and can name any file on the machine. Keep it inside the folders that the user allows.`,
};

type MessageId = keyof typeof messages;

export const noPathTraversal: Rule<MessageId> = {
  name: 'no-path-traversal',
  description: "Disallow file paths that a handler's argument can take out of their folder",
  severity: 'error',
  preset: 'recommended',
  hasStrictOption: true,
  hasSuggestions: true,
  messages,
  check({ model, fixers, strict }) {
    const faults = pathFaultsOf(model, { anywhere: strict });
    return sitesOf(model, faults.keys()).map(({ node, events, reach }): Finding<MessageId> => {
      const [call] = events;
      const { input, escape, precedent } = faults.get(call)!;
      return {
        node,
        reach,
        messageId: precedent ? 'forgotten' : escape,
        data: {
          input: describeInput(input),
          call: describeCallee(call),
          reach: describeReach(reach),
          guarded: precedent ? describePlace(precedent.node) : '',
        },
        cost: call.api.file?.writes ? 85 : 75,
        fix: (scope) => fixers.guardPath(events, scope),
      };
    });
  },
};

import type { LibraryCall } from '../src/flow/trace.js';
import type { Input } from '../src/flow/values.js';
import { calleeText, describeInput, describePlace, describeReach } from '../src/handlers/describe.js';
import type { Handler } from '../src/handlers/types.js';
import { methodOf } from '../src/queries/deadlines.js';
import { fencedInputsOf, traversalsOf, type Traversal } from '../src/queries/paths.js';
import { sitesOf } from '../src/queries/sites.js';
import type { Finding, Rule } from './rule.js';

const REACHES = 'The argument `{{input}}` of {{reach}} reaches the path of `{{call}}`';
const REMEDY = 'Resolve the path, and check that it starts with the folder and a separator.';

const makesFolder = (call: LibraryCall): boolean => /^(?:mkdir|ensureDir)/.test(methodOf(call));

export const noPathTraversal: Rule = {
  name: 'no-path-traversal',
  description: "Disallow file paths that a handler's argument can take out of their folder",
  severity: 'error',
  preset: 'recommended',
  hasStrictOption: true,
  messages: {
    joined: `${REACHES}, where "../" in it leaves the folder. ${REMEDY}`,
    separator: `${REACHES}. A prefix with no separator after it also passes a sibling, as "/data" passes "/data-private". ${REMEDY}`,
    unresolved: `${REACHES}. A prefix test of a path that is not resolved also passes "/data/../etc". ${REMEDY}`,
    absolute: `${REACHES}. Refusing ".." still lets an absolute path replace the folder. ${REMEDY}`,
    forgotten: `${REACHES} without the folder check that guards {{guarded}}. Check it in the same way.`,
    anywhere: `${REACHES}, and can name any file on the machine. Keep it inside the folders that the user allows.`,
  },
  check(model, { strict }) {
    const fileCalls = model.libraryCalls.filter(({ api }) => api.file && !api.probes);
    const folderOf = ({ node }: LibraryCall): string => model.project.packageOf(node.getSourceFile().fileName).folder;
    const fenced = fileCalls.filter((call) => fencedInputsOf(call).length > 0);
    const open = fileCalls.filter((call) => traversalsOf(call).length > 0);
    const isMadeBy = (handler: Handler, { activation }: LibraryCall): boolean =>
      model.activationsOf(handler).has(activation);

    /** A server that confines one path does not mean to hand out the rest of the disk through another. */
    const precedentOf = (handler: Handler, call: LibraryCall, input: Input): LibraryCall | undefined =>
      fenced.some(
        (other) => isMadeBy(handler, other) && fencedInputsOf(other).some((one) => one.subject === input.subject),
      )
        ? undefined
        : fenced.find((other) => folderOf(other) === folderOf(call));
    /** Making the folder for a file is part of writing the file. */
    const isPreparation = (handler: Handler, call: LibraryCall, input: Input): boolean =>
      makesFolder(call) &&
      open.some(
        (other) =>
          !makesFolder(other) &&
          isMadeBy(handler, other) &&
          traversalsOf(other).some((one) => one.input.subject === input.subject),
      );
    const faultOf = (handler: Handler, calls: readonly LibraryCall[]): Traversal | undefined =>
      calls
        .filter((call) => isMadeBy(handler, call))
        .map((call) =>
          traversalsOf(call).find(
            ({ input, escape }) =>
              (escape !== 'anywhere' || strict || precedentOf(handler, call, input)) &&
              !isPreparation(handler, call, input),
          ),
        )
        .find(Boolean);

    const sites = sitesOf(model, open, (handler, calls) => faultOf(handler, calls) !== undefined);
    return sites.map(({ node, events, reach }): Finding => {
      const handler = reach.handlers[0]!;
      const { input, escape } = faultOf(handler, events)!;
      const precedent = escape === 'anywhere' ? precedentOf(handler, events[0], input) : undefined;
      return {
        node,
        reach,
        messageId: precedent ? 'forgotten' : escape,
        data: {
          input: describeInput(input),
          call: calleeText(node),
          reach: describeReach(reach),
          guarded: precedent ? describePlace(precedent.node) : '',
        },
        cost: events[0].api.file?.writes ? 85 : 75,
      };
    });
  },
};

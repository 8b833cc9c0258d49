import { causedBy, type LibraryCall } from '../src/flow/trace.js';
import { calleeText, describeInput, describePlace, describeReach } from '../src/handlers/describe.js';
import { methodOf } from '../src/queries/deadlines.js';
import { checksWholePath, traversalsOf, type Traversal } from '../src/queries/paths.js';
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
    // A server that confines one path does not mean to hand out the rest of the disk through another.
    const guarded = new Map(fileCalls.filter(checksWholePath).map((call) => [folderOf(call), call]));
    const reported = (call: LibraryCall): Traversal[] =>
      traversalsOf(call).filter(({ escape }) => escape !== 'anywhere' || strict || guarded.has(folderOf(call)));

    const open = fileCalls.filter((call) => reported(call).length > 0);
    // Making the folder for a file is part of writing the file.
    const isFolderOnly = (call: LibraryCall): boolean => {
      const nearby = causedBy([call.activation, ...call.activation.callers.map((caller) => caller.activation)]);
      const written = open.flatMap((other) => (!makesFolder(other) && nearby.has(other.activation) ? reported(other) : []));
      return reported(call).some(({ input }) => !written.some((other) => other.input.views === input.views));
    };
    const calls = open.filter((call) => !makesFolder(call) || isFolderOnly(call));
    return sitesOf(model, calls).map(({ node, events, reach }): Finding => {
      const { input, escape } = reported(events[0])[0]!;
      const example = escape === 'anywhere' ? guarded.get(folderOf(events[0])) : undefined;
      return {
        node,
        reach,
        messageId: example ? 'forgotten' : escape,
        data: {
          input: describeInput(input),
          call: calleeText(node),
          reach: describeReach(reach),
          guarded: example ? describePlace(example.node) : '',
        },
        cost: events[0].api.file?.writes ? 85 : 75,
      };
    });
  },
};

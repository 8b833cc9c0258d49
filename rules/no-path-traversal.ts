import { describeCallee, describeNames, describePlace, describeReach } from '../src/analysis/describe.js';
import type { Model } from '../src/analysis/model.js';
import { inputNamesAt } from '../src/queries/input-names.js';
import { pathFaultsOf, type Traversal } from '../src/queries/paths.js';
import { sitesOf } from '../src/queries/sites.js';
import { upstreamPathsOf } from '../src/queries/upstream-paths.js';
import { keyAt, withCauses } from './causes.js';
import type { Cause, Finding, SharedRule } from './rule.js';

const REACHES = 'The argument {{input}} of {{reach}} reaches the path of `{{call}}`';
const REMEDY = 'Resolve the path, and check that it starts with the folder and a separator.';

const CONFINE = 'Keep it inside the folders that the user allows.';

const CHANGES = 'change a file';

const messages = {
  joined: `${REACHES}, where "../" in it leaves the folder. ${REMEDY}`,
  separator: `${REACHES}. A prefix with no separator after it also passes a sibling, as "/data" passes "/data-private". ${REMEDY}`,
  unresolved: `${REACHES}. A prefix test of a path that is not resolved also passes "/data/../etc". ${REMEDY}`,
  absolute: `${REACHES}. Refusing ".." still lets an absolute path replace the folder. ${REMEDY}`,
  forgotten: `${REACHES} without the folder check that guards {{guarded}}. Check it in the same way.`,
  anywhere: `${REACHES}, and can name any file on the machine. ${CONFINE}`,
  written: `${REACHES}, and can {{harm}} anywhere on the machine. ${CONFINE}`,
  uploaded: `${REACHES}, and can send any file on the machine to another. ${CONFINE}`,
  root: `${REACHES}, and chooses the folder that the rest of the path is checked against. ${CONFINE}`,
  link: `${REACHES}. Its links are resolved after its folder is checked, so a link leads out. Check the result of \`realpath\`.`,
  unawaited: `${REACHES}. Nothing waits for the async check at {{check}}, so it refuses nothing. Await it.`,
  unawaitedCheck:
    '`{{call}}` is async and nothing waits for it, so this check refuses no path. That leaves {{places}} open, in {{reach}}. Await it.',
  sameArgument: `The argument {{input}} of {{reach}} chooses the path of {{places}}, and can {{harm}} anywhere on the machine. ${CONFINE}`,
  upstream:
    'The field `{{field}}` of another service\'s reply reaches the path of `{{call}}` in {{reach}}, where "../" in it leaves the folder. Take its `path.basename`, or check the resolved path.',
};

type MessageId = keyof typeof messages;

interface Item {
  traversal: Traversal;
  finding: Finding<MessageId>;
}

function messageFor({ escape, use, precedent, unawaited }: Traversal): MessageId {
  if (unawaited) return 'unawaited';
  if (precedent) return 'forgotten';
  if (escape !== 'anywhere' || use === 'reads') return escape;
  return use === 'writes' ? 'written' : 'uploaded';
}

/** One `await` mends all that a check lets through, and one check all that the same tools write with an argument. */
function keyOf({ traversal: { unawaited, input }, finding: { messageId, reach } }: Item): string | undefined {
  if (unawaited) return keyAt(unawaited.node);
  const handlers = reach?.handlers.map(({ name, node }) => `${name} ${keyAt(node)}`);
  return messageId === 'written' ? `${input.subject} ${handlers?.join()}` : undefined;
}

function causeOf(group: readonly [Item, ...Item[]]): Cause<MessageId> | undefined {
  const [{ traversal, finding }] = group;
  const { unawaited } = traversal;
  if (group.length === 1) return undefined;
  const { data } = group.find((it) => it.finding.data.harm === CHANGES)?.finding ?? finding;
  return unawaited
    ? {
        node: unawaited.node,
        messageId: 'unawaitedCheck',
        data: { call: describeCallee(unawaited) },
        noun: 'file call',
      }
    : { node: undefined, messageId: 'sameArgument', data, noun: 'file call' };
}

function upstreamFindings(model: Model): Finding<MessageId>[] {
  const fields = upstreamPathsOf(model);
  return sitesOf(model, fields.keys()).map(({ node, events: [call], reach }) => ({
    node,
    reach,
    messageId: 'upstream',
    data: { field: fields.get(call)!, call: describeCallee(call), reach: describeReach(reach) },
    cost: 60,
  }));
}

export const noPathTraversal: SharedRule<MessageId> = {
  name: 'no-path-traversal',
  description: "Disallow file paths that a handler's argument can take out of their folder",
  security: { cwe: [22, 73], severity: 7.5 },
  severity: 'error',
  preset: 'recommended',
  hasStrictOption: true,
  hasSuggestions: true,
  readsPython: true,
  messages,
  check({ model, fixers, strict }) {
    const faults = pathFaultsOf(model, { anywhere: strict });
    const items = sitesOf(model, faults.keys()).map(({ node, events, reach }): Item => {
      const [call] = events;
      const traversal = faults.get(call)!;
      const { precedent, unawaited } = traversal;
      const finding: Finding<MessageId> = {
        node,
        reach,
        messageId: messageFor(traversal),
        data: {
          input: describeNames(inputNamesAt(model, events, (event) => faults.get(event)!.input)),
          harm: call.api.makesFolder ? 'make a folder' : CHANGES,
          call: describeCallee(call),
          reach: describeReach(reach),
          guarded: precedent ? describePlace(precedent.node) : '',
          check: unawaited ? describePlace(unawaited.node) : '',
        },
        cost: call.api.file?.writes ? 85 : 75,
        fix: (scope) => fixers.guardPath(events, scope),
      };
      return { traversal, finding };
    });
    const reported = new Set(items.map(({ finding }) => finding.node));
    const upstream = strict ? upstreamFindings(model).filter(({ node }) => !reported.has(node)) : [];
    return [...withCauses(items, keyOf, causeOf), ...upstream];
  },
};

// Names and paths that another service chose. They carry no taint, so no guard on them can be judged.
import type { Model } from '../analysis/model.js';
import type { Atom, LibraryCall, LibraryValue, Summary, Value } from '../analysis/types.js';
import { pathAt } from './file-uses.js';

/** The language's own ways to test a string or a path. */
const STRING_TEST = /^(?:startsWith|includes|indexOf|test|match|relative|isAbsolute)$/;

/** The members that lead from a call's value to this one. */
const membersOf = ({ path }: LibraryValue): string[] =>
  path
    .slice(path.lastIndexOf('()') + 2)
    .split('.')
    .slice(1);

function isReplyField(atom: Atom): atom is LibraryValue {
  if (atom.kind !== 'library' || atom.known || !atom.origin || atom.origin.task) return false;
  const { api } = atom.origin;
  // The first member of a response is its status, its headers or its body.
  return membersOf(atom).length > (api.yields === 'reply' ? 0 : (api.request ?? api.vendor) ? 1 : Infinity);
}

function fieldsIn(value: Value, seen = new Set<Atom>()): LibraryValue[] {
  return value.flatMap((atom) => {
    if (atom.kind !== 'text') return isReplyField(atom) ? [atom] : [];
    return seen.size < seen.add(atom).size ? atom.parts.flatMap((part) => fieldsIn(part, seen)) : [];
  });
}

/** Whether a function that holds the field tests any string, and so may have checked it. */
function mayBeChecked(field: LibraryValue, { summary }: LibraryCall): boolean {
  const holds = (args: readonly Value[]): boolean => fieldsIn(args.flat()).includes(field);
  const holders = new Set<Summary>([summary]);
  for (const holder of holders) {
    for (const call of holder.callers) if (holds(call.args)) holders.add(call.summary);
    for (const event of holder.events) if (event.kind === 'call' && holds(event.args)) holders.add(event.callee);
  }
  return [...holders].some(({ language, node }) => language.mentions(node, STRING_TEST));
}

/** The file calls whose path has an unchecked field of a reply in it, each with that field's name. */
export function upstreamPathsOf(model: Model): Map<LibraryCall, string> {
  const found = new Map<LibraryCall, string>();
  for (const call of model.libraryCalls) {
    const { file, probes, makesFolder } = call.api;
    if (!file || probes || makesFolder) continue;
    const field = file.paths.flatMap((at) => fieldsIn(pathAt(call, at))).find((one) => !mayBeChecked(one, call));
    if (field) found.set(call, membersOf(field).at(-1)!);
  }
  return found;
}

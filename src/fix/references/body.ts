import type { TS } from '../../project/typescript.js';
import { enclosingFunction } from '../../syntax/nodes.js';
import { outlineOf, type Actions } from '../../syntax/outline.js';

/** Those of a function or a file. Any other node, such as a class, has its share of the code around it. */
export function actionsIn(owner: TS.Node): Actions {
  const source = owner.getSourceFile();
  const { actions } = outlineOf(source);
  const own = actions.get(owner);
  if (own) return own;
  const { calls, assignments, waits, returned } = actions.get(enclosingFunction(owner) ?? source)!;
  const isInside = (node: TS.Node): boolean => node !== owner && owner.pos <= node.pos && node.end <= owner.end;
  return {
    calls: calls.filter(isInside),
    assignments: assignments.filter(({ node }) => isInside(node)),
    waits: waits.filter(isInside),
    returned: returned.filter(isInside),
  };
}

import { fileOf } from '../src/analysis/places.js';
import type { Place } from '../src/analysis/types.js';
import { append } from '../src/util/memo.js';
import type { Cause, Finding } from './rule.js';

/** Tells one node from all others, as part of a key. */
export const keyAt = (node: Place): string => `${fileOf(node)} ${node.pos} ${node.end}`;

/** The findings of some items. Those whose items have one key share the cause that `causeOf` gives them, if any. */
export function withCauses<Item extends { finding: Finding<MessageId> }, MessageId extends string>(
  items: readonly Item[],
  keyOf: (item: Item) => string | undefined,
  causeOf: (group: readonly [Item, ...Item[]]) => Cause<MessageId> | undefined,
): Finding<MessageId>[] {
  const groups = new Map<string | undefined, [Item, ...Item[]]>();
  for (const item of items) append(groups, keyOf(item), item);
  return [...groups].flatMap(([key, group]) => {
    const cause = key === undefined ? undefined : causeOf(group);
    return group.map(({ finding }) => (cause ? { ...finding, cause } : finding));
  });
}

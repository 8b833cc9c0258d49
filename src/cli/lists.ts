import { append } from '../util/memo.js';

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export const sumOf = <Item>(items: Iterable<Item>, sizeOf: (item: Item) => number): number =>
  [...items].reduce((sum, item) => sum + sizeOf(item), 0);

/** Orders texts the same way in every locale. */
export const compare = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

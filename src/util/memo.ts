/** The value under `key`, computed on first use. */
export function memo<Key, Value>(cache: Map<Key, Value>, key: Key, compute: () => Value): Value {
  const known = cache.get(key);
  if (known !== undefined || cache.has(key)) return known as Value;
  const value = compute();
  cache.set(key, value);
  return value;
}

/** The list with one more item. `push` makes room for 17 at once, which is costly where most lists keep one or two. */
export function grown<Item>(list: Item[], item: Item): Item[] {
  if (list.length < 2) return list.length === 0 ? [item] : [list[0]!, item];
  list.push(item);
  return list;
}

/** Adds an item to the list that a map keeps under a key. */
export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** When each object was last forgotten, by a clock that only `forget` moves. */
const forgottenAt = new WeakMap<object, number>();
let now = 0;

/** Tells every `perObject` that these objects have changed. */
export function forget(keys: Iterable<object>): void {
  const next = now + 1;
  for (const key of keys) forgottenAt.set(key, (now = next));
}

/** Remembers a function's answer for each key, for as long as the key lives and is not forgotten. */
export function perObject<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const answers = new WeakMap<Key, Result>();
  /** For a key that has been forgotten, the `forgottenAt` that its answer came after. */
  const renewals = new WeakMap<Key, number>();
  return (key) => {
    const known = answers.get(key);
    const at = now === 0 ? undefined : forgottenAt.get(key);
    if ((known !== undefined || answers.has(key)) && (at === undefined || renewals.get(key) === at))
      return known as Result;
    const result = compute(key);
    answers.set(key, result);
    if (at !== undefined) renewals.set(key, at);
    return result;
  };
}

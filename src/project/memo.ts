/** The value under `key`, computed on first use. */
export function memo<Key, Value>(cache: Map<Key, Value>, key: Key, compute: () => Value): Value {
  const known = cache.get(key);
  if (known !== undefined || cache.has(key)) return known as Value;
  const value = compute();
  cache.set(key, value);
  return value;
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
  now++;
  for (const key of keys) forgottenAt.set(key, now);
}

/** Remembers a function's answer for each key, for as long as the key lives and is not forgotten. */
export function perObject<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const answers = new WeakMap<Key, { result: Result; at: number }>();
  return (key) => {
    const known = answers.get(key);
    if (known && (known.at === now || known.at >= (forgottenAt.get(key) ?? 0))) return known.result;
    const result = compute(key);
    answers.set(key, { result, at: now });
    return result;
  };
}

import type { Model } from '../../handlers/types.js';
import { memo, perObject } from '../../project/memo.js';
import { concurrentFunctionsIn } from './concurrent.js';
import type { Key } from './keys.js';
import { graphOf, type Step } from './steps.js';

const searchIn = perObject((model: Model) => ({
  users: new Map<Key, Step[]>(),
  unread: concurrentFunctionsIn(model).values(),
}));

/** The steps that use a piece of state while the server runs. Functions are read only as far as the caller goes on. */
export function* usersOf(model: Model, key: Key): Generator<Step> {
  const { users, unread } = searchIn(model);
  const listOf = (it: Key): Step[] => memo(users, it, () => []);
  const found = listOf(key);
  for (let index = 0; ; index++) {
    while (index === found.length) {
      const next = unread.next();
      if (next.done) return;
      for (const step of graphOf(model, next.value).steps) {
        const { reads, writes } = step;
        if (reads.length + writes.length > 0) for (const it of new Set([...reads, ...writes])) listOf(it).push(step);
      }
    }
    yield found[index]!;
  }
}

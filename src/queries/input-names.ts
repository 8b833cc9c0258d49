// What a message names where handlers reach one place with different arguments or data.
import { describeInput } from '../analysis/describe.js';
import type { Model } from '../analysis/model.js';
import type { Event, InputTaint } from '../analysis/types.js';
import { append } from '../util/memo.js';

/** The first event's argument, and those of the handlers that have no argument of that name at fault here. */
export function inputNamesAt<E extends Event>(
  model: Model,
  events: readonly E[],
  inputOf: (event: E) => InputTaint,
): string[] {
  const byName = new Map<string, E[]>();
  for (const event of events) append(byName, describeInput(inputOf(event)), event);
  if (byName.size === 1) return [...byName.keys()];
  const covered = new Set<unknown>();
  return [...byName].flatMap(([name, group]) => {
    const { size } = covered;
    const handlers = model.reachOf(group.map(({ summary }) => summary))?.handlers ?? [];
    for (const handler of handlers) covered.add(handler.name ?? handler);
    return covered.size > size ? name : [];
  });
}

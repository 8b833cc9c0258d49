import { causedBy } from '../analysis/call-graph.js';
import type { Model } from '../analysis/model.js';
import { contains } from '../analysis/places.js';
import type { Event, Loop, Summary } from '../analysis/types.js';
import { perObject } from '../util/memo.js';

/** Whether a loop in its own function may run it many times. What a loop returns is run once. */
function isInLoop({ loop, node, summary }: Event): boolean {
  if (!loop) return false;
  const isReturned = summary.exits.some(
    (exit) => exit.node && contains(exit.node, node) && !contains(exit.node, loop.node),
  );
  return !isReturned || loop.loop !== undefined;
}

const repeatedIn: (model: Model) => ReadonlySet<Summary> = perObject((model) =>
  causedBy(
    model.summaries.flatMap((summary) =>
      summary.recursive
        ? [summary]
        : summary.events.flatMap((event) =>
            event.kind === 'call' && event.via !== 'import' && isInLoop(event) ? event.callee : [],
          ),
    ),
  ),
);

/** Whether one request may run it many times: it lies in a loop or a recursion, here or in a caller. */
export const isRepeated = (model: Model, event: Event): boolean =>
  isInLoop(event) || repeatedIn(model).has(event.summary);

/** Whether a loop awaits each item of what it goes through. */
export const isStream = ({ node, summary }: Loop): boolean => summary.language.shapeOf(node).form === 'stream';

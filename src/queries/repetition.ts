import { causedBy } from '../analysis/call-graph.js';
import type { Model } from '../analysis/model.js';
import { contains } from '../analysis/places.js';
import type { Activation, Event, Loop } from '../analysis/types.js';
import { perObject } from '../util/memo.js';

/** Whether a loop in its own function may run it many times. What a loop returns is run once. */
function isInLoop({ loop, node, activation }: Event): boolean {
  if (!loop) return false;
  const isReturned = activation.exits.some(
    (exit) => exit.node && contains(exit.node, node) && !contains(exit.node, loop.node),
  );
  return !isReturned || loop.loop !== undefined;
}

const repeatedIn: (model: Model) => ReadonlySet<Activation> = perObject((model) =>
  causedBy(
    model.activations.flatMap((activation) =>
      activation.recursive
        ? [activation]
        : activation.events.flatMap((event) =>
            event.kind === 'call' && event.via !== 'import' && isInLoop(event) ? event.callee : [],
          ),
    ),
  ),
);

/** Whether one request may run it many times: it lies in a loop or a recursion, here or in a caller. */
export const isRepeated = (model: Model, event: Event): boolean =>
  isInLoop(event) || repeatedIn(model).has(event.activation);

/** Whether a loop awaits each item of what it goes through. */
export const isStream = ({ node, activation }: Loop): boolean => activation.language.shapeOf(node).form === 'stream';

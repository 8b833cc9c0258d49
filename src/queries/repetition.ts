import type { Model } from '../analysis/model.js';
import { causedBy } from '../analysis/trace.js';
import type { Activation, Event } from '../analysis/types.js';
import { perObject } from '../project/memo.js';
import { ts } from '../project/typescript.js';
import { isFunctionNode } from '../syntax/nodes.js';

/** Whether a loop in its own function may run it many times. What a loop returns is run once. */
function isInLoop({ loop, node }: Event): boolean {
  if (!loop) return false;
  const isReturned = ts.findAncestor(node, (outer) =>
    outer === loop.node || isFunctionNode(outer) ? 'quit' : ts.isReturnStatement(outer),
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

import { append } from '../util/memo.js';
import { causedBy } from './call-graph.js';
import type { Handler, Reach } from './model.js';
import type { Activation, Call, Value } from './types.js';

/** Everything that a handler returns or, where it sends its answer itself, hands to code outside the project. */
export function answersOf({ result, roots }: Handler): Value {
  if (result) return result;
  const sent = [...causedBy(roots)].flatMap(({ events }) =>
    events.flatMap((event) => (event.kind === 'library' ? event.args.flat() : [])),
  );
  return [...new Set([...roots.flatMap((root) => root.result), ...sent])].filter((atom) => atom.kind === 'object');
}

/** Answers which handlers reach an activation, by walking back through its callers. */
export class Reachability {
  private readonly handlersByRoot = new Map<Activation, Handler[]>();
  private readonly order: ReadonlyMap<Handler, number>;

  /** `live` has all that the handlers cause. */
  constructor(
    handlers: readonly Handler[],
    private readonly live: ReadonlySet<Activation>,
  ) {
    this.order = new Map(handlers.map((handler, index) => [handler, index]));
    for (const handler of handlers) {
      for (const root of handler.roots) append(this.handlersByRoot, root, handler);
    }
  }

  of(activations: Iterable<Activation>, among: (handler: Handler) => boolean = () => true): Reach | undefined {
    const onward = new Map<Activation, Call | undefined>();
    for (const activation of activations) if (this.live.has(activation)) onward.set(activation, undefined);
    const entries = new Map<Handler, Activation>();
    const climb = (call: Call): void => {
      if (call.via !== 'import' && !onward.has(call.activation) && this.live.has(call.activation))
        onward.set(call.activation, call);
    };
    onward.forEach((_, activation) => {
      this.handlersByRoot
        .get(activation)
        ?.forEach((handler) => !entries.has(handler) && among(handler) && entries.set(handler, activation));
      activation.callers.forEach(climb);
    });
    const rank = ({ name, kind, listed }: Handler): number =>
      (name === undefined ? 4 : 0) + (kind === 'tool' ? 0 : 2) + (listed ? 0 : 1);
    const handlers = [...entries.keys()].sort((a, b) => rank(a) - rank(b) || this.order.get(a)! - this.order.get(b)!);
    if (handlers.length === 0) return undefined;
    const chain: Call[] = [];
    for (let call = onward.get(entries.get(handlers[0]!)!); call; call = onward.get(call.callee)) chain.push(call);
    // A dispatcher's default branch, or a second analysis of a tool, adds nothing beside the named ones.
    const named = handlers.filter((handler) => handler.name !== undefined);
    const isEcho = ({ name, method }: Handler): boolean =>
      name === undefined && named.some((other) => other.method === method);
    const distinct = new Map(
      handlers
        .toReversed()
        .map((handler) => [handler.name === undefined ? handler : `${handler.kind} ${handler.name}`, handler]),
    );
    const kept = new Set(distinct.values());
    return { handlers: handlers.filter((handler) => kept.has(handler) && !isEcho(handler)), chain };
  }
}

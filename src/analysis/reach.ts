import { append } from '../util/memo.js';
import { causedBy } from './call-graph.js';
import { decisionsOf } from './conditions/paths.js';
import { onlyConstant } from './domain/values.js';
import type { Handler, Reach } from './model.js';
import type { Call, Event, Summary, Value } from './types.js';

/** Everything that a handler returns or, where it sends its answer itself, hands to code outside the project. */
export function answersOf({ result, roots }: Handler): Value {
  if (result) return result;
  const sent = [...causedBy(roots)].flatMap(({ events }) =>
    events.flatMap((event) => (event.kind === 'library' ? event.args.flat() : [])),
  );
  return [...new Set([...roots.flatMap((root) => root.result), ...sent])].filter((atom) => atom.kind === 'object');
}

/** Whether calls that differ in a constant share a summary, which branches before `next` or, without one, at all. */
function mixesBranches({ callers, events }: Summary, next: Call | undefined): boolean {
  const [first] = callers;
  const differs = (value: Value, index: number): boolean =>
    onlyConstant(value)?.value !== onlyConstant(first?.args[index] ?? [])?.value;
  return (
    callers.some(({ args }) => args.some(differs)) &&
    (next ? [next] : events).some(({ condition }) => decisionsOf(condition).length > 0)
  );
}

/** Whether a step lies in a `catch`, or in a helper past a test of the caller's input. Which tools get there is not worked out. */
export function isConditional({ condition, summary }: Event): boolean {
  const isHelper = summary.callers.some(({ via }) => via !== 'handler');
  return decisionsOf(condition).some(
    (it) => (isHelper && it.isTainted) || (it.outcome && summary.language.isCatch(it)),
  );
}

/** A dispatcher's default branch, or a second analysis of a tool, adds nothing beside the named ones. */
function distinct(handlers: readonly Handler[]): Handler[] {
  const namedMethods = new Set(handlers.flatMap(({ name, method }) => (name === undefined ? [] : [method])));
  const seen = new Set<Handler | string>();
  return handlers.filter((handler) => {
    const { kind, name, method, listed } = handler;
    if (name === undefined && namedMethods.has(method) && (!listed || method !== undefined)) return false;
    return seen.size < seen.add(name === undefined ? handler : `${kind} ${name}`).size;
  });
}

export const upperBoundOf = ({ handlers, chain }: Reach): Reach => ({ handlers, chain, isUpperBound: true });

/** The handlers of several places together, with the chain of the first. */
export const jointReach = (reaches: readonly [Reach, ...Reach[]]): Reach => ({
  handlers: distinct(reaches.flatMap(({ handlers }) => handlers)),
  chain: reaches[0].chain,
  get isUpperBound() {
    return reaches.some(({ isUpperBound }) => isUpperBound);
  },
});

/** Answers which handlers reach a summary, by walking back through its callers. */
export class Reachability {
  private readonly handlersByRoot = new Map<Summary, Handler[]>();
  private readonly order: ReadonlyMap<Handler, number>;

  /** `live` has all that the handlers cause. */
  constructor(
    handlers: readonly Handler[],
    private readonly live: ReadonlySet<Summary>,
  ) {
    this.order = new Map(handlers.map((handler, index) => [handler, index]));
    for (const handler of handlers) {
      for (const root of handler.roots) append(this.handlersByRoot, root, handler);
    }
  }

  of(summaries: Iterable<Summary>, among: (handler: Handler) => boolean = () => true): Reach | undefined {
    const onward = new Map<Summary, Call | undefined>();
    for (const summary of summaries) if (this.live.has(summary)) onward.set(summary, undefined);
    const entries = new Map<Handler, Summary>();
    const climb = (call: Call): void => {
      if (call.via !== 'import' && !onward.has(call.summary) && this.live.has(call.summary))
        onward.set(call.summary, call);
    };
    onward.forEach((_, summary) => {
      this.handlersByRoot
        .get(summary)
        ?.forEach((handler) => !entries.has(handler) && among(handler) && entries.set(handler, summary));
      summary.callers.forEach(climb);
    });
    const rank = ({ name, kind, listed }: Handler): number =>
      (name === undefined ? 4 : 0) + (kind === 'tool' ? 0 : 2) + (listed ? 0 : 1);
    const handlers = [...entries.keys()].sort((a, b) => rank(a) - rank(b) || this.order.get(a)! - this.order.get(b)!);
    if (handlers.length === 0) return undefined;
    const chain: Call[] = [];
    for (let call = onward.get(entries.get(handlers[0]!)!); call; call = onward.get(call.callee)) chain.push(call);
    return {
      handlers: distinct(handlers),
      chain,
      get isUpperBound() {
        const functions = [...onward.keys()].map(({ node }) => node);
        const isShared = ({ node, callers }: Summary): boolean =>
          callers.length > 1 || functions.indexOf(node) < functions.lastIndexOf(node);
        return [...onward].some(
          ([summary, next]) => mixesBranches(summary, next) || (next && isConditional(next) && isShared(summary)),
        );
      },
    };
  }
}

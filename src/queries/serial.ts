import { isFunction } from '../analysis/domain/values.js';
import type { Handler, Model } from '../analysis/model.js';
import type { Activation, Event } from '../analysis/types.js';
import { perObject } from '../project/memo.js';
import { ts, type TS } from '../project/typescript.js';
import {
  consumerOf,
  contains,
  enclosingFunction,
  findInBody,
  functionName,
  isFunctionNode,
  isOperation,
  literalName,
} from '../syntax/nodes.js';
import { outlineOf } from '../syntax/outline.js';
import { outwardFrom } from './branches.js';
import { dispatcherRunsOf, handWrittenTools, modulesOf, startupActivationsOf } from './dispatchers.js';
import { hasBusyFlag, joinsChain, takesLock } from './locks.js';
import {
  callsGlobal,
  callsMethod,
  directionOf,
  isOrdering,
  lastNameOf,
  referenceOf,
  resolverOf,
  targetOf,
} from './syntax.js';
import { awaitedUnder, fateOf, findDeep, isSlow, takesTime } from './waiting.js';

/** A place where the next message waits for the one before it. */
export interface Bottleneck {
  node: TS.Node;
  kind: 'loop' | 'lock';
}

/** The `await` of a call, or the call where nothing awaits it. */
function waitAt(node: TS.Node): TS.Node {
  const fate = fateOf(node);
  return typeof fate === 'object' && contains(fate, node) ? fate : node;
}

/** A loop over the messages of one JSON-RPC batch, whose answers go back together anyway. */
function isBatch(loop: TS.IterationStatement): boolean {
  if (ts.isForOfStatement(loop) ? loop.awaitModifier : !ts.isForStatement(loop) || !loop.condition) return false;
  const head = loop.getSourceFile().text.slice(loop.getStart(), loop.statement.pos);
  if (/line|split|chunk/i.test(head)) return false;
  return (
    /batch/i.test(head) ||
    findDeep(enclosingFunction(loop) ?? loop, (node) => callsGlobal(node, 'Array.isArray')) !== undefined
  );
}

export const readLoopAround = (node: TS.Node): TS.IterationStatement | undefined =>
  [...outwardFrom(node)].find(
    (outer): outer is TS.IterationStatement => ts.isIterationStatement(outer, false) && !isBatch(outer),
  );

/** Whether the function counts something up, and later down again. */
function countsItsRuns(fn: TS.Node): boolean {
  const raised = new Set<string>();
  const lowersAgain = (node: TS.Node): boolean => {
    const direction = directionOf(node);
    const counter = direction === 0 ? undefined : referenceOf(targetOf(node)!);
    if (counter !== undefined && direction > 0) raised.add(counter);
    return counter !== undefined && direction < 0 && raised.has(counter);
  };
  return findDeep(fn, lowersAgain) !== undefined;
}

/** Whether several runs of the function share the work, each taking one message at a time. */
function isWorker({ node, callers }: Activation): boolean {
  if (ts.isSourceFile(node) || hasBusyFlag(node)) return false;
  const isStartedInLoop = (activation: Activation): boolean =>
    activation.callers.some(({ loop, via }) => loop && via === 'inline');
  const isMany = callers.some(({ loop, activation }) => loop !== undefined || isStartedInLoop(activation));
  const readsStream = findDeep(node, (inner) => ts.isForOfStatement(inner) && inner.awaitModifier !== undefined);
  return countsItsRuns(node) || (isMany && !readsStream);
}

/** Whether the function takes no other message until this `await` is over, though it has no loop. */
function stopsReading(wait: TS.Node): boolean {
  const fn = enclosingFunction(wait);
  if (!fn) return false;
  const pauses = (node: TS.Node): boolean =>
    callsMethod(node, 'pause') &&
    node.end <= wait.pos &&
    ts.isExpressionStatement(node.parent) &&
    node.parent.parent === fn.body;
  const drains = (node: TS.Node): boolean => callsMethod(node, 'shift');
  return findInBody(fn, pauses) !== undefined || (hasBusyFlag(fn) && findDeep(fn, drains) !== undefined);
}

const chainWaitIn: (fn: TS.Node) => TS.Node | undefined = perObject((fn) =>
  findInBody(fn, (node) => ts.isAwaitExpression(node) && joinsChain(node)),
);

/** The first place where the activation waits for a lock. */
const lockWaitIn: (activation: Activation) => TS.Node | undefined = perObject(
  ({ events, node }) =>
    events.find((event) => typeof fateOf(event.node) === 'object' && takesLock(event))?.node ?? chainWaitIn(node),
);

/** The lock that is held while this call runs. */
export function lockAround(call: Event): TS.Node | undefined {
  const { activation, node } = call;
  const isGiven =
    call.kind === 'call' && (call.via === 'continuation' ? takesLock(call) : call.library && takesLock(call.library));
  const wait = lockWaitIn(activation);
  const lock = isGiven ? node : wait && wait.end <= node.pos && fateOf(node) !== 'dropped' ? wait : undefined;
  if (!lock) return undefined;
  // A helper that is handed the work is only the means.
  const isHelper = activation.args.some((value) => value.some(isFunction)) && activation.callers[0]?.via === 'direct';
  return waitAt(isHelper ? activation.callers[0]!.node : lock);
}

/** The calls that hand one message to a dispatcher whose tools take time. */
function dispatchesOf(model: Model): Event[] {
  const slow = handWrittenTools(model).filter(({ roots }) => roots.some(isSlow));
  const isInline = ({ roots }: Handler): boolean => roots.some(({ callers }) => callers.length === 0);
  // Where the dispatcher is a loop's own body, the tool's work is what the loop waits for.
  const inline = slow
    .filter(isInline)
    .flatMap(({ roots }) =>
      roots.flatMap(
        ({ events }) =>
          events.find(
            (event) =>
              event.kind !== 'loop' && typeof fateOf(event.node) === 'object' && awaitedUnder([event]).some(takesTime),
          ) ?? [],
      ),
    );
  const byHand = dispatcherRunsOf(
    model,
    slow.filter((handler) => !isInline(handler)),
  ).flatMap(({ callers }) => callers);
  const byLibrary = [...startupActivationsOf(model)].flatMap(({ events }) =>
    events.filter((event) => event.kind === 'library' && event.api.dispatches),
  );
  return [...inline.sort((a, b) => a.node.pos - b.node.pos), ...byHand, ...byLibrary];
}

/** Follows each dispatch back towards the code that reads messages, for as long as its promise is waited for. */
function aroundDispatchers(model: Model): Bottleneck[] {
  const found = new Map<TS.Node, Bottleneck>();
  const calls = new Set(dispatchesOf(model));
  const concurrent = new Set<TS.Node>();
  for (const call of calls) {
    const fate = fateOf(call.node);
    const lock = lockAround(call);
    const loop = readLoopAround(typeof fate === 'object' ? fate : call.node);
    if (lock) found.set(lock, { node: lock, kind: 'lock' });
    else if (fate === 'dropped') concurrent.add(loop ?? call.node);
    else if (typeof fate === 'object' && (loop ?? stopsReading(fate))) {
      if (!found.has(loop ?? fate) && !isWorker(call.activation)) found.set(loop ?? fate, { node: fate, kind: 'loop' });
    } else for (const caller of call.activation.callers) if (caller.via !== 'import') calls.add(caller);
  }
  // A loop that starts some messages without waiting keeps in order only those that need it, such as `initialize`.
  return [...found].flatMap(([place, bottleneck]) => (concurrent.has(place) ? [] : bottleneck));
}

/** A promise that only other code settles, as a transport's `send` does when the answer goes out. */
function waitsForAnswer(node: TS.Node): boolean {
  const stores = (inner: TS.Node): boolean =>
    isOperation(inner, ts.SyntaxKind.EqualsToken) || callsMethod(inner, 'set', 'push', 'once');
  const endsByItself = (inner: TS.Node): boolean =>
    ['setTimeout', 'setImmediate', 'drain'].includes(literalName(inner) ?? '');
  return resolverOf(node) !== undefined && findDeep(node, stores) !== undefined && !findDeep(node, endsByItself);
}

/** `onmessage`, and each name under which a wrapper keeps the original. */
function deliveryNamesIn(source: TS.SourceFile): Set<string> {
  const names = new Set(['onmessage']);
  const note = (node: TS.Node): boolean => {
    if (!ts.isPropertyAccessExpression(node) || node.name.text !== 'onmessage') return false;
    // `const original = transport.onmessage?.bind(transport)` keeps it too.
    let holder = consumerOf(node);
    while (ts.isPropertyAccessExpression(holder) || ts.isCallExpression(holder)) holder = consumerOf(holder);
    const target = ts.isVariableDeclaration(holder) ? holder.name : targetOf(holder);
    if (target) names.add(lastNameOf(target));
    return false;
  };
  if (source.text.includes('onmessage')) findDeep(source, note);
  return names;
}

/** Frameworks call a transport's methods themselves, so these are read as they are written. */
function inTransports(model: Model): Bottleneck[] {
  return [...modulesOf(model).keys()].flatMap((module) => {
    const { calls } = outlineOf(module.getSourceFile());
    const deliveries = [...deliveryNamesIn(module.getSourceFile())].flatMap((name) => calls.get(name) ?? []);
    return deliveries.flatMap((delivery): Bottleneck[] => {
      const isMethod = (node: TS.Node): boolean => isFunctionNode(node) && functionName(node) !== undefined;
      const scope =
        readLoopAround(delivery) ??
        ts.findAncestor(delivery, (node) => ts.isIterationStatement(node, false) || isMethod(node));
      const promise = scope && findDeep(scope, waitsForAnswer);
      const fate = promise ? fateOf(promise) : 'dropped';
      const isCapped = (node: TS.Node): boolean =>
        [...outwardFrom(node)].some(
          (outer) =>
            (ts.isIfStatement(outer) || ts.isWhileStatement(outer)) && findInBody(outer.expression, isOrdering),
        );
      if (!scope || fate === 'dropped' || isCapped(promise!)) return [];
      const name = functionName(scope)?.split('.').at(-1);
      const waits = name === undefined ? [promise!] : [promise!, ...(calls.get(name) ?? [])];
      return waits.flatMap((node): Bottleneck[] => {
        const [wait, chain] = [fateOf(node), enclosingFunction(node)?.parent];
        if (wait !== 'dropped' && chain && joinsChain(chain)) return [{ node: waitAt(chain), kind: 'lock' }];
        return typeof wait === 'object' && (readLoopAround(wait) ?? stopsReading(wait))
          ? [{ node: wait, kind: 'loop' }]
          : [];
      });
    });
  });
}

/** The places where every message, a ping included, waits for the request before it. */
export const bottlenecksOf = (model: Model): Bottleneck[] => [...aroundDispatchers(model), ...inTransports(model)];

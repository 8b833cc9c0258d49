import { onlyString } from '../../flow/text.js';
import { causedBy } from '../../flow/trace.js';
import type { Activation, Call } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { perPair } from '../kit/per-pair.js';

const LISTENS = /\.(?:on|once|addListener|prependListener)$/;

/** Whether a library may call it while the server is serving. Any may, unless it is known to do so at once. */
export function isBackground({ via, library }: Call): boolean {
  const { runsCommands, retries, fansOut, passes, blocks } = library?.api ?? {};
  return via === 'callback' && !(runsCommands ?? retries ?? fansOut ?? passes ?? blocks);
}

const leadsToHandlers = ({ events }: Activation): boolean =>
  events.some((it) => it.kind === 'library' && (it.api.registers ?? it.api.dispatches));

const startupOf = perObject((model: Model) => causedBy(model.startup));

/** Every activation, at start-up and in requests. */
export const activationsIn = (model: Model): Set<Activation> => new Set([...startupOf(model), ...model.activations]);

/** The calls of callbacks that some activations hand to a library, or assign to its hooks. */
function callbacksIn(activations: Iterable<Activation>): Call[] {
  const calls: Call[] = [];
  for (const { events } of activations)
    for (const it of events) if (it.kind === 'call' && it.via === 'callback') calls.push(it);
  return calls;
}

/** Over stdio there is one server, which is built before any request is served. */
const backgroundIn = perObject((model: Model) =>
  callbacksIn(startupOf(model)).filter((it) => isBackground(it) && !it.library?.api.servesStdio),
);

/** The activations that can run between two steps of a request: other requests, and work in the background. */
export const concurrentIn: (model: Model) => ReadonlySet<Activation> = perObject(
  (model) => new Set([...model.activations, ...causedBy(backgroundIn(model).map(({ callee }) => callee))]),
);

/** The code that an activation runs. For a class that is its constructor. */
const bodyOf = ({ node }: Activation): TS.Node =>
  ts.isClassLike(node) ? (node.members.find((it) => ts.isConstructorDeclaration(it) && it.body) ?? node) : node;

/** The calls that enter a function, and wait for it to return. */
export function callersOf(model: Model, fn: TS.Node): readonly Call[] {
  return ts.isConstructorDeclaration(fn) ? [...model.callsTo(fn.parent), ...model.callsTo(fn)] : model.callsTo(fn);
}

/** The nodes of those calls, each once. */
export const callSitesOf = perPair((model: Model, fn: TS.Node): readonly TS.Node[] => [
  ...new Set(callersOf(model, fn).map(({ node }) => node)),
]);

export const isImmediate = ({ via }: Call): boolean => via === 'direct' || via === 'inline';

export const isTick = ({ library }: Call): boolean => library?.callee.path === 'timers.setInterval';

const listeningIn = perObject((model: Model) =>
  callbacksIn(activationsIn(model)).filter(({ library }) => LISTENS.test(library?.callee.path ?? '')),
);

/** `emit` runs the listeners of its event before it returns. */
function listenersAt(model: Model, node: TS.Node): TS.Node[] {
  if (
    !ts.isCallExpression(node) ||
    !ts.isPropertyAccessExpression(node.expression) ||
    node.expression.name.text !== 'emit'
  )
    return [];
  const [first] = node.arguments;
  const event = first && ts.isStringLiteralLike(first) ? first.text : undefined;
  return listeningIn(model)
    .filter(({ library }) => event === undefined || (onlyString(library!.args[0]) ?? event) === event)
    .map(({ callee }) => bodyOf(callee));
}

const calleesIn = perPair((model: Model, node: TS.Node) => {
  const callees = new Set<TS.Node>();
  for (const it of model.eventsAt(node)) if (it.kind === 'call' && isImmediate(it)) callees.add(bodyOf(it.callee));
  return [...callees, ...listenersAt(model, node)];
});

/** The project's functions that run as part of evaluating a node. */
export const calleesAt = (model: Model, node: TS.Node): readonly TS.Node[] =>
  ts.isCallExpression(node) || model.eventsAt(node).length > 0 ? calleesIn(model, node) : [];

const liveIn = perObject((model: Model) => new Set(model.activations.map(bodyOf)));

/** Whether a request can run this function. */
export const isLive = (model: Model, fn: TS.Node): boolean => liveIn(model).has(fn);

const isEntrance = ({ callee, library }: Call): boolean =>
  library?.callee.path.endsWith('.use') === true || [...causedBy([callee])].some(leadsToHandlers);

/** The functions that run as a request arrives, each with whether it runs at no other time. */
export const arrivalsIn = perObject((model: Model): ReadonlyMap<TS.Node, boolean> => {
  const functionsOf = (calls: readonly Call[]): TS.Node[] => [...causedBy(calls.map((it) => it.callee))].map(bodyOf);
  const entrances = new Set(backgroundIn(model).filter(isEntrance));
  if (entrances.size === 0) return new Map();
  const others = new Set(functionsOf(backgroundIn(model).filter((it) => !entrances.has(it))));
  return new Map(functionsOf([...entrances]).map((fn) => [fn, !others.has(fn) && !isLive(model, fn)]));
});

/** Whether a function runs only as a request arrives: as middleware, as a route, or to make the request's own server. */
export const isArrival = (model: Model, fn: TS.Node): boolean => arrivalsIn(model).get(fn) === true;

/** The functions that a request, or work in the background, can run. */
export const concurrentFunctionsIn: (model: Model) => ReadonlySet<TS.Node> = perObject(
  (model: Model) => new Set([...concurrentIn(model)].map(bodyOf)),
);

export const isConcurrent = (model: Model, fn: TS.Node): boolean => concurrentFunctionsIn(model).has(fn);

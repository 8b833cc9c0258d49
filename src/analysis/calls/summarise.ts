import { codeIn, holdsCode } from '../domain/code.js';
import { isInstance, isReference, isString, merge, nextId, union, UNKNOWN } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { leave, link } from '../events.js';
import { LIMITS } from '../limits.js';
import { isModule } from '../places.js';
import { Frame, newSummary } from '../state/frame.js';
import { keepWhole } from '../state/heap.js';
import type { CacheEntry, CallSite, Cost, Invocation } from '../state/memory.js';
import { Scope } from '../state/scope.js';
import { DeferredGuards } from '../taint/deferred-guards.js';
import { both, NO_GUARDS, oneOf, type Guards } from '../taint/sanitizers.js';
import { inputsIn, taintsIn } from '../taint/taints.js';
import { isUnawaited } from '../taint/unawaited.js';
import type { Atom, Place, Summary, Value } from '../types.js';
import { contextKeyOf, isToolName, widen, withDeferred, type ContextKey, type Sensitivity } from './context-key.js';
import { guardsAnything, isInsensitive, isPlain, mayBeInsensitive } from './insensitive.js';
import { framesOf, noteRecursion, reentryWith, repeats } from './recursion.js';
import { freshCopy, holdsNewState } from './results.js';
import { hasNewArguments, isCostly, isSpent, picksCode, rebuilds, sensitivityFor } from './sharing.js';
import { shapeOfCall, signatureOf, standsForOtherTaints, withTaintsOf } from './signature.js';

function applyEffects(engine: Engine, cached: CacheEntry, site: CallSite): void {
  const { frame } = engine;
  frame.guesses ||= cached.guesses;
  if (site.via === 'callback' || !(cached.establishes ?? cached.neverReturns)) return;
  if (isUnawaited(cached.summary, site.node)) return;
  if (cached.establishes) frame.guards = both(frame.guards, cached.establishes);
  if (cached.neverReturns && site.via === 'direct') frame.neverReturns = true;
}

function reuse(engine: Engine, cached: CacheEntry, args: readonly Value[], site: CallSite): Value {
  link(engine, cached.summary, args, site);
  engine.frame.deferred.takeIn(cached.deferred);
  cached.deferred.kept?.forEach((input) => keepWhole(engine, input));
  if (cached.running) {
    noteRecursion(engine, cached.summary);
    return union(cached.summary.result, UNKNOWN);
  }
  applyEffects(engine, cached, site);
  return engine.request ? freshCopy(cached.result, cached.firstId) : cached.result;
}

function analyse(
  engine: Engine,
  invocation: Invocation,
  cached: CacheEntry,
  parent: Frame | undefined,
  guards: Guards,
): Frame {
  const outer = engine.frame;
  const { summary } = cached;
  const scope = new Scope(invocation.scope);
  const frame = new Frame(parent, summary, scope, invocation.self, invocation.home, guards, cached.deferred);
  frame.callee = invocation.callee;
  engine.frame = frame;
  try {
    invocation.run(summary.args);
    leave(engine);
  } catch (error) {
    // Cut short by a limit: what it found so far stands, and no other handler may rely on it.
    summary.stale = cached.isCut = true;
    throw error;
  } finally {
    engine.frame = outer;
    cached.running = false;
  }
  cached.result = summary.result.length > 0 ? summary.result : UNKNOWN;
  if (engine.request) cached.result = freshCopy(cached.result, cached.firstId);
  const exit = frame.exits.length > 0 ? oneOf(frame.exits) : undefined;
  cached.deferred.isOver = true;
  cached.neverReturns = !exit;
  cached.guesses = frame.guesses;
  if (exit && exit.subjects !== frame.entry.subjects) cached.establishes = exit;
  return frame;
}

function newCacheEntry(summary: Summary, firstId: number, deferred?: Guards): CacheEntry {
  return {
    summary,
    firstId,
    result: UNKNOWN,
    running: true,
    deferred: new DeferredGuards(deferred),
    establishes: undefined,
    neverReturns: false,
    guesses: false,
  };
}

function usableAt({ memory, request }: Engine, key: number): CacheEntry | undefined {
  const cached = memory.cache.get(key);
  if (!cached || (cached.privateTo && cached.privateTo.request !== request)) return undefined;
  return cached.running || !cached.summary.stale ? cached : undefined;
}

/** The summary of a like call or, where there is none, the context key for a new one. */
function lookUp(
  engine: Engine,
  sensitivity: Sensitivity,
  invocation: Invocation,
): { contextKey: ContextKey; cached: CacheEntry | undefined } {
  const plain = contextKeyOf(engine, sensitivity, invocation, engine.frame);
  const first = usableAt(engine, plain.key);
  if (!first || first.deferred.admit(plain.deferred)) return { contextKey: plain, cached: first };
  const contextKey = withDeferred(engine, plain);
  return { contextKey, cached: usableAt(engine, contextKey.key) };
}

/** A summary that ignores the plain arguments, where they have been shown not to matter. */
function insensitiveEntry(engine: Engine, invocation: Invocation, sample: Summary): CacheEntry | undefined {
  const { insensitive, probe } = engine.memory;
  const { callee, node, self } = invocation;
  const given = invocation.args.map((value) =>
    isPlain(value) && !value.some((atom) => isToolName(engine, atom)) ? probe : value,
  );
  const length = engine.language.parameterCount(node) ?? given.length;
  const args = Array.from({ length }, (_, index) => given[index] ?? probe);
  const { key } = contextKeyOf(
    engine,
    'coarse',
    { callee, self, args },
    { guards: NO_GUARDS, deferred: new DeferredGuards() },
  );
  if (insensitive.has(key) && !insensitive.get(key)?.summary.stale) return insensitive.get(key);
  const cost = costOf(engine.memory.requestCosts, node);
  if ((cost.failedProbes ?? 0) >= LIMITS.probes || !mayBeInsensitive(sample)) return undefined;
  insensitive.set(key, undefined);
  const cached = newCacheEntry(newSummary(engine.language, node, args), nextId());
  const frame = analyse(engine, invocation, cached, engine.frame, NO_GUARDS);
  const isPure = !frame.impure && !frame.guesses && !holdsNewState(cached.result, cached.firstId, engine.request);
  if (isPure && !guardsAnything(cached.establishes) && isInsensitive(engine, cached.summary, sample))
    insensitive.set(key, cached);
  else cost.failedProbes = (cost.failedProbes ?? 0) + 1;
  return insensitive.get(key);
}

/** A call that was put off has given its caller nothing. That matters if it had code or data to give. */
function noteLostValue(engine: Engine, result: Value, { node }: CallSite): void {
  if (isModule(node) || engine.language.useOf(node).kind === 'discarded') return;
  if (!holdsCode(result) && taintsIn(result).length === 0) return;
  const cause = `it lies under more than ${LIMITS.depth} nested calls, statements and expressions`;
  engine.noteGap(node, `What this call returns was not followed: ${cause}.`);
}

function costOf(costs: Map<Place, Cost>, node: Place): Cost {
  let cost = costs.get(node);
  if (!cost) costs.set(node, (cost = { contexts: 0, steps: 0, last: undefined }));
  return cost;
}

/** Analyses a function for arguments that it has not had before. */
function enter(
  engine: Engine,
  invocation: Invocation,
  site: CallSite,
  { key, guards, deferred, identity }: ContextKey,
  sensitivity: Sensitivity,
  keep?: (entry: CacheEntry) => void,
): Value {
  const { node, args } = invocation;
  const { memory, request, frame: caller } = engine;
  const summary = newSummary(
    engine.language,
    node,
    sensitivity === 'exact' ? args : args.map((value) => widen(engine, value, sensitivity)),
  );
  const cached = newCacheEntry(summary, nextId(), deferred);
  link(engine, summary, args, site);
  memory.cache.set(key, cached);
  keep?.(cached);
  if (!request) memory.entered.add(node).add(invocation.callee);
  memory.tasks.current?.entered.push(node, invocation.callee);
  const costs = [costOf(engine.costs, node)];
  if (request) costs.push(costOf(memory.requestCosts, node));
  for (const cost of costs) {
    cost.contexts++;
    cost.last = cached;
  }

  if (request) {
    const run = (): void => {
      engine.during(request, () =>
        engine.attempt(engine.outerFrame(node), 'This function', node, () =>
          analyse(engine, invocation, cached, undefined, guards),
        ),
      );
    };
    memory.reruns.set(summary, { run, deferred: cached.deferred });
  }

  if (engine.depth > LIMITS.depth) {
    cached.running = false;
    caller.deferred.takeIn(cached.deferred);
    engine.postponed.push(
      memory.tasks.carry(() => {
        analyse(engine, invocation, cached, undefined, guards);
        noteLostValue(engine, summary.result, site);
      }),
    );
    return UNKNOWN;
  }
  const { steps, work } = engine;
  const { registrations } = memory;
  const distinct = memory.distinctRegistrations.size;
  const frame = analyse(engine, invocation, cached, caller, guards);
  // Work on wide values depends on what is cached, and so would make a revision share otherwise than the first analysis.
  const spent = engine.isLarge ? engine.work - work : engine.steps - steps;
  if (registrations === memory.registrations) for (const cost of costs) cost.steps += spent;
  else if (
    memory.registrations - registrations >= LIMITS.serverSize &&
    distinct === memory.distinctRegistrations.size
  ) {
    costs[0]!.builtFrom = codeIn(
      [invocation.callee, ...invocation.self, ...args.flat()],
      costs[0]!.builtFrom ?? new Set(),
    );
  }
  if (!request && (holdsCode(summary.result) || summary.result.some(isInstance))) costs[0]!.givesCode = true;
  if (sensitivity !== 'bare' && holdsNewState(summary.result, cached.firstId, request)) cached.privateTo = { request };
  // What it wrote into one request's objects is of no use to another.
  if (frame.impure && (sensitivity === 'exact' || taintsIn(merge(args)).length > 0)) cached.privateTo = { request };
  if (frame.impure && sensitivity === 'exact') cached.changed = identity;
  // Each registry that start-up code makes is its own.
  if (frame.guesses || (!request && sensitivity === 'exact' && cached.privateTo)) memory.cache.delete(key);
  caller.deferred.takeIn(cached.deferred);
  applyEffects(engine, cached, site);
  return summary.result.length > 0 ? summary.result : UNKNOWN;
}

function bySignature(engine: Engine, invocation: Invocation, site: CallSite, total: Cost): Value {
  const { args } = invocation;
  const summaries = (total.bySignature ??= new Map<string, CacheEntry>());
  const usable = (key: string): CacheEntry | undefined =>
    [summaries.get(key)].find((it) => it && !it.isCut && !it.guesses);
  const shape = shapeOfCall(engine, invocation);
  const like = usable(shape);
  if (like && standsForOtherTaints(like, summaries.size)) return withTaintsOf(args, reuse(engine, like, args, site));
  const signature = signatureOf(engine, engine.request!, invocation);
  const same = usable(signature);
  if (same) return reuse(engine, same, args, site);
  return enter(
    engine,
    invocation,
    site,
    contextKeyOf(engine, 'coarse', invocation, engine.frame),
    'coarse',
    (entry) => {
      summaries.set(signature, entry);
      // Only a summary that was given input shows where input leads.
      if (!like || inputsIn(merge(args)).length > 0) summaries.set(shape, entry);
    },
  );
}

const mayHoldName = (atom: Atom): boolean => isString(atom) || (atom.kind === 'object' && !isInstance(atom));

/** Enters a function, or reuses its summary for like arguments. */
export function summarise(engine: Engine, invocation: Invocation, site: CallSite, { isReentry = false } = {}): Value {
  const { node, args } = invocation;
  const { memory, request } = engine;
  const isReusable = !invocation.unique && !(site.via === 'handler' && request?.given);
  const total = request && isReusable && site.via !== 'handler' ? memory.requestCosts.get(node) : undefined;
  const isWorn = engine.isUnderPressure && isCostly(total, LIMITS.signatureSteps) && !picksCode(engine, invocation);
  // A list of tools needs each name.
  const mayName = (): boolean =>
    request!.lists && (total!.last?.result.some(mayHoldName) !== false || args.some((value) => holdsCode(value)));
  if (isWorn && !mayName() && framesOf(engine, node).length === 0) return bySignature(engine, invocation, site, total);

  let { contextKey, cached } = lookUp(engine, 'exact', invocation);
  if (isReusable && cached && (cached.changed ?? contextKey.identity) === contextKey.identity)
    return reuse(engine, cached, args, site);

  const cost = costOf(engine.costs, node);
  const picks = cost.contexts < LIMITS.requestContexts && picksCode(engine, invocation);
  const frames = cost.contexts > 0 && !picks ? framesOf(engine, node) : [];
  const innermost = frames[0];
  if (innermost && !isReentry && (frames.length >= LIMITS.reentries || repeats(invocation, innermost))) {
    const opened = frames.length <= LIMITS.reentries ? reentryWith(invocation, frames) : undefined;
    if (!opened)
      return reuse(engine, { ...newCacheEntry(innermost.summary, 0), deferred: innermost.deferred }, args, site);
    noteRecursion(engine, innermost.summary);
    return summarise(engine, { ...invocation, args: opened }, site, { isReentry: true });
  }
  const mayShare = isReusable && !picks && site.via !== 'handler' && !request?.lists;
  const overall =
    request && mayShare && !innermost && invocation.callee.id < request.firstId
      ? memory.requestCosts.get(node)
      : undefined;
  if (isCostly(overall, LIMITS.probeSteps) && overall.last?.running === false && engine.depth < LIMITS.depth) {
    cached = insensitiveEntry(engine, invocation, overall.last.summary);
    if (cached) return reuse(engine, cached, args, site);
  }

  if (rebuilds(cost, invocation)) return reuse(engine, cost.last!, args, site);
  const isDeep = frames.length > 1 && !args.some((value) => holdsCode(value));
  const sensitivity = !mayShare ? 'exact' : isDeep ? 'coarse' : sensitivityFor(engine, cost, invocation);
  if (sensitivity !== 'exact') {
    ({ contextKey, cached } = lookUp(engine, sensitivity, invocation));
    if (cached) return reuse(engine, cached, args, site);
  }
  if (cost.last && isSpent(engine, cost, invocation) && !hasNewArguments(engine, cost, invocation)) {
    link(engine, cost.last.summary, args, site);
    // At start-up its objects stand for those that it would have made.
    return request ? UNKNOWN : union(UNKNOWN, cost.last.result.filter(isReference));
  }
  return enter(engine, invocation, site, contextKey, sensitivity);
}

import { codeIn, holdsCode } from '../domain/code.js';
import { merge, nextId, union, UNKNOWN } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { leave, link } from '../events.js';
import { LIMITS } from '../limits.js';
import { isModule } from '../places.js';
import { Frame, newActivation } from '../state/frame.js';
import { keepWhole } from '../state/heap.js';
import type { Effort, Invocation, Site, Summary } from '../state/memory.js';
import { Scope } from '../state/scope.js';
import { Latent } from '../taint/deferred-guards.js';
import { both, EXACT, NO_CHECKS, oneOf, type Checks } from '../taint/sanitizers.js';
import { dataIn } from '../taint/taints.js';
import type { Activation, Place, Value } from '../types.js';
import { signatureOf, widen, withLatent, type Sensitivity, type Signature } from './context-key.js';
import { isBlindTo, isPlain, mayBeBlind } from './insensitive.js';
import { framesOf, noteRecursion, reentryWith, repeats } from './recursion.js';
import { freshCopy, holdsNewState } from './results.js';
import { hasNewArguments, isCostly, picksCode, rebuilds, sensitivityFor } from './sharing.js';

function applyEffects(engine: Engine, summary: Summary, site: Site): void {
  const { frame, language } = engine;
  frame.guesses ||= summary.guesses;
  if (site.via === 'callback' || !(summary.establishes ?? summary.dooms)) return;
  if (language.isAsync(summary.activation.node) && language.useOf(site.node).kind === 'discarded') return;
  if (summary.establishes) frame.checks = both(frame.checks, summary.establishes);
  if (summary.dooms && site.via === 'direct') frame.doomed = true;
}

function reuse(engine: Engine, summary: Summary, args: readonly Value[], site: Site): Value {
  link(engine, summary.activation, args, site);
  engine.frame.latent.takeIn(summary.latent);
  summary.latent.kept?.forEach((input) => keepWhole(engine, input));
  if (summary.running) {
    noteRecursion(engine, summary.activation);
    return union(summary.activation.result, UNKNOWN);
  }
  applyEffects(engine, summary, site);
  return engine.request ? freshCopy(summary.result, summary.firstId) : summary.result;
}

function analyse(
  engine: Engine,
  invocation: Invocation,
  summary: Summary,
  parent: Frame | undefined,
  checks: Checks,
): Frame {
  const outer = engine.frame;
  const { activation } = summary;
  const scope = new Scope(invocation.scope);
  const frame = new Frame(parent, activation, scope, invocation.self, invocation.home, checks, summary.latent);
  frame.callee = invocation.callee;
  engine.frame = frame;
  try {
    invocation.run(activation.args);
    leave(engine);
  } catch (error) {
    // Cut short by a limit: what it found so far stands, and no other handler may rely on it.
    activation.stale = true;
    throw error;
  } finally {
    engine.frame = outer;
    summary.running = false;
  }
  summary.result = activation.result.length > 0 ? activation.result : UNKNOWN;
  if (engine.request) summary.result = freshCopy(summary.result, summary.firstId);
  const exit = frame.exits.length > 0 ? oneOf(frame.exits) : undefined;
  summary.latent.isOver = true;
  summary.dooms = !exit;
  summary.guesses = frame.guesses;
  if (exit && exit.subjects !== frame.entry.subjects) summary.establishes = exit;
  return frame;
}

function newSummary(activation: Activation, firstId: number, latent?: Checks): Summary {
  return {
    activation,
    firstId,
    result: UNKNOWN,
    running: true,
    latent: new Latent(latent),
    establishes: undefined,
    dooms: false,
    guesses: false,
  };
}

function usableAt({ memory, request }: Engine, key: number): Summary | undefined {
  const summary = memory.summaries.get(key);
  if (!summary || (summary.privateTo && summary.privateTo.request !== request)) return undefined;
  return summary.running || !summary.activation.stale ? summary : undefined;
}

/** The analysis of a like call or, where there is none, the signature for a new one. */
function lookUp(
  engine: Engine,
  sensitivity: Sensitivity,
  invocation: Invocation,
): { signature: Signature; summary: Summary | undefined } {
  const plain = signatureOf(engine, sensitivity, invocation, engine.frame);
  const first = usableAt(engine, plain.key);
  if (!first || first.latent.admit(plain.latent)) return { signature: plain, summary: first };
  const signature = withLatent(engine, plain);
  return { signature, summary: usableAt(engine, signature.key) };
}

/** An analysis that ignores the plain arguments, where they have been shown not to matter. */
function blindSummary(engine: Engine, invocation: Invocation, sample: Activation): Summary | undefined {
  const { blind, probe } = engine.memory;
  const { callee, node, self } = invocation;
  const given = invocation.args.map((value) => (isPlain(value) ? probe : value));
  const length = engine.language.parameterCount(node) ?? given.length;
  const args = Array.from({ length }, (_, index) => given[index] ?? probe);
  const { key } = signatureOf(engine, 'coarse', { callee, self, args }, { checks: NO_CHECKS, latent: new Latent() });
  if (blind.has(key) && !blind.get(key)?.activation.stale) return blind.get(key);
  const effort = effortOn(engine.memory.requestEfforts, node);
  if ((effort.failedProbes ?? 0) >= LIMITS.probes || !mayBeBlind(sample)) return undefined;
  blind.set(key, undefined);
  const summary = newSummary(newActivation(engine.language, node, args), nextId());
  const frame = analyse(engine, invocation, summary, engine.frame, NO_CHECKS);
  const isPure = !frame.impure && !frame.guesses && !holdsNewState(summary.result, summary.firstId, engine.request);
  const checksNothing = ![...(summary.establishes?.subjects.values() ?? [])].some(
    ({ sanitizers }) => sanitizers & EXACT,
  );
  if (isPure && checksNothing && isBlindTo(engine, summary.activation, sample)) blind.set(key, summary);
  else effort.failedProbes = (effort.failedProbes ?? 0) + 1;
  return blind.get(key);
}

/** A call that was put off has given its caller nothing. That matters if it had code or data to give. */
function noteLostValue(engine: Engine, result: Value, { node }: Site): void {
  if (isModule(node) || engine.language.useOf(node).kind === 'discarded') return;
  if (!holdsCode(result) && dataIn(result).length === 0) return;
  const cause = `it lies under more than ${LIMITS.depth} nested calls, statements and expressions`;
  engine.noteGap(node, `What this call returns was not followed: ${cause}.`);
}

function effortOn(efforts: Map<Place, Effort>, node: Place): Effort {
  let effort = efforts.get(node);
  if (!effort) efforts.set(node, (effort = { contexts: 0, steps: 0, last: undefined }));
  return effort;
}

/** Analyses a function for arguments that it has not had before. */
function enter(
  engine: Engine,
  invocation: Invocation,
  site: Site,
  { key, checks, latent, identity }: Signature,
  sensitivity: Sensitivity,
): Value {
  const { node, args } = invocation;
  const { memory, request, frame: caller } = engine;
  const activation = newActivation(
    engine.language,
    node,
    sensitivity === 'exact' ? args : args.map((value) => widen(engine, value, sensitivity)),
  );
  const summary = newSummary(activation, nextId(), latent);
  link(engine, activation, args, site);
  memory.summaries.set(key, summary);
  if (!request) memory.entered.add(node).add(invocation.callee);
  memory.tasks.current?.entered.push(node, invocation.callee);
  const efforts = [effortOn(engine.efforts, node)];
  if (request) efforts.push(effortOn(memory.requestEfforts, node));
  for (const effort of efforts) {
    effort.contexts++;
    effort.last = summary;
  }

  if (request) {
    const run = (): void => {
      engine.during(request, () =>
        engine.attempt(engine.outerFrame(node), 'This function', node, () =>
          analyse(engine, invocation, summary, undefined, checks),
        ),
      );
    };
    memory.reruns.set(activation, { run, latent: summary.latent });
  }

  if (engine.depth > LIMITS.depth) {
    summary.running = false;
    caller.latent.takeIn(summary.latent);
    engine.postponed.push(
      memory.tasks.carry(() => {
        analyse(engine, invocation, summary, undefined, checks);
        noteLostValue(engine, activation.result, site);
      }),
    );
    return UNKNOWN;
  }
  const { steps } = engine;
  const { registrations } = memory;
  const distinct = memory.distinctRegistrations.size;
  const frame = analyse(engine, invocation, summary, caller, checks);
  if (registrations === memory.registrations) for (const effort of efforts) effort.steps += engine.steps - steps;
  else if (
    memory.registrations - registrations >= LIMITS.serverSize &&
    distinct === memory.distinctRegistrations.size
  ) {
    efforts[0]!.builtFrom = codeIn(
      [invocation.callee, ...invocation.self, ...args.flat()],
      efforts[0]!.builtFrom ?? new Set(),
    );
  }
  if (sensitivity !== 'bare' && holdsNewState(activation.result, summary.firstId, request))
    summary.privateTo = { request };
  // What it wrote into one request's objects is of no use to another.
  if (frame.impure && (sensitivity === 'exact' || dataIn(merge(args)).length > 0)) summary.privateTo = { request };
  if (frame.impure && sensitivity === 'exact') summary.changed = identity;
  // Each registry that start-up code makes is its own.
  if (frame.guesses || (!request && sensitivity === 'exact' && summary.privateTo)) memory.summaries.delete(key);
  caller.latent.takeIn(summary.latent);
  applyEffects(engine, summary, site);
  return activation.result.length > 0 ? activation.result : UNKNOWN;
}

/** Enters a function, or reuses its analysis for like arguments. */
export function activate(engine: Engine, invocation: Invocation, site: Site, { isReentry = false } = {}): Value {
  const { node, args } = invocation;
  const { memory, request } = engine;
  const isReusable = !invocation.unique && !(site.via === 'handler' && request?.given);
  let { signature, summary } = lookUp(engine, 'exact', invocation);
  if (isReusable && summary && (summary.changed ?? signature.identity) === signature.identity)
    return reuse(engine, summary, args, site);

  const effort = effortOn(engine.efforts, node);
  const picks = effort.contexts < LIMITS.requestContexts && picksCode(engine, invocation);
  const frames = effort.contexts > 0 && !picks ? framesOf(engine, node) : [];
  const innermost = frames[0];
  if (innermost && !isReentry && (frames.length >= LIMITS.reentries || repeats(invocation, innermost))) {
    const opened = frames.length <= LIMITS.reentries ? reentryWith(invocation, frames) : undefined;
    if (!opened) return reuse(engine, { ...newSummary(innermost.activation, 0), latent: innermost.latent }, args, site);
    noteRecursion(engine, innermost.activation);
    return activate(engine, { ...invocation, args: opened }, site, { isReentry: true });
  }
  const mayShare = isReusable && !picks && site.via !== 'handler' && !request?.lists;
  const overall =
    request && mayShare && !innermost && invocation.callee.id < request.firstId
      ? memory.requestEfforts.get(node)
      : undefined;
  if (isCostly(overall, LIMITS.probeSteps) && overall.last?.running === false && engine.depth < LIMITS.depth) {
    summary = blindSummary(engine, invocation, overall.last.activation);
    if (summary) return reuse(engine, summary, args, site);
  }

  if (rebuilds(effort, invocation)) return reuse(engine, effort.last!, args, site);
  const isDeep = frames.length > 1 && !args.some((value) => holdsCode(value));
  const sensitivity = !mayShare ? 'exact' : isDeep ? 'coarse' : sensitivityFor(engine, effort, invocation);
  if (sensitivity !== 'exact') {
    ({ signature, summary } = lookUp(engine, sensitivity, invocation));
    if (summary) return reuse(engine, summary, args, site);
  }
  const isSpent = effort.contexts >= (request ? LIMITS.requestContexts : LIMITS.startupContexts);
  if (isSpent && effort.last && !hasNewArguments(effort, invocation)) {
    link(engine, effort.last.activation, args, site);
    return UNKNOWN;
  }
  return enter(engine, invocation, site, signature, sensitivity);
}

import type { Effort, Invocation, Machine, Site, Summary } from '../../javascript/machine.js';
import { picksCode } from '../../javascript/objects/keyed.js';
import { ts, type TS } from '../../project/typescript.js';
import { consumerOf, isAsync } from '../../syntax/nodes.js';
import { codeIn, holdsCode } from '../domain/code.js';
import { merge, nextId, union, UNKNOWN } from '../domain/values.js';
import { leave, link, noteGap } from '../events.js';
import { LIMITS } from '../limits.js';
import { Frame, newActivation, outerFrame } from '../state/frame.js';
import { keepWhole } from '../state/heap.js';
import { Scope } from '../state/scope.js';
import { both, EXACT, NO_CHECKS, oneOf, type Checks } from '../taint/checks.js';
import { dataIn } from '../taint/data.js';
import { Latent } from '../taint/latent.js';
import type { Activation, Value } from '../types.js';
import { isBlindTo, isPlain, mayBeBlind } from './blind.js';
import { framesOf, noteRecursion, reentryWith, repeats } from './recursion.js';
import { freshCopy, holdsNewState } from './results.js';
import { hasNewArguments, isCostly, rebuilds, sensitivityFor } from './sharing.js';
import { Signature, widen, type Sensitivity } from './signature.js';

function applyEffects(machine: Machine, summary: Summary, site: Site): void {
  const { frame } = machine;
  frame.guesses ||= summary.guesses;
  if (site.via === 'callback' || !(summary.establishes ?? summary.dooms)) return;
  const isFloating =
    isAsync(summary.activation.node) && site.node.parent && ts.isExpressionStatement(consumerOf(site.node));
  if (isFloating) return;
  if (summary.establishes) frame.checks = both(frame.checks, summary.establishes);
  if (summary.dooms && site.via === 'direct') frame.doomed = true;
}

function reuse(machine: Machine, summary: Summary, args: readonly Value[], site: Site): Value {
  link(machine, summary.activation, args, site);
  machine.frame.latent.takeIn(summary.latent);
  summary.latent.kept?.forEach((input) => keepWhole(machine, input));
  if (summary.running) {
    noteRecursion(machine, summary.activation);
    return union(summary.activation.result, UNKNOWN);
  }
  applyEffects(machine, summary, site);
  return machine.request ? freshCopy(summary.result, summary.firstId) : summary.result;
}

function analyse(
  machine: Machine,
  invocation: Invocation,
  summary: Summary,
  parent: Frame | undefined,
  checks: Checks,
): Frame {
  const outer = machine.frame;
  const { activation } = summary;
  const scope = new Scope(invocation.scope);
  const frame = new Frame(parent, activation, scope, invocation.self, invocation.home, checks, summary.latent);
  frame.callee = invocation.callee;
  machine.frame = frame;
  try {
    invocation.run(activation.args);
    leave(machine);
  } catch (error) {
    // Cut short by a limit: what it found so far stands, and no other handler may rely on it.
    activation.stale = true;
    throw error;
  } finally {
    machine.frame = outer;
    summary.running = false;
  }
  summary.result = activation.result.length > 0 ? activation.result : UNKNOWN;
  if (machine.request) summary.result = freshCopy(summary.result, summary.firstId);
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

function usableAt({ memory, request }: Machine, key: number): Summary | undefined {
  const summary = memory.summaries.get(key);
  if (!summary || (summary.privateTo && summary.privateTo.request !== request)) return undefined;
  return summary.running || !summary.activation.stale ? summary : undefined;
}

/** The analysis of a like call. Where there is none, the signature is left with the key for a new one. */
function summaryFor(machine: Machine, signature: Signature): Summary | undefined {
  const first = usableAt(machine, signature.key);
  if (!first || first.latent.admit(signature.latent)) return first;
  signature.countLatent();
  return usableAt(machine, signature.key);
}

/** An analysis that ignores the plain arguments, where they have been shown not to matter. */
function blindSummary(machine: Machine, invocation: Invocation, sample: Activation): Summary | undefined {
  const { blind, probe } = machine.memory;
  const { callee, node, self } = invocation;
  const given = invocation.args.map((value) => (isPlain(value) ? probe : value));
  const args =
    'parameters' in node && !node.parameters.at(-1)?.dotDotDotToken
      ? node.parameters.map((_, index) => given[index] ?? probe)
      : given;
  const { key } = new Signature(machine, 'coarse', { callee, self, args }, { checks: NO_CHECKS, latent: new Latent() });
  if (blind.has(key) && !blind.get(key)?.activation.stale) return blind.get(key);
  const effort = effortOn(machine.memory.requestEfforts, node);
  if ((effort.failedProbes ?? 0) >= LIMITS.probes || !mayBeBlind(sample)) return undefined;
  blind.set(key, undefined);
  const summary = newSummary(newActivation(node, args), nextId());
  const frame = analyse(machine, invocation, summary, machine.frame, NO_CHECKS);
  const isPure = !frame.impure && !frame.guesses && !holdsNewState(summary.result, summary.firstId, machine.request);
  const checksNothing = ![...(summary.establishes?.subjects.values() ?? [])].some(
    ({ sanitizers }) => sanitizers & EXACT,
  );
  if (isPure && checksNothing && isBlindTo(machine, summary.activation, sample)) blind.set(key, summary);
  else effort.failedProbes = (effort.failedProbes ?? 0) + 1;
  return blind.get(key);
}

/** A call that was put off has given its caller nothing. That matters if it had code or data to give. */
function noteLostValue(machine: Machine, result: Value, { node }: Site): void {
  if (!node.parent || ts.isExpressionStatement(consumerOf(node))) return;
  if (!holdsCode(result) && dataIn(result).length === 0) return;
  const cause = `it lies under more than ${LIMITS.depth} nested calls, statements and expressions`;
  noteGap(machine, node, `What this call returns was not followed: ${cause}.`);
}

function effortOn(efforts: Map<TS.Node, Effort>, node: TS.Node): Effort {
  let effort = efforts.get(node);
  if (!effort) efforts.set(node, (effort = { contexts: 0, steps: 0, last: undefined }));
  return effort;
}

/** Analyses a function for arguments that it has not had before. */
function enter(
  machine: Machine,
  invocation: Invocation,
  site: Site,
  { key, checks, latent, identity }: Signature,
  sensitivity: Sensitivity,
): Value {
  const { node, args } = invocation;
  const { memory, request, frame: caller } = machine;
  const activation = newActivation(
    node,
    sensitivity === 'exact' ? args : args.map((value) => widen(machine, value, sensitivity)),
  );
  const summary = newSummary(activation, nextId(), latent);
  link(machine, activation, args, site);
  memory.summaries.set(key, summary);
  if (!request) memory.entered.add(node).add(invocation.callee);
  memory.tasks.current?.entered.push(node, invocation.callee);
  const efforts = [effortOn(machine.efforts, node)];
  if (request) efforts.push(effortOn(memory.requestEfforts, node));
  for (const effort of efforts) {
    effort.contexts++;
    effort.last = summary;
  }

  if (request) {
    const run = (): void => {
      machine.during(request, () =>
        machine.attempt(outerFrame(node), 'This function', node, () =>
          analyse(machine, invocation, summary, undefined, checks),
        ),
      );
    };
    memory.reruns.set(activation, { run, latent: summary.latent });
  }

  if (machine.depth > LIMITS.depth) {
    summary.running = false;
    caller.latent.takeIn(summary.latent);
    machine.postponed.push(
      memory.tasks.carry(() => {
        analyse(machine, invocation, summary, undefined, checks);
        noteLostValue(machine, activation.result, site);
      }),
    );
    return UNKNOWN;
  }
  const { steps } = machine;
  const { registrations } = memory;
  const distinct = memory.distinctRegistrations.size;
  const frame = analyse(machine, invocation, summary, caller, checks);
  if (registrations === memory.registrations) for (const effort of efforts) effort.steps += machine.steps - steps;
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
  applyEffects(machine, summary, site);
  return activation.result.length > 0 ? activation.result : UNKNOWN;
}

/** Enters a function, or reuses its analysis for like arguments. */
export function activate(machine: Machine, invocation: Invocation, site: Site, isReentry = false): Value {
  const { node, args } = invocation;
  const { memory, request } = machine;
  const isReusable = !invocation.unique && !(site.via === 'handler' && request?.given);
  let signature = new Signature(machine, 'exact', invocation, machine.frame);
  let summary = summaryFor(machine, signature);
  if (isReusable && summary && (summary.changed ?? signature.identity) === signature.identity)
    return reuse(machine, summary, args, site);

  const effort = effortOn(machine.efforts, node);
  const picks = effort.contexts < LIMITS.requestContexts && picksCode(machine, invocation);
  const frames = effort.contexts > 0 && !picks ? framesOf(machine, node) : [];
  const innermost = frames[0];
  if (innermost && !isReentry && (frames.length >= LIMITS.reentries || repeats(invocation, innermost))) {
    const opened = frames.length <= LIMITS.reentries ? reentryWith(invocation, frames) : undefined;
    if (!opened)
      return reuse(machine, { ...newSummary(innermost.activation, 0), latent: innermost.latent }, args, site);
    noteRecursion(machine, innermost.activation);
    return activate(machine, { ...invocation, args: opened }, site, true);
  }
  const mayShare = isReusable && !picks && site.via !== 'handler' && !request?.lists;
  const overall =
    request && mayShare && !innermost && invocation.callee.id < request.firstId
      ? memory.requestEfforts.get(node)
      : undefined;
  if (isCostly(overall, LIMITS.probeSteps) && overall.last?.running === false && machine.depth < LIMITS.depth) {
    summary = blindSummary(machine, invocation, overall.last.activation);
    if (summary) return reuse(machine, summary, args, site);
  }

  if (rebuilds(effort, invocation)) return reuse(machine, effort.last!, args, site);
  const isDeep = frames.length > 1 && !args.some((value) => holdsCode(value));
  const sensitivity = !mayShare ? 'exact' : isDeep ? 'coarse' : sensitivityFor(machine, effort, invocation);
  if (sensitivity !== 'exact') {
    signature = new Signature(machine, sensitivity, invocation, machine.frame);
    summary = summaryFor(machine, signature);
    if (summary) return reuse(machine, summary, args, site);
  }
  const isSpent = effort.contexts >= (request ? LIMITS.requestContexts : LIMITS.startupContexts);
  if (isSpent && effort.last && !hasNewArguments(effort, invocation)) {
    link(machine, effort.last.activation, args, site);
    return UNKNOWN;
  }
  return enter(machine, invocation, site, signature, sensitivity);
}

import { ts, type TS } from '../project/typescript.js';
import { isBlindTo, isHazardous, isPlain } from './blind.js';
import { both, either, NO_CHECKS, type Checks } from './checks.js';
import { dataIn } from './data.js';
import { Frame, newActivation } from './frame.js';
import { LIMITS } from './limits.js';
import type { Effort, Machine, Site, Summary } from './machine.js';
import { freshCopy, holdsNewState, stampResult } from './results.js';
import { Scope } from './scope.js';
import { holdsCode, Signature, widen } from './signature.js';
import { consumerOf, isAsync } from './syntax.js';
import type { Activation, Call, Event } from './trace.js';
import { merge, nextId, UNDEFINED, union, UNKNOWN, type Closure, type ObjectValue, type Value } from './values.js';

/** A function or a constructor about to be entered. */
export interface Invocation {
  readonly callee: Closure | ObjectValue;
  readonly node: Activation['node'];
  readonly scope: Scope;
  readonly home: ObjectValue | undefined;
  readonly self: Value;
  readonly args: readonly Value[];
  /** It fills in `self`, so no earlier analysis can stand for it. */
  readonly unique?: true;
  /** Analyses the body, in the new frame. */
  readonly run: (args: readonly Value[]) => void;
}

type EventDetail<E extends Event> = Omit<E, 'activation' | 'loop' | 'checks'>;

export function record<E extends Event>(machine: Machine, detail: EventDetail<E>): E {
  const { activation, loop, checks } = machine.frame;
  const event = Object.assign(detail, { activation, loop, checks }) as unknown as E;
  activation.events.push(event);
  machine.memory.events.push(event);
  return event;
}

export function link(machine: Machine, callee: Activation, args: readonly Value[], { node, via, library }: Site): void {
  callee.callers.push(record<Call>(machine, { kind: 'call', node, callee, args, via, library }));
}

/** Ends the current path with a value. */
export function finish(machine: Machine, value: Value, node?: TS.Expression): void {
  const { frame } = machine;
  const { activation, checks, entry } = frame;
  if (checks.subjects !== entry.subjects) {
    value = stampResult(value, checks, entry, frame.firstId);
  }
  if (node) activation.returns.push({ node, value });
  activation.result = union(activation.result, value);
  if (!frame.doomed) frame.exit = frame.exit ? either(frame.exit, checks) : checks;
  frame.alive = false;
}

/** Runs what was put off to the end of the function, and returns from it if it has not. */
export function leave(machine: Machine): void {
  const { frame } = machine;
  if (frame.alive) finish(machine, UNDEFINED);
  for (let finisher = frame.finishers?.shift(); finisher; finisher = frame.finishers?.shift()) {
    frame.alive = true;
    finisher();
  }
}

function applyEffects(machine: Machine, summary: Summary, site: Site): void {
  const { frame } = machine;
  frame.guesses ||= summary.guesses;
  const isFloating =
    isAsync(summary.activation.node) && site.node.parent && ts.isExpressionStatement(consumerOf(site.node));
  if (site.via === 'callback' || isFloating) return;
  if (summary.establishes) frame.checks = both(frame.checks, summary.establishes);
  if (summary.dooms && site.via === 'direct') frame.doomed = true;
}

function reuse(machine: Machine, summary: Summary, args: readonly Value[], site: Site): Value {
  link(machine, summary.activation, args, site);
  if (summary.running) {
    for (let frame: Frame | undefined = machine.frame; frame; frame = frame.parent) {
      frame.activation.recursive = true;
      if (frame.activation === summary.activation) break;
    }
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
  const frame = new Frame(parent, activation, scope, invocation.self, invocation.home, checks);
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
  summary.dooms = !frame.exit;
  summary.guesses = frame.guesses;
  if (frame.exit && frame.exit.subjects !== frame.entry.subjects) summary.establishes = frame.exit;
  return frame;
}

/** The frames of this function on the stack, the innermost first. */
function framesOf(machine: Machine, node: TS.Node): Frame[] {
  const frames: Frame[] = [];
  for (let frame: Frame | undefined = machine.frame; frame; frame = frame.parent)
    if (frame.activation.node === node) frames.push(frame);
  return frames;
}

/** Whether a call from within itself brings the function no code, and no data from a source that it does not have. */
function repeats({ callee, self, args }: Invocation, frame: Frame): boolean {
  if (frame.callee !== callee || frame.self[0] !== self[0] || args.some((value) => holdsCode(value))) return false;
  const known = dataIn(merge(frame.activation.args));
  return dataIn(merge(args)).every(({ subject }) => known.some((data) => subject.startsWith(data.subject)));
}

const isCostly = (effort: Effort | undefined, limit: number): effort is Effort =>
  effort !== undefined && effort.steps > limit && effort.steps > effort.contexts * LIMITS.cheapSteps;

function isOverspent(
  machine: Machine,
  effort: Effort,
  { args, self, node }: Invocation,
  signature: Signature,
): boolean {
  if (machine.request) {
    if (effort.contexts >= 2 && effort.steps > LIMITS.exactRequestSteps) return true;
    // The strings that a function without hazards is given matter least, whichever handler calls it.
    const overall = machine.memory.requestEfforts.get(node);
    return (
      !signature.hasNewCode &&
      isCostly(overall, LIMITS.probeSteps) &&
      overall.last?.running === false &&
      !isHazardous(overall.last.activation)
    );
  }
  // Start-up code that is handed functions, or makes them, is wiring tools up, and their names are in its strings.
  if (effort.contexts < 2 || !isCostly(effort, LIMITS.exactStartupSteps) || holdsCode(effort.last?.result ?? []))
    return false;
  return !args.some((value) => holdsCode(value)) && !holdsCode(self, 0);
}

function newSummary(activation: Activation, firstId: number): Summary {
  const effects = { establishes: undefined, dooms: false, guesses: false };
  return { activation, firstId, result: UNKNOWN, running: true, ...effects };
}

function isUsable(machine: Machine, summary: Summary | undefined): summary is Summary {
  if (!summary || (summary.privateTo && summary.privateTo.request !== machine.request)) return false;
  return summary.running || !summary.activation.stale;
}

/** An analysis that ignores the plain arguments, where they have been shown not to matter. */
function blindSummary(machine: Machine, invocation: Invocation, sample: Activation): Summary | undefined {
  const { blind, probe } = machine.memory;
  const { callee, node, self } = invocation;
  const given = invocation.args.map((value) => (isPlain(machine, value) ? probe : value));
  const args =
    'parameters' in node && !node.parameters.at(-1)?.dotDotDotToken
      ? node.parameters.map((_, index) => given[index] ?? probe)
      : given;
  const { key } = new Signature(machine, true, { callee, self, args }, NO_CHECKS);
  if (blind.has(key) && !blind.get(key)?.activation.stale) return blind.get(key);
  blind.set(key, undefined);
  const summary = newSummary(newActivation(node, args), nextId());
  const frame = analyse(machine, invocation, summary, machine.frame, NO_CHECKS);
  const isPure = !frame.impure && !frame.guesses && !holdsNewState(summary.result, summary.firstId, machine.request);
  const checksNothing = !summary.establishes?.subjects.size;
  if (isPure && checksNothing && isBlindTo(machine, summary.activation, sample)) blind.set(key, summary);
  return blind.get(key);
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
  { key, checks }: Signature,
  coarse: boolean,
): Value {
  const { node, args } = invocation;
  const { memory, request, frame: caller } = machine;
  const activation = newActivation(node, coarse ? args.map((value) => widen(machine, value)) : args);
  const summary = newSummary(activation, nextId());
  link(machine, activation, args, site);
  memory.summaries.set(key, summary);
  memory.entered.add(node);
  const efforts = [effortOn(machine.efforts, node), ...(request ? [effortOn(memory.requestEfforts, node)] : [])];
  for (const effort of efforts) [effort.contexts, effort.last] = [effort.contexts + 1, summary];

  if (machine.depth > LIMITS.depth) {
    summary.running = false;
    machine.postponed.push(() => analyse(machine, invocation, summary, undefined, checks));
    return UNKNOWN;
  }
  const [steps, registrations] = [machine.steps, memory.registrations];
  const frame = analyse(machine, invocation, summary, caller, checks);
  if (registrations === memory.registrations) for (const effort of efforts) effort.steps += machine.steps - steps;
  if (holdsNewState(activation.result, summary.firstId, request)) summary.privateTo = { request };
  if (frame.guesses || (!coarse && (frame.impure || summary.privateTo))) memory.summaries.delete(key);
  applyEffects(machine, summary, site);
  return activation.result.length > 0 ? activation.result : UNKNOWN;
}

/** Enters a function, or reuses its analysis for like arguments. */
export function activate(machine: Machine, invocation: Invocation, site: Site): Value {
  const { node, args } = invocation;
  const { memory, request } = machine;
  const isReusable = !invocation.unique && !(site.via === 'handler' && request?.given);
  let signature = new Signature(machine, false, invocation, machine.frame.checks);
  let summary = memory.summaries.get(signature.key);
  if (isReusable && isUsable(machine, summary)) return reuse(machine, summary, args, site);

  const effort = effortOn(machine.efforts, node);
  const frames = effort.contexts > 0 ? framesOf(machine, node) : [];
  const [innermost] = frames;
  if (innermost && (frames.length >= LIMITS.reentries || repeats(invocation, innermost))) {
    return reuse(machine, newSummary(innermost.activation, 0), args, site);
  }
  const mayShare = isReusable && site.via !== 'handler' && !request?.lists;
  const overall =
    request && mayShare && !innermost && !signature.hasNewCode ? memory.requestEfforts.get(node) : undefined;
  if (isCostly(overall, LIMITS.probeSteps) && overall.last?.running === false && machine.depth < LIMITS.depth) {
    summary = blindSummary(machine, invocation, overall.last.activation);
    if (summary) return reuse(machine, summary, args, site);
  }

  const coarse =
    mayShare && ((frames.length > 1 && !signature.hasNewCode) || isOverspent(machine, effort, invocation, signature));
  if (coarse) {
    signature = new Signature(machine, true, invocation, machine.frame.checks);
    summary = memory.summaries.get(signature.key);
    if (isUsable(machine, summary)) return reuse(machine, summary, args, site);
  }
  if (effort.last && effort.contexts >= (request ? LIMITS.requestContexts : LIMITS.startupContexts)) {
    link(machine, effort.last.activation, args, site);
    return UNKNOWN;
  }
  return enter(machine, invocation, site, signature, coarse);
}

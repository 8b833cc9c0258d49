import { onlyString } from '../../flow/text.js';
import type { Call } from '../../flow/types.js';
import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { perPair } from '../kit/per-pair.js';
import { Blocked } from '../kit/plan.js';
import { statementsAround } from '../kit/statements.js';
import { abortedAt } from './aborts.js';
import { isWaitNode } from './body.js';
import { canAwait, Chain } from './chain.js';
import { callersOf, concurrentIn, isImmediate } from './concurrent.js';
import { sharingAt } from './sharing.js';
import { graphOf, stepAt, type Graph, type Step } from './steps.js';
import { reach, runsWhatMatters, stretchOf } from './stretches.js';
import { repeatedAt } from './timers.js';
import { unattendedAt } from './unattended.js';
import { assignsOutside, isForked, unwaitedCallsOf } from './unwaited.js';
import { awaitedFunctions, mayWait, takesTurn } from './waits.js';

/** A statement, or the whole body of an arrow function that has none. */
export type Place = TS.Statement | TS.Expression;

const FINAL_EVENT = /^(?:exit|close|error|end)$/;

/** The places that gain `await takeTurn()`, and what runs in turn once they have. */
export class Turns {
  readonly places = new Set<Place>();
  /** A listener was made to wait, so whatever follows its event must queue behind it. */
  readonly delaying = new Set<Step>();
  /** Steps after which the turn is known to be held. More places cannot change that, but fewer can. */
  readonly #held = new Set<Step>();

  /** `queued` are the calls that take turns, `turning` the functions that turn async. Only `file` may change. */
  constructor(
    private readonly model: Model,
    readonly queued: ReadonlySet<TS.Node>,
    readonly turning: ReadonlySet<TS.Node>,
    private readonly file: string | undefined,
  ) {}

  /** Whether the fix may change the file of a node. */
  mayChange(node: TS.Node): boolean {
    return this.file === undefined || node.getSourceFile().fileName === this.file;
  }

  /** Whether a wait here changes only what the fix may change. Throws `Blocked` where there can be no wait. */
  mayEdit(place: Place): boolean {
    const chain = chainFrom(this.model, place);
    return this.file === undefined || chain.fileBesides(this.file) === undefined;
  }

  drop(place: Place): void {
    this.places.delete(place);
    this.#held.clear();
  }

  /** Removes the places at which the turn is held anyway. */
  dropSpare(): void {
    for (const place of [...this.places].reverse()) {
      this.drop(place);
      if (!this.isHeld(this.stepOf(place))) this.places.add(place);
    }
  }

  stepOf(place: Place): Step {
    return ts.isStatement(place) ? stepAt(this.model, place)! : graphOf(this.model, place.parent).entry;
  }

  /** Whether every path to a step has taken the turn, and has waited for nothing else since. */
  isHeld(start: Step): boolean {
    const { model } = this;
    if (this.places.has(start.node as Place)) return true;
    // Depth first, since one path without the turn settles it.
    const pending = start === start.graph.entry ? [start] : [...start.previous];
    const seen = new Set<Step>();
    for (let step = pending.pop(); step; step = pending.pop()) {
      if (seen.has(step) || this.#held.has(step)) continue;
      seen.add(step);
      const { node, graph, previous, isLoopHead } = step;
      if (isLoopHead && (node as TS.ForOfStatement).awaitModifier) return false;
      if (this.queued.has(node) || (!isLoopHead && this.places.has(node as Place)) || takesTurn(model, node)) continue;
      if (isWaitNode(node) && (awaitedFunctions(model, node)?.some((fn) => mayWait(model, fn)) ?? true)) return false;
      pending.push(...previous);
      if (node !== graph.fn || this.places.has((node as TS.ArrowFunction).body)) continue;
      const before = stepsBeforeCalls(model, node);
      if (!before || this.#forksIntoQueue(graph)) return false;
      for (const earlier of before) pending.push(earlier);
    }
    for (const step of seen) this.#held.add(step);
    return true;
  }

  /** Calls that start side by side each run as far as their first turn, and so cut into each other in the caller's. */
  #forksIntoQueue({ fn, entry }: Graph): boolean {
    const { model } = this;
    if (!isForked(model, fn)) return false;
    const { nodes } = stretchOf(model, entry).after;
    return [...this.queued].some((node) => nodes.has(node));
  }

  /** Sees to it that a step runs in turn. Throws `Blocked`. */
  guard(step: Step, seen = new Set<Step>()): void {
    const { model } = this;
    const { fn } = step.graph;
    if (seen.has(step) || this.isHeld(step)) return;
    seen.add(step);
    const calls = concurrentCalls(model, fn);
    if (canAwait(fn) || this.turning.has(fn) || calls.some(({ via }) => via === 'handler'))
      return this.#add(step, seen);
    // The caller's turn would not keep its calls apart.
    if (this.#forksIntoQueue(step.graph)) return this.#add(step, seen);
    if (calls.length > 0 && calls.every(isLastWord) && !assignsOutside(fn)) {
      for (const it of seen) this.delaying.add(it);
      return this.#add(step, seen, true);
    }
    if (calls.some(({ library }) => library?.callee.path.startsWith('timers.'))) return this.#add(step, seen);
    for (const call of calls) {
      const caller = isImmediate(call) ? stepAt(model, call.node) : undefined;
      if (!caller) throw new Blocked(`by the callback at ${describePlace(call.node)}`);
      if (concurrentIn(model).has(call.activation)) this.guard(caller, seen);
    }
  }

  /** The turn is taken ahead of all that the function does to shared things without a break, so as not to cut it. */
  #add(step: Step, seen: Set<Step>, isListener = false): void {
    const { model } = this;
    const first = firstStepWith(model, step);
    for (const place of [placeAround(first.node, step.node), placeAround(step.node, step.node)]) {
      if (this.isHeld(step) || this.places.has(place)) continue;
      const chain = chainFrom(model, place);
      const start = this.stepOf(place);
      const isDropped = unwaitedCallsOf(model, start).some(({ fate }) => fate === 'dropped');
      if (
        (chain.caveat !== undefined && !isListener) ||
        isDropped ||
        !this.mayEdit(place) ||
        (unattendedAt(model, start) ?? repeatedAt(model, place) ?? abortedAt(model, start))
      )
        break;
      this.places.add(place);
      // Taking the turn is a wait too, and must not part what the callers do around it.
      const { held } = sharingAt(model, start);
      for (const it of stretchOf(model, start).before.near) {
        if (it.graph !== start.graph && [...it.reads, ...it.writes].some((key) => held.has(key))) this.guard(it, seen);
      }
    }
    if (!this.isHeld(step)) throw new Blocked(`by the code at ${describePlace(step.node)}`);
  }
}

/** The steps just before each call of a function; undefined where anything but a plain call may start it. */
const stepsBeforeCalls = perPair((model: Model, fn: TS.Node): Step[] | undefined => {
  const calls = callersOf(model, fn).filter(
    (it) => it.via === 'handler' || it.via === 'callback' || concurrentIn(model).has(it.activation),
  );
  const callers = calls.map((call) => (isImmediate(call) ? stepAt(model, call.node) : undefined));
  return calls.length > 0 && callers.every((caller) => caller !== undefined)
    ? [...new Set(callers.flatMap(({ previous }) => [...previous]))]
    : undefined;
});

/** The first step of what a function does to shared things in one piece with this one. */
const firstStepWith = perPair((model: Model, step: Step): Step => {
  const earlier = reach(model, step, 'previous').filter((it) => it.node.end <= step.node.end);
  return (
    earlier
      .sort((a, b) => a.node.end - b.node.end)
      .find((it) => it.node.end < step.node.end && runsWhatMatters(model, it)) ?? step
  );
});

export const concurrentCalls = perPair((model: Model, fn: TS.Node) =>
  callersOf(model, fn).filter((it) => concurrentIn(model).has(it.callee)),
);

const chainFrom = perPair((model: Model, place: Place) => new Chain(model, [place]));

/** Whether it is a listener for the end of a child or a stream. Blocking code put those off too. */
const isLastWord = ({ via, library }: Call): boolean =>
  via === 'callback' &&
  /\.(?:on|once)$/.test(library?.callee.path ?? '') &&
  FINAL_EVENT.test(onlyString(library?.args[0]) ?? '');

/** The statement around `first` that stands in the innermost block which also holds `last`. */
export function placeAround(first: TS.Node, last: TS.Node): Place {
  return ts.findAncestor(first, (node): node is Place => {
    const { parent } = node;
    if (ts.isArrowFunction(parent) && !ts.isBlock(node)) return true;
    const isListed =
      ts.isStatement(node) && (statementsAround(node) !== undefined || (ts.isIfStatement(parent) && first === last));
    return isListed && parent.pos <= last.pos && last.end <= parent.end;
  })!;
}

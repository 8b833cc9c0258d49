import { onlyString } from '../../flow/text.js';
import type { Call } from '../../flow/trace.js';
import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { memo } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { perPair } from '../kit/per-pair.js';
import { attempt, Blocked } from '../kit/plan.js';
import { statementsAround } from '../kit/splices.js';
import { isWaitNode } from './body.js';
import { canAwait, Chain, frameOf } from './chain.js';
import { callersOf, concurrentIn, isImmediate } from './concurrent.js';
import { nameOfKey, type Key } from './keys.js';
import { mayShareProcess } from './modules.js';
import type { Operation } from './operations.js';
import { sharingAt } from './sharing.js';
import { clash, footprintOf, unionOf } from './sides.js';
import { graphOf, stepAt, type Step } from './steps.js';
import { reach, runsWhatMatters, stretchOf } from './stretches.js';
import { unattendedAt } from './unattended.js';
import { assignsOutside, unwaitedCallsOf } from './unwaited.js';
import { usersOf } from './users.js';
import { awaitedFunctions, mayWait, takesTurn } from './waits.js';

/** A statement, or the whole body of an arrow function that has none. */
export type Place = TS.Statement | TS.Expression;

/** Turns strewn through code that is asynchronous already cost a reader more than the fix is worth. */
const MAX_SCATTERED = 4;
const MAX_FAILURES = 10;
const FINAL_EVENT = /^(?:exit|close|error|end)$/;

/** Finds where code must take its turn, so that the state around some operations stays as consistent as it was. */
export class Guards {
  readonly places = new Set<Place>();
  /** For each operation whose state cannot be kept safe, why. */
  readonly faults = new Map<Operation, string>();
  readonly #turns: Set<TS.Node>;
  /** For each operation that needs guards, the first thing that they guard. */
  readonly #subjects = new Map<Operation, string>();
  readonly #outcomes = new Map<Step, string | undefined>();
  #failures = 0;
  /** A listener was made to wait, so whatever follows its event must queue behind it. */
  readonly #delaying = new Set<Step>();

  /** `turning` are the functions that turn async. `file` is the only one that may change. */
  constructor(
    private readonly model: Model,
    operations: readonly Operation[],
    private readonly turning: ReadonlySet<TS.Node>,
    private readonly file: string | undefined,
  ) {
    const queued = operations.filter(({ needsTurn }) => needsTurn);
    this.#turns = new Set(queued.map(({ node }) => node));
    const later = new Set(queued.flatMap(({ around: { held, after } }) => [...held, ...after.keys.keys()]));
    for (const operation of queued) {
      for (const step of operation.around.racing) this.#require(operation, step, 'a variable');
      for (const key of operation.around.keys) this.#guardKey(operation, key, later.has(key));
    }
    for (const place of [...this.places].reverse()) {
      this.places.delete(place);
      if (!this.#isHeld(this.#stepOf(place))) this.places.add(place);
    }
    const isScattered = (fn: TS.Node): boolean =>
      mayWait(model, fn) || !(turning.has(fn) || callersOf(model, fn).some(({ via }) => via !== 'callback'));
    const scattered = [...this.places].filter((place) => isScattered(frameOf(place)));
    const isCrowded = scattered.length > MAX_SCATTERED + queued.length;
    // Where some state stays unguarded anyway, only the turns near the fix are worth having.
    if (isCrowded || [...this.faults.keys()].some(({ isFixed }) => !isFixed)) {
      const own = new Set([...turning, ...queued.map(({ node }) => frameOf(node))]);
      const isNear = (fn: TS.Node): boolean => own.has(fn) || callersOf(model, fn).some(({ via }) => via === 'handler');
      for (const place of this.places) if (!isNear(frameOf(place))) this.places.delete(place);
    }
    if (!isCrowded) return;
    for (const place of scattered) this.places.delete(place);
    for (const [operation, subject] of this.#subjects) {
      this.faults.set(operation, `${subject} may be used during the wait, in too many places to guard`);
    }
  }

  #guardKey(operation: Operation, key: Key, isUsedInTurn: boolean): void {
    const { model } = this;
    const { node } = operation;
    const { before, held, unsettled } = operation.around;
    if (this.#isHopeless(operation)) return;
    const pairs = operation.around.pairs.filter((pair) => pair.some((side) => side.has(key)));
    if (!isUsedInTurn && pairs.length === 0) return;
    const isNeighbour = (step: Step): boolean => mayShareProcess(model.project, node, step.node);
    const needsTurn = (step: Step): boolean =>
      before.near.has(step) ||
      (held.has(key) && (before.nodes.has(step.node) || unsettled.has(key) || step.writes.includes(key))) ||
      pairs.some((pair) => pair.every((side) => clash(side, footprintAround(model, step))));
    const needy: Step[] = [];
    for (const step of usersOf(model, key)) {
      if (this.#isHopeless(operation)) return;
      if (!isNeighbour(step) || !needsTurn(step)) continue;
      needy.push(step);
      this.#require(operation, step, `\`${nameOfKey(key)}\``);
    }
    if (!needy.some((step) => this.#delaying.has(step))) return;
    for (const step of usersOf(model, key))
      if (isNeighbour(step)) this.#require(operation, step, `\`${nameOfKey(key)}\``);
  }

  /** Its fix is unsafe already, and more turns would not change that. */
  #isHopeless(operation: Operation): boolean {
    return !operation.isFixed && this.faults.has(operation) && this.#failures > MAX_FAILURES;
  }

  #require(operation: Operation, step: Step, subject: string): void {
    memo(this.#subjects, operation, () => subject);
    const fault = memo(this.#outcomes, step, () => {
      const outcome = attempt(() => this.#guard(step, new Set()));
      if (!(outcome instanceof Blocked)) return undefined;
      this.#failures++;
      return outcome.message;
    });
    if (fault !== undefined) memo(this.faults, operation, () => `${subject} may be used during the wait, ${fault}`);
  }

  #stepOf(place: Place): Step {
    return ts.isStatement(place) ? stepAt(this.model, place)! : graphOf(this.model, place.parent).entry;
  }

  /** Whether every path to a step has taken the turn, and has waited for nothing else since. */
  #isHeld(start: Step): boolean {
    const { model } = this;
    if (this.places.has(start.node as Place)) return true;
    // Depth first, since one path without the turn settles it.
    const pending = start === start.graph.entry ? [start] : [...start.previous];
    const seen = new Set<Step>();
    for (let step = pending.pop(); step; step = pending.pop()) {
      if (seen.has(step)) continue;
      seen.add(step);
      const { node, graph, previous, isLoopHead } = step;
      if (isLoopHead && (node as TS.ForOfStatement).awaitModifier) return false;
      if (this.#turns.has(node) || (!isLoopHead && this.places.has(node as Place)) || takesTurn(model, node)) continue;
      if (isWaitNode(node) && (awaitedFunctions(model, node)?.some((fn) => mayWait(model, fn)) ?? true)) return false;
      pending.push(...previous);
      if (node !== graph.fn || this.places.has((node as TS.ArrowFunction).body)) continue;
      const before = stepsBeforeCalls(model, node);
      if (!before) return false;
      for (const earlier of before) pending.push(earlier);
    }
    return true;
  }

  #guard(step: Step, seen: Set<Step>): void {
    const { model } = this;
    const { fn } = step.graph;
    if (seen.has(step) || this.#isHeld(step)) return;
    seen.add(step);
    const calls = concurrentCalls(model, fn);
    if (canAwait(fn) || this.turning.has(fn) || calls.some(({ via }) => via === 'handler'))
      return this.#add(step, seen);
    if (calls.length > 0 && calls.every(isLastWord) && !assignsOutside(fn)) {
      for (const it of seen) this.#delaying.add(it);
      return this.#add(step, seen, true);
    }
    if (calls.some(({ library }) => library?.callee.path.startsWith('timers.'))) return this.#add(step, seen);
    for (const call of calls) {
      const caller = isImmediate(call) ? stepAt(model, call.node) : undefined;
      if (!caller) throw new Blocked(`by the callback at ${describePlace(call.node)}`);
      if (concurrentIn(model).has(call.activation)) this.#guard(caller, seen);
    }
  }

  /** The turn is taken ahead of all that the function does to shared things without a break, so as not to cut it. */
  #add(step: Step, seen: Set<Step>, isListener = false): void {
    const { model, file } = this;
    const first = firstStepWith(model, step);
    for (const place of [placeAround(first.node, step.node), placeAround(step.node, step.node)]) {
      if (this.#isHeld(step) || this.places.has(place)) continue;
      const chain = chainFrom(model, place);
      const start = this.#stepOf(place);
      const isDropped = unwaitedCallsOf(model, start).some(({ fate }) => fate === 'dropped');
      const isOutside = file !== undefined && chain.fileBesides(file) !== undefined;
      if ((chain.caveat !== undefined && !isListener) || isDropped || isOutside || unattendedAt(model, start)) break;
      this.places.add(place);
      // Taking the turn is a wait too, and must not part what the callers do around it.
      const { held } = sharingAt(model, start);
      for (const it of stretchOf(model, start).before.near) {
        if (it.graph !== start.graph && [...it.reads, ...it.writes].some((key) => held.has(key))) this.#guard(it, seen);
      }
    }
    if (!this.#isHeld(step)) throw new Blocked(`by the code at ${describePlace(step.node)}`);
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

const concurrentCalls = perPair((model: Model, fn: TS.Node) =>
  callersOf(model, fn).filter((it) => concurrentIn(model).has(it.callee)),
);

const chainFrom = perPair((model: Model, place: Place) => new Chain(model, [place]));

/** All the state that is used in one piece with a step. */
const footprintAround = perPair((model: Model, step: Step) => {
  const { before, after } = stretchOf(model, step);
  return unionOf([footprintOf([step]), before.keys, after.keys]);
});

/** Whether it is a listener for the end of a child or a stream. Blocking code put those off too. */
const isLastWord = ({ via, library }: Call): boolean =>
  via === 'callback' &&
  /\.(?:on|once)$/.test(library?.callee.path ?? '') &&
  FINAL_EVENT.test(onlyString(library?.args[0]) ?? '');

/** The statement around `first` that stands in the innermost block which also holds `last`. */
function placeAround(first: TS.Node, last: TS.Node): Place {
  return ts.findAncestor(first, (node): node is Place => {
    const { parent } = node;
    if (ts.isArrowFunction(parent) && !ts.isBlock(node)) return true;
    const isListed =
      ts.isStatement(node) && (statementsAround(node) !== undefined || (ts.isIfStatement(parent) && first === last));
    return isListed && parent.pos <= last.pos && last.end <= parent.end;
  })!;
}

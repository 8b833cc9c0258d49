import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { memo } from '../../project/memo.js';
import type { TS } from '../../project/typescript.js';
import { perPair } from '../kit/per-pair.js';
import { attempt, Blocked } from '../kit/plan.js';
import { frameOf } from './chain.js';
import { callersOf, isLive } from './concurrent.js';
import { delayExit } from './endings.js';
import type { Exit } from './exits.js';
import { nameOfKey, type Key } from './keys.js';
import { mayShareProcess } from './modules.js';
import type { Operation } from './operations.js';
import { preludesOf } from './preludes.js';
import { clash, footprintOf, unionOf } from './sides.js';
import { stepAt, type Step } from './steps.js';
import { reach, stretchOf } from './stretches.js';
import { Turns, type Place } from './turns.js';
import { usersOf } from './users.js';
import { mayWait } from './waits.js';

/** Turns strewn through code that is asynchronous already cost a reader more than the fix is worth. */
const MAX_SCATTERED = 4;
const MAX_FAILURES = 10;

/** Finds where code must take its turn, so that the state around some operations stays as consistent as it was. */
export class Guards {
  /** For each operation whose state cannot be kept safe, why. */
  readonly faults = new Map<Operation, string>();
  readonly #queued: readonly Operation[];
  readonly #turns: Turns;
  /** For each operation that needs guards, the first thing that they guard. */
  readonly #subjects = new Map<Operation, string>();
  readonly #outcomes = new Map<Step, string | undefined>();
  /** For each exit, whether it waits for its turn. */
  readonly #exits = new Map<Exit, boolean>();
  #failures = 0;

  /** `turning` are the functions that turn async. `file` is the only one that may change. */
  constructor(
    private readonly model: Model,
    operations: readonly Operation[],
    turning: ReadonlySet<TS.Node>,
    file: string | undefined,
  ) {
    const queued = (this.#queued = operations.filter(({ needsTurn }) => needsTurn));
    this.#turns = new Turns(model, new Set(queued.map(({ node }) => node)), turning, file);
    const later = new Set(queued.flatMap(({ around: { held, after } }) => [...held, ...after.keys.keys()]));
    for (const operation of queued) {
      for (const step of operation.around.racing) this.#require(operation, step, 'a variable');
      for (const key of operation.around.keys) this.#guardKey(operation, key, later.has(key));
    }
    this.#turns.dropSpare();
    this.#limitScatter(queued);
    // These do not count as litter: each lies on the way to an operation, or ahead of an exit.
    for (const operation of this.#sound) this.#guardPreludes(operation);
    for (const operation of queued) for (const exit of operation.exits) this.#guardExit(operation, exit);
  }

  get places(): ReadonlySet<Place> {
    this.#turns.dropSpare();
    return this.#turns.places;
  }

  /** The operations that are to be converted, and against which nothing has been found. */
  get #sound(): Operation[] {
    return this.#queued.filter((it) => !it.isFixed && !this.faults.has(it));
  }

  #limitScatter(queued: readonly Operation[]): void {
    const { model } = this;
    const { places, turning } = this.#turns;
    const isScattered = (fn: TS.Node): boolean =>
      mayWait(model, fn) || !(turning.has(fn) || callersOf(model, fn).some(({ via }) => via !== 'callback'));
    const scattered = [...places].filter((place) => isScattered(frameOf(place)));
    const isCrowded = scattered.length > MAX_SCATTERED + queued.length;
    // Where some state stays unguarded anyway, only the turns near the fix are worth having.
    if (isCrowded || [...this.faults.keys()].some(({ isFixed }) => !isFixed)) {
      const own = new Set([...turning, ...queued.map(({ node }) => frameOf(node))]);
      const isNear = (fn: TS.Node): boolean => own.has(fn) || callersOf(model, fn).some(({ via }) => via === 'handler');
      for (const place of places) if (!isNear(frameOf(place))) this.#turns.drop(place);
    }
    if (!isCrowded) return;
    for (const place of scattered) this.#turns.drop(place);
    for (const [operation, subject] of this.#subjects) {
      this.faults.set(operation, `${subject} may be used during the wait, in too many places to guard`);
    }
  }

  #guardPreludes(operation: Operation): void {
    const { step, earlier } = operation.around;
    const unconverted = earlier.filter(
      ({ node, isFixed, isLog, rivals }) => !this.#turns.queued.has(node) && !isFixed && !isLog && rivals.size > 0,
    );
    const preludes = step ? preludesOf(this.model, step, new Set(unconverted.map(({ node }) => node))) : [];
    const stale = preludes.find((it) => fails(() => this.#turns.guard(it)));
    if (stale)
      this.faults.set(operation, `what the call at ${describePlace(stale.node)} finds may be stale after the wait`);
  }

  #guardExit(operation: Operation, exit: Exit): void {
    if (memo(this.#exits, exit, () => !fails(() => delayExit(this.model, this.#turns, exit))) || exit.onlyCloses)
      return;
    memo(this.faults, operation, () => `the exit at ${describePlace(exit.node)} may come before it is done`);
  }

  /**
   * Lets a later request queue behind an earlier one whose state or files it uses. A server may answer parallel calls
   * in any order, so this is done only where a few turns do it.
   */
  keepOrder(): void {
    const { model } = this;
    const operations = this.#sound;
    const { places } = this.#turns;
    const limit = places.size + MAX_SCATTERED + operations.length;
    const isInCallback = (place: Place): boolean =>
      callersOf(model, frameOf(place)).some(({ via }) => via === 'callback');
    for (const step of new Set(operations.flatMap((it) => overtakersOf(model, it)))) {
      const { size } = places;
      if (size >= limit) return;
      const hasFailed = fails(() => this.#turns.guard(step));
      const added = [...places].slice(size);
      if (hasFailed || places.size > limit || added.some(isInCallback))
        for (const place of added) this.#turns.drop(place);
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
    const isNeedy = (step: Step): boolean => isNeighbour(step) && needsTurn(step);
    // Asking again about a step that is guarded would change nothing, and is most of the work in a large server.
    const isSettled = (step: Step): boolean =>
      this.#subjects.has(operation) && this.#outcomes.has(step) && this.#outcomes.get(step) === undefined;
    for (const step of usersOf(model, key)) {
      if (this.#isHopeless(operation)) return;
      if (!isSettled(step) && isNeedy(step)) this.#require(operation, step, `\`${nameOfKey(key)}\``);
    }
    const usesKey = ({ reads, writes }: Step): boolean => reads.includes(key) || writes.includes(key);
    if (![...this.#turns.delaying].some((step) => usesKey(step) && isNeedy(step))) return;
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
      const outcome = attempt(() => this.#turns.guard(step));
      if (!(outcome instanceof Blocked)) return undefined;
      this.#failures++;
      return outcome.message;
    });
    if (fault !== undefined) memo(this.faults, operation, () => `${subject} may be used during the wait, ${fault}`);
  }
}

const fails = (work: () => void): boolean => attempt(work) instanceof Blocked;

/** The steps of other requests that could get ahead of an operation, and of what follows it. */
function overtakersOf(model: Model, { node, commands, around: { after } }: Operation): Step[] {
  const users = [...after.keys].flatMap(([key, writes]) =>
    [...usersOf(model, key)].filter((it) => writes || it.writes.includes(key)),
  );
  const comesAtOnce = (step: Step): boolean =>
    isLive(model, step.graph.fn) &&
    mayShareProcess(model.project, node, step.node) &&
    reach(model, step, 'previous').includes(step.graph.entry);
  return [...commands.flatMap((it) => stepAt(model, it) ?? []), ...users.filter(comesAtOnce)];
}

/** All the state that is used in one piece with a step. */
const footprintAround = perPair((model: Model, step: Step) => {
  const { before, after } = stretchOf(model, step);
  return unionOf([footprintOf([step]), before.keys, after.keys]);
});

import { grown } from '../../util/memo.js';
import { isMadeIn, noteChoice, type Choice } from '../conditions/choices.js';
import { ALWAYS, decided, joinPaths } from '../conditions/paths.js';
import { nextId, NOTHING, union, unionOf } from '../domain/values.js';
import type { Language } from '../language.js';
import type { DeferredGuards } from '../taint/deferred-guards.js';
import { lastBranch, oneOf, type Guards } from '../taint/sanitizers.js';
import { stamp } from '../taint/taints.js';
import type { Atom, Cell, Loop, ObjectValue, PathCondition, Place, Summary, Value } from '../types.js';
import type { Scope } from './scope.js';

/** Where `break` and `continue` go. */
export interface JumpTarget {
  readonly node: Place;
  readonly exit: Fork;
  readonly repeat?: Fork;
}

/** The state of one summary while it is analysed. */
export class Frame {
  /** Objects above this id were made by it or its callees. */
  readonly firstId = nextId();
  readonly entry: Guards;
  /** False after `return`, `throw`, `break` or `continue`. */
  alive = true;
  /** This path called something that never returns. It is still followed, in case that is wrong. */
  neverReturns = false;
  /** What holds on each path that has returned. */
  exits: Guards[] = [];
  condition: PathCondition = ALWAYS;
  /** The values that a test chose between. */
  choices: Map<Value, Choice> | undefined;
  callee: Atom | undefined;
  loop: Loop | undefined;
  /** How many times the loops around this place, in its callers too, have their bodies analysed. */
  unrolled: number;
  yielded: Value = NOTHING;
  /** It changed an object of its caller's, so another caller cannot reuse it. */
  impure = false;
  guesses = false;
  /** Runs once a base class's constructor has returned. */
  afterSuper: (() => void) | undefined;
  /** Callbacks that fire after the rest of the function, such as a stream's `end`. */
  finishers: (() => void)[] | undefined;
  readonly jumps: JumpTarget[] = [];
  /** Assignments to undo when the analysis turns to another branch. */
  readonly trail: { cell: Cell; previous: Value }[] = [];

  constructor(
    readonly parent: Frame | undefined,
    readonly summary: Summary,
    public scope: Scope,
    public self: Value,
    public home: ObjectValue | undefined,
    public guards: Guards,
    readonly deferred: DeferredGuards,
  ) {
    this.entry = guards;
    this.unrolled = parent?.unrolled ?? 1;
  }

  assign(cell: Cell, value: Value): void {
    this.trail.push({ cell, previous: cell.value });
    cell.value = value;
  }

  /** The path that goes on from here where a test comes out this way, and leaves these guards. */
  pathIf(node: Place, outcome: `${boolean}`, guards = this.guards): PathCondition {
    const { condition, summary } = this;
    const isTainted = lastBranch(guards) !== lastBranch(this.guards);
    return decided(condition, { node, summary, outcome: outcome === 'true', isTainted });
  }

  /** Ends a turn of a loop. Its tests may go otherwise in the next turn, so they say nothing of what follows. */
  endIteration(loop: Place, before: PathCondition): void {
    this.condition = before;
    this.choices?.forEach((choice, value, all) => isMadeIn(loop, choice) && all.delete(value));
  }

  /** Runs `work` with another scope. */
  within<T>(scope: Scope, work: () => T): T {
    const outer = this.scope;
    this.scope = scope;
    const result = work();
    this.scope = outer;
    return result;
  }
}

export function newSummary(language: Language, node: Summary['node'], args: readonly Value[]): Summary {
  return {
    node,
    language,
    args,
    events: [],
    callers: [],
    exits: [],
    writes: [],
    texts: undefined,
    entries: undefined,
    defaults: undefined,
    result: NOTHING,
    isPartial: false,
    recursive: false,
    stale: false,
  };
}

interface Outcome {
  readonly condition: PathCondition;
  readonly guards: Guards;
  readonly neverReturns: boolean;
  readonly changes: Map<Cell, Value> | undefined;
}

const neverReturns = ({ neverReturns }: Outcome): boolean => neverReturns;
const guardsOf = ({ guards }: Outcome): Guards => guards;
const conditionOf = ({ condition }: Outcome): PathCondition => condition;
const hasChanges = ({ changes }: Outcome): boolean => changes !== undefined;

/** A point where paths part. Each is followed in turn and saved, and `join` goes on with all that they may have done. */
export class Fork {
  private readonly mark: number;
  private readonly guards: Guards;
  private readonly condition: PathCondition;
  private readonly neverReturns: boolean;
  private outcomes: Outcome[] = [];

  constructor(private readonly frame: Frame) {
    this.mark = frame.trail.length;
    this.guards = frame.guards;
    this.condition = frame.condition;
    this.neverReturns = frame.neverReturns;
  }

  changes(): Map<Cell, Value> | undefined {
    const { trail } = this.frame;
    if (trail.length <= this.mark) return undefined;
    const changes = new Map<Cell, Value>();
    for (let index = this.mark; index < trail.length; index++)
      changes.set(trail[index]!.cell, trail[index]!.cell.value);
    return changes;
  }

  /** Ends the current path here, if it has not ended already. */
  save(): void {
    const { frame } = this;
    const { alive, guards, condition, neverReturns } = frame;
    if (alive) this.outcomes = grown(this.outcomes, { guards, condition, neverReturns, changes: this.changes() });
    frame.alive = false;
  }

  /** Starts another path from the fork. */
  restart(guards = this.guards, condition = this.condition): void {
    const { frame } = this;
    while (frame.trail.length > this.mark) {
      const { cell, previous } = frame.trail.pop()!;
      cell.value = previous;
    }
    frame.guards = guards;
    frame.condition = condition;
    frame.neverReturns = this.neverReturns;
    frame.alive = true;
  }

  join(): void {
    const { frame } = this;
    if (this.outcomes.length === 0) return;
    this.save();
    this.restart();
    const all = this.outcomes;
    const surviving = all.some(neverReturns) ? all.filter((outcome) => !outcome.neverReturns) : all;
    const outcomes = surviving.length > 0 ? surviving : all;
    frame.neverReturns = surviving.length === 0;
    frame.guards = outcomes.length === 1 ? outcomes[0]!.guards : oneOf(outcomes.map(guardsOf));

    frame.condition = joinPaths(this.condition, outcomes.map(conditionOf));
    if (outcomes.some(hasChanges)) this.merge(outcomes);
    this.outcomes = [];
  }

  private merge(outcomes: readonly Outcome[]): void {
    const merged = new Map<Cell, Value>();
    for (const { changes } of outcomes) {
      for (const cell of changes?.keys() ?? []) {
        if (merged.has(cell)) continue;
        const options = outcomes.map(({ changes, guards, condition }) => ({
          condition,
          value: stamp(changes?.get(cell) ?? cell.value, guards, this.guards),
        }));
        const joined = unionOf(options, ({ value }) => value);
        merged.set(cell, noteChoice(this.frame, joined, { fork: this.condition, options }));
      }
    }
    merged.forEach((value, cell) => this.frame.assign(cell, value));
  }
}

/** One side of a branch. It has a `condition` where a test chooses it. */
interface Arm {
  readonly guards: Guards;
  readonly condition?: PathCondition;
  readonly run: () => Value | void;
}

/** Follows each arm under its own guards, and gives whatever any of them may give. */
export function branch(frame: Frame, arms: readonly Arm[]): Value {
  const fork = new Fork(frame);
  const { guards: before, condition: start } = frame;
  let result = NOTHING;
  let options: Choice['options'][number][] = [];
  arms.forEach(({ guards, condition, run }) => {
    fork.restart(guards, condition);
    const given = run();
    const value = given && stamp(given, frame.guards, before);
    if (value) result = union(result, value);
    if (value && condition) options = grown(options, { condition, value });
    fork.save();
  });
  fork.join();
  return options.length > 1 ? noteChoice(frame, result, { fork: start, options }) : result;
}

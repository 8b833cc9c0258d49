import { grown } from '../../util/memo.js';
import { noteChoice, type Choice } from '../conditions/choices.js';
import { ALWAYS, decided, joinPaths } from '../conditions/paths.js';
import { nextId, NOTHING, union, unionOf } from '../domain/values.js';
import type { Language } from '../language.js';
import type { Latent } from '../taint/deferred-guards.js';
import { oneOf, type Checks } from '../taint/sanitizers.js';
import { stamp } from '../taint/taints.js';
import type { Activation, Atom, Cell, Loop, ObjectValue, PathCondition, Place, Value } from '../types.js';
import type { Scope } from './scope.js';

/** Where `break` and `continue` go. */
export interface JumpTarget {
  readonly node: Place;
  readonly exit: Fork;
  readonly repeat?: Fork;
}

/** The state of one activation while it is analysed. */
export class Frame {
  /** Objects above this id were made by it or its callees. */
  readonly firstId = nextId();
  readonly entry: Checks;
  /** False after `return`, `throw`, `break` or `continue`. */
  alive = true;
  /** This path called something that never returns. It is still followed, in case that is wrong. */
  doomed = false;
  /** What holds on each path that has returned. */
  exits: Checks[] = [];
  condition: PathCondition = ALWAYS;
  /** The values that a test chose between. */
  choices: Map<Value, Choice> | undefined;
  callee: Atom | undefined;
  loop: Loop | undefined;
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
    readonly activation: Activation,
    public scope: Scope,
    public self: Value,
    public home: ObjectValue | undefined,
    public checks: Checks,
    readonly latent: Latent,
  ) {
    this.entry = checks;
  }

  assign(cell: Cell, value: Value): void {
    this.trail.push({ cell, previous: cell.value });
    cell.value = value;
  }

  /** The path that goes on from here where a test comes out this way, and leaves these checks. */
  pathIf(node: Place, outcome: `${boolean}`, checks = this.checks): PathCondition {
    const { condition, activation } = this;
    return decided(condition, { node, activation, outcome: outcome === 'true', isTainted: checks !== this.checks });
  }

  /** Ends a turn of a loop. Its tests may go otherwise in the next turn, so they say nothing of what follows. */
  endTurn(before: PathCondition): void {
    this.condition = before;
    this.choices = undefined;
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

export function newActivation(language: Language, node: Activation['node'], args: readonly Value[]): Activation {
  return {
    node,
    language,
    args,
    events: [],
    callers: [],
    exits: [],
    writes: [],
    texts: undefined,
    result: NOTHING,
    recursive: false,
    stale: false,
  };
}

interface Outcome {
  readonly condition: PathCondition;
  readonly checks: Checks;
  readonly doomed: boolean;
  readonly changes: Map<Cell, Value> | undefined;
}

const isDoomed = ({ doomed }: Outcome): boolean => doomed;
const checksOf = ({ checks }: Outcome): Checks => checks;
const conditionOf = ({ condition }: Outcome): PathCondition => condition;
const hasChanges = ({ changes }: Outcome): boolean => changes !== undefined;

/** A point where paths part. Each is followed in turn and saved, and `join` goes on with all that they may have done. */
export class Fork {
  private readonly mark: number;
  private readonly checks: Checks;
  private readonly condition: PathCondition;
  private readonly doomed: boolean;
  private outcomes: Outcome[] = [];

  constructor(private readonly frame: Frame) {
    this.mark = frame.trail.length;
    this.checks = frame.checks;
    this.condition = frame.condition;
    this.doomed = frame.doomed;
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
    const { alive, checks, condition, doomed } = frame;
    if (alive) this.outcomes = grown(this.outcomes, { checks, condition, doomed, changes: this.changes() });
    frame.alive = false;
  }

  /** Starts another path from the fork. */
  restart(checks = this.checks, condition = this.condition): void {
    const { frame } = this;
    while (frame.trail.length > this.mark) {
      const { cell, previous } = frame.trail.pop()!;
      cell.value = previous;
    }
    frame.checks = checks;
    frame.condition = condition;
    frame.doomed = this.doomed;
    frame.alive = true;
  }

  join(): void {
    const { frame } = this;
    if (this.outcomes.length === 0) return;
    this.save();
    this.restart();
    const all = this.outcomes;
    const surviving = all.some(isDoomed) ? all.filter((outcome) => !outcome.doomed) : all;
    const outcomes = surviving.length > 0 ? surviving : all;
    frame.doomed = surviving.length === 0;
    frame.checks = outcomes.length === 1 ? outcomes[0]!.checks : oneOf(outcomes.map(checksOf));

    frame.condition = joinPaths(this.condition, outcomes.map(conditionOf));
    if (outcomes.some(hasChanges)) this.merge(outcomes);
    this.outcomes = [];
  }

  private merge(outcomes: readonly Outcome[]): void {
    const merged = new Map<Cell, Value>();
    for (const { changes } of outcomes) {
      for (const cell of changes?.keys() ?? []) {
        if (merged.has(cell)) continue;
        const options = outcomes.map(({ changes, checks, condition }) => ({
          condition,
          value: stamp(changes?.get(cell) ?? cell.value, checks, this.checks),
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
  readonly checks: Checks;
  readonly condition?: PathCondition;
  readonly run: () => Value | void;
}

/** Follows each arm under its own checks, and gives whatever any of them may give. */
export function branch(frame: Frame, arms: readonly Arm[]): Value {
  const fork = new Fork(frame);
  const { checks: before, condition: start } = frame;
  let result = NOTHING;
  let options: Choice['options'][number][] = [];
  arms.forEach(({ checks, condition, run }) => {
    fork.restart(checks, condition);
    const given = run();
    const value = given && stamp(given, frame.checks, before);
    if (value) result = union(result, value);
    if (value && condition) options = grown(options, { condition, value });
    fork.save();
  });
  fork.join();
  return options.length > 1 ? noteChoice(frame, result, { fork: start, options }) : result;
}

import { grown } from '../../project/memo.js';
import type { TS } from '../../project/typescript.js';
import { nextId, NOTHING, UNDEFINED, union, unionOf } from '../domain/values.js';
import { NO_CHECKS, oneOf, type Checks } from '../taint/checks.js';
import { stamp } from '../taint/data.js';
import { Latent } from '../taint/latent.js';
import type { Activation, Atom, Cell, Loop, ObjectValue, Value } from '../types.js';
import { Scope } from './scope.js';

/** Where `break` and `continue` go. */
export interface JumpTarget {
  readonly node: TS.Node;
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

  /** Runs `work` with another scope. */
  within<T>(scope: Scope, work: () => T): T {
    const outer = this.scope;
    this.scope = scope;
    const result = work();
    this.scope = outer;
    return result;
  }
}

export function newActivation(node: Activation['node'], args: readonly Value[]): Activation {
  return {
    node,
    args,
    events: [],
    callers: [],
    returns: [],
    texts: undefined,
    result: NOTHING,
    recursive: false,
    stale: false,
  };
}

/** A frame for work that no code of the project starts. */
export function outerFrame(node: Activation['node'], scope = new Scope(undefined), home?: ObjectValue): Frame {
  return new Frame(undefined, newActivation(node, []), scope, UNDEFINED, home, NO_CHECKS, new Latent());
}

interface Outcome {
  readonly checks: Checks;
  readonly doomed: boolean;
  readonly changes: Map<Cell, Value> | undefined;
}

const isDoomed = ({ doomed }: Outcome): boolean => doomed;
const checksOf = ({ checks }: Outcome): Checks => checks;
const hasChanges = ({ changes }: Outcome): boolean => changes !== undefined;

/** A point where paths part. Each is followed in turn and saved, and `join` goes on with all that they may have done. */
export class Fork {
  private readonly mark: number;
  private readonly checks: Checks;
  private readonly doomed: boolean;
  private outcomes: Outcome[] = [];

  constructor(private readonly frame: Frame) {
    this.mark = frame.trail.length;
    this.checks = frame.checks;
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
    if (frame.alive)
      this.outcomes = grown(this.outcomes, { checks: frame.checks, doomed: frame.doomed, changes: this.changes() });
    frame.alive = false;
  }

  /** Starts another path from the fork. */
  restart(checks: Checks = this.checks): void {
    const { frame } = this;
    while (frame.trail.length > this.mark) {
      const { cell, previous } = frame.trail.pop()!;
      cell.value = previous;
    }
    frame.checks = checks;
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

    if (outcomes.some(hasChanges)) this.merge(outcomes);
    this.outcomes = [];
  }

  private merge(outcomes: readonly Outcome[]): void {
    const merged = new Map<Cell, Value>();
    for (const { changes } of outcomes) {
      for (const cell of changes?.keys() ?? []) {
        if (merged.has(cell)) continue;
        const valueIn = ({ changes, checks }: Outcome): Value =>
          stamp(changes?.get(cell) ?? cell.value, checks, this.checks);
        merged.set(cell, unionOf(outcomes, valueIn));
      }
    }
    merged.forEach((value, cell) => this.frame.assign(cell, value));
  }
}

/** Follows each arm under its own checks, and gives whatever any of them may give. */
export function branch(frame: Frame, arms: readonly { checks: Checks; run: () => Value | void }[]): Value {
  const fork = new Fork(frame);
  const before = frame.checks;
  let result = NOTHING;
  arms.forEach(({ checks, run }) => {
    fork.restart(checks);
    const value = run();
    if (value) result = union(result, stamp(value, frame.checks, before));
    fork.save();
  });
  fork.join();
  return result;
}

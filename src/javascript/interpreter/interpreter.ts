import { newProbe } from '../../analysis/calls/blind.js';
import { noteGap } from '../../analysis/events.js';
import { COST_OF, LimitExceeded, LIMITS, workDone } from '../../analysis/limits.js';
import type { Frame } from '../../analysis/state/frame.js';
import type { LibraryValue, Typed, Value } from '../../analysis/types.js';
import type { Catalog } from '../../catalog/catalog.js';
import type { Project } from '../../project/types.js';
import type { TS } from '../../project/typescript.js';
import { newLibraryValue } from '../libraries/values.js';
import { Memory, type Effort, type Machine, type Module, type Request, type Site } from '../machine.js';
import { member } from '../objects/members.js';
import { expand } from './annotations.js';
import { call, callMethod, construct } from './calls.js';
import { evaluate } from './expressions.js';
import { importValue, load } from './modules.js';
import { execute } from './statements.js';

const STEPS_PER_CHECK = 16;

/** Ties the parts of the machine together, and holds them to the limits. */
export class Interpreter implements Machine {
  readonly memory = new Memory(newProbe());
  frame!: Frame;
  request: Request | undefined;
  efforts = new Map<TS.Node, Effort>();
  steps = 0;
  depth = 0;
  postponed: (() => void)[] = [];
  private lastStep = Infinity;
  private allowance: number = LIMITS.steps;
  private spentInAll = 0;
  private attempts = 0;
  readonly startupEfforts = this.efforts;

  constructor(
    public project: Project,
    readonly catalog: Catalog,
  ) {}

  evaluate(node: TS.Expression): Value {
    this.enter();
    const value = evaluate(this, node);
    this.depth--;
    return value;
  }

  execute(node: TS.Statement): void {
    this.enter();
    execute(this, node);
    this.depth--;
  }

  call(callee: Value, self: Value, args: readonly Value[], site: Site): Value {
    return call(this, callee, self, args, site);
  }

  callMethod(receiver: Value, name: string, args: readonly Value[], node: TS.Node): Value {
    return callMethod(this, receiver, name, args, node);
  }

  construct(callee: Value, args: readonly Value[], node: TS.Node): Value {
    return construct(this, callee, args, node);
  }

  member(value: Value, name: string, node: TS.Node): Value {
    return member(this, value, name, node);
  }

  importValue(specifier: Value, node: TS.Node): Value {
    return importValue(this, specifier, node);
  }

  load(file: string): Module | undefined {
    return load(this, file);
  }

  library(path: string): readonly [LibraryValue] {
    const { libraries } = this.memory;
    let value = libraries.get(path) as readonly [LibraryValue] | undefined;
    if (value) return value;
    const canonical = this.catalog.canonical(path);
    value = canonical === path ? [newLibraryValue(this, path, undefined)] : this.library(canonical);
    libraries.set(path, value);
    return value;
  }

  expand(typed: Typed): Value {
    return expand(this, typed.type);
  }

  atStartup<T>(work: () => T): T {
    return this.during(undefined, work);
  }

  during<T>(request: Request | undefined, work: () => T): T {
    const { request: outer, efforts } = this;
    this.request = request;
    this.efforts = request ? new Map<TS.Node, Effort>() : this.startupEfforts;
    const { tasks } = this.memory;
    try {
      return tasks.within(request ? undefined : (tasks.current ?? tasks.add()), work);
    } finally {
      this.request = outer;
      this.efforts = efforts;
    }
  }

  attempt(frame: Frame, subject: string, place: TS.Node, work: () => void): void {
    const { frame: outer, depth, spent, allowance, lastStep, postponed } = this;
    // A module's listeners fire only once its importers have run too.
    const waitsForImporter = this.attempts++ > 0 && outer?.activation.node.parent === undefined && !this.request;
    if (!waitsForImporter) this.postponed = [];
    this.frame = frame;
    this.allowance = this.spentInAll > LIMITS.projectSteps ? LIMITS.lateSteps : LIMITS.steps;
    this.lastStep = spent + this.allowance;
    try {
      work();
      if (!waitsForImporter) for (const later of this.postponed) later();
    } catch (error) {
      if (!(error instanceof LimitExceeded || error instanceof RangeError)) throw error;
      const cause = error instanceof RangeError ? 'its code is nested too deeply' : error.message;
      noteGap(this, place, `${subject} was analysed only in part: ${cause}.`);
    }
    if (--this.attempts === 0) this.spentInAll += this.spent - spent;
    Object.assign(this, { frame: outer, depth, postponed, allowance, lastStep: lastStep + this.spent - spent });
  }

  private get spent(): number {
    return this.steps + workDone.comparisons / COST_OF.step;
  }

  private enter(): void {
    this.depth++;
    if (++this.steps % STEPS_PER_CHECK === 0 && this.spent > this.lastStep)
      throw new LimitExceeded(`it takes over ${this.allowance.toLocaleString('en')} steps`);
  }
}

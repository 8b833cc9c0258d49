import { UNDEFINED } from './domain/values.js';
import type { Language } from './language.js';
import { COMPARISONS_PER, LimitExceeded, LIMITS, workDone } from './limits.js';
import { fileOf, isModule } from './places.js';
import { Frame, newSummary } from './state/frame.js';
import type { Cost, Memory, Request } from './state/memory.js';
import { Scope } from './state/scope.js';
import { DeferredGuards } from './taint/deferred-guards.js';
import { NO_GUARDS } from './taint/sanitizers.js';
import type { ObjectValue, Place, Summary } from './types.js';

const STEPS_PER_CHECK = 16;

/** What the interpreters of all languages share: the running frame and request, and the limits on their work. */
export abstract class Engine {
  abstract readonly memory: Memory;
  abstract readonly language: Language;
  frame!: Frame;
  /** Undefined during start-up. */
  request: Request | undefined;
  costs = new Map<Place, Cost>();
  readonly startupCosts = this.costs;
  steps = 0;
  depth = 0;
  /** Work put off until the stack is empty. */
  postponed: (() => void)[] = [];
  private lastStep = Infinity;
  private allowance: number = LIMITS.steps;
  private spentInAll = 0;
  private attempts = 0;

  /** Runs `work` as start-up code, even in the middle of a request. */
  atStartup<T>(work: () => T): T {
    return this.during(undefined, work);
  }

  /** Runs `work` as this request, or as start-up code. */
  during<T>(request: Request | undefined, work: () => T): T {
    const { request: outer, costs } = this;
    this.request = request;
    this.costs = request ? new Map<Place, Cost>() : this.startupCosts;
    const { tasks } = this.memory;
    try {
      return tasks.within(request ? undefined : (tasks.current ?? tasks.add()), work);
    } finally {
      this.request = outer;
      this.costs = costs;
    }
  }

  /** Runs `work` in a frame and with a budget of its own. Past a limit it stops, and a notice names `subject`. */
  attempt(frame: Frame, subject: string, place: Place, work: () => void): void {
    const { frame: outer, depth, spent, allowance, lastStep, postponed } = this;
    // A module's listeners fire only once its importers have run too.
    const waitsForImporter = this.attempts++ > 0 && outer?.summary.node.parent === undefined && !this.request;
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
      this.noteGap(place, `${subject} was analysed only in part: ${cause}.`);
    }
    if (--this.attempts === 0) this.spentInAll += this.spent - spent;
    Object.assign(this, { frame: outer, depth, postponed, allowance, lastStep: lastStep + this.spent - spent });
  }

  /** Says that the analysis stopped short here, so that silence is not taken for a clean result. */
  noteGap(place: Place, message: string): void {
    const position = isModule(place) ? 0 : place.getStart();
    this.memory.notices.push({ file: fileOf(place), position, kind: 'skipped', message });
  }

  /** A frame for work that no code of the project starts. */
  outerFrame(node: Summary['node'], scope = new Scope(undefined), home?: ObjectValue): Frame {
    const summary = newSummary(this.language, node, []);
    return new Frame(undefined, summary, scope, UNDEFINED, home, NO_GUARDS, new DeferredGuards());
  }

  private get spent(): number {
    return this.steps + workDone.comparisons / COMPARISONS_PER.step;
  }

  /** Counts a step, one level further down. */
  protected enter(): void {
    this.depth++;
    if (++this.steps % STEPS_PER_CHECK === 0 && this.spent > this.lastStep)
      throw new LimitExceeded(`it takes over ${this.allowance.toLocaleString('en')} steps`);
  }
}

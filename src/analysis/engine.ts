import type { Catalog } from '../catalog/catalog.js';
import { Budget } from './budget.js';
import { describePlace } from './describe.js';
import { UNDEFINED } from './domain/values.js';
import type { Language } from './language.js';
import { COMPARISONS_PER, LimitExceeded, LIMITS, setWidth, workDone } from './limits.js';
import { fileOf, isModule } from './places.js';
import { Frame, newSummary } from './state/frame.js';
import type { Cost, Memory, Request } from './state/memory.js';
import { Scope } from './state/scope.js';
import { DeferredGuards } from './taint/deferred-guards.js';
import { NO_GUARDS } from './taint/sanitizers.js';
import type { ObjectValue, Place, Summary, Value } from './types.js';

const STEPS_PER_CHECK = 16;

/** What the interpreters of all languages share: the running frame and request, and the limits on their work. */
export abstract class Engine {
  abstract readonly memory: Memory;
  abstract readonly language: Language;
  abstract readonly catalog: Catalog;
  frame!: Frame;
  /** Undefined during start-up. */
  request: Request | undefined;
  costs = new Map<Place, Cost>();
  readonly startupCosts = this.costs;
  /** Set while start-up runs a listener or a route. It tells whether that serves no MCP. */
  isAside: (() => boolean) | undefined;
  steps = 0;
  depth = 0;
  /** Work put off until the stack is empty. */
  postponed: (() => void)[] = [];
  readonly budgets = { startup: new Budget(LIMITS.startupSteps), requests: new Budget(LIMITS.requestSteps) };
  /** What the innermost attempt may still spend, and what it began with. */
  private left = Infinity;
  private allowance = Infinity;
  /** The work done when a budget was last charged. */
  private charged = this.work;
  private attempts = 0;

  /** Calls a function as a library would that was given it. */
  abstract callBack(callee: Value, args: readonly Value[], node: Place): Value;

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

  /** Runs `work` in a frame and with an allowance from its budget. Past a limit it stops, and a notice names `subject`. */
  attempt(frame: Frame, subject: string, place: Place, work: () => void): void {
    if (this.attempts > 0) this.charge();
    else this.charged = this.work;
    const { frame: outer, depth, left, allowance, postponed } = this;
    // A module's listeners fire only once its importers have run too.
    const waitsForImporter = this.attempts++ > 0 && outer?.summary.node.parent === undefined && !this.request;
    if (!waitsForImporter) this.postponed = [];
    setWidth('usual');
    this.frame = frame;
    this.left = this.allowance = this.budget.allowance;
    try {
      work();
      if (!waitsForImporter) for (const later of this.postponed) later();
    } catch (error) {
      if (!(error instanceof LimitExceeded || error instanceof RangeError)) throw error;
      const cause = error instanceof RangeError ? 'its code is nested too deeply' : error.message;
      this.noteGap(place, `${subject} was analysed only in part: ${cause}.`);
    }
    this.attempts--;
    setWidth('usual');
    Object.assign(this, { frame: outer, depth, postponed, allowance, left });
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

  get work(): number {
    return this.steps + workDone.comparisons / COMPARISONS_PER.step;
  }

  /** So much has been spent on requests that the analysis gives up detail. */
  get isUnderPressure(): boolean {
    const { startup, requests } = this.budgets;
    const isDear =
      this.spentOnAttempt > LIMITS.exactRequest || Math.max(startup.spent, requests.spent) > LIMITS.exactRequests;
    return isDear && this.request !== undefined;
  }

  /** The same, for start-up too. */
  get isLarge(): boolean {
    return this.request ? this.isUnderPressure : this.budgets.startup.spent > LIMITS.exactStartup;
  }

  private get spentOnAttempt(): number {
    return this.allowance - this.left;
  }

  /** Counts a step, one level further down. */
  protected enter(): void {
    this.depth++;
    if (++this.steps % STEPS_PER_CHECK !== 0) return;
    this.charge();
    setWidth(!this.isLarge ? 'usual' : this.request?.lists === false ? 'narrow' : 'reduced');
    // An attempt also ends once those nested in it have used up their common budget.
    const isShared = this.budget.allowance === LIMITS.lateSteps && this.spentOnAttempt > LIMITS.lateSteps;
    if (this.left < 0 || isShared) throw new LimitExceeded(this.excuse());
  }

  private get budget(): Budget {
    return this.request ? this.budgets.requests : this.budgets.startup;
  }

  private charge(): void {
    const { work } = this;
    this.budget.charge(this.frame.summary.node, work - this.charged);
    this.left -= work - this.charged;
    this.charged = work;
  }

  private excuse(): string {
    const { costliest } = this.budget;
    const name = this.language.functionName(costliest);
    const culprit = `${name === undefined ? 'the code' : `\`${name}\``} at ${describePlace(costliest)}`;
    if (this.spentOnAttempt >= LIMITS.steps)
      return `it takes over ${LIMITS.steps.toLocaleString('en')} steps, most of all in ${culprit}`;
    return `${this.request ? 'the handlers have' : 'start-up has'} used up all steps, most of all in ${culprit}`;
  }
}

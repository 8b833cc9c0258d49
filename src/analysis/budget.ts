import { LIMITS } from './limits.js';
import type { Place } from './types.js';

/** What start-up, or all requests together, may spend. Neither can use up the other's. */
export class Budget {
  spent = 0;
  #atFirst: number | undefined;
  /** The steps in each function's own code, to say where they went. */
  readonly #byFunction = new Map<Place, number>();

  constructor(private readonly total: number) {}

  /** What one more handler or module may spend. */
  get allowance(): number {
    return Math.min(LIMITS.steps, Math.max(LIMITS.lateSteps, Math.ceil(this.total - this.spent)));
  }

  charge(fn: Place, steps: number): void {
    this.spent += steps;
    this.#byFunction.set(fn, (this.#byFunction.get(fn) ?? 0) + steps);
  }

  get costliest(): Place {
    return [...this.#byFunction].reduce((most, one) => (one[1] > most[1] ? one : most))[0];
  }

  /** Goes back to what the first analysis spent. An editor's revisions would otherwise add up. */
  reset(): void {
    this.spent = this.#atFirst ??= this.spent;
    this.#byFunction.clear();
  }
}

import type { Model } from '../../handlers/types.js';
import { Blocked } from '../kit/plan.js';

const overflowed = new WeakSet<Model>();

/**
 * Does work that follows calls by recursion. Throws `Blocked` where they outgrow the stack, and from then on for the
 * whole model: what was being worked out is remembered half done, and could make another fix seem safe.
 */
export function withinStack<Result>(model: Model, work: () => Result): Result {
  try {
    if (!overflowed.has(model)) return work();
  } catch (error) {
    if (!(error instanceof RangeError && error.message.includes('call stack'))) throw error;
    overflowed.add(model);
  }
  throw new Blocked("the project's calls are nested too deeply to tell what a wait would change");
}

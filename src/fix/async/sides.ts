import type { TS } from '../../project/typescript.js';
import type { Key } from './keys.js';
import type { Step } from './steps.js';

/** For each key, whether it is written. */
export type Footprint = ReadonlyMap<Key, boolean>;

export function footprintOf(steps: Iterable<Step>): Footprint {
  const keys = new Map<Key, boolean>();
  for (const { reads, writes } of steps) {
    for (const key of reads) if (!keys.has(key)) keys.set(key, false);
    for (const key of writes) keys.set(key, true);
  }
  return keys;
}

export function unionOf(footprints: readonly Footprint[]): Footprint {
  const keys = new Map<Key, boolean>();
  const add = (writes: boolean, key: Key): unknown => (writes || !keys.has(key)) && keys.set(key, writes);
  for (const footprint of footprints) footprint.forEach(add);
  return keys;
}

/** Whether two pieces of code use some state, and one of them changes it. */
export function clash(a: Footprint, b: Footprint): boolean {
  if (a.size > b.size) return clash(b, a);
  for (const [key, writes] of a) if (b.has(key) && (writes || b.get(key))) return true;
  return false;
}

/** Steps of one function that run without a break. Only those are kept that bear on atomicity. */
export interface Part {
  readonly steps: readonly Step[];
  readonly keys: Footprint;
  /** What the functions that they call do, from the end of each that lies nearest. */
  readonly called: () => readonly Part[];
}

/** Some parts and all that they call, as far as that matters. */
function withCalled(starts: readonly Part[]): Part[] {
  const seen = new Set<Part>();
  const found: Part[] = [];
  for (const start of starts) {
    const queue = seen.has(start) ? [] : [start];
    seen.add(start);
    for (const part of queue) {
      if (part.steps.length > 0) found.push(part);
      for (const next of part.called()) if (!seen.has(next) && seen.add(next)) queue.push(next);
    }
  }
  return found;
}

/**
 * The steps that may run on one side of a step, with no chance for another request to come between. The far ones lie
 * beyond a wrapper that awaits handlers of all kinds, and so was written with waits in mind.
 */
export class Side {
  /** The state that the near steps use. */
  readonly keys: Footprint;
  /** The same with the far ones. */
  readonly allKeys: Footprint;
  readonly #near: readonly Part[];
  readonly #far: readonly Part[];
  #nearSteps: Set<Step> | undefined;
  #nodes: Set<TS.Node> | undefined;

  constructor(near: readonly Part[], far: readonly Part[] = []) {
    this.#near = withCalled(near);
    this.#far = withCalled(far);
    this.keys = unionOf(this.#near.map(({ keys }) => keys));
    this.allKeys = far.length > 0 ? unionOf([...this.#far.map(({ keys }) => keys), this.keys]) : this.keys;
  }

  get near(): ReadonlySet<Step> {
    return (this.#nearSteps ??= new Set(this.#near.flatMap(({ steps }) => steps)));
  }

  /** The steps that would learn that their request has ended. */
  get heeding(): Step[] {
    const found: Step[] = [];
    for (const parts of [this.#near, this.#far])
      for (const { steps } of parts) for (const step of steps) if (step.heeds) found.push(step);
    return found;
  }

  /** The nodes of all its steps, the far ones too. */
  get nodes(): ReadonlySet<TS.Node> {
    if (this.#nodes) return this.#nodes;
    this.#nodes = new Set();
    for (const { steps } of [...this.#near, ...this.#far]) for (const { node } of steps) this.#nodes.add(node);
    return this.#nodes;
  }
}

/** Whether a part, or any that it calls, has a step that matters. */
export function matters(start: Part): boolean {
  const parts = new Set([start]);
  for (const part of parts) {
    if (part.steps.some((step) => step.matters)) return true;
    for (const next of part.called()) parts.add(next);
  }
  return false;
}

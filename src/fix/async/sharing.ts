import { perObject } from '../../flow/syntax.js';
import type { Model } from '../../handlers/types.js';
import type { Key } from './state.js';
import type { Step } from './steps.js';
import { cutsOf, type Side, type Stretch } from './stretches.js';

/** For each key, whether it is written. */
export type Footprint = ReadonlyMap<Key, boolean>;

export function footprintOf(steps: Iterable<Step>): Footprint {
  const keys = new Map<Key, boolean>();
  for (const { reads, writes } of steps) {
    for (const key of reads) keys.set(key, keys.get(key) ?? false);
    for (const key of writes) keys.set(key, true);
  }
  return keys;
}

const wholeOf = perObject((side: Side) => footprintOf(side.keys()));

/** The state that a side uses, short of any wrapper. */
export const keysOn = perObject((side: Side) => footprintOf([...side].flatMap(([step, isFar]) => (isFar ? [] : step))));

/** What the code on the two sides of a wait does to shared state. */
export interface Sharing {
  /** Used on both sides: nothing else may change it in between. */
  held: Set<Key>;
  /** Changed on both sides: nothing else may even look at it in between. */
  unsettled: Set<Key>;
  /** The state before and after. Nothing that uses some of each may come in between. */
  pairs: (readonly [Footprint, Footprint])[];
}

function addCut(sharing: Sharing, { before, after }: Stretch): void {
  const [first, second] = [keysOn(before), keysOn(after)];
  for (const [key, writes] of wholeOf(before)) {
    if (!wholeOf(after).has(key) || !(first.has(key) || second.has(key))) continue;
    sharing.held.add(key);
    if (writes && wholeOf(after).get(key)) sharing.unsettled.add(key);
  }
  if (first.size > 0 && second.size > 0) sharing.pairs.push([first, second]);
}

export function sharingAt(model: Model, step: Step | undefined): Sharing {
  const sharing: Sharing = { held: new Set(), unsettled: new Set(), pairs: [] };
  for (const cut of step ? cutsOf(model, step) : []) addCut(sharing, cut);
  return sharing;
}

/** Whether two pieces of code use some state, and one of them changes it. */
export const clash = (a: Footprint, b: Footprint): boolean =>
  [...a].some(([key, writes]) => b.has(key) && (writes || b.get(key)));

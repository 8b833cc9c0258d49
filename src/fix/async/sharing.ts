import type { Model } from '../../handlers/types.js';
import { perPair } from '../kit/per-pair.js';
import type { Key } from './keys.js';
import type { Footprint } from './sides.js';
import type { Step } from './steps.js';
import { cutsAt, levelsOf } from './stretches.js';

/** What the code on the two sides of a wait does to shared state. */
export interface Sharing {
  /** Used on both sides: nothing else may change it in between. */
  held: Set<Key>;
  /** Changed on both sides: nothing else may even look at it in between. */
  unsettled: Set<Key>;
  /** The state before and after. Nothing that uses some of each may come in between. */
  pairs: (readonly [Footprint, Footprint])[];
}

const nothingShared = (): Sharing => ({ held: new Set(), unsettled: new Set(), pairs: [] });

const sharingAtLevel = perPair((model: Model, level: Step): Sharing => {
  const sharing = nothingShared();
  for (const { before, after } of cutsAt(model, level)) {
    before.allKeys.forEach((writes, key) => {
      if (!after.allKeys.has(key) || !(before.keys.has(key) || after.keys.has(key))) return;
      sharing.held.add(key);
      if (writes && after.allKeys.get(key)) sharing.unsettled.add(key);
    });
    if (before.keys.size > 0 && after.keys.size > 0) sharing.pairs.push([before.keys, after.keys]);
  }
  return sharing;
});

export function sharingAt(model: Model, step: Step | undefined): Sharing {
  const sharing = nothingShared();
  for (const level of step ? levelsOf(model, step) : []) {
    const { held, unsettled, pairs } = sharingAtLevel(model, level);
    for (const key of held) sharing.held.add(key);
    for (const key of unsettled) sharing.unsettled.add(key);
    sharing.pairs.push(...pairs);
  }
  return sharing;
}

import type { Model } from '../analysis/model.js';
import { Sanitizer } from '../analysis/taint/sanitizers.js';
import { hasTag, inputsIn, isNumeric, passed, withGuards } from '../analysis/taint/taints.js';
import type { LibraryCall, Value } from '../analysis/types.js';
import { oversizedIn } from './sizes.js';

/** Two texts of this many bytes take a noticeable time to compare. */
const LONG_TEXT = 100_000;

/** Whether a call compares a whole file or page with another, or with a text as long as the caller likes. */
export function comparesLongTexts(model: Model, { api, args, guards }: LibraryCall): boolean {
  if (!api.compares || args.length < 2) return false;
  const isWhole = (text: Value): boolean =>
    oversizedIn(model, withGuards(text, guards), LONG_TEXT).some((it) => !hasTag(it, 'item') && !hasTag(it, 'picked'));
  const isOpen = (text: Value): boolean =>
    inputsIn(text).some((it) => !isNumeric(it) && !hasTag(it, 'item') && !passed(it, guards, Sanitizer.short));
  const texts = args.slice(0, 2);
  return texts.some(isWhole) && texts.every((text) => isWhole(text) || isOpen(text));
}

// Tells which large parts of a result are strings that a cut can shorten.
import { itemsOf } from '../../analysis/domain/objects.js';
import { hasTag } from '../../analysis/taint/taints.js';
import type { Atom, SizeTaint, Value } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import { oversizedIn } from '../../queries/sizes.js';

/** The properties that `limitResult` leaves alone, as they may hold base64. */
const BINARY = ['data', 'blob'];

const isString = (taint: SizeTaint): boolean =>
  hasTag(taint, 'json') ||
  (taint.what !== 'rows' && taint.what !== 'reply' && !hasTag(taint, 'parsed') && !hasTag(taint, 'lines'));

/** Whether a result may be too large for another reason than long texts: a picture, or many rows or items. */
export function hasUncuttablePart(model: JsModel, result: Value): boolean {
  const isLarge = (value: Value): boolean =>
    oversizedIn(model, value, model.project.settings.limits.resultBytes).length > 0;
  const seen = new Set<Atom>();
  const isUncuttable = (atom: Atom): boolean => {
    if (atom.kind === 'size') return !isString(atom) && isLarge([atom]);
    if (atom.kind !== 'object' || seen.has(atom)) return false;
    seen.add(atom);
    if (!atom.capped && isLarge(atom.sizedBy)) return true;
    return (
      [...itemsOf(atom), ...atom.fallback].some(isUncuttable) ||
      [...atom.properties].some(([name, { value }]) =>
        BINARY.includes(name) ? isLarge(value) : name !== 'text' && value.some(isUncuttable),
      )
    );
  };
  return result.some(isUncuttable);
}

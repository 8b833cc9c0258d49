// What a value is under the default configuration, where no variable of the environment is set.

import { BY_DEFAULT } from '../taint/sanitizers.js';
import type { Atom, Constant, Default, Value } from '../types.js';
import { isUnknown, PRIMITIVE, SETTING } from './values.js';

/** A setting where it has been found to be set, as on the left of `??`. */
const CONFIGURED: Atom = { kind: 'unknown', sort: 'setting', byDefault: 'never' };

/** Only these defaults are kept, so that there are few atoms to tell apart. */
const KEPT = new Map<Constant['value'], Value>(
  [true, false, undefined, '', 0, 1].map((value) => [
    value,
    [{ kind: 'unknown', sort: 'primitive', byDefault: { value } }],
  ]),
);

/** A primitive that a setting decides, and that is this by default. */
export const defaultingTo = (value: Constant['value']): Value => KEPT.get(value) ?? PRIMITIVE;

export const asConfigured = (value: Value): Value =>
  value.includes(SETTING[0]!) ? [...new Set(value.map((atom) => (atom === SETTING[0] ? CONFIGURED : atom)))] : value;

const isChosenByDefault = (atom: Atom): boolean => atom.kind === 'constant' && atom.under === BY_DEFAULT;

export const dependsOnSetting = (atom: Atom): boolean =>
  ((atom.kind === 'unknown' || atom.kind === 'object') && atom.byDefault !== undefined) || isChosenByDefault(atom);

function defaultOfAtom(atom: Atom): Default | undefined {
  if (atom.kind === 'constant') return { value: atom.value };
  if (atom.kind === 'unknown') return atom.byDefault;
  if (atom.kind !== 'object' || atom.others.value.length > 0) return undefined;
  return (
    atom.byDefault ?? (atom.exact && atom.items.length === 0 && atom.shape !== 'plain' ? { blanks: 0 } : undefined)
  );
}

/** What `read` makes of the value's default, where all its alternatives agree on that. */
export function byDefault<T>(value: Value, read: (one: Exclude<Default, 'never'>) => T | undefined): T | undefined {
  const chosen = value.filter(isChosenByDefault);
  const answers = new Set<T | undefined>();
  for (const atom of chosen.length > 0 ? chosen : value) {
    const one = isUnknown(atom, 'later') && chosen.length > 0 ? 'never' : defaultOfAtom(atom);
    if (one !== 'never') answers.add(one && read(one));
  }
  return answers.size === 1 ? [...answers][0] : undefined;
}

/** Which way a test of a value that depends on a setting goes by default. */
export const truthByDefault = (value: Value): boolean | undefined =>
  value.some(dependsOnSetting) ? byDefault(value, (one) => 'blanks' in one || Boolean(one.value)) : undefined;

/** The boolean that comparing two values gives, where a setting decides and the engine knows no more. */
export function compared(
  result: Value,
  [left, right]: readonly [Value, Value],
  compare: (left: Constant['value'], right: Constant['value']) => boolean,
): Value {
  if (result !== PRIMITIVE || !(left.some(dependsOnSetting) || right.some(dependsOnSetting))) return result;
  const answer = byDefault(left, (a) =>
    byDefault(right, (b) => ('value' in a && 'value' in b ? compare(a.value, b.value) : undefined)),
  );
  return answer === undefined ? result : defaultingTo(answer);
}

/** The length of a text or a list that a setting fills. */
export function lengthByDefault(value: Value): Value | undefined {
  if (!value.some(dependsOnSetting)) return undefined;
  const length = byDefault(value, (one) => ('blanks' in one ? one.blanks : one.value ? undefined : 0));
  return length === undefined ? undefined : defaultingTo(length);
}

// Comparisons, and the guards that they give.

import { defaultingTo } from '../domain/defaults.js';
import {
  atomsOf,
  FALSE,
  isNullish,
  isReference,
  isTaint,
  onlyConstant,
  PRIMITIVE,
  stringsOf,
  TRUE,
  unionOf,
} from '../domain/values.js';
import type { Engine } from '../engine.js';
import type { Frame } from '../state/frame.js';
import {
  boundTest,
  dashTest,
  decide,
  equalityTest,
  opaqueTest,
  parentTest,
  test,
  truthinessTest,
  truthOf,
  type Truth,
} from '../taint/guards.js';
import { both, NO_GUARDS, Sanitizer } from '../taint/sanitizers.js';
import { withOtherScheme } from '../taint/schemes.js';
import { withStatementKind } from '../taint/statements.js';
import { hasTag, taintsIn } from '../taint/taints.js';
import type { Atom, Constant, Place, Taint, Value } from '../types.js';

const SIFTED = { address: Sanitizer.notAddress, setting: Sanitizer.notSetting, none: 0 };

/** What is known of a key of the input that has none of these names. */
export const siftedBy = ({ catalog }: Engine, names: readonly string[]): number =>
  names.reduce((sanitizers, name) => sanitizers | SIFTED[catalog.choices.get(name) ?? 'none'], 0);

/** The boolean with these two sides. */
export function booleanOf({ whenTrue, whenFalse, byDefault }: Truth): Value {
  if (byDefault !== undefined) return defaultingTo(byDefault);
  if (!whenTrue || !whenFalse) return whenTrue ? TRUE : FALSE;
  return whenTrue === NO_GUARDS && whenFalse === NO_GUARDS ? PRIMITIVE : [{ kind: 'guard', whenTrue, whenFalse }];
}

export function not(value: Value): Value {
  const { whenTrue, whenFalse, byDefault } = truthOf(value);
  return byDefault === undefined ? booleanOf({ whenTrue: whenFalse, whenFalse: whenTrue }) : defaultingTo(!byDefault);
}

/** Whether this is the tool's name as a dispatcher receives it. */
export const isSelector = (value: Value): boolean =>
  value.some((atom) => atom.kind === 'input' && atom.selects && atom.tags.every((tag) => tag === 'converted'));

/** Notes names that a dispatcher knows. Each is then analysed as a tool of its own, so here the name is none of them. */
export function noteToolNames(
  engine: Engine,
  names: Iterable<string>,
  node: Place,
  { decisive }: { decisive: boolean },
): void {
  const known = engine.request?.names;
  for (const name of names) {
    // A test for the empty string asks whether there is a name at all.
    if (name === '') continue;
    if (!known?.has(name) || (decisive && !known.get(name)?.decisive)) known?.set(name, { node, decisive });
  }
}

function equalsConstant(
  engine: Engine,
  atom: Atom,
  other: Constant,
  { loose }: { loose: boolean },
): boolean | Value | undefined {
  if (atom.kind === 'constant') {
    if (loose && isNullish(other)) return isNullish(atom);
    return atom.value === other.value || (loose && typeof atom.value !== typeof other.value ? undefined : false);
  }
  if (isReference(atom) || atom.kind === 'url') return false;
  if (atom.kind === 'guard') {
    // `indexOf` and `match` give tests too, so -1, 0 and null are a no.
    return other.value && other.value !== -1 ? [atom] : not([atom]);
  }
  if (isNullish(other)) return atom.kind === 'text' ? false : isTaint(atom) ? not(truthinessTest(atom)) : undefined;
  if (atom.kind === 'text') return opaqueTest([atom]);
  if (!isTaint(atom)) return undefined;
  const dash = other.value === '-' ? dashTest(atom) : undefined;
  if (dash) return dash;
  if (other.value === '..' && hasTag(atom, 'item')) return parentTest([atom]);
  const texts = stringsOf([other]);
  const outcome = withStatementKind(equalityTest([atom], siftedBy(engine, texts)), [atom], texts);
  return withOtherScheme(outcome, [atom], texts, engine.frame.guards);
}

/** An unknown value that a dispatcher compares with a listed name is the tool's name, which was lost on its way there. */
function equalsLostName({ request, frame }: Engine, value: Value, other: Constant): Value | undefined {
  if (!request?.rivals?.some((name) => name === other.value) || !value.every(({ kind }) => kind === 'unknown'))
    return undefined;
  // No argument tells these calls apart from those of another tool.
  for (let caller: Frame | undefined = frame; caller; caller = caller.parent) caller.impure = true;
  if (request.name === undefined) return undefined;
  return other.value === request.name ? TRUE : FALSE;
}

export function equals(engine: Engine, left: Value, right: Value, node: Place, { loose = false } = {}): Value {
  const first = left[0];
  const second = right[0];
  if (!loose && left.length + right.length === 2 && first?.kind === 'constant' && second?.kind === 'constant') {
    if (!first.under) return first.value === second.value ? TRUE : FALSE;
  }
  if (isSelector(right) || (onlyConstant(left) && !onlyConstant(right))) [left, right] = [right, left];
  if (isSelector(left) && stringsOf(right).some(Boolean)) {
    for (const atom of atomsOf(right, 'constant'))
      noteToolNames(engine, stringsOf([atom]), atom.node ?? node, { decisive: true });
    return right.every((atom) => atom.kind === 'constant') ? FALSE : PRIMITIVE;
  }
  const other = onlyConstant(right);
  const named = other && equalsLostName(engine, left, other);
  if (named) return named;
  if (other) return booleanOf(decide(left, (atom) => equalsConstant(engine, atom, other, { loose })));
  if (!loose && [...left, ...right].every((atom) => atom.kind === 'constant')) {
    return unionOf(right as Constant[], (one) =>
      booleanOf(decide(left, (atom) => equalsConstant(engine, atom, one, { loose: false }))),
    );
  }
  const holdsData = (value: Value): boolean =>
    value.some((atom) => atom.kind !== 'object' && taintsIn([atom]).length > 0);
  const [inLeft, inRight] = [holdsData(left), holdsData(right)];
  if (inLeft && inRight) return sameAsDerived(left, right);
  if (!inLeft && !inRight) return PRIMITIVE;
  return equalityTest(inLeft ? left : right, siftedBy(engine, stringsOf(inLeft ? right : left)));
}

/** `name === basename(name)` shows that a name has no folder in it, and `real === checked` that no link led away. */
function sameAsDerived(left: Value, right: Value): Value {
  const tested = [...left, ...right];
  if (taintsIn(tested).some((data) => hasTag(data, 'basename') || hasTag(data, 'relinked')))
    return test(tested, () => [Sanitizer.contained, 0]);
  // As in a prefix test, a folder that another argument names holds the resolved path that equals it.
  const isIn = (side: Value, { subject }: Taint): boolean => taintsIn(side).some((it) => it.subject === subject);
  const isHeld = (data: Taint): boolean => hasTag(data, 'normalised') && isIn(left, data) !== isIn(right, data);
  return test(tested, (data) => [isHeld(data) ? Sanitizer.contained : 0, 0]);
}

/** `small < large`, or `<=`. */
export function lessThan(engine: Engine, small: Value, large: Value, { orEqual }: { orEqual: boolean }): Value {
  const [a, b] = [onlyConstant(small)?.value, onlyConstant(large)?.value];
  if (typeof a === 'number' && typeof b === 'number') return a < b || (orEqual && a === b) ? TRUE : FALSE;
  // The position that `indexOf` gave, against 0 or -1.
  if (small[0]?.kind === 'guard' && b !== undefined) return not(small);
  if (large[0]?.kind === 'guard' && a !== undefined) return large;
  const { guards } = engine.frame;
  const [below, above] = [boundTest(small, large, guards)[0], boundTest(large, small, guards)[0]];
  if (below?.kind !== 'guard' && above?.kind !== 'guard') return PRIMITIVE;
  const [first, second] = [truthOf([below!]), truthOf([above!])];
  return booleanOf({
    whenTrue: both(first.whenTrue!, second.whenFalse!),
    whenFalse: both(first.whenFalse!, second.whenTrue!),
  });
}

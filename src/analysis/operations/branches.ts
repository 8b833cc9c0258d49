// The two sides of a test.

import { FALSE, isReference, TRUE } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { branch } from '../state/frame.js';
import type { Truth } from '../taint/guards.js';
import { both, eitherOfSeveral, takenByDefault, type Guards } from '../taint/sanitizers.js';
import type { Place, Value } from '../types.js';

/** All that holds on each side of a test, with what was known before it. */
export function sidesOf(engine: Engine, { whenTrue, whenFalse, byDefault }: Truth): Truth {
  const { guards } = engine.frame;
  if (byDefault !== undefined && engine.request)
    return { whenTrue: guards, whenFalse: guards, [byDefault ? 'whenTrue' : 'whenFalse']: takenByDefault(guards) };
  return { whenTrue: whenTrue && both(guards, whenTrue), whenFalse: whenFalse && both(guards, whenFalse), byDefault };
}

/** Follows whichever sides can be taken. */
export function choose(
  engine: Engine,
  test: Place,
  sides: Truth,
  ifTrue: () => Value | void,
  ifFalse: () => Value | void,
): Value {
  const { frame } = engine;
  const { whenTrue, whenFalse, byDefault } = sides;
  if (byDefault === undefined) frame.summary.defaults?.delete(test);
  else (frame.summary.defaults ??= new Map()).set(test, byDefault);
  if (whenTrue && whenFalse) {
    return branch(frame, [
      { guards: whenTrue, condition: frame.pathIf(test, 'true', whenTrue), run: ifTrue },
      { guards: whenFalse, condition: frame.pathIf(test, 'false', whenFalse), run: ifFalse },
    ]);
  }
  frame.guards = whenTrue ?? whenFalse ?? frame.guards;
  return (whenTrue ? ifTrue() : ifFalse()) ?? [];
}

/** The alternatives of a value that are truthy, or that are falsy. */
export function partOf(value: Value, { truthy }: { truthy: boolean }): Value {
  return value.flatMap((atom) => {
    if (atom.kind === 'constant') return Boolean(atom.value) === truthy ? [atom] : [];
    if (atom.kind === 'guard') return truthy ? TRUE : FALSE;
    return truthy ? [atom] : isReference(atom) || atom.kind === 'url' ? [] : FALSE;
  });
}

/** What holds where control came by either of two ways, of which one may be impossible. */
export const eitherWay = (a: Guards | undefined, b: Guards | undefined): Guards | undefined =>
  a && b ? eitherOfSeveral(a, b) : (a ?? b);

/** The sides of `left and right` or `left or right`. The right is evaluated only where the left lets it be. */
export function shortCircuit(
  engine: Engine,
  operator: 'and' | 'or',
  test: Place,
  left: Truth,
  evaluateRight: () => Truth,
): Truth {
  const { frame } = engine;
  const isAnd = operator === 'and';
  const onward = isAnd ? left.whenTrue : left.whenFalse;
  if (!onward) return left;
  const { guards, condition: before, neverReturns } = frame;
  if (left.whenTrue && left.whenFalse) frame.condition = frame.pathIf(test, `${isAnd}`, onward);
  frame.guards = onward;
  const right = evaluateRight();
  frame.guards = guards;
  frame.condition = before;
  frame.neverReturns = neverReturns;
  // Either operand can settle it. The other outcome takes both.
  const byDefault = [left.byDefault, right.byDefault].includes(!isAnd)
    ? !isAnd
    : left.byDefault === right.byDefault
      ? left.byDefault
      : undefined;
  return isAnd
    ? { whenTrue: right.whenTrue, whenFalse: eitherWay(left.whenFalse, right.whenFalse), byDefault }
    : { whenTrue: eitherWay(left.whenTrue, right.whenTrue), whenFalse: right.whenFalse, byDefault };
}

/** Follows each alternative on a path of its own, since one may check or throw where another does not. */
export function eachOf<T>({ frame }: Engine, alternatives: readonly T[], run: (one: T) => Value): Value {
  if (alternatives.length === 1) return run(alternatives[0]!);
  return branch(
    frame,
    alternatives.map((one) => ({ guards: frame.guards, run: () => run(one) })),
  );
}

export const opposite = ({ whenTrue, whenFalse, byDefault }: Truth): Truth => ({
  whenTrue: whenFalse,
  whenFalse: whenTrue,
  byDefault: byDefault === undefined ? undefined : !byDefault,
});

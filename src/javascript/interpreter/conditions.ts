import { asConfigured } from '../../analysis/domain/defaults.js';
import { FALSE, isNullish, isReference, isUnknown, TRUE, union } from '../../analysis/domain/values.js';
import { branch } from '../../analysis/state/frame.js';
import { decide, truthinessTest, truthOf, type Truth } from '../../analysis/taint/guards.js';
import { both, eitherOfSeveral, NO_GUARDS, takenByDefault, type Guards } from '../../analysis/taint/sanitizers.js';
import type { Atom, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { isOperation, unwrap } from '../../syntax/nodes.js';
import type { Machine } from '../machine.js';

const anyOf = (a: Guards | undefined, b: Guards | undefined): Guards | undefined =>
  a && b ? eitherOfSeveral(a, b) : (a ?? b);

/** All that holds on each side of a test, with what was known before it. */
export function sidesOf(machine: Machine, { whenTrue, whenFalse, byDefault }: Truth): Truth {
  const { guards } = machine.frame;
  if (byDefault !== undefined && machine.request)
    return { whenTrue: guards, whenFalse: guards, [byDefault ? 'whenTrue' : 'whenFalse']: takenByDefault(guards) };
  return { whenTrue: whenTrue && both(guards, whenTrue), whenFalse: whenFalse && both(guards, whenFalse), byDefault };
}

/** Evaluates a condition, and gives all that holds on each side of it. */
export function condition(machine: Machine, expression: TS.Expression): Truth {
  const node = unwrap(expression);
  if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.ExclamationToken) {
    const { whenTrue, whenFalse, byDefault } = condition(machine, node.operand);
    return { whenTrue: whenFalse, whenFalse: whenTrue, byDefault: byDefault === undefined ? undefined : !byDefault };
  }
  const isAnd = isOperation(node, ts.SyntaxKind.AmpersandAmpersandToken);
  if (!isAnd && !isOperation(node, ts.SyntaxKind.BarBarToken)) return sidesOf(machine, truthOf(machine.evaluate(node)));

  const { frame } = machine;
  const left = condition(machine, node.left);
  const onward = isAnd ? left.whenTrue : left.whenFalse;
  if (!onward) return left;
  const { guards, condition: before, neverReturns } = frame;
  if (left.whenTrue && left.whenFalse) frame.condition = frame.pathIf(node.left, `${isAnd}`, onward);
  frame.guards = onward;
  const right = condition(machine, node.right);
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
    ? { whenTrue: right.whenTrue, whenFalse: anyOf(left.whenFalse, right.whenFalse), byDefault }
    : { whenTrue: anyOf(left.whenTrue, right.whenTrue), whenFalse: right.whenFalse, byDefault };
}

/** Follows whichever sides can be taken. */
export function choose(
  machine: Machine,
  test: TS.Node,
  sides: Truth,
  ifTrue: () => Value | void,
  ifFalse: () => Value | void,
): Value {
  const { frame } = machine;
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

const isInput = ({ kind }: Atom): boolean => kind === 'input';

const isPresent = (atom: Atom): boolean | Value | undefined => {
  if (atom.kind === 'constant') return !isNullish(atom);
  if (atom.kind === 'input') return truthinessTest(atom);
  return isReference(atom) || atom.kind === 'text' || atom.kind === 'url' || atom.kind === 'guard' || undefined;
};

/** The alternatives of a value that are truthy, or that are falsy. */
function partOf(value: Value, { truthy }: { truthy: boolean }): Value {
  return value.flatMap((atom) => {
    if (atom.kind === 'constant') return Boolean(atom.value) === truthy ? [atom] : [];
    if (atom.kind === 'guard') return truthy ? TRUE : FALSE;
    return truthy ? [atom] : isReference(atom) || atom.kind === 'url' ? [] : FALSE;
  });
}

/** `left && right`, `left || right` or `left ?? right`. */
export function logical(
  machine: Machine,
  node: TS.BinaryExpression,
  operator: '&&' | '||' | '??',
  right: () => Value,
): Value {
  const left = machine.evaluate(node.left);
  const test = operator === '??' ? node.operatorToken : node.left;
  const sides = sidesOf(machine, operator === '??' ? decide(left, isPresent) : truthOf(left));
  const { guards } = machine.frame;
  const second = (): Value => {
    const value = right();
    const now = machine.frame.guards;
    // `name && test` is also false where the name is given, so being false does not show that it is absent.
    if (operator === '&&' && left.some(isInput) && truthOf(value).whenFalse === NO_GUARDS)
      return union(value, [{ kind: 'constant', value: false, under: now }]);
    if (now.subjects === guards.subjects || !left.some((atom) => atom.kind === 'guard')) return value;
    // An opaque boolean still speaks for the tests before it.
    const opaque = value.filter((atom) => isUnknown(atom, 'primitive'));
    return opaque.length > 0
      ? union(
          value.filter((atom) => !isUnknown(atom, 'primitive')),
          [...TRUE, ...FALSE],
        )
      : value;
  };
  if (operator === '&&') return choose(machine, test, sides, second, () => partOf(left, { truthy: false }));
  const first = (): Value =>
    asConfigured(operator === '??' ? left.filter((atom) => !isNullish(atom)) : partOf(left, { truthy: true }));
  return choose(machine, test, sides, first, second);
}

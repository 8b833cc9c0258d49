import { asConfigured } from '../../analysis/domain/defaults.js';
import { FALSE, isNullish, isReference, isUnknown, TRUE, union } from '../../analysis/domain/values.js';
import { choose, opposite, partOf, shortCircuit, sidesOf } from '../../analysis/operations/branches.js';
import { decide, truthinessTest, truthOf, type Truth } from '../../analysis/taint/guards.js';
import { NO_GUARDS } from '../../analysis/taint/sanitizers.js';
import type { Atom, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { isOperation, unwrap } from '../../syntax/nodes.js';
import type { Machine } from '../machine.js';

/** Evaluates a condition, and gives all that holds on each side of it. */
export function condition(machine: Machine, expression: TS.Expression): Truth {
  const node = unwrap(expression);
  if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.ExclamationToken)
    return opposite(condition(machine, node.operand));
  const isAnd = isOperation(node, ts.SyntaxKind.AmpersandAmpersandToken);
  if (!isAnd && !isOperation(node, ts.SyntaxKind.BarBarToken)) return sidesOf(machine, truthOf(machine.evaluate(node)));
  return shortCircuit(machine, isAnd ? 'and' : 'or', node.left, condition(machine, node.left), () =>
    condition(machine, node.right),
  );
}

const isInput = ({ kind }: Atom): boolean => kind === 'input';

const isPresent = (atom: Atom): boolean | Value | undefined => {
  if (atom.kind === 'constant') return !isNullish(atom);
  if (atom.kind === 'input') return truthinessTest(atom);
  return isReference(atom) || atom.kind === 'text' || atom.kind === 'url' || atom.kind === 'guard' || undefined;
};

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

import { asConfigured } from '../../analysis/domain/defaults.js';
import { FALSE, isNullish, isReference, isUnknown, NOTHING, TRUE, union } from '../../analysis/domain/values.js';
import { choose, opposite, partOf, shortCircuit, sidesOf } from '../../analysis/operations/branches.js';
import { isSelector } from '../../analysis/operations/comparisons.js';
import { decide, truthinessTest, truthOf, type Truth } from '../../analysis/taint/guards.js';
import { both, NO_GUARDS } from '../../analysis/taint/sanitizers.js';
import { inputsIn } from '../../analysis/taint/taints.js';
import type { Atom, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { initializerOf } from '../../syntax/expressions.js';
import { enclosingFunction, isOperation, unwrap } from '../../syntax/nodes.js';
import { hasKey } from '../builtins/objects.js';
import type { Machine } from '../machine.js';

const isPlainPath = (node: TS.Node): boolean =>
  ts.isPropertyAccessExpression(node)
    ? isPlainPath(node.expression)
    : ts.isIdentifier(node) || node.kind === ts.SyntaxKind.ThisKeyword;

/** The table and the key of `table[key]` or `map.get(key)`, or of a constant that holds one. Reading them again does nothing. */
function lookUpAt(node: TS.Expression): readonly [table: TS.Expression, key: TS.Expression] | undefined {
  const initializer = initializerOf(node);
  const written = initializer && initializer.parent.parent.flags & ts.NodeFlags.Const ? unwrap(initializer) : node;
  const callee = ts.isCallExpression(written) ? written.expression : undefined;
  const [table, key] = ts.isElementAccessExpression(written)
    ? [written.expression, written.argumentExpression]
    : callee && ts.isPropertyAccessExpression(callee) && callee.name.text === 'get'
      ? [callee.expression, (written as TS.CallExpression).arguments[0]]
      : [];
  const isInScope = written === node || enclosingFunction(written) === enclosingFunction(node);
  return table && key && isInScope && isPlainPath(table) && isPlainPath(unwrap(key)) ? [table, key] : undefined;
}

/** An entry that was found shows that its key is one of the table's. */
function withLookUp(machine: Machine, node: TS.Expression, truth: Truth): Truth {
  const [table, written] = (machine.request && truth.whenTrue && truth.whenFalse && lookUpAt(node)) || [];
  const key = written ? machine.evaluate(written) : NOTHING;
  if (!table || inputsIn(key).length === 0 || isSelector(key)) return truth;
  const owner = machine.evaluate(table);
  const isMap = owner.some((atom) => atom.kind === 'object' && atom.shape === 'map');
  if (!isMap && !ts.isElementAccessExpression(table.parent)) return truth;
  const found = truthOf(hasKey(machine, owner, key, node));
  return found.whenTrue === found.whenFalse
    ? truth
    : { whenTrue: both(truth.whenTrue!, found.whenTrue!), whenFalse: both(truth.whenFalse!, found.whenFalse!) };
}

/** Evaluates a condition, and gives all that holds on each side of it. */
export function condition(machine: Machine, expression: TS.Expression): Truth {
  const node = unwrap(expression);
  if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.ExclamationToken)
    return opposite(condition(machine, node.operand));
  const isAnd = isOperation(node, ts.SyntaxKind.AmpersandAmpersandToken);
  if (!isAnd && !isOperation(node, ts.SyntaxKind.BarBarToken))
    return sidesOf(machine, withLookUp(machine, node, truthOf(machine.evaluate(node))));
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

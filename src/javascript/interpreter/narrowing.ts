// `if (fault) return fault` does not return the `null` by which a validator says that all is well.
import { decisionsOf } from '../../analysis/conditions/paths.js';
import type { Atom, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf, namesIn } from '../../syntax/declarations.js';
import { findDeep } from '../../syntax/expressions.js';
import { unwrap } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import type { Machine } from '../machine.js';
import { condition } from './conditions.js';

const isStamped = (atom: Atom): boolean => atom.kind === 'constant' && atom.under !== undefined;

/** A flag, or a record of flags, that speaks for the guards under which it was chosen. */
const isVerdict = (atom: Atom): boolean =>
  atom.kind === 'object' ? [...atom.properties.values()].some(({ value }) => value.some(isStamped)) : isStamped(atom);

/** Whether a test reads only this variable, and can be evaluated again with no effect. */
const asksOnlyOf = (test: TS.Node, name: string): test is TS.Expression =>
  ts.isExpression(test) &&
  namesIn(test)
    .filter((it) => it !== 'undefined')
    .join() === name &&
  !findDeep(test, ts.isCallOrNewExpression);

/** The value of a returned constant, without the verdicts that the tests on the way here have ruled out. */
export function withoutRuledOut(machine: Machine, expression: TS.Expression, value: Value): Value {
  const name = unwrap(expression);
  if (value.length < 2 || !ts.isIdentifier(name) || !value.some(isVerdict)) return value;
  const { frame } = machine;
  const [cell, declaration] = [frame.scope.find(name.text), declarationOf(name)];
  if (!cell || !declaration || !(ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const)) return value;
  const decisions = decisionsOf(frame.condition).filter(
    ({ node }) => node.pos >= declaration.end && node.end <= name.pos,
  );
  const held = cell.value;
  const isPossible = (atom: Atom): boolean =>
    decisions.every((decision) => {
      const test = nodeOf(decision);
      if (!asksOnlyOf(test, name.text)) return true;
      cell.value = [atom];
      const sides = condition(machine, test);
      cell.value = held;
      return (decision.outcome ? sides.whenTrue : sides.whenFalse) !== undefined;
    });
  const possible = value.filter((atom) => !isVerdict(atom) || isPossible(atom));
  return possible.length > 0 ? possible : value;
}

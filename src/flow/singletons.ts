import { ts, type TS } from '../project/typescript.js';
import { isLazyAssignment } from '../syntax/lazy.js';
import { areTwins } from './heap.js';
import type { Machine } from './machine.js';
import type { Value } from './types.js';
import { isReference, unionOf } from './values.js';

/** The call that was analysed first may not be the one that runs first, so a few are kept where their arguments may differ. */
const MAX_VARIANTS = 3;

function takesNothing(node: TS.Expression): boolean {
  if (ts.isAwaitExpression(node)) return takesNothing(node.expression);
  return ts.isCallOrNewExpression(node) && !node.arguments?.length;
}

/**
 * What an assignment at start-up stores. The test of whether a singleton exists is never decided, so every call of its
 * getter would add an instance, and each method would then be analysed once for each. The earlier ones stand for it.
 */
export function asSingleton(machine: Machine, node: TS.BinaryExpression, value: Value): Value {
  if (machine.request || !value.some(isReference) || ts.isElementAccessExpression(node.left)) return value;
  if (!isLazyAssignment(node)) return value;
  const held = machine.evaluate(node.left);
  const most = takesNothing(node.right) ? 1 : MAX_VARIANTS;
  return unionOf(value, (atom) => {
    const twins =
      'node' in atom && isReference(atom) && !held.includes(atom) ? held.filter((other) => areTwins(other, atom)) : [];
    return twins.length >= most ? twins : [atom];
  });
}

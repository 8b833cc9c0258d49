import type { TS } from '../project/typescript.js';
import { isLazyAssignment, takesNothing } from '../syntax/lazy.js';
import { codeIn } from './code.js';
import { areTwins } from './heap.js';
import type { Machine } from './machine.js';
import type { Atom, Value } from './types.js';
import { isReference, unionOf } from './values.js';

/** The call that was analysed first may not be the one that runs first, so a few are kept where their arguments may differ. */
const MAX_VARIANTS = 3;

/** For each instance that was kept, the assignment that stored it and the code that it held then. */
const kept = new WeakMap<Atom, { node: TS.Node; code: ReadonlySet<number> }>();

/** With the code of the instances that it was built from. */
function codeOf(atom: Atom): Set<number> {
  const fields = atom.kind === 'object' ? [...atom.properties.values()].flatMap(({ value }) => value) : [];
  return codeIn([atom, ...fields], new Set());
}

/**
 * What an assignment at start-up stores. The test of whether a singleton exists is never decided, so every call of its
 * getter would add an instance, and each method would then be analysed once for each. The earlier ones stand for it,
 * unless it brings code that they lack.
 */
export function asSingleton(machine: Machine, node: TS.BinaryExpression, value: Value): Value {
  if (machine.request || !value.some(isReference) || !isLazyAssignment(node)) return value;
  const held = machine.evaluate(node.left);
  const most = takesNothing(node.right) ? 1 : MAX_VARIANTS;
  return unionOf(value, (atom) => {
    if (!('node' in atom) || !isReference(atom) || held.includes(atom)) return [atom];
    const twins = held.filter((other) => kept.get(other)?.node === node && areTwins(other, atom));
    const code = codeOf(atom);
    const isKnown = (place: number): boolean => twins.some((twin) => kept.get(twin)!.code.has(place));
    if (twins.length >= most && [...code].every(isKnown)) return twins;
    kept.set(atom, { node, code });
    return [atom];
  });
}

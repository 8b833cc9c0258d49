import { constant, PRIMITIVE, unionOf } from '../../analysis/domain/values.js';
import { booleanOf } from '../../analysis/operations/comparisons.js';
import { truthOf } from '../../analysis/taint/guards.js';
import type { Atom, Value } from '../../analysis/types.js';
import type { Machine } from '../machine.js';

/** Whether the caller has sent the option that gives an address or a shell. Undefined for any other value. */
export function choiceTest(machine: Machine, value: Value): Value | undefined {
  const isChoice = (atom: Atom): boolean =>
    atom.kind === 'input' && machine.catalog.choices.has(atom.path.at(-1) ?? '');
  return value.length > 0 && value.every(isChoice) ? booleanOf(truthOf(value)) : undefined;
}

export function typeOf(value: Value): Value {
  return unionOf(value, (atom) => {
    if (atom.kind === 'constant') return constant(typeof atom.value);
    if (atom.kind === 'function' || atom.kind === 'native') return constant('function');
    if (atom.kind === 'object') return constant(atom.shape === 'class' ? 'function' : 'object');
    return atom.kind === 'url' ? constant('object') : PRIMITIVE;
  });
}

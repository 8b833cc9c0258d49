import { COMPARISONS_PER, workDone } from '../limits.js';
import type { Atom, Value } from '../types.js';
import { isFunction, isReference, nextId } from './values.js';

const ids = new WeakMap<object, number>();

export function idOf(key: object): number {
  let id = ids.get(key);
  if (id === undefined) ids.set(key, (id = nextId()));
  return id;
}

/** Whether there is code in the value: a function or a class, or an object that holds one. */
export function holdsCode(value: Value, depth = 2): boolean {
  for (const atom of value) {
    if (isFunction(atom)) return true;
    if (atom.kind !== 'object') continue;
    if (atom.shape === 'class') return true;
    if (depth === 0) continue;
    workDone.comparisons += COMPARISONS_PER.object;
    for (const cell of atom.properties.values()) if (holdsCode(cell.value, depth - 1)) return true;
    for (const item of atom.items) if (holdsCode(item, depth - 1)) return true;
  }
  return false;
}

const MAX_CAPTURE_DEPTH = 5;

/**
 * Adds the places of the code that a value is, holds or has captured. Two builds of one server agree in these, and two
 * servers do not. `walked` has the closures and long-lived instances whose code is in `found` already.
 */
export function codeIn(value: Value, found: Set<number>, walked?: Set<Atom>): Set<number> {
  const depths = new Map<Atom, number>(value.map((atom) => [atom, 0]));
  for (const [atom, depth] of depths) {
    const look = (inner: Value): void => {
      for (const one of inner)
        if (isReference(one) && !depths.has(one) && depth < MAX_CAPTURE_DEPTH) depths.set(one, depth + 1);
    };
    if (atom.kind === 'native') look(atom.target);
    else if (atom.kind === 'function') {
      if (walked && walked.size === walked.add(atom).size) continue;
      found.add(idOf(atom.node));
      // The last two scopes are the module's, which every closure in it shares.
      for (let scope = atom.scope; scope.parent?.parent; scope = scope.parent)
        for (const cell of scope.variables.values()) look(cell.value);
    } else if (atom.kind === 'object') {
      if (atom.inherits.length > 0 || atom.shape === 'class') found.add(idOf(atom.node));
      if (atom.shape === 'class' || (atom.inherits.length > 0 && depth > 0)) continue;
      if (atom.shared && atom.inherits.length > 0 && walked && walked.size === walked.add(atom).size) continue;
      for (const item of atom.items) look(item);
      for (const cell of atom.properties.values()) look(cell.value);
    }
  }
  return found;
}

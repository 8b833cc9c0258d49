// Reads objects without running any of their code.

import { tagged } from '../taint/taints.js';
import type { Cell, LibraryCall, LibraryValue, ObjectValue, Value } from '../types.js';
import {
  isExactly,
  isReference,
  isUnknown,
  mayBeUnknown,
  merge,
  UNDEFINED,
  union,
  unionOf,
  UNKNOWN,
} from './values.js';

/** A cell's value, with no regard to who reads it. */
export function settled(cell: Cell): Value {
  const { lazy } = cell;
  if (!lazy) return cell.value;
  cell.lazy = undefined;
  const value = lazy();
  // An import in a cycle, or of a variable, may read differently next time.
  if (mayBeUnknown(value, 'any') || mayBeUnknown(value, 'later') || isExactly(value, undefined)) cell.lazy = lazy;
  else cell.value = value;
  return value;
}

/** A property as a library would find it, without running getters. Open values give themselves back as unknown. */
export function peek(value: Value, name: string, depth = 0): Value {
  return unionOf(value, (atom) => {
    if (atom.kind === 'constant' || isUnknown(atom, 'later')) return UNDEFINED;
    if (atom.kind !== 'object')
      return atom.kind === 'text' || atom.kind === 'url' || isReference(atom) ? UNDEFINED : UNKNOWN;
    const cell = atom.properties.get(name);
    if (cell) return settled(cell);
    const inherited = atom.fallback.length > 0 && depth < 4 ? peek(atom.fallback, name, depth + 1) : UNDEFINED;
    return union(inherited, atom.others.value);
  });
}

/** A dotted path of properties. */
export const peekPath = (value: Value, path: string): Value =>
  path.split('.').reduce((inner, name) => peek(inner, name), value);

export const itemsOf = (object: ObjectValue): Value => union(merge(object.items), object.others.value);

/** The data that decides how many elements it has. */
export function sizeOf(value: Value): Value {
  return unionOf(value, (atom) =>
    atom.kind === 'input' ? [tagged(atom, 'length')] : atom.kind === 'object' ? atom.sizedBy : [],
  );
}

/** The list that it surely is, with every element known. */
export function exactList(value: Value): ObjectValue | undefined {
  const [only] = value;
  return value.length === 1 && only?.kind === 'object' && only.shape === 'array' && only.exact ? only : undefined;
}

/** The calls that made this value, the nearest first: for `axios.create().get().data`, `get` and then `create`. */
export function originsOf(library: LibraryValue): LibraryCall[] {
  const calls: LibraryCall[] = [];
  for (let call = library.origin; call; call = call.callee.origin) calls.push(call);
  return calls;
}

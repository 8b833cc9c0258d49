import type { Checks } from './checks.js';
import { dataIn, stamp } from './data.js';
import { copyObject } from './heap.js';
import type { Request } from './machine.js';
import type { Atom, ObjectValue, Value } from './values.js';

const MAX_DEPTH = 4;

const isRecord = (atom: Atom): atom is ObjectValue =>
  atom.kind === 'object' && atom.inherits.length === 0 && (atom.shape === 'plain' || atom.shape === 'array');

/** Writes a function's checks into what it returns. A validator's `{ ok: true }` speaks for them as `true` does. */
export function stampDeeply(value: Value, checks: Checks, before: Checks, firstId: number, depth = 0): Value {
  return stamp(value, checks, before).map((atom) => {
    if (!isRecord(atom) || atom.shared || depth >= MAX_DEPTH) return atom;
    const isVerdict = depth === 0 && atom.id > firstId && atom.shape === 'plain';
    const isAffected = (): boolean => dataIn([atom]).some((data) => checks.subjects.has(data.subject));
    if (isVerdict) {
      for (const cell of atom.properties.values()) cell.value = stampDeeply(cell.value, checks, before, firstId, 1);
      return atom;
    }
    return isAffected() ? copyObject(atom, (inner) => stampDeeply(inner, checks, before, firstId, depth + 1)) : atom;
  });
}

/** Each caller gets its own copy of a new list or record, since it may go on to fill it. */
export function freshCopy(value: Value, firstId: number, depth = 0): Value {
  const isFresh = (atom: Atom): atom is ObjectValue =>
    atom.kind === 'object' && atom.id > firstId && !atom.shared && atom.inherits.length === 0;
  if (depth >= 2 || !value.some(isFresh)) return value;
  return value.map((atom) =>
    isFresh(atom) ? copyObject(atom, (inner) => freshCopy(inner, firstId, depth + 1)) : atom,
  );
}

/** Whether the value has an instance or a closure made since `firstId`, whose state no copy can separate. */
export function holdsNewState(value: Value, firstId: number, request: Request | undefined, depth = 0): boolean {
  return value.some((atom) => {
    if (atom.kind === 'function') return atom.id > firstId;
    if (atom.kind !== 'object' || atom.id < firstId || (request && atom.shared)) return false;
    if (atom.inherits.length > 0 || (!request && atom.properties.size + atom.items.length === 0)) return true;
    if (depth > 0) return false;
    for (const cell of atom.properties.values()) if (holdsNewState(cell.value, firstId, request, 1)) return true;
    return false;
  });
}

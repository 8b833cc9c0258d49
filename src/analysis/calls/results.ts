import { copyObject } from '../state/heap.js';
import type { Request } from '../state/memory.js';
import type { Guards, Sanitization } from '../taint/sanitizers.js';
import { sanitized, sizeTaintsIn, stamp, withGuards } from '../taint/taints.js';
import type { Atom, ObjectValue, OwnObject, Value } from '../types.js';

const MAX_DEPTH = 4;

const isRecord = (atom: Atom): atom is ObjectValue =>
  atom.kind === 'object' && atom.inherits.length === 0 && (atom.shape === 'plain' || atom.shape === 'array');

/** The same records, with what is known of the size of their data written into it. */
function withSizes(value: Value, guards: Guards, copies: Map<Atom, Atom>, depth: number): Value {
  return withGuards(value, guards).map((atom) => {
    if (!isRecord(atom) || atom.shared || depth >= MAX_DEPTH) return atom;
    if (!copies.has(atom)) {
      const isAffected = sizeTaintsIn([atom]).some(
        (taint) => sanitized(taint, guards.subjects.get(taint.subject)) !== taint,
      );
      copies.set(atom, atom);
      if (isAffected)
        copies.set(
          atom,
          copyObject(atom, (inner) => withSizes(inner, guards, copies, depth + 1)),
        );
    }
    return copies.get(atom)!;
  });
}

const isVerdict = (atom: Atom): boolean =>
  atom.kind === 'guard' || (atom.kind === 'constant' && (atom.value === true || !atom.value));

/** Writes a function's guards into what it returns. A validator's `{ ok: true }` or `[true, '']` speaks for them as `true` does. */
export function stampResult(value: Value, guards: Guards, before: Guards, firstId: number): Value {
  for (const atom of value) {
    if (atom.kind !== 'object' || atom.id < firstId || atom.shared) continue;
    // The function made the record, so it is still its own.
    const own = atom as OwnObject;
    const stamped = (part: Value): Value => (part.some(isVerdict) ? stamp(part, guards, before) : part);
    for (const cell of own.properties.values())
      cell.value = isRecord(own) ? stamp(cell.value, guards, before) : stamped(cell.value);
    if (own.exact && own.items.length > 0) own.items = own.items.map(stamped);
  }
  const isNewSize = ([subject, sanitization]: [string, Sanitization]): boolean =>
    subject.startsWith('#') && before.subjects.get(subject) !== sanitization;
  return stamp([...guards.subjects].some(isNewSize) ? withSizes(value, guards, new Map(), 0) : value, guards, before);
}

/** Each caller gets its own copy of a new list or record, since it may go on to fill it. */
export function freshCopy(value: Value, firstId: number, depth = 0): Value {
  let copy: Atom[] | undefined;
  for (let index = 0; index < value.length; index++) {
    const atom = value[index]!;
    if (atom.kind !== 'object' || atom.id <= firstId || atom.shared || atom.inherits.length > 0) continue;
    (copy ??= value.slice())[index] = copyObject(atom, depth > 0 ? undefined : (inner) => freshCopy(inner, firstId, 1));
  }
  return copy ?? value;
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

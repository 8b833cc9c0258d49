// What an object holds, and how sure that is.

import { isFunction, LATER, NOTHING, union } from '../../analysis/domain/values.js';
import { ownTaints } from '../../analysis/operations/data.js';
import { contains } from '../../analysis/places.js';
import type { Frame } from '../../analysis/state/frame.js';
import { noteMutation, noteRead, store } from '../../analysis/state/heap.js';
import type { Atom, Cell, ObjectValue, Value } from '../../analysis/types.js';
import { memo } from '../../util/memo.js';
import { type Machine } from '../machine.js';

/** A list, a tuple, a set or a dictionary. */
export const isCollection = (atom: Atom): atom is ObjectValue & { shape: 'array' | 'set' | 'plain' } =>
  atom.kind === 'object' && atom.inherits.length === 0 && atom.shape !== 'class' && atom.shape !== 'module';

const isNameOrCode = (value: Value): boolean =>
  value.every(
    (atom) => isFunction(atom) || (atom.kind === 'constant' && typeof atom.value === 'string' && atom.value !== ''),
  );

export const isFixed = (value: Value): boolean => value.length > 0 && value.every((atom) => atom.kind === 'constant');

/** A loop's body is analysed once, so an earlier turn may have changed an object that was made before the loop. */
function outlivesTurn({ frame }: Machine, object: ObjectValue): boolean {
  for (let outer: Frame | undefined = frame; outer; outer = outer.parent) {
    if (outer.loop && !contains(outer.loop.node, object.node)) return true;
    if (outer.firstId < object.id) break;
  }
  return false;
}

/** A value from an object, as this request may find it. Code that has not run yet may change what is shared. */
export function asFound(
  machine: Machine,
  object: ObjectValue,
  value: Value,
  { mayChange }: { mayChange: boolean },
): Value {
  if (!object.shared) return mayChange && isFixed(value) && outlivesTurn(machine, object) ? union(value, LATER) : value;
  if (mayChange) noteRead(machine, object.others);
  return ownTaints(machine, mayChange && !isNameOrCode(value) ? union(value, LATER) : value);
}

/** Stores a value under a name or a constant key. An object that this function made has only the latest. */
export function setProperty(machine: Machine, object: ObjectValue, name: string, value: Value): Cell {
  const { frame } = machine;
  const cell = memo(noteMutation(machine, object).properties, name, (): Cell => ({ value: NOTHING }));
  const isOwn = !object.shared && object.id > frame.firstId && cell.value.length > 0 && !frame.loop;
  if (isOwn) frame.assign(cell, value);
  else store(machine, object, cell, value);
  return cell;
}

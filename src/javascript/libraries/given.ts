import { itemsOf } from '../../analysis/domain/objects.js';
import { isFunction, NOTHING, unionOf } from '../../analysis/domain/values.js';
import type { Value } from '../../analysis/types.js';
import { ts } from '../../project/typescript.js';
import { nodeOf } from '../../syntax/places.js';

const MAX_OPTION_CALLBACKS = 12;

/** The functions that outside code is handed, directly or in an options object. */
export function functionsIn(value: Value, depth = 2): Value {
  return unionOf(value, (atom) => {
    if (isFunction(atom)) return atom.kind === 'function' && ts.isGetAccessor(nodeOf(atom)) ? NOTHING : [atom];
    if (atom.kind !== 'object' || depth === 0 || atom.inherits.length > 0) return NOTHING;
    if (atom.shape === 'array') return functionsIn(itemsOf(atom), depth - 1);
    // A record that holds many functions is a service, and the library will not call them all.
    const held =
      atom.shape === 'plain'
        ? unionOf(atom.properties.values(), (cell) => functionsIn(cell.value, depth - 1))
        : NOTHING;
    return held.length > MAX_OPTION_CALLBACKS ? NOTHING : held;
  });
}

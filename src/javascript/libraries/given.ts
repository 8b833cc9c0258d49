import { itemsOf, peek } from '../../analysis/domain/objects.js';
import { atomsOf, isFunction, NOTHING, PRIMITIVE, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { newRecord } from '../../analysis/state/heap.js';
import type { CallSite } from '../../analysis/state/memory.js';
import type { Value } from '../../analysis/types.js';
import { ts } from '../../project/typescript.js';
import { nodeOf } from '../../syntax/places.js';
import type { Machine } from '../machine.js';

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

/** Runs the `fetch` in an unknown client's options, which is not known to get a deadline. Gives what it ran. */
export function runTransports(machine: Machine, options: Value, site: CallSite): Value {
  const { library, node } = site;
  if (!library || library.api.vendor || library.callee.known) return NOTHING;
  const transports = peek(atomsOf(options, 'object'), 'fetch').filter(isFunction);
  if (transports.length === 0) return NOTHING;
  machine.call(
    transports,
    UNKNOWN,
    [PRIMITIVE, newRecord(machine, node, { method: PRIMITIVE, headers: UNKNOWN, body: UNKNOWN })],
    site,
  );
  return transports;
}

import { idOf } from '../../analysis/domain/code.js';
import { atomsOf, LATER, union } from '../../analysis/domain/values.js';
import { schemaOfMember } from '../../analysis/schemas/shapes.js';
import { validated } from '../../analysis/schemas/validated.js';
import { copyObject } from '../../analysis/state/heap.js';
import { newInput, sanitized, tagged } from '../../analysis/taint/taints.js';
import type { InputTaint, Value } from '../../analysis/types.js';
import type { TS } from '../../project/typescript.js';
import type { Machine } from '../machine.js';

/** What `schema.parse(value)` gives. */
export function parsedBy(machine: Machine, schema: Value, value: Value, node: TS.Node): Value {
  if (schema.length === 0) return value;
  return value.map((atom) => {
    if (atom.kind === 'input' && !atom.selects) {
      const key = `parsed by ${schema.map(idOf).join()}`;
      const parsed =
        (atom.views.get(key) as InputTaint | undefined) ??
        validated(machine, newInput(atom.subject, atom.path, union(schema, atom.schema)), node);
      atom.views.set(key, parsed);
      return sanitized(atom.tags.reduce(tagged, parsed), atom.sanitized);
    }
    // An object schema drops the fields that it does not name.
    if (atom.kind === 'size') return tagged(atom, 'picked');
    if (atom.kind !== 'object' || atom.shape !== 'plain' || !machine.request) return atom;
    const copy = copyObject(atom);
    for (const [name, cell] of copy.properties) {
      cell.value = cell.value.flatMap((inner) =>
        inner.kind === 'input' ? parsedBy(machine, schemaOfMember(schema, name), [inner], node) : [inner],
      );
    }
    const copiedFrom = atomsOf(copy.others.value, 'input').flatMap((input) => input.parent ?? []);
    copy.others.value = copy.others.value.filter((inner) => inner.kind !== 'input' || !inner.parent);
    // The schema may fill in defaults, so a missing property is not surely missing.
    copy.fallback = union(parsedBy(machine, schema, union(atomsOf(copy.fallback, 'input'), copiedFrom), node), LATER);
    return copy;
  });
}

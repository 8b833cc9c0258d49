import { idOf } from '../../analysis/domain/code.js';
import { peek } from '../../analysis/domain/objects.js';
import { atomsOf, LATER, NOTHING, union } from '../../analysis/domain/values.js';
import { plainInput } from '../../analysis/operations/data.js';
import { fieldsIn } from '../../analysis/schemas/fields.js';
import { schemaOfMember } from '../../analysis/schemas/shapes.js';
import { stepsOf } from '../../analysis/schemas/steps.js';
import { validated } from '../../analysis/schemas/validated.js';
import { copyObject } from '../../analysis/state/heap.js';
import { both, guarded, NO_GUARDS, type Guards } from '../../analysis/taint/sanitizers.js';
import { newInput, sanitized, tagged } from '../../analysis/taint/taints.js';
import type { InputTaint, Value } from '../../analysis/types.js';
import { SCHEMA_WORDS } from '../../catalog/libraries/schemas.js';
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

/** Steps after which what a schema gives is not what it was given. */
const changesInput = (schema: Value): boolean =>
  stepsOf(schema).some(({ name }) => SCHEMA_WORDS.conversions.has(name) || SCHEMA_WORDS.repairs.has(name));

/** What holds of the input in a value itself, and not only of the result, once the schema has accepted it. */
export function acceptedBy(machine: Machine, schema: Value, value: Value, node: TS.Node, depth = 0): Guards {
  const [atom, other] = value;
  if (!atom || other || schema.length !== 1 || changesInput(schema)) return NO_GUARDS;
  if (atom.kind === 'input' && (atom.selects || atom.tags.length > 0)) return NO_GUARDS;
  const fields = [...fieldsIn(schema).named];
  if (fields.length === 0) {
    const [parsed] = atom.kind === 'input' ? atomsOf(parsedBy(machine, schema, value, node), 'input') : [];
    return parsed?.sanitized ? guarded([parsed.subject], parsed.sanitized.sanitizers) : NO_GUARDS;
  }
  const memberOf = (name: string): Value => {
    if (atom.kind === 'input') return [plainInput(machine, `${atom.subject}.${name}`, [...atom.path, name], atom)];
    return atom.kind === 'object' ? peek(value, name) : NOTHING;
  };
  const shown = depth > 0 ? [] : fields.map(([name, field]) => acceptedBy(machine, field, memberOf(name), node, 1));
  return shown.reduce(both, NO_GUARDS);
}

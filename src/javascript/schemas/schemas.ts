import { idOf } from '../../analysis/domain/code.js';
import { atomsOf, LATER, NOTHING, union } from '../../analysis/domain/values.js';
import { hasParts, schemaOfMember } from '../../analysis/schemas/shapes.js';
import { isJsonSchema, stepsOf } from '../../analysis/schemas/steps.js';
import { copyObject } from '../../analysis/state/heap.js';
import { newInput, sanitized, tagged, viewOf } from '../../analysis/taint/taints.js';
import type { InputTaint, Value } from '../../analysis/types.js';
import type { TS } from '../../project/typescript.js';
import type { Machine } from '../machine.js';
import { validated } from './sanitizers.js';

/** The one input with this subject and no schema. */
export function plainInput(
  machine: Machine,
  subject: string,
  path: readonly string[],
  parent?: InputTaint,
): InputTaint {
  const { inputs } = machine.memory;
  if (!inputs.has(subject)) inputs.set(subject, newInput(subject, path, NOTHING, parent));
  return inputs.get(subject)!;
}

const MAX_PATH = 6;

/** A property of the input; `*` is any item or property. */
export function inputMember(machine: Machine, input: InputTaint, name: string, node: TS.Node): InputTaint {
  if (input.path.length >= MAX_PATH) return input;
  const key = `.${name}`;
  let member = input.views.get(key) as InputTaint | undefined;
  if (!member) {
    const [subject, path, schema] = [input.subject + key, [...input.path, name], schemaOfMember(input.schema, name)];
    member = validated(machine, newInput(subject, path, schema, input), node);
    // Once a string or number has been validated, its schema has no more to say.
    if (
      (name !== '*' || input.schema.length === 0) &&
      !stepsOf(schema).some(hasParts) &&
      !schema.some((atom) => atom.kind === 'object' && !isJsonSchema(atom))
    ) {
      member = viewOf(plainInput(machine, subject, path, input), member.tags, member.sanitized);
    }
    input.views.set(key, member);
  }
  return machine.frame.deferred.read(member);
}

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

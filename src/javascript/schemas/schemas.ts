import { idOf } from '../../analysis/domain/code.js';
import {
  atomsOf,
  definedPart,
  LATER,
  merge,
  NOTHING,
  onlyConstant,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { cleared, newInput, tagged, viewOf } from '../../analysis/taint/data.js';
import type { Atom, Input, ObjectValue, Value } from '../../analysis/types.js';
import { SCHEMA_WORDS } from '../../catalog/libraries/schemas.js';
import type { TS } from '../../project/typescript.js';
import type { Machine } from '../machine.js';
import { copyObject, itemsOf, peek } from '../objects/heap.js';
import { validated } from './sanitizers.js';
import { hasStep, isJsonSchema, schemaOfItems, stepsOf, type Step } from './steps.js';

/** The objects that map a schema's property names to their schemas. */
export function shapesOf(schema: Value, depth = 0): ObjectValue[] {
  if (depth > 6) return [];
  const raw = atomsOf(schema, 'object').filter((object) => object.shape === 'plain' && !isJsonSchema(object));
  const nested = stepsOf(schema).flatMap(({ name, args }) => {
    if (SCHEMA_WORDS.objects.has(name)) return shapesOf(merge(args), depth + 1);
    return SCHEMA_WORDS.choices.has(name) ? shapesOf(unionOf(atomsOf(merge(args), 'object'), itemsOf), depth + 1) : [];
  });
  return [...raw, ...nested];
}

function schemaOfMember(schema: Value, name: string): Value {
  if (name !== '*') {
    return unionOf(shapesOf(schema), (shape) => definedPart(union(peek([shape], name), peek([shape], `${name}?`))));
  }
  return schemaOfItems(stepsOf(schema));
}

/** Whether its schema says that it is an object. Only the whole input is described by a bare record of schemas. */
export function isRecord({ schema, path }: Input): boolean {
  const steps = stepsOf(schema);
  if (hasStep(steps, SCHEMA_WORDS.choices) || hasStep(steps, SCHEMA_WORDS.reshaping)) return false;
  if (hasStep(steps, SCHEMA_WORDS.opening)) return true;
  return (path.length === 0 || steps.length > 0) && shapesOf(schema).length > 0;
}

/** Whether a key that the schema does not name is dropped or refused. */
function isClosed(schema: Atom, isWhole: boolean): boolean {
  const steps = stepsOf([schema]);
  if (schema.kind === 'object' && isJsonSchema(schema))
    return onlyConstant(peek([schema], 'additionalProperties'))?.value === false;
  if (schema.kind !== 'library') return schema.kind === 'object' && isWhole;
  const mayOpen = ({ name, args }: Step): boolean =>
    SCHEMA_WORDS.opening.has(name) ||
    SCHEMA_WORDS.reshaping.has(name) ||
    (SCHEMA_WORDS.objects.has(name) && merge(args).includes(UNKNOWN[0]!));
  return SCHEMA_WORDS.closedLibraries.has(schema.path.split('.')[0]!) && steps.some(hasParts) && !steps.some(mayOpen);
}

/** Whether the caller can send this member, and if so whether the schema offers it. */
export function allowsMember({ schema, path }: Input, name: string): 'named' | 'unnamed' | undefined {
  const shapes = shapesOf(schema);
  if (shapes.some(({ properties }) => properties.has(name) || properties.has(`${name}?`))) return 'named';
  const isSeen = shapes.every(({ fallback, others }) => fallback.length + others.value.length === 0);
  return isSeen && schema.some((atom) => isClosed(atom, path.length === 0)) ? undefined : 'unnamed';
}

/** The one input with this subject and no schema. */
export function plainInput(machine: Machine, subject: string, path: readonly string[], parent?: Input): Input {
  const { inputs } = machine.memory;
  if (!inputs.has(subject)) inputs.set(subject, newInput(subject, path, NOTHING, parent));
  return inputs.get(subject)!;
}

const hasParts = (step: Step): boolean =>
  SCHEMA_WORDS.objects.has(step.name) ||
  SCHEMA_WORDS.choices.has(step.name) ||
  SCHEMA_WORDS.containers.has(step.name) ||
  (SCHEMA_WORDS.alternatives.has(step.name) && schemaOfItems([step]).length > 0);

const MAX_PATH = 6;

/** A property of the input; `*` is any item or property. */
export function inputMember(machine: Machine, input: Input, name: string, node: TS.Node): Input {
  if (input.path.length >= MAX_PATH) return input;
  const key = `.${name}`;
  let member = input.views.get(key) as Input | undefined;
  if (!member) {
    const [subject, path, schema] = [input.subject + key, [...input.path, name], schemaOfMember(input.schema, name)];
    member = validated(machine, newInput(subject, path, schema, input), node);
    // Once a string or number has been validated, its schema has no more to say.
    if (
      (name !== '*' || input.schema.length === 0) &&
      !stepsOf(schema).some(hasParts) &&
      !schema.some((atom) => atom.kind === 'object' && !isJsonSchema(atom))
    ) {
      member = viewOf(plainInput(machine, subject, path, input), member.tags, member.cleared);
    }
    input.views.set(key, member);
  }
  return machine.frame.latent.read(member);
}

/** What `schema.parse(value)` gives. */
export function parsedBy(machine: Machine, schema: Value, value: Value, node: TS.Node): Value {
  if (schema.length === 0) return value;
  return value.map((atom) => {
    if (atom.kind === 'input' && !atom.selects) {
      const key = `parsed by ${schema.map(idOf).join()}`;
      const parsed =
        (atom.views.get(key) as Input | undefined) ??
        validated(machine, newInput(atom.subject, atom.path, union(schema, atom.schema)), node);
      atom.views.set(key, parsed);
      return cleared(atom.tags.reduce(tagged, parsed), atom.cleared);
    }
    // An object schema drops the fields that it does not name.
    if (atom.kind === 'bulk') return tagged(atom, 'picked');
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

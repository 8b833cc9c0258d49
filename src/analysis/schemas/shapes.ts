// Which members a schema describes, and which it lets through.

import { SCHEMA_WORDS } from '../../catalog/libraries/schemas.js';
import { itemsOf, peek } from '../domain/objects.js';
import { atomsOf, definedPart, mayBeUnknown, merge, onlyConstant, union, unionOf } from '../domain/values.js';
import type { Atom, InputTaint, ObjectValue, Value } from '../types.js';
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

export function schemaOfMember(schema: Value, name: string): Value {
  if (name !== '*') {
    return unionOf(shapesOf(schema), (shape) => definedPart(union(peek([shape], name), peek([shape], `${name}?`))));
  }
  return schemaOfItems(stepsOf(schema));
}

/** Whether its schema says that it is an object. Only the whole input is described by a bare record of schemas. */
export function isRecord({ schema, path }: InputTaint): boolean {
  const steps = stepsOf(schema);
  if (hasStep(steps, SCHEMA_WORDS.choices) || hasStep(steps, SCHEMA_WORDS.reshaping)) return false;
  if (hasStep(steps, SCHEMA_WORDS.opening)) return true;
  return (path.length === 0 || steps.length > 0) && shapesOf(schema).length > 0;
}

/** Whether a key that the schema does not name is dropped or refused. */
function isClosed(schema: Atom, { isWhole }: { isWhole: boolean }): boolean {
  const steps = stepsOf([schema]);
  if (schema.kind === 'object' && isJsonSchema(schema))
    return onlyConstant(peek([schema], 'additionalProperties'))?.value === false;
  if (schema.kind !== 'library') return schema.kind === 'object' && isWhole;
  const mayOpen = ({ name, args }: Step): boolean =>
    SCHEMA_WORDS.opening.has(name) ||
    SCHEMA_WORDS.reshaping.has(name) ||
    (SCHEMA_WORDS.objects.has(name) && mayBeUnknown(merge(args), 'any'));
  return SCHEMA_WORDS.closedLibraries.has(schema.path.split('.')[0]!) && steps.some(hasParts) && !steps.some(mayOpen);
}

/** Whether the caller can send this member, and if so whether the schema offers it. */
export function allowsMember({ schema, path }: InputTaint, name: string): 'named' | 'unnamed' | undefined {
  const shapes = shapesOf(schema);
  if (shapes.some(({ properties }) => properties.has(name) || properties.has(`${name}?`))) return 'named';
  const isSeen = shapes.every(({ fallback, others }) => fallback.length + others.value.length === 0);
  return isSeen && schema.some((atom) => isClosed(atom, { isWhole: path.length === 0 })) ? undefined : 'unnamed';
}

/** Whether it has no keys but those that its schema names. */
export function hasFixedKeys(input: InputTaint): boolean {
  const { schema, tags } = input;
  // The steps of a schema that is merged in, or is one of a choice, are not among these.
  const takesSchemas = ({ name, args }: Step): boolean =>
    SCHEMA_WORDS.choices.has(name) || (SCHEMA_WORDS.objects.has(name) && atomsOf(merge(args), 'library').length > 0);
  return (
    tags.length === 0 &&
    shapesOf(schema).length > 0 &&
    allowsMember(input, '*') === undefined &&
    !stepsOf(schema).some(takesSchemas)
  );
}

export const hasParts = (step: Step): boolean =>
  SCHEMA_WORDS.objects.has(step.name) ||
  SCHEMA_WORDS.choices.has(step.name) ||
  SCHEMA_WORDS.containers.has(step.name) ||
  (SCHEMA_WORDS.alternatives.has(step.name) && schemaOfItems([step]).length > 0);

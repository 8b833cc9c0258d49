import { SCHEMA_WORDS } from '../../catalog/libraries/schemas.js';
import { perObject } from '../../util/memo.js';
import { onlyString } from '../domain/text.js';
import { atomsOf, merge, NOTHING, unionOf } from '../domain/values.js';
import type { Atom, LibraryValue, ObjectValue, Value } from '../types.js';

/** One call in the making of a schema, such as `max(5)`. Schema libraries agree closely on these names. */
export interface Step {
  name: string;
  args: readonly Value[];
}

export const hasStep = (steps: readonly Step[], names: ReadonlySet<string>): boolean =>
  steps.some(({ name }) => names.has(name));

const lastName = (path: string): string => /(\w+)\W*$/.exec(path)?.[1] ?? '';

/** A JSON Schema, or a TypeBox option object, read as the calls that would make it. */
function keywordSteps(schema: ObjectValue): Step[] {
  return [...schema.properties].map(([keyword, { value }]) => {
    if (keyword === 'type') return { name: onlyString(value) ?? '', args: [] };
    return { name: keyword === 'properties' ? 'object' : keyword === 'items' ? 'array' : keyword, args: [value] };
  });
}

/** ArkType's `'1 <= number <= 100'`. */
function definitionSteps(definition: string): Step[] {
  const names = [
    /^\s*(?:'[^']*'\s*\|?\s*)+$|^boolean$/.test(definition) && 'enum',
    /\bnumber\b(?![.\w]*\[)/.test(definition) && 'number',
    /[a-z\]]\s*<=?\s*\d/.test(definition) && 'max',
  ];
  return names.flatMap((name) => (name ? [{ name, args: [] }] : []));
}

const stepsOfLibrary: (schema: LibraryValue) => Step[] = perObject((schema) => {
  const steps: Step[] = [];
  for (let call = schema.origin; call; call = call.callee.origin) {
    const name = lastName(call.callee.path);
    const takesKeywords = SCHEMA_WORDS.wrappers.has(name) || SCHEMA_WORDS.withKeywords.has(name);
    const described = takesKeywords
      ? merge(call.args)
      : SCHEMA_WORDS.objects.has(name)
        ? atomsOf(merge(call.args), 'constant')
        : [];
    steps.push(...stepsOf(described), { name, args: call.args });
    // `x.array()` is a list of x: what came before describes its items.
    if (name === 'array' && call.args.length === 0) {
      steps.push({ name, args: [[call.callee]] });
      break;
    }
  }
  return steps;
});

export function stepsOf(schema: Value): Step[] {
  return schema.flatMap((atom) => {
    if (atom.kind === 'library') return stepsOfLibrary(atom);
    if (atom.kind === 'constant' && typeof atom.value === 'string') return definitionSteps(atom.value);
    return atom.kind === 'object' && isJsonSchema(atom) ? keywordSteps(atom) : [];
  });
}

export function isJsonSchema(object: ObjectValue): boolean {
  const keyword = (name: string): Atom | undefined => object.properties.get(name)?.value[0];
  return (
    [keyword('type'), keyword('maximum')].some((atom) => atom?.kind === 'constant') ||
    keyword('enum')?.kind === 'object'
  );
}

/** What describes the items of a list or a record. In `one.or(list)` they are those of the second side. */
export function schemaOfItems(steps: readonly Step[]): Value {
  const isContainer = hasStep(steps, SCHEMA_WORDS.containers);
  return unionOf(steps, ({ name, args: [first = NOTHING] }) => {
    if (SCHEMA_WORDS.containers.has(name)) return first;
    return !isContainer && SCHEMA_WORDS.alternatives.has(name) ? schemaOfItems(stepsOf(first)) : NOTHING;
  });
}

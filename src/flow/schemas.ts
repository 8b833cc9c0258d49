import { SCHEMA_WORDS } from '../catalog/libraries/schemas.js';
import { perObject } from '../project/memo.js';
import type { TS } from '../project/typescript.js';
import { ABSENT, eitherVerdicts, EXACT, Verdict, type Clearance } from './checks.js';
import { idOf } from './code.js';
import { cleared, newInput, tagged, viewOf } from './data.js';
import { limitOf, patternOf, patternTest, stringTest, truthOf } from './guards.js';
import { copyObject, itemsOf, peek } from './heap.js';
import type { Machine } from './machine.js';
import { verdictsOfHostMatch } from './patterns.js';
import { onlyString } from './text.js';
import type { Atom, Input, LibraryValue, ObjectValue, Value } from './types.js';
import {
  atomsOf,
  definedPart,
  LATER,
  merge,
  NOTHING,
  onlyConstant,
  UNDEFINED,
  union,
  unionOf,
  UNKNOWN,
} from './values.js';

/** One call in the making of a schema, such as `max(5)`. Schema libraries agree closely on these names. */
interface Step {
  name: string;
  args: readonly Value[];
}

const hasStep = (steps: readonly Step[], names: ReadonlySet<string>): boolean =>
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

function stepsOf(schema: Value): Step[] {
  return schema.flatMap((atom) => {
    if (atom.kind === 'library') return stepsOfLibrary(atom);
    if (atom.kind === 'constant' && typeof atom.value === 'string') return definitionSteps(atom.value);
    return atom.kind === 'object' && isJsonSchema(atom) ? keywordSteps(atom) : [];
  });
}

function isJsonSchema(object: ObjectValue): boolean {
  const keyword = (name: string): Atom | undefined => object.properties.get(name)?.value[0];
  return (
    [keyword('type'), keyword('maximum')].some((atom) => atom?.kind === 'constant') ||
    keyword('enum')?.kind === 'object'
  );
}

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
  return unionOf(stepsOf(schema), (step) => (SCHEMA_WORDS.containers.has(step.name) && step.args[0]) || NOTHING);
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

/** As `literal(false)` and `enum: [false]` do. */
const allowsOnlyFalse = (allowed: Value): boolean =>
  onlyConstant(unionOf(allowed, (atom) => (atom.kind === 'object' ? itemsOf(atom) : [atom])))?.value === false;

/** What a step shows of the input that passed it. */
function verdictsOf(machine: Machine, input: Input, { name, args }: Step, node: TS.Node): number {
  const [first = UNDEFINED] = args;
  const passing = (value: Value): number => truthOf(value).whenTrue?.subjects.get(input.subject)?.verdicts ?? 0;
  if (SCHEMA_WORDS.fixedSets.has(name)) return allowsOnlyFalse(first) ? ABSENT : EXACT;
  if (SCHEMA_WORDS.maxima.has(name)) return limitOf(first) === Infinity ? 0 : Verdict.short;
  if (SCHEMA_WORDS.words.has(name)) return Verdict.plain | Verdict.word | Verdict.contained;
  if (SCHEMA_WORDS.choices.has(name)) {
    const options = atomsOf(merge(args), 'object').flatMap((list) => list.items);
    return options.length > 0 && options.every((option) => hasStep(stepsOf(option), SCHEMA_WORDS.fixedSets))
      ? EXACT
      : 0;
  }
  switch (name) {
    case 'regex':
    case 'matches':
      return passing(patternTest([input], patternOf(first)));
    case 'startsWith':
    case 'includes':
      return passing(stringTest([input], name, first));
    case 'url':
    case 'httpUrl': {
      const hostname = patternOf(peek(first, 'hostname'));
      return Verdict.format | (hostname ? verdictsOfHostMatch(hostname) : 0);
    }
    case 'refine':
    case 'check':
      return passing(machine.call(atomsOf(first, 'function'), UNDEFINED, [[input]], { node, via: 'callback' }));
    default:
      return 0;
  }
}

/** A number is harmless in every way but its size. */
const NUMERIC = EXACT & ~(Verdict.bounded | Verdict.short);

/** What all the steps of a schema show. The last call comes first, and `or` offers a way around those before it. */
function verdictsOfAll(machine: Machine, input: Input, steps: readonly Step[], node: TS.Node): number {
  const index = steps.findIndex(({ name }) => SCHEMA_WORDS.alternatives.has(name));
  const common = index < 0 ? steps : steps.slice(0, index);
  const verdicts = common.reduce((all, step) => all | verdictsOf(machine, input, step, node), 0);
  if (index < 0) return verdicts;
  const ways = [steps.slice(index + 1), stepsOf(merge(steps[index]!.args))].map((way) => {
    const shown = verdictsOfAll(machine, input, way, node);
    return isNumeric(way) ? shown | NUMERIC : shown;
  });
  return verdicts | ways.reduce(eitherVerdicts);
}

function isNumeric(steps: readonly Step[]): boolean {
  const isNoText = (other: Step[]): boolean => hasStep(other, SCHEMA_WORDS.fixedSets) || isNumeric(other);
  const keepsNumber = ({ name, args }: Step): boolean =>
    !SCHEMA_WORDS.alternatives.has(name) || isNoText(stepsOf(merge(args)));
  return hasStep(steps, SCHEMA_WORDS.numbers) && steps.every(keepsNumber);
}

/** The input as it is once its schema has accepted it. */
function validated(machine: Machine, input: Input, node: TS.Node): Input {
  if (input.schema.length === 0) return input;
  const steps = stepsOf(input.schema);
  const isNumber = isNumeric(steps);
  let verdicts = verdictsOfAll(machine, input, steps, node);
  if (isNumber && verdicts & Verdict.short) verdicts |= Verdict.bounded;
  const clearance: Clearance | undefined = verdicts ? { verdicts, limit: 0 } : undefined;
  return cleared(isNumber ? tagged(input, 'number') : input, clearance);
}

/** The one input with this subject and no schema. */
export function plainInput(machine: Machine, subject: string, path: readonly string[], parent?: Input): Input {
  const { inputs } = machine.memory;
  if (!inputs.has(subject)) inputs.set(subject, newInput(subject, path, NOTHING, parent));
  return inputs.get(subject)!;
}

const hasParts = ({ name }: Step): boolean =>
  SCHEMA_WORDS.objects.has(name) || SCHEMA_WORDS.choices.has(name) || SCHEMA_WORDS.containers.has(name);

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

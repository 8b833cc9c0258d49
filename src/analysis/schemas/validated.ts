// What a schema establishes of the input that it accepts.

import { SCHEMA_WORDS } from '../../catalog/libraries/schemas.js';
import { itemsOf, peek } from '../domain/objects.js';
import { atomsOf, merge, nextId, onlyConstant, UNDEFINED, unionOf, UNKNOWN } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { plainInput } from '../operations/data.js';
import { limitOf, patternOf, patternTest, stringTest, truthOf } from '../taint/guards.js';
import { sanitizersOfHostMatch } from '../taint/patterns.js';
import { ABSENT, eitherSanitizers, EXACT, Sanitizer, type Sanitization } from '../taint/sanitizers.js';
import { hasTag, isNumeric, newInput, sanitized, tagged, taintsIn, viewOf } from '../taint/taints.js';
import type { InputTaint, Place, Taint, Value } from '../types.js';
import { hasParts, schemaOfMember } from './shapes.js';
import { hasStep, isJsonSchema, schemaOfItems, stepsOf, type Step } from './steps.js';

/** As `literal(false)` and `enum: [false]` do. */
const allowsOnlyFalse = (allowed: Value): boolean =>
  onlyConstant(unionOf(allowed, (atom) => (atom.kind === 'object' ? itemsOf(atom) : [atom])))?.value === false;

/** What a step shows of the input that passed it. */
function sanitizersOf(engine: Engine, input: InputTaint, { name, args }: Step, node: Place): number {
  const [first = UNDEFINED] = args;
  const passing = (value: Value): number => truthOf(value).whenTrue?.subjects.get(input.subject)?.sanitizers ?? 0;
  if (SCHEMA_WORDS.fixedSets.has(name)) return allowsOnlyFalse(first) ? ABSENT : EXACT;
  if (SCHEMA_WORDS.maxima.has(name)) return limitOf(first) === Infinity ? 0 : Sanitizer.short;
  if (SCHEMA_WORDS.words.has(name)) return Sanitizer.plain | Sanitizer.word | Sanitizer.contained;
  if (SCHEMA_WORDS.plainFormats.has(name)) return Sanitizer.plain;
  if (SCHEMA_WORDS.choices.has(name)) {
    const options = atomsOf(merge(args), 'object').flatMap((list) => list.items);
    const isFixed = (way: Step[]): boolean =>
      hasStep(way, SCHEMA_WORDS.fixedSets) && (sanitizersOfAll(engine, input, way, node) & EXACT) === EXACT;
    const ways = options.map(stepsOf);
    if (ways.length > 0 && ways.every(isFixed)) return EXACT;
    const lists = ways.filter((way) => hasStep(way, SCHEMA_WORDS.containers));
    // Beside a list, one item is few.
    const isFew = (way: Step[]): boolean =>
      lists.includes(way)
        ? (sanitizersOfAll(engine, input, way, node) & Sanitizer.short) !== 0
        : way.length > 0 && !hasStep(way, SCHEMA_WORDS.conversions);
    return lists.length > 0 && ways.every(isFew) ? Sanitizer.short : 0;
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
      return Sanitizer.format | (hostname ? sanitizersOfHostMatch(hostname) : 0);
    }
    case 'refine':
    case 'check':
      return passing(engine.callBack(atomsOf(first, 'function'), [[input]], node));
    default:
      return 0;
  }
}

const SIZED = Sanitizer.bounded | Sanitizer.short;
const HARMLESS = EXACT & ~SIZED;

/** What all the steps of a schema show. The last call comes first, and `or` offers a way around those before it. */
function sanitizersOfAll(engine: Engine, input: InputTaint, steps: readonly Step[], node: Place): number {
  const index = steps.findIndex(({ name }) => SCHEMA_WORDS.alternatives.has(name));
  const common = index < 0 ? steps : steps.slice(0, index);
  const isFixedList =
    common.some(({ name, args }) => SCHEMA_WORDS.tuples.has(name) && stepsOf(args[1] ?? []).length === 0) &&
    !hasStep(common, SCHEMA_WORDS.rests);
  const sanitizers = common.reduce(
    (all, step) => all | sanitizersOf(engine, input, step, node),
    isFixedList ? Sanitizer.short : 0,
  );
  if (index < 0) return sanitizers | sanitizersOfItems(engine, input, steps, node);
  const ways = [steps.slice(index + 1), stepsOf(merge(steps[index]!.args))];
  const hasList = ways.some((way) => hasStep(way, SCHEMA_WORDS.containers));
  // Beside a list, one item is few.
  const isItem = (way: Step[]): boolean =>
    hasList && !hasStep(way, SCHEMA_WORDS.containers) && !hasStep(way, SCHEMA_WORDS.conversions);
  const shown = ways.map((way) => sanitizersOfWay(engine, input, way, node) | (isItem(way) ? Sanitizer.short : 0));
  return sanitizers | shown.reduce(eitherSanitizers);
}

/** For one side of `or`, or an item. A number is harmless in every way but its size. */
function sanitizersOfWay(engine: Engine, input: InputTaint, way: readonly Step[], node: Place): number {
  const own = sanitizersOfAll(engine, input, way, node) | (isNumberSchema(engine, input, way, node) ? HARMLESS : 0);
  const result = convertedBy(engine, input, way, node);
  return result ? own | sanitizersOfResult(result) : own;
}

/** What the schema's last step of conversion makes of the input that passed the steps before it. */
function convertedBy(engine: Engine, input: InputTaint, steps: readonly Step[], node: Place): Value | undefined {
  const index = steps.findIndex(({ name }) => SCHEMA_WORDS.conversions.has(name));
  if (index < 0 || hasStep(steps.slice(0, index), SCHEMA_WORDS.alternatives)) return undefined;
  const given = sanitized(input, {
    sanitizers: sanitizersOfWay(engine, input, steps.slice(index + 1), node),
    limit: 0,
  });
  return engine.callBack(merge(steps[index]!.args), [[given], UNKNOWN], node);
}

/** A result that is not known may be the input itself. */
function sanitizersOfResult(result: Value): number {
  const sanitizersOfData = (data: Taint): number => {
    const known = data.sanitized?.sanitizers ?? 0;
    if (isNumeric(data)) return HARMLESS | (known & Sanitizer.bounded ? SIZED : 0);
    return known | (hasTag(data, 'basename') || hasTag(data, 'encoded') ? Sanitizer.contained : 0);
  };
  const shown = result.flatMap((atom) => {
    if (atom.kind === 'constant' || atom.kind === 'guard') return EXACT;
    // These stand beside the data that they were worked out from.
    if (atom.kind === 'unknown' ? atom.sort !== 'any' : atom.kind === 'library' && atom.origin?.api.passes) return [];
    const data = taintsIn([atom]).map(sanitizersOfData);
    const isFew = atom.kind === 'object' && atom.shape === 'array' && atom.exact;
    return (data.length > 0 ? data.reduce(eitherSanitizers) : 0) | (isFew ? Sanitizer.short : 0);
  });
  return shown.length > 0 ? shown.reduce(eitherSanitizers) : 0;
}

/** A list is as harmless as its items, but for its length. A record's keys are the caller's. */
function sanitizersOfItems(engine: Engine, input: InputTaint, steps: readonly Step[], node: Place): number {
  if (!hasStep(steps, SCHEMA_WORDS.containers) || hasStep(steps, SCHEMA_WORDS.opening)) return 0;
  return sanitizersOfWay(engine, input, stepsOf(schemaOfItems(steps)), node) & HARMLESS;
}

function isNumberSchema(engine: Engine, input: InputTaint, steps: readonly Step[], node: Place): boolean {
  const keepsNumber = ({ name, args }: Step): boolean => {
    if (!SCHEMA_WORDS.alternatives.has(name)) return true;
    const way = stepsOf(merge(args));
    const isFixed = hasStep(way, SCHEMA_WORDS.fixedSets) && !hasStep(way, SCHEMA_WORDS.alternatives);
    if (isFixed || isNumberSchema(engine, input, way, node)) return true;
    // Beside a number, a conversion that is not known is there to make one.
    const result = convertedBy(engine, input, way, node);
    return result !== undefined && taintsIn(result).every(isNumeric);
  };
  const index = steps.findIndex(({ name }) => SCHEMA_WORDS.numbers.has(name));
  return index >= 0 && steps.slice(0, index).every(keepsNumber);
}

/** The input as it is once its schema has accepted it. */
export function validated(engine: Engine, input: InputTaint, node: Place): InputTaint {
  if (input.schema.length === 0) return input;
  const steps = stepsOf(input.schema);
  const isNumber = isNumberSchema(engine, input, steps, node);
  let sanitizers = sanitizersOfAll(engine, input, steps, node);
  if (isNumber && sanitizers & Sanitizer.short) sanitizers |= Sanitizer.bounded;
  const sanitization: Sanitization | undefined = sanitizers ? { sanitizers, limit: 0 } : undefined;
  return sanitized(isNumber ? tagged(input, 'number') : input, sanitization);
}

const MAX_PATH = 6;

/** A property of the input; `*` is any item or property. */
export function inputMember(engine: Engine, input: InputTaint, name: string, node: Place): InputTaint {
  if (input.path.length >= MAX_PATH) return input;
  const key = `.${name}`;
  let member = input.views.get(key) as InputTaint | undefined;
  if (!member) {
    const [subject, path, schema] = [input.subject + key, [...input.path, name], schemaOfMember(input.schema, name)];
    member = validated(engine, newInput(subject, path, schema, input), node);
    // Once a string or number has been validated, its schema has no more to say.
    if (
      (name !== '*' || input.schema.length === 0) &&
      !stepsOf(schema).some(hasParts) &&
      !schema.some((atom) => atom.kind === 'object' && !isJsonSchema(atom))
    ) {
      member = viewOf(plainInput(engine, subject, path, input), member.tags, member.sanitized);
    }
    input.views.set(key, member);
  }
  return engine.frame.deferred.read(member);
}

/** A `*` member, as one of its record's keys. */
export function asKey(member: InputTaint): InputTaint {
  const name = `key of ${member.id}`;
  if (!member.views.has(name)) member.views.set(name, { ...member, id: nextId(), views: new Map(), isKey: true });
  return member.views.get(name) as InputTaint;
}

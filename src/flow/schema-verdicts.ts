import { SCHEMA_WORDS } from '../catalog/libraries/schemas.js';
import type { TS } from '../project/typescript.js';
import { ABSENT, eitherVerdicts, EXACT, Verdict, type Clearance } from './checks.js';
import { cleared, tagged } from './data.js';
import { limitOf, patternOf, patternTest, stringTest, truthOf } from './guards.js';
import { itemsOf, peek } from './heap.js';
import type { Machine } from './machine.js';
import { verdictsOfHostMatch } from './patterns.js';
import { hasStep, schemaOfItems, stepsOf, type Step } from './schema-steps.js';
import type { Input, Value } from './types.js';
import { atomsOf, merge, onlyConstant, UNDEFINED, unionOf } from './values.js';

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
    const isFixed = (way: Step[]): boolean =>
      hasStep(way, SCHEMA_WORDS.fixedSets) && (verdictsOfAll(machine, input, way, node) & EXACT) === EXACT;
    return options.length > 0 && options.map(stepsOf).every(isFixed) ? EXACT : 0;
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

const SIZED = Verdict.bounded | Verdict.short;

/** What all the steps of a schema show. The last call comes first, and `or` offers a way around those before it. */
function verdictsOfAll(machine: Machine, input: Input, steps: readonly Step[], node: TS.Node): number {
  const index = steps.findIndex(({ name }) => SCHEMA_WORDS.alternatives.has(name));
  const common = index < 0 ? steps : steps.slice(0, index);
  const verdicts = common.reduce((all, step) => all | verdictsOf(machine, input, step, node), 0);
  if (index < 0) return verdicts;
  const ways = [steps.slice(index + 1), stepsOf(merge(steps[index]!.args))].filter((way) => !isConverted(way));
  const hasList = ways.some((way) => hasStep(way, SCHEMA_WORDS.containers));
  const shown = ways.map((way) => {
    const own = verdictsOfAll(machine, input, way, node);
    // A number is harmless in every way but its size, and a list as its items are. Beside a list, one item is few.
    if (!hasStep(way, SCHEMA_WORDS.containers))
      return own | (isNumeric(way) ? EXACT & ~SIZED : 0) | (hasList ? Verdict.short : 0);
    return own | (verdictsOfAll(machine, input, stepsOf(schemaOfItems(way)), node) & ~SIZED);
  });
  return verdicts | (shown.length > 0 ? shown.reduce(eitherVerdicts) : 0);
}

const isConverted = (steps: readonly Step[]): boolean => hasStep(steps, SCHEMA_WORDS.conversions);

function isNumeric(steps: readonly Step[]): boolean {
  const isNoText = (way: Step[]): boolean => hasStep(way, SCHEMA_WORDS.fixedSets) || isConverted(way) || isNumeric(way);
  const keepsNumber = ({ name, args }: Step): boolean =>
    !SCHEMA_WORDS.alternatives.has(name) || isNoText(stepsOf(merge(args)));
  const index = steps.findIndex(({ name }) => SCHEMA_WORDS.numbers.has(name));
  return index >= 0 && steps.slice(0, index).every(keepsNumber);
}

/** The input as it is once its schema has accepted it. */
export function validated(machine: Machine, input: Input, node: TS.Node): Input {
  if (input.schema.length === 0) return input;
  const steps = stepsOf(input.schema);
  const isNumber = isNumeric(steps);
  let verdicts = verdictsOfAll(machine, input, steps, node);
  if (isNumber && verdicts & Verdict.short) verdicts |= Verdict.bounded;
  const clearance: Clearance | undefined = verdicts ? { verdicts, limit: 0 } : undefined;
  return cleared(isNumber ? tagged(input, 'number') : input, clearance);
}

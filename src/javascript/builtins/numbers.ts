import { constant, merge, numbersOf, PRIMITIVE, union, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { limitOf, numberTest } from '../../analysis/taint/guards.js';
import { Sanitizer } from '../../analysis/taint/sanitizers.js';
import { isNumeric, isUnbounded, sanitized, tagged, taintsIn } from '../../analysis/taint/taints.js';
import type { Taint, Value } from '../../analysis/types.js';
import { alike, type BuiltinCall, type Builtins } from './builtin.js';

const OPERATIONS: Readonly<Record<string, (a: number, b: number) => number>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '**': (a, b) => a ** b,
  '<<': (a, b) => a << b,
};

const bounded = (data: Taint): Taint => sanitized(data, { sanitizers: Sanitizer.bounded | Sanitizer.short, limit: 0 });

/** It is small, and a test of it says nothing of how large the caller's number is. */
const remainder = (data: Taint): Taint => bounded(data.kind === 'input' ? tagged(data, 'picked') : data);

/** The data in a value, as numbers. A number read out of a file or a page is no longer its bulk. */
function numericData(value: Value): Taint[] {
  const direct = taintsIn(value.filter((atom) => atom.kind !== 'object'));
  return direct.flatMap((data) => (isNumeric(data) ? data : data.kind === 'input' ? tagged(data, 'number') : []));
}

const MAX_FOLDED = 4;

export function arithmetic(operator: string, left: Value, right: Value): Value {
  const operation = OPERATIONS[operator];
  const [first, second] = [numbersOf(left), numbersOf(right)];
  const folds = operation && first.length * second.length <= MAX_FOLDED;
  const folded = folds
    ? unionOf(
        first.flatMap((a) => second.map((b) => operation(a, b))),
        constant,
      )
    : [];
  if (folds && first.length === left.length && second.length === right.length && folded.length > 0) return folded;
  const data = numericData(union(left, right));
  const isWrapped = (operator === '%' || operator === '&') && numericData(right).length === 0;
  // Only an endless limit is worth keeping beside an unknown number.
  return merge([
    PRIMITIVE,
    isWrapped ? data.map(remainder) : data,
    folded.filter((atom) => limitOf([atom]) === Infinity),
  ]);
}

function toNumber({ args: [value = UNKNOWN] }: BuiltinCall): Value {
  return unionOf(value, (atom) => {
    if (atom.kind === 'constant')
      return atom.value instanceof RegExp || Number.isNaN(Number(atom.value))
        ? PRIMITIVE
        : constant(Number(atom.value));
    const data = numericData([atom]);
    return data.length > 0 ? data : PRIMITIVE;
  });
}

function minimum({ machine, args }: BuiltinCall): Value {
  const { guards } = machine.frame;
  const isCeiling = (value: Value): boolean =>
    limitOf(value) < Infinity &&
    numericData(value).every((data) => (data.kind === 'input' ? !isUnbounded(data, guards) : data.sanitized));
  const data = numericData(merge(args));
  // The caller's number caps a length too, though nothing caps it in turn.
  const hasInput = data.some((one) => one.kind === 'input');
  return union(
    PRIMITIVE,
    data.map((one) => (args.some(isCeiling) || (one.kind === 'size' && hasInput) ? bounded(one) : one)),
  );
}

export const NUMBER_BUILTINS: Builtins = {
  ...alike('Number BigInt parseInt parseFloat Number.parseInt Number.parseFloat', toNumber),
  ...alike('floor ceil round trunc abs', toNumber, 'Math.'),
  ...alike('max pow sqrt', ({ args }: BuiltinCall) => union(PRIMITIVE, numericData(merge(args))), 'Math.'),
  ...alike('random log log2 log10 sin cos exp sign', () => PRIMITIVE, 'Math.'),
  ...alike('Number.isInteger Number.isFinite Number.isSafeInteger', ({ args }: BuiltinCall) =>
    numberTest(args[0] ?? UNKNOWN),
  ),
  ...alike('isNaN isFinite Number.isNaN', () => PRIMITIVE),
  'Math.min': minimum,
};

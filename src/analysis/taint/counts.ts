// The numbers with which a caller says how often, or how much.

import type { InputTaint, Loop, Value } from '../types.js';
import type { Guards } from './sanitizers.js';
import { hasTag, inputsIn, isUnbounded, taintsIn } from './taints.js';

/** A field of what a library made from the input, such as a document's page count, is no number that the caller sent. */
const isMeasured = (input: InputTaint): boolean =>
  hasTag(input, 'converted') && hasTag(input, 'picked') && !input.sanitized;

/** The number in a value that the caller can make as large as they like. */
export const countIn = (value: Value, { guards }: { guards: Guards }): InputTaint | undefined =>
  inputsIn(value.filter((atom) => atom.kind !== 'object')).find(
    (input) =>
      isUnbounded(input, guards) &&
      !hasTag(input, 'length') &&
      !hasTag(input, 'item') &&
      !hasTag(input, 'ceiling') &&
      !isMeasured(input),
  );

/** The limits in a loop's test, without the data that it also starts from, as `offset` is in `i < offset + count`. */
export function limitsOf({ operands }: Loop): Value[] {
  return operands.flatMap((limit, index) => {
    if (index % 2 === 0) return [];
    const starts = new Set(inputsIn(operands[index - 1]!).map(({ subject }) => subject));
    return [limit.filter((atom) => atom.kind !== 'input' || !starts.has(atom.subject))];
  });
}

/** The argument that alone sets how many turns a loop takes. */
export function turnsOf(loop: Loop): InputTaint | undefined {
  const limits = limitsOf(loop);
  const inputs = limits.map((limit) => countIn(limit, loop));
  const [input] = inputs;
  const followsData = limits.some((limit) => taintsIn(limit).some((data) => hasTag(data, 'length')));
  if (!input || inputs.includes(undefined) || followsData) return undefined;
  return loop.summary.language.isCounted(loop.node) ? input : undefined;
}

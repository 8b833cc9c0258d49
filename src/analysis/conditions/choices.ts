// A value that a test chose is narrowed again under a later test of the same thing, as in `if (!known) run(label)`.

import { contains } from '../places.js';
import type { Frame } from '../state/frame.js';
import { inputsIn } from '../taint/taints.js';
import type { Decision, InputTaint, PathCondition, Place, Value } from '../types.js';
import { Evaluator } from './evaluator.js';
import { decisionsBeyond } from './paths.js';

export interface Choice {
  /** The path on which the options parted. */
  readonly fork: PathCondition;
  readonly options: readonly { readonly condition: PathCondition; readonly value: Value }[];
}

/** The value that joins these options. The frame remembers them where they differ in the input that they hold. */
export function noteChoice(frame: Frame, joined: Value, choice: Choice): Value {
  const { fork, options } = choice;
  if (options.length !== 2 || options.some(({ condition }) => condition === fork)) return joined;
  const [first, second] = options.map(({ value }) => inputsIn(value)) as [InputTaint[], InputTaint[]];
  if (first.length === second.length && first.every((input) => second.includes(input))) return joined;
  // The join may be one of the options itself, which other variables hold too.
  const value = joined.slice();
  (frame.choices ??= new Map()).set(value, choice);
  return value;
}

/** Whether a test in this code had a part in it. */
export const isMadeIn = (code: Place, { fork, options }: Choice): boolean =>
  options.some(({ condition }) => decisionsBeyond(condition, fork).some(({ node }) => contains(code, node)));

const namesTestedIn = (decisions: readonly Decision[]): string[] =>
  decisions.flatMap(({ node, summary }) => summary.language.freeNamesIn(node));

/** The value without the options that cannot have been chosen on the frame's path. */
export function narrowed({ choices, condition, summary }: Frame, value: Value): Value {
  const choice = choices?.get(value);
  if (!choice || condition === choice.fork) return value;
  const { fork, options } = choice;
  // A flag that only one of the options sets stands for their test.
  const flags = summary.writes.filter((write) => options.some((option) => option.condition === write.condition));
  const tested = [...namesTestedIn(decisionsBeyond(options[0]!.condition, fork)), ...flags.map((it) => it.target.name)];
  if (!namesTestedIn(decisionsBeyond(condition, fork)).some((name) => tested.includes(name))) return value;
  const evaluator = new Evaluator(undefined, 'local');
  const possible = options.filter((option) => evaluator.mayHold(option.condition, condition));
  return possible.length === 1 ? possible[0]!.value : value;
}

// Option injection: an argument that a program reads as options, with no shell involved.
import { itemsOf } from '../analysis/domain/objects.js';
import { HOLE, spellings } from '../analysis/domain/text.js';
import { atomsOf, definedPart, NOTHING } from '../analysis/domain/values.js';
import { Sanitizer } from '../analysis/taint/sanitizers.js';
import { hasTag, inputsIn, isNumeric, passed } from '../analysis/taint/taints.js';
import type { InputTaint, LibraryCall, Value } from '../analysis/types.js';
import { harmfulOptionAfter, type HarmfulOption } from '../catalog/programs.js';

export interface OptionInjection {
  input: InputTaint;
  /** Undefined where a line is split on spaces, so that the argument adds whatever words it likes. */
  option: HarmfulOption | undefined;
}

/** A pattern with no shell character in it is taken to leave out the `=` and the space that a harmful option needs. */
const NO_OPTION =
  Sanitizer.notOption |
  Sanitizer.plain |
  Sanitizer.rooted |
  Sanitizer.prefix |
  Sanitizer.scheme |
  Sanitizer.host |
  Sanitizer.format |
  Sanitizer.fenced;

const REWRITTEN = ['encoded', 'normalised', 'scheme', 'host', 'origin', 'url-part', 'json'] as const;

/** The fault of an argument that starts the word after these. */
export function optionInjectionOf(call: LibraryCall, input: InputTaint, words: readonly string[]): OptionInjection[] {
  if (isNumeric(input) || REWRITTEN.some((tag) => hasTag(input, tag)) || passed(input, call.guards, NO_OPTION))
    return [];
  const option = harmfulOptionAfter(words);
  return option ? [{ input, option }] : [];
}

const MAX_NESTING = 4;

/** The arguments that a word may start with. */
function leadersOf(word: Value, depth = 0): InputTaint[] {
  return word.flatMap((atom) => {
    if (atom.kind === 'text' && depth < MAX_NESTING) return leadersOf(atom.parts[0] ?? NOTHING, depth + 1);
    return atom.kind === 'input' ? [atom] : [];
  });
}

/** Of the ways in which a word may read, an option says most about the next. */
export function spellingOf(word: Value): string {
  const texts = spellings(definedPart(word));
  return texts.find((text) => text.startsWith('-')) ?? texts.find((text) => text !== HOLE) ?? HOLE;
}

/** The program and its arguments, for each list that the call may be given. */
export function commandsOf({ args: [first = NOTHING, second = NOTHING] }: LibraryCall): Value[][] {
  const listsIn = (value: Value): Value[][] =>
    atomsOf(value, 'object').flatMap((list) =>
      list.shape === 'array' ? [list.others.value.length > 0 ? [...list.items, itemsOf(list)] : [...list.items]] : [],
    );
  const whole = listsIn(first);
  return whole.length > 0 ? whole : listsIn(second).map((items) => [first, ...items]);
}

/** The arguments that can add options to a program that is given a list of words. */
export function optionInjectionsOf(call: LibraryCall): OptionInjection[] {
  if (call.api.process?.shell === 'always') return [];
  return commandsOf(call).flatMap((command) => {
    const split = inputsIn(command.flat()).filter(
      (input) =>
        hasTag(input, 'word') &&
        !isNumeric(input) &&
        !hasTag(input, 'encoded') &&
        !passed(input, call.guards, Sanitizer.plain | Sanitizer.unspaced),
    );
    if (split.length > 0) return split.map((input): OptionInjection => ({ input, option: undefined }));
    const words = command.map(spellingOf);
    return command.flatMap((word, index) =>
      leadersOf(word).flatMap((input) => optionInjectionOf(call, input, words.slice(0, index))),
    );
  });
}

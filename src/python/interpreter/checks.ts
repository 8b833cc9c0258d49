// Checks that are made item by item, and the lists that collect what failed them.
import { atomsOf, NOTHING } from '../../analysis/domain/values.js';
import { booleanOf } from '../../analysis/operations/comparisons.js';
import { patternTest, test, truthOf } from '../../analysis/taint/guards.js';
import {
  both,
  BY_DATA,
  guarded,
  lacking,
  NO_GUARDS,
  restricted,
  Sanitizer,
  SHELL_CHARACTERS,
  type Guards,
} from '../../analysis/taint/sanitizers.js';
import { inputsIn } from '../../analysis/taint/taints.js';
import type { ObjectValue, Value } from '../../analysis/types.js';
import type { Machine } from '../machine.js';
import { is, type Statement } from '../syntax/nodes.js';

/** A list that takes whatever fails a check. Its copies keep the field. */
interface Faults extends ObjectValue {
  whenEmpty?: Guards;
}

/** What holds of a text where it holds of each of its characters. */
const HARMLESS_CHARACTERS =
  Sanitizer.plain | Sanitizer.word | Sanitizer.contained | Sanitizer.unspaced | lacking(SHELL_CHARACTERS);

/** Only what `guards` know beyond `before`. */
const gained = (guards: Guards, before: Guards): Guards =>
  guards.subjects === before.subjects
    ? NO_GUARDS
    : restricted(guards, (subject) => guards.subjects.get(subject) !== before.subjects.get(subject));

/** Guards that every item has passed since `before`, with what follows for the text that the items are of. */
export function ofEveryItem(guards: Guards, before = NO_GUARDS): Guards {
  return [...gained(guards, before).subjects].reduce((all, [subject, { sanitizers }]) => {
    const shown = subject.endsWith('.*') && !(sanitizers & Sanitizer.absent) ? sanitizers & HARMLESS_CHARACTERS : 0;
    return shown ? both(all, guarded([subject.slice(0, -'.*'.length)], shown)) : all;
  }, guards);
}

/** Notes that a list stays empty only where the test at hand has come out with these guards. */
export function noteFaults({ frame }: Machine, list: Faults, passing: Guards | undefined): void {
  const shown = passing && !list.shared ? gained(passing, frame.guards) : NO_GUARDS;
  if (shown !== NO_GUARDS) list.whenEmpty = both(list.whenEmpty ?? NO_GUARDS, ofEveryItem(shown));
}

/** The lists that a block is sure to add to, as by `errors.append(…)`. */
export function listsFilledBy({ frame }: Machine, block: readonly Statement[]): ObjectValue[] {
  return block.flatMap((statement) => {
    const callee = is(statement, 'Expr') && is(statement.value, 'Call') ? statement.value.func : undefined;
    const isAdding = is(callee, 'Attribute') && /^(?:append|add)$/.test(callee.attr);
    return isAdding && is(callee.value, 'Name')
      ? atomsOf(frame.scope.find(callee.value.id)?.value ?? NOTHING, 'object')
      : [];
  });
}

/** The test of whether a list of faults has any. Undefined for any other list. */
export const faultTest = ({ whenEmpty }: Faults): Value | undefined =>
  whenEmpty && [{ kind: 'guard', whenTrue: BY_DATA, whenFalse: whenEmpty }];

/** `part in "abc"`. One character that is not among them is none of them. */
export function characterTest(part: Value, characters: string): Value {
  const among = `[${characters.replace(/[\\\]^[-]/g, '\\$&')}]`;
  const isOne = inputsIn(part).every(({ path }) => path.at(-1) === '*');
  return booleanOf({
    whenTrue: truthOf(patternTest(part, new RegExp(`^${among}*$`))).whenTrue,
    whenFalse: isOne ? truthOf(patternTest(part, new RegExp(among))).whenFalse : BY_DATA,
  });
}

/** A parser raises an error for any text but a number, a date, an address or the like. */
export function noteParsed({ frame }: Machine, text: Value): void {
  const whole = text.filter((atom) => atom.kind === 'input' && atom.tags.every((tag) => tag === 'converted'));
  if (whole.length > 0)
    frame.guards = both(frame.guards, truthOf(test(whole, () => [HARMLESS_CHARACTERS, 0])).whenTrue ?? NO_GUARDS);
}

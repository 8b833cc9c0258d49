// The time limits that the code already gives a call. Ours is only their default.
import { HOLE, spellings } from '../../analysis/domain/text.js';
import { atomsOf, NOTHING, numbersOf, onlyConstant } from '../../analysis/domain/values.js';
import type { LibraryCall } from '../../analysis/types.js';
import { RESPONSE } from '../../catalog/libraries/fetch.js';
import { TIME_LIMIT_FLAG } from '../../catalog/timeouts.js';
import { ts, type TS } from '../../project/typescript.js';
import { deadlineOf } from '../../queries/deadlines.js';
import { optionOf } from '../../queries/options.js';
import { writtenArgumentsOf } from '../../syntax/places.js';
import type { Draft } from '../kit/draft.js';
import { isSimple, literalIn, propertyIn } from '../kit/options.js';
import { Blocked } from '../kit/plan.js';
import { unlessTimed } from './helpers.js';

const FLAG = new RegExp(`(?:^|\\s)(?:${TIME_LIMIT_FLAG}[= ]|timeout )(\\S*)`, 'g');
const UNITS: Partial<Record<string, number>> = { ms: 1, s: 1000, '': 1000, m: 60_000, h: 3_600_000 };

/** Whether a command is told how long it may take, and that may be more than `ms`. */
function mayHaveLongerTimeout({ args: [command = NOTHING, list = NOTHING] }: LibraryCall, ms: number): boolean {
  const words = atomsOf(list, 'object').flatMap(({ items }) => items.flatMap((item) => spellings(item)));
  return [...[...spellings(command), ...words, HOLE].join(' ').matchAll(FLAG)].some(([, time = '']) => {
    const [, number, unit = ''] = /^([\d.]+)([a-z]*)$/.exec(time) ?? [];
    return number === undefined ? time.includes(HOLE) : Number(number) * (UNITS[unit] ?? Infinity) > ms;
  });
}

/** Code for the default of a command, which gives way to a limit among the command's arguments. */
export function commandLimit(draft: Draft, calls: readonly LibraryCall[], ms: number, text: string): string {
  const asking = calls.filter((call) => optionOf(call, 'timeout').length === 0 && mayHaveLongerTimeout(call, ms));
  const [call] = asking;
  if (!call) return text;
  const index = asking.some(({ args: [, list = NOTHING] }) =>
    list.some((it) => it.kind === 'object' && it.shape === 'array'),
  )
    ? 1
    : 0;
  const words = writtenArgumentsOf(call)[index];
  if (!words || !isSimple(words))
    throw new Blocked('the command is given a time limit, which a deadline could cut short');
  return `${draft.helper(words, unlessTimed)}(${words.getText()}, ${text})`;
}

/** A `timeout` among a request's options that ends nothing, or not the body, and yet says how long its author would wait. */
export interface StatedTimeout {
  property: TS.PropertyAssignment | TS.ShorthandPropertyAssignment;
  value: TS.Expression;
  /** Undefined unless it is one number for every caller. */
  ms: number | undefined;
  /** The client does nothing with it. */
  isIgnored: boolean;
}

export function statedTimeout(calls: readonly LibraryCall[]): StatedTimeout | undefined {
  const first = calls[0] as LibraryCall;
  const { ignored, headersOnly, options } = deadlineOf(first) ?? {};
  const isIgnored = first.api.returns === RESPONSE && ignored?.includes('timeout') === true;
  const isPartial = headersOnly === true && options?.[0] === 'timeout';
  const literal = literalIn(writtenArgumentsOf(first).at(-1));
  const property = literal && (isIgnored || isPartial) ? propertyIn(literal, 'timeout') : undefined;
  if (!property || !(ts.isPropertyAssignment(property) || ts.isShorthandPropertyAssignment(property))) return undefined;
  const values = calls.map((call) => optionOf(call, 'timeout'));
  const isOff = values.flat().some((it) => it.kind === 'constant' && (!it.value || it.value === Infinity));
  if (isOff || values.every((value) => value.length === 0)) return undefined;
  const numbers = new Set(values.map((value) => (onlyConstant(value) ? numbersOf(value)[0] : undefined)));
  const value = ts.isPropertyAssignment(property) ? property.initializer : property.name;
  return { property, value, isIgnored, ms: numbers.size === 1 ? [...numbers][0] : undefined };
}

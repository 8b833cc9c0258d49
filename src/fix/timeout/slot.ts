import {
  definedPart,
  isFunction,
  isInstance,
  isStringOrUrl,
  isUnknown,
  merge,
  UNDEFINED,
} from '../../analysis/domain/values.js';
import type { Atom, LibraryCall, Value } from '../../analysis/types.js';
import { ARGUMENT } from '../../catalog/heuristics.js';
import { REQUEST } from '../../catalog/libraries/fetch.js';
import { ts, type TS } from '../../project/typescript.js';
import { nodeOf } from '../../syntax/places.js';
import { literalIn } from '../kit/options.js';
import { Blocked } from '../kit/plan.js';

/** Where a call's options stand, or would. */
export interface Slot {
  call: TS.CallExpression | TS.NewExpression;
  index: number;
  /** Undefined where the call is given none. */
  argument: TS.Expression | undefined;
  /** What the options may be, for any caller. */
  value: Value;
}

type Role = 'options' | 'callback' | 'other' | 'unclear';

const isRecord = (atom: Atom): boolean => atom.kind === 'object' && atom.shape === 'plain';

function roleOf(argument: TS.Expression, value: Value): Role {
  if (literalIn(argument)) return 'options';
  if (value.some(isFunction)) return 'callback';
  if (value.some(isRecord)) return 'options';
  const text = argument.getText();
  if (ts.isStringLiteralLike(argument) || ts.isTemplateExpression(argument)) return 'other';
  if (definedPart(value).some((atom) => isUnknown(atom, 'setting'))) return 'other';
  if (ARGUMENT.options.test(text)) return 'options';
  if (ARGUMENT.callback.test(text)) return 'callback';
  return definedPart(value).some((atom) => /^(?:text|url|constant|object)$/.test(atom.kind)) ? 'other' : 'unclear';
}

/** The call as it is written, where its arguments are those that the library receives. */
export function writtenCall(calls: readonly LibraryCall[]): TS.CallExpression | TS.NewExpression {
  const node = calls[0] && nodeOf(calls[0]);
  if (!node || !ts.isCallOrNewExpression(node)) throw new Blocked('it is not written as a plain call');
  const written: readonly TS.Expression[] = node.arguments ?? [];
  if (written.some(ts.isSpreadElement)) throw new Blocked('its arguments are spread from a list');
  const isIndirect = /\.(?:call|apply|then|map|flatMap|forEach)$/.test(node.expression.getText());
  if (isIndirect || calls.some(({ args }) => args.length !== written.length)) {
    throw new Blocked('its arguments are passed indirectly');
  }
  return node;
}

/** `candidates` are the arguments that may be the options, as the catalog lists them. */
export function slotOf(calls: readonly LibraryCall[], candidates: readonly number[]): Slot {
  const call = writtenCall(calls);
  const written: readonly TS.Expression[] = call.arguments ?? [];
  const valueAt = (index: number): Value => merge(calls.map(({ args }) => args[index] ?? UNDEFINED));
  const roles = written.map((argument, index) => roleOf(argument, valueAt(index)));
  const given = roles.includes('callback') ? roles.indexOf('callback') : written.length;
  const places = candidates.map((place) => (place >= 0 ? place : given - (roles[given - 1] === 'options' ? 1 : 0)));

  // Nothing but options can stand in the last place that may hold them.
  const isOptions = (place: number): boolean =>
    roles[place] === 'options' || (place === places.at(-1) && roles[place] === 'unclear');
  const index = places.findLast(isOptions);
  if (index === undefined) {
    const free = places.find((place) => place >= given);
    if (free === undefined) throw new Blocked('it is not given an options object');
    return { call, index: free, argument: undefined, value: UNDEFINED };
  }
  const value = valueAt(index);
  const isRequest = (atom: Atom): boolean => atom.kind === 'library' && atom.path === REQUEST;
  if (value.some(isInstance) || value.some(isRequest))
    throw new Blocked('its options are an instance of a class, which a copy would break');
  if (value.some(isRecord) && value.some(isStringOrUrl))
    throw new Blocked('its argument is an address for some callers, and options for others');
  return { call, index, argument: written[index], value };
}

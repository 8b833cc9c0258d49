import type { Atom, LibraryCall, Value } from '../../flow/types.js';
import { merge, NOTHING } from '../../flow/values.js';
import type { Model } from '../../handlers/types.js';
import { deadlineOf, isTimedSignal, missingDeadline } from '../../queries/deadlines.js';
import { optionOf } from '../../queries/options.js';

/** The milliseconds of `AbortSignal.timeout(ms)`. Any other signal stands for itself: its time is not known. */
const timeOf = (signal: Atom): Value =>
  signal.kind === 'library' && signal.origin?.callee.path === 'AbortSignal.timeout'
    ? (signal.origin.args[0] ?? NOTHING)
    : [signal];

/**
 * Whether a request comes with a limit, even one that does nothing, which may be longer than `ms`.
 * `kept` is the option whose value the fix leaves in force.
 */
export function allowsLonger(model: Model, call: LibraryCall, ms: number, kept: string | undefined): boolean {
  const { options = [], ignored = [], signal } = deadlineOf(call) ?? {};
  if (!call.api.request) return false;
  const hasDeadline = missingDeadline(model, call) === undefined;
  if (hasDeadline && kept !== undefined && optionOf(call, kept).length > 0) return false;
  const signals = signal ? optionOf(call, signal).filter((atom) => isTimedSignal(model, [atom])) : NOTHING;
  const written = [...(hasDeadline ? options : []), ...ignored].flatMap((name) =>
    name === kept ? [] : [optionOf(call, name)],
  );
  // got's `timeout` is a record of limits, each for one phase.
  const limits = merge([...written, ...signals.map(timeOf)]).filter((atom) => atom.kind !== 'object');
  const isWithin = (atom: Atom): boolean =>
    atom.kind === 'constant' && typeof atom.value === 'number' && atom.value > 0 && atom.value <= ms;
  // A deadline that no option shows is a race, a timer or a default.
  return limits.length === 0 ? hasDeadline : !limits.every(isWithin);
}

import { merge, UNKNOWN } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { both, EXACT, guarded } from '../taint/sanitizers.js';
import { inputsIn, mapTaints, sanitized, sizeTaintsIn } from '../taint/taints.js';
import type { Value } from '../types.js';

/** What the settings promise of a function, whatever its body does. */
export function applyTrust(engine: Engine, trust: 'guard' | 'limiter', args: readonly Value[], result: Value): Value {
  if (trust === 'limiter') return sizeTaintsIn(result).length > 0 ? UNKNOWN : result;
  const subjects = inputsIn(merge(args)).map((input) => input.subject);
  engine.frame.guards = both(engine.frame.guards, guarded(subjects, EXACT));
  return mapTaints(result, (data) => (data.kind === 'input' ? sanitized(data, { sanitizers: EXACT, limit: 0 }) : data));
}

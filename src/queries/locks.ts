import { originsOf, peek } from '../analysis/domain/objects.js';
import { atomsOf, definedPart, NOTHING, numbersOf, onlyConstant } from '../analysis/domain/values.js';
import { inputsIn } from '../analysis/taint/taints.js';
import type { Event, LibraryCall } from '../analysis/types.js';
import { QUEUE } from '../catalog/heuristics.js';
import { methodOf } from './calls.js';

/** The call that made a library's limiter. */
export const makerOf = (call: LibraryCall): LibraryCall => originsOf(call.callee).at(-1) ?? call;

/** How much a library's limiter lets run at once; undefined where that is set elsewhere. */
export function capacityOf(call: LibraryCall): number | undefined {
  const { option, default: fallback } = makerOf(call).api.limits ?? call.api.limits ?? {};
  const [first = NOTHING] = makerOf(call).args;
  if (makerOf(call).api.limits?.mutex) return 1;
  const objects = atomsOf(first, 'object');
  const given = definedPart(objects.length > 0 ? peek(objects, option ?? 'concurrency') : first);
  return given.length === 0 ? fallback : onlyConstant(given) && numbersOf(given)[0];
}

/** Whether this call takes a lock that lets one caller in at a time. */
export function takesLock(event: Event): boolean {
  const { locks } = event.summary.language;
  if (event.kind === 'library') {
    const isTaking = event.api.limits && event.callee.origin && !QUEUE.releases.test(methodOf(event));
    return (
      Boolean(isTaking) &&
      capacityOf(event) === 1 &&
      inputsIn(event.args[0] ?? NOTHING).length === 0 &&
      !locks.isKeyed(event.node)
    );
  }
  if (event.kind !== 'call') return false;
  if (event.via === 'continuation') return locks.joinsChain(event.node);
  return event.via === 'direct' && locks.kindOf(event.callee.node) === 'mutex' && !locks.isKeyed(event.node);
}

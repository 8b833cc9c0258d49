// A check that gives a promise refuses nothing until something waits for it.
import type { Place, Summary } from '../types.js';

const MAX_WRAPPERS = 4;

/** Whether a function is async, or hands on the promise of one that is. */
function givesPromise({ node, language, exits, events }: Summary, depth = 0): boolean {
  if (language.isAsync(node)) return true;
  const handsOn = (returned: Place | undefined): boolean =>
    events.some(
      (event) =>
        event.kind === 'call' &&
        event.node === returned &&
        event.via === 'direct' &&
        givesPromise(event.callee, depth + 1),
    );
  return depth < MAX_WRAPPERS && exits.length > 0 && exits.every((exit) => handsOn(exit.node));
}

/** Whether this call tests the callee's promise in place of its answer. */
export const testsPromise = (callee: Summary, call: Place): boolean =>
  call.parent !== undefined && callee.language.isOnlyTested(call) && givesPromise(callee);

/** Whether the code after this call runs whatever the callee goes on to decide. */
export function isUnawaited(callee: Summary, call: Place): boolean {
  const { language } = callee;
  const isDropped =
    call.parent !== undefined && (language.useOf(call).kind === 'discarded' || language.isSwallowed(call));
  return isDropped ? givesPromise(callee) : testsPromise(callee, call);
}

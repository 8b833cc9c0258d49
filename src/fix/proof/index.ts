// When a new `await` is safe. Each condition is shown by a whitelist, so a gap in the analysis costs only the label.
// The fourth, that the code still compiles, is checked where fixes are applied.
import type { Model } from '../../handlers/types.js';
import type { TS } from '../../project/typescript.js';
import { allOf, type Verdict } from '../verdict.js';
import { haveClosedCallers, type Entries } from './callers.js';
import { isIsolated } from './isolation.js';

/**
 * Whether other requests may run at these nodes with no effect on any result. The walk of the request also shows that
 * each of its operations commutes, these among them. `replaced` is code that the fix removes.
 */
export function proveWait(model: Model, nodes: readonly TS.Node[], replaced: readonly TS.Node[] = []): Verdict {
  const entries: Entries = new Map();
  return allOf(
    () => haveClosedCallers(model, nodes, entries),
    () =>
      allOf(
        ...[...entries].map(
          ([handler, sites]) =>
            () =>
              isIsolated(model, handler, sites, replaced),
        ),
      ),
  );
}

// When a new `await` is safe. Each condition is shown by a whitelist, so a gap in the analysis costs only the label.
// The fourth, that the code still compiles, is checked where fixes are applied.
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { nodeOf } from '../../syntax/places.js';
import { placeIn } from '../kit/place.js';
import { pathOf } from '../references/definitions.js';
import { processFilesOf } from '../references/processes.js';
import { allOf, SAFE, unproven, type Verdict } from '../verdict.js';
import { haveClosedCallers, type CallPaths } from './callers.js';
import { effectOf } from './effects.js';
import { isIsolated } from './isolation.js';
import { commutes } from './writers.js';

/** The second condition, for a file call or a command. The walk of the request shows it for the others in it. */
function operationCommutes(model: JsModel, node: TS.Node): Verdict {
  if (!ts.isCallExpression(node)) return SAFE;
  const path = pathOf(model, node.expression) ?? '';
  const { file, process } = model.catalog.api(path);
  return (file ?? process) ? commutes(model, node, effectOf(model, node, path)) : SAFE;
}

/** A tool that ends the process would now take the answers of others with it. */
function outlivesRequests(model: JsModel, node: TS.Node): Verdict {
  const files = processFilesOf(model, node.getSourceFile());
  const exit = model.libraryCalls.find((it) => it.api.exits && files.includes(it.node.getSourceFile().fileName));
  return exit
    ? unproven(`another request may end the process during the wait, at ${placeIn(model.project, nodeOf(exit))}`)
    : SAFE;
}

/** Whether other requests may run at these nodes with no effect on any result. `replaced` is code that the fix removes. */
export function proveWait(model: JsModel, nodes: readonly TS.Node[], replaced: readonly TS.Node[] = []): Verdict {
  const callPaths: CallPaths = { entries: new Map(), callees: new Map() };
  return allOf(
    ...nodes.map((node) => () => operationCommutes(model, node)),
    () => haveClosedCallers(model, nodes, callPaths),
    () =>
      allOf(...[...callPaths.entries.keys()].map((handler) => () => isIsolated(model, handler, callPaths, replaced))),
    () => outlivesRequests(model, nodes[0]!),
  );
}

// The first condition of a safe fix: closed callers.
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { consumerOf, enclosingFunction, isAsync } from '../../syntax/nodes.js';
import { append } from '../../util/memo.js';
import { placeIn } from '../kit/place.js';
import { callsOf } from '../references/calls.js';
import { SAFE, unproven, type Verdict } from '../verdict.js';

type Fn = TS.FunctionLikeDeclaration;

/** Every use of a function, where each is a direct call or its registration. */
type Callers = { calls: TS.CallExpression[]; isHandler: boolean } | { reason: string };

export function callersOf(model: JsModel, fn: Fn): Callers {
  const found = callsOf(model, fn);
  if (!found.ok) return { reason: found.reason };
  const calls = found.value;
  const isHandler = model.callsTo(fn).some(({ via }) => via === 'handler');
  const isPlain = !fn.asteriskToken && (isHandler || calls.length > 0);
  return isPlain
    ? { calls, isHandler }
    : { reason: `nothing in sight waits for the function at ${placeIn(model.project, fn)}` };
}

/** Whether the function around a call waits for its promise at once, or hands it to its own caller. */
export function isAwaitedAtOnce(call: TS.Node): boolean {
  const user = consumerOf(call);
  if (ts.isAwaitExpression(user)) return true;
  const fn = enclosingFunction(call);
  const isTried = ts.findAncestor(call, (it) => (it === fn ? 'quit' : ts.isTryStatement(it))) !== undefined;
  return fn !== undefined && isAsync(fn) && (user === fn || (ts.isReturnStatement(user) && !isTried));
}

/** The ways from some nodes up to their handlers. */
export interface CallPaths {
  /** For each handler, the places in its own body that lead to the nodes. */
  entries: Map<Fn, TS.Node[]>;
  /** For each call on the way, the functions that it leads through. */
  callees: Map<TS.Node, Fn[]>;
}

/** Whether each way to these nodes leads up to a handler, through direct calls that wait. It fills `ways`. */
export function haveClosedCallers(model: JsModel, nodes: readonly TS.Node[], { entries, callees }: CallPaths): Verdict {
  const sites = new Set(nodes);
  for (const site of sites) {
    const fn = enclosingFunction(site);
    if (!fn) return unproven(`it also runs at the top level of a module, at ${placeIn(model.project, site)}`);
    const callers = callersOf(model, fn);
    if ('reason' in callers) return unproven(callers.reason);
    if (callers.isHandler) append(entries, fn, site);
    for (const call of callers.calls) {
      // The fix awaits the calls of a function that it turns async.
      if (isAsync(fn) && !isAwaitedAtOnce(call))
        return unproven(`the call at ${placeIn(model.project, call)} is not awaited at once`);
      append(callees, call, fn);
      sites.add(call);
    }
  }
  return entries.size > 0 ? SAFE : unproven('no handler is shown to call it');
}
